import json
import math
from typing import Any

from text2sql.db.servers.server import DriverSession, ServerDatabase


class TrinoDatabase(ServerDatabase):
    """The server takes one statement a request, and sends its rows a page at a time."""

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

    def _prepare(self, connection: DriverSession, sql: str) -> None:
        connection.run(f"EXPLAIN (TYPE VALIDATE) {sql}")

    def _estimate(self, session: DriverSession, sql: str) -> float:
        plan: Any = json.loads(session.run(f"EXPLAIN (TYPE IO, FORMAT JSON) {sql}")[0][0])
        counts = (float(table["estimate"]["outputRowCount"]) for table in plan["inputTableColumnInfos"])
        return sum(count for count in counts if math.isfinite(count))

    def _explain(self, error: Exception) -> str:
        return getattr(error, "message", None) or super()._explain(error)
