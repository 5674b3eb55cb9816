"""Saved runs, with their answers."""

import re
import time
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cache

from text2sql.answer.answer import Answer
from text2sql.base.entries import UNSET, validated
from text2sql.base.files import data_dir
from text2sql.config.file import Config
from text2sql.config.homes import Home
from text2sql.config.sections import RunSettings
from text2sql.db.connect import Location, locate
from text2sql.errors import ConfigError
from text2sql.run.step import StepRecord
from text2sql.run.stored import as_data, from_data
from text2sql.store.boards import Board, File, Upload
from text2sql.store.records import (
    JOURNAL_FIELDS,
    JournalRow,
    JournalRowAdapter,
    R,
    RecordAdapter,
    SavedRun,
    timestamp,
)
from text2sql.store.storage import QuerySpec, StorageError, StorageInterface
from text2sql.store.team import Proposal, SignIn
from text2sql.store.writer import Writer

SECONDS_BETWEEN_PRUNINGS = 3600


class UnknownRun(ConfigError):
    """No saved run has this id."""


class RunStore:
    def __init__(self, location: Location, keep_days: float | None = None) -> None:
        from text2sql.store.audit import AuditTrail
        from text2sql.store.tables import SQLAlchemyStorage, StoreDatabase

        def table(name: str, kind: type[R]) -> StorageInterface[R]:
            return SQLAlchemyStorage(self._db, f"text2sql_{name}", [*kind.fields, *kind.derived], RecordAdapter(kind))

        self._db = StoreDatabase(location)
        self.runs, self.proposals = table("runs", SavedRun), table("proposals", Proposal)
        self.boards, self.uploads, self.files = table("boards", Board), table("uploads", Upload), table("files", File)
        self.sign_ins, self.audit = table("sessions", SignIn), AuditTrail(self._db)
        self.journal = SQLAlchemyStorage(self._db, "text2sql_entries", JOURNAL_FIELDS, JournalRowAdapter())
        self.writer = Writer(self.transaction)
        self._keep_days = keep_days
        self._next_pruning, self._pruning_run = 0.0, ""

    def transaction(self) -> AbstractContextManager[object]:
        return self._db.transaction()

    def in_conversation(self, run: SavedRun) -> SavedRun:
        """It joins that of the run which it follows or replaces, if that is its user's own."""
        earlier = None if run.conversation else run.replaces or run.follows
        found = self.runs.load(earlier) if earlier else None
        return run.replace(conversation=found.thread) if found and found.owner == run.owner else run

    def homes(self) -> list[Home]:
        return list(map(Home.from_text, self.runs.distinct("home")))

    def begin(self, run: SavedRun) -> None:
        with self.transaction():
            self.runs.upsert(run)
            if self._keep_days and time.monotonic() >= self._next_pruning:
                self._next_pruning, self._pruning_run = time.monotonic() + SECONDS_BETWEEN_PRUNINGS, run.id
            if self._keep_days and run.id == self._pruning_run:  # It begins again if a shared transaction fails.
                self.delete_older(self._keep_days)

    def finish(self, run: SavedRun, answer: Answer, is_held_up: bool = True) -> None:
        """The answer has the whole trace, so the steps go, unless an outage failed the run and it can go on."""
        row = JournalRow(f"{run.id}/answer", run.id, "answer", as_data(Answer, answer))
        with self.transaction():
            self.runs.upsert(run.replace(status=answer.status, plan=answer.plan))
            if not (answer.status == "failed" and is_held_up):
                self.journal.delete_all(QuerySpec({"run_id": run.id}))
            self.journal.upsert(row)

    def run(self, id: str) -> SavedRun:
        if found := re.fullmatch(r"[\w-]{1,64}", id, re.ASCII) and self.runs.load(id):
            return found
        raise UnknownRun(f"There is no saved run '{id[:80]}'. `text2sql runs list` shows them.")

    def answer(self, id: str) -> Answer | None:
        row = self.journal.load(f"{id}/answer")
        try:
            return from_data(Answer, row.data) if row else None
        except (ValueError, LookupError):
            raise StorageError(f"The saved answer of the run {id} is damaged.") from None

    def steps(self, id: str) -> list[StepRecord]:
        """Those that an unfinished run has behind it."""
        rows = self.journal.query(QuerySpec({"run_id": id, "kind": "step"}))
        return sorted((from_data(StepRecord, row.data["step"]) for row in rows), key=lambda step: step.started)

    def latest(self, limit: int, offset: int = 0, among: QuerySpec | None = None) -> tuple[list[SavedRun], int]:
        """With how many there are in all."""
        spec = replace(among or QuerySpec(), limit=limit, offset=offset, newest_first="created")
        return self.runs.query(spec), self.runs.count(spec)

    def delete_older(self, days: float) -> int:
        return self.runs.delete_all(QuerySpec(below={"created": timestamp(days)}))


def store_to_write(config: Config) -> RunStore | None:
    """None if runs are not to be saved."""
    return open_store(config) if validated(RunSettings, config.runs, "runs", UNSET).save else None


def open_store(config: Config) -> RunStore:
    settings = validated(RunSettings, config.runs, "runs", UNSET)
    own = settings.url and locate(settings.url.get_secret_value(), config.runs["url"].folder)
    return _shared_store(own or data_dir().resolve() / "runs.db", settings.keep_days)


@cache
def _shared_store(location: Location, keep_days: float | None) -> RunStore:
    return RunStore(location, keep_days)
