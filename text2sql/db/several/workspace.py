"""A DuckDB in memory, for one query. The sources' rows stream into it."""

import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

import duckdb
from sqlglot import exp

from text2sql.db.duckdb import SETTINGS
from text2sql.db.result import Row, to_text
from text2sql.db.several.members import Member
from text2sql.db.several.translation import Untranslatable
from text2sql.errors import QueryError
from text2sql.sql.catalog import Table
from text2sql.sql.describe import exact

ROWS_AT_ONCE = 50_000
LOCKED = {**SETTINGS, "enable_external_access": False, "lock_configuration": True}


class Workspace:
    def __init__(self, timeout: float) -> None:
        self.duck = duckdb.connect(":memory:", config=LOCKED)
        self.max_rows: int | None = None
        self.rows_moved = 0
        self._deadline, self._cancelled = time.monotonic() + timeout, threading.Event()

    def interrupt(self) -> None:
        self._cancelled.set()
        self.duck.interrupt()

    def close(self) -> None:
        self.duck.close()

    def declare(self, table: Table, is_unique: bool) -> None:
        """Empty. If no other source has its name, that alone finds it."""
        columns = ", ".join(f"{exact(column)} {column.type}" for column in table.columns)
        self.duck.execute(f"CREATE SCHEMA IF NOT EXISTS {exact(Table(name=table.schema_name))}")
        self.duck.execute(f"CREATE TABLE {exact(table)} ({columns})")
        if is_unique:
            self.duck.execute(f"CREATE TEMP VIEW {exact(Table(name=table.name))} AS FROM memory.{exact(table)}")

    def binds(self, sql: str) -> bool:
        try:
            return self.duck.sql(sql) is not None
        except (duckdb.BinderException, duckdb.CatalogException, duckdb.ParserException):
            return False

    def evaluate(self, constant: exp.Expr) -> Any:
        try:
            return self.duck.execute(f"SELECT {constant.sql('duckdb')}").fetchall()[0][0]
        except (duckdb.DataError, duckdb.ProgrammingError) as error:
            raise Untranslatable from error

    def count(self, member: Member, sql: str) -> int:
        with member.stream(sql, self._seconds_left(), self._cancelled) as (_, fetch):
            return int(fetch(1)[0][0])

    def fill(self, table: str, member: Member, sql: str, most: int | None) -> int:
        """With the rows of a source's query, and no more than `most`. Gives their number."""
        import pyarrow

        types, count = list(map(str, self.duck.sql(f"FROM {table}").types)), 0
        with member.stream(sql, self._seconds_left(), self._cancelled) as (_, fetch):
            while rows := fetch(ROWS_AT_ONCE if most is None else min(ROWS_AT_ONCE, most - count)):
                arrays = [_array(cells, kind) for cells, kind in zip(zip(*rows, strict=True), types, strict=True)]
                self.duck.register("arrived", pyarrow.table(arrays, names=[f"c{n}" for n in range(len(arrays))]))
                self.duck.execute(f"INSERT INTO {table} FROM arrived")
                count += len(rows)
        return count

    def _seconds_left(self) -> float:
        return max(round(self._deadline - time.monotonic(), 1), 0.1)


def _array(cells: Row, kind: str) -> Any:
    """DuckDB casts it, and fails on what does not fit. But it would round a fraction."""
    import pyarrow

    types = set(map(type, cells)) - {type(None)}
    if "INT" in kind and "INTERVAL" not in kind and not kind.endswith(("]", ")")) and not types <= {int, bool}:
        _check_whole(cells)
    if kind == "DOUBLE" and Decimal in types and any(map(_is_too_long, cells)):
        raise QueryError("A NUMERIC without a precision has more digits than can be moved. Ask its source alone.")
    if len(types) < 2 and (kind not in ("VARCHAR", "JSON") or types <= {str}) and not kind.startswith("MAP"):
        with suppress(pyarrow.ArrowException, OverflowError):
            return pyarrow.array(cells)
    return pyarrow.array([_text(cell) for cell in cells], pyarrow.string())


def _is_too_long(cell: Any) -> bool:
    """Two such keys would become one."""
    return isinstance(cell, Decimal) and cell.is_finite() and abs(cell) > 2**53 and cell == int(cell)


def _check_whole(cells: Sequence[Any]) -> None:
    for cell in cells:
        if cell is not None and (isinstance(cell, str | bytes) or cell != int(cell)):
            raise QueryError(
                "A column of whole numbers also holds text or fractions further down. Ask its source alone."
            )


def _text(cell: Any) -> str | None:
    if cell is None:
        return None
    return cell.decode(errors="replace") if isinstance(cell, bytes) else to_text(cell)
