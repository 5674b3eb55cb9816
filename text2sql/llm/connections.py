"""Keeps a connection to a model's server for the next call, which then needs no handshake."""

import asyncio
import ssl
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from weakref import WeakValueDictionary

import httpx

SECONDS_IDLE = 4.0
"""Many servers hang up after five."""

_Life = AsyncGenerator[httpx.AsyncClient, None]


class _Idle(dict[httpx.AsyncClient, tuple[_Life, asyncio.TimerHandle]]):
    """The clients of one event loop. Their timers keep this alive."""


_by_loop: WeakValueDictionary[asyncio.AbstractEventLoop, _Idle] = WeakValueDictionary()


@asynccontextmanager
async def borrowed_client() -> AsyncIterator[httpx.AsyncClient]:
    """Each call has a client to itself, because a shared one looks through all its connections at every request."""
    loop = asyncio.get_running_loop()
    idle = _by_loop.setdefault(loop, _Idle())
    if idle:
        client, (life, timer) = idle.popitem()
        timer.cancel()
    else:
        client = await anext(life := _life())
    try:
        yield client
    except BaseException:
        await life.aclose()
        raise
    client.cookies.clear()  # The next call may be with another key.
    idle[client] = life, loop.call_later(SECONDS_IDLE, idle.pop, client)


async def _life() -> _Life:
    """asyncio closes a generator once it is dropped or its loop ends. Each synchronous `ask` has a loop of its own."""
    async with httpx.AsyncClient(verify=_tls(), timeout=httpx.Timeout(None, connect=15)) as client:
        yield client


@cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()
