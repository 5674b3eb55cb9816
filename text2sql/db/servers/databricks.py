import math
from typing import Any

from text2sql.db.servers.listing import among, tables_from
from text2sql.db.servers.session import TAG, DriverSession, Started, rows_of
from text2sql.db.servers.spark import SparkSQL
from text2sql.db.servers.urls import Parameters
from text2sql.errors import ConfigError
from text2sql.sql.catalog import Table

LONGEST_TIMEOUT = 172_800
SECONDS_TO_WAKE = 120
"""Of a warehouse that has stopped. The driver would try for a quarter of an hour."""
USAGE = "information_schema.key_column_usage"
PRIMARY_KEYS = f"""SELECT u.table_schema, u.table_name, u.column_name FROM {USAGE} u
    JOIN information_schema.table_constraints c USING (constraint_schema, constraint_name)
    WHERE c.constraint_type = 'PRIMARY KEY' ORDER BY u.ordinal_position"""
FOREIGN_KEYS = f"""SELECT u.table_schema, u.table_name, u.constraint_name, u.column_name,
    p.table_schema, p.table_name, p.column_name FROM {USAGE} u
    JOIN information_schema.referential_constraints r USING (constraint_schema, constraint_name)
    JOIN {USAGE} p ON p.constraint_schema = r.unique_constraint_schema AND p.constraint_name = r.unique_constraint_name
    AND p.ordinal_position = u.position_in_unique_constraint ORDER BY u.ordinal_position"""


class DatabricksDatabase(SparkSQL):
    """`databricks://token:TOKEN@HOST?http_path=PATH&catalog=NAME&schema=NAME`, of a SQL warehouse."""

    dialect, driver_module, extra = "databricks", "databricks.sql", "databricks"
    parameters = Parameters(
        known=("http_path", "catalog", "schema"),
        renamed={"httppath": "http_path", "conncatalog": "catalog", "connschema": "schema"},
        ignored=("transportmode", "ssl", "authmech", "enable_multirow_insert_casts"),
    )
    server_keeps_deadline = True

    def _open(self) -> Any:
        import databricks.sql

        url = self.url
        if "http_path" not in url.query:
            raise ConfigError("The URL needs the warehouse's path, as in ?http_path=/sql/1.0/warehouses/ID.")
        return databricks.sql.connect(
            server_hostname=url.host,
            access_token=url.password,
            http_path=url.query["http_path"],
            catalog=url.query.get("catalog"),
            schema=url.query.get("schema") or url.database,
            user_agent_entry=TAG,
            query_tags={"client": TAG},
            enable_telemetry=False,
            _retry_stop_after_attempts_duration=SECONDS_TO_WAKE,
            _socket_timeout=SECONDS_TO_WAKE,
            _disable_pandas=True,  # Through pandas, a list would be an array of numpy.
        )

    def _begin(self, session: DriverSession, timeout: float) -> None:
        """An all-purpose cluster has no such setting, and only our cancel stops a query there."""
        if "/warehouses/" in self.url.query["http_path"] or "/endpoints/" in self.url.query["http_path"]:
            session.run(f"SET STATEMENT_TIMEOUT = {min(math.ceil(timeout + 0.1), LONGEST_TIMEOUT)}")

    def _start(self, session: DriverSession, sql: str) -> Started:
        session.cursor = session.driver.cursor(arraysize=10_000, row_limit=session.max_rows)
        session.cursor.execute(sql)
        return rows_of(session.cursor, self.rows_at_once)

    def _read_tables(self, warnings: list[str]) -> list[Table]:
        schemas = self._named_schemas(str(self.url.query.get("schema") or self.url.database or ""))
        if self._rows("SELECT current_catalog()")[0][0] in ("hive_metastore", "spark_catalog"):
            return self._described_tables(schemas, warnings)
        where = among("table_schema", schemas, ["information_schema"])
        tables = self._rows(
            "SELECT table_schema, table_name, table_type LIKE '%VIEW', comment, view_definition "
            "FROM information_schema.tables LEFT JOIN information_schema.views "
            f"USING (table_catalog, table_schema, table_name) WHERE {where}"
        )
        columns = self._rows(
            "SELECT table_schema, table_name, column_name, full_data_type, comment FROM information_schema.columns "
            f"WHERE {where} ORDER BY ordinal_position"
        )
        keys = self._rows(PRIMARY_KEYS), self._rows(FOREIGN_KEYS)
        return tables_from(self.default_schema, warnings, tables, columns, *keys)
