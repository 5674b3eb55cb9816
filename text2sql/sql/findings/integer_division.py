"""A division of two integers, whose remainder SQLite, PostgreSQL and others drop.

Before: SELECT sum(quantity) / count(*) FROM items
After:  SELECT sum(quantity) * 1.0 / count(*) FROM items
"""

from collections.abc import Iterator

from sqlglot import exp

from text2sql.sql.clauses import groups
from text2sql.sql.division import drops_remainders
from text2sql.sql.query import Finding, Query


def integer_division(query: Query) -> Iterator[Finding]:
    for division in query.tree.find_all(exp.Div) if drops_remainders(query.dialect) else ():
        if _is_integer(query, division.this) and _is_integer(query, division.expression) and not _is_meant(division):
            yield Finding(
                rule="integer_division",
                message=f"{query.show(division)} divides two integers, so the remainder is dropped. "
                "Multiply the first by 1.0.",
            )


def _is_meant(division: exp.Div) -> bool:
    """As in `year / 10 * 10`, or the quarter `(month + 2) / 3`; beside its remainder; or as a position."""
    operands = (division.this.unnest(), division.expression)
    if any((one.this.unnest(), one.expression) == operands for one in division.root().find_all(exp.Mod)):
        return True
    outer = division.parent
    while isinstance(outer, exp.Paren):
        outer = outer.parent
    if isinstance(outer, exp.Mul) and division.expression in (outer.this, outer.expression):
        return True
    if isinstance(outer, exp.In | exp.EQ | exp.Between | exp.Substring | exp.Mod) and division.expression.is_int:
        return True  # As in `position IN ((n + 1) / 2, (n + 2) / 2)`, which finds a median.
    is_cut = isinstance(outer, exp.Floor) or (
        isinstance(outer, exp.Cast) and outer.to.is_type(*exp.DataType.INTEGER_TYPES)
    )
    select = division.parent_select
    is_bucket = (
        (select and any(one == division for key in groups(select) for one in key.walk()))
        or division.find_ancestor(exp.Group, exp.Limit, exp.Offset)
        or division.find(exp.TimeToStr)
    )
    return is_cut or bool(is_bucket and division.expression.is_int)


def _is_integer(query: Query, node: exp.Expr | None) -> bool:
    match node:
        case exp.Count() | exp.Length() | exp.Predicate() | exp.Null():
            return True
        case exp.Literal():
            return node.is_int
        case exp.Cast():
            return node.to.is_type(*exp.DataType.INTEGER_TYPES)
        case exp.Sum() if query.dialect == "postgres" and _is_bigint(query, node.this):
            return False  # Its sum is numeric.
        case exp.Paren() | exp.Neg() | exp.Sum() | exp.Min() | exp.Max() | exp.Abs() | exp.Nullif() | exp.Alias():
            return _is_integer(query, node.this)
        case exp.Subquery() | exp.Window() | exp.Filter():
            return _is_integer(query, node.this)
        case exp.Add() | exp.Sub() | exp.Mul() | exp.Div():
            return _is_integer(query, node.this) and _is_integer(query, node.expression)
        case exp.Coalesce():
            return all(_is_integer(query, one) for one in (node.this, *node.expressions))
        case exp.Select():
            return _is_integer(query, node.expressions[0])
        case exp.Case() | exp.If():
            ends = [one.args.get("true") for one in node.args.get("ifs") or [node]]
            last = node.args.get("default") or node.args.get("false") or exp.Null()
            return all(_is_integer(query, one) for one in (*ends, last))
    found = query.reference(node)
    if found and found.source and isinstance(inner := query.body_of(found.source), exp.Select):
        return any(
            item.alias_or_name.lower() == found.node.name.lower() and _is_integer(query, item)
            for item in inner.expressions
        )
    return bool(found and found.column and found.column.is_integer)


def _is_bigint(query: Query, node: exp.Expr) -> bool:
    found = query.stored(node)
    is_stored = bool(found and found.column and found.column.type.lower() == "bigint")
    return is_stored or (isinstance(node, exp.Cast) and node.is_type("bigint"))
