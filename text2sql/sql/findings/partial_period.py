"""A period of the question that the data covers only in part. No query can mend that, so it is only shown.

For "How many orders came in 2024?", where the orders begin in June:

Before: SELECT count(*) FROM orders WHERE placed_at >= '2024-01-01' AND placed_at < '2025-01-01'
After:  the same, with a warning that says where the data begins and ends
"""

import datetime as dt
from collections.abc import Iterator

from sqlglot import exp

from text2sql.sql.query import Finding, Query

LEAST_GAP = 3
USUAL_GAPS = 10
"""A gap at an end counts if it is so many times the mean gap between rows."""


def partial_period(query: Query) -> Iterator[Finding]:
    today = query.asked.today or dt.date.today()
    for found in query.binding.references if query.asked.periods else ():
        table = query.probe.profile(found.table) if found.table and found.node.find_ancestor(exp.Where) else None
        own = table.columns.get(found.column.name) if table and table.is_exact and found.column else None
        if not (table and own and own.first_day and own.last_day) or found.node.find_ancestor(exp.Is):
            continue
        first, last = own.first_day, own.last_day
        gap = max(LEAST_GAP, USUAL_GAPS * (last - first).days / max(table.rows or 1, 1))
        if first.day == last.day == 1:  # The first of a month may stand for all of it.
            gap = max(gap, 31)
        for period in query.asked.periods:
            starts_late = period.start and period.end and (first - period.start).days > gap
            ends_early = period.start and (min(period.end or today, today) - last).days > gap
            if starts_late or ends_early:
                covered = f"{found.node.name} runs from {first} to {last}"
                message = f'The data does not cover all of "{period.text}": {covered}.'
                yield Finding(rule="partial_period", message=message, is_serious=False)
