"""What each column of a result is: a time, a label or a measure."""

import datetime as dt
import math
import re
from bisect import insort
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from text2sql.answer.roles import Roles, roles_of
from text2sql.db.result import Result, Row, short_text
from text2sql.language.english.names import AGGREGATES, IDENTIFIERS, NUMBERING, OTHER_YEARS, PERIODS, RELATIVE
from text2sql.language.words import CAMEL, terms

ISO = re.compile(r"\d{4}-\d\d(-\d\d([ T].+)?)?")
ADDS_UP = re.compile(r"(?i)\bgroup\s+by\b|\b(count|sum|avg|min|max)\s*\(")
WEEK = re.compile(r"\d{4}-W?\d\d")
WEEK_NUMBER = re.compile(r"%[UVW]|\bI?YYY[Y]?-[IW]W\b|(?i:\b(week|weekofyear|yearweek)\s*\()")
FIRST_OF_A_MONTH = re.compile(r"\d{4}-\d\d-01([ T]00:00:00.*)?")
SPANS = re.compile(r"(?i)(hour|day|week|month|year)s$")
MAX_LABEL = 60


@dataclass(frozen=True)
class Shape:
    names: tuple[str, ...]
    times: list[int]
    labels: list[int]
    measures: list[int]
    levels: list[int]
    """Those of the labels that are amounts, such as the price in "sales by price"."""
    parts: dict[int, int]
    """For a column of years, the one that has the number of the month or the quarter."""
    months: list[int]
    """Those of the times that name each month by its first day."""
    roles: Roles
    sql: str

    @classmethod
    def of(cls, result: Result, sql: str = "") -> "Shape":
        """The query tells weeks, such as `2025-03`, from months, and what it groups by from what it adds up."""
        shape = cls(result.columns, [], [], [], [], {}, [], roles_of(sql, result.columns), sql)
        years, parts = [], []
        for position, name in enumerate(result.columns):
            cells = [row[position] for row in result.rows if row[position] is not None]
            words = terms(name)
            is_name = position not in shape.roles.added_up and not SPANS.search(name) and _names_something(words, cells)
            is_year = is_name and words[-1] == "year"
            is_week = "week" in words or ("month" not in words and bool(WEEK_NUMBER.search(sql)))
            if cells and all(_is_a_time(cell, is_year, is_week) for cell in cells):
                shape.times.append(position)
                years += [position] if is_year else []
                if "month" in words and all(FIRST_OF_A_MONTH.fullmatch(str(cell)) for cell in cells):
                    shape.months.append(position)
            elif cells and all(map(is_number, cells)) and not is_name:
                shape.measures.append(position)
            elif cells or not result.rows:
                shape.labels.append(position)
                if is_name and cells and all(_first_month(cell, words[-1]) for cell in cells):
                    parts.append(position)
        if len(years) == len(parts) == 1 and _are_of_one_date(*(result.columns[at] for at in (*years, *parts))):
            shape.parts[years[0]] = parts[0]
            shape.labels.remove(parts[0])
        shape.levels.extend(shape._levels(result.rows))
        for position in shape.levels:
            shape.measures.remove(position)
            insort(shape.labels, position)
        return shape

    def _levels(self, rows: Sequence[Row]) -> list[int]:
        ranked_by = self.roles.sorted_by if self.labels and self.roles.is_descending else None
        grouped = [at for at in self.measures if at in self.roles.grouped and at != ranked_by]
        if not self.labels and len(self.times) == 1 and len({row[self.times[0]] for row in rows}) == len(rows) > 1:
            grouped = []  # Each month has one target, so that tells no rows apart.
        grouped += [at for at in self.measures if at in self.roles.ranks]
        if 0 < len(grouped) < len(self.measures):
            return grouped
        if len(self.measures) > 1 and not (self.times or self.labels or self.roles.added_up) and len(rows) > 1:
            first = [row[self.measures[0]] for row in rows]
            if all(isinstance(cell, int) for cell in first) and len(set(first)) == len(first) <= 20:
                return self.measures[:1]  # As in "orders by rating".
        return []

    def when(self, row: Row, at: int) -> dt.datetime | None:
        found = moment(row[at]) if at in self.times else None
        if found and at in self.parts:
            month = _first_month(row[self.parts[at]], self.unit_of_part(at))
            return found.replace(month=month, day=1) if month else None
        return found

    def unit_of_part(self, year: int) -> str:
        return terms(self.names[self.parts[year]])[-1]

    def leading_measure(self, rows: Sequence[Row]) -> int:
        """The one by which the rows are ranked, or else the first."""
        if self.roles.sorted_by in self.measures:
            return self.roles.sorted_by
        may_be_ranked = not self.times and (not self.sql or "order" in self.sql.lower().split())
        return next((at for at in self.measures if may_be_ranked and _is_sorted(rows, at)), self.measures[0])

    def weeks(self, rows: Sequence[Row]) -> int | None:
        """The column of labels such as `2025-03` that are no months."""
        weekly = (at for at in self.labels if all(WEEK.fullmatch(str(row[at])) for row in rows))
        return next(weekly, None) if rows else None

    def is_ranking(self, rows: Sequence[Row]) -> bool:
        return any(_is_sorted(rows, at) for at in self.measures)

    def is_plain_list(self, rows: Sequence[Row], sql: str) -> bool:
        """It neither adds up nor ranks."""
        return bool(sql) and not ADDS_UP.search(sql) and not self.is_ranking(rows)

    def is_top_list(self, rows: Sequence[Row]) -> bool:
        """The ten largest orders have dates, but are no trend."""
        if self.roles.has_limit and self.roles.sorted_by in self.measures:
            return True
        times: list[Any] = []
        if self.times:
            times = [when for row in rows if (when := self.when(row, self.times[-1]))]
        elif (weeks := self.weeks(rows)) is not None:
            times = [row[weeks] for row in rows]
        return self.is_ranking(rows) and times not in (sorted(times), sorted(times, reverse=True))

    def text_of(self, row: Row, at: int) -> str:
        """A number that labels something comes with its column's name."""
        if at in self.parts and (when := self.when(row, at)):
            return f"{when:%Y-%m}" if self.unit_of_part(at) == "month" else f"{when:%Y} Q{(when.month + 2) // 3}"
        if row[at] is None:
            return "(none)"
        if at in self.labels and is_number(row[at]):
            return f"{title(self.names[at])} {figure(row[at]) if at in self.levels else row[at]}"
        text = short_text(row[at], MAX_LABEL)
        if at in self.months:
            return text[: len("2025-01")]
        return re.sub(r"[T ]00:00:00(Z|[+-][\d:]+)?$", "", text) if at in self.times else text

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
        cell = Decimal(format(cell, _precision(cell)))
        return f"{cell.to_integral() if cell == cell.to_integral() else cell:,f}"
    if isinstance(cell, Decimal):
        has_a_long_tail = len(f"{cell:f}".partition(".")[2]) > 6 and abs(cell) < 10**12
        return figure(float(cell)) if has_a_long_tail else f"{cell:,f}"
    if isinstance(cell, dt.timedelta):
        return _duration(cell)
    return f"{cell:,}" if is_number(cell) else short_text(cell, MAX_LABEL)


def _precision(number: float) -> str:
    """A share of 99.998% must not become 100%, unless only a double's rounding keeps it from that."""
    if any(1e-9 < 1 - number / whole < 1e-4 for whole in (1, 100)):
        return ".9g"
    return ".4g" if abs(number) < 10 else ".2f"


def _duration(span: dt.timedelta) -> str:
    size = abs(span)
    minutes, seconds = divmod(size.seconds + size.microseconds / 10**6, 60)
    parts = {"d": size.days, "h": minutes // 60, "min": minutes % 60, "s": seconds}
    text = " ".join(f"{figure(float(count))} {unit}" for unit, count in parts.items() if count) or "0 s"
    return f"-{text}" if span < dt.timedelta() else text


def step_of(times: Sequence[dt.datetime]) -> str:
    """The longest unit of which each of these times may be the start. Empty if some have a clock time."""
    if len(set(times)) < 2 or any(one.time() != dt.time() for one in times):
        return ""
    if all(one.day == 1 for one in times):
        months = {one.month for one in times}
        return "year" if months == {1} else "quarter" if months <= {1, 4, 7, 10} else "month"
    return "week" if len({one.weekday() for one in times}) == 1 and len(set(times)) > 2 else "day"


def title(name: str) -> str:
    return short_text(CAMEL.sub(" ", name).replace("_", " "), MAX_LABEL)


def _is_a_time(cell: Any, is_year: bool, is_week: bool) -> bool:
    size = len(str(_whole(cell)))
    return bool(moment(cell)) and (is_year or size > 4) and not (is_week and size == len("2025-03"))


def _names_something(words: list[str], cells: list[Any]) -> bool:
    """As `customer_id` and `order_year` do. But `revenue_last_year` measures."""
    if len(words) > 1 and words[-1] in NUMBERING and AGGREGATES.isdisjoint(words[:-1]):
        return True
    if not words or AGGREGATES.intersection(words):
        return False
    if words[-1] in PERIODS:
        return not any((plotted(cell) or 0) % 1 for cell in cells) and RELATIVE.isdisjoint(words[1:])
    return words[-1] in IDENTIFIERS


def _are_of_one_date(year: str, part: str) -> bool:
    """`order_year` and `order_month` are, and `signup_year` and `order_month` are not."""
    return terms(year)[:-1] == terms(part)[:-1] and OTHER_YEARS.isdisjoint(terms(year))


def _is_sorted(rows: Sequence[Row], at: int) -> bool:
    values = [value for row in rows if (value := plotted(row[at])) is not None]
    return len(set(values)) > 1 and values in (sorted(values), sorted(values, reverse=True))


def _first_month(cell: Any, unit: str) -> int | None:
    """Of the month or the quarter that has this number."""
    text = str(_whole(cell))
    if unit == "quarter" and re.fullmatch(r"Q?[1-4]", text):
        return int(text[-1]) * 3 - 2
    return int(text) if unit == "month" and re.fullmatch(r"0?[1-9]|1[012]", text) else None


def _whole(cell: Any) -> Any:
    """An engine may give a year as 2025.0."""
    return int(cell) if plotted(cell) is not None and cell == int(cell) else cell
