"""What each column of a result is: a time, a label or a measure."""

import datetime as dt
import math
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from text2sql.db.result import Result, short_text
from text2sql.language.english.names import AGGREGATES, IDENTIFIERS, PERIODS, RELATIVE
from text2sql.language.words import CAMEL, terms

ISO = re.compile(r"\d{4}-\d\d(-\d\d([ T].+)?)?")
MAX_LABEL = 60


@dataclass(frozen=True)
class Shape:
    names: tuple[str, ...]
    times: list[int]
    labels: list[int]
    measures: list[int]

    @classmethod
    def of(cls, result: Result) -> "Shape":
        shape = cls(result.columns, [], [], [])
        for position, name in enumerate(result.columns):
            cells = [row[position] for row in result.rows if row[position] is not None]
            words = terms(name)
            is_name = bool(words) and words[-1] in IDENTIFIERS | PERIODS and not AGGREGATES.intersection(words)
            if is_name and words[-1] in PERIODS:  # But `revenue_last_year` measures.
                has_fractions = any(plotted(cell) and cell % 1 for cell in cells)
                is_name = not has_fractions and RELATIVE.isdisjoint(words[1:])
            is_year = is_name and words[-1] == "year"
            if cells and all(moment(cell) and (is_year or len(str(cell)) > 4) for cell in cells):
                shape.times.append(position)
            elif cells and all(map(is_number, cells)) and not is_name:
                shape.measures.append(position)
            else:
                shape.labels.append(position)
        if len(shape.measures) > 1 and not shape.times and not shape.labels and len(result.rows) > 1:
            first = [row[shape.measures[0]] for row in result.rows]
            if all(isinstance(cell, int) for cell in first) and len(set(first)) == len(first) <= 20:
                shape.labels.append(shape.measures.pop(0))  # As in "orders by rating".
        return shape

    def label_of(self, row: tuple[Any, ...]) -> str:
        """A number comes with its column's name. A key is left out beside a text that names the thing."""
        keys = [at for at in self.labels if is_number(row[at]) and IDENTIFIERS.intersection(terms(self.names[at])[-1:])]
        shown = [at for at in self.labels if at not in keys or all(is_number(row[one]) for one in self.labels)]
        return " / ".join(
            f"{title(self.names[at])} {row[at]}"
            if at in self.labels and is_number(row[at])
            else short_text(row[at], MAX_LABEL)
            for at in sorted([*shown, *self.times])[:3]
        )


def is_number(cell: Any) -> bool:
    return isinstance(cell, int | float | Decimal) and not isinstance(cell, bool)


def plotted(cell: Any) -> float | None:
    return float(cell) if is_number(cell) and math.isfinite(cell) else None


def moment(cell: Any) -> dt.datetime | None:
    """As the wall clock had it, so that no viewer's time zone moves a day."""
    text = str(cell) if isinstance(cell, str | int | dt.date) else ""
    if not (ISO.fullmatch(text) or re.fullmatch(r"[12]\d{3}", text)):
        return None
    try:
        return dt.datetime.fromisoformat(text + "-01-01"[len(text) - 4 :]).replace(tzinfo=dt.UTC)
    except ValueError:
        return None


def figure(cell: Any) -> str:
    """A number with its digits grouped. A double loses the noise at its end."""
    if isinstance(cell, float) and math.isfinite(cell):
        cell = Decimal(f"{cell:.13g}" if abs(cell) < 1e10 else repr(cell))
    if isinstance(cell, Decimal):
        return f"{cell:,f}"
    return f"{cell:,}" if is_number(cell) else short_text(cell, MAX_LABEL)


def title(name: str) -> str:
    return short_text(CAMEL.sub(" ", name).replace("_", " "), MAX_LABEL)
