"""Signing in and out, and who the caller is."""

import html
import re
import secrets
from typing import Any
from urllib.parse import urlsplit

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from text2sql.config.accounts import OidcSettings
from text2sql.config.team import digest_of
from text2sql.errors import AccessDenied, ConfigError, Text2SQLError
from text2sql.server.bodies import Json
from text2sql.server.callers import COOKIE, user_of_claims
from text2sql.server.oidc import Attempt, Provider, ProviderError
from text2sql.server.service import Service
from text2sql.store.records import timestamp
from text2sql.store.storage import QuerySpec
from text2sql.store.team import SignIn

ATTEMPT_COOKIE = "text2sql_sign_in"
SECONDS_TO_SIGN_IN = 600
PLACE = re.compile(r"[\w=&/-]{0,200}", re.ASCII)
"""Where in the page to go on afterwards. It follows a #, so it cannot lead to another site."""
FAILED = """<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Not signed in</title><main><h1>You are not signed in</h1><p>{}</p><p><a href="login">Try again</a></p></main>"""


def sign_in_routes(service: Service, public_url: str | None) -> APIRouter:
    router = APIRouter(tags=["accounts"])

    def home(request: Request) -> str:
        return f"{(public_url or str(request.base_url)).rstrip('/')}/"

    def cookie_options(request: Request) -> dict[str, Any]:
        url = urlsplit(home(request))
        return {"path": url.path, "secure": url.scheme == "https", "httponly": True, "samesite": "lax"}

    def oidc() -> OidcSettings:
        if settings := service.team.oidc:
            return settings
        raise ConfigError("This server has no `service.oidc`. Use a token.")

    def provider(request: Request) -> Provider:
        return Provider(oidc(), f"{home(request)}auth/callback")

    @router.get("/auth/login", include_in_schema=False)
    def log_in(request: Request, next: str = "") -> Response:
        attempt = Attempt.new()
        try:
            reply = RedirectResponse(provider(request).sign_in_url(attempt), 303)
        except Text2SQLError as error:
            return _failure(error)
        kept = ".".join([*attempt, next if PLACE.fullmatch(next) else ""])
        reply.set_cookie(ATTEMPT_COOKIE, kept, SECONDS_TO_SIGN_IN, **cookie_options(request))
        return reply

    @router.get("/auth/callback", include_in_schema=False)
    def callback(request: Request, code: str = "", state: str = "", error: str = "") -> Response:
        *kept, place = request.cookies.get(ATTEMPT_COOKIE, "").split(".")
        try:
            if error or not code:
                raise AccessDenied(f"The provider did not sign you in: {error[:80] or 'it sent no code'}.")
            if len(kept) != len(Attempt._fields) or not state or digest_of(state) != digest_of(kept[0]):
                raise AccessDenied("This sign-in was not begun in this browser, or it took too long.")
            claims = provider(request).claims_for(code, Attempt(*kept))
            user_of_claims(claims, oidc(), service.team)
            cookie, hours = secrets.token_urlsafe(32), oidc().session_hours
            sign_in = SignIn(
                id=digest_of(cookie),
                expires=timestamp(-hours / 24),
                claims=claims,
                csrf_token=secrets.token_urlsafe(32),
            )
            sign_ins = service.team_store.sign_ins
            sign_ins.delete_all(QuerySpec(below={"expires": timestamp()}))
            sign_ins.delete(digest_of(request.cookies.get(COOKIE, "")))
            sign_ins.save(sign_in)
        except Text2SQLError as problem:
            return _failure(problem)
        reply = RedirectResponse(home(request) + (f"#{place}" if place and PLACE.fullmatch(place) else ""), 303)
        reply.set_cookie(COOKIE, cookie, round(hours * 3600), **cookie_options(request))
        reply.delete_cookie(ATTEMPT_COOKIE, **cookie_options(request))
        return reply

    @router.post("/api/v1/logout", status_code=204)
    def log_out(request: Request) -> Response:
        """Ends the sign-in on every server."""
        if sign_in := request.state.sign_in:
            service.team_store.sign_ins.delete(sign_in.id)
        reply = Response(status_code=204)
        reply.delete_cookie(COOKIE, **cookie_options(request))
        return reply

    @router.get("/api/v1/me")
    def me(request: Request) -> Response:
        """On a server without accounts, `user` is null."""
        member, sign_in = service.member, request.state.sign_in
        return Json(
            {
                "user": member and member.user.name,
                "roles": list(member.roles) if member else [],
                "attributes": member.user.attributes if member else {},
                "admin": bool(member and member.is_admin),
                "reviews": service.reviewed,
                "csrf_token": sign_in and sign_in.csrf_token,
            }
        )

    return router


def _failure(error: Text2SQLError) -> Response:
    status = 403 if isinstance(error, AccessDenied) else 502 if isinstance(error, ProviderError) else 400
    return HTMLResponse(FAILED.format(html.escape(str(error))), status)
