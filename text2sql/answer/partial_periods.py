"""Periods of a series that lack some of their days, and so look like a rise or a fall.

Query: SELECT date_trunc('month', day), sum(total) FROM orders WHERE day >= '2025-01-20' GROUP BY 1
Said:  The query covers only a part of the first month, 2025-01.
"""

import datetime as dt
from collections.abc import Sequence

from sqlglot import exp

from text2sql.answer.shape import Shape, moment, step_of
from text2sql.dates.calendar import DAY, shift
from text2sql.db.result import Row
from text2sql.language.english.names import OTHER_YEARS, PERIODS
from text2sql.language.words import terms
from text2sql.sql.clauses import filters, is_a_cast


def partial_periods(shape: Shape, rows: Sequence[Row], today: dt.date | None) -> list[str]:
    """A sentence each, for the first period and the last."""
    at = next((at for at in reversed(shape.times) if at in shape.roles.grouped or not shape.roles.grouped), None)
    if at is None or (shape.labels and at not in shape.roles.grouped):
        return []
    dated = {when: row for row in rows if (when := shape.when(row, at))}
    unit, named = step_of(list(dated)), set(terms(shape.names[shape.parts.get(at, at)]))
    if not unit or named & OTHER_YEARS or named & (PERIODS - {unit}):  # The Januaries of five years are no years.
        return []
    first, last = min(dated), max(dated)

    def cuts(day: dt.date | None, period: dt.datetime) -> bool:
        return day is not None and period.date() < day < shift(period.date(), unit, 1)

    def name(period: dt.datetime) -> str:
        return f"{unit}, {shape.text_of(dated[period], at)}"

    said = []
    start, end = _days_read(shape.roles.origins[at]) if at in shape.roles.grouped else (None, None)
    if cuts(start, first):
        said.append(f"The query covers only a part of the first {name(first)}.")
    if today == last.date() or cuts(today, last):
        said.append(f"The last {name(last)}, is not over yet.")
    elif cuts(end, last):
        said.append(f"The query covers only a part of the last {name(last)}.")
    return said


def _days_read(key: exp.Expr) -> tuple[dt.date | None, dt.date | None]:
    """The first day, and the one after the last, that the filters let through of the column which a key groups by."""
    select, columns = key.parent, {column.name.lower() for column in key.find_all(exp.Column)}
    start = end = None
    for test in filters(select) if isinstance(select, exp.Select) else []:
        if not isinstance(test, exp.GT | exp.GTE | exp.LT | exp.LTE | exp.Between):
            continue
        column = _unwrapped(test.this)
        if not isinstance(column, exp.Column) or column.name.lower() not in columns:
            continue
        low = test.args.get("low") or (test.expression if isinstance(test, exp.GT | exp.GTE) else None)
        high = test.args.get("high") or (test.expression if isinstance(test, exp.LT | exp.LTE) else None)
        if first := _moment_in(low):
            start = first.date()
        if last := _moment_in(high):
            is_left_out = isinstance(test, exp.LT) and last.time() == dt.time()
            end = last.date() if is_left_out else last.date() + DAY
    return start, end


def _moment_in(bound: exp.Expr | None) -> dt.datetime | None:
    literal = bound and _unwrapped(bound)
    is_a_day = isinstance(literal, exp.Literal) and len(literal.name) >= len("2025-01-20") and literal.name < "9999"
    return moment(literal.name) if literal and is_a_day else None


def _unwrapped(node: exp.Expr) -> exp.Expr:
    return node.this if is_a_cast(node) else node
