"""What the checks know of the question behind a query."""

import datetime as dt
from dataclasses import dataclass
from typing import NamedTuple


class NamedValue(NamedTuple):
    """A stored text that the question may name."""

    table: str
    column: str
    value: str


class NamedPeriod(NamedTuple):
    text: str
    start: dt.date | None
    end: dt.date | None
    """The day after its last."""


@dataclass(frozen=True)
class Asked:
    question: str = ""
    evidence: str = ""
    today: dt.date | None = None
    values: tuple[NamedValue, ...] = ()
    periods: tuple[NamedPeriod, ...] = ()

    @property
    def text(self) -> str:
        return f"{self.question} {self.evidence}"
