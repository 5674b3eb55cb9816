"""A filter that every row passes. Often the unit is another, as with an amount in cents.

Before: SELECT count(*) FROM invoices WHERE cents > 50
After:  SELECT count(*) FROM invoices WHERE cents > 5000
"""

from collections.abc import Iterator
from contextlib import suppress

from sqlglot import exp

from text2sql.sql.clauses import filters
from text2sql.sql.query import Finding, Query

FAR = 5
"""A bound that is so many times off suggests another unit."""


def idle_filter(query: Query) -> Iterator[Finding]:
    for select, _ in query.selects:
        for test in (one.unnest() for one in filters(select)):
            if _excludes_nothing(query, test):
                message = f"{query.show(test)} removes no row: every value differs from one of these."
                yield Finding(rule="idle_filter", message=message)
            elif ends := _range_within(query, test):
                bound = abs(float(test.expression.to_py()))
                is_far = all(abs(end) >= FAR * bound or bound >= FAR * abs(end) for end in ends)
                message = f"{query.show(test)} removes no row: the values run from {ends[0]:g} to {ends[1]:g}."
                yield Finding(rule="idle_filter", message=message, is_serious=is_far)


def _range_within(query: Query, test: exp.Expr) -> tuple[float, float] | None:
    """The least and the greatest value of a column, if both pass the test."""
    found = query.stored(test.this) if isinstance(test, exp.GT | exp.GTE | exp.LT | exp.LTE) else None
    if not (found and found.table and found.column and found.column.is_number and test.expression.is_number):
        return None
    table, bound = query.probe.profile(found.table), float(test.expression.to_py())
    own = table.columns.get(found.column.name) if table and table.is_exact else None
    if (
        own is None or own.low is None or own.high is None or own.sentinels or (bound <= 0 or bound == 1)
    ):  # Those are guards.
        return None
    with suppress(ValueError):
        if bound < float(own.low) if isinstance(test, exp.GT | exp.GTE) else bound > float(own.high):
            return float(own.low), float(own.high)
    return None


def _excludes_nothing(query: Query, test: exp.Expr) -> bool:
    """As in `city <> 'Lyon' OR city <> 'Oslo'`."""
    sides = list(test.flatten()) if isinstance(test, exp.Or) else []
    unequal = [side for side in sides if isinstance(side, exp.NEQ) and isinstance(side.expression, exp.Literal)]
    return len({query.show(side.this) for side in unequal}) == 1 and len({side.expression for side in unequal}) > 1
