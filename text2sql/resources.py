"""What all the sessions of one caller share."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, Self

from text2sql.base.identity import User
from text2sql.config.file import Config, find_config
from text2sql.config.homes import Home
from text2sql.config.models import Models
from text2sql.config.namespaces import choose_namespace, open_named
from text2sql.config.origin import Origin, origin_of
from text2sql.config.own_files import label, own_examples
from text2sql.config.setup import Setup, scope_with_knowledge
from text2sql.config.source_settings import ScopedSettings
from text2sql.config.team import LiveTeam, Member, Team
from text2sql.llm.cache import ReplyCache
from text2sql.plans.plans import Plans
from text2sql.run.request import RunRequest
from text2sql.source.view import View
from text2sql.sql.access import Rights
from text2sql.store.records import SavedRun
from text2sql.store.runs import RunStore, open_store, store_to_write
from text2sql.team.accounting import Accounting
from text2sql.team.review import Review

MOST_VIEWS = 256
MOST_USERS = 4096


@dataclass
class Resources:
    view: View
    plans: Plans
    config: Config
    origin: Origin
    saves_runs: bool = True
    replies: ReplyCache | None = None
    namespace: str = ""
    """Empty for a bare file or URL, which no role can name."""
    home: Home | None = None
    member: Member | None = None
    """None for whoever has the settings themselves, and so sees all that the namespace shows."""
    is_settled: bool = False
    """Its view was put together for its member, and is not to be worked out again."""
    _by_user: dict[tuple[Team, str], "Resources"] = field(default_factory=dict, init=False, repr=False)
    _lock: threading.Lock = field(default_factory=threading.Lock, init=False, repr=False)

    @classmethod
    def open(cls, setup: Setup) -> Self:
        """Raises ConfigError."""
        config = find_config(setup.config)
        origin = origin_of(setup, config)
        home = Home.of(origin, config)
        scope = scope_with_knowledge(config, setup, examples := own_examples(origin, home))
        view = View(open_named(setup.db, config, ScopedSettings(scope), setup.options))
        label(examples, view.source.own_notes_path, home)
        _ = view.calendar  # A mistake in it shows now.
        namespace = origin.db if choose_namespace(setup.db, config)[0] else ""
        return cls(view, Plans(scope, Models(setup.ready_models)), config, origin, namespace=namespace, home=home)

    def for_user(self, user: User | str | None) -> "Resources":
        """Under the roles as they now stand. Raises AccessDenied."""
        if user is None or self.is_settled:
            return self
        key = self.team.current(), repr(user)
        if (known := self._by_user.get(key)) is None:
            member = key[0].member(user)
            rights = member.rights(self.namespace, self.view.dialect)
            with self._lock:
                if len(self._by_user) >= MOST_USERS:
                    self._by_user.clear()
                view = self._view_for(rights) if rights else self.view
                known = self._by_user[key] = replace(self, view=view, member=member)
        return known

    @cached_property
    def team(self) -> LiveTeam:
        return LiveTeam(self.config)

    @cached_property
    def store(self) -> RunStore | None:
        return store_to_write(self.config) if self.saves_runs else None

    @cached_property
    def accounting(self) -> Accounting | None:
        """None without accounts."""
        if not (self.member or (self.saves_runs and self.config.has_accounts)):
            return None
        return Accounting(open_store(self.config), self.member, self.namespace or self.origin.name)

    @property
    def review(self) -> Review | None:
        return Review(self.accounting, self.view) if self.accounting else None

    async def check_limits(self, request: RunRequest) -> None:
        """Raises LimitReached if the request would be refused now. It counts nothing."""
        if self.accounting:
            await self.accounting.admit(request, counts=False)

    def as_saved(self, request: RunRequest) -> SavedRun:
        if isinstance(request, SavedRun):
            return request
        whose: dict[str, Any] = {"user": self.member.user, "scope": self.view.scope} if self.member else {}
        whose["stored_for"] = self.home
        return SavedRun(**vars(request), **whose, source=self.origin.source, origin=self.origin.model_dump(mode="json"))

    @cached_property
    def _view_for(self) -> Callable[[Rights], View]:
        """Users with equal rights share a view, and so all that was read for it."""
        return lru_cache(MOST_VIEWS)(self.view.narrowed_to)
