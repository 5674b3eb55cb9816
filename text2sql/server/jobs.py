"""Runs that go on after their request has ended, so that a reload or a second tab can pick them up."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from text2sql.answer.answer import Answer
from text2sql.awel.threads import in_thread
from text2sql.base.events import Event, Listener
from text2sql.errors import LimitReached, Text2SQLError
from text2sql.store.records import INTERRUPTED, RUNNING, JournalRow, SavedRun, this_process, under_way
from text2sql.store.runs import RunStore
from text2sql.store.storage import StorageError

SECONDS_BETWEEN_LOOKS = 1.0
MOST_ENDED = 200


@dataclass
class _Job:
    owner: str
    task: asyncio.Task[None] = field(init=False)
    events: list[Event] = field(default_factory=list)
    changed: asyncio.Event = field(default_factory=asyncio.Event)
    error: Text2SQLError | None = None

    def add(self, event: Event | None = None) -> None:
        if event:
            self.events.append(event)
        self.changed.set()
        self.changed = asyncio.Event()


def _mark_stopped(store: RunStore, id: str) -> None:
    """The mark reaches another server, and tells a stop from a restart."""
    with store.transaction():
        store.journal.upsert(JournalRow(f"{id}/stop", id, "stop", {}))
        saved = store.runs.load(id)
        if saved and saved.status == RUNNING and saved.process[0] != this_process()[0]:
            store.runs.update(saved.replace(status=INTERRUPTED))  # Its machine may be gone, and would never say so.


class Jobs:
    def __init__(self, store: RunStore | None, most: int) -> None:
        self._store, self._most = store, most
        self._jobs: dict[str, _Job] = {}

    async def start(self, saved: SavedRun, work: Callable[[Listener], Coroutine[Any, Any, Answer]]) -> SavedRun:
        """The run is in the store by the time that this returns. One that is under way here already is left so."""
        ended = [id for id, job in self._jobs.items() if job.task.done()]
        if self.is_running(saved.id):
            return saved
        if len(self._jobs) - len(ended) >= self._most:
            raise LimitReached("The server is busy with other questions. Try again in a moment.", 1)
        for id in ended[:-MOST_ENDED]:
            del self._jobs[id]
        job, loop = _Job(saved.owner), asyncio.get_running_loop()
        begun: asyncio.Future[SavedRun] = loop.create_future()

        def listen(event: Event) -> None:
            with suppress(RuntimeError):  # A thread may outlast the loop.
                loop.call_soon_threadsafe(job.add, event)

        async def run() -> None:
            under_way.add(saved.id)
            watching = asyncio.create_task(self._stop_when_asked(saved.id, job))
            try:
                begun.set_result(await in_thread(self._begin, saved))
                await work(listen)
            except Text2SQLError as error:
                job.error = error
            finally:
                watching.cancel()
                under_way.discard(saved.id)

        def end(_: object) -> None:
            if not begun.done():
                begun.set_result(saved)
            job.add()

        job.task = asyncio.create_task(run())
        job.task.add_done_callback(end)
        self._jobs[saved.id] = job
        return await asyncio.shield(begun)

    def is_running(self, id: str) -> bool:
        return id in self._jobs and not self._jobs[id].task.done()

    def has(self, id: str, owner: str) -> bool:
        return id in self._jobs and self._jobs[id].owner == owner

    async def events(self, id: str) -> AsyncIterator[Event]:
        """From its start to its end, when it raises the run's error, if any. Of another server's run there are none."""
        job, sent = self._jobs.get(id), 0
        while job is None and self._store and (await in_thread(self._store.run, id)).standing == RUNNING:
            await asyncio.sleep(SECONDS_BETWEEN_LOOKS)
        while job:
            changed, is_over, new = job.changed, job.task.done(), job.events[sent:]
            sent += len(new)
            for event in new:
                yield event
            if is_over:
                if job.error:
                    raise job.error
                return
            await changed.wait()

    async def stop(self, saved_id: str) -> None:
        if self._store:
            await in_thread(_mark_stopped, self._store, saved_id)
        if (job := self._jobs.get(saved_id)) and job.task.cancel():
            await asyncio.wait([job.task])

    def was_stopped(self, id: str) -> bool:
        return bool(self._store and self._store.journal.load(f"{id}/stop"))

    async def close(self) -> None:
        """What is under way is saved as interrupted, and the page resumes it."""
        if tasks := [job.task for job in self._jobs.values() if job.task.cancel()]:
            await asyncio.wait(tasks)

    def _begin(self, saved: SavedRun) -> SavedRun:
        with suppress(StorageError):  # The run then goes on unsaved, with a warning.
            if store := self._store:
                saved = store.in_conversation(saved).replace(status=RUNNING, process=this_process())
                with store.transaction():
                    store.begin(saved)
                    store.journal.delete(f"{saved.id}/stop")
                    store.journal.delete(f"{saved.id}/answer")
        return saved

    async def _stop_when_asked(self, id: str, job: _Job) -> None:
        while self._store:
            await asyncio.sleep(SECONDS_BETWEEN_LOOKS)
            with suppress(StorageError):
                if await in_thread(self.was_stopped, id):
                    job.task.cancel()
                    return
