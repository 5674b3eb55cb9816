"""A LIMIT that keeps some rows and drops others that rank the same.

It is only shown: right queries cut ties as often as wrong ones do, and the reader should hear of it either way.

Before: SELECT city FROM orders GROUP BY city ORDER BY count(*) DESC LIMIT 1
After:  SELECT city FROM orders GROUP BY city QUALIFY rank() OVER (ORDER BY count(*) DESC) = 1
"""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlglot import exp

from text2sql.sql.probe import Rows
from text2sql.sql.query import Finding, Query

MOST_KEPT = 100
LOOKED_PAST = 20


@dataclass(frozen=True)
class Ranking:
    """The rows that a SELECT with ORDER BY and LIMIT keeps, and the next few. Each ends with what it is ordered by."""

    keys: list[exp.Expr]
    kept: Rows
    dropped: Rows


def cut_tie(query: Query) -> Iterator[Finding]:
    for ranking in rankings(query):
        size, last = len(ranking.keys), ranking.kept[-1]
        tied = [row for row in ranking.dropped if row[-size:] == last[-size:]]
        if any(row != last for row in tied) and last[-size] is not None:
            count = f"{len(tied)} or more" if len(tied) == LOOKED_PAST else str(len(tied))
            value = f"{query.show(ranking.keys[0])} = {last[-size]}"
            message = f"LIMIT cuts a tie: {count} of the rows left out also have {value}."
            yield Finding(rule="cut_tie", message=message, is_serious=False)


def rankings(query: Query) -> Iterator[Ranking]:
    for select, sources in query.selects:
        order, limit = select.args.get("order"), select.args.get("limit")
        if not (order and isinstance(limit, exp.Limit) and limit.expression.is_int):
            continue
        count = int(limit.expression.to_py())
        is_correlated = any(
            one.source not in sources for one in query.references(select) if one.select is select and one.source
        )
        if not 0 < count <= MOST_KEPT or is_correlated or not _has_plain_keys(select, order):
            continue
        if select is query.tree and query.result is not None and not query.result:
            continue
        keys = [_resolved(one.this, select, query) for one in order.expressions]
        named = (key.copy().as_(f"ranked_by_{number}") for number, key in enumerate(keys))
        if rows := query.rows(select.select(*named).limit(count + LOOKED_PAST), count + LOOKED_PAST):
            yield Ranking(keys, rows[:count], rows[count:])


def _resolved(key: exp.Expr, select: exp.Select, query: Query) -> exp.Expr:
    """With a position or the aliases in it looked up."""
    if key.is_int and 0 < int(key.to_py()) <= len(select.expressions):
        item: exp.Expr = select.expressions[int(key.to_py()) - 1]
        return item.unalias()
    named: dict[str, exp.Expr] = {one.alias.lower(): one.this for one in select.expressions if one.alias}
    if isinstance(key, exp.Column) and not key.table:
        return named.get(key.name.lower(), key)
    aliases = {one.node.name.lower() for one in query.references(key) if not one.source} & named.keys()

    def looked_up(node: exp.Expr) -> exp.Expr:
        is_alias = isinstance(node, exp.Column) and not node.table and node.name.lower() in aliases
        return exp.paren(named[node.name.lower()]) if is_alias else node

    return key.transform(looked_up)


def _has_plain_keys(select: exp.Select, order: exp.Order) -> bool:
    """Not a position among the columns of `*`, nor DuckDB's ORDER BY ALL, nor chance."""
    keys = [one.this for one in order.expressions]
    is_by_position = select.is_star and any(key.is_int for key in keys)
    return not (is_by_position or order.find(exp.Rand) or any(isinstance(key, exp.Var) for key in keys))
