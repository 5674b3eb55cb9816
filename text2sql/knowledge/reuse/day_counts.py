"""Numbers in a query that may count the days of its period, and so hold for that period alone.

sum(total) / 28                      is right for February
sum(total) / 15                      for the middle of a month
day >= DATE '2026-03-18' - 17        is "this month" on the 18th
"""

import datetime as dt
import re

from sqlglot import exp

from text2sql.dates.calendar import DAY, DateRange
from text2sql.knowledge.reuse.bounds import unit_of
from text2sql.knowledge.reuse.parameters import HARMLESS_NUMBERS, NUMBER, Template, is_filter_or_layout

SECONDS_IN_UNITS = (60, 3600, 86400)
HOURS_A_DAY = 24
DAYS_AS_TEXT = re.compile(r"(?i)[+-]?(\d+) days?")


def days_of(period: DateRange, today: dt.date) -> tuple[int, int]:
    """All of its days, and those that have begun."""
    start, end = period.start or today, period.end or today
    return (end - start).days, max((min(end, today + DAY) - start).days, 0)


def may_count_days(template: Template, old: DateRange, new: DateRange, then: dt.date, today: dt.date) -> bool:
    """`old` is the period as it was on the day `then`, and `new` as it is today."""
    was, now = days_of(old, then), days_of(new, today)
    is_as_long = was == now and (old == new or unit_of(old) in ("", "day"))
    outdated = {count for count, other in zip(was, now, strict=True) if count != other}
    if old.start and new.start and then - old.start != today - new.start:
        outdated.add((then - old.start).days)
    said = NUMBER.findall(f"{template.fixed_text} {template.example.evidence}")
    harmless = {*HARMLESS_NUMBERS, *SECONDS_IN_UNITS, *map(int, said)} | ({HOURS_A_DAY} - outdated)
    for literal in template.other_literals():
        number = _number_in(literal)
        is_the_first = number == 1 and isinstance(literal.parent, exp.Div) and literal.arg_key != "this"
        if number is None or (number in harmless and not is_the_first):
            continue
        if isinstance(literal.parent, exp.Limit):  # The ten best days are ten on any day of the month.
            if number == was[0] != now[0]:
                return True
        elif (number in outdated and not is_filter_or_layout(literal)) or (_scales(literal) and not is_as_long):
            return True
    return False


def _number_in(literal: exp.Literal) -> float | None:
    """Also that of `'-9 days'` and of `INTERVAL '9' DAY`."""
    if isinstance(literal.parent, exp.Interval):
        found = DAYS_AS_TEXT.fullmatch(f"{literal.name} {literal.parent.text('unit')}".strip())
    elif literal.is_number:
        return float(literal.name)
    else:
        found = DAYS_AS_TEXT.fullmatch(literal.name)
    return float(found[1]) if found else None


def _scales(literal: exp.Literal) -> bool:
    """It divides, or it multiplies as a count may. A rate such as 1.19 is no count."""
    place: exp.Expr = literal
    while isinstance(place.parent, exp.Cast | exp.Paren | exp.Nullif):
        place = place.parent
    if isinstance(place.parent, exp.Mul):
        return literal.is_number and float(literal.name).is_integer()
    return isinstance(place.parent, exp.Div | exp.IntDiv | exp.SafeDivide)
