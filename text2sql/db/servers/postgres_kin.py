"""Engines that speak PostgreSQL's protocol, but lack the catalog that SQLAlchemy reads."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from text2sql.db.database import CATALOG_TIMEOUT
from text2sql.db.result import Row
from text2sql.db.servers.listing import among, tables_from
from text2sql.db.servers.postgres_wire import CONNECT_ARGUMENTS, PARAMETERS, message_of, milliseconds, split_settings
from text2sql.db.servers.server import ServerDatabase
from text2sql.db.servers.session import DriverSession, Started
from text2sql.sql.catalog import Table
from text2sql.sql.describe import literal

SYSTEM = ("information_schema", "pg_catalog", "pg_internal", "pg_automv", "pg_extension", "crdb_internal")
KEYS = """SELECT n.nspname, c.relname, k.conname, pg_get_constraintdef(k.oid), pn.nspname, p.relname
    FROM pg_constraint k JOIN pg_class c ON c.oid = k.conrelid JOIN pg_namespace n ON n.oid = c.relnamespace
    LEFT JOIN pg_class p ON p.oid = k.confrelid LEFT JOIN pg_namespace pn ON pn.oid = p.relnamespace
    WHERE k.contype IN ('p', 'f')"""


class PostgresKin(ServerDatabase):
    driver_module, parameters = "psycopg", PARAMETERS
    has_lock = server_keeps_deadline = True
    default_port: ClassVar[int]
    settings: ClassVar[dict[str, str]]
    tables_query: ClassVar[str]
    columns_query: ClassVar[str]
    """Both give rows for `tables_from`, and have `{schemas}` for a condition on `table_schema`."""

    def cancel(self, session: DriverSession) -> None:
        session.driver.cancel_safe(timeout=5)

    def finish(self, session: DriverSession) -> None:
        session.driver.rollback()

    def _open(self) -> Any:
        import psycopg

        url = split_settings(self.url)[0]
        given: dict[str, Any] = url.translate_connect_args(username="user", database="dbname") | dict(url.query)
        given.setdefault("port", self.default_port)
        return psycopg.connect(**CONNECT_ARGUMENTS | given)

    def _begin(self, session: DriverSession, timeout: float) -> None:
        session.driver.read_only = True
        settings = split_settings(self.url)[1] | self.settings
        path = [literal(name.strip(' "')) for name in settings.pop("search_path", "").split(",") if name]
        values = {name: literal(value) for name, value in settings.items()}
        values |= {"search_path": ", ".join(path)} if path else {}
        values["statement_timeout"] = str(milliseconds(timeout))
        session.run("; ".join(f"SET {name} TO {value}" for name, value in values.items()))

    def _start(self, session: DriverSession, sql: str) -> Started:
        from text2sql.db.servers.postgres_times import with_loaders

        self._prepare(session, sql)
        cursor, fetch = with_loaders(session.driver.cursor()), f"FETCH FORWARD {self.rows_at_once} FROM answer"
        cursor.execute(fetch)

        def rows() -> Iterator[Row]:
            while batch := cursor.fetchall():
                yield from batch
                cursor.execute(fetch)

        return [column.name for column in cursor.description], rows()

    def _prepare(self, connection: DriverSession, sql: str) -> None:
        # Binary results need the extended protocol, which takes one statement only.
        connection.driver.execute(f"DECLARE answer CURSOR FOR {sql}", binary=True)

    def _plan(self, session: DriverSession, sql: str) -> str:
        return "\n".join(line for (line,) in session.driver.cursor().stream(f"EXPLAIN {sql}"))

    def _catalog_rows(self, sql: str) -> list[Row]:
        """Redshift declares no cursor for its catalog."""
        with self._connection(CATALOG_TIMEOUT, None) as session:
            return list(session.run(sql))

    def _read_tables(self, warnings: list[str]) -> list[Table]:
        self.default_schema = self._catalog_rows("SELECT current_schema()")[0][0] or ""
        schemas = among("table_schema", self.options.schemas, SYSTEM)
        tables, columns = (
            self._catalog_rows(q.format(schemas=schemas)) for q in (self.tables_query, self.columns_query)
        )
        keys = [row for one in self._catalog_rows(KEYS) for row in self._key_rows(*one)]
        primary, foreign = [row for row in keys if len(row) == 3], [row for row in keys if len(row) > 3]
        return tables_from(self.default_schema, warnings, tables, columns, primary, foreign)

    def _key_rows(
        self, schema: str, table: str, name: str, definition: str, to_schema: str | None, to_table: str | None
    ) -> Iterator[Sequence[str | None]]:
        """From text such as `FOREIGN KEY (a, b) REFERENCES t(c, d)`."""
        own, *others = (_names(listed) for listed in re.findall(r'\(((?:"[^"]*"|[^()"])*)\)', definition))
        if to_table is None:
            yield from ((schema, table, column) for column in own)
        else:
            yield from ((schema, table, name, a, to_schema, to_table, b) for a, b in zip(own, others[0], strict=True))

    def _message(self, error: Exception) -> str:
        return message_of(error)


def _names(listed: str) -> list[str]:
    return [quoted or plain for quoted, plain in re.findall(r'(?:^|,)\s*(?:"([^"]*)"|([^\s,]+))', listed)]
