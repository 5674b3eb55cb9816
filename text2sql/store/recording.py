"""Writes a run to the store while it is under way. A store that fails costs a warning, never the answer."""

import asyncio
import hashlib
from collections import defaultdict
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from dataclasses import replace
from uuid import uuid4

from text2sql.answer.answer import Answer
from text2sql.llm.model import Reply, Request
from text2sql.run.journal import Journal, as_data, changed, changes, from_data
from text2sql.run.state import State
from text2sql.run.step import Step
from text2sql.store.records import INTERRUPTED, RUNNING, Entry, SavedRun, this_process
from text2sql.store.runs import RunStore
from text2sql.store.storage import QuerySpec


class Recording(Journal):
    def __init__(self, store: RunStore, run: SavedRun, is_new: bool) -> None:
        self._store, self._is_new = store, is_new
        self._run = run.replace(status=RUNNING, process=this_process())
        self._steps: dict[str, Entry] = {}
        self._replies: defaultdict[str, list[Entry]] = defaultdict(list)
        self._problem: str | None = None

    async def around(self, work: Callable[[], Awaitable[Answer]]) -> Answer:
        try:
            await self._written(self._begin)
            answer = await work()
        except BaseException:
            await self._written(lambda: self._store.runs.upsert(self._run.replace(status=INTERRUPTED)))
            raise
        self._problem = None  # The store may be back, and the answer needs none of the earlier writes.
        is_held_up = self.is_held_up or any(call.error for step in answer.trace for call in step.calls)
        await self._written(lambda: self._store.finish(self._run, answer, is_held_up))
        unsaved = f"The run was not saved. {self._problem}"
        return replace(answer, warnings=[*answer.warnings, unsaved]) if self._problem else answer

    def finished_step(self, id: str, before: State) -> tuple[Step, State] | None:
        entry = self._steps.get(f"{self._run.id}/{id}")
        try:
            return entry and (from_data(Step, entry.data["step"]), changed(before, entry.data["changes"]))
        except (ValueError, LookupError, TypeError):
            return None  # The step runs again, on its saved replies.

    def finished_call(self, step: Step, request: Request) -> Reply | None:
        saved = self._replies.get(_key(step, request)) if self._replies else None
        return from_data(Reply, saved.pop(0).data["reply"]) if saved else None

    def write_step(self, step: Step, before: State, after: State) -> None:
        def write() -> None:
            data = {"step": as_data(Step, step), "changes": changes(before, after)}
            self._store.entries.upsert(Entry(f"{self._run.id}/{step.id}", self._run.id, "step", data))

        self._submit(write)

    async def write_reply(self, step: Step, request: Request, reply: Reply) -> None:
        id = f"{self._run.id}/{step.id}/{len(step.calls):04}-{uuid4().hex[:8]}"
        data = {"request": _key(step, request), "reply": as_data(Reply, reply)}
        await self._written(lambda: self._store.entries.save(Entry(id, self._run.id, "reply", data)))

    def _begin(self) -> None:
        self._store.begin(self._run)
        self._replies.clear()
        for entry in () if self._is_new else self._store.entries.query(QuerySpec({"run_id": self._run.id})):
            if entry.kind == "step":
                self._steps[entry.id] = entry
            elif entry.kind == "reply":
                self._replies[entry.data["request"]].append(entry)

    async def _written(self, write: Callable[[], None]) -> None:
        await asyncio.shield(asyncio.wrap_future(self._submit(write)))

    def _submit(self, write: Callable[[], None]) -> Future[None]:
        def unless_failed() -> None:
            if not self._problem:  # Each further write might wait as long as the one that failed.
                write()

        def failed(cause: str) -> None:
            self._problem = cause

        return self._store.writer.submit(unless_failed, failed)


def _key(step: Step, request: Request) -> str:
    return hashlib.sha256(ascii((step.id, request.text, request.max_tokens, bool(request.tools))).encode()).hexdigest()
