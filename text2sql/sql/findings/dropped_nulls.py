"""A filter that leaves out a value, and with it the rows that have none. Either may be meant, so it is only shown.

Before: SELECT count(*) FROM tickets WHERE state <> 'open'
After:  SELECT count(*) FROM tickets WHERE state <> 'open' OR state IS NULL
"""

from collections.abc import Iterator

from sqlglot import exp

from text2sql.sql.literals import text_filters
from text2sql.sql.query import Finding, Query


def dropped_nulls(query: Query) -> Iterator[Finding]:
    settled = [found.column for test in query.tree.find_all(exp.Is) if (found := query.stored(test.this))]
    for one in text_filters(query):
        is_negated = (
            isinstance(one.test, exp.NEQ) or one.test.args.get("negate") or isinstance(one.test.parent, exp.Not)
        )
        if not is_negated or not one.test.find_ancestor(exp.Where) or any(one.column is own for own in settled):
            continue
        table = query.probe.profile(one.table)
        if table and (own := table.columns.get(one.column.name)) and own.null_share >= 0.01:
            message = f"{one.name} is missing in {own.null_share:.0%} of rows, which the filter leaves out too."
            yield Finding(rule="dropped_nulls", message=message, is_serious=False)
