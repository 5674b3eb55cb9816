import asyncio
from collections.abc import AsyncIterable
from typing import TYPE_CHECKING, Any, NamedTuple

from text2sql.awel.triggers.http import add_route
from text2sql.awel.triggers.trigger import Trigger
from text2sql.base.identity import User, acting_as, acting_user

if TYPE_CHECKING:
    from fastapi import APIRouter, Request

MAX_WAITING = 1000


class _Sent(NamedTuple):
    """An event that a user posted. Its flow runs for that user."""

    event: Any
    user: User | str | None


class EventTrigger(Trigger):
    """Runs its DAG for each event, one at a time and in order.

    Events come from a webhook at `endpoint`, which replies 202 at once; from `queue`, an `asyncio.Queue`; or from
    `source`, any asynchronous iterable, such as a broker's consumer. Those that wait are kept in memory only.
    """

    def __init__(
        self,
        endpoint: str | None = None,
        request_body: type[Any] | None = None,
        queue: asyncio.Queue[Any] | None = None,
        source: AsyncIterable[Any] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.endpoint, self.data_type, self._source = endpoint, request_body, source
        self.queue = asyncio.Queue(MAX_WAITING) if queue is None else queue

    def mount_to_router(self, router: "APIRouter", global_prefix: str | None = None) -> None:
        if self.endpoint:
            add_route(self, router, global_prefix, self.endpoint, "POST", self._accept, status_code=202)

    async def listen(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._read_source())
            while True:
                event = await self.queue.get()
                sent = event if isinstance(event, _Sent) else _Sent(event, acting_user.get())
                with acting_as(sent.user):
                    await self._trigger_unattended(sent.event)
                self.queue.task_done()

    async def _read_source(self) -> None:
        if self._source:
            async for event in self._source:
                await self.queue.put(event)

    async def _accept(self, request: "Request", event: Any) -> dict[str, int]:
        from fastapi import HTTPException

        if self.queue.full():
            raise HTTPException(429, "Too many events are waiting. Send this one again later.", {"Retry-After": "5"})
        user = acting_user.get()
        self.queue.put_nowait(_Sent(event, user) if user else event)
        return {"waiting": self.queue.qsize()}
