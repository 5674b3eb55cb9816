"""Has a source add up its rows before they are joined. Each of its rows then stands for so many.

Before: SELECT t.zone, avg(s.amount) FROM dw.sales s JOIN t ON t.city = s.city GROUP BY t.zone
After:  SELECT t.zone, sum(s.total) / sum(s.n) FROM (SELECT city, sum(amount) total, count(amount) n ...) s JOIN t ...
"""

import re
from collections.abc import Callable

from sqlglot import exp

from text2sql.sql.clauses import own

ADDITIVE = (exp.Sum, exp.Count, exp.Avg)
WHOLE_DAYS = ("DAY", "WEEK", "MONTH", "QUARTER", "YEAR")
KEEP_NULL = (exp.Column, exp.Identifier, exp.Literal, exp.Add, exp.Sub, exp.Mul, exp.Neg, exp.Paren)

Output = Callable[[exp.Expr], exp.Expr]
"""Has the source select an expression, and gives the column under which it arrives."""


def totals_of(select: exp.Select) -> list[exp.Expr] | None:
    """Its aggregates, if each can be worked out from partial ones."""
    found = [
        one for one in own(select, exp.AggFunc) if not (isinstance(one.parent, exp.Window) and one.arg_key == "this")
    ]
    is_simple = all(
        isinstance(one, (*ADDITIVE, exp.Min, exp.Max))
        and not isinstance(one.parent, exp.Filter)
        and not one.expressions
        and not one.find(exp.Query, exp.Order)
        for one in found
    )
    # An aggregate in a subquery of its result may belong to it, and sqlglot does not know every aggregate's name.
    after_grouping = [*select.expressions, *filter(None, map(select.args.get, ("having", "order", "qualify")))]
    is_plain = not any(one.find(exp.Query) for one in after_grouping)
    is_grouped = bool(found or select.args.get("group"))
    return list(found) if is_simple and is_plain and is_grouped and not own(select, exp.Anonymous) else None


def from_partials(total: exp.Expr, is_computed_there: bool, output: Output, is_outer: bool) -> exp.Expr | None:
    """What takes the aggregate's place. None if it stays as it is."""
    value = total.this
    if isinstance(value, exp.Distinct):
        return None
    if isinstance(total, exp.Min | exp.Max):
        return type(total)(this=output(total.copy())) if is_computed_there else None
    if is_computed_there:
        amounts = output(exp.Sum(this=value.copy())) if not isinstance(total, exp.Count) else None
        counts = output(exp.Count(this=value.copy())) if not isinstance(total, exp.Sum) else None
    else:
        counts = output(exp.Count(this=exp.Star()))
        counts = exp.Coalesce(this=counts, expressions=[exp.Literal.number(1)]) if is_outer else counts
        amounts = None
        if value is not None and not isinstance(value, exp.Star):
            amounts = exp.Mul(this=exp.paren(value), expression=counts.copy())
            counts = exp.case().when(exp.paren(value).is_(exp.null()).not_(), counts)
    if isinstance(total, exp.Sum):
        return exp.Sum(this=amounts)
    if isinstance(total, exp.Count):
        return exp.cast(exp.Coalesce(this=exp.Sum(this=counts), expressions=[exp.Literal.number(0)]), "BIGINT")
    count = exp.Nullif(this=exp.Sum(this=counts), expression=exp.Literal.number(0))
    return exp.paren(exp.Div(this=exp.Sum(this=amounts), expression=count))


def keeps_null(value: exp.Expr) -> bool:
    """On the outer side of a join, a row without a match must add nothing."""
    return all(isinstance(node, KEEP_NULL) for node in value.walk())


def needs_only_its_day(column: exp.Column) -> bool:
    """Grouped by day, ten million times are a few thousand rows."""
    user = column.parent
    if isinstance(user, exp.Cast):
        return user.to.is_type("date")
    if isinstance(user, exp.TimeToStr):
        return bool(re.fullmatch(r"([^%]|%[YymdbB])*", user.text("format")))
    if isinstance(user, exp.TimestampTrunc | exp.DateTrunc | exp.Extract):
        return user.text("this" if isinstance(user, exp.Extract) else "unit").upper() in WHOLE_DAYS
    return isinstance(user, exp.Year | exp.Quarter | exp.Month | exp.Day)
