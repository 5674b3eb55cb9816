"""A list in which a join makes the same row appear several times. No number is wrong, so it is only shown.

Before: SELECT name FROM customers AS c JOIN orders AS o ON o.customer_id = c.id WHERE total > 5
After:  SELECT name FROM customers WHERE id IN (SELECT customer_id FROM orders WHERE total > 5)
"""

from collections.abc import Iterator

from sqlglot import exp

from text2sql.sql.clauses import aggregates, groups
from text2sql.sql.findings.fan_out import repeats
from text2sql.sql.query import Finding, Query

NOTABLE = 0.1


def repeated_rows(query: Query) -> Iterator[Finding]:
    select, rows = query.tree, query.result
    if not rows or not isinstance(select, exp.Select) or aggregates(select) or groups(select):
        return
    different = len(set(map(repr, rows)))
    shown = list({source for item in select.expressions for source in query.sources_in(item)})
    if shown and len(rows) - different >= max(NOTABLE * len(rows), 1) and repeats(query, select, shown):
        message = f"The join repeats rows: of {len(rows):,} in the result, {different:,} are different."
        yield Finding(rule="repeated_rows", message=message, is_serious=False)
