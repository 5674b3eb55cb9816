"""What a run keeps beside its state: the budget, and a record of each step."""

import uuid
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from text2sql.events import Listener, ignore
from text2sql.llm.budget import Budget
from text2sql.llm.cache import ReplyCache
from text2sql.llm.model import Message, Reply


@dataclass
class ModelCall:
    model: str
    messages: tuple[Message, ...]
    reply: Reply | None = None
    error: str | None = None
    seconds: float = 0.0


@dataclass
class Step:
    node: str
    branch: str = ""
    round: int = 0
    """The reflection round that spliced this step in, or 0 for a step of the plan."""
    summary: str = ""
    sql: str | None = None
    error: str | None = None
    seconds: float = 0.0
    calls: list[ModelCall] = field(default_factory=list)

    def to_dict(self, prompts: bool = False) -> dict[str, Any]:
        return {
            **vars(self),
            "spliced": self.round > 0,
            "calls": [_call(call, prompts) for call in self.calls],
        }


def _call(call: ModelCall, prompts: bool) -> dict[str, Any]:
    reply = call.reply or Reply()
    entry = {"model": call.model, "seconds": call.seconds, "error": call.error}
    entry |= reply.model_dump(include={"input_tokens", "output_tokens", "cached"})
    if prompts:
        entry["prompt"] = [message.model_dump(include={"role", "content"}) for message in call.messages]
        entry["reply"] = "\n".join([reply.text, *(f"{c.name}({c.arguments})" for c in reply.tool_calls)]).strip()
    return entry


def _new_id() -> str:
    return f"{datetime.now():%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:8]}"


@dataclass
class Run:
    budget: Budget
    listener: Listener = ignore
    out: Path | None = None
    cache: ReplyCache | None = None
    id: str = field(default_factory=_new_id)
    steps: list[Step] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)


current_run: ContextVar[Run] = ContextVar("text2sql_run")
current_step: ContextVar[Step] = ContextVar("text2sql_step")
