import json
from collections.abc import Iterator
from typing import Any

from sqlalchemy import URL, Connection, event
from sqlalchemy.pool import Pool
from sqlglot import exp

from text2sql.db.database import TableStats
from text2sql.db.servers.alchemy import AlchemyDatabase
from text2sql.db.servers.postgres_lineage import EDGES, with_lineage
from text2sql.db.servers.postgres_wire import CONNECT_ARGUMENTS, PARAMETERS, message_of, milliseconds, split_settings
from text2sql.db.servers.session import DriverSession, Started
from text2sql.errors import ConfigError, DatabaseUnavailable, QueryNotAllowed
from text2sql.sql.access import Rights
from text2sql.sql.catalog import Table
from text2sql.sql.describe import literal
from text2sql.sql.functions import function_name
from text2sql.sql.outline import operators_in

SETTINGS = {"DateStyle": "ISO", "IntervalStyle": "iso_8601", "extra_float_digits": "3", "bytea_output": "hex"}
LOOK_ALIKES = {"crdb_version": ("CockroachDB", "cockroachdb"), "padb_version": ("Redshift", "redshift")}
"""By what they report as a connection opens."""
HARMLESS = ("random", "random_normal", "clock_timestamp", "timeofday", "gen_random_uuid")
FUNCTIONS = "SELECT DISTINCT lower(proname) FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace WHERE "
# An operator calls a function, and is judged by it.
OPERATORS = (
    "SELECT DISTINCT oprname FROM pg_operator o JOIN pg_proc p ON p.oid = oprcode "
    "JOIN pg_namespace n ON n.oid = oprnamespace WHERE "
)
NOT_SYSTEM = "nspname !~ '^pg_' AND nspname <> 'information_schema'"
RELATIONS = f"pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE {NOT_SYSTEM}"
TABLE_STATS = (
    "SELECT schemaname, s.relname, reltuples, relfilenode, n_tup_ins, n_tup_upd, n_tup_del "
    "FROM pg_stat_user_tables s JOIN pg_class c ON c.oid = s.relid"
)
TEMPORARY = "(SELECT oid FROM pg_namespace WHERE nspname ~ '^pg_(toast_)?temp')"
LASTING = f"NOT IN (SELECT oid FROM pg_class WHERE relnamespace IN {TEMPORARY})"
# A row's xmin changes whenever the row does. Other sessions' temporary tables are no change of ours.
STAMP = " UNION ALL ".join(
    f"SELECT count(*), sum(xmin::text::bigint) FROM {rows}"
    for rows in (
        f"pg_class WHERE relnamespace NOT IN {TEMPORARY}",
        f"pg_attribute WHERE attrelid {LASTING}",
        f"pg_constraint WHERE connamespace NOT IN {TEMPORARY}",
        f"pg_description WHERE objoid {LASTING}",
        f"pg_proc WHERE pronamespace NOT IN {TEMPORARY}",
        "pg_operator",
        f"pg_inherits WHERE inhrelid {LASTING}",
        f"pg_rewrite WHERE ev_class {LASTING}",
    )
)


class PostgresDatabase(AlchemyDatabase):
    """Nothing outlives a transaction, so a pooler may hand each one another connection."""

    dialect, extra = "postgres", "postgres"
    parameters, connect_arguments = PARAMETERS, CONNECT_ARGUMENTS
    has_lock = server_keeps_deadline = True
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
        super().finish(session)
        session.run("ROLLBACK; SELECT pg_advisory_unlock_all()")  # These locks outlive a transaction.

    def _driver_url(self) -> URL:
        url, self._settings = split_settings(self.url)
        return url.set(drivername="postgresql+psycopg")

    def _make_pool(self) -> Pool:
        pool = super()._make_pool()
        event.listen(pool, "connect", _refuse_look_alike, insert=True)
        return pool

    def _set_locally(self, settings: dict[str, str]) -> str:
        calls = (f"set_config({literal(name)}, {literal(value)}, true)" for name, value in settings.items())
        return f"SET LOCAL standard_conforming_strings = on; SELECT {', '.join(calls)}"

    def _begin(self, session: DriverSession, timeout: float) -> None:
        # The SELECT takes a snapshot, after which the transaction cannot be made writable.
        ours = {**SETTINGS, "statement_timeout": str(milliseconds(timeout))}
        session.run(f"SET TRANSACTION READ ONLY; {self._set_locally(self._settings | ours)}")

    def _take_role(self, connection: DriverSession, rights: Rights) -> None:
        """A policy reads an attribute as `current_setting('text2sql.region')`. A list is JSON."""
        settings = {
            f"text2sql.{name}": value if isinstance(value, str) else json.dumps(value)
            for name, value in rights.attributes
            if name.isidentifier()
        }
        if rights.database_role == "none":  # To PostgreSQL, that is the account's own.
            raise ConfigError("`database_role` cannot be none. Leave the key out, or name a role.")
        connection.run(self._set_locally({**settings, "role": rights.database_role}))

    def _start(self, session: DriverSession, sql: str) -> Started:
        """The rows do not come through the declared cursor, whose plan is never parallel."""
        import psycopg

        from text2sql.db.servers.postgres_times import with_loaders

        names = self._declare(session, sql)
        at_once = self.rows_at_once if psycopg.capabilities.has_stream_chunked() else 1
        session.cursor = with_loaders(session.driver.cursor()).stream(sql, size=at_once)  # Closing it cancels.
        return names, session.cursor

    def _prepare(self, connection: DriverSession, sql: str) -> None:
        self._declare(connection, sql)

    def _declare(self, session: DriverSession, sql: str) -> list[str]:
        """The names of its columns. The server declares a cursor for one SELECT and nothing else, and only plans it."""
        with session.driver.cursor(name="answer") as cursor:
            return [column.name for column in cursor.execute(sql).description or ()]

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

    def _current_schema(self, connection: Connection) -> str:
        connection.connection.cursor().execute(self._set_locally(self._settings | SETTINGS))
        return connection.exec_driver_sql("SELECT current_schema()").scalar() or ""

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
        kept = [table for table in tables if (table.schema_name or self.default_schema, table.name) not in left_out]
        edges = [(kind, self._full_name(*row[:2]), self._full_name(*row[2:])) for kind, *row in self._rows(EDGES)]
        return with_lineage(kept, edges)

    def _message(self, error: Exception) -> str:
        return message_of(error)


def _refuse_look_alike(driver: Any, record: object) -> None:
    for parameter, (name, scheme) in LOOK_ALIKES.items():
        if driver.info.parameter_status(parameter):
            driver.close()
            raise DatabaseUnavailable(f"This server is {name}. Begin its URL with {scheme}:// instead.")


def _called(tree: exp.Expr) -> Iterator[str]:
    yield from operators_in(tree)
    for node in tree.find_all(exp.Func, exp.Dot):
        yield function_name(node) if isinstance(node, exp.Func) else node.name.lower()
