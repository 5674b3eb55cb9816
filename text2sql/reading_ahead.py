"""Has a local model read the schema while the user is still typing."""

import asyncio
import datetime as dt
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from text2sql.api import Text2SQL
from text2sql.base.events import READING_QUESTION, Event
from text2sql.errors import Text2SQLError
from text2sql.run.request import RunRequest, Task

SECONDS_BETWEEN_LOOKS = 0.1


@contextmanager
def reading_ahead(agent: Text2SQL) -> Iterator[None]:
    """Nothing is saved, and a failure is left for the first question to report."""
    enough = threading.Event()
    threading.Thread(target=lambda: asyncio.run(_until(enough, agent)), daemon=True).start()
    try:
        yield
    finally:
        enough.set()


async def _until(enough: threading.Event, agent: Text2SQL) -> None:
    reading = asyncio.ensure_future(_read(agent, enough))
    while not (enough.is_set() or reading.done()):
        await asyncio.wait([reading], timeout=SECONDS_BETWEEN_LOOKS)
    reading.cancel()


async def _read(agent: Text2SQL, enough: threading.Event) -> None:
    def listen(event: Event) -> None:
        if event.text == READING_QUESTION:
            enough.set()

    plans = agent.resources.plans
    with suppress(Text2SQLError):
        if opening := plans.opening(plans.get()):
            linking, writing = opening
            session = agent.session(RunRequest(task=Task(question="?", today=dt.date.today())), listen)
            state = await session.run_graph(linking, await session.first_state(), agent.view)
            if state.linked and state.linked.is_whole:  # Otherwise each question gets other tables.
                await session.run_graph(writing, state, agent.view)
