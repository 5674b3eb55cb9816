"""A team's conventions about time, and the arithmetic that follows from them. Every range is half-open."""

import datetime as dt
from dataclasses import dataclass
from typing import Literal
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta
from pydantic import Field, field_validator

from text2sql.base.frozen import Frozen
from text2sql.language.english.dates import WEEKDAYS

DAYS = {"day": 1, "week": 7, "weekend": 7, "fortnight": 14}
MONTHS = {"month": 1, "quarter": 3, "half": 6, "year": 12, "fiscal quarter": 3, "fiscal year": 12, "decade": 120}
DAY = dt.timedelta(1)


class DateRange(Frozen):
    text: str
    start: dt.date | None
    end: dt.date | None
    """The first day after the range. None is an open side."""

    def condition(self, column: str) -> str:
        sides = ((">=", self.start), ("<", self.end))
        return " AND ".join(f"{column} {sign} '{day}'" for sign, day in sides if day)

    def __str__(self) -> str:
        last = self.end - DAY if self.end else None
        if self.start and last:
            return str(last) if self.start == last else f"{self.start} to {last}"
        return f"from {self.start}" if self.start else f"up to {last}"


@dataclass(frozen=True)
class Span:
    start: dt.date
    end: dt.date
    unit: str = ""
    """Set if it is one whole day, week, month and so on."""
    floats: bool = False
    """Its phrase names no year, as in "March", and the latest one was taken."""


class Calendar(Frozen):
    timezone: str | None = Field(None, description="Decides which day today is. By default, this machine's.")
    week_start: Literal["monday", "saturday", "sunday"] = "monday"
    fiscal_year_start: int = Field(1, ge=1, le=12, description="The fiscal year's first month.")
    fiscal_year_named_by: Literal["end", "start"] = Field("end", description="FY2025 ends, or starts, in 2025.")
    last_is_whole: bool = Field(True, description='"Last month" is the whole previous one, not the month up to today.')
    last_includes_today: bool = Field(True, description='"Last 7 days" is seven days with today.')
    to_date_includes_today: bool = True
    day_first: bool = Field(False, description="3/4/2025 is the 3rd of April.")

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        try:
            return name and ZoneInfo(name).key
        except (KeyError, ValueError, OSError):
            raise ValueError("it is not a time zone, such as Europe/Paris") from None

    def today(self) -> dt.date:
        return dt.datetime.now(ZoneInfo(self.timezone) if self.timezone else None).date()

    def period(self, unit: str, day: dt.date, offset: int = 0) -> Span:
        """The whole week, month and so on that holds `day`, or one `offset` from it."""
        if unit == "weekend":
            saturday = day + dt.timedelta(5 - day.weekday() + 7 * offset)
            return Span(saturday, saturday + 2 * DAY, unit)
        if unit in DAYS:
            start = day if unit == "day" else day - dt.timedelta((day.weekday() - WEEKDAYS.index(self.week_start)) % 7)
        else:
            first = self.fiscal_year_start if unit.startswith("fiscal") else 1
            start = day.replace(day=1) - relativedelta(months=(day.year * 12 + day.month - first) % MONTHS[unit])
        start = shift(start, unit, offset)
        return Span(start, shift(start, unit, 1), unit)

    def fiscal_year(self, name: int) -> Span:
        ends_later = self.fiscal_year_named_by == "end" and self.fiscal_year_start > 1
        return self.period("fiscal year", dt.date(name - ends_later, self.fiscal_year_start, 1))

    def trailing(self, unit: str, count: int, today: dt.date) -> Span:
        end = today + DAY * self.last_includes_today
        return Span(shift(end, unit, -count), end)

    def to_date(self, start: dt.date, today: dt.date) -> Span:
        return Span(start, today + DAY * self.to_date_includes_today)

    def relative(self, unit: str, offset: int, today: dt.date) -> Span:
        """This, last or next."""
        if offset == -1 and not self.last_is_whole and unit not in ("day", "weekend"):
            return self.trailing(unit, 1, today)
        return self.period(unit, today, offset)


def shift(day: dt.date, unit: str, count: int) -> dt.date:
    return day + (dt.timedelta(DAYS[unit] * count) if unit in DAYS else relativedelta(months=MONTHS[unit] * count))


def one_day(day: dt.date) -> Span:
    return Span(day, day + DAY, "day")


def part_of(whole: Span, unit: str, number: int) -> Span:
    """Its nth day, month, quarter or half, from 1. -1 is the last. Raises ValueError if there is none."""
    start = shift(whole.end, unit, -1) if number < 0 else shift(whole.start, unit, number - 1)
    if not whole.start <= start < whole.end:
        raise ValueError("no such part")
    return Span(start, shift(start, unit, 1), unit, whole.floats)
