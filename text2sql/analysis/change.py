"""What an analysis knows so far. It travels in the state, through its parallel branches."""

import datetime as dt
from typing import Literal

from text2sql.analysis.question import Claim
from text2sql.base.frozen import Frozen
from text2sql.dates.calendar import DAY, DateRange
from text2sql.errors import Text2SQLError
from text2sql.run.data import StateData

Member = bool | int | float | str | None
"""One value of a dimension."""
Effect = Literal["amount", "mix", "rate"]


class CannotAnalyse(Text2SQLError):
    def __init__(self, message: str, can_be_rewritten: bool = False) -> None:
        super().__init__(message)
        self.can_be_rewritten = can_be_rewritten
        """The fault is in the model's query, and the message holds no cell, so the model may see it."""


class Period(Frozen):
    start: dt.date
    end: dt.date

    @property
    def days(self) -> int:
        return (self.end - self.start).days

    def as_range(self) -> DateRange:
        return DateRange(text=str(self), start=self.start, end=self.end)

    def __str__(self) -> str:
        is_a_month = self.start.day == self.end.day == 1 and self.days <= 31
        last = self.end - DAY
        return f"{self.start:%B %Y}" if is_a_month else " to ".join(map(str, dict.fromkeys([self.start, last])))


class Dimension(Frozen):
    name: str
    column: str
    """As the measure's query or metric names it."""
    joins: tuple[str, ...] = ()
    """That lead to it from the measure's tables."""


class Measure(Frozen):
    """The number that changed: of the team's metrics, or of a query on the tables."""

    name: str
    is_ratio: bool
    dimensions: tuple[Dimension, ...]
    metrics: tuple[str, ...] = ()
    """The metric, and for a ratio then its two parts."""
    values: dict[str, list[str]] = {}  # noqa: RUF012
    """Those to which the question keeps a metric's dimensions."""
    rows: str = ""
    """Otherwise a query for the amount, and a ratio's base, over all time."""
    day: str = ""
    time: str = ""
    """Expressions of that query: to group by, and to compare with a period."""


class Part(Frozen):
    """One member's share in a change."""

    dimension: Dimension
    member: Member
    earlier: float | None
    later: float | None
    contribution: float
    weights: tuple[float, float]
    """Its share of the amount, or of a ratio's base, in each period."""
    mix: float = 0.0
    rate: float = 0.0


class Candidate(Frozen):
    """A part that is larger than its size would suggest."""

    part: Part
    effect: Effect
    size: float
    """By which candidates are ranked."""
    chance: float | None
    """That some member of its dimension does as much by day-to-day variation alone. None if days are too few."""


class Split(Frozen):
    """The change, or its leading part, by one dimension."""

    dimension: Dimension
    is_drill: bool
    total: float
    mix: float = 0.0
    candidates: tuple[Candidate, ...] = ()
    largest: tuple[Part, ...] = ()
    """The parts that contribute most, whatever their size."""
    problem: str = ""
    """Why it is left out."""


class Change(StateData):
    measure: Measure
    earlier: Period
    later: Period
    claim: Claim = ""
    totals: tuple[float, float]
    days: tuple[tuple[dt.date, float, float], ...]
    """Each day with data in the two periods: its amount and its base."""
    remarks: tuple[str, ...] = ()
    """On the periods."""
    splits: tuple[Split, ...] = ()
    within: Part | None = None
    """The part that is being drilled into."""
    dimension: Dimension | None = None
    """That of one branch."""

    @property
    def difference(self) -> float:
        return self.totals[1] - self.totals[0]

    @property
    def is_as_claimed(self) -> bool:
        is_flat = abs(self.difference) <= 1e-9 * abs(self.totals[0])
        return not is_flat and self.claim in ("", "fell" if self.difference < 0 else "rose")
