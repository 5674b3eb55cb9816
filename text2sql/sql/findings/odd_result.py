"""A result that can hardly be meant: a column of nothing but NULL, or a share above the whole.

Before: SELECT 100.0 * count(*) / count(DISTINCT city) AS percent FROM orders
After:  SELECT 100.0 * count(note) / count(*) AS percent FROM orders
"""

from collections.abc import Iterator
from decimal import Decimal

from sqlglot import exp

from text2sql.language.english.definitions import IS_A_CHANGE, IS_A_PERCENTAGE
from text2sql.sql.query import Finding, Query


def odd_result(query: Query) -> Iterator[Finding]:
    select, rows = query.tree, query.result
    if not rows or not isinstance(select, exp.Select) or select.is_star:
        return
    if all(cell is None for row in rows for cell in row):
        yield Finding(rule="odd_result", message="Every cell of the result is NULL.")
        return
    for item, cells in zip(select.expressions, zip(*rows, strict=True), strict=False):
        name = item.alias_or_name or query.show(item)
        if all(cell is None for cell in cells) and not isinstance(item.unalias(), exp.Null):
            is_stored = query.stored(item.unalias()) is not None  # That a few rows lack a detail is an answer.
            message = f"{name} is NULL in every row of the result."
            yield Finding(rule="odd_result", message=message, is_serious=not is_stored)
        elif item.find(exp.Div) and _is_a_share(query, item):
            numbers = [cell for cell in cells if isinstance(cell, int | float | Decimal)]
            if outside := [number for number in numbers if not 0 <= number <= 100]:
                yield Finding(
                    rule="odd_result", message=f"{name} is {outside[0]:.4g}, which no share in percent can be."
                )


def _is_a_share(query: Query, item: exp.Expr) -> bool:
    about = f"{item.alias} {query.asked.question}"
    is_named = IS_A_PERCENTAGE.search(item.alias or query.asked.question)
    return bool(is_named) and not IS_A_CHANGE.search(about) and not item.find(exp.Sub)
