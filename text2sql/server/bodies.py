"""What requests hold, and how replies are written."""

import datetime as dt
import json
from typing import Any

from fastapi import Response
from pydantic import AliasChoices, BaseModel, ConfigDict, Field

DB = Field(None, validation_alias=AliasChoices("db", "namespace"), description="A name that /databases lists.")


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class AskBody(_Body):
    question: str
    db: str | None = DB
    plan: str | None = Field(None, max_length=200, description="A name that /plans lists.")
    model: str | None = Field(None, description="A name under `models` in agent.yml.")
    evidence: str = ""
    today: dt.date | None = None
    follows: str | None = Field(None, description="The run_id of the answer that this question may build on.")
    stream: bool = Field(False, description="Reply with server-sent events: run, step, done, progress, notice, answer.")


class SqlBody(_Body):
    sql: str
    db: str | None = DB
    instead_of: str | None = Field(None, description="The run_id of the answer that this query corrects.")


class ChoiceBody(_Body):
    option: int = Field(description="Its number, from 1.")
    keep: bool = Field(False, description="Add the choice to the notes, so that nobody is asked again.")


class ShareBody(_Body):
    readers: list[str] = Field(
        validation_alias=AliasChoices("with", "readers"), description="Users, `role:NAME`, or `*`. Empty ends it."
    )


class PreviewBody(_Body):
    sql: str


class RejectionBody(_Body):
    reason: str = Field("", max_length=10_000)


class ApprovalBody(RejectionBody):
    """Each that is given replaces the proposal's."""

    question: str = ""
    sql: str = ""
    note: str = Field("", max_length=10_000)


class AnswerReply(BaseModel):
    """The manual lists the other fields."""

    model_config = ConfigDict(extra="allow")

    status: str = Field(description="answered, failed, refused or unanswerable")
    run_id: str
    sql: str | None
    columns: list[str]
    rows: list[list[Any]]
    truncated: bool
    warnings: list[str]
    error: str | None
    usage: dict[str, Any]
    trace: list[dict[str, Any]]


class Json(Response):
    """Strict, and in ASCII, which can carry any text."""

    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return json.dumps(content, allow_nan=False, separators=(",", ":")).encode()
