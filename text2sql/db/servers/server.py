"""What all engines behind a URL share: a pool, the deadline, the cost limit, and errors that show no secret."""

import importlib
import math
import sys
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

from sqlalchemy import URL
from sqlalchemy.pool import Pool, QueuePool

from text2sql.db.database import (
    CATALOG_TIMEOUT,
    DEFAULT_MAX_ROWS,
    DEFAULT_TIMEOUT,
    Cursor,
    Database,
    Descriptions,
    RowStream,
)
from text2sql.db.options import DatabaseOptions
from text2sql.db.result import Result
from text2sql.db.servers.lanes import Lanes
from text2sql.db.servers.session import DriverSession, Started, rows_of
from text2sql.db.servers.urls import Parameters, is_secret, secrets_in, shown
from text2sql.errors import ConfigError, QueryNotAllowed, QueryRefused, QueryTimeout
from text2sql.sql.access import Access
from text2sql.sql.parse import split

POOL_SIZE = 5
ORDINARY_PLACES, RESERVED_PLACES = 12, 6
BILLED_PLACES = 50
"""A trial that is stopped would be paid for, and such engines queue their own work."""
SECONDS_A_TRIAL = 0.5
SECONDS_TO_CONNECT = 10
SECONDS_A_CATALOG = 600
"""How long stored values, and a schema whose changes cannot be seen, are trusted."""


class ServerDatabase(Database):
    """An engine is a subclass, registered under `text2sql.engines` by the scheme of its URLs.

    It sets `dialect`, and has `_open` and `_read_tables`. The other hooks suit a DB-API driver as they are.
    """

    driver_module: ClassVar[str] = ""
    extra: ClassVar[str] = ""
    """Of this package, that installs the driver."""
    parameters: ClassVar[Parameters] = Parameters()
    estimate_unit: ClassVar[str] = ""
    """Empty if the engine gives no estimate."""
    seconds_between_looks: ClassVar[float] = 2.0
    has_lock = server_keeps_deadline = False
    driver_errors = (Exception,)  # Drivers raise socket and HTTP errors as well as their own.

    def __init__(
        self, url: URL, descriptions: Descriptions | None = None, options: DatabaseOptions | None = None
    ) -> None:
        super().__init__(shown(url), descriptions, options)
        self._secrets = secrets_in(url)
        self.url = self.parameters.translate(url)
        self._pool = self._make_pool()
        weakref.finalize(self, self._pool.dispose)
        self._lanes = Lanes(BILLED_PLACES, 0) if self.is_billed else Lanes(ORDINARY_PLACES, RESERVED_PLACES)
        self._looked: tuple[float, object] | None = None
        self.max_estimate = self.options.max_estimate or self.default_max_estimate
        if self.max_estimate and not self.estimate_unit:
            raise ConfigError(f"`max_estimate` cannot be kept: {self.dialect} gives no estimate that is read here.")

    def query(
        self,
        sql: str,
        max_rows: int | None = DEFAULT_MAX_ROWS,
        timeout: float = DEFAULT_TIMEOUT,
        cancelled: threading.Event | None = None,
        access: Access | None = None,
    ) -> Result:
        started, may_try = time.monotonic(), True
        while True:
            with self._lanes.place(may_try, started + timeout, cancelled) as is_trial:
                left = timeout - math.floor(10 * (time.monotonic() - started)) / 10
                try:
                    return super().query(
                        sql, max_rows, min(left, SECONDS_A_TRIAL) if is_trial else left, cancelled, access
                    )
                except QueryTimeout:
                    if not is_trial or left <= SECONDS_A_TRIAL:
                        raise
            may_try = False

    @contextmanager
    def stream(
        self, sql: str, timeout: float, cancelled: threading.Event | None = None, access: Access | None = None
    ) -> Iterator[RowStream]:
        place = self._lanes.place(False, time.monotonic() + timeout, cancelled)
        with place, super().stream(sql, timeout, cancelled, access) as rows:
            yield rows

    @property
    def identity(self) -> str:
        """A catalog, a schema or a role may be among the URL's parameters."""
        given = {key: value for key, value in sorted(self.url.query.items()) if not is_secret(key)}
        return f"{self.name} {given}" if given else self.name

    def guard(self, sql: str, access: Access | None = None) -> str:
        """Without a closing semicolon, which some servers reject."""
        sql = super().guard(sql, access)
        tokens = split(sql, self.dialect)[0]
        return sql[tokens[0].start : tokens[-1].end + 1]

    def write_privileges(self) -> list[str]:
        return ["may be able to write: that cannot be checked on this engine"]

    # The hooks.

    @property
    def default_max_estimate(self) -> float | None:
        return None

    def _open(self) -> Any:
        """A new connection of the driver, for `self.url`."""
        raise NotImplementedError

    def _begin(self, session: DriverSession, timeout: float) -> None:
        """Makes the session read-only, fixes how values are written, and has the server keep the deadline."""

    def _start(self, session: DriverSession, sql: str) -> Started:
        """Runs the query, so that its rows are streamed."""
        session.cursor = session.driver.cursor()
        session.cursor.execute(sql)
        return rows_of(session.cursor, self.rows_at_once)

    def cancel(self, session: DriverSession) -> None:
        """Stops the query on the server. It is called from another thread."""
        (getattr(session.cursor, "cancel", None) or session.driver.cancel)()

    def finish(self, session: DriverSession) -> None:
        """Leaves the connection fit for the next query. If it raises, the connection is dropped."""
        if session.cursor is not None:
            session.cursor.close()

    def _prepare(self, connection: DriverSession, sql: str) -> None:
        """Has the engine compile the query, and read nothing."""
        connection.run(f"EXPLAIN {sql}")

    def _estimate(self, session: DriverSession, sql: str) -> float:
        """In `estimate_unit`. On an engine that is billed, it is the dry run before every query, in bytes."""
        raise NotImplementedError

    def _schema_stamp(self) -> object:
        """Changes with the schema."""
        return None

    # What they are called from.

    def _make_pool(self) -> Pool:
        try:
            if self.driver_module:
                importlib.import_module(self.driver_module)
        except ImportError:
            raise self._missing_driver() from None
        opener = weakref.WeakMethod(self._open)  # The pool must not keep this object alive.
        return QueuePool(lambda: opener()(), POOL_SIZE, max_overflow=-1, reset_on_return=None)  # type: ignore[misc]

    def _missing_driver(self) -> ConfigError:
        cure = "its SQLAlchemy dialect and driver"
        if self.extra:
            cure = f'this package\'s `{self.extra}` extra (in a checkout: pip install ".[{self.extra}]")'
        return ConfigError(f"The driver for {self.url.drivername} is not installed. Install {cure}.")

    def _connect(self, timeout: float) -> DriverSession:
        """After a restart the pool's connections are dead, which `_begin` finds out."""
        while True:
            session = DriverSession(self._pool.connect(), timeout, self.cancel, self.finish)
            was_used = session.connection.info.get("used", False)
            try:
                self._begin(session, timeout)
            except BaseException as error:
                session.connection.invalidate()
                session.connection.close()
                if was_used and isinstance(error, Exception):
                    continue
                raise
            session.connection.info["used"] = True
            return session

    def _admit(self, connection: DriverSession, sql: str, max_rows: int | None) -> None:
        connection.max_rows, limit = max_rows, self.max_estimate
        if not (limit or (self.is_billed and self.estimate_unit)):
            return
        try:
            cost = self._estimate(connection, sql)
        except Exception as error:
            if limit or isinstance(error, QueryRefused):
                raise
            return  # Nothing is to be kept, and the query itself will say what is wrong with it.
        if limit and cost > limit:
            raise self._too_costly(f"{cost:,.0f}")
        if self.is_billed:
            connection.scanned_bytes = round(cost)

    def _too_costly(self, estimate: str) -> QueryNotAllowed:
        return QueryNotAllowed(
            f"Refused: the server estimates {estimate} {self.estimate_unit}, and max_estimate is "
            f"{self.max_estimate:,.0f}. Narrow the query."
        )

    def _execute(self, connection: DriverSession, sql: str) -> Cursor:
        connection.is_running = True
        try:
            connection.read_from(self._start(connection, sql))
        except Exception:
            connection.scanned_bytes = None
            raise
        return connection

    def _records(self, sql: str) -> list[dict[str, Any]]:
        """As `_rows`, by the columns' names in lower case."""
        with self._connection(CATALOG_TIMEOUT, None) as session:
            self._execute(session, sql)
            names = [name.lower() for (name,) in session.description]
            return [dict(zip(names, row, strict=True)) for row in session.fetchmany(sys.maxsize)]

    def _version(self) -> object:
        with self._catalog_lock:  # One look serves all who wait.
            now = time.monotonic()
            if self._looked is None or now - self._looked[0] > self.seconds_between_looks:
                self._looked = now, (self._schema_stamp(), now // SECONDS_A_CATALOG)
            return self._looked[1]

    def _explain(self, error: Exception) -> str:
        text = self._message(getattr(error, "orig", None) or error).strip()
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return text or type(error).__name__

    def _message(self, error: Exception) -> str:
        """The part of a driver's error that helps a reader."""
        return str(error.args[1] if len(error.args) == 2 and isinstance(error.args[0], int) else error)
