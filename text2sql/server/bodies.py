"""What requests hold, and how replies are written."""

import datetime as dt
import json
from typing import Any, Literal

from fastapi import Response
from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from text2sql.answer.drawing import Choice, Kind
from text2sql.store.boards import Schedule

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
    detach: bool = Field(False, description="Reply 202 at once. The run goes on, and /runs/ID/events follows it.")
    uploads: list[str] | None = Field(None, description="Ids of the caller's files. By default, those of `follows`.")


class SqlBody(_Body):
    sql: str
    db: str | None = DB
    instead_of: str | None = Field(None, description="The run_id of the answer that this query corrects.")


class ChoiceBody(_Body):
    option: int = Field(description="Its number, from 1.")
    reading: bool = Field(False, description="It is a number among `rivals`, and not among the options of `clarify`.")
    keep: bool = Field(False, description="Add the choice to the notes, so that nobody is asked again.")


class ShareBody(_Body):
    readers: list[str] = Field(
        validation_alias=AliasChoices("with", "readers"), description="Users, `role:NAME`, or `*`. Empty ends it."
    )


class TitleBody(_Body):
    title: str = Field(max_length=10_000)


class ChartBody(_Body):
    """One of these."""

    choice: Choice | None = None
    kind: Kind | Literal["none"] | None = Field(None, description="With the columns that suit it.")
    words: str = Field("", max_length=1000, description='A wish, such as "as a line of revenue by month".')


class RowBody(_Body):
    row: int = Field(ge=0, description="Its position in the answer, from 0.")
    column: int | None = Field(None, ge=0, description="That of one number in the row. By default, all are meant.")


class BoardBody(_Body):
    """Each that is given replaces the board's."""

    title: str | None = Field(None, max_length=200)
    tiles: list[str] | None = Field(None, description="The ids of the tiles to keep, in their new order.")
    shared_with: list[str] | None = None
    schedule: Schedule | None = Field(None, description="With null, it ends.")


class PinBody(_Body):
    run_id: str
    title: str = Field("", max_length=200)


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
