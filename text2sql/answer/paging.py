"""A page of a result that has more rows than an answer keeps. Its query runs again, and may give another order."""

import datetime as dt
import heapq
import re
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple

from sqlglot import exp

from text2sql.answer.shape import plotted
from text2sql.db.result import Result, Row, to_json, to_text
from text2sql.errors import QueryError
from text2sql.language.words import folded
from text2sql.source.view import View
from text2sql.sql.parse import parse_query
from text2sql.sql.patch import patched

BATCH = 10_000
NUMBER = re.compile(r"-?\d+(\.\d+)?")
SHUFFLING = (exp.Group, exp.Distinct, exp.Join, exp.Order, exp.SetOperation, exp.Window, exp.Subquery)


class Page(NamedTuple):
    rows: list[Row]
    total: int | None
    """None if there are more rows, which were not read."""


def page_of(
    sql: str, kept: Result, view: View, rows: slice, sort: int | None, descending: bool, cancelled: threading.Event
) -> Page:
    """Unsorted, the rows that the answer has `kept` come first.

    It sorts here and not in SQL, since a result's columns may have no names, or share one. NULL comes last.
    """
    total = 0
    query = _in_a_fixed_order(sql, len(kept.columns), view) if sort is None else sql
    with view.stream(query, view.limits.timeout, cancelled) as (_, fetch):
        fresh = (row for batch in iter(lambda: list(fetch(BATCH)), []) for row in batch)

        def counted(found: Iterable[Row]) -> Iterator[Row]:
            nonlocal total
            for row in found:
                total += 1
                yield row

        if sort is None:
            every = counted(_after(kept.rows, fresh))
            page = list(islice(every, rows.start, rows.stop))
            return Page(page, total if next(every, None) is None else None)

        def place(row: Row) -> tuple[object, ...]:
            return (row[sort] is None) != descending, *_order(row[sort]), repr(row)

        first = heapq.nlargest if descending else heapq.nsmallest
        page = first(rows.stop, counted(fresh), place)[rows]
    return Page(page, total)


def _in_a_fixed_order(sql: str, width: int, view: View) -> str:
    """With every column added to its ORDER BY. A plain scan is left alone, as is what the engine cannot sort."""
    before = parse_query(sql, view.dialect)
    if not isinstance(before, exp.Query) or not before.find(*SHUFFLING):
        return sql
    after = before.order_by(*(str(position) for position in range(1, width + 1)), dialect=view.dialect)
    with suppress(QueryError):
        if ordered := patched(sql, before, after, view.dialect):
            view.prepare(ordered, view.limits.timeout)
            return ordered
    return sql


def _after(kept: Sequence[Row], fresh: Iterable[Row]) -> Iterator[Row]:
    yield from kept
    shown = Counter(repr(to_json(row)) for row in kept)
    for row in fresh:
        if shown and (text := repr(to_json(row))) in shown:
            shown[text] -= 1
            if not shown[text]:
                del shown[text]
        else:
            yield row


def _order(cell: Any) -> tuple[int, Any]:
    """Numbers come before texts, also where they are stored as text. A date's text sorts as the date does."""
    if plotted(cell) is not None:
        return 0, cell
    if isinstance(cell, str) and NUMBER.fullmatch(cell):
        return 0, Decimal(cell)
    if isinstance(cell, dt.timedelta):
        return 0, cell.total_seconds()
    if isinstance(cell, dt.datetime) and cell.tzinfo:
        return 0, cell.timestamp()
    return 1, "" if cell is None else folded(to_text(cell))
