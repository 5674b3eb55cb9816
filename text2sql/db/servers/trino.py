import json
import math
from typing import Any, ClassVar

from dateutil.relativedelta import relativedelta

from text2sql.db.durations import interval
from text2sql.db.servers.alchemy import AlchemyDatabase
from text2sql.db.servers.session import TAG, DriverSession, Started
from text2sql.db.servers.urls import Parameters
from text2sql.sql.catalog import Table


class TrinoDatabase(AlchemyDatabase):
    """The server takes one statement a request, and sends its rows a page at a time."""

    dialect, extra = "trino", "trino"
    parameters = Parameters(renamed={"ssl": {"true": {"http_scheme": "https"}, "false": {}}})
    connect_arguments: ClassVar[dict[str, Any]] = {"source": TAG}
    has_lock = server_keeps_deadline = True
    estimate_unit = "rows read"

    def cancel(self, session: DriverSession) -> None:
        session.cursor.cancel()

    def finish(self, session: DriverSession) -> None:
        super().finish(session)
        session.run("ROLLBACK")
        session.driver._client_session.transaction_id = "NONE"

    def _begin(self, session: DriverSession, timeout: float) -> None:
        # The client sends a transaction's id only for transactions of its own making, which cannot be read-only.
        client = session.driver._client_session
        client.transaction_id = "NONE"
        client.properties = {**client.properties, "query_max_run_time": f"{math.ceil(timeout) + 1}s"}
        cursor = session.driver.cursor()
        response = cursor._request.post("START TRANSACTION READ ONLY")
        while True:
            client.transaction_id = response.headers.get("X-Trino-Started-Transaction-Id", client.transaction_id)
            if not (following := cursor._request.process(response).next_uri):
                return
            response = cursor._request.get(following)

    def _start(self, session: DriverSession, sql: str) -> Started:
        names, rows = super()._start(session, sql)
        if any(column[1].upper() == "INTERVAL YEAR TO MONTH" for column in session.cursor.description or ()):
            rows = (list(map(_without_months, row)) for row in rows)
        return names, rows

    def _prepare(self, connection: DriverSession, sql: str) -> None:
        connection.run(f"EXPLAIN (TYPE VALIDATE) {sql}")

    def _estimate(self, session: DriverSession, sql: str) -> float:
        plan: Any = json.loads(session.run(f"EXPLAIN (TYPE IO, FORMAT JSON) {sql}")[0][0])
        counts = (float(table["estimate"]["outputRowCount"]) for table in plan["inputTableColumnInfos"])
        return sum(count for count in counts if math.isfinite(count))

    def _read_tables(self, warnings: list[str]) -> list[Table]:
        return self._without_broken_views(super()._read_tables(warnings), warnings)

    def _message(self, error: Exception) -> str:
        return getattr(error, "message", None) or str(error)


def _without_months(cell: Any) -> Any:
    return interval(12 * cell.years + cell.months) if isinstance(cell, relativedelta) else cell
