"""Grouped by its own primary key, a table counts 1 in every group. The table to be counted is joined.

Before: SELECT name FROM customers GROUP BY id, name ORDER BY count(*) DESC
After:  SELECT name FROM customers JOIN orders ON customers.id = orders.customer_id
        GROUP BY customers.id, name ORDER BY count(*) DESC
"""

from functools import partial

from sqlglot import exp

from text2sql.sql.clauses import aggregates, conjuncts, groups
from text2sql.sql.joining import along, join_path
from text2sql.sql.keys import is_unique
from text2sql.sql.query import Faults, Query, Reading


def count_of_one(query: Query) -> Faults:
    for select, sources in query.selects:
        table = sources[0].table if len(sources) == 1 else None
        if not table or query.lost or not is_unique(table, (key.name for key in groups(select))):
            continue
        counts = [one for one in aggregates(select) if isinstance(one, exp.Count) and isinstance(one.this, exp.Star)]
        if not counts or len(counts) < len(aggregates(select)) or not _ranks(select):
            continue
        yield [
            Reading(
                f"Each group is one row of {table.name}, so every count was 1. "
                f"Its rows in {link.end.name} are counted, joined on {along((link,))}.",
                partial(join_path, query, select, sources[0], (link,)),
            )
            for link in query.keys.links(table)
            if link.multiplies and link.end is not table
        ]


def _ranks(select: exp.Select) -> bool:
    """Whether the count orders or picks the groups. A test for more than one is a search for duplicates."""
    tests = conjuncts(select.args.get("having"))
    limits = [(type(test), test.text("expression")) for test in tests]
    if any(limit in ((exp.GT, "1"), (exp.NEQ, "1"), (exp.GTE, "2")) for limit in limits):
        return False
    order, named = select.args.get("order"), {item.alias.lower() for item in select.expressions if aggregates(item)}
    keys = [one.this for one in order.expressions] if order else []
    return bool(tests) or any(aggregates(key) or key.name.lower() in named for key in keys)
