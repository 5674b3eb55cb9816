"""A period that the data covers only in part. No query can mend that, so it is only shown.

For "How many orders came in 2024?", where the orders begin in June:

Before: SELECT count(*) FROM orders WHERE placed_at >= '2024-01-01' AND placed_at < '2025-01-01'
After:  the same, with a warning that says where the data begins and ends

The same goes for the first or the last month of a result by month.
"""

import datetime as dt
import re
from collections.abc import Iterator
from typing import NamedTuple

from sqlglot import exp

from text2sql.sql.bind import Reference
from text2sql.sql.clauses import groups
from text2sql.sql.query import Finding, Query

LEAST_GAP = 3
USUAL_GAPS = 10
"""A gap at an end counts if it is so many times the mean gap between rows."""
MONTH = re.compile(r"(\d{4}-\d\d)(-01([ T]00:00:00.*)?)?")


class Span(NamedTuple):
    first: dt.date
    last: dt.date
    gap: float
    """The days that may be missing at an end by chance."""


def partial_period(query: Query) -> Iterator[Finding]:
    today = query.asked.today or dt.date.today()
    for found, span, name, start, end in (*_asked_periods(query), *_months_shown(query)):
        starts_late = start and end and (span.first - start).days > span.gap
        ends_early = start and (min(end or today, today) - span.last).days > span.gap
        if starts_late or ends_early:
            covered = f"{found.node.name} runs from {span.first} to {span.last}"
            message = f"The data does not cover all of {name}: {covered}."
            yield Finding(rule="partial_period", message=message, is_serious=False)


Periods = Iterator[tuple[Reference, Span, str, dt.date | None, dt.date | None]]


def _asked_periods(query: Query) -> Periods:
    for found in query.binding.references if query.asked.periods else ():
        is_filter = found.node.find_ancestor(exp.Where) and not found.node.find_ancestor(exp.Is)
        if is_filter and (span := _span(query, found)):
            yield from ((found, span, f'"{one.text}"', one.start, one.end) for one in query.asked.periods)


def _months_shown(query: Query) -> Periods:
    if not isinstance(query.tree, exp.Select) or not query.result:
        return
    keys = groups(query.tree)
    for position, item in enumerate(query.tree.expressions):
        if item.is_star or item.unalias() not in keys or len(columns := query.references(item)) != 1:
            continue
        months = [MONTH.fullmatch(str(row[position])) for row in query.result]
        shown = {month[1] for month in months if month}
        are_years = all(month.endswith("-01") for month in shown)
        if not all(months) or are_years or not (span := _span(query, columns[0])):
            continue
        for start in sorted({span.first.replace(day=1), span.last.replace(day=1)}):
            if f"{start:%Y-%m}" in shown:
                end = (start + dt.timedelta(days=31)).replace(day=1)
                yield columns[0], span, f"{start:%Y-%m}", start, end


def _span(query: Query, found: Reference) -> Span | None:
    table = query.probe.profile(found.table) if found.table else None
    own = table.columns.get(found.column.name) if table and table.is_exact and found.column else None
    if not (table and own and own.first_day and own.last_day):
        return None
    first, last = own.first_day, own.last_day
    gap = max(LEAST_GAP, USUAL_GAPS * (last - first).days / max(table.rows or 1, 1))
    if first.day == last.day == 1:  # The first of a month may stand for all of it.
        gap = max(gap, 31)
    return Span(first, last, gap)
