"""The scale on which a query works out a ratio. The values cannot tell: 1.5 may be 1.5% or 150%."""

import math
from functools import lru_cache
from typing import NamedTuple

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.scope import Scope, build_scope

from text2sql.answer.roles import tree_of
from text2sql.language.english.names import PERCENTS, SHARES
from text2sql.language.words import terms

KEEP_SCALE = (
    *(exp.Alias, exp.Paren, exp.Cast, exp.Round, exp.Nullif, exp.Abs, exp.Neg),
    *(exp.Window, exp.Filter, exp.Min, exp.Max, exp.Lag, exp.Lead, exp.FirstValue),
)
COUNT = frozenset("*")


class _Term(NamedTuple):
    """`100.0 * paid / total` has the factor 100, reads data, and divides by data."""

    factor: float = 1
    reads: bool = True
    divides: bool = False
    unit: float = 1
    """The 0.01 of `cents / 100`. Unless both sides of a ratio have it, it may change the unit as well as the scale."""
    amounts: frozenset[str] = frozenset()
    """The columns that it adds up, or `*` for a count."""
    is_pure: bool = False
    """It divides like by like, so it has no unit of its own: a count by a count, or revenue by revenue."""


class Scale(NamedTuple):
    whole: float
    """1 for `paid / total`, and 100 for `100.0 * paid / total`."""
    is_pure: bool


def scale_of(column: str, sql: str) -> Scale | None:
    """None for a column that the query does not work out as a ratio, such as a stored one."""
    tree = tree_of(sql)
    try:
        scope = tree and build_scope(tree)
        term = _output(column, scope) if scope else None
    except (SqlglotError, RecursionError, ValueError):
        return None
    if not term or not term.divides or not math.isclose(term.unit, 1):
        return None
    return Scale(round(term.factor, 9), term.is_pure)


@lru_cache(256)  # Each step of a chain of subqueries may read a column several times.
def _output(name: str, scope: Scope) -> _Term | None:
    if not isinstance(scope.expression, exp.Select) or scope.outer_columns:
        return None
    items = [one for one in scope.expression.selects if one.output_name.lower() == name.lower()]
    if not items and scope.expression.is_star:
        return _column(name, "", scope)
    return _term(items[0], scope) if len(items) == 1 else None


def _column(name: str, table: str, scope: Scope) -> _Term | None:
    sources = [one for alias, (_, one) in scope.selected_sources.items() if table.lower() in ("", alias.lower())]
    for source in sources:
        if isinstance(source, Scope) and isinstance(query := source.expression, exp.Query):
            names = source.outer_columns or query.named_selects
            if name.lower() in map(str.lower, names) or (query.is_star and len(sources) == 1):
                return _output(name, source)
    has_own_scale = (PERCENTS | SHARES | {"rate"}).intersection(terms(name))
    return None if has_own_scale else _Term(amounts=frozenset([name.lower()]))


def _term(node: exp.Expr, scope: Scope) -> _Term | None:
    if isinstance(node, KEEP_SCALE):
        return _term(node.this, scope)
    if isinstance(node, exp.Literal):
        return _Term(float(node.this), reads=False) if node.is_number else None
    if isinstance(node, exp.Column):
        return _column(node.name, node.table, scope)
    if isinstance(node, exp.Count | exp.CountIf):
        return _Term(amounts=COUNT)
    if isinstance(node, exp.Subquery):
        inner_scope = next((one for one in scope.subquery_scopes if one.expression is node.unnest()), None)
        return _term(node.selects[0], inner_scope) if inner_scope and isinstance(node.this, exp.Select) else None
    if isinstance(node, exp.Predicate):
        return _Term(reads=False)
    if isinstance(node, exp.Sum | exp.Avg):
        inner = _term(node.this, scope)
        if inner and not inner.reads:  # The sum of ones and zeros counts the ones, and their average is their share.
            is_a_share = isinstance(node, exp.Avg)
            return _Term(
                inner.factor, divides=is_a_share, amounts=frozenset() if is_a_share else COUNT, is_pure=is_a_share
            )
        return inner
    if isinstance(node, exp.Mul | exp.Div | exp.SafeDivide):
        return _product(node, scope)
    return _common(_alternatives(node), scope)


def _product(node: exp.Expr, scope: Scope) -> _Term | None:
    left, right = _term(node.this, scope), _term(node.expression, scope)
    if not left or not right or not right.factor:
        return None
    reads, divides = left.reads or right.reads, left.divides or right.divides
    if isinstance(node, exp.Mul):
        term = _Term(left.factor * right.factor, reads, divides, left.unit * right.unit)
    else:
        term = _Term(left.factor / right.factor, reads, divides or right.reads, left.unit / right.unit)
    if not right.reads or (not left.reads and isinstance(node, exp.Mul)):
        data = right if right.reads else left
        term = term._replace(amounts=data.amounts, is_pure=data.is_pure)
    elif not isinstance(node, exp.Mul):
        term = term._replace(is_pure=bool(left.amounts & right.amounts))
    is_a_conversion = reads and not term.divides and 0 < term.factor < 1
    return term._replace(factor=1, unit=term.unit * term.factor) if is_a_conversion else term


def _alternatives(node: exp.Expr) -> list[exp.Expr]:
    """The parts that must be on one scale for the whole to have it."""
    if isinstance(node, exp.Add | exp.Sub):
        return [node.this, node.expression]
    if isinstance(node, exp.Coalesce):
        return [node.this, *node.expressions]
    if isinstance(node, exp.Case):
        return [*(one.args["true"] for one in node.args["ifs"]), node.args.get("default") or exp.null()]
    if isinstance(node, exp.If):
        return [node.args["true"], node.args.get("false") or exp.null()]
    return []


def _common(parts: list[exp.Expr], scope: Scope) -> _Term | None:
    """NULL and 0 are on every scale."""
    found = [_term(one, scope) for one in parts if not isinstance(one, exp.Null)]
    known = [one for one in found if one and one.factor]
    if None in found or len({(one.factor, one.unit) for one in known}) != 1:
        return None
    data = [one for one in known if one.reads]
    return known[0]._replace(
        reads=bool(data),
        divides=any(one.divides for one in data),
        amounts=frozenset(name for one in data for name in one.amounts),
        is_pure=bool(data) and all(one.is_pure for one in data),
    )
