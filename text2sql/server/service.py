"""What a server offers: the databases, plans and models that a request may name, and their runs.

Each method acts for the user of the present request, whom the gate has named.
"""

import threading
from collections import OrderedDict
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal

from text2sql.answer.answer import Answer
from text2sql.api import Text2SQL
from text2sql.awel import WorkflowRunner
from text2sql.awel.threads import in_thread, run_sync
from text2sql.base.events import Listener, ignore
from text2sql.base.identity import acting_as, acting_user
from text2sql.config.file import find_config
from text2sql.config.namespaces import DEMO, choose_namespace, namespace_locations
from text2sql.config.origin import origin_of
from text2sql.config.setup import Setup
from text2sql.config.team import LiveTeam, Member, Team
from text2sql.errors import AccessDenied, ConfigError, suggest
from text2sql.run.request import RunRequest
from text2sql.store.records import SavedRun, as_listed
from text2sql.store.runs import RunStore, UnknownRun, open_store, store_to_write
from text2sql.store.storage import QuerySpec, StorageError
from text2sql.store.team import AuditKind
from text2sql.team.accounting import Accounting
from text2sql.team.landing import Follower
from text2sql.team.review import Review, UnknownProposal
from text2sql.team.sharing import may_open, may_see_as_saved, names_of, owns, readers_from

MAX_UNSAVED = 100

Whose = Literal["own", "shared", "all"]


class Service:
    is_gated = False
    """Requests come through the gate, so with accounts one that names no user is a fault."""

    def __init__(self, setup: Setup, runner: WorkflowRunner | None = None) -> None:
        """The setup's paths of knowledge hold for the first database alone."""
        self.config = find_config(setup.config)
        self.store = store_to_write(self.config)
        self._runner, self._team = runner, LiveTeam(self.config)
        self._agents: dict[tuple[str, str | None], Text2SQL] = {}
        self._followers: dict[str, Follower] = {}
        self._opening = threading.Lock()
        self._unsaved: OrderedDict[str, tuple[SavedRun, Answer]] = OrderedDict()
        self.databases = {name: name for namespace in self.config.namespaces for name in self._members(namespace)}
        """What `--db` would be, by the name that a request gives. The default comes first."""
        db = None if setup.db is None else str(setup.db)
        if db is None or choose_namespace(db, self.config) == (db, ""):
            db = self._members(db)[0] if db else next(iter(self.databases), DEMO)
        self._setup = replace(setup, db=db, config=self.config.file)
        self.first = Text2SQL(**vars(self._setup), runner=runner)
        with acting_as(None):
            self.first.resources.plans.get()  # A mistake in the default plan keeps the server from starting.
        self._first_name = self.first.name
        if self.databases.get(self._first_name, db) != db:
            self._first_name += "-file"
        self.databases = {self._first_name: db} | self.databases
        self._agents[self._first_name, None] = self.first
        origins = {name: origin_of(Setup(db), self.config) for name, db in self.databases.items()}
        self._names = {origin.source: name for name, origin in origins.items()}
        self._namespaces = {
            name: origins[name].db if choose_namespace(db, self.config)[0] else ""
            for name, db in self.databases.items()
        }

    # The caller.

    @property
    def team(self) -> Team:
        return self._team.current()

    @cached_property
    def team_store(self) -> RunStore:
        """Sign-ins, proposals and the audit trail are kept even where runs are not."""
        return open_store(self.config)

    @property
    def member(self) -> Member | None:
        """None without accounts."""
        user = acting_user.get()
        if user is None and self.is_gated and self.team.has_accounts:
            raise AccessDenied("This request names no user.")
        return self.team.member(user) if user else None

    def check_admin(self) -> None:
        if (member := self.member) and not member.is_admin:
            raise AccessDenied("Only an admin can do that.")

    def note(self, kind: AuditKind, db: str = "", **fields: Any) -> None:
        if member := self.member:
            Accounting(self.team_store, member, db).note(kind, **fields)

    def note_refusal(self, error: AccessDenied) -> None:
        with suppress(StorageError, AccessDenied):
            self.note("refusal", status="denied", detail=str(error))

    # Databases.

    @property
    def offered(self) -> list[str]:
        """The databases that the caller may ask. The first is the default."""
        member = self.member
        return [name for name, namespace in self._namespaces.items() if member is None or member.may_use(namespace)]

    @property
    def default(self) -> str:
        if offered := self.offered:
            return offered[0]
        raise AccessDenied("None of your roles has a database on this server. Ask an admin.")

    def agent(self, db: str | None = None, model: str | None = None) -> Text2SQL:
        """A database that the caller may not use is refused in the same words as one that is not there."""
        key, offered = (db or self.default, model), self.offered
        if key[0] not in offered:
            message = f"There is no database '{key[0][:80]}' here. {suggest(key[0][:80], offered)}"
            raise AccessDenied(message) if self.member else ConfigError(message)
        if model and model not in self.config.models:
            raise ConfigError(f"There is no model '{model[:80]}' here. {suggest(model[:80], self.config.models)}")
        if key not in self._agents:
            setup = self._setup if key[0] == self._first_name else self._setup.for_another(self.databases[key[0]])
            if model:
                setup = replace(setup, model=model, base_url=None)
            with self._opening:
                self._agents[key] = self._agents.get(key) or Text2SQL(**vars(setup), runner=self._runner)
        agent = self._agents[key].as_user(acting_user.get())
        if self.team.has_accounts:
            self._follow_reviews(key[0], self._agents[key])
        return agent

    @property
    def reviewed(self) -> list[str]:
        """The databases whose proposals the caller decides."""
        member = self.member
        return [name for name in self.offered if member and member.may_review(self._namespaces[name])]

    def review(self, db: str) -> Review:
        review = self.agent(db).resources.review
        assert review  # A server on which someone reviews has accounts.
        return review

    def review_of(self, id: str) -> Review:
        if not self.reviewed:
            raise AccessDenied("Only a reviewer can do that.")
        proposal = self.team_store.proposals.load(id) if id.isascii() and id.isalnum() else None
        for db in self.reviewed:
            if proposal and proposal.db == (self._namespaces[db] or self.first.name):
                return self.review(db)
        raise UnknownProposal(f"There is no proposal '{id[:80]}' for you.")

    # Runs.

    def own(self, id: str) -> tuple[SavedRun, Answer | None]:
        """One that the caller may change. Its answer is not to be shown."""
        saved, answer = self._run(id)
        if not owns(self.member, saved.owner):
            raise AccessDenied("This run was only shared with you.")
        return saved, answer

    def may_see(self, saved: SavedRun) -> bool:
        member = self.member
        return member is None or may_see_as_saved(member, saved, self.agent(self._names[saved.source]).view)

    def seen(self, id: str) -> tuple[SavedRun, Answer | None]:
        """The run, or if it was someone else's or had other rights, a new one of the caller's own. It blocks."""
        saved, answer = self._run(id)
        if answer is None or self.may_see(saved):
            return saved, answer
        agent = self.agent(self._names[saved.source])
        request = agent.request_again(answer)
        return self._run(run_sync(self.answer(agent, request)).run_id)

    def answered(self, id: str) -> tuple[str, Answer]:
        """With the name of its database."""
        saved, answer = self.seen(id)
        if answer is None:
            raise ConfigError(f"The run {id} has no answer: it is {saved.standing}.")
        return self._names[saved.source], answer

    def earlier(self, id: str | None, db: str | None) -> tuple[str, Answer | None]:
        """The database that a request is about, and the answer that it builds on."""
        name, answer = self.answered(id) if id else (db or self.default, None)
        if db not in (None, name):
            raise ConfigError(f"The run {id} is about the database {name}. Start a new conversation for another.")
        return name, answer

    def latest(self, limit: int, offset: int, db: str | None, whose: Whose | None = None) -> tuple[list[SavedRun], int]:
        member, offered = self.member, self.offered
        among = QuerySpec(
            {"source": [one for one, name in self._names.items() if name in offered and db in (None, name)]}
        )
        if member and whose == "shared":
            among = replace(among, containing=[("readers", [as_listed([name]) for name in names_of(member)])])
        elif member and (whose == "own" or not member.is_admin):
            among = QuerySpec({**among.conditions, "owner": member.user.name})
        return self.store.latest(limit, offset, among) if self.store and (member or whose != "shared") else ([], 0)

    def about(self, saved: SavedRun) -> dict[str, Any]:
        about = saved.to_dict() | {"db": self._names[saved.source]}
        return about if owns(self.member, saved.owner) else about | {"feedback": None, "shared_with": []}

    async def answer(self, agent: Text2SQL, request: RunRequest, listener: Listener = ignore) -> Answer:
        """An answer that was not saved is held for a while, so that follow-ups and downloads still work."""
        answer = await agent.arun(request, listener)
        if not self.store or any(warning.startswith("The run was not saved") for warning in answer.warnings):
            saved = agent.resources.as_saved(request).replace(status=answer.status, scope=answer.scope)
            self._unsaved[request.id] = saved, answer
            if len(self._unsaved) > MAX_UNSAVED:
                self._unsaved.popitem(last=False)
        return answer

    async def choose(self, id: str, option: int, keep: bool) -> Answer:
        db, answer = await in_thread(self.answered, id)
        agent = await in_thread(self.agent, db)
        return await self.answer(agent, await in_thread(lambda: agent.choice_request(answer, option, keep=keep)))

    def share(self, id: str, readers: list[str]) -> SavedRun:
        saved, _ = self.own(id)
        if self.member is None:
            raise ConfigError("This server has no accounts, so its links open for everyone who can use it.")
        if not self.store or id in self._unsaved:
            raise ConfigError("This run was not saved, so it cannot be shared.")
        if saved.standing == "running":
            raise ConfigError("This run is still under way. Share it once it has an answer.")
        saved = saved.replace(shared_with=readers_from(readers, self.team))
        with self.store.transaction():
            self.store.runs.update(saved)
            self.note("share", self._names[saved.source], run_id=id, detail=", ".join(saved.shared_with))
        return saved

    def delete(self, id: str) -> None:
        self.own(id)[0].check_ended()
        if not self._unsaved.pop(id, None) and self.store:
            self.store.runs.delete(id)

    def _run(self, id: str) -> tuple[SavedRun, Answer | None]:
        """Only those about a database that is served: the store also has the operator's other runs."""
        with suppress(UnknownRun):
            saved = self._unsaved[id][0] if id in self._unsaved else self.store and self.store.run(id)
            is_served = saved and self._names.get(saved.source) in self.offered
            if saved and is_served and may_open(self.member, saved.owner, saved.shared_with):
                return self._unsaved.get(id) or (saved, self.store.answer(id) if self.store else None)
        raise UnknownRun(f"There is no run '{id[:80]}' on this server.")

    def _follow_reviews(self, db: str, agent: Text2SQL) -> None:
        if db not in self._followers:
            with acting_as(None):
                self._followers[db] = Follower(self.team_store, self._namespaces[db] or agent.name, agent.view)
        self._followers[db].catch_up()

    def _members(self, namespace: str) -> list[str]:
        with suppress(ConfigError):  # It is reported once the namespace is used.
            if namespace in self.config.namespaces and len(found := namespace_locations(namespace, self.config)) > 1:
                return [f"{namespace}/{member}" for member in found]
        return [namespace]
