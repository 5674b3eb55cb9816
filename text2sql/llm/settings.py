"""An entry under `models:`, and the back end that it names."""

from pathlib import Path
from typing import Any

from pydantic import Field, SecretStr

from text2sql.base.frozen import Frozen
from text2sql.errors import ConfigError
from text2sql.llm.model import Model

# Datus's model types, where litellm calls the provider something else.
PROVIDERS = {"claude": "anthropic", "qwen": "openai"}
SPEAK_OPENAI = ("openai", "deepseek", "qwen")


class ModelSettings(Frozen):
    model: str = Field(
        min_length=1,
        description="A litellm name, `local` or `local/...`; with `type`, the provider's own name.",
    )
    type: str = Field("", description="The provider: openai for any OpenAI-compatible server, or one of litellm's.")
    base_url: str | None = None
    api_key: SecretStr | None = None
    temperature: float | None = Field(0.0, ge=0, description="null leaves it to the provider.")
    max_tokens: int | None = Field(None, gt=0, description="For one reply. The local default is 400.")
    context_tokens: int | None = Field(None, ge=512, description="The context window. The local default is 8192.")
    timeout: float = Field(300, gt=0, description="Seconds for one request.")
    retries: int = Field(4, ge=0, description="After a rate limit, a server error or a dropped connection.")
    tools: bool | None = Field(None, description="Whether to use native tool calls. By default they are tried.")
    input_price: float | None = Field(None, ge=0, description="US dollars a million tokens.")
    output_price: float | None = Field(None, ge=0, description="US dollars a million tokens.")
    parameters: dict[str, Any] = Field({}, description="Added to each request, such as reasoning_effort.")
    threads: int | None = Field(None, gt=0, description="Local models only.")


def load_model(settings: ModelSettings, relative_to: Path = Path()) -> Model:
    """Cheap: a back end imports its library and loads its weights at the first call."""
    name, kind = settings.model, settings.type.lower()
    if kind == "local" or (not kind and name.partition("/")[0] == "local"):
        from text2sql.llm.local.model import LocalModel

        if settings.base_url:
            raise ConfigError("A base URL needs a model name too, as in --model openai/NAME --base-url URL.")
        return LocalModel(name if name.partition("/")[0] == "local" else f"local/{name}", settings, relative_to)

    if settings.base_url and not settings.base_url.startswith(("http://", "https://")):
        raise ConfigError("The model's base URL must start with http:// or https://.")
    if settings.base_url and (kind in SPEAK_OPENAI or (not kind and ("/" not in name or name.startswith("openai/")))):
        from text2sql.llm.openai_compatible import OpenAICompatibleModel

        return OpenAICompatibleModel(name if kind else name.removeprefix("openai/"), settings)

    from text2sql.llm.litellm import LiteLLMModel

    provider = PROVIDERS.get(kind, kind)
    return LiteLLMModel(name if not provider or name.startswith(f"{provider}/") else f"{provider}/{name}", settings)
