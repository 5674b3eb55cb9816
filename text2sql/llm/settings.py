"""An entry under `models:`."""

from typing import Any

from pydantic import Field, SecretStr, ValidationError, field_validator

from text2sql.base.frozen import Frozen
from text2sql.llm.profiles import CAPABLE, profile_from


class ModelSettings(Frozen):
    model: str = Field(
        min_length=1,
        description="A litellm name, `local` or `local/...`; with `type`, the provider's own name.",
    )
    type: str = Field("", description="openai for any compatible server, a provider of litellm, or a back end.")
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
    keep_loaded: float = Field(
        300, ge=0, description="Seconds for which `ask` leaves a local model loaded, for the next command."
    )
    profile: str | dict[str, Any] | None = Field(
        None, description="small, capable, or a mapping of single abilities. By default the model's size decides."
    )

    @field_validator("profile", mode="before")
    @classmethod
    def _is_a_profile(cls, setting: Any) -> Any:
        if not isinstance(setting, str | dict | None):
            raise ValueError("it must be small, capable, or a mapping of abilities")
        try:
            profile_from(setting, CAPABLE)
        except ValidationError as error:
            first = error.errors()[0]
            raise ValueError(f"{first['loc'][0]}: {first['msg']}") from None
        return setting
