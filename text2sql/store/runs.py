"""Saved runs, with their answers."""

import re
import time
from contextlib import AbstractContextManager
from functools import cache

from text2sql.answer.answer import Answer
from text2sql.db.connect import Location
from text2sql.errors import ConfigError
from text2sql.run.journal import as_data, from_data
from text2sql.run.step import Step
from text2sql.store.records import ENTRY_FIELDS, RUN_FIELDS, Entry, EntryAdapter, RunAdapter, SavedRun, timestamp
from text2sql.store.storage import QuerySpec, StorageError
from text2sql.store.writer import Writer

SECONDS_BETWEEN_PRUNINGS = 3600


class UnknownRun(ConfigError):
    """No saved run has this id."""


class RunStore:
    def __init__(self, location: Location, keep_days: float | None = None) -> None:
        from text2sql.store.tables import SQLAlchemyStorage, StoreDatabase

        self._db = StoreDatabase(location)
        self.runs = SQLAlchemyStorage(self._db, "text2sql_runs", RUN_FIELDS, RunAdapter())
        self.entries = SQLAlchemyStorage(self._db, "text2sql_entries", ENTRY_FIELDS, EntryAdapter())
        self.writer = Writer(self.transaction)
        self._keep_days = keep_days
        self._next_pruning, self._pruning_run = 0.0, ""

    def transaction(self) -> AbstractContextManager[object]:
        return self._db.transaction()

    def begin(self, run: SavedRun) -> None:
        with self.transaction():
            self.runs.upsert(run)
            if self._keep_days and time.monotonic() >= self._next_pruning:
                self._next_pruning, self._pruning_run = time.monotonic() + SECONDS_BETWEEN_PRUNINGS, run.id
            if self._keep_days and run.id == self._pruning_run:  # It begins again if a shared transaction fails.
                self.delete_older(self._keep_days)

    def finish(self, run: SavedRun, answer: Answer, is_held_up: bool = True) -> None:
        """The answer has the whole trace, so the steps go, unless an outage failed the run and it can go on."""
        entry = Entry(f"{run.id}/answer", run.id, "answer", as_data(Answer, answer))
        with self.transaction():
            self.runs.upsert(run.replace(status=answer.status, plan=answer.plan))
            if not (answer.status == "failed" and is_held_up):
                self.entries.delete_all(QuerySpec({"run_id": run.id}))
            self.entries.upsert(entry)

    def run(self, id: str) -> SavedRun:
        if found := re.fullmatch(r"[\w-]{1,64}", id, re.ASCII) and self.runs.load(id):
            return found
        raise UnknownRun(f"There is no saved run '{id[:80]}'. `text2sql runs list` shows them.")

    def answer(self, id: str) -> Answer | None:
        entry = self.entries.load(f"{id}/answer")
        try:
            return from_data(Answer, entry.data) if entry else None
        except (ValueError, LookupError):
            raise StorageError(f"The saved answer of the run {id} is damaged.") from None

    def steps(self, id: str) -> list[Step]:
        """Those that an unfinished run has behind it."""
        entries = self.entries.query(QuerySpec({"run_id": id, "kind": "step"}))
        return sorted((from_data(Step, entry.data["step"]) for entry in entries), key=lambda step: step.started)

    def latest(self, limit: int, offset: int = 0, sources: list[str] | None = None) -> tuple[list[SavedRun], int]:
        """With how many there are in all."""
        spec = QuerySpec({} if sources is None else {"source": sources}, limit, offset, newest_first="created")
        return self.runs.query(spec), self.runs.count(spec)

    def delete_older(self, days: float) -> int:
        return self.runs.delete_all(QuerySpec(below={"created": timestamp(days)}))


@cache
def run_store(location: Location, keep_days: float | None) -> RunStore:
    return RunStore(location, keep_days)
