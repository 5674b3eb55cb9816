"""The limits on the memory that a query and its result may take."""

import math
import os
from collections.abc import Callable
from typing import Any

from sqlglot import exp

from text2sql.db.result import Row
from text2sql.errors import ConfigError, QueryError
from text2sql.sql.functions import function_name, is_source

VARIABLE = "TEXT2SQL_QUERY_MEMORY"
DEFAULT_MEGABYTES = 1024
MAX_CELL_BYTES = 64 * 2**20
MAX_FETCH_BYTES = 64 * 2**20
MAX_MADE_ONCE, MAX_MADE_A_ROW = 20_000_000, 100_000
# DuckDB does not count what these make against its limit, and cannot be interrupted while they do.
MAKERS = ("repeat", "pad", "lpad", "rpad", "range", "generate_series", "list_resize", "array_resize", "bitstring")
TOO_MUCH = f"The query was stopped at its limit on memory. Narrow it, or raise {VARIABLE}, which is in megabytes."


def engine_megabytes() -> int:
    given = os.environ.get(VARIABLE) or str(DEFAULT_MEGABYTES)
    if not given.isdecimal() or int(given) < 64:
        raise ConfigError(f"{VARIABLE} must be a whole number of megabytes, at least 64.")
    return int(given)


def is_memory_capped() -> bool:
    """SQLite's limit holds for a whole process. So the commands set it, and a program only if the variable exists."""
    return VARIABLE in os.environ


def check_sizes(tree: exp.Expr) -> None:
    for call in tree.find_all(exp.Func):
        if function_name(call) in MAKERS and not is_source(call) and not isinstance(call, exp.ExplodingGenerateSeries):
            select = call.parent_select
            is_once = isinstance(call.parent, exp.Unnest) or not (select and select.args.get("from_"))
            if _largest(call) > (most := MAX_MADE_ONCE if is_once else MAX_MADE_A_ROW):
                raise QueryError(
                    f"The query was stopped: here {function_name(call)}() may make {most:,} items at most."
                )


def _largest(node: exp.Expr) -> float:
    """The size that its constants call for."""
    if isinstance(node, exp.Literal):
        return abs(float(node.this)) if node.is_number and node.this[-1].isdigit() else 1
    sizes = [max(_largest(child), 1) for child in node.iter_expressions() if not isinstance(child, exp.Query)]
    if isinstance(node, exp.Pow) and len(sizes) == 2:
        return math.exp(min(sizes[1] * math.log(sizes[0]), 100))
    return math.prod(sizes) if isinstance(node, exp.Mul | exp.Repeat) else max(sizes, default=1)


class Fetcher:
    """Fetches so many rows, or fewer once they are large."""

    def __init__(self, fetch: Callable[[int], list[Row]], at_once: int) -> None:
        self._fetch, self._at_once = fetch, at_once
        self._is_spent = False

    def __call__(self, count: int) -> list[Row]:
        rows: list[Row] = []
        size = 0
        while len(rows) < count and size < MAX_FETCH_BYTES and not self._is_spent:
            batch = self._fetch(min(self._at_once, count - len(rows)))
            self._is_spent = not batch
            size += sum(map(_size, batch))
            rows += batch
        return rows


def _size(cells: Any) -> int:
    size = 16 * len(cells)
    for cell in cells:
        if (kind := type(cell)) is str or kind is bytes:
            size += len(cell)
        elif kind is list or kind is dict:
            size += _size(cell.values() if kind is dict else cell)
    return size
