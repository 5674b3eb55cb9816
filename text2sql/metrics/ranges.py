"""The dates in a model's query on the virtual table."""

import datetime as dt
import re
from collections.abc import Collection

from sqlglot import exp

from text2sql.dates.calendar import DAY, Calendar, DateRange
from text2sql.language.words import words
from text2sql.metrics.terms import GRAINS, MetricError

POINT_IN_TIME = re.compile(r"\d{4}(?:-\d\d.*)?%?|now")


def places_dates(tree: exp.Expr, dates: DateRange, times: Collection[str]) -> bool:
    """Whether the query itself says where the question's dates apply. `times` are the columns that hold dates.

    It does if it compares such a column with a date. It also does if it takes the phrase for part of a name, as in
    product = 'Office 2021'.
    """
    phrase = set(words(dates.text))
    telling = {word for word in phrase if word.isdigit()} or set(words(dates.text)[-1:])
    for test in tree.find_all(exp.Predicate):
        literals = [one.name for one in test.find_all(exp.Literal)]
        if any(column.name in times for column in test.find_all(exp.Column)):
            is_relative = test.find(exp.CurrentDate, exp.CurrentTimestamp, exp.Select)
            if is_relative or any(POINT_IN_TIME.fullmatch(one) for one in literals):
                return True
        elif not test.find(exp.Select):
            names = [set(words(one.name)) for one in test.find_all(exp.Literal) if one.is_string]
            if any(telling <= name for name in names):
                return True
    return False


def take_range(conditions: list[exp.Expr]) -> tuple[list[exp.Expr], DateRange | None]:
    """Plain bounds on days as one range, and the other conditions. A running total needs to know its last day."""
    rest, starts, ends = [], [], []
    for condition in conditions:
        start, end = _bounds(condition)
        if start:
            starts.append(start)
        if end:
            ends.append(end)
        if not start and not end:
            rest.append(condition)
    if not starts and not ends:
        return rest, None
    return rest, DateRange(text="", start=max(starts, default=None), end=min(ends, default=None))


def _bounds(condition: exp.Expr) -> tuple[dt.date | None, dt.date | None]:
    column = condition.this
    if not isinstance(column, exp.Column) or column.name not in GRAINS:
        return None, None
    calendar, grain = Calendar(), column.name

    def period_after(day: dt.date) -> dt.date:
        return calendar.period(grain, day).end

    try:
        if isinstance(condition, exp.Between):
            return period_after(_day(condition.args["low"]) - DAY), period_after(_day(condition.args["high"]))
        day = _day(condition.expression)
        # The column holds the first day of each period, so month >= '2025-02-15' starts in March.
        from_day, after_day = period_after(day - DAY), period_after(day)
    except (ValueError, OverflowError):
        return None, None
    bounds: dict[type[exp.Expr], tuple[dt.date | None, dt.date | None]] = {
        exp.EQ: (from_day, after_day),
        exp.GTE: (from_day, None),
        exp.GT: (after_day, None),
        exp.LT: (None, from_day),
        exp.LTE: (None, after_day),
    }
    return bounds.get(type(condition), (None, None))


def _day(value: exp.Expr | None) -> dt.date:
    """Raises ValueError."""
    if isinstance(value, exp.Cast):
        value = value.this
    return dt.date.fromisoformat(value.name if value is not None and value.is_string else "")


def check_dates(select: exp.Select) -> None:
    """`year = 2024` would run, and match nothing."""
    for column in select.find_all(exp.Column):
        is_compared = isinstance(column.parent, exp.Predicate) and not isinstance(column.parent, exp.Like)
        if column.name in GRAINS and column.parent and is_compared and column.parent_select is select:
            for value in column.parent.iter_expressions():
                if isinstance(value, exp.Literal) and not re.fullmatch(r"\d{4}-\d\d-\d\d", value.name):
                    raise MetricError(f"{column.name} is a date, and cannot be compared with {value.sql()}.")
