"""No rows, with the filter that removed the last of them. That is often the true answer.

Before: SELECT id FROM orders WHERE city = 'Lyon' AND total > 999
After:  SELECT id FROM orders WHERE city = 'Lyon' AND total > 9
"""

from collections.abc import Iterator

from sqlglot import exp

from text2sql.sql.clauses import aggregates, filters, rows_of
from text2sql.sql.query import Finding, Query

MAX_FILTERS = 12


def empty_result(query: Query) -> Iterator[Finding]:
    select, rows = query.tree, query.result
    if rows is None:
        return
    is_total = isinstance(select, exp.Select) and aggregates(select) and not select.args.get("group")
    if rows and not (is_total and not any(rows[0])):
        return
    cause = _cause(query, select) if isinstance(select, exp.Select) else None
    if cause or not rows:
        yield Finding(rule="empty_result", message=cause or "The result is empty.")


def _cause(query: Query, select: exp.Select) -> str | None:
    tests = filters(select)[:MAX_FILTERS]

    def is_empty(where: list[exp.Expr]) -> bool:
        return query.rows(rows_of(select, where=where).limit(1)) == ()

    if not is_empty(filters(select)):
        having = select.args.get("having")
        return (
            f"The result is empty: no group meets {query.show(having.this)}." if having and not query.result else None
        )
    if is_empty([]):
        return f"The result is empty: {'the join matches' if select.args.get('joins') else 'the table has'} no rows."
    if alone := next((test for test in tests if is_empty([test])), None):
        return f"The result is empty: no row has {query.show(alone)}."
    last = next((test for count, test in enumerate(tests, 1) if is_empty(tests[:count])), None)
    return f"The result is empty: no row that meets the earlier filters has {query.show(last)}." if last else None
