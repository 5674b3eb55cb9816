"""What the English phrases share: their grammar, and the reading of their parts."""

import datetime as dt
import re
from collections.abc import Callable
from dataclasses import replace

from text2sql.dates.calendar import DAY, Span, one_day, part_of, shift
from text2sql.dates.grammar import Context, Grammar
from text2sql.dates.numbers import number
from text2sql.language.english.dates import (
    COUNTED_AFTER,
    COUNTED_BEFORE,
    CUE,
    DAYS_FROM_TODAY,
    ENDS,
    MONTH_NAMES,
    OFFSETS,
    UNIT,
    VOCABULARY,
    WEEKDAYS,
)
from text2sql.language.english.numbers import NUMBER

Match = re.Match[str]


english = Grammar(**VOCABULARY)
rule = english.rule


def is_a_count(text: str, start: int, end: int) -> bool:
    return bool(COUNTED_BEFORE.search(text, max(start - 40, 0), start) or COUNTED_AFTER.match(text, end))


def unit_of(text: str) -> str:
    text = text.lower().removeprefix("calendar ").replace("financial", "fiscal")
    if text == "fy":
        return "fiscal year"
    if "half" in text:
        return "half"
    return text if text.endswith(("year", "quarter")) else text.removeprefix("fiscal ")


def has_cue(match: Match, context: Context) -> bool:
    return context.is_expected or bool(CUE.search(match.string, max(match.start() - 12, 0), match.start()))


def ends_phrase(match: Match) -> bool:
    return bool(ENDS.match(match.string, match.end()))


def month_number(name: str) -> int:
    return [month[:3] for month in MONTH_NAMES].index(name[:3].lower()) + 1


def day_number(text: str) -> int:
    return number(text.lower().removeprefix("the "))


def year_in(match: Match, context: Context) -> Span | None:
    parts = match.groupdict()
    if parts.get("fiscal_year"):
        return context.calendar.fiscal_year(context.full_year(int(parts["fiscal_year"])))
    if parts.get("year"):
        return context.year(context.full_year(number(parts["year"].lstrip("'"))))
    if parts.get("year_which"):
        unit = unit_of(parts.get("year_unit") or "year")
        return context.calendar.period(unit, context.today, OFFSETS[parts["year_which"].lower()])
    return None


def in_month(match: Match, context: Context, part: Callable[[Span], Span] = lambda month: month) -> Span:
    if which := match.groupdict().get("month_which"):
        return part(context.calendar.period("month", context.today, OFFSETS[which.lower()]))

    def in_year(year: int) -> Span:
        return part(part_of(context.year(year), "month", month_number(match["month"])))

    year = year_in(match, context)
    return in_year(year.start.year) if year else context.latest(in_year)


def moved(day: dt.date, amount: str, sign: int) -> dt.date:
    for count, unit in re.findall(rf"({NUMBER}|\ban?)[ -]?({UNIT})", amount, re.IGNORECASE):
        day = shift(day, unit_of(unit), sign * number(count))
    return day


def named_day(name: str, context: Context) -> dt.date:
    return context.today + DAY * DAYS_FROM_TODAY.get(name.lower(), 0)


def weekday_in(week: Span, name: str) -> Span:
    wanted = [day[:3] for day in WEEKDAYS].index(name[:3].lower())
    return replace(one_day(week.start + DAY * ((wanted - week.start.weekday()) % 7)), floats=week.floats)
