import math
import re
from collections import defaultdict

from sqlglot import exp

from text2sql.db.database import TableStats
from text2sql.db.servers.alchemy import AlchemyDatabase
from text2sql.db.servers.mysql_wire import CONNECT_ARGUMENTS, MySQLWire
from text2sql.db.servers.server import SECONDS_TO_CONNECT
from text2sql.db.servers.session import DriverSession, Started
from text2sql.errors import QueryNotAllowed
from text2sql.sql.catalog import Column, Table
from text2sql.sql.describe import literal, quote
from text2sql.sql.functions import function_name

# In these modes the server would read quotes and backslashes otherwise than the guard does.
MISREADING = {"ANSI", "ANSI_QUOTES", "NO_BACKSLASH_ESCAPES", "ORACLE", "MSSQL", "DB2", "POSTGRESQL", "MAXDB"}
WRITES = re.compile(r"\b(ALL PRIVILEGES|INSERT|UPDATE|DELETE|DROP|CREATE|ALTER|FILE|SUPER)\b")
MAX_RECURSION = 2**32 - 1
"""The deadline bounds it. At its limit, MariaDB gives the rows so far."""
UNLIMITED = 2**64 - 1
# A server's own values for the first two would cut a result short, with no error.
SETTINGS = (
    f"sql_select_limit = {UNLIMITED}, group_concat_max_len = {2**26}, div_precision_increment = 12, "
    "lc_time_names = 'en_US'"
)
TOO_BIG = 1104


class MySQLDatabase(MySQLWire, AlchemyDatabase):
    """MariaDB too."""

    dialect, extra = "mysql", "mysql"
    connect_arguments = CONNECT_ARGUMENTS
    has_lock = server_keeps_deadline = True
    estimate_unit = "rows examined"
    seconds_between_looks = 10.0
    _routines: frozenset[str] = frozenset()

    def write_privileges(self) -> list[str]:
        with self._connection(SECONDS_TO_CONNECT, None) as session:
            grants = [grant.partition(" ON ")[0] for (grant,) in session.run("SHOW GRANTS") if " ON " in grant]
        return [f"has {name}" for name in dict.fromkeys(WRITES.findall(" ".join(grants)))]

    def finish(self, session: DriverSession) -> None:
        super().finish(session)
        if session.connection.is_valid:
            session.run("DO RELEASE_ALL_LOCKS()")
            if self.max_estimate:
                session.run("SET SESSION max_join_size = DEFAULT")

    def _begin(self, session: DriverSession, timeout: float) -> None:
        if "mode" not in (known := session.connection.info):
            modes = session.run("SELECT @@sql_mode")[0][0].split(",")
            known["mode"] = ",".join(mode for mode in modes if mode not in (*MISREADING, "PAD_CHAR_TO_FULL_LENGTH"))
        if "mariadb" in session.driver.get_server_info().lower():
            limits = f"max_statement_time = {timeout + 0.1:f}, max_recursive_iterations = {MAX_RECURSION}"
            limits += ", join_cache_level = 4"  # Hash joins, which MariaDB leaves off.
        else:
            limits = f"max_execution_time = {int(timeout * 1000) + 100}, cte_max_recursion_depth = {MAX_RECURSION}"
        session.run(f"SET SESSION sql_mode = '{known['mode']}', {SETTINGS}, {limits}")
        session.run("SET SESSION TRANSACTION READ ONLY")  # DDL would end a single read-only transaction, and run.
        session.run("START TRANSACTION")

    def _start(self, session: DriverSession, sql: str) -> Started:
        try:
            return super()._start(session, sql)
        except Exception as error:
            if self.max_estimate and error.args[:1] == (TOO_BIG,):
                raise self._too_costly("too many") from error
            raise

    def _prepare(self, connection: DriverSession, sql: str) -> None:
        """EXPLAIN on a view needs more than the right to SELECT."""
        connection.run(f"PREPARE answer FROM {connection.driver.escape(sql)}")
        connection.run("DEALLOCATE PREPARE answer")

    def _estimate(self, session: DriverSession, sql: str) -> float:
        """The tables of one SELECT multiply, and the SELECTs add up. Without a plan, the server keeps the limit."""
        import pymysql

        rows = defaultdict(list)
        with session.driver.cursor(pymysql.cursors.DictCursor) as cursor:
            try:
                cursor.execute(f"EXPLAIN FORMAT=TRADITIONAL {sql}")
            except pymysql.MySQLError:
                session.run(f"SET SESSION max_join_size = {min(int(self.max_estimate or UNLIMITED), UNLIMITED)}")
                return 0
            for step in cursor.fetchall():
                rows[step["id"]].append(max(float(step["rows"] or 1), 1))
        return sum(map(math.prod, rows.values()))

    def _plain_columns(self, schema: str, name: str) -> list[Column]:
        """SQLAlchemy reads SHOW CREATE, which the right to SELECT does not allow on a view."""
        place = f"table_schema = {literal(schema)} AND table_name = {literal(name)}".replace("\\", "\\\\")
        listed = "SELECT column_name, column_type, column_comment FROM information_schema.columns"
        columns = self._rows(f"{listed} WHERE {place} ORDER BY ordinal_position")
        names = ", ".join(quote(one, self.dialect) for one, _, _ in columns) or "*"
        self._rows(f"SELECT {names} FROM {quote(schema, self.dialect)}.{quote(name, self.dialect)} LIMIT 0")
        return [Column(name=one, type=_type_name(kind), comment=comment) for one, kind, comment in columns]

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


def _type_name(kind: str) -> str:
    name, bracket, rest = kind.partition("(")
    return name.upper() + bracket + rest
