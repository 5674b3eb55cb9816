"""Any engine that SQLAlchemy reaches. Its subclasses add what an engine has by way of a lock."""

import time
import weakref
from contextlib import suppress
from typing import Any, ClassVar
from warnings import catch_warnings

from sqlalchemy import URL, create_engine
from sqlalchemy.exc import NoSuchModuleError, SQLAlchemyError

from text2sql.db.database import Cursor, Database, Descriptions
from text2sql.db.options import DatabaseOptions
from text2sql.db.result import Row
from text2sql.db.servers.reflection import read_tables
from text2sql.db.servers.urls import DRIVERS, dialect_of, secrets_in, shown
from text2sql.errors import ConfigError, QueryError, QueryNotAllowed
from text2sql.sql.access import Access
from text2sql.sql.catalog import Table
from text2sql.sql.parse import split

POOL_SIZE = 5
MAX_CONNECTIONS = 20
SECONDS_TO_CONNECT = 10
SECONDS_BETWEEN_INTERRUPTS = 0.5
SECONDS_A_CATALOG = 600
"""How long stored values, and a schema whose changes cannot be seen, are trusted."""


class DriverSession:
    """A pooled connection, for one query. It is also that query's cursor."""

    def __init__(self, db: "ServerDatabase", connection: Any) -> None:
        self.connection = connection
        self.driver = connection.driver_connection
        self.cursor: Any = None
        self.is_running = False
        self._db = db
        self._interrupted = 0.0

    @property
    def description(self) -> Any:
        return self.cursor.description

    def run(self, sql: str) -> list[Row]:
        """For a short statement. With no parameters, no driver reads `%s` or `:name` as one."""
        cursor = self.driver.cursor()
        try:
            cursor.execute(sql)
            return list(cursor.fetchall()) if cursor.description else []
        finally:
            cursor.close()

    def fetchmany(self, size: int, /) -> list[Row]:
        rows = [tuple(row) for row in self.cursor.fetchmany(size)]
        self.is_running = len(rows) == size
        return rows

    def interrupt(self) -> None:
        if time.monotonic() - self._interrupted > SECONDS_BETWEEN_INTERRUPTS:
            self._interrupted = time.monotonic()
            with suppress(Exception):  # The server's own time limit remains.
                self._db.cancel(self)

    def close(self) -> None:
        try:
            self._db.finish(self)
        except Exception:
            self.connection.invalidate()
        self.connection.close()  # The pool rolls it back.


class ServerDatabase(Database):
    connect_arguments: ClassVar[dict[str, Any]] = {}
    estimate_unit: ClassVar[str] = ""
    """Empty if the engine gives no estimate."""
    seconds_between_looks: ClassVar[float] = 2.0

    def __init__(
        self, url: URL, descriptions: Descriptions | None = None, options: DatabaseOptions | None = None
    ) -> None:
        super().__init__(shown(url), descriptions, options)
        self.dialect = dialect_of(url)
        self._secrets = secrets_in(url)
        arguments = {key: value for key, value in self.connect_arguments.items() if key not in url.query}
        try:
            self._engine = create_engine(
                url,
                pool_pre_ping=True,
                pool_size=POOL_SIZE,
                max_overflow=MAX_CONNECTIONS - POOL_SIZE,
                connect_args=arguments,
            )
        except (ImportError, NoSuchModuleError):
            cure = DRIVERS.get(url.get_backend_name(), "the SQLAlchemy dialect and driver for it")
            raise ConfigError(f"The driver for {url.drivername} is not installed. Install {cure}.") from None
        except (SQLAlchemyError, TypeError, ValueError) as error:
            raise ConfigError(f"Cannot use the URL {self.name}: {self._explain(error)}") from None
        weakref.finalize(self, self._engine.dispose)
        self.driver_errors = (Exception,)  # Drivers raise socket and HTTP errors as well as their own.
        self._looked: tuple[float, object] | None = None
        if self.options.max_estimate and not self.estimate_unit:
            raise ConfigError(f"`max_estimate` cannot be kept: {self.dialect} gives no estimate that is read here.")

    def guard(self, sql: str, access: Access | None = None) -> str:
        """Without a closing semicolon, which some servers reject."""
        sql = super().guard(sql, access)
        tokens = split(sql, self.dialect)[0]
        return sql[tokens[0].start : tokens[-1].end + 1]

    def write_privileges(self) -> list[str]:
        return ["may be able to write: that cannot be checked on this engine"]

    def cancel(self, session: DriverSession) -> None:
        """Called from another thread."""
        (getattr(session.cursor, "cancel", None) or session.driver.cancel)()

    def finish(self, session: DriverSession) -> None:
        if session.cursor is not None:
            session.cursor.close()

    def _begin(self, session: DriverSession, timeout: float) -> None:
        """Makes the session read-only, and has the server keep the deadline."""

    def _cursor(self, session: DriverSession) -> Any:
        """One that streams its rows."""
        return session.driver.cursor()

    def _estimate(self, session: DriverSession, sql: str) -> float:
        raise NotImplementedError

    def _schema_stamp(self) -> object:
        return None

    def _schemas(self, found: list[str]) -> list[str]:
        """Those to read if the namespace names none."""
        return [self.default_schema] if self.default_schema else found

    def _connect(self, timeout: float) -> DriverSession:
        session = DriverSession(self, self._engine.raw_connection())
        try:
            self._begin(session, timeout)
        except BaseException:
            session.close()
            raise
        return session

    def _admit(self, connection: DriverSession, sql: str) -> None:
        limit = self.options.max_estimate
        if limit and (cost := self._estimate(connection, sql)) > limit:
            raise QueryNotAllowed(
                f"Refused: the server estimates {cost:,.0f} {self.estimate_unit}, and max_estimate is {limit:,.0f}. "
                "Narrow the query."
            )

    def _execute(self, connection: DriverSession, sql: str) -> Cursor:
        connection.cursor, connection.is_running = self._cursor(connection), True
        connection.cursor.execute(sql)
        return connection

    def _prepare(self, connection: DriverSession, sql: str) -> None:
        if self.dialect not in ("tsql", "oracle", "bigquery", ""):
            connection.run(f"EXPLAIN {sql}")

    def _version(self) -> object:
        with self._catalog_lock:  # One look serves all who wait.
            now = time.monotonic()
            if self._looked is None or now - self._looked[0] > self.seconds_between_looks:
                self._looked = now, (self._schema_stamp(), now // SECONDS_A_CATALOG)
            return self._looked[1]

    def _read_tables(self, warnings: list[str]) -> list[Table]:
        try:
            with self._engine.connect() as connection, catch_warnings(action="ignore"):
                self.default_schema = connection.dialect.default_schema_name or ""
                return read_tables(
                    connection, lambda found: list(self.options.schemas) or self._schemas(found), warnings
                )
        except Exception as error:
            raise QueryError(self._explain(error)) from None

    def _explain(self, error: Exception) -> str:
        cause = getattr(error, "orig", None) or error
        text = str(cause.args[1] if len(cause.args) == 2 and isinstance(cause.args[0], int) else cause).strip()
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return text or type(cause).__name__
