import math

from text2sql.db.servers.listing import among, tables_from
from text2sql.db.servers.mysql_wire import MySQLWire
from text2sql.db.servers.session import DriverSession
from text2sql.sql.catalog import Table

SYSTEM = ("information_schema", "sys", "_statistics_")
LONGEST_TIMEOUT = 259_200


class StarRocksDatabase(MySQLWire):
    """The database of its URL may be `catalog.database`."""

    dialect, driver_module, extra = "starrocks", "pymysql", "mysql"
    server_keeps_deadline = True

    def _begin(self, session: DriverSession, timeout: float) -> None:
        session.run(f"SET query_timeout = {min(math.ceil(timeout + 0.1), LONGEST_TIMEOUT)}")

    def _read_tables(self, warnings: list[str]) -> list[Table]:
        self.default_schema = (self.url.database or "").rpartition(".")[2]
        where = among("table_schema", self.options.schemas or list(filter(None, [self.default_schema])), SYSTEM)
        tables = self._rows(
            "SELECT table_schema, table_name, table_type = 'VIEW', table_comment, '' "
            f"FROM information_schema.tables WHERE {where}"
        )
        columns = self._rows(
            "SELECT table_schema, table_name, column_name, column_type, column_comment "
            f"FROM information_schema.columns WHERE {where} ORDER BY ordinal_position"
        )
        return tables_from(self.default_schema, warnings, tables, columns)
