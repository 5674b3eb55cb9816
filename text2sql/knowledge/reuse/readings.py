"""The ranges of days that a query may take a phrase to mean, on the day that it was written and on a later one."""

import datetime as dt
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from sqlglot import exp

from text2sql.dates.calendar import DAY, Calendar, DateRange
from text2sql.dates.reader import read_dates
from text2sql.language.english.dates import THEN_TO_DATE
from text2sql.language.words import terms

UNITS = {"week", "month", "quarter", "year"}

Pair = tuple[DateRange, DateRange]
"""The old range, and the new one."""


def holds(period: DateRange, day: dt.date) -> bool:
    return bool(period.start and period.start <= day < (period.end or dt.date.max))


@dataclass(frozen=True)
class Readings:
    tree: exp.Expr
    calendar: Calendar
    then: dt.date
    today: dt.date

    def of(self, old: DateRange, new: DateRange) -> list[Pair]:
        """The likeliest first. Last come those that are under way, without their end."""
        closed = list(self._closed(old, new))
        under_way = [(one, other) for one, other in closed if holds(one, self.then) and holds(other, self.today)]
        return [*closed, *((one.replace(end=None), other.replace(end=None)) for one, other in under_way)]

    def without_cut(self, old: DateRange, new: DateRange) -> Pair:
        """Asked in August, "Q3 to date" is that quarter, and must not grow past its end."""
        head = re.sub(THEN_TO_DATE, "", old.text)
        then, now = (read_dates(head, day, self.calendar).ranges for day in (self.then, self.today))
        if head != old.text and len(then) == len(now) == 1 and holds(then[0], self.then):
            return then[0], now[0]
        return old, new

    def _closed(self, old: DateRange, new: DateRange) -> Iterator[Pair]:
        """A period may be cut off at today. "The last 3 months" may be whole months, or begin a day earlier."""
        then, today = self.then, self.today
        is_trailing = (old.end, new.end) == (then + DAY, today + DAY) and not re.search(THEN_TO_DATE, old.text)
        unit = min(UNITS.intersection(terms(old.text)), default="") if is_trailing else ""
        whole = list(zip(self._in_whole(unit, old, then), self._in_whole(unit, new, today), strict=True))
        if self._groups_by(unit):
            yield from whole
        if old.end:
            yield old, new
        if holds(old, then):
            yield old.replace(end=then + DAY), new.replace(end=min(today + DAY, new.end or dt.date.max))
        if not old.end:  # After the other, since any query with that start would state this one.
            yield old, new
        yield from whole[:1]
        if is_trailing and old.start and new.start:
            earlier = old.replace(start=old.start - DAY), new.replace(start=new.start - DAY)
            yield earlier
            yield earlier[0].replace(end=then), earlier[1].replace(end=today)
        yield from whole[1:]

    def _groups_by(self, unit: str) -> bool:
        cuts = (one.text("unit").lower() for one in self.tree.find_all(exp.DateTrunc, exp.TimestampTrunc))
        formats = (one.text("format") for one in self.tree.find_all(exp.TimeToStr))
        return unit in cuts or (unit == "month" and "%Y-%m" in formats)

    def _in_whole(self, unit: str, period: DateRange, today: dt.date) -> list[DateRange]:
        """Without the present one, with it, or with its days so far."""
        if not unit or not period.start:
            return []
        first, present = (self.calendar.period(unit, day) for day in (period.start - DAY, today))
        starts, ends = (first.end, first.start), (present.end, today + DAY)
        spans = [(first.start, present.start), *product(starts, ends)]
        return [period.replace(start=start, end=end) for start, end in spans]
