"""What every request passes first: the Host header, the origin, the caller, and the limit on concurrency."""

import ipaddress
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from text2sql.base.identity import acting_as
from text2sql.config.sections import ServiceSettings
from text2sql.errors import AccessDenied, Text2SQLError
from text2sql.server.bodies import Json
from text2sql.server.callers import Caller, NotSignedIn, caller_of
from text2sql.server.service import Service

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
OPEN = ("/", "/api/v1/health", "/auth/login", "/auth/callback")
MCP = "/mcp"


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Gate:
    """An exposed server answers under any host name unless the settings list some. That is safe only with a token."""

    def __init__(self, app: ASGIApp, service: Service, settings: ServiceSettings, is_exposed: bool) -> None:
        self._app, self._service, self._room = app, service, settings.max_concurrent
        self._token = settings.token.get_secret_value() if settings.token else None
        hosts = [*settings.allowed_hosts, *filter(None, [settings.public_url])]
        self._hosts = None if is_exposed and not settings.allowed_hosts else set(map(_host_in, hosts))
        self._prefix = urlsplit(settings.public_url or "").path.rstrip("/")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        if self._prefix and scope["path"] == self._prefix:  # The page's addresses are relative.
            return await RedirectResponse(f"{self._prefix}/")(scope, receive, with_headers)
        path = self._path_below_prefix(scope)
        is_open = path in OPEN or path.startswith("/page/")
        is_work = path.startswith(("/api/", MCP)) and not is_open
        try:
            caller = await self._admit(HTTPConnection(scope), is_open, is_work)
        except _Refusal as refusal:
            return await refusal.response(scope, receive, with_headers)
        scope.setdefault("state", {})["sign_in"] = caller.sign_in
        self._room -= is_work
        try:
            with acting_as(caller.user):
                return await self._app(scope, receive, with_headers)
        finally:
            self._room += is_work

    def _path_below_prefix(self, scope: Scope) -> str:
        """A proxy may have taken the prefix off, or not."""
        path: str = scope["path"]
        if self._prefix:
            path = path.removeprefix(self._prefix) if path.startswith(f"{self._prefix}/") else path
            scope.update(root_path=self._prefix, path=self._prefix + path)
        return path

    async def _admit(self, request: HTTPConnection, is_open: bool, is_work: bool) -> Caller:
        host = _host_in(request.headers.get("host", ""))
        if self._hosts is not None and not is_loopback(host) and host not in self._hosts:
            raise _Refusal(400, "This server does not answer under that host name. Add it to `service.allowed_hosts`.")
        if is_open:
            return Caller(None)
        try:
            team = self._service.team
            if not (self._token or team.has_accounts) and self._is_from_another_site(request.headers):
                raise _Refusal(403, "Another site's page may not use this server.")
            caller = await caller_of(request, team, self._token, lambda: self._service.team_store)
        except NotSignedIn as error:
            raise _Refusal(401, str(error), {"WWW-Authenticate": "Bearer"}, sign_in=bool(team.oidc)) from None
        except Text2SQLError as error:
            raise _Refusal(403 if isinstance(error, AccessDenied) else 503, str(error)) from None
        if is_work and self._room <= 0:
            raise _Refusal(429, "The server is busy with other questions. Try again in a moment.", {"Retry-After": "1"})
        return caller

    def _is_from_another_site(self, headers: Headers) -> bool:
        origin = headers.get("origin")
        is_ours = (
            origin is None
            or origin.partition("://")[2] == headers.get("host")
            or _host_in(origin) in (self._hosts or ())
        )
        return not is_ours or headers.get("sec-fetch-site") == "cross-site"


class HostPages(CORSMiddleware):
    """Lets the pages of `service.host_app` call the server, with a token and never with a cookie."""

    def __init__(self, app: ASGIApp, service: Service) -> None:
        headers = ["Authorization", "Content-Type"]
        super().__init__(app, (), ["*"], headers, expose_headers=["Retry-After", "Content-Disposition"])
        self._service = service

    def is_allowed_origin(self, origin: str) -> bool:
        with suppress(Text2SQLError):
            host_app = self._service.team.host_app
            return host_app is not None and origin in (one.rstrip("/") for one in host_app.origins)
        return False


class _Refusal(Exception):
    def __init__(self, status: int, detail: str, headers: dict[str, str] | None = None, **more: object) -> None:
        self.response = Json({"detail": detail, **more}, status, headers)


def _host_in(text: str) -> str:
    try:
        return urlsplit(text if "//" in text else f"//{text}").hostname or ""
    except ValueError:
        return ""
