import json
import math
from contextlib import closing, suppress
from typing import Any

from text2sql.db.database import TableStats
from text2sql.db.servers.listing import among, tables_from
from text2sql.db.servers.server import SECONDS_TO_CONNECT, ServerDatabase
from text2sql.db.servers.session import TAG, DriverSession, Started, rows_of
from text2sql.db.servers.urls import TRUE, Parameters
from text2sql.errors import ConfigError, QueryError
from text2sql.sql.catalog import Table
from text2sql.sql.describe import exact

DOMAIN = ".snowflakecomputing.com"
LONGEST_TIMEOUT = 604_800
SETTINGS = {
    "QUERY_TAG": TAG,
    "ABORT_DETACHED_QUERY": True,
    "CLIENT_TELEMETRY_ENABLED": False,
    "DATE_OUTPUT_FORMAT": "YYYY-MM-DD",
    "TIMESTAMP_OUTPUT_FORMAT": "YYYY-MM-DD HH24:MI:SS.FF3 TZHTZM",
    "QUOTED_IDENTIFIERS_IGNORE_CASE": False,
}
TYPE = """CASE WHEN data_type <> 'NUMBER' THEN data_type WHEN numeric_scale = 0 THEN 'INTEGER'
    ELSE 'NUMBER(' || numeric_precision || ', ' || numeric_scale || ')' END"""


class SnowflakeDatabase(ServerDatabase):
    """`snowflake://USER:PASSWORD@ACCOUNT/DATABASE/SCHEMA?warehouse=NAME&role=NAME`"""

    dialect, driver_module, extra = "snowflake", "snowflake.connector", "snowflake"
    parameters = Parameters(renamed={"db": "database"})
    server_keeps_deadline = True
    estimate_unit = "bytes"
    _stats: dict[str, TableStats]

    def cancel(self, session: DriverSession) -> None:
        """The public `abort_query` needs the query's id, which comes only with its result."""
        session.driver._cancel_query(session.connection.info["sql"], session.id)

    def table_stats(self) -> dict[str, TableStats]:
        """As of the catalog. Asking more often would keep the warehouse awake."""
        return super().table_stats() | self._stats

    def _open(self) -> Any:
        import snowflake.connector
        from snowflake.connector.connection import DEFAULT_CONFIGURATION

        url, host = self.url, self.url.host or ""
        given: dict[str, Any] = {"account": host.removesuffix(DOMAIN), "user": url.username, "password": url.password}
        given |= dict(zip(("database", "schema"), (url.database or "").split("/"), strict=False))
        if url.port:
            given |= {"account": host.partition(".")[0], "host": host, "port": url.port}
        for name, value in url.query.items():
            default = DEFAULT_CONFIGURATION.get(name, ("",))[0]
            given[name] = str(value).lower() in TRUE if isinstance(default, bool) else value
        if not given.get("database"):
            raise ConfigError("Name the database in the URL: snowflake://USER:PASSWORD@ACCOUNT/DATABASE/SCHEMA.")
        ours = {
            "application": TAG,
            "login_timeout": SECONDS_TO_CONNECT,
            "network_timeout": 6 * SECONDS_TO_CONNECT,  # By default it tries for ever.
            "client_prefetch_threads": 1,
            "platform_detection_timeout_seconds": 0.0,  # Or it asks the metadata services of three clouds.
        }
        given = {name: value for name, value in given.items() if value}
        return snowflake.connector.connect(**ours | given, session_parameters=dict(SETTINGS))

    def _begin(self, session: DriverSession, timeout: float) -> None:
        if session.connection.info.get("used") and not session.driver.is_valid():
            raise ConnectionError("The session has ended.")

    def _start(self, session: DriverSession, sql: str) -> Started:
        seconds = min(math.ceil(session.timeout + 0.1), LONGEST_TIMEOUT)
        own = {
            "requestId": session.id,
            "STATEMENT_TIMEOUT_IN_SECONDS": seconds,
            "ROWS_PER_RESULTSET": session.max_rows or 0,
        }
        session.cursor, session.connection.info["sql"] = session.driver.cursor(), sql
        session.cursor.execute(sql, timeout=seconds + SECONDS_TO_CONNECT, num_statements=1, _statement_params=own)
        return rows_of(session.cursor, self.rows_at_once)

    def _prepare(self, connection: DriverSession, sql: str) -> None:
        with closing(connection.driver.cursor()) as cursor:
            cursor.describe(sql)

    def _estimate(self, session: DriverSession, sql: str) -> float:
        """The size of the partitions that are left after pruning. Compiling needs no warehouse."""
        ((plan,),) = session.run(f"EXPLAIN USING JSON {sql}")
        return float(json.loads(plan)["GlobalStats"].get("bytesAssigned", 0))

    def _read_tables(self, warnings: list[str]) -> list[Table]:
        ((database, schema),) = self._rows("SELECT current_database(), current_schema()")
        if not database:
            raise QueryError("The database does not exist, or the role may not use it.")
        self.default_schema = schema or ""
        is_named = "/" in (self.url.database or "") or "schema" in self.url.query
        named = self.options.schemas or ([self.default_schema] if is_named else [])
        where = f"{among('table_schema', named, ['information_schema'])} AND table_catalog = current_database()"
        listed = self._rows(
            "SELECT table_schema, table_name, table_type LIKE '%VIEW', comment, row_count, last_altered "
            f"FROM information_schema.tables WHERE {where} AND table_type <> 'VIEW'"
        )
        self._stats = {self._full_name(*row[:2]): TableStats(*row[4:]) for row in listed}
        views = self._rows(
            "SELECT table_schema, table_name, TRUE, comment, view_definition "
            f"FROM information_schema.views WHERE {where}"
        )
        tables = {row[:2]: (*row[:4], "") for row in listed} | {row[:2]: row for row in views}
        columns = self._rows(
            f"SELECT table_schema, table_name, column_name, {TYPE}, comment FROM information_schema.columns "
            f"WHERE {where} ORDER BY ordinal_position"
        )
        schemas = [exact(Table(schema_name=database, name=one)) for one in sorted({row[0] for row in listed})]
        primary = self._keys("PRIMARY", schemas, "schema_name table_name column_name")
        foreign = self._keys(
            "IMPORTED",
            schemas,
            "fk_schema_name fk_table_name fk_name fk_column_name pk_schema_name pk_table_name pk_column_name",
        )
        return tables_from(self.default_schema, warnings, tables.values(), columns, primary, foreign)

    def _keys(self, kind: str, schemas: list[str], fields: str) -> list[list[str]]:
        records = []
        for schema in schemas:
            with suppress(QueryError):  # A database that was shared with the account shows none.
                records += self._records(f"SHOW {kind} KEYS IN SCHEMA {schema}")
        in_order = sorted(records, key=lambda record: record["key_sequence"])
        return [row for record in in_order if all(row := [record[name] for name in fields.split()])]

    def _message(self, error: Exception) -> str:
        return getattr(error, "raw_msg", None) or str(error)
