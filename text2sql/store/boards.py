"""What is stored of boards and uploads."""

import datetime as dt
from typing import Annotated, Any, Literal

from pydantic import AllowInfNan, Field

from text2sql.base.frozen import Frozen
from text2sql.base.identity import User
from text2sql.store.records import Record, as_listed, timestamp
from text2sql.store.team import new_id


class Tile(Frozen):
    id: str = Field(default_factory=new_id)
    title: str
    typed_title: str = ""
    """The user's own words, where a model worded the title and may have quoted their rows."""
    db: str
    question: str
    """As it stands alone. It is empty for a query of one's own."""
    evidence: str = ""
    sql: str
    pinned_on: dt.date
    """The day that was "today" for its question."""
    chart: dict[str, Any] | None = None
    uploads: tuple[str, ...] = ()

    @property
    def shared_title(self) -> str:
        return self.typed_title or self.title


class Condition(Frozen):
    """It holds if any row of the tile meets it. Without a column, it is about the number of rows."""

    tile: str
    column: str | None = None
    comparison: Literal["<", "<=", ">", ">=", "=", "!="]
    value: Annotated[float, AllowInfNan(False)]


class Schedule(Frozen):
    cron: str = Field(max_length=100)
    timezone: str = Field("UTC", max_length=100)
    to: str = Field(description="A name under `service.deliveries`.")
    when: Condition | None = None


class Board(Record):
    fields, derived = ("owner", "updated", "due"), ("readers",)

    id: str = Field(default_factory=new_id)
    owner: str
    updated: str = Field(default_factory=timestamp)
    due: str = ""
    """When it is to be sent next. Empty if it has no schedule."""
    title: str
    tiles: tuple[Tile, ...] = ()
    shared_with: tuple[str, ...] = ()
    schedule: Schedule | None = None
    sent_as: User | str | None = None
    """Who set the schedule, and so under whose rights it is sent."""
    last_delivery: str = ""

    @property
    def readers(self) -> str:
        return as_listed(self.shared_with)


class Upload(Record):
    fields = ("owner", "created")

    id: str = Field(default_factory=new_id)
    owner: str
    created: str = Field(default_factory=timestamp)
    name: str
    size: int


class File(Record):
    """An upload's bytes. They are in the store, so that every server has them."""

    id: str
    base64: str
