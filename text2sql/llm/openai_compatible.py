"""Any server that speaks OpenAI's protocol, through the `openai` SDK.

The SDK's retries are off. `ServiceModel` has the one loop for all services, which also tells a spent quota from a
rate limit, drops parameters that a service rejects, and shows the user each wait.
"""

from __future__ import annotations

import asyncio
import os
import re
import ssl
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from text2sql.awel.threads import in_thread
from text2sql.base.events import Listener
from text2sql.errors import ConfigError
from text2sql.llm.connections import connections_kept
from text2sql.llm.failures import ServiceFailure, failure_in
from text2sql.llm.keys import is_third_party, key_for_url
from text2sql.llm.service import ServiceModel
from text2sql.llm.settings import ModelSettings

if TYPE_CHECKING:
    import httpx2
    import openai

KEPT_HEADERS = ("accept", "content-type", "user-agent", "authorization")
CONTEXT_FIELDS = ("max_model_len", "context_length", "context_window")
SECONDS_TO_ASK = 3
SECONDS_TO_CONNECT = 15
SECONDS_IDLE = 4.0
"""Many servers hang up after five."""


class OpenAICompatibleModel(ServiceModel):
    provider = "openai"

    def __init__(self, settings: ModelSettings, folder: Path) -> None:
        super().__init__(settings.model if settings.type else settings.model.removeprefix("openai/"), settings)
        try:
            base = urlsplit(settings.base_url or "")
            if not base.hostname or base.port == 0 or not base.geturl().isprintable():
                raise ValueError("it needs a host, as in http://localhost:8080/v1")
        except ValueError as error:
            raise ConfigError(f"The base URL for {self.name} is not valid: {self._redact(str(error))}") from None
        self.provider = settings.type.lower() or self.provider
        if settings.api_key is None:
            self.api_key = key_for_url(self.provider, settings.base_url)
            if not self.api_key and not is_third_party(self.provider, settings.base_url):
                self.api_key = os.environ.get(f"{self.provider}_API_KEY".upper(), "").strip()
        if not (self.api_key.isascii() and self.api_key.isprintable()):
            raise ConfigError(f"The API key for {self.name} has characters that no key has. Copy it again.")
        self._base = base._replace(path=base.path.rstrip("/").removesuffix("/chat/completions"))
        self._uses_tls = base.scheme == "https"
        self._is_ready = False

    async def prepare(self, listener: Listener) -> bool:
        if self._is_ready:
            return False
        await in_thread(_load_sdk, self._uses_tls)
        self._is_ready = True
        return True

    async def _send(self, body: dict[str, Any]) -> Any:
        """People often leave out the `/v1`."""
        path = self._base.path
        try:
            return await self._request(f"{path}/chat/completions", body)
        except ServiceFailure as failure:
            if failure.status not in (404, 405) or re.search(r"/v\d", path) or "model" in failure.message.lower():
                raise
        completion = await self._request(f"{path}/v1/chat/completions", body)
        self._base = self._base._replace(path=f"{path}/v1")
        return completion

    async def _ask_for_context(self) -> int | None:
        """vLLM, llama.cpp and some gateways tell it."""
        with suppress(ServiceFailure, LookupError, TypeError, AttributeError):
            listed = (await self._request(f"{self._base.path}/models", None, SECONDS_TO_ASK))["data"]
            own = listed[0] if len(listed) == 1 else {one["id"]: one for one in listed}[self.name]
            if own.get("owned_by") == "llamacpp":
                served = await self._request(f"{self._base.path.removesuffix('/v1')}/props", None, SECONDS_TO_ASK)
                return int(served["default_generation_settings"]["n_ctx"])
            return next((own[name] for name in CONTEXT_FIELDS if isinstance(own.get(name), int)), None)
        return None

    def _advice(self, failure: ServiceFailure) -> str:
        if failure.status in (200, 404, 405):
            return "Check the model's name, and the base URL, which usually ends in /v1."
        return super()._advice(failure)

    async def _request(self, path: str, body: dict[str, Any] | None, seconds: float | None = None) -> Any:
        """A POST, or with no body a GET. Raises ServiceFailure."""
        import httpx2
        import openai

        seconds = seconds or self.settings.timeout
        try:
            async with asyncio.timeout(seconds):
                return _data_of(await self._on_kept_client(self._base._replace(path=path).geturl(), body))
        except TimeoutError:
            raise ServiceFailure(None, f"no reply within {seconds:g} s") from None
        except openai.APIStatusError as error:
            raise failure_in(
                _data_of(error.response), error.status_code, error.response.headers.get("retry-after")
            ) from None
        except openai.APIConnectionError as error:
            cause = error.__cause__ or error
            raise ServiceFailure(None, str(cause) or type(cause).__name__) from None
        except httpx2.InvalidURL as error:
            raise ConfigError(f"The base URL for {self.name} is not valid: {self._redact(str(error))}") from None

    async def _on_kept_client(self, url: str, body: dict[str, Any] | None) -> httpx2.Response:
        import httpx2
        import openai

        async with connections_kept() as kept:
            if self not in kept.clients:
                kept.clients[self] = self._new_client()
            may_reuse = self in kept.connected
            try:
                response = await self._on(kept.clients[self], url, body)
            except openai.APIConnectionError as error:
                # A kept connection may have been dropped unnoticed. The request then goes on a new one.
                dropped = (httpx2.RemoteProtocolError, httpx2.ReadError, httpx2.WriteError)
                if not (may_reuse and isinstance(error.__cause__, dropped)):
                    raise
                async with self._new_client() as client:
                    response = await self._on(client, url, body)
            kept.connected.add(self)
            return response

    async def _on(self, client: openai.AsyncOpenAI, url: str, body: dict[str, Any] | None) -> httpx2.Response:
        """The reply stays raw, since compatible servers add fields and leave others out."""
        import httpx2
        import openai

        # The SDK adds headers from the environment, which are meant for OpenAI, and this server may be anyone's.
        unwanted = [name for name in client.default_headers if name.lower() not in KEPT_HEADERS]
        headers: dict[str, str | openai.Omit] = dict.fromkeys(unwanted, openai.omit)
        headers["Authorization"] = f"Bearer {self.api_key}" if self.api_key else openai.omit
        if body is None:
            return await client.get(url, cast_to=httpx2.Response, options={"headers": headers})
        return await client.post(url, cast_to=httpx2.Response, body=body, options={"headers": headers})

    def _new_client(self) -> openai.AsyncOpenAI:
        import httpx2
        import openai

        limits = httpx2.Limits(keepalive_expiry=SECONDS_IDLE)
        return openai.AsyncOpenAI(
            api_key=self.api_key or "none",
            base_url=self._base.geturl(),
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=SECONDS_TO_CONNECT),
            http_client=httpx2.AsyncClient(verify=_load_sdk(self._uses_tls), limits=limits),
        )


@cache
def _load_sdk(uses_tls: bool) -> ssl.SSLContext:
    """Imports it, and reads the certificates that every client shares. Both are slow, and plain HTTP needs none."""
    import httpx2
    import openai  # noqa: F401

    return httpx2.create_ssl_context() if uses_tls else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _data_of(response: httpx2.Response) -> Any:
    try:
        return response.json()
    except (ValueError, RecursionError):
        return response.text or response.reason_phrase
