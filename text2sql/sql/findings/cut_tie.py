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
        if not 0 < count <= MOST_KEPT or is_correlated or order.find(exp.Rand):
            continue
        if select is query.tree and query.result is not None and not query.result:
            continue
        keys = [_resolved(one.this, select) for one in order.expressions]
        named = (key.copy().as_(f"ranked_by_{number}") for number, key in enumerate(keys))
        if rows := query.rows(select.select(*named).limit(count + LOOKED_PAST), count + LOOKED_PAST):
            yield Ranking(keys, rows[:count], rows[count:])


def _resolved(key: exp.Expr, select: exp.Select) -> exp.Expr:
    """With a position or an alias looked up."""
    if key.is_int and 0 < int(key.to_py()) <= len(select.expressions):
        key = select.expressions[int(key.to_py()) - 1].unalias()
    named = {item.alias.lower(): item.this for item in select.expressions if isinstance(item, exp.Alias)}
    return named.get(key.name.lower(), key) if isinstance(key, exp.Column) and not key.table else key
