from typing import Any

from sqlalchemy import URL

from text2sql.db.durations import interval
from text2sql.db.servers.alchemy import AlchemyDatabase
from text2sql.db.servers.session import TAG, DriverSession, Started, rows_of

SETTINGS = (
    "NLS_DATE_FORMAT = 'YYYY-MM-DD HH24:MI:SS' NLS_TIMESTAMP_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF' "
    "NLS_NUMERIC_CHARACTERS = '.,'"
)
OWNERS = """SELECT DISTINCT owner FROM all_objects JOIN all_users ON username = owner
    WHERE object_type IN ('TABLE', 'VIEW') AND all_users.oracle_maintained = 'N'"""


class OracleDatabase(AlchemyDatabase):
    """A reading account owns no table, so every schema that it may see is read."""

    dialect, extra = "oracle", "oracle"
    has_lock = True

    def cancel(self, session: DriverSession) -> None:
        session.driver.cancel()

    def _driver_url(self) -> URL:
        url = self.url.difference_update_query(["schema"])
        return url if "+" in url.drivername else url.set(drivername="oracle+oracledb")

    def _begin(self, session: DriverSession, timeout: float) -> None:
        session.driver.module = TAG
        session.driver.call_timeout = min(int(timeout * 1000) + 100, 2**31 - 1)  # For each round trip.
        session.run(f"ALTER SESSION SET {SETTINGS}")
        session.run("SET TRANSACTION READ ONLY")

    def finish(self, session: DriverSession) -> None:
        session.driver.call_timeout = 0  # The catalog is read on the same connections.
        super().finish(session)

    def _start(self, session: DriverSession, sql: str) -> Started:
        """DDL would commit the read-only transaction and run, even if only parsed. In a subquery it cannot parse."""
        self._prepare(session, sql)
        session.cursor = session.driver.cursor()
        session.cursor.execute(sql, fetch_decimals=True, fetch_lobs=False)
        names, rows = rows_of(session.cursor, self.rows_at_once)
        return names, (list(map(_cell, row)) for row in rows)

    def _prepare(self, connection: DriverSession, sql: str) -> None:
        with connection.driver.cursor() as cursor:
            cursor.parse(f"SELECT 1 FROM (\n{sql}\n)")

    def _schemas(self, found: list[str]) -> list[str]:
        owners = {name for (name,) in self._rows(OWNERS)}
        if named := self.url.query.get("schema"):
            return [next((name for name in found if name.lower() == str(named).lower()), str(named))]
        return [name for name in found if name in owners or name.upper() in owners]


def _cell(cell: Any) -> Any:
    return interval(12 * cell.years + cell.months) if hasattr(cell, "months") else cell
