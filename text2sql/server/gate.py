"""What every request passes first: the Host header, the origin, the token, and the limit on concurrency."""

import hmac
import ipaddress
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
HEALTH = "/api/v1/health"


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Gate:
    """`hosts` are allowed besides loopback. None allows any, which is safe only with a token."""

    def __init__(self, app: ASGIApp, hosts: Collection[str] | None, token: str | None, max_concurrent: int) -> None:
        self._app, self._token, self._room = app, token, max_concurrent
        self._hosts = None if hosts is None else set(map(_host_in, hosts))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        path = scope["path"]
        is_work = path.startswith("/api/") and path != HEALTH
        is_open = path in ("/", HEALTH) or path.startswith("/page/")
        if refusal := self._refusal(Headers(scope=scope), is_open, is_work):
            return await refusal(scope, receive, with_headers)
        if not is_work:
            return await self._app(scope, receive, with_headers)
        self._room -= 1
        try:
            return await self._app(scope, receive, with_headers)
        finally:
            self._room += 1

    def _refusal(self, headers: Headers, is_open: bool, is_work: bool) -> JSONResponse | None:
        host, origin = _host_in(headers.get("host", "")), headers.get("origin")
        if self._hosts is not None and not is_loopback(host) and host not in self._hosts:
            return _no(400, "This server does not answer under that host name. Add it to `service.allowed_hosts`.")
        is_ours = (
            origin is None
            or origin.partition("://")[2] == headers.get("host")
            or _host_in(origin) in (self._hosts or ())
        )
        if not is_open and not self._token and (not is_ours or headers.get("sec-fetch-site") == "cross-site"):
            return _no(403, "Another site's page may not use this server.")
        scheme, _, given = headers.get("authorization", "").partition(" ")
        is_known = scheme.lower() == "bearer" and hmac.compare_digest(
            given.strip().encode(), (self._token or "").encode()
        )
        if self._token and not is_open and not is_known:
            return _no(
                401, "This server needs its token, as `Authorization: Bearer TOKEN`.", **{"WWW-Authenticate": "Bearer"}
            )
        if is_work and self._room <= 0:
            return _no(429, "The server is busy with other questions. Try again in a moment.", **{"Retry-After": "1"})
        return None


def _host_in(text: str) -> str:
    try:
        return urlsplit(text if "//" in text else f"//{text}").hostname or ""
    except ValueError:
        return ""


def _no(status: int, detail: str, **headers: str) -> JSONResponse:
    return JSONResponse({"detail": detail}, status, headers)
