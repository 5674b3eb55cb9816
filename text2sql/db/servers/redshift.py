import re
from typing import ClassVar

from text2sql.db.servers.postgres_kin import PostgresKin
from text2sql.db.servers.session import TAG, DriverSession

SCAN = re.compile(r"Scan .*rows=(\d+) width=(\d+)")


class RedshiftDatabase(PostgresKin):
    """The `svv_` views also list external tables and late-binding views."""

    dialect, extra, default_port = "redshift", "redshift", 5439
    estimate_unit = "bytes"
    settings: ClassVar[dict[str, str]] = {"query_group": TAG, "datestyle": "ISO", "extra_float_digits": "2"}
    tables_query = """SELECT table_schema, table_name, table_type = 'VIEW', remarks, '' FROM svv_tables
        WHERE {schemas}"""
    columns_query = """SELECT table_schema, table_name, column_name, data_type, remarks FROM svv_columns
        WHERE {schemas} ORDER BY ordinal_position"""

    def _estimate(self, session: DriverSession, sql: str) -> float:
        return sum(int(rows) * int(width) for rows, width in SCAN.findall(self._plan(session, sql)))
