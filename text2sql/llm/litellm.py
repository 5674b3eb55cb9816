"""Any provider that litellm knows."""

import os
import re
from functools import cache
from pathlib import Path
from typing import Any

from text2sql.awel.threads import in_thread
from text2sql.base.events import Event, Listener
from text2sql.errors import ConfigError
from text2sql.llm.failures import ServiceFailure
from text2sql.llm.keys import is_third_party, key_for_url
from text2sql.llm.service import ServiceModel
from text2sql.llm.settings import ModelSettings

NO_KEY = "none"
"""Without any, litellm would send the one in the environment."""
PROVIDERS = {"claude": "anthropic", "qwen": "openai", "litellm": ""}
"""Values of `type` for which litellm has another name, or none."""


class LiteLLMModel(ServiceModel):
    def __init__(self, settings: ModelSettings, folder: Path) -> None:
        name, provider = settings.model, PROVIDERS.get(settings.type.lower(), settings.type.lower())
        if provider and not name.startswith(f"{provider}/"):
            name = f"{provider}/{name}"
        super().__init__(name, settings)
        self._ready = False
        self._default_key: str | None = None

    async def prepare(self, listener: Listener) -> bool:
        if self._ready:
            return False
        listener(Event("progress", "Loading litellm"))
        litellm = await in_thread(_litellm)
        try:
            _, self.provider, own_key, _ = litellm.get_llm_provider(self.name, api_base=self.settings.base_url)
        except Exception:
            raise ConfigError(
                f"The model '{self.name}' is not known. Use `local`, a name under `models:` in agent.yml, "
                "or a litellm name with its provider, such as openai/gpt-4o."
            ) from None
        base_url = self.settings.base_url
        if self.settings.api_key is None:
            self.api_key = key_for_url(self.provider, base_url)
        # For a provider that speaks OpenAI's protocol and has no key of its own, litellm sends OpenAI's.
        borrows = self.provider in (*litellm.openai_compatible_providers, "custom_openai")
        if is_third_party(self.provider, base_url):
            self._default_key = NO_KEY
        elif borrows:
            self._default_key = own_key or os.environ.get(f"{self.provider}_API_KEY".upper()) or NO_KEY
        self._ready = True
        return True

    async def _send(self, body: dict[str, Any]) -> Any:
        # The blocking client, because litellm's asynchronous one leaves workers behind on each event loop.
        return await in_thread(self._call, body)

    def _call(self, body: dict[str, Any]) -> dict[str, Any]:
        litellm = _litellm()
        if "claude" in self.name.lower():  # Other providers cache a prompt's prefix unasked.
            body = {"cache_control_injection_points": [{"location": "message", "role": "system"}]} | body
        try:
            response = litellm.completion(
                **body,
                api_base=self.settings.base_url,
                api_key=self.api_key or self._default_key,
                timeout=self.settings.timeout,
                max_retries=0,
            )
        except Exception as error:  # Each provider's adapter raises its own kinds.
            raise _failure(error) from None
        return {**response.model_dump(), "cost": response._hidden_params.get("response_cost")}


@cache
def _litellm() -> Any:
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")  # Or it fetches a price list.
    os.environ.setdefault("LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS", "True")
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")  # Or it loads any .env file that it finds.
    import litellm

    litellm.suppress_debug_info = True  # Or it prints advice on standard output.
    litellm.disable_hf_tokenizer_download = True
    return litellm


def _failure(error: Exception) -> ServiceFailure:
    message = re.sub(r"^(litellm\.\w+: )+", "", str(error).partition("\nTraceback")[0])
    status = getattr(error, "status_code", 400)
    if re.search(r"api[_ ]key.*must be set|missing (\w+ )?(api key|credentials)", message, re.IGNORECASE):
        status = 401  # Some adapters report a missing key as a server error.
    headers = getattr(error, "litellm_response_headers", None) or getattr(error, "headers", None) or {}
    return ServiceFailure(status, message, headers.get("retry-after"))
