"""Text that its column does not hold, with nothing like it there. It may be stored under another name, or never occur.

Before: SELECT title FROM films WHERE genre IN ('Science Fiction', 'Children')
After:  SELECT title FROM films WHERE genre IN ('Sci-Fi', 'Children')
"""

from collections.abc import Iterator
from itertools import islice

from text2sql.sql.describe import literal
from text2sql.sql.findings.unknown_value import MAX_FILTERS, close_values
from text2sql.sql.literals import TextFilter, holds, text_filters
from text2sql.sql.probe import loosely
from text2sql.sql.query import Finding, Query

MOST_LISTED = 30
MAX_LENGTH = 60


def absent_value(query: Query) -> Iterator[Finding]:
    for one in islice(text_filters(query), 3 * MAX_FILTERS):
        if not any(map(str.isalpha, one.text)) or not (one.column.is_text or not one.column.type):
            continue
        is_held = holds(query, one.table, one.column, one.text)
        if is_held is None and (message := _from_sample(query, one)):
            yield Finding(rule="absent_value", message=message)
        elif is_held is False and not close_values(query, one):
            yield Finding(
                rule="absent_value", message=f"{one.name} does not hold {literal(one.text)}. {_held(query, one)}"
            )


def _from_sample(query: Query, one: TextFilter) -> str | None:
    """For a table that is too large to search."""
    sampled = query.probe.profiled_texts(one.table, one.column)
    if alike := [text for text in sampled if loosely(text) == loosely(one.text)]:
        return f"A sample of {one.name} has {', '.join(map(literal, alike))}, and no {literal(one.text)}."
    return None


def _held(query: Query, one: TextFilter) -> str:
    values = sorted(value for same in (query.probe.values(one.table, one.column) or {}).values() for value in same)
    if not values:
        return "The value may never occur."
    shown = ", ".join(
        literal(value[:MAX_LENGTH]) for value in values[: MOST_LISTED if len(values) <= MOST_LISTED else 5]
    )
    listed = f"Its values are {shown}." if len(values) <= MOST_LISTED else f"It has {len(values):,}, such as {shown}."
    return f"{listed} If none means the same, the query is right."
