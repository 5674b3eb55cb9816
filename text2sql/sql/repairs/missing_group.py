"""A query that orders or tests by an aggregate, and groups nothing, is grouped by what it selects.

Before: SELECT city FROM orders ORDER BY count(*) DESC
After:  SELECT city FROM orders GROUP BY city ORDER BY count(*) DESC
"""

from functools import partial

from sqlglot import exp

from text2sql.sql.clauses import aggregates, bare_columns
from text2sql.sql.query import Faults, Query, Reading


def missing_group(query: Query) -> Faults:
    for select, _ in query.selects if query.rejection and not query.lost else ():
        used = [*aggregates(select.args.get("order")), *aggregates(select.args.get("having"))]
        keys = [item.unalias() for item in select.expressions if bare_columns(item) and not aggregates(item)]
        if used and keys and not select.args.get("group") and not select.is_star:
            message = f"{query.show(used[0])} needs groups, so the query groups by {', '.join(map(query.show, keys))}."
            yield [Reading(message, partial(select.set, "group", exp.Group(expressions=[key.copy() for key in keys])))]
