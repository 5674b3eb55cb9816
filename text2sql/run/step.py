"""The record of one node's work."""

from dataclasses import dataclass, field
from typing import Any

from text2sql.llm.model import Message, Reply


@dataclass
class ModelCall:
    model: str
    messages: tuple[Message, ...]
    reply: Reply | None = None
    error: str | None = None
    seconds: float = 0.0
    started: float = 0.0
    is_outage: bool = False
    """Its error says nothing about the prompt."""


@dataclass
class StepRecord:
    node: str
    branch: str = ""
    round: int = 0
    """The reflection round that spliced this step in, or 0 for a step of the plan."""
    summary: str = ""
    sql: str | None = None
    error: str | None = None
    seconds: float = 0.0
    calls: list[ModelCall] = field(default_factory=list)
    id: str = ""
    """The same whenever the run reaches this place."""
    after: tuple[str, ...] = ()
    """The ids of the steps that it follows."""
    started: float = 0.0
    """Seconds since the epoch."""
    input: str = ""
    strategy: str | None = None
    """What it spliced in."""
    is_outage: bool = False
    """It failed because the database was out of service."""
    tables: tuple[str, ...] = ()
    """Those that it put into the prompts' schema."""
    tools: list[dict[str, str]] = field(default_factory=list)
    """Each call of a tool: its `name`, its `arguments` and the start of its `output`."""
    query_error: str | None = None
    """Of the query that it ran."""

    def to_dict(self, prompts: bool = False) -> dict[str, Any]:
        return {
            **{name: value for name, value in vars(self).items() if name != "is_outage"},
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
