"""Keeps clients of models' servers open while runs are under way, so that the next call needs no handshake."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Kept:
    users: int = 0
    clients: dict[object, Any] = field(default_factory=dict)
    """By model. Each is an asynchronous context manager."""
    connected: set[object] = field(default_factory=set)
    """The models that have had a reply, so that a connection may be waiting."""


_by_loop: dict[asyncio.AbstractEventLoop, Kept] = {}


@asynccontextmanager
async def connections_kept() -> AsyncIterator[Kept]:
    """They belong to the running event loop, and close when its last such block ends."""
    loop = asyncio.get_running_loop()
    kept = _by_loop.setdefault(loop, Kept())
    kept.users += 1
    try:
        yield kept
    finally:
        kept.users -= 1
        if not kept.users:
            del _by_loop[loop]
            async with AsyncExitStack() as closing:
                for client in kept.clients.values():
                    closing.push_async_exit(client)
