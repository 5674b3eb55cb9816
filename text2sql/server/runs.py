"""The runs of a server, as the caller may have them."""

import hashlib
from collections import OrderedDict
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from text2sql.answer.answer import Answer
from text2sql.api import Text2SQL
from text2sql.awel.threads import in_thread, run_sync
from text2sql.base.events import Listener, ignore
from text2sql.errors import AccessDenied, ConfigError
from text2sql.run.request import RunRequest
from text2sql.server.service import Service
from text2sql.store.records import INTERRUPTED, RUNNING, SavedRun, as_listed
from text2sql.store.runs import UnknownRun
from text2sql.store.storage import QuerySpec
from text2sql.team.sharing import may_open, may_see_as_saved, names_of, owns, readers_from

MAX_UNSAVED = 100

Whose = Literal["own", "shared", "all"]


class Answered(NamedTuple):
    saved: SavedRun
    answer: Answer


def _id_of(*parts: object) -> str:
    return f"again-{hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]}"


class Runs:
    """Each method but `answer` and `choose` blocks."""

    def __init__(self, service: Service) -> None:
        self.service, self._store = service, service.store
        self._unsaved: OrderedDict[str, Answered] = OrderedDict()

    def own(self, id: str) -> SavedRun:
        """One that the caller may change."""
        saved = self._find(id)
        if not owns(self.service.member, saved.owner):
            raise AccessDenied("This run was only shared with you.")
        return saved

    def may_see(self, saved: SavedRun) -> bool:
        service = self.service
        return service.member is None or may_see_as_saved(
            service.member, saved, service.agent(service.name_of(saved)).view
        )

    def seen(self, id: str) -> tuple[SavedRun, Answer | None]:
        """The run, or if it was someone else's or had other rights, a new one of the caller's own."""
        saved = self._find(id)
        answer = self._unsaved[id].answer if id in self._unsaved else self._store and self._store.answer(id)
        if not answer or self.may_see(saved):
            return saved, answer or None
        agent = self.service.agent_of(saved)
        request = agent.request_again(answer).replace(uploads=saved.uploads)
        if saved.owner == self.service.owner:
            request = request.replace(replaces=saved.id)
        if request.sql is None:  # A model call is not made again for each look.
            request = request.replace(
                id=_id_of(saved.id, self.service.owner, agent.view.scope, agent.view.calendar.today())
            )
            if self._store and (kept := self._store.answer(request.id)) and kept.status != "failed":
                return self._find(request.id), kept
        elif not request.replaces:  # Each look is a new version in one conversation of the reader's.
            first = _id_of(saved.id, self.service.owner)
            is_known = self._store and self._store.runs.load(first)
            request = request.replace(replaces=first) if is_known else request.replace(id=first)
        again = run_sync(self.answer(agent, request))
        return self._find(again.run_id), again

    def answered(self, id: str) -> Answered:
        saved, answer = self.seen(id)
        if answer is None:
            raise ConfigError(f"The run {id} has no answer: it is {saved.standing}.")
        return Answered(saved, answer)

    def earlier(self, id: str | None, db: str | None) -> tuple[str, Answered | None]:
        """The database that a request is about, and the run that it builds on."""
        found = self.answered(id) if id else None
        return self._database(found.saved if found else None, db), found

    def followed(self, id: str | None, db: str | None) -> tuple[str, SavedRun | None, Answer | None]:
        """As `earlier`. A run that was stopped or cut short has no answer, but a question can join its conversation."""
        if id and self._find(id).standing == INTERRUPTED:
            return self._database(saved := self.own(id), db), saved, None
        name, found = self.earlier(id, db)
        return (name, *found) if found else (name, None, None)

    def _database(self, earlier: SavedRun | None, db: str | None) -> str:
        name = self.service.name_of(earlier) if earlier else db or self.service.default
        if earlier and db not in (None, name):
            raise ConfigError(
                f"The run {earlier.id} is about the database {name}. Start a new conversation for another."
            )
        return name

    def among(self, db: str | None, whose: Whose | None) -> QuerySpec:
        member, spec = self.service.member, QuerySpec({"home": self.service.homes_of(db)})
        if whose == "shared":
            return replace(spec, containing=[("readers", [as_listed([name]) for name in names_of(member)])])
        if member and (whose == "own" or not member.is_admin):
            is_heir = member.is_admin and whose == "own"  # Runs from before there were accounts are the admins'.
            return QuerySpec({**spec.conditions, "owner": [member.user.name, ""] if is_heir else member.user.name})
        return spec

    def latest(self, limit: int, offset: int, db: str | None, whose: Whose | None = None) -> tuple[list[SavedRun], int]:
        return self._store.latest(limit, offset, self.among(db, whose)) if self._store else ([], 0)

    def in_thread_of(self, first: SavedRun) -> list[SavedRun]:
        """The runs of its conversation, the oldest first."""
        stored = self._store.runs.query(QuerySpec({"thread": first.thread})) if self._store else []
        held = [one.saved for one in list(self._unsaved.values()) if one.saved.thread == first.thread]
        runs = {run.id: run for run in (*stored, *held) if run.owner == first.owner}
        return sorted(runs.values(), key=lambda run: run.created)

    def about(self, saved: SavedRun) -> dict[str, Any]:
        about = saved.to_dict() | {"db": self.service.name_of(saved)}
        if owns(self.service.member, saved.owner):
            return about
        return about | {"question": saved.task.asked or about["question"], "feedback": None, "shared_with": []}

    async def answer(self, agent: Text2SQL, request: RunRequest, listener: Listener = ignore) -> Answer:
        """An answer that was not saved is held for a while, so that follow-ups and downloads still work."""
        answer = await agent.arun(request, listener)
        if not self._store or any(warning.startswith("The run was not saved") for warning in answer.warnings):
            saved = agent.resources.as_saved(request).replace(status=answer.status)
            if earlier := self._unsaved.get(request.replaces or request.follows):
                saved = saved.replace(conversation=earlier.saved.thread)
            self._unsaved[request.id] = Answered(saved, answer)
            if len(self._unsaved) > MAX_UNSAVED:
                self._unsaved.popitem(last=False)
        return answer

    async def choose(self, id: str, option: int, keep: bool) -> Answer:
        saved, answer = await in_thread(self.answered, id)
        agent = await in_thread(self.service.agent_of, saved)
        request = await in_thread(lambda: agent.choice_request(answer, option, keep=keep and not saved.uploads))
        return await self.answer(agent, request.replace(uploads=saved.uploads))

    def change(self, saved: SavedRun, **changes: Any) -> SavedRun:
        """Of a run that has ended, since one under way would write over them. Other changes made meanwhile stay."""
        if held := self._unsaved.get(saved.id):
            changed = held.saved.replace(**changes)
            self._unsaved[saved.id] = held._replace(saved=changed)
            return changed
        if saved.standing == RUNNING or not self._store:
            raise ConfigError("This run is still under way. Try again once it has ended.")
        changed = self._store.run(saved.id).replace(**changes)
        self._store.runs.update(changed)
        return changed

    def share(self, id: str, readers: list[str]) -> SavedRun:
        saved, service = self.own(id), self.service
        if service.member is None:
            raise ConfigError("This server has no accounts, so its links open for everyone who can use it.")
        if id in self._unsaved:
            raise ConfigError("This run was not saved, so it cannot be shared.")
        if saved.uploads and readers:
            raise ConfigError("This answer reads a file that you uploaded, which nobody else may. Share a download.")
        with service.team_store.transaction():
            saved = self.change(saved, shared_with=readers_from(readers, service.team))
            service.note("share", service.name_of(saved), run_id=id, detail=", ".join(saved.shared_with))
        return saved

    def delete(self, saved: SavedRun) -> None:
        saved.check_ended()
        if not self._unsaved.pop(saved.id, None) and self._store:
            self._store.runs.delete(saved.id)

    def _find(self, id: str) -> SavedRun:
        """Only those about a database that is served: the store also has the operator's other runs."""
        service = self.service
        with suppress(UnknownRun):
            saved = self._unsaved[id].saved if id in self._unsaved else self._store and self._store.run(id)
            is_served = saved and service.name_of(saved) in service.offered
            if saved and is_served and may_open(service.member, saved.owner, saved.shared_with):
                return saved
        raise UnknownRun(f"There is no run '{id[:80]}' on this server. It was deleted, or is not shared with you.")
