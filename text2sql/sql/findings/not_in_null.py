"""NOT IN over values that include NULL, which is true for no row.

Before: SELECT name FROM customers WHERE id NOT IN (SELECT customer_id FROM orders)
After:  SELECT name FROM customers WHERE id NOT IN (SELECT customer_id FROM orders WHERE customer_id IS NOT NULL)
"""

from collections.abc import Iterator

from sqlglot import exp

from text2sql.sql.query import Finding, Query


def not_in_null(query: Query) -> Iterator[Finding]:
    for test in query.tree.find_all(exp.In):
        outer = test.parent.parent if isinstance(test.parent, exp.Paren) else test.parent
        if not isinstance(outer, exp.Not):
            continue
        has_null = any(isinstance(item, exp.Null) for item in test.expressions)
        if inner := test.args.get("query"):
            listed = exp.select("1 AS one").from_("listed").where("item IS NULL").limit(1)
            listed = listed.with_("listed(item)", as_=inner.unnest().copy())
            has_null = bool(query.rows(exp.select("1").from_(listed.subquery("found"))))
        if has_null:
            yield Finding(
                rule="not_in_null",
                message=f"{query.show(test.this)} NOT IN (...) is true for no row, because the list holds NULL. "
                "Leave the NULLs out with IS NOT NULL, or use NOT EXISTS.",
            )
