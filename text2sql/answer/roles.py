"""What a query does with each column of its result. Names and values alone cannot tell an age from a count."""

from functools import lru_cache
from typing import NamedTuple

from sqlglot import exp

from text2sql.sql.clauses import aggregates, groups
from text2sql.sql.parse import parse_query

ADDING = (exp.Count, exp.Sum, exp.Avg, exp.Median, exp.PercentileCont, exp.PercentileDisc, exp.Quantile, exp.Stddev)
RANKS = (exp.Rank, exp.DenseRank, exp.RowNumber, exp.Ntile)


class Roles(NamedTuple):
    """Columns are named by their position."""

    grouped: frozenset[int] = frozenset()
    ranks: frozenset[int] = frozenset()
    added_up: frozenset[int] = frozenset()
    """Counts, sums, averages and their kin."""
    sorted_by: int | None = None
    is_descending: bool = False
    has_limit: bool = False
    has_subtotals: bool = False
    extra_rows: frozenset[str] = frozenset()
    """The labels of single rows that a UNION adds to a grouped result, such as 'Total'."""
    origins: tuple[exp.Expr, ...] = ()
    """The item that works out each column."""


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
    added_rows = _added_rows(tree)
    return Roles(
        frozenset(at for at, item in enumerate(origins) if _is_grouped(item)),
        frozenset(at for at, item in enumerate(origins) if item.find(*RANKS)),
        frozenset(at for at, item in enumerate(origins) if item.find(*ADDING) and not item.find(*RANKS)),
        _sorted_by(tree, items),
        bool((order := tree.args.get("order")) and order.expressions[0].args.get("desc")),
        bool(tree.args.get("limit")),
        tree.find(exp.Rollup, exp.Cube, exp.GroupingSets) is not None or [] in added_rows,
        frozenset(text for row in added_rows for text in row),
        tuple(origins),
    )


def _origin(item: exp.Expr, tree: exp.Query) -> exp.Expr:
    """For a column that is only passed on, the item of the one subquery that groups by it or works it out."""
    if _is_grouped(item) or not isinstance(column := item.unalias(), exp.Column):
        return item
    inner = (one for select in tree.find_all(exp.Select) for one in select.selects)
    named = (one for one in inner if one.output_name.lower() == column.name.lower())
    found = [one for one in named if _is_grouped(one) or not isinstance(one.unalias(), exp.Column)]
    return found[0] if len(found) == 1 else item


def _added_rows(tree: exp.Query) -> list[list[str]]:
    """The texts of each single row that a UNION adds to many."""
    sides = (side.unnest() for union in tree.find_all(exp.Union) for side in (union.left, union.right))
    selects = [side for side in sides if isinstance(side, exp.Select)]
    single = [
        one for one in selects if not groups(one) and (any(map(aggregates, one.selects)) or not one.args.get("from_"))
    ]
    values = ([item.unalias() for item in one.selects] for one in single if len(single) < len(selects))
    return [[one.name for one in row if (one.this if isinstance(one, exp.Cast) else one).is_string] for row in values]


def _is_grouped(item: exp.Expr) -> bool:
    """`revenue - cost` is not, where those are the aliases of two sums."""
    select = item.parent
    if not isinstance(select, exp.Select) or not groups(select) or aggregates(item) or item.find(exp.Window):
        return False
    sums = {one.alias.lower() for one in select.selects if aggregates(one)}
    reads_a_sum = any(not one.table and one.name.lower() in sums for one in item.find_all(exp.Column))
    return item.unalias() in groups(select) or not (reads_a_sum or item.find(exp.Subquery))


def _sorted_by(tree: exp.Query, items: list[exp.Expr]) -> int | None:
    order = tree.args.get("order")
    if not order:
        return None
    key = order.expressions[0].this
    named = (
        at
        for at, item in enumerate(items)
        if key == item.unalias() or key.name in (str(at + 1), item.output_name or None)
    )
    return next(named, None)
