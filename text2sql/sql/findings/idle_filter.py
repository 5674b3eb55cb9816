"""A filter that every row passes. Often the unit is another, as with an amount in cents.

Before: SELECT count(*) FROM invoices WHERE cents > 50
After:  SELECT count(*) FROM invoices WHERE cents > 5000
"""

from collections.abc import Iterator
from contextlib import suppress

from sqlglot import exp

from text2sql.sql.clauses import filters
from text2sql.sql.query import Finding, Query


def idle_filter(query: Query) -> Iterator[Finding]:
    for select, _ in query.selects:
        for test in (one.unnest() for one in filters(select)):
            if reason := _is_outside_the_range(query, test) or _excludes_nothing(query, test):
                yield Finding(rule="idle_filter", message=f"{query.show(test)} removes no row: {reason}.")


def _is_outside_the_range(query: Query, test: exp.Expr) -> str | None:
    found = query.stored(test.this) if isinstance(test, exp.GT | exp.GTE | exp.LT | exp.LTE) else None
    if not (found and found.table and found.column and found.column.is_number and test.expression.is_number):
        return None
    table, bound = query.probe.profile(found.table), float(test.expression.to_py())
    own = table.columns.get(found.column.name) if table and table.is_exact else None
    if own is None or own.low is None or own.high is None or own.sentinels or bound in (0, 1):  # Those are guards.
        return None
    with suppress(ValueError):
        if bound < float(own.low) if isinstance(test, exp.GT | exp.GTE) else bound > float(own.high):
            return f"{found.column.name} runs from {own.low} to {own.high}"
    return None


def _excludes_nothing(query: Query, test: exp.Expr) -> str | None:
    """As in `city <> 'Lyon' OR city <> 'Oslo'`."""
    sides = list(test.flatten()) if isinstance(test, exp.Or) else []
    unequal = [side for side in sides if isinstance(side, exp.NEQ) and isinstance(side.expression, exp.Literal)]
    if len({query.show(side.this) for side in unequal}) == 1 and len({side.expression for side in unequal}) > 1:
        return "every value differs from one of these"
    return None
