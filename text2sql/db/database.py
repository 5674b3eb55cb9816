"""The path that every query takes: the guard, then a locked connection, under a deadline."""

import datetime as dt
import re
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from sqlglot import exp

from text2sql.base.files import stamp
from text2sql.db.memory import TOO_MUCH, Fetcher, check_sizes
from text2sql.db.options import DatabaseOptions
from text2sql.db.result import Result, Row
from text2sql.db.watchdog import watched
from text2sql.errors import (
    ConfigError,
    DatabaseUnavailable,
    QueryError,
    QueryTimeout,
    Text2SQLError,
    UnreadableDatabase,
)
from text2sql.sql.access import Access, Rights
from text2sql.sql.catalog import Catalog, Table
from text2sql.sql.describe import quote_table
from text2sql.sql.guard import guard

DEFAULT_TIMEOUT = 30.0
DEFAULT_MAX_ROWS = 1000
CATALOG_TIMEOUT = 120.0
INTERRUPTED = re.compile(r"(?i)interrupt|cancel|time|abort")
UNAVAILABLE = re.compile(
    r"(?i)database is locked|server closed the connection|terminating connection|lost connection|has gone away"
    r"|connection (refused|reset|aborted)|failed to (connect|establish)|max retries exceeded"
)
WITHHELD = "The query failed on a row. The engine's message is withheld, since it may quote a row that you cannot see."

Descriptions = Mapping[tuple[str, str], str]
"""Comments from outside the database, by table and column in lower case."""
RowStream = tuple[tuple[str, ...], Callable[[int], list[Row]]]
"""The column names, and a function that fetches the next so many rows, or fewer if they are large."""

BILLED = ("bigquery", "snowflake", "athena", "databricks", "redshift")
"""The dialects of engines that charge for what a query reads."""


class TableStats(NamedTuple):
    rows: int | None
    """The engine's estimate."""
    stamp: object
    """Changes when the table's rows may have."""


class Cursor(Protocol):
    @property
    def description(self) -> Any: ...
    def fetchmany(self, size: int, /) -> list[Row]: ...


class Database(ABC):
    """Read-only. Each query has a connection to itself, and no state or lock outlives the query."""

    dialect: str
    driver_errors: tuple[type[Exception], ...]
    default_schema = "main"
    rows_at_once = 250
    has_lock = True
    """The engine itself refuses a write, whatever the account may do."""
    server_keeps_deadline = True
    """A query stops at its time limit even if this process dies."""

    def __init__(
        self, name: str, descriptions: Descriptions | None = None, options: DatabaseOptions | None = None
    ) -> None:
        self.name = name
        """For messages. It holds no password."""
        self.options = options or DatabaseOptions()
        self._descriptions = descriptions or {}
        self._known: tuple[object, Catalog] | None = None
        self._catalog_lock = threading.RLock()

    def query(
        self,
        sql: str,
        max_rows: int | None = DEFAULT_MAX_ROWS,
        timeout: float = DEFAULT_TIMEOUT,
        cancelled: threading.Event | None = None,
        access: Access | None = None,
    ) -> Result:
        """Raises QueryError. `max_rows=None` fetches everything."""
        most = None if max_rows is None else max_rows + 1
        with self._stream(sql, timeout, cancelled, access, most) as (columns, fetch):
            rows = fetch(max_rows + 1) if max_rows is not None else []
            while max_rows is None and (batch := fetch(10_000)):
                rows += batch
            truncated = max_rows is not None and (len(rows) > max_rows or bool(fetch(1)))
        return Result.model_construct(columns=columns, rows=tuple(rows[:max_rows]), truncated=truncated)

    def stream(
        self, sql: str, timeout: float, cancelled: threading.Event | None = None, access: Access | None = None
    ) -> AbstractContextManager[RowStream]:
        return self._stream(sql, timeout, cancelled, access, None)

    @property
    def identity(self) -> str:
        """Tells it from any other. It holds no password."""
        return self.name

    @property
    def is_billed(self) -> bool:
        return self.dialect in BILLED

    @contextmanager
    def _stream(
        self, sql: str, timeout: float, cancelled: threading.Event | None, access: Access | None, max_rows: int | None
    ) -> Iterator[RowStream]:
        confined = self.guard(sql, access)
        try:
            with self._connection_for(access, timeout, cancelled) as connection:
                self._admit(connection, confined, max_rows)
                cursor = self._execute(connection, confined)
                names = tuple(column[0] for column in cursor.description or ())
                yield access.column_names(sql, names) if access else names, Fetcher(cursor.fetchmany, self.rows_at_once)
        except QueryError as error:
            if type(error) is not QueryError or not (access and access.errors_may_quote_other_rows):
                raise
            self.prepare(sql, timeout, access)  # An error that needs no row can be told.
            raise QueryError(WITHHELD) from None

    def prepare(self, sql: str, timeout: float = DEFAULT_TIMEOUT, access: Access | None = None) -> None:
        """Has the engine compile a query without running it. Raises QueryError."""
        sql = self.guard(sql, access)
        with self._connection_for(access, timeout, None) as connection:
            self._prepare(connection, sql)

    @contextmanager
    def _connection_for(
        self, access: Access | None, timeout: float, cancelled: threading.Event | None
    ) -> Iterator[Any]:
        try:
            with self._connection(timeout, cancelled) as connection:
                if access and access.rights.database_role:
                    self._take_role(connection, access.rights)
                yield connection
        except QueryError as error:
            if access is None:
                raise
            raise type(error)(access.told(str(error))) from None

    @contextmanager
    def _connection(self, timeout: float, cancelled: threading.Event | None) -> Iterator[Any]:
        started = time.monotonic()
        connection = None
        errors: tuple[type[Exception], ...] = (*self.driver_errors, ValueError, OverflowError, MemoryError)
        try:
            with (
                closing(self._connect(timeout)) as connection,
                watched(connection.interrupt, started + timeout, cancelled),
            ):
                yield connection
        except errors as error:
            if isinstance(error, Text2SQLError):
                raise
            if connection is None or UNAVAILABLE.search(str(error)):
                raise DatabaseUnavailable(self._explain(error)) from error
            if time.monotonic() - started >= timeout and INTERRUPTED.search(str(error)):
                raise QueryTimeout(f"The query was stopped at its time limit of {timeout:g} s.") from error
            if isinstance(error, MemoryError) or str(error).startswith("Out of Memory Error"):
                raise QueryTimeout(TOO_MUCH) from error
            raise QueryError(self._explain(error)) from error

    def guard(self, sql: str, access: Access | None = None) -> str:
        """The query as it is to be run, kept to what `access` allows. Raises QueryError."""
        tree = guard(sql, self.dialect, lambda name, schema: bool((access or self).catalog.table(name, schema)))
        check_sizes(tree)
        self._vet(tree)
        return access.confined(sql, tree) if access else sql

    @property
    def catalog(self) -> Catalog:
        """All of it. It is read again once the database has changed."""
        try:
            if (known := self._known) and known[0] == self._version():
                return known[1]
            with self._catalog_lock:
                latest = self._version()
                if self._known is None or self._known[0] != latest:
                    with self.kept_open():
                        self._known = latest, self._read_catalog()
                return self._known[1]
        except QueryError as error:
            raise self.unreadable(error) from None

    def unreadable(self, error: QueryError) -> UnreadableDatabase:
        return UnreadableDatabase(f"Cannot read the database {self.name}: {error}")

    def table_stats(self) -> dict[str, TableStats]:
        """By full name, without reading any table. Where an engine cannot tell of changes, each day is one."""
        return {table.full_name: TableStats(None, dt.date.today()) for table in self.catalog}

    def history(self) -> list[str]:
        """The queries that the engine remembers. Raises ConfigError or QueryError."""
        raise ConfigError(
            f"{self.name} keeps no history of queries that can be read here. Name a file as the query log."
        )

    def _full_name(self, schema: str, name: str) -> str:
        return name if schema == self.default_schema else f"{schema}.{name}"

    @property
    def readings(self) -> dict[str, str]:
        """For each table that is made of a file: which, and how it was read."""
        return {}

    def own_functions(self) -> list[str]:
        """Those that users of the database have defined, operators too."""
        return []

    def write_privileges(self) -> list[str]:
        """What the account could do if both defences failed."""
        return []

    def kept_open(self) -> AbstractContextManager[object]:
        """Makes many small queries cheap, on an engine that is slow to open."""
        return nullcontext()

    def _read_catalog(self) -> Catalog:
        warnings: list[str] = []
        tables = [self._described(table) if self._descriptions else table for table in self._read_tables(warnings)]
        return Catalog(tables, self.dialect, warnings, self.default_schema)

    def _without_broken_views(self, tables: Iterable[Table | None], warnings: list[str]) -> list[Table]:
        """Some engines go on listing the columns of a view whose table is gone."""
        kept = []
        for table in filter(None, tables):
            try:
                if table.is_view:
                    with self._connection(CATALOG_TIMEOUT, None) as connection:
                        self._prepare(connection, f"SELECT * FROM {quote_table(table, self.dialect)}")
                kept.append(table)
            except DatabaseUnavailable:
                raise
            except QueryError as error:
                warnings.append(left_out(table.full_name, True, str(error).partition("\n")[0]))
        return kept

    def _described(self, table: Table) -> Table:
        columns = tuple(
            column.replace(comment=text)
            if (text := self._descriptions.get((table.full_name.lower(), column.name.lower())))
            else column
            for column in table.columns
        )
        return table.replace(columns=columns)

    def _rows(self, sql: str) -> tuple[Row, ...]:
        """For our own fixed queries on the system catalogs, which see past what is hidden."""
        with self._connection(CATALOG_TIMEOUT, None) as connection:
            cursor = self._execute(connection, sql)
            return tuple(row for batch in iter(lambda: cursor.fetchmany(10_000), []) for row in batch)

    def _vet(self, tree: exp.Expr) -> None:  # noqa: B027
        """Raises QueryNotAllowed for what only this database can tell to be unsafe."""

    def _take_role(self, connection: Any, rights: Rights) -> None:
        """For the rest of this query, so that the engine's own row security holds too."""
        raise ConfigError("`database_role` needs a namespace that is one PostgreSQL database.")

    def _admit(self, connection: Any, sql: str, max_rows: int | None) -> None:  # noqa: B027
        """Raises QueryNotAllowed if the query would cost too much."""

    def _explain(self, error: Exception) -> str:
        return str(error).strip() or type(error).__name__

    @abstractmethod
    def _version(self) -> object:
        """Changes when the catalog may have."""

    @abstractmethod
    def _connect(self, timeout: float) -> Any:
        """A connection on which the engine itself refuses to write or to reach other files."""

    @abstractmethod
    def _execute(self, connection: Any, sql: str) -> Cursor: ...

    @abstractmethod
    def _prepare(self, connection: Any, sql: str) -> None: ...

    @abstractmethod
    def _read_tables(self, warnings: list[str]) -> list[Table]: ...


def left_out(name: str, is_view: bool, reason: object) -> str:
    return f"The {'view' if is_view else 'table'} {name} cannot be read and was left out: {reason}"


class FileDatabase(Database):
    log_suffix: str
    """Of the write-ahead log, where changes arrive first."""

    def __init__(
        self, path: Path, descriptions: Descriptions | None = None, options: DatabaseOptions | None = None
    ) -> None:
        super().__init__(str(path), descriptions, options)
        self.rows_at_once = 4  # A fetch costs no round trip here.
        self.path = path

    def table_stats(self) -> dict[str, TableStats]:
        """A file does not say which of its tables has changed."""
        version = self._version()
        return {table.full_name: TableStats(None, version) for table in self.catalog}

    def _version(self) -> object:
        return [stamp(file) for file in _with_log(self.path, self.log_suffix)]


@lru_cache
def _with_log(path: Path, suffix: str) -> tuple[Path, Path]:
    return path, Path(f"{path}{suffix}")
