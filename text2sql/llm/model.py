"""What every model back end takes and gives."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, Literal

from pydantic import Field

from text2sql.base.events import Listener
from text2sql.base.frozen import Frozen
from text2sql.llm.profiles import CAPABLE, SMALL, ModelProfile, is_small_by_name


class ToolCall(Frozen):
    id: str = ""
    name: str
    arguments: str = "{}"
    """JSON, as the model wrote it."""
    signature: str = ""
    """JSON that Gemini sends with a call, and wants back."""


class Message(Frozen):
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str = ""
    provider_fields: dict[str, Any] = Field(default_factory=dict)
    """What a provider wants back with its own message, such as signed reasoning."""


class Request(Frozen):
    messages: tuple[Message, ...]
    temperature: float | None = None
    max_tokens: int | None = None
    tools: tuple[dict[str, Any], ...] = ()
    """Function definitions in OpenAI's format."""
    wants_sql: bool = False
    """The reply should be one query. A small model is then started inside an `sql` fence."""
    reply_schema: dict[str, Any] | None = None
    """The JSON Schema of the reply. A service that has structured output is held to it; the prompt must ask too."""
    variant: str = ""
    """Tells apart the branches that sample from one prompt, so that each gets its own reply."""
    example_messages: int = 0
    """How many of those after the system message are worked examples, which the next question's prompt has too."""

    @property
    def text(self) -> str:
        return "\n\n".join(message.content for message in self.messages)


class Reply(Frozen):
    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    cut_off: bool = False
    """The reply ended at the token limit."""
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = Field(None, allow_inf_nan=False)
    """In US dollars; None if the price is not known."""
    cached: bool = False
    tokens: tuple[tuple[str, float], ...] = ()
    """Each that it wrote, with its log-probability, if the back end gives them."""
    provider_fields: dict[str, Any] = Field(default_factory=dict)

    def as_message(self) -> Message:
        return Message(
            role="assistant",
            content=self.text,
            tool_calls=self.tool_calls,
            provider_fields=self.provider_fields,
        )


class Model(ABC):
    """What a back end makes. Making one must be cheap: slow work belongs in `prepare`."""

    name: str
    profile: ModelProfile = CAPABLE
    is_serial: bool = False
    """A benchmark asks it one question at a time, so that its replies and times can be repeated."""

    @cached_property
    def schema_tokens(self) -> int:
        """How much schema is worth showing to this model."""
        return self.profile.schema_tokens

    def default_profile(self) -> ModelProfile:
        """The one that holds unless agent.yml sets another."""
        return SMALL if is_small_by_name(self.name) else self.profile

    @property
    def identity(self) -> dict[str, Any]:
        """Everything but the request that decides a reply. It holds no secret."""
        return {"model": self.name}

    @property
    def reads_ahead(self) -> bool:
        """Whether a prompt that is sent before the first question makes that one quicker, at no charge."""
        return False

    async def prepare(self, listener: Listener) -> bool:
        """Slow work before the first call, which no run is charged for. Says whether there was any."""
        return False

    def supports_tools(self) -> bool:
        return False

    @abstractmethod
    async def complete(self, request: Request, listener: Listener) -> Reply:
        """Raises ModelError."""
