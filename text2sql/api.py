"""The one interface that programs and every front end use."""

import datetime as dt
import threading
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from text2sql.answer.answer import Answer, result_of
from text2sql.answer.files import export
from text2sql.answer.history import history_after, turns_within
from text2sql.answer.verifying import example_behind, examples_file, notes_file
from text2sql.awel import WorkflowRunner
from text2sql.awel.threads import in_thread, run_sync
from text2sql.base.events import Listener, ignore
from text2sql.base.files import user_path
from text2sql.base.identity import User, acting_user
from text2sql.config.setup import Setup
from text2sql.db.connect import SEVERAL
from text2sql.db.result import Result
from text2sql.errors import AccessDenied, ConfigError
from text2sql.knowledge.documents import index_documents
from text2sql.knowledge.examples import Approval, add_examples, verified, withdraw_example
from text2sql.knowledge.notes import add_rule
from text2sql.llm.model import Model
from text2sql.resources import Resources
from text2sql.run.attempt import Attempt
from text2sql.run.checked import Checked, check_query
from text2sql.run.conversation import standing_alone
from text2sql.run.request import RunRequest, Task, new_task, read_day
from text2sql.session import Session
from text2sql.source.learning import Learnt, learn
from text2sql.source.view import View
from text2sql.store.records import SavedRun, timestamp
from text2sql.store.runs import UnknownRun, open_store
from text2sql.team.review import Review
from text2sql.team.sharing import may_open, may_see_as_saved, request_again
from text2sql.workers.asking import ADVICE, answer_on
from text2sql.workers.choice import choose_runner

if TYPE_CHECKING:
    from text2sql.knowledge.schema.choice import Choice

NO_ROWS = Result.model_construct(columns=(), rows=())


class Text2SQL:
    """One database and its settings. It keeps nothing of a question, so threads and tasks can share it.

    `db` is a file, a URL, a namespace of the configuration, or "demo". `nodes` overrides the file's
    section of that name, and `models` gives ready models that stand in for its entries. With `user`, a name under
    `service.users` or a `User`, everything is done under that user's roles.
    """

    _runner: WorkflowRunner | None = None
    _user: User | str | None = None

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
        user: str | User | None = None,
    ) -> None:
        db = db if isinstance(db, str | PathLike | None) else SEVERAL.join(map(str, db))
        setup = Setup(db, model, plan, config, base_url, metrics, docs, examples, dbt, query_log, nodes, models)
        self._shared, self._user = Resources.open(setup), user
        self._shared.for_user(user)  # It raises if the user has no right to this database.
        self._runner = runner if isinstance(runner, WorkflowRunner) else choose_runner(runner, self._shared.config)
        if self._runner:
            self._shared.origin.arguments(ADVICE)  # It raises if the workers could not open the same thing.

    @classmethod
    def of(cls, resources: Resources) -> Self:
        """For a front end that puts the resources together itself, as a benchmark does for its many databases."""
        agent = cls.__new__(cls)
        agent._shared = resources  # noqa: SLF001
        return agent

    def as_user(self, user: str | User | None) -> Self:
        """The same database and models, under a user's roles. Raises AccessDenied. With None, nothing changes."""
        if user is None:
            return self
        self._shared.for_user(user)
        agent = copy(self)
        agent._user = user  # noqa: SLF001
        return agent

    @property
    def resources(self) -> Resources:
        """Its user's. Inside a request or a flow that acts for someone, that is the user, unless another was named."""
        return self._shared.for_user(self._user or acting_user.get())

    @property
    def name(self) -> str:
        """The database's."""
        return self._shared.origin.name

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
        user: str | User | None = None,
    ) -> Answer:
        """Raises ConfigError for a mistake in the call or the settings. Any other failure is in the answer.

        With `follows`, the question may build on that answer and on those that it followed.
        """
        agent = self.as_user(user)
        request = agent.request(question, evidence=evidence, today=today, plan=plan, out=out, follows=follows)
        return run_sync(agent.arun(request, listener))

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
        user: str | User | None = None,
    ) -> Answer:
        agent = self.as_user(user)
        request = agent.request(question, evidence=evidence, today=today, plan=plan, out=out, follows=follows)
        return await agent.arun(request, listener)

    def sql(
        self,
        query: str,
        *,
        out: str | Path | None = None,
        instead_of: Answer | None = None,
        user: str | User | None = None,
    ) -> Answer:
        """Runs a query as it is written, behind the same defences. `instead_of` is the answer that it corrects."""
        return run_sync(self.asql(query, out=out, instead_of=instead_of, user=user))

    async def asql(
        self,
        query: str,
        *,
        out: str | Path | None = None,
        instead_of: Answer | None = None,
        user: str | User | None = None,
    ) -> Answer:
        agent = self.as_user(user)
        return await agent.arun(agent.sql_request(query, out=out, instead_of=instead_of))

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
        name = self.resources.plans.get(plan).name
        return RunRequest(task=task, plan=name, out=_folder(out), follows=follows.run_id if follows else "")

    def sql_request(self, query: str, *, out: str | Path | None = None, instead_of: Answer | None = None) -> RunRequest:
        """What `sql` would run. It keeps the question of the answer that it corrects, and that answer's history."""
        task = Task(question="", today=dt.date.today())
        if earlier := _answer_or_none(instead_of, "instead_of"):
            task = Task(
                question=earlier.restated or earlier.question,
                asked=earlier.question if earlier.restated else "",
                evidence=earlier.evidence,
                history=turns_within(self.view, earlier.history, earlier.scope),
                today=earlier.today or task.today,
            )
        if not isinstance(query, str):
            raise ConfigError("Give the query as text.")
        request = RunRequest(task=task, sql=query.encode(errors="replace").decode(), out=_folder(out))
        if earlier is None:
            return request
        return request.replace(replaces=earlier.run_id, how="rerun" if query.strip() == earlier.sql else "edited")

    def choose(self, answer: Answer, option: int, *, keep: bool = False) -> Answer:
        """Takes an option of `answer.clarify`, counted from 1. With `keep` it becomes a note."""
        return run_sync(self.arun(self.choice_request(answer, option, keep=keep)))

    def choice_request(self, answer: Answer, option: int, *, keep: bool = False) -> RunRequest:
        """What `choose` would run. The note is written here, or for a user proposed."""
        clarify = _answer_or_none(answer, "answer") and answer.clarify
        if not clarify:
            raise ConfigError("This answer asks nothing back, so there is nothing to choose.")
        if option not in range(1, len(clarify.options) + 1):
            raise ConfigError(f"Choose an option from 1 to {len(clarify.options)}.")
        chosen = clarify.options[option - 1]
        if keep and (note := clarify.as_note(chosen)) not in self.view.catalog.rules:
            if review := self._review:
                review.propose("choice", replace(answer, sql=chosen.sql), note=note)
            else:
                add_rule(notes_file(self.view), note)
        request = self.sql_request(chosen.sql, instead_of=answer)
        return request.replace(task=request.task.replace(choice=f"{clarify.question} {chosen.label}"), how="option")

    async def arun(self, request: RunRequest, listener: Listener = ignore) -> Answer:
        """Runs a request to its saved answer."""
        resources = self.resources
        session = Session(resources, request, listener)
        work = session.answer
        if self._runner and request.sql is None:
            await in_thread(lambda: resources.accounting and resources.view.catalog)  # The record names its tables.
            work = partial(answer_on, self._runner, resources.as_saved(request), resources.store, listener)
        answer = await session.accounted(work)
        if (
            request.how == "edited"
            and not request.uploads
            and answer.status == "answered"
            and answer.question
            and (review := self._review)
        ):
            await in_thread(review.propose, "corrected", answer)
        return answer

    def request_again(self, answer: Answer) -> RunRequest:
        """What would work out someone else's answer, or one from under other rights, under this user's."""
        request = request_again(answer, self.view)
        return request.replace(how="rerun") if request.sql else request.replace(plan=self.resources.plans.get().name)

    def session(self, request: RunRequest, listener: Listener = ignore) -> Session:
        """For a flow, which takes the steps of a run one by one."""
        return Session(self.resources, request, listener)

    def resume(self, run_id: str, *, listener: Listener = ignore) -> Answer:
        """Finishes a saved run that was interrupted or failed, without repeating a finished step or model call."""
        return run_sync(self.aresume(run_id, listener=listener))

    async def aresume(self, run_id: str, *, listener: Listener = ignore) -> Answer:
        owner, saved, ended = await in_thread(self.resumption, run_id)
        return ended or await owner.arun(saved, listener)

    def resumption(self, run_id: str) -> tuple[Self, SavedRun, Answer | None]:
        """What `resume` would run, and for whom; and the run's answer, if there is nothing left to do."""
        saved, answer = self._saved(run_id)
        member = self.resources.member
        if not may_see_as_saved(member, saved, self.view):
            raise AccessDenied("This run was begun under other rights than you now have. Ask its question again.")
        owner = self if member and member.user.name == saved.owner else self.as_user(saved.user)
        if owner is not self and (accounting := self.resources.accounting):
            accounting.note("query", status="resumed", run_id=run_id, detail=f"a run of {saved.owner}")
        return owner, saved, answer if answer and answer.status != "failed" else None

    def saved_answer(self, run_id: str) -> Answer:
        """That of a saved run on this database, such as one to follow. One that was shared with the user runs again."""
        saved, answer = self._saved(run_id)
        if answer is None:
            raise ConfigError(f"The run {run_id} has no answer: it is {saved.standing}.")
        if may_see_as_saved(self.resources.member, saved, self.view):
            return answer
        return run_sync(self.arun(self.request_again(answer)))

    def check(self, query: str) -> Checked:
        """Mends a query and says what may still be wrong with it. No model is called."""
        checked = check_query(query, self.view)
        if accounting := self.resources.accounting:
            tried = Attempt(sql=checked.sql, error=checked.error, result=None if checked.error else NO_ROWS)
            accounting.note_queries("query", [tried], self.view.catalog, status="checked")
        return checked

    def link(self, question: str, *, top: int = 10, listener: Listener = ignore) -> "Choice":
        """The tables that a question needs, best first, with the reasons. No language model is called."""
        from text2sql.knowledge.schema.choice import choose

        self.view.read_catalog(listener)
        return choose(self.view, self.view.query_log, new_task(question, "", dt.date.today()).text, top, listener)

    def save_example(self, question: str, sql: str, *, evidence: str = "", today: dt.date | str | None = None) -> Path:
        """Adds a verified example to the examples file, and returns its path. The query must run.

        `today` is the day on which the query answers a question about "last month" or the like.
        """
        path, member = self.examples_file(), self.resources.member
        if member and not member.may_review(self.resources.namespace):
            raise AccessDenied("Only a reviewer of this database can save an example. Mark an answer as right instead.")
        example = verified(question, sql, evidence, self.view, read_day(today) or self.view.calendar.today())
        add_examples(
            path, [example.replace(approved=Approval(by=member.user.name, at=timestamp())) if member else example]
        )
        return path

    def learn(self, *, from_history: bool = False, listener: Listener = ignore) -> Learnt:
        """Profiles the data and reads the dbt project and the log now, so that no question waits for that.

        With `from_history`, the engine's own history of queries becomes the log.
        """
        if from_history and (member := self.resources.member) and not member.is_admin:
            raise AccessDenied("Only an admin can read the engine's history of queries.")
        return learn(self.view, from_history, listener)

    def index_documents(self, *, listener: Listener = ignore) -> int:
        """Indexes the documents now, so that no question waits for it. Returns the number of passages."""
        path = self.view.source.settings.documents
        return index_documents(path, listener) if path else 0

    def mark_right(self, answer: Answer, comment: str = "") -> Path:
        """Saves an answer as a verified example, under a question that stands alone. For a user, it is proposed."""
        if not answer.is_one_query:
            raise ConfigError("Only an answer that one query gave can become a verified example.")
        if review := self._review:
            review.propose("right", answer, comment)
            return self.examples_file()
        question = standing_alone(answer.question, answer.restated, answer.history)
        return self.save_example(question, answer.sql or "", evidence=answer.evidence, today=answer.today)

    def mark_wrong(self, answer: Answer, comment: str = "") -> bool:
        """Withdraws the verified example that gave this answer, or that it became. Says whether there was one.

        For a user, it goes to the reviewers instead.
        """
        if review := self._review:
            review.propose("wrong", answer, comment)
            return False
        behind = example_behind(answer, self.view)
        return bool(behind and withdraw_example(self.examples_file(), behind[0], answer.evidence, behind[1]))

    def examples_file(self, to_write: bool = True) -> Path:
        return examples_file(self.view, to_write)

    def export(self, answer: Answer, path: str | Path, cancelled: threading.Event | None = None) -> None:
        """Writes all of an answer's rows, past the row cap: as xlsx if the path ends so, and else as CSV."""
        resources = self.resources
        rows = export(answer, user_path(path), resources.view, resources.plans.budget.max_seconds, cancelled)
        if resources.accounting:
            read = [Attempt(sql=answer.sql, result=result_of(answer))] if answer.sql else []
            resources.accounting.note_queries("download", read, self.view.catalog, run_id=answer.run_id, rows=rows)

    @property
    def _review(self) -> Review | None:
        """None where the caller writes the files itself."""
        resources = self.resources
        return resources.review if resources.member else None

    def _saved(self, run_id: str) -> tuple[SavedRun, Answer | None]:
        resources = self.resources
        store = open_store(resources.config)
        saved = store.run(run_id)
        if not may_open(resources.member, saved.owner, saved.shared_with):
            raise UnknownRun(f"There is no saved run '{run_id}' of yours.")
        if not (resources.home and resources.home.claim_to(saved.whose_home)):
            raise ConfigError(f"The run {run_id} is about {saved.source}, not {resources.origin.source}.")
        saved.check_ended()
        return saved, store.answer(run_id)


def _answer_or_none(given: object, name: str) -> Answer | None:
    if given is None or isinstance(given, Answer):
        return given
    raise ConfigError(f"`{name}` takes an Answer, not {type(given).__name__}.")


def _folder(out: str | Path | None) -> str | None:
    return str(user_path(out).absolute()) if out else None
