"""Our side of OpenID Connect: the authorization code flow, with PKCE."""

import base64
import hashlib
import secrets
from typing import Any, NamedTuple
from urllib.parse import quote

import httpx
import jwt

from text2sql.config.accounts import OidcSettings
from text2sql.errors import AccessDenied, Text2SQLError
from text2sql.server.callers import PUBLIC_KEY_ALGORITHMS, SECONDS_OF_LEEWAY

SECONDS = 15


class ProviderError(Text2SQLError):
    """The provider cannot be reached, or does not answer as one."""


class Attempt(NamedTuple):
    """The secrets of one sign-in. The browser keeps them in a cookie, so any server can finish it."""

    state: str
    nonce: str
    verifier: str

    @classmethod
    def new(cls) -> "Attempt":
        return cls(*(secrets.token_urlsafe(32) for _ in cls._fields))


class Provider:
    """Each method blocks. Nothing is cached, since a sign-in is rare and keys rotate."""

    def __init__(self, settings: OidcSettings, callback: str) -> None:
        self._settings, self._callback = settings, callback
        self._about = self._json("GET", f"{settings.issuer.rstrip('/')}/.well-known/openid-configuration")
        needed = ("issuer", "authorization_endpoint", "token_endpoint", "jwks_uri")
        if not all(isinstance(self._about.get(key), str) for key in needed):
            raise ProviderError(f"{settings.issuer} does not describe itself as a provider of OpenID Connect.")
        if self._about["issuer"].rstrip("/") != settings.issuer.rstrip("/"):
            raise ProviderError(
                f"The provider calls itself {self._about['issuer']}. Set `service.oidc.issuer` to that."
            )

    def sign_in_url(self, attempt: Attempt) -> str:
        challenge = base64.urlsafe_b64encode(hashlib.sha256(attempt.verifier.encode()).digest()).rstrip(b"=")
        parameters = {
            "response_type": "code",
            "client_id": self._settings.client_id,
            "redirect_uri": self._callback,
            "scope": self._settings.scope,
            "state": attempt.state,
            "nonce": attempt.nonce,
            "code_challenge": challenge.decode(),
            "code_challenge_method": "S256",
        }
        return str(httpx.URL(self._about["authorization_endpoint"]).copy_merge_params(parameters))

    def claims_for(self, code: str, attempt: Attempt) -> dict[str, Any]:
        """Those of the ID token, and any others that the provider keeps for its `userinfo`."""
        tokens = self._redeem(code, attempt)
        claims = self._verified(str(tokens.get("id_token")))
        if claims.get("nonce") != attempt.nonce:
            raise AccessDenied("The provider's answer is for another sign-in. Try again.")
        if (url := self._about.get("userinfo_endpoint")) and tokens.get("access_token"):
            more = self._json("GET", url, headers={"Authorization": f"Bearer {tokens['access_token']}"})
            return more | claims if more.get("sub") == claims["sub"] else claims
        return claims

    def _redeem(self, code: str, attempt: Attempt) -> dict[str, Any]:
        client, secret = self._settings.client_id, self._settings.client_secret
        form = {"grant_type": "authorization_code", "code": code, "redirect_uri": self._callback}
        form["code_verifier"] = attempt.verifier
        methods = self._about.get("token_endpoint_auth_methods_supported") or ["client_secret_basic"]
        if secret and "client_secret_basic" in methods:
            login = quote(client, safe=""), quote(secret.get_secret_value(), safe="")
            return self._json("POST", self._about["token_endpoint"], data=form, auth=login)
        form |= {"client_id": client, "client_secret": secret.get_secret_value()} if secret else {"client_id": client}
        return self._json("POST", self._about["token_endpoint"], data=form)

    def _verified(self, token: str) -> dict[str, Any]:
        try:
            keys = jwt.PyJWKSet.from_dict(self._json("GET", self._about["jwks_uri"]))
            named = jwt.get_unverified_header(token).get("kid")
            return jwt.decode(
                token,
                keys[named].key if named else keys.keys[0].key,
                PUBLIC_KEY_ALGORITHMS,
                {"require": ["exp", "sub", "aud", "iss"]},
                audience=self._settings.client_id,
                issuer=self._about["issuer"],
                leeway=SECONDS_OF_LEEWAY,
            )
        except (jwt.PyJWTError, KeyError, TypeError) as error:
            raise AccessDenied(f"The provider's ID token is not accepted: {error}") from None

    def _json(self, method: str, url: str, **options: Any) -> dict[str, Any]:
        try:
            reply = httpx.request(method, url, timeout=SECONDS, **options)
            data = reply.json()
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            raise ProviderError(f"The provider at {self._settings.issuer} gave no usable reply: {error}") from None
        if not (reply.is_success and isinstance(data, dict)):
            cause = data.get("error") if isinstance(data, dict) else None
            raise ProviderError(f"The provider at {self._settings.issuer} refused: {cause or reply.status_code}.")
        return data
