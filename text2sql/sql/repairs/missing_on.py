"""A table that is joined with no condition gets the key that ties it to the others.

Before: SELECT name, total FROM orders JOIN customers
After:  SELECT name, total FROM orders JOIN customers ON orders.customer_id = customers.id
"""

import re
from functools import partial

from sqlglot import exp

from text2sql.sql.bind import Source
from text2sql.sql.clauses import conjuncts, filters, joins
from text2sql.sql.joining import along, condition, join_path, source_of
from text2sql.sql.keys import Path
from text2sql.sql.query import Faults, Query, Reading

PRODUCT = re.compile(r"(?i)\bcross\b|\bon\s+\(?(true|1)\b")


def missing_on(query: Query) -> Faults:
    # sqlglot reads a comma as CROSS JOIN, so only the text can tell that a product was asked for.
    if PRODUCT.search(query.sql) or query.lost:
        return
    for select, sources in query.selects:
        if len(sources) != len(joins(select)) + 1 or len(sources) < 2:
            continue
        if _is_a_grid(select):
            continue
        if any(join.method or join.args.get("using") or join.side for join in joins(select)):
            continue
        tests = [*filters(select), *(one for join in joins(select) for one in conjuncts(join.args.get("on")))]
        tests += [test for item in select.expressions for test in item.find_all(exp.Predicate)]
        ties = [query.sources_in(test) for test in tests]
        reached = {sources[0]}
        for _ in ties:
            reached = reached.union(*(tie for tie in ties if tie & reached))
        for position, source in enumerate(sources):
            join, earlier = source.node.parent, [one for one in sources[:position] if one in reached]
            if source in reached or not source.table or not isinstance(join, exp.Join):
                continue
            paths = query.keys.paths((one.table for one in earlier if one.table), lambda table: table is source.table)  # noqa: B023
            yield [
                Reading(
                    f"Nothing tied {source.table.name} to the other tables. It joins on {along(path)}.",
                    partial(_tie, query, select, join, source_of(path[0].start, earlier), path, source),
                )
                for path in paths
                if len(path) == 1 or join.kind != "CROSS"
            ]


def _is_a_grid(select: exp.Select) -> bool:
    """A product with a comma, in a CTE or a subquery, is the usual way to list every pair."""
    is_inner = select.find_ancestor(exp.CTE, exp.From, exp.Join) is not None
    return is_inner and all(join.kind == "CROSS" or not join.args.get("on") for join in joins(select))


def _tie(query: Query, select: exp.Select, join: exp.Join, start: Source, path: Path, end: Source) -> None:
    key = condition(path[-1], join_path(query, select, start, path[:-1], before=join), end)
    join.set("on", exp.and_(key, *(one for one in conjuncts(join.args.get("on")) if one != exp.true())))
    join.set("kind", None)
