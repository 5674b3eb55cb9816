"""A run as server-sent events. FastAPI writes them, and sends a heartbeat while a step is silent."""

import json
from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import asdict
from typing import Annotated

from fastapi import Depends, Request
from fastapi.routing import APIRoute
from fastapi.sse import EventSourceResponse, ServerSentEvent

from text2sql.answer.answer import Answer
from text2sql.answer.streaming import events_then_answer
from text2sql.base.events import Event
from text2sql.errors import Text2SQLError

Items = AsyncIterator[Event | Answer]


async def _run(request: Request) -> AsyncIterator[Items]:
    """As a dependency it is closed with the request, which cancels the run of a client that has left."""
    async with aclosing(events_then_answer(request.state.work)) as items:
        yield items


async def _events(items: Annotated[Items, Depends(_run)]) -> AsyncIterator[ServerSentEvent]:
    try:
        async for item in items:
            kind, data = (item.kind, asdict(item)) if isinstance(item, Event) else ("answer", item.to_dict())
            yield ServerSentEvent(event=kind, raw_data=json.dumps(data))
    except Text2SQLError as error:
        yield ServerSentEvent(event="error", raw_data=json.dumps({"detail": str(error)}))


stream_events = APIRoute("/ask", _events, response_class=EventSourceResponse).get_route_handler()
"""Streams `request.state.work`. FastAPI streams only from a route of its own, and `/ask` may also reply with JSON."""
