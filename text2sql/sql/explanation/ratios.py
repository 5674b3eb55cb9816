"""The usual ways to write a change or a share, which read badly one operator at a time.

100.0 * (revenue - earlier) / nullif(earlier, 0)    is the change from earlier to revenue, in per cent
revenue / earlier - 1                               is the same, as a fraction
100.0 * paid / total                                is paid in per cent of total
"""

from typing import NamedTuple

from sqlglot import exp


class Ratio(NamedTuple):
    part: exp.Expr
    base: exp.Expr
    is_change: bool = False
    is_percent: bool = False


def ratio_in(node: exp.Expr) -> Ratio | None:
    node = _bare(node)
    if hundredth := _without_factor(node, 100):
        inner = ratio_in(hundredth)
        return inner._replace(is_percent=True) if inner and not inner.is_percent else None
    if isinstance(node, exp.Sub) and _is(node.expression, 1):
        inner = ratio_in(node.this)
        return inner._replace(is_change=True) if inner and not inner.is_change and not inner.is_percent else None
    if not isinstance(node, exp.Div):
        return None
    part, base = _bare(node.this), _bare(node.expression)
    if isinstance(base, exp.Nullif) and _is(base.expression, 0):
        base = _bare(base.this)
    if base.is_number:
        return None
    hundredth = _without_factor(part, 100)
    part = _bare(hundredth or part)
    if isinstance(part, exp.Sub) and _bare(part.expression) == base:
        return Ratio(part.this, base, is_change=True, is_percent=bool(hundredth))
    return Ratio(part, base, is_percent=bool(hundredth))


def _bare(node: exp.Expr) -> exp.Expr:
    """Without brackets, and without what only keeps the fractions."""
    is_a_real = isinstance(node, exp.Cast) and node.to.is_type(*exp.DataType.REAL_TYPES)
    inner = node.this if is_a_real or isinstance(node, exp.Paren) else _without_factor(node, 1)
    return _bare(inner) if inner else node


def _without_factor(node: exp.Expr, factor: int) -> exp.Expr | None:
    if not isinstance(node, exp.Mul):
        return None
    return node.expression if _is(node.this, factor) else node.this if _is(node.expression, factor) else None


def _is(node: exp.Expr, number: int) -> bool:
    return isinstance(node, exp.Literal) and node.name in (f"{number}", f"{number}.0", f"{number}.00")
