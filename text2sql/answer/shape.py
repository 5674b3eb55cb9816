"""What each column of a result is: a time, a label or a measure."""

import datetime as dt
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from text2sql.db.result import Result, Row, short_text
from text2sql.language.english.names import AGGREGATES, IDENTIFIERS, PERIODS, RELATIVE
from text2sql.language.words import CAMEL, terms

ISO = re.compile(r"\d{4}-\d\d(-\d\d([ T].+)?)?")
ADDS_UP = re.compile(r"(?i)\bgroup\s+by\b|\b(count|sum|avg|min|max)\s*\(")
WEEK = re.compile(r"\d{4}-W?\d\d")
WEEK_NUMBER = re.compile(r"%[UVW]|\bI?YYY[Y]?-[IW]W\b|(?i:\b(week|weekofyear|yearweek)\s*\()")
MAX_LABEL = 60


@dataclass(frozen=True)
class Shape:
    names: tuple[str, ...]
    times: list[int]
    labels: list[int]
    measures: list[int]
    months: dict[int, int]
    """For a column of years, the one that has the number of the month."""

    @classmethod
    def of(cls, result: Result, sql: str = "") -> "Shape":
        """The query tells weeks, such as `2025-03`, from months."""
        shape = cls(result.columns, [], [], [], {})
        years, months = [], []
        for position, name in enumerate(result.columns):
            cells = [row[position] for row in result.rows if row[position] is not None]
            words = terms(name)
            is_name = bool(words) and words[-1] in IDENTIFIERS | PERIODS and not AGGREGATES.intersection(words)
            if is_name and words[-1] in PERIODS:  # But `revenue_last_year` measures.
                has_fractions = any(plotted(cell) and cell % 1 for cell in cells)
                is_name = not has_fractions and RELATIVE.isdisjoint(words[1:])
            is_year = is_name and words[-1] == "year"
            is_week = "week" in words or ("month" not in words and bool(WEEK_NUMBER.search(sql)))
            if cells and all(_is_a_time(cell, is_year, is_week) for cell in cells):
                shape.times.append(position)
                years += [position] if is_year else []
            elif cells and all(map(is_number, cells)) and not is_name:
                shape.measures.append(position)
            else:
                shape.labels.append(position)
                if is_name and words[-1] == "month" and cells and all(map(_month_number, cells)):
                    months.append(position)
        if len(years) == len(months) == 1:
            shape.months[years[0]] = months[0]
            shape.labels.remove(months[0])
        if len(shape.measures) > 1 and not shape.times and not shape.labels and len(result.rows) > 1:
            first = [row[shape.measures[0]] for row in result.rows]
            if all(isinstance(cell, int) for cell in first) and len(set(first)) == len(first) <= 20:
                shape.labels.append(shape.measures.pop(0))  # As in "orders by rating".
        return shape

    def when(self, row: Row, at: int) -> dt.datetime | None:
        found = moment(row[at]) if at in self.times else None
        if found and at in self.months:
            month = _month_number(row[self.months[at]])
            return found.replace(month=month) if month else None
        return found

    def weeks(self, rows: Sequence[Row]) -> int | None:
        """The column of labels such as `2025-03` that are no months."""
        weekly = (at for at in self.labels if all(WEEK.fullmatch(str(row[at])) for row in rows))
        return next(weekly, None) if rows else None

    def is_ranking(self, rows: Sequence[Row]) -> bool:
        for at in self.measures:
            values = [value for row in rows if (value := plotted(row[at])) is not None]
            if len(set(values)) > 1 and values in (sorted(values), sorted(values, reverse=True)):
                return True
        return False

    def is_plain_list(self, rows: Sequence[Row], sql: str) -> bool:
        """It neither adds up nor ranks."""
        return bool(sql) and not ADDS_UP.search(sql) and not self.is_ranking(rows)

    def is_top_list(self, rows: Sequence[Row]) -> bool:
        """The ten largest orders have dates, but are no trend."""
        times: list[Any] = []
        if self.times:
            times = [when for row in rows if (when := self.when(row, self.times[-1]))]
        elif (weeks := self.weeks(rows)) is not None:
            times = [row[weeks] for row in rows]
        return self.is_ranking(rows) and times not in (sorted(times), sorted(times, reverse=True))

    def text_of(self, row: Row, at: int) -> str:
        """A number that labels something comes with its column's name."""
        if at in self.months and (when := self.when(row, at)):
            return f"{when:%Y-%m}"
        if row[at] is None:
            return "(none)"
        if at in self.labels and is_number(row[at]):
            return f"{title(self.names[at])} {row[at]}"
        text = short_text(row[at], MAX_LABEL)
        return re.sub(r"[T ]00:00:00$", "", text) if at in self.times else text

    def label_of(self, row: Row) -> str:
        """A key is left out beside a text that names the thing."""
        keys = [at for at in self.labels if is_number(row[at]) and IDENTIFIERS.intersection(terms(self.names[at])[-1:])]
        shown = [at for at in self.labels if at not in keys or all(is_number(row[one]) for one in self.labels)]
        return " / ".join(self.text_of(row, at) for at in sorted([*shown, *self.times])[:3])


def is_number(cell: Any) -> bool:
    return isinstance(cell, int | float | Decimal) and not isinstance(cell, bool)


def plotted(cell: Any) -> float | None:
    return float(cell) if is_number(cell) and math.isfinite(cell) else None


def moment(cell: Any) -> dt.datetime | None:
    """As the wall clock had it, so that no viewer's time zone moves a day."""
    text = str(_whole(cell)) if is_number(cell) or isinstance(cell, str | dt.date) else ""
    if not (ISO.fullmatch(text) or re.fullmatch(r"[12]\d{3}", text)):
        return None
    try:
        return dt.datetime.fromisoformat(text + "-01-01"[len(text) - 4 :]).replace(tzinfo=dt.UTC)
    except ValueError:
        return None


def figure(cell: Any) -> str:
    """A number for a reader: its digits grouped, and a double cut to two decimals or four digits that tell."""
    if isinstance(cell, float) and math.isfinite(cell):
        cell = Decimal(f"{cell:.4g}" if abs(cell) < 10 else f"{cell:.2f}")
        return f"{cell.to_integral() if cell == cell.to_integral() else cell:,f}"
    if isinstance(cell, Decimal):
        has_a_long_tail = len(f"{cell:f}".partition(".")[2]) > 6 and abs(cell) < 10**12
        return figure(float(cell)) if has_a_long_tail else f"{cell:,f}"
    return f"{cell:,}" if is_number(cell) else short_text(cell, MAX_LABEL)


def title(name: str) -> str:
    return short_text(CAMEL.sub(" ", name).replace("_", " "), MAX_LABEL)


def _is_a_time(cell: Any, is_year: bool, is_week: bool) -> bool:
    size = len(str(_whole(cell)))
    return bool(moment(cell)) and (is_year or size > 4) and not (is_week and size == len("2025-03"))


def _month_number(cell: Any) -> int | None:
    text = str(_whole(cell))
    return int(text) if re.fullmatch(r"0?[1-9]|1[012]", text) else None


def _whole(cell: Any) -> Any:
    """An engine may give a year as 2025.0."""
    return int(cell) if plotted(cell) is not None and cell == int(cell) else cell
