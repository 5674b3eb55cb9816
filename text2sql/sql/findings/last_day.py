"""A filter that ends at a date, on a column of times: all of that day after midnight is lost.

Before: SELECT id FROM orders WHERE placed_at <= '2024-01-31'
After:  SELECT id FROM orders WHERE placed_at < '2024-02-01'
"""

import datetime as dt
from collections.abc import Iterator

from sqlglot import exp

from text2sql.sql.describe import exact
from text2sql.sql.query import Finding, Query


def last_day(query: Query) -> Iterator[Finding]:
    for test in query.tree.find_all(exp.Between, exp.LTE, exp.GTE, exp.EQ):
        column, end = test.this, test.args["high"] if isinstance(test, exp.Between) else test.expression
        if isinstance(test, exp.GTE):
            column, end = end, column
        found, day = query.stored(column), _day(query.text(end.this if isinstance(end, exp.Cast) else end))
        if not (found and found.table and found.column and day):
            continue
        if found.column.type.upper() == "DATE" and query.dialect not in ("sqlite", "oracle"):
            continue  # It can hold no time.
        name, table = exact(found.column), exact(found.table)
        after = day + dt.timedelta(days=1)
        loses_rows = query.look(f"SELECT 1 FROM {table} WHERE {name} > '{day}' AND {name} < '{after}' LIMIT 1")
        first = query.look(f"SELECT CAST({name} AS TEXT) FROM {table} WHERE {name} IS NOT NULL LIMIT 1")
        if loses_rows or (first and ":" in first[0][0]):
            start = f">= '{day}' AND {query.show(column)} " if isinstance(test, exp.EQ) else ""
            yield Finding(
                rule="last_day",
                message=f"{query.show(test)} loses the rest of {day}, because {found.column.name} holds times. "
                f"Use {query.show(column)} {start}< '{after}'.",
                is_serious=bool(loses_rows),
            )


def _day(text: str | None) -> dt.date | None:
    try:
        day = dt.date.fromisoformat(text or "")
    except ValueError:
        return None
    return day if str(day) == text and day < dt.date.max else None
