"""Runs every metric of MetricFlow's own test manifest on DuckDB and on other engines, and compares the rows.

DATA has `manifest/` and `tables/`. With no URL, SQLite is tried. Each URL names an empty database on a server, which
this script fills. Each metric is asked by day and by month. With --no-spine the databases get no time spine table, so
the generated one is used.
"""

import datetime as dt
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import duckdb
import yaml
from sqlalchemy import create_engine
from typer import Argument

from text2sql.db.compare import same_rows
from text2sql.db.result import Row
from text2sql.db.servers.urls import read_url
from text2sql.errors import ConfigError, QueryError
from text2sql.metrics.layer import MetricLayer
from text2sql.metrics.terms import MetricError, MetricQuery
from text2sql.source.source import open_source
from text2sql.source.view import View
from text2sql.sql.describe import literal

from .script import run_script

TYPES = {"TIME": "TIMESTAMP", "STRING": "TEXT", "FLOAT": "DOUBLE PRECISION", "INT": "BIGINT", "BOOLEAN": "BOOLEAN"}

Found = dict[str, tuple[Row, ...]] | str


def statements(files: list[Path]) -> Iterator[str]:
    for file in files:
        table = yaml.load(file.read_text(), yaml.CSafeLoader)["table_snapshot"]
        kinds = [column["type"] for column in table["column_definitions"]]
        columns = ", ".join(f"{column['name']} {TYPES[column['type']]}" for column in table["column_definitions"])
        yield f"CREATE TABLE {table['table_name']} ({columns})"
        rows = ", ".join(f"({', '.join(map(_literal, kinds, row))})" for row in table["rows"])
        yield f"INSERT INTO {table['table_name']} VALUES {rows}"


def _writable(location: str) -> Any:
    url = read_url(location)
    driver = {"postgresql": "postgresql+psycopg", "mysql": "mysql+pymysql"}.get(url.drivername, url.drivername)
    return create_engine(url.set(drivername=driver)).raw_connection()


def filled(location: str, script: list[str]) -> View:
    connect: Any = duckdb.connect if location.endswith(".duckdb") else sqlite3.connect
    connection = _writable(location) if "://" in location else connect(location)
    with closing(connection):
        for sql in script:
            connection.cursor().execute(
                sql.replace(" TIMESTAMP", " DATETIME(6)") if location.startswith(("my", "maria")) else sql
            )
        connection.commit()
    return View(open_source(location))


def _literal(kind: str, cell: object) -> str:
    if cell is None:
        return "NULL"
    return str(cell) if kind == "BOOLEAN" else literal(str(cell))


def rows_of(layer: MetricLayer, metric: str) -> Found:
    """By grain, or else the message."""
    found, message = {}, ""
    for grain in ("day", "month"):
        try:
            found[grain] = layer.db.query(layer.compile(MetricQuery((metric,), (grain,)), dt.date.today()), None).rows
        except MetricError as error:
            message = message or str(error).partition("compiled: ")[2][:110]
        except QueryError as error:
            return f"it fails to run: {error}"
    return found or message


def verdict(reference: Found, other: Found) -> str:
    if isinstance(reference, str) or isinstance(other, str):
        return f"not on DuckDB: {reference}" if isinstance(reference, str) else f"on DuckDB only: {other}"
    agree = reference.keys() == other.keys() and all(same_rows(reference[grain], other[grain]) for grain in other)
    return "the same rows" if agree else "DIFFERENT ROWS"


def main(data: Path, urls: Annotated[list[str] | None, Argument()] = None, spine: bool = True) -> None:
    script = list(statements([f for f in sorted(data.glob("tables/*/*.yaml")) if spine or "spine" not in f.name]))
    if not script:
        raise ConfigError(f"{data} has no tables/*/*.yaml.")
    if not all("://" in url for url in urls or ()):  # A file would be written to.
        raise ConfigError("After the folder, give only URLs of servers.")
    outcomes = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        databases = [filled(location, script) for location in (f"{folder}/a.duckdb", *(urls or [f"{folder}/b.sqlite"]))]
        duck, *others = (MetricLayer(data / "manifest", db) for db in databases)
        with databases[0].kept_open():
            for metric in duck.metrics:
                reference = rows_of(duck, metric)
                for layer in others:
                    outcomes[layer.db.dialect, verdict(reference, rows_of(layer, metric))].append(metric)
    for (dialect, outcome), metrics in sorted(outcomes.items()):
        print(f"{dialect:9}{len(metrics):4} {outcome}{f': {metrics}' if len(metrics) < 12 else ''}")


if __name__ == "__main__":
    run_script(main, __doc__)
