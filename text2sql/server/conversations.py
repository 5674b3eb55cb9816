"""A conversation is the runs that follow or replace each other. It has the first one's id, and no other record."""

import re
from dataclasses import replace
from typing import Any

from text2sql.errors import ConfigError
from text2sql.server.runs import Runs
from text2sql.store.records import SavedRun, searchable
from text2sql.store.runs import UnknownRun
from text2sql.store.storage import QuerySpec

LONGEST_TITLE = 200


class Conversations:
    """Each method blocks."""

    def __init__(self, runs: Runs) -> None:
        self._runs, self._store = runs, runs.service.store

    def listed(self, search: str, db: str | None, limit: int, offset: int) -> tuple[list[dict[str, Any]], int]:
        """The caller's own, by their latest run. A search finds those with a question or a title that has its words."""
        if self._store is None:
            return [], 0
        words = [("words", [word]) for word in re.findall(r"[^\s'’]+", searchable(search))]
        spec = replace(
            self._runs.among(db, "own"), limit=limit, offset=offset, newest_first="created", containing=words
        )
        found, total = self._store.runs.groups("thread", spec)
        firsts = {run.id: run for run in self._store.runs.query(QuerySpec({"id": [id for id, _ in found]}))}
        return [self._about(firsts.get(id) or self._of(id)[0]) | {"updated": updated} for id, updated in found], total

    def shown(self, id: str) -> dict[str, Any]:
        """With its turns. Each has its versions, such as an edited query, and the one that the user last chose."""
        runs = self._of(id)
        turns: dict[str, list[SavedRun]] = {}
        turn_of: dict[str, str] = {}
        for run in runs:
            turn_of[run.id] = turn_of.get(run.replaces, run.id)
            if turn_of[run.id] == run.id or run.status == "answered":
                turns.setdefault(turn_of[run.id], []).append(run)
        listed = [
            {
                "question": first.task.asked or first.task.question,
                "follows": turn_of.get(first.follows),
                "versions": [{"run_id": run.id, "how": run.how} for run in (first, *others)],
                "run_id": max((first, *others), key=lambda run: run.chosen or run.created).id,
            }
            for first, *others in turns.values()
        ]
        plan = next((run.plan for run in reversed(runs) if run.sql is None), None)
        return self._about(runs[0]) | {"plan": plan, "uploads": list(runs[-1].uploads), "turns": listed}

    def rename(self, id: str, title: str) -> dict[str, Any]:
        if not (title := " ".join(title.split())[:LONGEST_TITLE]):
            raise ConfigError("A conversation needs a title.")
        return self._about(self._runs.change(self._of(id)[0], title=title))

    def delete(self, id: str) -> None:
        runs = self._of(id)
        try:
            for run in runs:
                run.check_ended()
        except ConfigError:
            raise ConfigError("A question of this conversation is still under way. Stop it first.") from None
        for run in runs:
            self._runs.delete(run)

    def _of(self, id: str) -> list[SavedRun]:
        """Its first run may have been deleted."""
        is_an_id = id.isascii() and id.isprintable()
        members = self._store.runs.query(QuerySpec({"thread": id}, 1)) if self._store and is_an_id else []
        try:
            return self._runs.in_thread_of(self._runs.own(members[0].id if members else id))
        except ConfigError:
            raise UnknownRun(f"There is no conversation '{id[:80]}' of yours on this server.") from None

    def _about(self, first: SavedRun) -> dict[str, Any]:
        title = first.title or " ".join((first.task.asked or first.task.question or first.sql or "").split())
        return {"id": first.thread, "title": title[:LONGEST_TITLE], "db": self._runs.service.name_of(first)}
