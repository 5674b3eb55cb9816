"""A pooled connection, for one query."""

import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import islice
from typing import Any

from text2sql.db.metering import record_scan
from text2sql.db.result import Row

TAG = "text2sql"
"""The name under which an engine's history shows our queries."""
SECONDS_BETWEEN_INTERRUPTS = 0.5

Started = tuple[Sequence[str], Iterator[Sequence[Any]]]
"""The names of a query's columns, and its rows as they arrive."""
Hook = Callable[["DriverSession"], None]


class DriverSession:
    def __init__(self, connection: Any, timeout: float, cancel: Hook, finish: Hook) -> None:
        self.connection = connection
        """The pool's. Its `info` is a dict that lives as long as the driver's connection."""
        self.driver = connection.driver_connection
        self.timeout = timeout
        self.id = str(uuid.uuid4())
        self.max_rows: int | None = None
        """No more rows than these will be fetched."""
        self.cursor: Any = None
        self.is_running = False
        self.scanned_bytes: int | None = None
        self.description: list[tuple[str]] = []
        self._rows: Iterator[Sequence[Any]] = iter(())
        self._cancel, self._finish = cancel, finish
        self._interrupted = 0.0

    def run(self, sql: str) -> list[Row]:
        """For a short statement. With no parameters, no driver reads `%s` or `:name` as one."""
        with closing(self.driver.cursor()) as cursor:
            cursor.execute(sql)
            return list(map(tuple, cursor.fetchall())) if cursor.description else []

    def read_from(self, started: Started) -> None:
        names, self._rows = started
        self.description = [(name,) for name in names]

    def fetchmany(self, size: int, /) -> list[Row]:
        rows = list(map(tuple, islice(self._rows, size)))
        self.is_running = len(rows) == size
        if self._interrupted and not self.is_running:  # A driver may take our cancel for the end of the rows.
            raise InterruptedError("The query was cancelled.")
        return rows

    def interrupt(self) -> None:
        if time.monotonic() - self._interrupted > SECONDS_BETWEEN_INTERRUPTS:
            self._interrupted = time.monotonic()
            with suppress(Exception):  # The server's own time limit remains.
                self._cancel(self)

    def close(self) -> None:
        if self.scanned_bytes is not None:
            record_scan(self.scanned_bytes)
        try:
            self._finish(self)
        except Exception:
            self.connection.invalidate()
        self.connection.close()


def rows_of(cursor: Any, at_once: int) -> Started:
    """Of a DB-API cursor that has been executed."""

    def rows() -> Iterator[Sequence[Any]]:
        while batch := cursor.fetchmany(at_once):
            yield from batch

    return [column[0] for column in cursor.description or ()], rows()
