"""For testing plans and nodes without a real model."""

import asyncio
from collections.abc import Callable

from text2sql.base.events import Listener
from text2sql.base.tokens import estimate_tokens
from text2sql.errors import ModelError
from text2sql.llm.model import Model, Reply, Request, ToolCall
from text2sql.llm.profiles import CAPABLE, SMALL, ModelProfile, ProfileSetting, profile_from

__all__ = ["Reply", "Request", "ScriptedModel", "ToolCall"]

Line = str | Reply | Exception


class ScriptedModel(Model):
    """Gives its replies in order, and keeps the requests.

    A reply is text, a `Reply`, or an exception to raise. A function gets the request and returns one
    of those; it is never used up, so it answers every later request too. `profile` is as under `models:`.
    """

    is_local = False
    """Setting it is the same as `profile="small"`, but for the schema's size."""
    schema_tokens: int = CAPABLE.schema_tokens

    def __init__(
        self,
        *replies: Line | Callable[[Request], Line],
        delay: float = 0.0,
        tools: bool = False,
        name: str = "scripted",
        profile: ProfileSetting | None = None,
    ) -> None:
        self.name = name
        self._profile = profile_from(profile, CAPABLE)
        if profile:
            self.schema_tokens = self._profile.schema_tokens
        self.requests: list[Request] = []
        self._replies = list(replies)
        self._delay = delay
        self._tools = tools

    @property
    def profile(self) -> ModelProfile:
        return SMALL if self.is_local else self._profile

    @profile.setter
    def profile(self, profile: ModelProfile) -> None:
        self._profile = profile

    @property
    def prompts(self) -> list[str]:
        return [request.text for request in self.requests]

    def supports_tools(self) -> bool:
        return self._tools

    async def complete(self, request: Request, listener: Listener) -> Reply:
        self.requests.append(request)
        if not self._replies:
            raise ModelError(f"The scripted model has no reply left for call {len(self.requests)}.")
        next_line = self._replies[0]
        line = next_line(request) if callable(next_line) else self._replies.pop(0)
        await asyncio.sleep(self._delay)
        if isinstance(line, Exception):
            raise line
        if isinstance(line, Reply):
            return line
        assert isinstance(line, str), f"A scripted reply must be text, a Reply or an exception, not {line!r}."
        return Reply(text=line, input_tokens=estimate_tokens(request.text), output_tokens=estimate_tokens(line), cost=0)
