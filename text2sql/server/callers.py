"""Who sent a request: the holder of a token, a user of a host application, or someone who has signed in."""

import hmac
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import jwt
from pydantic import ValidationError
from starlette.requests import HTTPConnection

from text2sql.awel.threads import in_thread
from text2sql.base.identity import User
from text2sql.config.accounts import HostSettings, OidcSettings
from text2sql.config.team import TOKEN_HOLDER, Team, digest_of
from text2sql.errors import AccessDenied, Text2SQLError
from text2sql.store.records import timestamp
from text2sql.store.runs import RunStore
from text2sql.store.team import SignIn

COOKIE = "text2sql_session"
SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
PUBLIC_KEY_ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"]
SECONDS_OF_LEEWAY = 30
OURS = ("(", "host:", "role:", "*")
"""No provider's user may have a name that begins so."""


class NotSignedIn(Text2SQLError):
    """The request has no token or cookie that holds."""


class Caller(NamedTuple):
    user: User | str | None
    """A text is a name under `service.users`. It is None on a server without accounts."""
    sign_in: SignIn | None = None


async def caller_of(request: HTTPConnection, team: Team, token: str | None, store: Callable[[], RunStore]) -> Caller:
    """Raises NotSignedIn or AccessDenied. `token` is the server's own."""
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    given = given.strip() if scheme.lower() == "bearer" else ""
    if token and hmac.compare_digest(digest_of(given), digest_of(token)):
        return Caller(TOKEN_HOLDER if team.has_accounts else None)
    if not team.has_accounts:
        if token:
            raise NotSignedIn("This server needs its token, as `Authorization: Bearer TOKEN`.")
        return Caller(None)
    if given:
        if name := team.names_by_token.get(digest_of(given)):
            return Caller(name)
        if team.host_app and given.count(".") == 2:
            return Caller(_user_of_host(given, team.host_app, team))
        raise NotSignedIn("That token is not known here.")
    if team.oidc and (cookie := request.cookies.get(COOKIE)):
        sign_in = await in_thread(store().sign_ins.load, digest_of(cookie))
        if sign_in and sign_in.expires > timestamp():
            _check_not_forged(request, sign_in)
            return Caller(user_of_claims(sign_in.claims, team.oidc, team), sign_in)
    raise NotSignedIn("Sign in, or send your token as `Authorization: Bearer TOKEN`.")


def user_of_claims(claims: Mapping[str, Any], settings: OidcSettings, team: Team) -> User:
    """Someone who is also under `service.users` has those roles and attributes too. Raises AccessDenied."""
    name = _claim(claims, settings.name_claim)
    if not isinstance(name, str) or name.startswith(OURS):
        raise AccessDenied(f"The provider gave no usable claim '{settings.name_claim}' to name you by.")
    if settings.name_claim == "email" and claims.get("email_verified") in (False, "false"):
        raise AccessDenied("The provider has not verified your email address.")
    given, names = _texts(_claim(claims, settings.roles_claim)), settings.role_names
    roles = [*settings.default_roles, *(given if names is None else (names[one] for one in given if one in names))]
    attributes = {attribute: _claim(claims, claim) for attribute, claim in settings.attributes.items()}
    if listed := team.users.get(name):
        roles, attributes = [*roles, *listed.roles], attributes | listed.attributes
    return _user(name, [role for role in roles if role in team.roles], attributes)


def _user_of_host(token: str, settings: HostSettings, team: Team) -> User:
    """Its name gets a prefix, so that a host cannot speak for one of our own users."""
    key = settings.secret.get_secret_value() if settings.secret else settings.public_key or ""
    try:
        claims = jwt.decode(
            token,
            key,
            ["HS256"] if settings.secret else PUBLIC_KEY_ALGORITHMS,
            {"require": ["exp", "sub", "aud"]},
            audience=settings.audience,
            issuer=settings.issuer,
            leeway=SECONDS_OF_LEEWAY,
        )
    except (jwt.PyJWTError, TypeError, ValueError) as error:  # The last two, if the key is for another algorithm.
        raise NotSignedIn(f"That token is not accepted: {str(error).rstrip('.')}.") from None
    allowed = settings.roles or [name for name, role in team.roles.items() if not (role.admin or role.review)]
    roles = [role for role in _texts(claims.get("roles")) if role in allowed]
    return _user(f"host:{claims['sub']}", roles, claims.get("attributes") or {})


def _user(name: str, roles: list[str], attributes: Any) -> User:
    if not roles:
        raise AccessDenied(f"{name[:80]} has no role here. Ask an admin.")
    try:
        return User(name=name, roles=tuple(dict.fromkeys(roles)), attributes=attributes)
    except ValidationError:
        raise AccessDenied("A name must be text, and an attribute a text, a number or a list of those.") from None


def _check_not_forged(request: HTTPConnection, sign_in: SignIn) -> None:
    """A browser adds the cookie to a request from any page, but only our own can have read the token."""
    if request.headers.get("sec-fetch-site") in ("cross-site", "same-site"):
        raise AccessDenied("Another site's page may not use your sign-in.")
    given = request.headers.get("x-csrf-token", "")
    if request.scope["method"] not in SAFE_METHODS and digest_of(given) != digest_of(sign_in.csrf_token):
        raise AccessDenied("Send the `csrf_token` of /api/v1/me as the header X-CSRF-Token.")


def _claim(claims: Mapping[str, Any], name: str) -> Any:
    """A name may have dots of its own, as a URL does."""
    if name in claims or "." not in name:
        return claims.get(name)
    first, _, rest = name.partition(".")
    return _claim(claims[first], rest) if isinstance(claims.get(first), dict) else None


def _texts(claim: Any) -> list[str]:
    return [one for one in (claim if isinstance(claim, list) else [claim]) if isinstance(one, str)]
