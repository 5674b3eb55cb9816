"""Dates in the query that are not those of the question's period, as when they were copied from an example.

For "How many orders came in July 2024?":

Before: SELECT count(*) FROM orders WHERE placed_at >= '2024-09-01' AND placed_at < '2024-10-01'
After:  SELECT count(*) FROM orders WHERE placed_at >= '2024-07-01' AND placed_at < '2024-08-01'
"""

import datetime as dt
import re
from collections.abc import Iterator
from contextlib import suppress

from text2sql.language.english.definitions import MAY_BE_NO_DAY
from text2sql.sql.asked import NamedPeriod
from text2sql.sql.query import Finding, Query

DAY_OR_MONTH = re.compile(r"([12]\d{3}-\d\d)(-\d\d)?(?:[ T][\d:.]+|-?%)?")
WORKS_OUT_DATES = re.compile(
    r"(?i)\b(interval|date_?add|date_?sub|add_months|last_day|now|current_date|start of)\b|'[+-]?\d+ (day|month|year)"
)
YEAR = re.compile(r"(19|20)\d\d")
ONE_DAY = dt.timedelta(days=1)


def other_period(query: Query) -> Iterator[Finding]:
    """Only where all of the query's dates are written out."""
    written = {text: days for text in query.literals if (days := _bounds_of(text))}
    if not written or WORKS_OUT_DATES.search(query.sql) or any(map(YEAR.fullmatch, query.literals)):
        return
    bounds = sorted(day for days in written.values() for day in days)
    for period in query.asked.periods:
        is_explained = period.text.lower() in query.asked.evidence.lower() or MAY_BE_NO_DAY.fullmatch(period.text)
        if period.start and period.end and not is_explained and not _fits(period, bounds, query):
            meant = f'"{period.text}" runs from {period.start} to {period.end - ONE_DAY}'
            yield Finding(rule="other_period", message=f"{meant}, but the query has {', '.join(sorted(written))}.")


def _fits(period: NamedPeriod, bounds: list[dt.date], query: Query) -> bool:
    """One end is enough, as for a total up to then, unless the query covers just a part of the period."""
    assert period.start and period.end
    has_start, has_end = (any(abs(day - end) <= ONE_DAY for day in bounds) for end in (period.start, period.end))
    today = query.asked.today or dt.date.today()
    has_end = has_end or (bounds[-1] >= today and period.end > today)
    if len(bounds) > 1 and period.start <= bounds[0] and bounds[-1] <= period.end:
        return has_start and has_end
    is_among_others = len(query.asked.periods) > 1 and bounds[0] <= period.start and period.end <= bounds[-1]
    return has_start or has_end or is_among_others


def _bounds_of(text: str) -> list[dt.date]:
    """A month has two."""
    with suppress(ValueError):
        if found := DAY_OR_MONTH.fullmatch(text):
            day = dt.date.fromisoformat(found[1] + (found[2] or "-01"))
            return [day] if found[2] else [day, (day + 31 * ONE_DAY).replace(day=1)]
    return []
