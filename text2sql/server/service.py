"""What a server offers: the databases, plans and models that a request may name, and their runs."""

import threading
from collections import OrderedDict
from contextlib import suppress
from dataclasses import replace
from typing import Any

from text2sql.answer.answer import Answer
from text2sql.api import Text2SQL
from text2sql.awel import WorkflowRunner
from text2sql.awel.threads import in_thread
from text2sql.base.events import Listener, ignore
from text2sql.config.file import find_config
from text2sql.config.namespaces import DEMO, choose_namespace, namespace_locations
from text2sql.config.origin import source_of
from text2sql.config.setup import Setup
from text2sql.errors import ConfigError, suggest
from text2sql.run.request import RunRequest
from text2sql.store.records import SavedRun
from text2sql.store.runs import UnknownRun, store_to_write

MAX_UNSAVED = 100


class Service:
    def __init__(self, setup: Setup, runner: WorkflowRunner | None = None) -> None:
        """The setup's paths of knowledge hold for the first database alone."""
        self.config = find_config(setup.config)
        self.store = store_to_write(self.config)
        self._runner = runner
        self._agents: dict[tuple[str, str | None], Text2SQL] = {}
        self._opening = threading.Lock()
        self._unsaved: OrderedDict[str, tuple[SavedRun, Answer]] = OrderedDict()
        self.databases = {name: name for namespace in self.config.namespaces for name in self._members(namespace)}
        """What `--db` would be, by the name that a request gives. The default comes first."""
        db = None if setup.db is None else str(setup.db)
        if db is None or choose_namespace(db, self.config) == (db, ""):
            db = self._members(db)[0] if db else next(iter(self.databases), DEMO)
        self._setup = replace(setup, db=db, config=self.config.file)
        first = Text2SQL(**vars(self._setup), runner=runner)
        first.resources.plans.get()  # A mistake in the default plan keeps the server from starting.
        self.default = first.name
        if self.databases.get(self.default, db) != db:
            self.default += "-file"
        self.databases = {self.default: db} | self.databases
        self._agents[self.default, None] = first
        self._names = {source_of(db, self.config): name for name, db in self.databases.items()}

    def agent(self, db: str | None = None, model: str | None = None) -> Text2SQL:
        key = (db or self.default, model)
        if key[0] not in self.databases:
            raise ConfigError(f"There is no database '{key[0][:80]}' here. {suggest(key[0][:80], self.databases)}")
        if model and model not in self.config.models:
            raise ConfigError(f"There is no model '{model[:80]}' here. {suggest(model[:80], self.config.models)}")
        if key not in self._agents:
            setup = self._setup if key[0] == self.default else self._setup.for_another(self.databases[key[0]])
            if model:
                setup = replace(setup, model=model, base_url=None)
            with self._opening:
                self._agents[key] = self._agents.get(key) or Text2SQL(**vars(setup), runner=self._runner)
        return self._agents[key]

    def run(self, id: str) -> tuple[SavedRun, Answer | None]:
        """Only those about a database that is served: the store also has the user's other runs."""
        if id in self._unsaved:
            return self._unsaved[id]
        with suppress(UnknownRun):
            if self.store and (saved := self.store.run(id)).source in self._names:
                return saved, self.store.answer(id)
        raise UnknownRun(f"There is no run '{id[:80]}' on this server.")

    def answered(self, id: str) -> tuple[str, Answer]:
        """With the name of its database."""
        saved, answer = self.run(id)
        if answer is None:
            raise ConfigError(f"The run {id} has no answer: it is {saved.standing}.")
        return self._names[saved.source], answer

    def earlier(self, id: str | None, db: str | None) -> tuple[str, Answer | None]:
        """The database that a request is about, and the answer that it builds on."""
        name, answer = self.answered(id) if id else (db or self.default, None)
        if db not in (None, name):
            raise ConfigError(f"The run {id} is about the database {name}. Start a new conversation for another.")
        return name, answer

    def latest(self, limit: int, offset: int, db: str | None) -> tuple[list[SavedRun], int]:
        sources = [source for source, name in self._names.items() if db in (None, name)]
        return self.store.latest(limit, offset, sources) if self.store else ([], 0)

    def about(self, saved: SavedRun) -> dict[str, Any]:
        return saved.to_dict() | {"db": self._names[saved.source]}

    async def answer(self, agent: Text2SQL, request: RunRequest, listener: Listener = ignore) -> Answer:
        """An answer that was not saved is held for a while, so that follow-ups and downloads still work."""
        answer = await agent.arun(request, listener)
        if not self.store or any(warning.startswith("The run was not saved") for warning in answer.warnings):
            self._unsaved[request.id] = agent.resources.as_saved(request).replace(status=answer.status), answer
            if len(self._unsaved) > MAX_UNSAVED:
                self._unsaved.popitem(last=False)
        return answer

    async def choose(self, id: str, option: int, keep: bool) -> Answer:
        db, answer = await in_thread(self.answered, id)
        agent = await in_thread(self.agent, db)
        return await self.answer(agent, await in_thread(lambda: agent.choice_request(answer, option, keep=keep)))

    def delete(self, id: str) -> None:
        self.run(id)[0].check_ended()
        if not self._unsaved.pop(id, None) and self.store:
            self.store.runs.delete(id)

    def _members(self, namespace: str) -> list[str]:
        with suppress(ConfigError):  # It is reported once the namespace is used.
            if namespace in self.config.namespaces and len(found := namespace_locations(namespace, self.config)) > 1:
                return [f"{namespace}/{member}" for member in found]
        return [namespace]
