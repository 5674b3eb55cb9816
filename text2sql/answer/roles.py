"""What a query does with each column of its result. Names and values alone cannot tell an age from a count."""

from functools import lru_cache
from typing import NamedTuple

from sqlglot import exp

from text2sql.sql.clauses import aggregates, groups
from text2sql.sql.parse import parse_query

ADDING = (exp.Count, exp.Sum, exp.Avg)
RANKS = (exp.Rank, exp.DenseRank, exp.RowNumber, exp.Ntile)


class Roles(NamedTuple):
    """Columns are named by their position."""

    grouped: frozenset[int] = frozenset()
    """What it groups by, and ranks."""
    added_up: frozenset[int] = frozenset()
    """Counts, sums and averages."""
    top_by: int | None = None
    """It is what the query sorts by before it takes the first rows."""
    has_subtotals: bool = False
    has_union: bool = False


def tree_of(sql: str) -> exp.Expr | None:
    """An answer has no dialect, and SQLite's takes every style of quotes."""
    return parse_query(sql, "sqlite")


@lru_cache(32)
def roles_of(sql: str, columns: tuple[str, ...]) -> Roles:
    tree = tree_of(sql)
    if not isinstance(tree, exp.Query):
        return Roles()
    is_spelt_out = len(tree.selects) == len(columns) and not tree.is_star
    items: list[exp.Expr] = tree.selects if is_spelt_out else [exp.column(name) for name in columns]
    origins = [_origin(item, tree) for item in items]
    return Roles(
        frozenset(at for at, item in enumerate(origins) if _is_grouped(item) or item.find(*RANKS)),
        frozenset(at for at, item in enumerate(origins) if item.find(*ADDING) and not item.find(*RANKS)),
        _top_by(tree, items),
        tree.find(exp.Rollup, exp.Cube, exp.GroupingSets) is not None,
        tree.find(exp.Union) is not None,
    )


def _origin(item: exp.Expr, tree: exp.Query) -> exp.Expr:
    """For a column that is only passed on, the item of the one subquery that groups and has that name."""
    if _is_grouped(item) or not isinstance(column := item.unalias(), exp.Column):
        return item
    inner = (one for select in tree.find_all(exp.Select) if groups(select) for one in select.selects)
    found = [one for one in inner if one.output_name.lower() == column.name.lower()]
    return found[0] if len(found) == 1 else item


def _is_grouped(item: exp.Expr) -> bool:
    select = item.parent
    return isinstance(select, exp.Select) and bool(groups(select)) and not (aggregates(item) or item.find(exp.Window))


def _top_by(tree: exp.Query, items: list[exp.Expr]) -> int | None:
    order = tree.args.get("order")
    if not order or not tree.args.get("limit"):
        return None
    key = order.expressions[0].this
    named = (
        at
        for at, item in enumerate(items)
        if key == item.unalias() or key.name in (str(at + 1), item.output_name or None)
    )
    return next(named, None)
