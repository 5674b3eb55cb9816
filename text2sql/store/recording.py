"""Writes a run to the store while it is under way. A store that fails costs a warning, never the answer."""

import asyncio
import hashlib
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from contextlib import asynccontextmanager
from dataclasses import replace
from uuid import uuid4

from text2sql.answer.answer import Answer
from text2sql.llm.model import Reply, Request
from text2sql.run.journal import Journal, apply_changes, changes_between
from text2sql.run.state import State
from text2sql.run.step import StepRecord
from text2sql.run.stored import as_data, from_data
from text2sql.store.records import INTERRUPTED, RUNNING, JournalRow, SavedRun, this_process, under_way
from text2sql.store.runs import RunStore
from text2sql.store.storage import QuerySpec


class Recording(Journal):
    def __init__(self, store: RunStore, run: SavedRun, is_new: bool) -> None:
        self._store, self._is_new = store, is_new
        self._run = run.replace(status=RUNNING, process=this_process())
        self._steps: dict[str, JournalRow] = {}
        self._replies: defaultdict[str, list[JournalRow]] = defaultdict(list)
        self._problem: str | None = None

    @asynccontextmanager
    async def under_way(self) -> AsyncIterator[None]:
        """The run is saved as running, and as interrupted if the block does not end well."""
        under_way.add(self._run.id)
        try:
            await self._written(self._begin)
            yield
        except BaseException:
            await self._written(lambda: self._store.runs.upsert(self._run.replace(status=INTERRUPTED)))
            under_way.discard(self._run.id)
            raise

    async def finish(self, answer: Answer) -> Answer:
        """The answer, with a warning if it could not be saved."""
        self._problem = None  # The store may be back, and the answer needs none of the earlier writes.
        is_held_up = self.is_held_up or any(call.error for step in answer.trace for call in step.calls)
        try:
            await self._written(lambda: self._store.finish(self._run, answer, is_held_up))
        finally:
            under_way.discard(self._run.id)
        unsaved = f"The run was not saved. {self._problem}"
        return replace(answer, warnings=[*answer.warnings, unsaved]) if self._problem else answer

    def finished_step(self, id: str, before: State) -> tuple[StepRecord, State] | None:
        row = self._steps.get(f"{self._run.id}/{id}")
        try:
            return row and (from_data(StepRecord, row.data["step"]), apply_changes(before, row.data["changes"]))
        except (ValueError, LookupError, TypeError):
            return None  # The step runs again, on its saved replies.

    def finished_call(self, step: StepRecord, request: Request) -> Reply | None:
        saved = self._replies.get(_key(step, request)) if self._replies else None
        return from_data(Reply, saved.pop(0).data["reply"]) if saved else None

    def write_step(self, step: StepRecord, before: State, after: State) -> None:
        def write() -> None:
            data = {"step": as_data(StepRecord, step), "changes": changes_between(before, after)}
            self._store.journal.upsert(JournalRow(f"{self._run.id}/{step.id}", self._run.id, "step", data))

        self._submit(write)

    async def write_reply(self, step: StepRecord, request: Request, reply: Reply) -> None:
        id = f"{self._run.id}/{step.id}/{len(step.calls):04}-{uuid4().hex[:8]}"
        data = {"request": _key(step, request), "reply": as_data(Reply, reply)}
        await self._written(lambda: self._store.journal.save(JournalRow(id, self._run.id, "reply", data)))

    def _begin(self) -> None:
        self._run = self._store.in_conversation(self._run)
        self._store.begin(self._run)
        self._replies.clear()
        for row in () if self._is_new else self._store.journal.query(QuerySpec({"run_id": self._run.id})):
            if row.kind == "step":
                self._steps[row.id] = row
            elif row.kind == "reply":
                self._replies[row.data["request"]].append(row)

    async def _written(self, write: Callable[[], None]) -> None:
        await asyncio.shield(asyncio.wrap_future(self._submit(write)))

    def _submit(self, write: Callable[[], None]) -> Future[None]:
        def unless_failed() -> None:
            if not self._problem:  # Each further write might wait as long as the one that failed.
                write()

        def failed(cause: str) -> None:
            self._problem = cause

        return self._store.writer.submit(unless_failed, failed)


def _key(step: StepRecord, request: Request) -> str:
    return hashlib.sha256(ascii((step.id, request.text, request.max_tokens, bool(request.tools))).encode()).hexdigest()
