"""In an aggregate of an aggregate, the inner one becomes a subquery.

Before: SELECT max(count(*)) FROM orders GROUP BY city
After:  SELECT max(amount) FROM (SELECT count(*) AS amount FROM orders GROUP BY city) AS grouped
"""

from functools import partial

from sqlglot import exp

from text2sql.sql.clauses import aggregates
from text2sql.sql.query import Faults, Query, Reading


def nested_aggregate(query: Query) -> Faults:
    for select, _ in query.selects if query.rejection else ():
        outer = select.expressions[0].unalias() if len(select.expressions) == 1 else None
        if select.args.get("group") and isinstance(outer, exp.AggFunc) and aggregates(outer.this):
            message = f"{query.show(outer)} nests two aggregates, so the inner one became a subquery."
            yield [Reading(message, partial(_unnest, select, outer))]


def _unnest(select: exp.Select, outer: exp.AggFunc) -> None:
    inner = exp.Select(expressions=[outer.this.as_("amount")])
    for clause in ("from_", "joins", "where", "group", "having"):
        inner.set(clause, select.args.get(clause))
        select.set(clause, None)
    outer.set("this", exp.column("amount"))
    select.from_(inner.subquery("grouped"), copy=False)
