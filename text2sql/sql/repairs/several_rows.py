"""Compared with a subquery of several values, SQLite takes the first and says nothing. `=` becomes IN.

Before: SELECT id FROM orders WHERE customer_id = (SELECT id FROM customers)
After:  SELECT id FROM orders WHERE customer_id IN (SELECT id FROM customers)
"""

from functools import partial

from sqlglot import exp

from text2sql.sql.clauses import aggregates
from text2sql.sql.query import Faults, Query, Reading


def several_rows(query: Query) -> Faults:
    for test in query.tree.find_all(exp.EQ, exp.NEQ):
        inner = test.expression.this if isinstance(test.expression, exp.Subquery) else None
        if not isinstance(inner, exp.Select) or inner.args.get("order") or inner.args.get("limit"):
            continue
        if (
            len(inner.expressions) == 1
            and not aggregates(inner.expressions[0])
            and len(query.rows(inner.distinct(), 2) or ()) > 1
        ):
            member = test.this.isin(query=inner)
            message = f"The subquery after {query.show(test.this)} has several values, so all are used, with IN."
            yield [
                Reading(message, partial(test.replace, exp.Not(this=member) if isinstance(test, exp.NEQ) else member))
            ]
