"""The one interface that programs and every front end use."""

import datetime as dt
import threading
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from text2sql import demo
from text2sql.answer.answer import Answer
from text2sql.answer.files import export
from text2sql.answer.history import history_after
from text2sql.awel import WorkflowRunner
from text2sql.awel.threads import in_thread, run_sync
from text2sql.base.events import Listener, ignore
from text2sql.base.files import user_path
from text2sql.config.setup import Setup
from text2sql.db.connect import SEVERAL
from text2sql.errors import ConfigError
from text2sql.knowledge.documents import index_documents
from text2sql.knowledge.examples import add_examples, verified, withdraw_example
from text2sql.knowledge.notes import add_rule
from text2sql.llm.model import Model
from text2sql.run.checked import Checked, check_query
from text2sql.run.conversation import standing_alone
from text2sql.run.request import RunRequest, Task, new_task, read_day
from text2sql.session import Resources, Session
from text2sql.source.learning import Learnt, learn
from text2sql.source.view import View
from text2sql.store.records import SavedRun
from text2sql.store.runs import open_store
from text2sql.workers.asking import ADVICE, answer_on
from text2sql.workers.choice import choose_runner

if TYPE_CHECKING:
    from text2sql.knowledge.schema.choice import Choice


class Text2SQL:
    """One database and its settings. It keeps nothing of a question, so threads and tasks can share it.

    `db` is a file, a URL, a namespace of the configuration, or "demo". `nodes` overrides the file's
    section of that name, and `models` gives ready models that stand in for its entries.
    """

    _runner: WorkflowRunner | None = None

    def __init__(
        self,
        db: str | Path | Sequence[str | Path] | None = None,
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
        dbt: str | Path | None = None,
        query_log: str | Path | None = None,
    ) -> None:
        db = db if isinstance(db, str | PathLike | None) else SEVERAL.join(map(str, db))
        setup = Setup(db, model, plan, config, base_url, metrics, docs, examples, dbt, query_log, nodes, models)
        self.resources = Resources.open(setup)
        self._runner = runner if isinstance(runner, WorkflowRunner) else choose_runner(runner, self.resources.config)
        if self._runner:
            self.resources.origin.arguments(ADVICE)  # It raises if the workers could not open the same thing.

    @classmethod
    def of(cls, resources: Resources) -> Self:
        """For a front end that puts the resources together itself, as a benchmark does for its many databases."""
        agent = cls.__new__(cls)
        agent.resources = resources
        return agent

    @property
    def name(self) -> str:
        """The database's."""
        return self.resources.origin.name

    @property
    def view(self) -> View:
        return self.resources.view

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
        request = self.request(question, evidence=evidence, today=today, plan=plan, out=out, follows=follows)
        return run_sync(self.arun(request, listener))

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
        request = self.request(question, evidence=evidence, today=today, plan=plan, out=out, follows=follows)
        return await self.arun(request, listener)

    def sql(self, query: str, *, out: str | Path | None = None, instead_of: Answer | None = None) -> Answer:
        """Runs a query as it is written, behind the same defences. `instead_of` is the answer that it corrects."""
        return run_sync(self.asql(query, out=out, instead_of=instead_of))

    async def asql(self, query: str, *, out: str | Path | None = None, instead_of: Answer | None = None) -> Answer:
        return await self.arun(self.sql_request(query, out=out, instead_of=instead_of))

    def request(
        self,
        question: str,
        *,
        evidence: str = "",
        today: dt.date | str | None = None,
        plan: str | None = None,
        out: str | Path | None = None,
        follows: Answer | None = None,
    ) -> RunRequest:
        """What `ask` would run. The question and the plan are checked here, so a mistake leaves no run behind."""
        task = new_task(question, evidence, today or self.view.calendar.today())
        if follows := _answer_or_none(follows, "follows"):
            task = task.replace(history=history_after(follows, self.view))
        return RunRequest(task=task, plan=self.resources.plans.get(plan).name, out=_folder(out))

    def sql_request(self, query: str, *, out: str | Path | None = None, instead_of: Answer | None = None) -> RunRequest:
        """What `sql` would run. It keeps the question of the answer that it corrects, and that answer's history."""
        task = Task(question="", today=dt.date.today())
        if earlier := _answer_or_none(instead_of, "instead_of"):
            task = Task(
                question=earlier.restated or earlier.question,
                asked=earlier.question if earlier.restated else "",
                evidence=earlier.evidence,
                history=tuple(earlier.history),
                today=earlier.today or task.today,
            )
        if not isinstance(query, str):
            raise ConfigError("Give the query as text.")
        return RunRequest(task=task, sql=query.encode(errors="replace").decode(), out=_folder(out))

    def choose(self, answer: Answer, option: int, *, keep: bool = False) -> Answer:
        """Takes an option of `answer.clarify`, counted from 1. With `keep` it becomes a note."""
        return run_sync(self.arun(self.choice_request(answer, option, keep=keep)))

    def choice_request(self, answer: Answer, option: int, *, keep: bool = False) -> RunRequest:
        """What `choose` would run. The note is written here."""
        clarify = _answer_or_none(answer, "answer") and answer.clarify
        if not clarify:
            raise ConfigError("This answer asks nothing back, so there is nothing to choose.")
        if option not in range(1, len(clarify.options) + 1):
            raise ConfigError(f"Choose an option from 1 to {len(clarify.options)}.")
        chosen, source = clarify.options[option - 1], self.view.source
        if keep and clarify.as_note(chosen) not in self.view.catalog.rules:
            add_rule(source.options.notes or source.own_notes_path, clarify.as_note(chosen))
        request = self.sql_request(chosen.sql, instead_of=answer)
        return request.replace(task=request.task.replace(choice=f"{clarify.question} {chosen.label}"))

    async def arun(self, request: RunRequest, listener: Listener = ignore) -> Answer:
        """Runs a request to its saved answer."""
        if self._runner and request.sql is None:
            return await answer_on(self._runner, self.resources.as_saved(request), self.resources.store, listener)
        return await self.session(request, listener).answer()

    def session(self, request: RunRequest, listener: Listener = ignore) -> Session:
        """For a flow, which takes the steps of a run one by one."""
        return Session(self.resources, request, listener)

    def resume(self, run_id: str, *, listener: Listener = ignore) -> Answer:
        """Finishes a saved run that was interrupted or failed, without repeating a finished step or model call."""
        return run_sync(self.aresume(run_id, listener=listener))

    async def aresume(self, run_id: str, *, listener: Listener = ignore) -> Answer:
        saved, answer = await in_thread(self._saved, run_id)
        return answer if answer and answer.status != "failed" else await self.arun(saved, listener)

    def saved_answer(self, run_id: str) -> Answer:
        """That of a saved run on this database, such as one to follow."""
        saved, answer = self._saved(run_id)
        if answer is None:
            raise ConfigError(f"The run {run_id} has no answer: it is {saved.standing}.")
        return answer

    def check(self, query: str) -> Checked:
        """Mends a query and says what may still be wrong with it. No model is called."""
        return check_query(query, self.view)

    def link(self, question: str, *, top: int = 10, listener: Listener = ignore) -> "Choice":
        """The tables that a question needs, best first, with the reasons. No language model is called."""
        from text2sql.knowledge.schema.choice import choose

        self.view.read_catalog(listener)
        return choose(self.view, self.view.query_log, new_task(question, "", dt.date.today()).text, top, listener)

    def save_example(self, question: str, sql: str, *, evidence: str = "", today: dt.date | str | None = None) -> Path:
        """Adds a verified example to the examples file, and returns its path. The query must run.

        `today` is the day on which the query answers a question about "last month" or the like.
        """
        path = self.examples_file()
        add_examples(
            path, [verified(question, sql, evidence, self.view, read_day(today) or self.view.calendar.today())]
        )
        return path

    def learn(self, *, from_history: bool = False, listener: Listener = ignore) -> Learnt:
        """Profiles the data and reads the dbt project and the log now, so that no question waits for that.

        With `from_history`, the engine's own history of queries becomes the log.
        """
        return learn(self.view, from_history, listener)

    def index_documents(self, *, listener: Listener = ignore) -> int:
        """Indexes the documents now, so that no question waits for it. Returns the number of passages."""
        path = self.view.source.settings.documents
        return index_documents(path, listener) if path else 0

    def mark_right(self, answer: Answer) -> Path:
        """Saves an answer as a verified example, under a question that stands alone."""
        if not answer.is_one_query:
            raise ConfigError("Only an answer that one query gave can become a verified example.")
        question = standing_alone(answer.question, answer.restated, answer.history)
        return self.save_example(question, answer.sql or "", evidence=answer.evidence, today=answer.today)

    def mark_wrong(self, answer: Answer) -> bool:
        """Withdraws the verified example that gave this answer, or that it became. Says whether there was one."""
        path = self.view.source.settings.examples
        if not (path and answer.sql) or path == demo.KNOWLEDGE["examples"]:
            return False
        question = standing_alone(answer.question, answer.restated, answer.history)
        reused = (
            self.view.reuse_example(question, answer.evidence, answer.today)
            if answer.example and answer.today
            else None
        )
        if reused and reused.sql == answer.sql:
            return withdraw_example(path, reused.example.question, answer.evidence, reused.example.sql)
        return withdraw_example(path, question, answer.evidence, answer.sql)

    def examples_file(self, to_write: bool = True) -> Path:
        path = self.view.source.settings.examples
        if path is None or (to_write and path == demo.KNOWLEDGE["examples"]):
            raise ConfigError("Name a file for your examples, with --examples or `examples:` in the namespace.")
        return path

    def export(self, answer: Answer, path: str | Path, cancelled: threading.Event | None = None) -> None:
        """Writes all of an answer's rows, past the row cap: as xlsx if the path ends so, and else as CSV."""
        export(answer, user_path(path), self.view, self.resources.plans.budget.max_seconds, cancelled)

    def _saved(self, run_id: str) -> tuple[SavedRun, Answer | None]:
        store = open_store(self.resources.config)
        saved = store.run(run_id)
        if saved.source != self.resources.origin.source:
            raise ConfigError(f"The run {run_id} is about {saved.source}, not {self.resources.origin.source}.")
        saved.check_ended()
        return saved, store.answer(run_id)


def _answer_or_none(given: object, name: str) -> Answer | None:
    if given is None or isinstance(given, Answer):
        return given
    raise ConfigError(f"`{name}` takes an Answer, not {type(given).__name__}.")


def _folder(out: str | Path | None) -> str | None:
    return str(user_path(out).absolute()) if out else None
