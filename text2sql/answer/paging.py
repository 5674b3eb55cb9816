"""A page of a result that has more rows than an answer keeps. Its query runs again."""

import heapq
import threading
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from text2sql.answer.shape import plotted
from text2sql.db.result import Row, to_text
from text2sql.language.words import folded
from text2sql.source.view import View

BATCH = 10_000


class Page(NamedTuple):
    rows: list[Row]
    total: int | None
    """None if there are more rows, which were not read."""


def page_of(
    sql: str, view: View, start: int, size: int, sort: int | None, descending: bool, cancelled: threading.Event
) -> Page:
    """It sorts here and not in SQL, since a result's columns may have no names, or share one. NULL comes last."""
    total = 0
    with view.stream(sql, view.limits.timeout, cancelled) as (_, fetch):

        def rows() -> Iterator[Row]:
            nonlocal total
            while batch := fetch(BATCH):
                total += len(batch)
                yield from batch

        if sort is None:
            found = list(islice(rows(), start, start + size + 1))
            return Page(found[:size], None if len(found) > size else total)
        first = heapq.nlargest if descending else heapq.nsmallest
        found = first(start + size, rows(), lambda row: ((row[sort] is None) != descending, *_order(row[sort])))
    return Page(found[start:], total)


def _order(cell: Any) -> tuple[int, Any]:
    """Numbers come before texts. A date's text sorts as the date does."""
    if plotted(cell) is not None:
        return 0, cell
    return 1, "" if cell is None else folded(to_text(cell))
