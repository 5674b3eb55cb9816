import re
from typing import ClassVar

from text2sql.db.servers.postgres_kin import PostgresKin
from text2sql.db.servers.session import DriverSession

SCAN = re.compile(r"• scan\b[^•]*?estimated row count: ([\d,]+)")


class CockroachDatabase(PostgresKin):
    dialect, extra, default_port = "postgres", "cockroachdb", 26257
    estimate_unit = "rows read"
    settings: ClassVar[dict[str, str]] = {"datestyle": "ISO", "intervalstyle": "iso_8601", "bytea_output": "hex"}
    tables_query = """SELECT table_schema, table_name, table_type = 'VIEW',
        obj_description((quote_ident(table_schema) || '.' || quote_ident(table_name))::regclass::oid, 'pg_class'),
        view_definition FROM information_schema.tables
        LEFT JOIN information_schema.views USING (table_catalog, table_schema, table_name) WHERE {schemas}"""
    columns_query = """SELECT table_schema, table_name, column_name, crdb_sql_type, column_comment
        FROM information_schema.columns WHERE {schemas} AND is_hidden = 'NO' ORDER BY ordinal_position"""

    def _estimate(self, session: DriverSession, sql: str) -> float:
        return sum(int(rows.replace(",", "")) for rows in SCAN.findall(self._plan(session, sql)))
