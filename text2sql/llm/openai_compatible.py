"""Any server that speaks OpenAI's protocol. One POST needs neither litellm nor the SDK, which are slow to import."""

import asyncio
import os
from pathlib import Path
from typing import Any

import httpx

from text2sql.errors import ConfigError
from text2sql.llm.connections import post
from text2sql.llm.failures import ServiceFailure
from text2sql.llm.service import ServiceModel
from text2sql.llm.settings import ModelSettings


class OpenAICompatibleModel(ServiceModel):
    def __init__(self, settings: ModelSettings, folder: Path) -> None:
        name = settings.model if settings.type else settings.model.removeprefix("openai/")
        super().__init__(name, settings)
        if settings.api_key is None:
            self.api_key = os.environ.get(f"{settings.type or 'openai'}_API_KEY".upper(), "").strip()
        if not (self.api_key.isascii() and self.api_key.isprintable()):
            raise ConfigError(f"The API key for {name} has characters that no key has. Copy it again.")
        try:
            base = httpx.URL(settings.base_url or "")
        except httpx.InvalidURL as error:
            raise ConfigError(f"The base URL for {name} is not valid: {self._redact(str(error))}") from None
        self._url = base.copy_with(path=base.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions")

    async def _send(self, body: dict[str, Any]) -> Any:
        headers = {"Authorization": f"Bearer {self.api_key}"} if self.api_key else {}
        try:
            async with asyncio.timeout(self.settings.timeout):
                response = await post(self._url, body, headers)
        except TimeoutError:
            raise ServiceFailure(None, f"no reply within {self.settings.timeout:g} s") from None
        except httpx.HTTPError as error:
            raise ServiceFailure(None, str(error) or type(error).__name__) from None
        try:
            data = response.json()
        except (ValueError, RecursionError):
            data = response.text or response.reason_phrase
        if not response.is_success:
            raise ServiceFailure(response.status_code, _error_text(data), response.headers.get("retry-after"))
        return data


def _error_text(data: Any) -> str:
    error = data.get("error", data) if isinstance(data, dict) else data
    if isinstance(error, dict) and error.get("message"):
        code = error.get("code") or error.get("type")
        return f"{error['message']} ({code})" if isinstance(code, str) else str(error["message"])
    return str(error)
