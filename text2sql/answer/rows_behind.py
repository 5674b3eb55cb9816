"""From one row of a grouped result to a query for the rows that it adds up."""

import datetime as dt
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any

from sqlglot import exp

from text2sql.db.result import Row
from text2sql.errors import QueryError
from text2sql.language.english.names import FLAGS
from text2sql.language.words import spoken, words
from text2sql.source.view import View
from text2sql.sql.bind import bind
from text2sql.sql.clauses import aggregates, filters, groups, set_filters
from text2sql.sql.parse import parse_query
from text2sql.sql.patch import patched

ROWS_BEHIND = "Show the single rows behind"
"""How the question for them begins. The cells that name the group come after it."""
SKIPPING_NULLS = (exp.Count, exp.Avg, exp.Min, exp.Max, exp.Median)
AFTER_GROUPING = ("group", "having", "qualify", "order", "limit", "offset", "distinct")


def rows_behind(sql: str, row: Row, view: View, column: int | None = None) -> str | None:
    """Behind one `column` of the row, or all. None unless the data shows that the query picks out just that group.

    SELECT city, sum(total) FROM orders WHERE paid GROUP BY city        with the row ('Lyon', 30)
    SELECT * FROM orders WHERE paid AND city = 'Lyon'
    """
    before = parse_query(sql, view.dialect)
    if not isinstance(before, exp.Select) or len(before.expressions) != len(row) or not (keys := groups(before)):
        return None
    if before.find(exp.Rollup, exp.Cube, exp.GroupingSets) or any(item.is_star for item in before.expressions):
        return None
    if column is not None and not _is_about_own_rows(before.expressions[column]):
        return None
    items = [(item.unalias(), cell) for item, cell in zip(before.expressions, row, strict=True)]
    tests = [_test(item, cell) for item, cell in items if not aggregates(item) and not item.find(exp.Window)]
    if not tests or None in tests:
        return None
    rows = before.copy()
    for clause in AFTER_GROUPING:
        rows.set(clause, None)
    # Two customers of one name would both pass the test. Of a group by `lower(city)`, only some rows would.
    passing = exp.Count(this=exp.case().when(exp.and_(*tests), "1"))
    its_groups = rows.select(exp.Count(this=exp.Star()) - passing, append=False)
    its_groups = its_groups.group_by(*(key.copy() for key in keys)).having(passing > 0)
    set_filters(rows, [*filters(rows), *filter(None, tests), *_what_is_counted(_aggregates_in(before, column))])
    rows.set("expressions", _all_columns(sql, view))
    check, query = (patched(sql, before, after, view.dialect) for after in (its_groups, rows))
    with suppress(QueryError):
        if check and query and list(view.query_as_asked(check, 2, view.limits.timeout).rows) == [(0,)]:
            return query
    return None


def counted_once(sql: str, dialect: str, column: int | None) -> str:
    """For `count(DISTINCT customer_id)`, which is less than the number of its rows, that column's name."""
    select = parse_query(sql, dialect)
    found = _aggregates_in(select, column) if isinstance(select, exp.Select) else []
    if len(found) == 1 and isinstance(distinct := found[0].this, exp.Distinct):
        named = (one for one in distinct.find_all(exp.Column) if not _is_in_a_test(one, distinct))
        return " and ".join(dict.fromkeys(spoken(one.name) for one in named))
    return ""


def _is_about_own_rows(item: exp.Expr) -> bool:
    """A share of the whole is. A running total, the whole itself, and those that one count lacks of another are not."""
    windows = list(item.find_all(exp.Window))
    own = [one for one in aggregates(item) if not one.find_ancestor(exp.Window)]
    if (windows or item.find(exp.Subquery)) and not own:
        return False
    is_a_remainder = any(one.this.find(exp.Count) and aggregates(one.expression) for one in item.find_all(exp.Sub))
    return not is_a_remainder and not any(window.args.get("order") or window.args.get("alias") for window in windows)


def _is_in_a_test(column: exp.Column, value: exp.Expr) -> bool:
    return any(column is one for branch in value.find_all(exp.If) for one in branch.this.find_all(exp.Column))


def _aggregates_in(select: exp.Select, column: int | None) -> list[exp.Func]:
    items = select.expressions if column is None else select.expressions[column : column + 1]
    return [one for item in items for one in aggregates(item)]


def _what_is_counted(functions: list[exp.Func]) -> list[exp.Expr]:
    """A condition, unless one of them takes every row."""
    conditions = [list(_conditions_of(one)) for one in functions]
    return [exp.or_(*(exp.and_(*own) for own in conditions))] if conditions and all(conditions) else []


def _conditions_of(function: exp.Func) -> Iterator[exp.Expr]:
    """As in `count(*) FILTER (WHERE paid)`, `sum(CASE WHEN paid THEN total ELSE 0 END)` and `count(orders.id)`."""
    if isinstance(function.parent, exp.Filter):
        yield function.parent.expression.this
    value = function.this.this if isinstance(function.this, exp.Order) else function.this
    if isinstance(value, exp.Distinct) and len(value.expressions) == 1:
        value = value.expressions[0]
    if isinstance(function, exp.Anonymous):  # SQLite's total().
        value = function.expressions[0]
    if isinstance(function, exp.CountIf):
        yield value
    elif isinstance(function, exp.Sum | exp.Anonymous):
        is_a_flag = any(FLAGS.intersection(words(one.name)) for one in value.find_all(exp.Column))
        if is_a_flag or value.find(exp.Case, exp.If, exp.Predicate, exp.Nullif):
            yield _operand(value).neq(0)
    elif isinstance(function, SKIPPING_NULLS) and value and value.find(exp.Column) and not value.is_star:
        yield _operand(value).is_(exp.null()).not_()


def _operand(value: exp.Expr) -> exp.Expr:
    is_one_piece = isinstance(value, exp.Column | exp.Func) and not isinstance(value, exp.Binary)
    return value.copy() if is_one_piece else exp.paren(value)


def _all_columns(sql: str, view: View) -> list[exp.Expr]:
    """`*`, unless two tables share a name. Then those columns are called `orders_id` and `customers_id`."""
    binding = bind(sql, view.known_catalog)
    sources = next((own for select, own in binding.selects if select is binding.tree), []) if binding else []
    columns = [(one, one.table, column.name) for one in sources if one.table for column in one.table.columns]
    uses = Counter(name.lower() for _, _, name in columns)
    hides_a_side = binding and any(join.kind in ("SEMI", "ANTI") for join in binding.tree.find_all(exp.Join))
    if hides_a_side or not all(one.table for one in sources) or len(uses) == len(columns):
        return [exp.Star()]
    items: list[exp.Expr] = []
    for source, table, name in columns:
        column = source.column(name)
        column.this.set("quoted", True)
        items.append(column.as_(f"{table.short_name}_{name}", quoted=True) if uses[name.lower()] > 1 else column)
    return items


def _test(item: exp.Expr, cell: Any) -> exp.Expr | None:
    own = _operand(item)
    if cell is None:
        return own.is_(exp.null())
    if isinstance(cell, dt.date):
        return own.eq(exp.Literal.string(str(cell)))
    if isinstance(cell, Decimal):
        return own.eq(exp.Literal.number(f"{cell:f}"))
    return own.eq(exp.convert(cell)) if isinstance(cell, str | int | float) else None
