"""Keeps connections to models' servers open while runs are under way, so that the next call needs no handshake."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import ssl

    import httpx

SECONDS_IDLE = 4.0
"""Many servers hang up after five."""


@dataclass
class _Kept:
    """A client serves one call at a time, because a shared one looks through all its connections at every request."""

    users: int = 0
    idle: list[httpx.AsyncClient] = field(default_factory=list)


_by_loop: dict[asyncio.AbstractEventLoop, _Kept] = {}


@asynccontextmanager
async def connections_kept() -> AsyncIterator[_Kept]:
    """They belong to the running event loop, and close when its last such block ends."""
    loop = asyncio.get_running_loop()
    kept = _by_loop.setdefault(loop, _Kept())
    kept.users += 1
    try:
        yield kept
    finally:
        kept.users -= 1
        if not kept.users:
            del _by_loop[loop]
            async with AsyncExitStack() as closing:
                for client in kept.idle:
                    closing.push_async_callback(client.aclose)


async def post(url: httpx.URL, body: Any, headers: dict[str, str]) -> httpx.Response:
    """A kept connection may have been dropped unnoticed. The request then goes on a new one."""
    import httpx

    async def post_on(client: httpx.AsyncClient) -> httpx.Response:
        try:
            response = await client.post(url, json=body, headers=headers)
        except BaseException:
            await client.aclose()
            raise
        client.cookies.clear()  # The next call may be with another key.
        kept.idle.append(client)
        return response

    async with connections_kept() as kept:
        if kept.idle:
            with suppress(httpx.RemoteProtocolError, httpx.ReadError, httpx.WriteError):
                return await post_on(kept.idle.pop())
        limits, timeout = httpx.Limits(keepalive_expiry=SECONDS_IDLE), httpx.Timeout(None, connect=15)
        return await post_on(httpx.AsyncClient(verify=_tls(), timeout=timeout, limits=limits))


@cache
def _tls() -> ssl.SSLContext:
    import httpx

    return httpx.create_ssl_context()
