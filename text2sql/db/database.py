"""The path that every query takes: the guard, then a locked connection, under a deadline."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any, ClassVar, Protocol

from text2sql.awel.threads import in_thread_until_cancelled
from text2sql.db.result import Result, Row
from text2sql.errors import ConfigError, QueryError, QueryTimeout
from text2sql.sql.catalog import Catalog, Table
from text2sql.sql.guard import guard

DEFAULT_TIMEOUT = 30.0
DEFAULT_MAX_ROWS = 1000

Descriptions = Mapping[tuple[str, str], str]
"""Comments from outside the database, by table and column in lower case."""


class Connection(Protocol):
    def interrupt(self) -> None: ...
    def close(self) -> None: ...


class Cursor(Protocol):
    @property
    def description(self) -> Any: ...
    def fetchmany(self, size: int, /) -> list[Row]: ...


class Database(ABC):
    """A database file, read-only. Each query has its own connection, so no state or lock outlives it."""

    dialect: ClassVar[str]
    driver_errors: ClassVar[tuple[type[Exception], ...]]

    def __init__(self, path: Path, descriptions: Descriptions | None = None) -> None:
        self.path = path
        self._descriptions = descriptions or {}
        self._catalog: tuple[object, Catalog] | None = None
        self._catalog_lock = threading.Lock()

    def query(
        self,
        sql: str,
        max_rows: int | None = DEFAULT_MAX_ROWS,
        timeout: float = DEFAULT_TIMEOUT,
        cancelled: threading.Event | None = None,
    ) -> Result:
        """Raises QueryError. `max_rows=None` fetches everything."""
        with self.stream(sql, timeout, cancelled) as (columns, fetch):
            rows = fetch(max_rows + 1) if max_rows is not None else []
            while max_rows is None and (batch := fetch(10_000)):
                rows += batch
        truncated = max_rows is not None and len(rows) > max_rows
        return Result.model_construct(columns=columns, rows=tuple(rows[:max_rows]), truncated=truncated)

    async def aquery(
        self, sql: str, max_rows: int | None = DEFAULT_MAX_ROWS, timeout: float = DEFAULT_TIMEOUT
    ) -> Result:
        """Cancelling the call interrupts the query."""
        return await in_thread_until_cancelled(lambda cancelled: self.query(sql, max_rows, timeout, cancelled))

    @contextmanager
    def stream(
        self, sql: str, timeout: float, cancelled: threading.Event | None = None
    ) -> Iterator[tuple[tuple[str, ...], Callable[[int], list[Row]]]]:
        """Yields the column names, and a function that fetches the next so many rows."""
        self.guard(sql)
        with self._connection(timeout, cancelled) as connection:
            cursor = self._execute(connection, sql)
            yield tuple(column[0] for column in cursor.description or ()), cursor.fetchmany

    def prepare(self, sql: str, timeout: float = DEFAULT_TIMEOUT) -> None:
        """Has the engine compile a query without running it. Raises QueryError."""
        self.guard(sql)
        with self._connection(timeout, None) as connection:
            self._prepare(connection, sql)

    @contextmanager
    def _connection(self, timeout: float, cancelled: threading.Event | None) -> Iterator[Any]:
        started = time.monotonic()
        errors: tuple[type[Exception], ...] = (*self.driver_errors, ValueError, OverflowError, MemoryError)
        try:
            with closing(self._connect(timeout)) as connection, _watchdog(connection, started + timeout, cancelled):
                yield connection
        except errors as error:
            if time.monotonic() - started >= timeout and "interrupt" in str(error).lower():
                raise QueryTimeout(f"The query was stopped at its time limit of {timeout:g} s.") from error
            raise QueryError(str(error).strip() or type(error).__name__) from error

    def guard(self, sql: str) -> None:
        guard(sql, self.dialect, lambda name, schema: self.catalog.table(name, schema) is not None)

    @property
    def catalog(self) -> Catalog:
        """Read again once the file has changed."""
        with self._catalog_lock:
            version = self._version()
            if self._catalog is None or self._catalog[0] != version:
                warnings: list[str] = []
                try:
                    with self.kept_open():
                        tables = [self._described(table) for table in self._read_tables(warnings)]
                except QueryError as error:
                    raise ConfigError(f"Cannot read the database {self.path}: {error}") from error
                self._catalog = version, Catalog(tables, self.dialect, warnings)
            return self._catalog[1]

    def kept_open(self) -> AbstractContextManager[object]:
        """Makes many small queries cheap, on an engine that is slow to open."""
        return nullcontext()

    def _version(self) -> object:
        stamps = []
        for suffix in ("", "-wal", ".wal"):
            try:
                found = Path(f"{self.path}{suffix}").stat()
            except OSError:
                continue
            if found.st_size:
                stamps.append((found.st_mtime_ns, found.st_size))
        return stamps

    def _described(self, table: Table) -> Table:
        columns = tuple(
            column.replace(comment=text)
            if (text := self._descriptions.get((table.full_name.lower(), column.name.lower())))
            else column
            for column in table.columns
        )
        return table.replace(columns=columns)

    def _rows(self, sql: str) -> tuple[Row, ...]:
        return self.query(sql, max_rows=None).rows

    @abstractmethod
    def _connect(self, timeout: float) -> Any:
        """A connection on which the engine itself refuses to write or to reach other files."""

    @abstractmethod
    def _execute(self, connection: Any, sql: str) -> Cursor: ...

    @abstractmethod
    def _prepare(self, connection: Any, sql: str) -> None: ...

    @abstractmethod
    def _read_tables(self, warnings: list[str]) -> list[Table]: ...


@contextmanager
def _watchdog(connection: Connection, deadline: float, cancelled: threading.Event | None) -> Iterator[None]:
    finished = threading.Event()

    def watch() -> None:
        # An interrupt that comes before the engine has started is lost, so it is repeated.
        while not finished.wait(0.02):
            if time.monotonic() >= deadline or (cancelled and cancelled.is_set()):
                connection.interrupt()

    thread = threading.Thread(target=watch, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
