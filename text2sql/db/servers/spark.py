import datetime as dt
import re
from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import quote as in_url

from text2sql.db.database import left_out
from text2sql.db.durations import interval
from text2sql.db.servers.server import ServerDatabase
from text2sql.db.servers.session import TAG, DriverSession, Started
from text2sql.errors import DatabaseUnavailable, QueryError
from text2sql.sql.catalog import Column, Table
from text2sql.sql.describe import quote

SCAN = re.compile(r"(?:Relation|Range) .*?sizeInBytes=([\d.E+]+) (B|KiB|MiB|GiB|TiB|PiB)\b")
UNKNOWN_SIZE = re.compile(r"Relation .*?sizeInBytes=8.0 EiB")
UNITS = ("B", "KiB", "MiB", "GiB", "TiB", "PiB")
SETTINGS = {"spark.sql.runSQLOnFiles": "false", "spark.sql.parser.escapedStringLiterals": "false"}


class SparkSQL(ServerDatabase):
    """What Spark and Databricks share. `DESCRIBE QUERY` takes nothing but a query, and so is their lock."""

    has_lock = True
    estimate_unit = "bytes"

    def _look(self, session: DriverSession, sql: str) -> Sequence[Sequence[Any]]:
        return session.run(sql)

    def _prepare(self, connection: DriverSession, sql: str) -> None:
        self._look(connection, f"DESCRIBE QUERY {sql}")

    def _admit(self, connection: DriverSession, sql: str, max_rows: int | None) -> None:
        self._prepare(connection, sql)
        super()._admit(connection, sql, max_rows)

    def _estimate(self, session: DriverSession, sql: str) -> float:
        plan = self._look(session, f"EXPLAIN COST {sql}")[0][0].partition("== Physical Plan ==")[0]
        if UNKNOWN_SIZE.search(plan):
            raise QueryError("The engine has no size for a table of the query, so `max_estimate` cannot be kept.")
        return sum(float(size) * 1024 ** UNITS.index(unit) for size, unit in SCAN.findall(plan))

    def _named_schemas(self, named: str | None) -> list[str]:
        self.default_schema = self._rows("SELECT current_schema()")[0][0]
        return list(self.options.schemas) or ([self.default_schema] if named else [])

    def _described_tables(self, schemas: list[str], warnings: list[str]) -> list[Table]:
        """One query a table, for a catalog that has no information_schema."""
        tables = [
            self._described_table(schema, name, warnings)
            for schema in schemas or [row[0] for row in self._rows("SHOW SCHEMAS")]
            for _, name, is_temporary in self._rows(f"SHOW TABLES IN {quote(schema, self.dialect)}")
            if not is_temporary
        ]
        return self._without_broken_views(tables, warnings)

    def _described_table(self, schema: str, name: str, warnings: list[str]) -> Table | None:
        try:
            rows = self._rows(f"DESCRIBE EXTENDED {quote(schema, self.dialect)}.{quote(name, self.dialect)}")
        except DatabaseUnavailable:
            raise
        except QueryError as error:
            warnings.append(left_out(self._full_name(schema, name), False, error))
            return None
        count = next((n for n, row in enumerate(rows) if not row[0] or row[0].startswith("# ")), len(rows))
        details = {row[0]: row[1] for row in rows[count:]}
        return Table(
            name=name,
            schema_name="" if schema == self.default_schema else schema,
            columns=tuple(Column(name=one, type=kind, comment=said or "") for one, kind, said in rows[:count]),
            comment=details.get("Comment", ""),
            is_view=details.get("Type") == "VIEW",
            definition=details.get("View Text", ""),
        )

    def _message(self, error: Exception) -> str:
        """Without the plan and the Java stack that follow."""
        return re.split(r";\n|\n\nJVM stacktrace|\n\tat ", str(error).strip())[0]


class SparkDatabase(SparkSQL):
    """`spark://HOST:PORT/SCHEMA`, through Spark Connect. Its parameters, such as `token`, are those of `sc://`."""

    dialect, driver_module, extra = "spark", "pyspark.sql.connect.session", "spark"

    def cancel(self, session: DriverSession) -> None:
        session.driver.spark.interruptAll()

    def finish(self, session: DriverSession) -> None:
        if session.is_running:
            self.cancel(session)

    def _open(self) -> Any:
        url = self.url
        given = {"user_agent": TAG, "user_id": url.username, "token": url.password, **url.query}
        options = "".join(f";{name}={in_url(str(value))}" for name, value in given.items() if value)
        return _Connection(f"sc://{url.host}:{url.port or 15002}/{options}")

    def _begin(self, session: DriverSession, timeout: float) -> None:
        for name, value in SETTINGS.items():
            session.driver.spark.conf.set(name, value)
        if self.url.database:
            session.driver.spark.catalog.setCurrentDatabase(self.url.database)

    def _look(self, session: DriverSession, sql: str) -> Sequence[Sequence[Any]]:
        rows: Sequence[Sequence[Any]] = session.driver.spark.sql(sql).collect()
        return rows

    def _start(self, session: DriverSession, sql: str) -> Started:
        frame = session.driver.spark.sql(sql)
        names, kinds = frame.columns, [field.dataType.simpleString() for field in frame.schema]
        has_months = [bool(re.match("interval (year|month)", kind)) for kind in kinds]
        if any(has_months):  # The client cannot fetch these.
            items = (
                f"CAST(CAST(c{n} AS INTERVAL MONTH) AS INT)" if months else f"c{n}"
                for n, months in enumerate(has_months)
            )
            frame = frame.toDF(*(f"c{n}" for n in range(len(names)))).selectExpr(*items)
        readers = [interval if months else _reader(kind) for kind, months in zip(kinds, has_months, strict=True)]
        rows = (frame.limit(session.max_rows) if session.max_rows else frame).toLocalIterator()
        return names, ([c if c is None else read(c) for read, c in zip(readers, row, strict=True)] for row in rows)

    def _read_tables(self, warnings: list[str]) -> list[Table]:
        return self._described_tables(self._named_schemas(self.url.database), warnings)


class _Connection:
    """A session of Spark, as the pool needs it."""

    def __init__(self, remote: str) -> None:
        from pyspark.sql.connect.session import SparkSession

        self.spark = SparkSession(remote, userId=None)
        self.spark.client.set_retry_policies([])  # Or it tries for ten minutes.

    def close(self) -> None:
        self.spark.client.close()


def _reader(kind: str) -> Callable[[Any], Any]:
    """The client gives an instant as this machine's time, with no zone."""
    return (lambda time: time.astimezone(dt.UTC)) if kind == "timestamp" else _plain


def _plain(cell: Any) -> Any:
    if hasattr(cell, "asDict"):
        return cell.asDict(recursive=True)
    if isinstance(cell, bytearray):
        return bytes(cell)
    return list(map(_plain, cell)) if isinstance(cell, list) else cell
