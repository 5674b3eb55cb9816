import math

from sqlalchemy import URL

from text2sql.db.servers.alchemy import AlchemyDatabase
from text2sql.db.servers.session import TAG, DriverSession, Started
from text2sql.db.servers.urls import Parameters
from text2sql.sql.describe import literal

OVER_THE_LIMIT = "exceeds the configured threshold"
# The driver's own TEXTSIZE would cut long texts short.
SETTINGS = "SET DATEFORMAT ymd; SET TEXTSIZE 2147483647; SET QUOTED_IDENTIFIER ON; SET ANSI_NULLS ON"
WITH_TABLES = "SELECT DISTINCT TABLE_SCHEMA FROM INFORMATION_SCHEMA.TABLES"
PYMSSQL = Parameters(
    known="charset appname timeout login_timeout tds_version encryption read_only conn_properties".split(),
    renamed={
        "encrypt": {"true": {"encryption": "require"}, "yes": {"encryption": "require"}, "false": {}, "no": {}},
        "logintimeout": "login_timeout",
        "applicationname": "appname",
        "applicationintent": {"readonly": {"read_only": "true"}, "readwrite": {}},
    },
    ignored=("trustservercertificate", "hostnameincertificate"),
)


class SqlServerDatabase(AlchemyDatabase):
    """Through pymssql, or the ODBC driver that the URL names. The server has no time limit for one session."""

    dialect, extra = "tsql", "sqlserver"
    estimate_unit = "planner cost units"

    def cancel(self, session: DriverSession) -> None:
        (session.driver._conn if self._is_pymssql else session.cursor).cancel()

    def finish(self, session: DriverSession) -> None:
        super().finish(session)
        session.run("SET ROWCOUNT 0; SET QUERY_GOVERNOR_COST_LIMIT 0")  # The catalog is read on the same connections.
        self._set_timeout(session, 0)

    def _set_timeout(self, session: DriverSession, seconds: int) -> None:
        if self._is_pymssql:
            session.driver._conn.query_timeout = seconds
        else:
            session.driver.timeout = seconds

    @property
    def _is_pymssql(self) -> bool:
        return self.url.drivername in ("mssql", "mssql+pymssql")

    def _driver_url(self) -> URL:
        url = self.url.difference_update_query(["schema"])
        if not self._is_pymssql:
            return url
        url = PYMSSQL.translate(url).set(drivername="mssql+pymssql")
        return url.set(query={"appname": TAG, **url.query})

    def _begin(self, session: DriverSession, timeout: float) -> None:
        self._set_timeout(session, math.ceil(timeout + 0.1))
        session.run(f"{SETTINGS}; SET LOCK_TIMEOUT {min(int(timeout * 1000) + 100, 2**31 - 1)}")

    def _estimate(self, session: DriverSession, sql: str) -> float:
        """Reading a plan needs the right SHOWPLAN, so the server keeps the limit."""
        session.run(f"SET QUERY_GOVERNOR_COST_LIMIT {math.ceil(self.max_estimate or 0)}")
        return 0

    def _start(self, session: DriverSession, sql: str) -> Started:
        session.run(f"SET ROWCOUNT {session.max_rows or 0}")
        try:
            return super()._start(session, sql)
        except Exception as error:
            if OVER_THE_LIMIT in str(error):
                raise self._too_costly("too many") from error
            raise

    def _prepare(self, connection: DriverSession, sql: str) -> None:
        connection.run(f"EXEC sp_describe_first_result_set N{literal(sql)}")

    def _schemas(self, found: list[str]) -> list[str]:
        named = self.url.query.get("schema")
        return [str(named)] if named else sorted(name for (name,) in self._rows(WITH_TABLES))

    def _message(self, error: Exception) -> str:
        said = error.args[-1] if error.args else ""
        return said.decode(errors="replace").partition("DB-Lib error")[0] if isinstance(said, bytes) else str(error)
