"""A run as a stream: its events, and last its answer."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Coroutine
from contextlib import suppress
from typing import Any

from text2sql.answer.answer import Answer
from text2sql.base.events import Event, Listener


async def events_then_answer(
    work: Callable[[Listener], Coroutine[Any, Any, Answer]],
) -> AsyncGenerator[Event | Answer, None]:
    """Closing the stream cancels the work."""
    loop = asyncio.get_running_loop()
    events: asyncio.Queue[Event | None] = asyncio.Queue()

    def listen(event: Event | None) -> None:
        with suppress(RuntimeError):  # A thread may outlast the loop.
            loop.call_soon_threadsafe(events.put_nowait, event)

    task = asyncio.create_task(work(listen))
    task.add_done_callback(lambda _: listen(None))
    try:
        while event := await events.get():
            yield event
        yield task.result()
    finally:
        if task.cancel():
            await asyncio.wait([task])
