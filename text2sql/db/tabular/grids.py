"""A text file or a sheet as cells of text."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

ROWS_LAID_OUT = 10_000
"""Tables are looked for in so many rows. The last one may go on below."""

Line = tuple[int, list[str]]
"""Its number from 1, and its cells."""


class Box(NamedTuple):
    """Lines and columns, with both ends."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass
class Grid:
    place: str
    """For messages."""
    lines: list[Line]
    """The first of those that are not empty."""
    how: str
    sheet: str = ""
    decimal: str | None = None
    """What the format implies where the numbers do not show it."""
    merged: list[Box] = field(default_factory=list)
    named: dict[str, Box] = field(default_factory=dict)
    """Excel's own tables."""
    fractions: set[str] = field(default_factory=set)
    """Cells such as 1.125 that the sheet holds as numbers, so that they are no thousands."""
    rest: Callable[[], str] | None = None
    """If there are more lines: gives a query for them, with the columns `line`, `c0`, `c1` and so on."""
    plain_reader: Callable[[int, int], str] | None = None
    """From the line of a header and its width, DuckDB's reader for what follows. It fails on any uneven row."""
