"""The one interface that programs and every front end use."""

import datetime as dt
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from text2sql import demo
from text2sql.answer.answer import Answer
from text2sql.asking.answerer import Answerer
from text2sql.asking.remote import answer_on, runner_named
from text2sql.awel import WorkflowRunner
from text2sql.awel.threads import in_thread, run_sync
from text2sql.base.events import Listener, ignore
from text2sql.errors import ConfigError
from text2sql.knowledge.examples import add_examples, verified, withdraw_examples
from text2sql.llm.model import Model
from text2sql.plans.setup import open_store
from text2sql.run.checked import Checked, check_query
from text2sql.run.conversation import Turn, self_contained, wordings
from text2sql.run.state import new_task
from text2sql.store.records import SavedRun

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
        runner: str | WorkflowRunner | None = None,
    ) -> None:
        knowledge: dict[str, Any] = {"metrics": metrics, "docs": docs, "examples": examples}
        self._answerer = Answerer(
            db, model, config=config, plan=plan, base_url=base_url, nodes=nodes, models=models, **knowledge
        )
        self._pipeline = self._answerer.pipeline
        self._runner = runner_named(runner, self._answerer)

    def ask(
        self,
        question: str,
        *,
        evidence: str = "",
        today: dt.date | str | None = None,
        plan: str | None = None,
        out: str | Path | None = None,
        listener: Listener = ignore,
        follows: Answer | None = None,
    ) -> Answer:
        """Raises ConfigError for a mistake in the call or the settings. Any other failure is in the answer.

        With `follows`, the question may build on that answer and on those that it followed.
        """
        return run_sync(self._answer(self._answerer.asking(question, evidence, today, plan, out, follows), listener))

    async def aask(
        self,
        question: str,
        *,
        evidence: str = "",
        today: dt.date | str | None = None,
        plan: str | None = None,
        out: str | Path | None = None,
        listener: Listener = ignore,
        follows: Answer | None = None,
    ) -> Answer:
        return await self._answer(self._answerer.asking(question, evidence, today, plan, out, follows), listener)

    def sql(self, query: str, *, out: str | Path | None = None, instead_of: Answer | None = None) -> Answer:
        """Runs a query as it is written, behind the same defences. `instead_of` is the answer that it corrects."""
        return run_sync(self.asql(query, out=out, instead_of=instead_of))

    async def asql(self, query: str, *, out: str | Path | None = None, instead_of: Answer | None = None) -> Answer:
        return await self._answerer.answer(self._answerer.querying(query, out, instead_of))

    def resume(self, run_id: str, *, listener: Listener = ignore) -> Answer:
        """Finishes a saved run that was interrupted or failed, without repeating a finished step or model call."""
        return run_sync(self.aresume(run_id, listener=listener))

    async def aresume(self, run_id: str, *, listener: Listener = ignore) -> Answer:
        store = open_store(self._answerer.config)
        saved = await in_thread(store.run, run_id)
        if saved.source != self._answerer.origin.source:
            raise ConfigError(f"The run {run_id} is about {saved.source}, not {self._answerer.origin.source}.")
        saved.check_ended()
        answer = await in_thread(store.answer, run_id)
        return answer if answer and answer.status != "failed" else await self._answer(saved, listener, is_new=False)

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

    def index_documents(self, *, listener: Listener = ignore) -> int:
        """Indexes the documents now, so that no question waits for it. Returns the number of passages."""
        from text2sql.knowledge.documents import index_documents

        path = self._pipeline.scope.settings_of("doc_search").path
        return index_documents(path, listener) if path else 0

    def _save_as_right(self, answer: Answer) -> Path:
        turns = [*answer.history, Turn(question=answer.question, sql=answer.sql or "")]
        question = self_contained(turns, self._pipeline.db.dialect)
        return self.save_example(question, answer.sql or "", evidence=answer.evidence)

    def _withdraw(self, answer: Answer) -> bool:
        path = self._pipeline.scope.settings_of("schema_linking").examples
        if not (path and answer.sql) or path == demo.KNOWLEDGE["examples"]:
            return False
        return bool(withdraw_examples(path, wordings(answer.question, answer.history), answer.evidence, answer.sql))

    async def _answer(self, saved: SavedRun, listener: Listener, is_new: bool = True) -> Answer:
        if self._runner and saved.sql is None:
            return await answer_on(self._runner, self._answerer, saved, listener)
        return await self._answerer.answer(saved, listener, is_new)
