"""The parts of one SELECT, without those of its subqueries."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from sqlglot import exp

E = TypeVar("E", bound=exp.Expr)

COMPARISONS = (exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE)


def own(inside: exp.Expr | None, *kinds: type[E]) -> list[E]:
    if inside is None:
        return []
    nodes = inside.dfs(prune=lambda node: node is not inside and isinstance(node, exp.Query))
    return [node for node in nodes if isinstance(node, kinds)]


def is_aggregate(node: exp.Expr) -> bool:
    """A window is none, and neither is SQLite's max(a, b)."""
    is_total = isinstance(node, exp.Anonymous) and node.name.lower() == "total"
    if not (is_total or isinstance(node, exp.AggFunc)) or (isinstance(node, exp.Min | exp.Max) and node.expressions):
        return False
    while isinstance(node.parent, exp.Filter | exp.IgnoreNulls | exp.WithinGroup):
        node = node.parent
    return not (isinstance(node.parent, exp.Window) and node.arg_key == "this")


def aggregates(inside: exp.Expr | None) -> list[exp.Func]:
    return [node for node in own(inside, exp.Func) if is_aggregate(node)]


def bare_columns(inside: exp.Expr) -> list[exp.Column]:
    """Those outside any aggregate."""
    nodes = inside.dfs(prune=lambda node: is_aggregate(node) or isinstance(node, exp.Query | exp.Filter))
    return [node for node in nodes if isinstance(node, exp.Column) and not node.is_star]


def is_a_cast(node: exp.Expr) -> bool:
    """As `DATE '2025-03-01'` and `date(day)` are. `date(day, '-1 month')` is none."""
    return isinstance(node, exp.Cast) or (isinstance(node, exp.Date) and len(list(node.iter_expressions())) == 1)


def conjuncts(condition: exp.Expr | None) -> list[exp.Expr]:
    found, left = [], [condition] if condition else []
    while left:
        node = left.pop()
        if isinstance(node, exp.Where | exp.Having) or (isinstance(node, exp.Paren) and isinstance(node.this, exp.And)):
            left.append(node.this)
        elif isinstance(node, exp.And):
            left += [node.expression, node.this]
        else:
            found.append(node)
    return found


def filters(select: exp.Select) -> list[exp.Expr]:
    return conjuncts(select.args.get("where"))


def set_filters(select: exp.Select, conditions: Iterable[exp.Expr]) -> None:
    kept = list(conditions)
    select.set("where", exp.Where(this=exp.and_(*kept)) if kept else None)


def joins(select: exp.Select) -> list[exp.Join]:
    return select.args.get("joins") or []


def equalities(select: exp.Select) -> Iterator[exp.EQ]:
    """Each `column = column` that ON or WHERE requires."""
    for condition in [*(one for join in joins(select) for one in conjuncts(join.args.get("on"))), *filters(select)]:
        test = condition.unnest()
        if isinstance(test, exp.EQ) and isinstance(test.this, exp.Column) and isinstance(test.expression, exp.Column):
            yield test


def groups(select: exp.Select) -> list[exp.Expr]:
    """What it groups by, with positions and aliases looked up."""
    found = []
    named = {item.alias.lower(): item.this for item in select.expressions if isinstance(item, exp.Alias)}
    group = select.args.get("group")
    if group and group.args.get("all"):
        return [item.unalias() for item in select.expressions if not aggregates(item)]
    for key in group.expressions if group else ():
        if key.is_int and 0 < int(key.to_py()) <= len(select.expressions):
            key = select.expressions[int(key.to_py()) - 1].unalias()
        found.append(named.get(key.name.lower(), key) if isinstance(key, exp.Column) and not key.table else key)
    return found


def rows_of(select: exp.Select, *items: exp.Expr, where: Iterable[exp.Expr] | None = None) -> exp.Select:
    """A new SELECT of `items` from the same rows, or from those that `where` leaves."""
    probe = exp.Select(expressions=[item.copy() for item in items] or [exp.Literal.number(1)])
    if source := select.args.get("from_"):
        probe.set("from_", source.copy())
    probe.set("joins", [join.copy() for join in joins(select)] or None)
    set_filters(probe, filters(select) if where is None else where)
    return probe


def other_side(node: exp.Expr) -> exp.Expr | None:
    """What `node` is compared with."""
    parent = node.parent
    if isinstance(parent, exp.In) and node.arg_key == "this":
        return parent.args.get("query") or next(iter(parent.expressions), None)
    if isinstance(parent, (*COMPARISONS, exp.Like, exp.ILike)):
        return parent.right if node.arg_key == "this" else parent.left
    return None
