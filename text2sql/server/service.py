"""What a server offers: the databases, plans and models that a request may name.

Each method acts for the user of the present request, whom the gate has named.
"""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from text2sql.api import Text2SQL
from text2sql.awel import WorkflowRunner
from text2sql.base.identity import acting_as, acting_user
from text2sql.config.file import find_config
from text2sql.config.homes import Home
from text2sql.config.namespaces import DEMO, choose_namespace, namespace_locations
from text2sql.config.origin import origin_of
from text2sql.config.setup import Setup
from text2sql.config.team import LiveTeam, Member, Team
from text2sql.errors import AccessDenied, ConfigError, suggest
from text2sql.server.uploads import Uploads
from text2sql.store.records import SavedRun
from text2sql.store.runs import RunStore, open_store, store_to_write
from text2sql.store.storage import StorageError
from text2sql.store.team import AuditKind
from text2sql.team.accounting import Accounting
from text2sql.team.landing import Follower
from text2sql.team.review import Review, UnknownProposal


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
        self._homes = {name: Home.of(origin, self.config) for name, origin in origins.items()}
        self.uploads = Uploads(lambda: self.team_store)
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

    @property
    def owner(self) -> str:
        """The name under which the caller's things are stored."""
        return member.user.name if (member := self.member) else ""

    @property
    def upload_owners(self) -> tuple[str, ...]:
        """Whose uploads are the caller's. An admin also has those from before there were accounts."""
        return (self.owner, "") if (member := self.member) and member.is_admin else (self.owner,)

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

    def agent_with(self, db: str | None, model: str | None, uploads: Sequence[str]) -> Text2SQL:
        """For a question across the database and the caller's own files."""
        agent = self.agent(db, model)
        return self.uploads.beside(agent, db or self.default, uploads, *self.upload_owners) if uploads else agent

    def agent_of(self, saved: SavedRun) -> Text2SQL:
        model = saved.origin["model"] if saved.origin["model"] in self.config.models else None
        return self.agent_with(self.name_of(saved), model, saved.uploads)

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
        proposal = self.team_store.proposals.look_up(id)
        for db in self.reviewed:
            if proposal and proposal.db == (self._namespaces[db] or self.first.name):
                return self.review(db)
        raise UnknownProposal(f"There is no proposal '{id[:80]}' for you.")

    def name_of(self, saved: SavedRun) -> str:
        """That of the database which a run is about. Empty if it is not served."""
        return self._name_for(saved.whose_home)

    def homes_of(self, db: str | None) -> list[str]:
        """The values of `home` that the runs about this database have, or about any that the caller may use."""
        wanted = [name for name in self.offered if db in (None, name)]
        return [home.as_text() for home in (self.store.homes() if self.store else ()) if self._name_for(home) in wanted]

    def _name_for(self, stored: Home) -> str:
        name = max(self._homes, key=lambda name: self._homes[name].claim_to(stored))
        return name if self._homes[name].claim_to(stored) else ""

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
