import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import Any

from text2sql.db.database import TableStats
from text2sql.db.durations import interval
from text2sql.db.servers.listing import among, tables_from
from text2sql.db.servers.server import SECONDS_TO_CONNECT, ServerDatabase
from text2sql.db.servers.session import TAG, DriverSession, Started
from text2sql.db.servers.urls import TRUE, Parameters
from text2sql.errors import ConfigError
from text2sql.sql.catalog import Table

SYSTEM = ("system", "information_schema")
NATIVE_PORTS = {9000: 8123, 9440: 8443}
SETTINGS = {
    "join_use_nulls": 1,  # Otherwise a row without a match has 0 and '', which count and average as values.
    "result_overflow_mode": "throw",  # With `break`, a query that meets a limit gives a part of its result.
    "read_overflow_mode": "throw",
    "group_by_overflow_mode": "throw",
    "timeout_overflow_mode": "throw",
    "date_time_output_format": "simple",
    "wait_end_of_query": 0,
    "log_comment": TAG,
    "readonly": 1,
}
INTERVALS = {
    "Year": (12, 0, 0),
    "Quarter": (3, 0, 0),
    "Month": (1, 0, 0),
    "Week": (0, 7, 0),
    "Day": (0, 1, 0),
    "Hour": (0, 0, 3_600_000_000),
    "Minute": (0, 0, 60_000_000),
    "Second": (0, 0, 1_000_000),
    "Millisecond": (0, 0, 1000),
    "Microsecond": (0, 0, 1),
}


class ClickHouseDatabase(ServerDatabase):
    """Over HTTP. A parameter of the URL that is not the client's is a setting of ClickHouse."""

    dialect, driver_module, extra = "clickhouse", "clickhouse_connect", "clickhouse"
    parameters = Parameters(renamed={"ssl": "secure", "protocol": "interface"})
    has_lock = server_keeps_deadline = True
    estimate_unit = "rows read"

    def cancel(self, session: DriverSession) -> None:
        with closing(self._open()) as other:
            other.command(f"KILL QUERY WHERE query_id = '{TAG}-{session.id}' ASYNC")

    def finish(self, session: DriverSession) -> None:
        """Closing a stream reads all that is left, so the query is stopped first."""
        if session.cursor is not None:
            if session.is_running:
                self.cancel(session)
            session.cursor.close()

    def table_stats(self) -> dict[str, TableStats]:
        stats = super().table_stats()
        for schema, table, rows, size in self._rows(
            "SELECT database, name, total_rows, total_bytes FROM system.tables"
        ):
            if (name := self._full_name(schema, table)) in stats and rows is not None:
                stats[name] = TableStats(rows, (rows, size))
        return stats

    def write_privileges(self) -> list[str]:
        grants = " ".join(grant.partition(" ON ")[0] for (grant,) in self._rows("SHOW GRANTS FINAL"))
        return [f"has {name}" for name in dict.fromkeys(re.findall(r"\b(ALL|INSERT|ALTER|CREATE|DROP)\b", grants))]

    def _open(self) -> Any:
        import clickhouse_connect

        url = self.url
        if url.port in NATIVE_PORTS:
            raise ConfigError(
                f"Port {url.port} is ClickHouse's native one. Write that of HTTP: {NATIVE_PORTS[url.port]}."
            )
        given: dict[str, Any] = {
            "client_name": TAG,
            "autogenerate_session_id": False,
            "query_retries": 0,
            "tz_mode": "aware",
        }
        given |= {"connect_timeout": SECONDS_TO_CONNECT, "send_receive_timeout": SECONDS_TO_CONNECT, **url.query}
        # The driver chooses TLS before it reads the other arguments.
        tls = {"secure": given.pop("secure", "").lower() in TRUE, "interface": given.pop("interface", None)}
        return clickhouse_connect.get_client(**url.translate_connect_args(), **tls, generic_args=given)

    def _begin(self, session: DriverSession, timeout: float) -> None:
        from urllib3 import Timeout

        session.driver.timeout = Timeout(connect=SECONDS_TO_CONNECT, read=timeout + SECONDS_TO_CONNECT)

    def _settings(self, session: DriverSession) -> dict[str, Any]:
        """Less those that the account may not change."""
        ours = {"max_execution_time": math.ceil(session.timeout + 0.1), **SETTINGS}
        known = session.driver.server_settings
        return {name: value for name, value in ours.items() if not (name in known and known[name].readonly)}

    def _start(self, session: DriverSession, sql: str) -> Started:
        settings = {"query_id": f"{TAG}-{session.id}", **self._settings(session)}
        session.cursor = result = session.driver.query_row_block_stream(sql, settings=settings).source
        if not result.column_names:  # An empty result comes without them.
            return [row[0] for row in self._look(session, f"DESCRIBE (\n{sql}\n)")], iter(())
        readers = [_reader(kind.name) for kind in result.column_types]

        def rows() -> Iterator[Sequence[Any]]:
            for block in result.row_block_stream.gen:
                for row in block:
                    yield [read(cell) if read else cell for read, cell in zip(readers, row, strict=True)]

        return result.column_names, rows()

    def _look(self, session: DriverSession, sql: str) -> Sequence[Sequence[Any]]:
        rows: Sequence[Sequence[Any]] = session.driver.query(sql, settings=self._settings(session)).result_rows
        return rows

    def _prepare(self, connection: DriverSession, sql: str) -> None:
        self._look(connection, f"DESCRIBE (\n{sql}\n)")

    def _estimate(self, session: DriverSession, sql: str) -> float:
        """It knows only MergeTree tables."""
        return float(sum(rows for _, _, _, rows, _ in self._look(session, f"EXPLAIN ESTIMATE {sql}")))

    def _read_tables(self, warnings: list[str]) -> list[Table]:
        self.default_schema = self._rows("SELECT currentDatabase()")[0][0]
        where = among("database", self.options.schemas or list(filter(None, [self.url.database])), SYSTEM)
        tables = self._rows(
            "SELECT database, name, engine LIKE '%View', comment, as_select FROM system.tables "
            f"WHERE {where} AND NOT startsWith(name, '.inner')"
        )
        columns = self._rows(
            f"SELECT database, table, name, type, comment FROM system.columns WHERE {where} ORDER BY position"
        )
        # Its primary keys only sort the rows, which may repeat. So they are no keys to us.
        found = tables_from(self.default_schema, warnings, tables, columns)
        return self._without_broken_views(found, warnings)

    def _message(self, error: Exception) -> str:
        found = re.search(r"(?s)DB::Exception: (.*?)(?:\(version |\(for url |\Z)", str(error))
        return found[1] if found else str(error)


def _reader(kind: str) -> Callable[[Any], Any] | None:
    """The driver gives an interval as its bare number."""
    found = re.fullmatch(r"(?:Nullable\()?Interval(\w+)\)?", kind)
    if not (found and (unit := INTERVALS.get(found[1]))):
        return None
    return lambda count: None if count is None else interval(*(count * part for part in unit))
