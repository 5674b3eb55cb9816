"""The one interface that programs and every front end use."""

import datetime as dt
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from text2sql.awel.threads import run_sync
from text2sql.events import Listener, ignore
from text2sql.knowledge.examples import add_examples, verified
from text2sql.llm.model import Model
from text2sql.plans.setup import open_pipeline
from text2sql.run.answer import Answer
from text2sql.run.checked import Checked, check_query
from text2sql.run.state import new_task

if TYPE_CHECKING:
    from text2sql.knowledge.schema.choice import Choice


class Text2SQL:
    """One database and its settings. It keeps nothing of a question, so threads and tasks can share it.

    `db` is a file, a URL, a namespace of the configuration, or "demo". `nodes` overrides the file's
    section of that name, and `models` gives ready models that stand in for its entries.
    """

    def __init__(
        self,
        db: str | Path | None = None,
        model: str | Model | None = None,
        *,
        plan: str | None = None,
        config: str | Path | None = None,
        base_url: str | None = None,
        metrics: str | Path | None = None,
        docs: str | Path | None = None,
        examples: str | Path | None = None,
        nodes: Mapping[str, Mapping[str, Any]] | None = None,
        models: Mapping[str, Model] | None = None,
    ) -> None:
        knowledge = {"metrics": metrics, "docs": docs, "examples": examples}
        self._pipeline = open_pipeline(db, config, model, base_url, plan, nodes, models, **knowledge)

    def ask(
        self,
        question: str,
        *,
        evidence: str = "",
        today: dt.date | str | None = None,
        plan: str | None = None,
        out: str | Path | None = None,
        listener: Listener = ignore,
    ) -> Answer:
        """Raises ConfigError for a mistake in the call or the settings. Any other failure is in the answer."""
        return run_sync(self.aask(question, evidence=evidence, today=today, plan=plan, out=out, listener=listener))

    async def aask(
        self,
        question: str,
        *,
        evidence: str = "",
        today: dt.date | str | None = None,
        plan: str | None = None,
        out: str | Path | None = None,
        listener: Listener = ignore,
    ) -> Answer:
        task = new_task(question, evidence, today or self._pipeline.calendar.today())
        return await self._pipeline.answer(task, plan, out, listener)

    def sql(self, query: str, *, out: str | Path | None = None) -> Answer:
        """Runs a query as it is written, behind the same defences."""
        return run_sync(self.asql(query, out=out))

    async def asql(self, query: str, *, out: str | Path | None = None) -> Answer:
        return await self._pipeline.run_query(query, out)

    def check(self, query: str) -> Checked:
        """Mends a query and says what may still be wrong with it. No model is called."""
        return check_query(query, self._pipeline.db, self._pipeline.scope.settings_of("execute_sql"))

    def link(self, question: str, *, top: int = 10, listener: Listener = ignore) -> "Choice":
        """The tables that a question needs, best first, with the reasons. No language model is called."""
        from text2sql.knowledge.schema.choice import choose

        return choose(self._pipeline.db, new_task(question, "", dt.date.today()).text, top, listener)

    def save_example(self, question: str, sql: str, *, evidence: str = "") -> Path:
        """Adds a verified example to the examples file, and returns its path. The query must run."""
        path = self._pipeline.examples_path()
        add_examples(path, [verified(question, sql, evidence, self._pipeline.db)])
        return path
