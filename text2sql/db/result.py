"""A query's rows, and the one way in which a cell becomes JSON or text."""

import base64
import datetime as dt
import json
import math
from decimal import Decimal
from typing import Annotated, Any

from pydantic import Field

from text2sql.base.frozen import Frozen
from text2sql.db.cells import RESTORING, STORING
from text2sql.language.english.common import counted

Row = tuple[Any, ...]

MAX_EXACT_INTEGER = 2**53


class SourceQuery(Frozen):
    """What one of several sources ran for a query, and how many rows it sent."""

    source: str
    sql: str
    rows: int


class Result(Frozen):
    columns: tuple[str, ...]
    rows: Annotated[tuple[Row, ...], STORING, RESTORING]
    truncated: bool = False
    is_withheld: bool = False
    """A prompt is told its size, and none of its cells."""
    ran_on: tuple[SourceQuery, ...] = Field((), exclude_if=lambda queries: not queries)

    def preview(self, rows: int = 10, width: int = 80) -> str:
        """For a prompt: a few rows, short cells, no binary data."""
        if self.is_withheld:
            return f"({self.size} of {len(self.columns)} columns, not shown)"
        lines = [" | ".join(self.columns)]
        lines += [" | ".join(short_text(cell, width) for cell in row) for row in self.rows[:rows]]
        return "\n".join([*lines, f"({self.size}{f', the first {rows} shown' if len(self.rows) > rows else ''})"])

    def without_values(self) -> "Result":
        """Its size alone. The names go too, since a pivot's columns are named for cells."""
        blank = (None,) * len(self.columns)
        return self.replace(columns=("",) * len(blank), rows=(blank,) * len(self.rows), is_withheld=True, ran_on=())

    @property
    def size(self) -> str:
        rows = counted(len(self.rows), "row")
        return f"more than {rows}" if self.truncated else rows


def to_json(cell: Any, blobs: bool = True) -> Any:
    """A number stays a number only if a double keeps all its digits, since most JSON readers use doubles."""
    match cell:
        case None | bool() | str():
            return cell
        case int():
            return cell if abs(cell) <= MAX_EXACT_INTEGER else str(cell)
        case float():
            return cell if math.isfinite(cell) else str(Decimal(cell))
        case Decimal():
            exact = cell.is_finite() and abs(cell) <= MAX_EXACT_INTEGER and Decimal(repr(float(cell))) == cell
            return float(cell) if exact else format(cell, "f")
        case bytes():
            return f"base64:{base64.b64encode(cell).decode()}" if blobs else f"<{len(cell)} bytes>"
        case dt.date() | dt.time():
            return cell.isoformat()
        case dt.timedelta():
            return _duration(cell)
        case list() | tuple():
            return [to_json(item, blobs) for item in cell]
        case dict():
            return {to_text(key, blobs): to_json(item, blobs) for key, item in cell.items()}
    return str(cell)


def to_text(cell: Any, blobs: bool = True) -> str:
    if isinstance(cell, Decimal):
        return format(cell, "f")
    value = to_json(cell, blobs)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def short_text(cell: Any, width: int) -> str:
    """One line, visibly cut."""
    text = "NULL" if cell is None else to_text(cell, blobs=False)
    if len(text) > width:
        text = f"{text[:width]}… ({len(text):,} characters)"
    return text.replace("\r", "\\r").replace("\n", "\\n")


def _duration(span: dt.timedelta) -> str:
    size = abs(span)
    seconds = f"{size.seconds}.{size.microseconds:06}".rstrip("0").rstrip(".")
    return f"{'-' if span < dt.timedelta() else ''}P{size.days}DT{seconds}S"
