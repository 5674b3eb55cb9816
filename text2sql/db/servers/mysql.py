import math
import re
from collections import defaultdict
from contextlib import closing, suppress
from typing import Any, ClassVar

from sqlglot import exp

from text2sql.db.database import TableStats
from text2sql.db.servers.server import SECONDS_TO_CONNECT, DriverSession, ServerDatabase
from text2sql.errors import QueryNotAllowed
from text2sql.sql.catalog import Table
from text2sql.sql.functions import function_name

# In these modes the server would read quotes and backslashes otherwise than the guard does.
MISREADING = {"ANSI", "ANSI_QUOTES", "NO_BACKSLASH_ESCAPES", "ORACLE", "MSSQL", "DB2", "POSTGRESQL", "MAXDB"}
WRITES = re.compile(r"\b(ALL PRIVILEGES|INSERT|UPDATE|DELETE|DROP|CREATE|ALTER|FILE|SUPER)\b")
MAX_RECURSION = 100_000


class MySQLDatabase(ServerDatabase):
    """MariaDB too. The driver sends one statement at a time."""

    connect_arguments: ClassVar[dict[str, Any]] = {"connect_timeout": SECONDS_TO_CONNECT, "charset": "utf8mb4"}
    estimate_unit = "rows examined"
    seconds_between_looks = 10.0
    _routines: frozenset[str] = frozenset()

    def write_privileges(self) -> list[str]:
        with self._connection(SECONDS_TO_CONNECT, None) as session:
            grants = [grant.partition(" ON ")[0] for (grant,) in session.run("SHOW GRANTS") if " ON " in grant]
        return [f"has {name}" for name in dict.fromkeys(WRITES.findall(" ".join(grants)))]

    def cancel(self, session: DriverSession) -> None:
        """From a connection outside the pool, which may have none left."""
        dialect = self._engine.dialect
        positional, named = dialect.create_connect_args(self._engine.url)
        with closing(dialect.connect(*positional, **{**self.connect_arguments, **named})) as other:
            other.cursor().execute(f"KILL QUERY {session.driver.thread_id():d}")

    def finish(self, session: DriverSession) -> None:
        """Closing a streaming cursor reads all that is left, so the query is stopped first."""
        if session.is_running and session.cursor.description and session.cursor.fetchone() is not None:
            self.cancel(session)
            with suppress(self._engine.dialect.loaded_dbapi.Error):
                session.cursor.close()
            session.connection.invalidate()  # A KILL that came late must not meet the next query.
        else:
            super().finish(session)
            session.run("DO RELEASE_ALL_LOCKS()")

    def _begin(self, session: DriverSession, timeout: float) -> None:
        if "mode" not in (known := session.connection.info):
            modes = session.run("SELECT @@sql_mode")[0][0].split(",")
            known["mode"] = ",".join(mode for mode in modes if mode not in MISREADING)
        if "mariadb" in session.driver.get_server_info().lower():
            limits = f"max_statement_time = {timeout + 0.1:f}, max_recursive_iterations = {MAX_RECURSION}"
            limits += ", join_cache_level = 4"  # Hash joins, which MariaDB leaves off.
        else:
            limits = f"max_execution_time = {int(timeout * 1000) + 100}, cte_max_recursion_depth = {MAX_RECURSION}"
        session.run(f"SET SESSION sql_mode = '{known['mode']}', div_precision_increment = 12, {limits}")
        session.run("SET SESSION TRANSACTION READ ONLY")  # DDL would end a single read-only transaction, and run.
        session.run("START TRANSACTION")

    def _cursor(self, session: DriverSession) -> Any:
        return session.driver.cursor(self._engine.dialect.loaded_dbapi.cursors.SSCursor)

    def _estimate(self, session: DriverSession, sql: str) -> float:
        """The tables of one SELECT multiply, and the SELECTs add up."""
        with session.driver.cursor(self._engine.dialect.loaded_dbapi.cursors.DictCursor) as cursor:
            cursor.execute(f"EXPLAIN {sql}")
            rows = defaultdict(list)
            for step in cursor.fetchall():
                rows[step["id"]].append(max(float(step["rows"] or 1), 1))
        return sum(map(math.prod, rows.values()))

    def _vet(self, tree: exp.Expr) -> None:
        for call in tree.find_all(exp.Anonymous):
            if self.catalog is not None and function_name(call) in self._routines:
                raise QueryNotAllowed(
                    f"Refused: the stored function {call.name}() may do more than read. Do without it."
                )

    def table_stats(self) -> dict[str, TableStats]:
        """InnoDB forgets the time of the last change when it restarts. Such a table changes daily."""
        stats = super().table_stats()
        listed = "SELECT table_schema, table_name, table_rows, update_time FROM information_schema.tables"
        for schema, table, rows, changed in self._rows(listed):
            if (name := self._full_name(schema, table)) in stats:
                stats[name] = TableStats(rows, changed or stats[name].stamp)
        return stats

    def history(self) -> list[str]:
        digests = "performance_schema.events_statements_summary_by_digest"
        return [
            sql for (sql,) in self._rows(f"SELECT digest_text FROM {digests} WHERE schema_name = database()") if sql
        ]

    def own_functions(self) -> list[str]:
        return [name for (name,) in self._rows("SELECT routine_name FROM information_schema.routines")]

    def _schema_stamp(self) -> object:
        fields = "table_schema, table_name, column_name, column_type, column_comment"
        where = "WHERE table_schema = database()" if self._engine.url.database and not self.options.schemas else ""
        return self._rows(
            f"SELECT count(*), sum(crc32(concat_ws(' ', {fields}))) FROM information_schema.columns {where}"
        )

    def _read_tables(self, warnings: list[str]) -> list[Table]:
        doubtful = "sql_data_access = 'MODIFIES SQL DATA' OR is_deterministic = 'NO'"
        rows = self._rows(f"SELECT lower(routine_name) FROM information_schema.routines WHERE {doubtful}")
        self._routines = frozenset(name for (name,) in rows)
        return super()._read_tables(warnings)
