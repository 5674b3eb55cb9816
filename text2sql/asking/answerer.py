"""A pipeline whose runs are saved."""

import datetime as dt
import hashlib
import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from text2sql.answer.answer import Answer
from text2sql.asking.spans import emit_spans
from text2sql.base.events import Event, Listener, ignore
from text2sql.base.files import data_dir, user_path
from text2sql.config.file import find_config
from text2sql.config.origin import origin_of
from text2sql.db.connect import short_name
from text2sql.errors import ConfigError
from text2sql.llm.model import Model
from text2sql.plans.setup import open_pipeline, store_to_write
from text2sql.run.conversation import Turn, within_budget
from text2sql.run.state import Task, new_task
from text2sql.store.recording import Recording
from text2sql.store.records import SavedRun
from text2sql.store.runs import RunStore


class Answerer:
    def __init__(
        self,
        db: str | Path | None,
        model: str | Model | None = None,
        *,
        config: str | Path | None = None,
        plan: str | None = None,
        base_url: str | None = None,
        metrics: str | Path | None = None,
        docs: str | Path | None = None,
        examples: str | Path | None = None,
        nodes: Mapping[str, Mapping[str, Any]] | None = None,
        models: Mapping[str, Model] | None = None,
    ) -> None:
        self.config = find_config(config)
        given: dict[str, Any] = {"base_url": base_url, "plan": plan, "nodes": nodes, "models": models}
        given |= {"metrics": metrics, "docs": docs, "examples": examples}
        self.origin = origin_of(db, self.config, model, **given)
        self.name = self.origin.db if self.origin.is_namespace else short_name(_location(self.origin.db))
        digest = hashlib.sha256(ascii(self.origin.source).encode()).hexdigest()[:8]
        own = data_dir() / "examples" / f"{re.sub(r'[^A-Za-z0-9_]', '-', self.name)[:40]}-{digest}.yml"
        self.pipeline = open_pipeline(db, self.config, model, own_examples=own, **given)
        self._origin_data = self.origin.model_dump(mode="json")

    @cached_property
    def store(self) -> RunStore | None:
        return store_to_write(self.config)

    def asking(
        self,
        question: str,
        evidence: str = "",
        today: dt.date | str | None = None,
        plan: str | None = None,
        out: str | Path | None = None,
        follows: Answer | None = None,
    ) -> SavedRun:
        """Checks the question and the plan, so that a mistake leaves no run behind."""
        task = new_task(question, evidence, today or self.pipeline.calendar.today())
        if follows := _answer_or_none(follows, "follows"):
            task = task.replace(history=self._history_after(follows))
        return self._run(task, out, plan=self.pipeline.compiled(plan)[0].name)

    def querying(self, sql: str, out: str | Path | None = None, instead_of: Answer | None = None) -> SavedRun:
        """A query that stands in for an answer's keeps that answer's question, and its place in the conversation."""
        task = Task(question="", today=dt.date.today())
        if instead_of := _answer_or_none(instead_of, "instead_of"):
            asked = {"question": instead_of.question, "evidence": instead_of.evidence}
            task = task.replace(**asked, history=tuple(instead_of.history))
        if not isinstance(sql, str):
            raise ConfigError("Give the query as text.")
        return self._run(task, out, sql=sql.encode(errors="replace").decode())

    async def answer(self, saved: SavedRun, listener: Listener = ignore, is_new: bool = True) -> Answer:
        """A run that is not new goes on from what the store has of it."""
        run, store = self.pipeline.new_run(saved.out, listener), self.store
        run.id = saved.id

        async def work() -> Answer:
            listener(Event("run", run.id))
            if saved.sql is not None:
                return await self.pipeline.run_query(saved.sql, saved.task, run)
            return await self.pipeline.answer(saved.task, saved.plan, run)

        if store:
            run.journal = recording = Recording(store, saved, is_new)
        answer = await (recording.around(work) if store else work())
        emit_spans(answer)
        return answer

    def _run(self, task: Task, out: str | Path | None, **what: Any) -> SavedRun:
        folder = str(user_path(out).absolute()) if out else None
        return SavedRun(source=self.origin.source, task=task, out=folder, origin=self._origin_data, **what)

    def _history_after(self, answer: Answer) -> tuple[Turn, ...]:
        """A question without an answer leaves the conversation where it was."""
        if answer.status != "answered" or not answer.sql:
            return tuple(answer.history)
        may_quote_cells = answer.repairs and not self.pipeline.db.options.share_values
        sql = answer.repairs[0].before if may_quote_cells else answer.sql
        turn = Turn(question=answer.question or "(a query of my own)", sql=sql, metrics=tuple(answer.metrics))
        return within_budget([*answer.history, turn])


def _answer_or_none(given: object, name: str) -> Answer | None:
    if given is None or isinstance(given, Answer):
        return given
    raise ConfigError(f"`{name}` takes an Answer, not {type(given).__name__}.")


def _location(db: str) -> Path | str:
    return db if "://" in db else Path(db)
