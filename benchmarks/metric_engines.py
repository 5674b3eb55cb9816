"""Runs every metric of MetricFlow's own test manifest on DuckDB and SQLite, and compares the rows.

    python -m text2sql.benchmarks.metric_engines DIR [--no-spine]

DIR has `manifest/` and `tables/`. Each metric is asked by day and by month. With --no-spine the
databases get no time spine table, so the generated one is used.
"""

import datetime as dt
import sqlite3
import sys
import tempfile
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import Any

import duckdb
import yaml

from text2sql.db.compare import same_rows
from text2sql.db.connect import open_database
from text2sql.db.result import Row
from text2sql.errors import QueryError
from text2sql.metrics.layer import MetricLayer
from text2sql.metrics.terms import MetricError, MetricQuery
from text2sql.sql.describe import literal

TYPES = {"TIME": "TIMESTAMP", "STRING": "TEXT", "FLOAT": "DOUBLE", "INT": "BIGINT", "BOOLEAN": "BOOLEAN"}


def load(tables: list[Path], connection: Any) -> None:
    connection.execute("BEGIN")
    for file in tables:
        table = yaml.load(file.read_text(), yaml.CSafeLoader)["table_snapshot"]
        kinds = [column["type"] for column in table["column_definitions"]]
        columns = ", ".join(f"{column['name']} {TYPES[column['type']]}" for column in table["column_definitions"])
        connection.execute(f"CREATE TABLE {table['table_name']} ({columns})")
        rows = ", ".join(f"({', '.join(map(_literal, kinds, row))})" for row in table["rows"])
        connection.execute(f"INSERT INTO {table['table_name']} VALUES {rows}")
    connection.execute("COMMIT")


def _literal(kind: str, cell: object) -> str:
    return "NULL" if cell is None else str(cell) if kind == "BOOLEAN" else literal(str(cell))


def rows_of(layer: MetricLayer, metric: str) -> dict[str, tuple[Row, ...]] | str:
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


def main(data: Path, with_spine: bool) -> None:
    tables = [file for file in sorted(data.glob("tables/*/*.yaml")) if with_spine or "spine" not in file.name]
    outcomes = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for name, connect in (("a.duckdb", duckdb.connect), ("b.sqlite", sqlite3.connect)):
            with closing(connect(f"{folder}/{name}")) as connection:
                load(tables, connection)
        databases = [open_database(path) for path in sorted(Path(folder).iterdir())]
        layers = [MetricLayer(data / "manifest", db) for db in databases]
        with databases[0].kept_open():
            for metric in layers[0].metrics:
                duck, lite = (rows_of(layer, metric) for layer in layers)
                if isinstance(duck, str) or isinstance(lite, str):
                    outcome = f"not on DuckDB: {duck}" if isinstance(duck, str) else f"on DuckDB only: {lite}"
                else:
                    agree = duck.keys() == lite.keys() and all(same_rows(duck[grain], lite[grain]) for grain in duck)
                    outcome = "the same rows on both" if agree else "DIFFERENT ROWS"
                outcomes[outcome].append(metric)
    for outcome, metrics in sorted(outcomes.items()):
        print(f"{len(metrics):4} {outcome}{f': {metrics}' if len(metrics) < 12 else ''}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--no-spine" not in sys.argv)
