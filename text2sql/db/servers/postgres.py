from collections.abc import Iterator
from typing import Any, ClassVar

from sqlglot import exp

from text2sql.db.database import TableStats
from text2sql.db.servers.server import SECONDS_TO_CONNECT, DriverSession, ServerDatabase
from text2sql.errors import ConfigError, QueryNotAllowed
from text2sql.sql.catalog import Table
from text2sql.sql.functions import function_name
from text2sql.sql.outline import operators_in

HARMLESS = ("random", "random_normal", "clock_timestamp", "timeofday", "gen_random_uuid")
FUNCTIONS = "SELECT DISTINCT lower(proname) FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace WHERE "
# An operator calls a function, and is judged by it.
OPERATORS = (
    "SELECT DISTINCT oprname FROM pg_operator o JOIN pg_proc p ON p.oid = oprcode "
    "JOIN pg_namespace n ON n.oid = oprnamespace WHERE "
)
NOT_SYSTEM = "nspname !~ '^pg_' AND nspname <> 'information_schema'"
RELATIONS = f"pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE {NOT_SYSTEM}"
# A row's xmin changes whenever the row does.
TABLE_STATS = (
    "SELECT schemaname, s.relname, reltuples, relfilenode, n_tup_ins, n_tup_upd, n_tup_del "
    "FROM pg_stat_user_tables s JOIN pg_class c ON c.oid = s.relid"
)
STAMP = " UNION ALL ".join(
    f"SELECT count(*), sum(xmin::text::bigint) FROM {table}"
    for table in ("pg_class", "pg_attribute", "pg_constraint", "pg_description", "pg_proc", "pg_operator", "pg_rewrite")
)


class PostgresDatabase(ServerDatabase):
    connect_arguments: ClassVar[dict[str, Any]] = {
        "connect_timeout": SECONDS_TO_CONNECT,
        "application_name": "text2sql",
        "client_encoding": "utf8",
    }
    estimate_unit = "planner cost units"
    _volatile: frozenset[str] = frozenset()

    def write_privileges(self) -> list[str]:
        ((is_super, tables, schemas),) = self._rows(
            "SELECT (SELECT rolsuper FROM pg_roles WHERE rolname = current_user), "
            f"(SELECT count(*) FROM {RELATIONS} AND relkind IN ('r', 'p') "
            "AND has_table_privilege(c.oid, 'INSERT, UPDATE, DELETE, TRUNCATE')), "
            f"(SELECT count(*) FROM pg_namespace WHERE {NOT_SYSTEM} AND has_schema_privilege(oid, 'CREATE'))"
        )
        held = {"is a superuser": is_super, f"can change {tables} tables": tables, "can create tables": schemas}
        return [what for what, has in held.items() if has]

    def cancel(self, session: DriverSession) -> None:
        session.driver.cancel_safe(timeout=5)

    def finish(self, session: DriverSession) -> None:
        session.driver.rollback()
        super().finish(session)
        session.run("SELECT pg_advisory_unlock_all()")  # These locks outlive a transaction.

    def _begin(self, session: DriverSession, timeout: float) -> None:
        # The SELECT takes a snapshot, after which the transaction cannot be made writable.
        session.run(
            f"SET TRANSACTION READ ONLY; SET LOCAL statement_timeout = {min(int(timeout * 1000) + 100, 2**31 - 1)}; "
            "SET LOCAL standard_conforming_strings = on; SET LOCAL cursor_tuple_fraction = 1; SELECT 1"
        )

    def _cursor(self, session: DriverSession) -> Any:
        """The server declares a cursor for one SELECT and for nothing else."""
        from text2sql.db.servers.postgres_times import TYPES, TimeOrText

        cursor = session.driver.cursor(name="answer")
        for name in TYPES:
            cursor.adapters.register_loader(name, TimeOrText)
        return cursor

    def _prepare(self, connection: DriverSession, sql: str) -> None:
        connection.cursor = self._cursor(connection)
        connection.cursor.execute(sql)  # Declaring plans the query. Only a fetch runs it.

    def _estimate(self, session: DriverSession, sql: str) -> float:
        # Binary results need the extended protocol, which takes one statement only.
        plan = session.driver.execute(f"EXPLAIN (FORMAT JSON) {sql}", binary=True).fetchone()[0]
        return float(plan[0]["Plan"]["Total Cost"])

    def _vet(self, tree: exp.Expr) -> None:
        names = list(_called(tree))
        if names and self.catalog is not None and (found := self._volatile.intersection(names)):
            raise QueryNotAllowed(f"Refused: {min(found)} is VOLATILE, so it may do more than read. Do without it.")

    def table_stats(self) -> dict[str, TableStats]:
        """A replica counts no writes, and a partitioned or foreign table none of its own, so those change daily."""
        stats = super().table_stats()
        for schema, table, rows, *writes in self._rows(TABLE_STATS):
            if (name := self._full_name(schema, table)) in stats:
                stamp = tuple(writes) if any(writes[1:]) else stats[name].stamp
                stats[name] = TableStats(int(rows) if rows >= 0 else None, stamp)
        return stats

    def history(self) -> list[str]:
        if not self._rows("SELECT 1 FROM pg_extension WHERE extname = 'pg_stat_statements'"):
            raise ConfigError("PostgreSQL keeps a history only with the extension pg_stat_statements, which is not on.")
        own = "dbid = (SELECT oid FROM pg_database WHERE datname = current_database())"
        return [sql for (sql,) in self._rows(f"SELECT query FROM pg_stat_statements WHERE {own}") if sql]

    def own_functions(self) -> list[str]:
        extension = "SELECT 1 FROM pg_depend WHERE objid = p.oid AND deptype = 'e'"
        own = f"{NOT_SYSTEM} AND NOT EXISTS ({extension})"
        return [name for (name,) in self._rows(f"{FUNCTIONS} {own} UNION {OPERATORS} {own}")]

    def _schemas(self, found: list[str]) -> list[str]:
        usable = {
            name for (name,) in self._rows("SELECT nspname FROM pg_namespace WHERE has_schema_privilege(oid, 'USAGE')")
        }
        return [name for name in found if name in usable]

    def _schema_stamp(self) -> object:
        return self._rows(STAMP)

    def _read_tables(self, warnings: list[str]) -> list[Table]:
        volatile = self._rows(f"{FUNCTIONS} provolatile = 'v' AND prorettype::regtype::text !~ 'trigger|handler'")
        volatile += self._rows(f"{OPERATORS} provolatile = 'v'")
        self._volatile = frozenset(name for (name,) in volatile if name not in HARMLESS)
        tables = super()._read_tables(warnings)
        unread = f"SELECT nspname, relname FROM {RELATIONS} AND relkind IN ('r', 'p', 'v', 'm', 'f')"
        left_out = set(self._rows(f"{unread} AND (relispartition OR NOT has_any_column_privilege(c.oid, 'SELECT'))"))
        return [table for table in tables if (table.schema_name or self.default_schema, table.name) not in left_out]

    def _explain(self, error: Exception) -> str:
        """Without the line that shows our DECLARE around the query."""
        diagnosis = getattr(error, "diag", None)
        if diagnosis and diagnosis.message_primary:
            return ". ".join(filter(None, [diagnosis.message_primary, diagnosis.message_hint]))
        return super()._explain(error)


def _called(tree: exp.Expr) -> Iterator[str]:
    yield from operators_in(tree)
    for node in tree.find_all(exp.Func, exp.Dot):
        yield function_name(node) if isinstance(node, exp.Func) else node.name.lower()
