"""Runs Spider's gold queries with each database's tables dealt out over three engines, and with all of them in DuckDB.

URL is that of a PostgreSQL server on which the account may create databases.
"""

import sqlite3
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any

import duckdb
import psycopg
import sqlglot
from sqlalchemy import make_url
from sqlglot import exp

from text2sql import Text2SQL
from text2sql.base.records import read_json
from text2sql.db.compare import same_rows
from text2sql.errors import QueryError

from .script import run_script

SCRATCH_DATABASE = "text2sql_dealt_out"


def _tables(path: Path) -> Iterator[tuple[str, str, list[Any]]]:
    """Each with its name, its columns' definitions and its rows. A column has the type of its values."""
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as source:
        source.text_factory = lambda raw: raw.decode(errors="replace")
        for (name,) in source.execute(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'sqlite_sequence'"
        ):
            cursor = source.execute(f'SELECT * FROM "{name}"')
            rows = cursor.fetchall()
            typed = [_typed([row[at] for row in rows]) for at in range(len(cursor.description))]
            columns = (f'"{column[0]}" {kind}' for column, (kind, _) in zip(cursor.description, typed, strict=True))
            yield f'"{name}"', ", ".join(columns), list(zip(*(cells for _, cells in typed), strict=True))


def _typed(cells: Sequence[Any]) -> tuple[str, list[Any]]:
    types = {type(cell) for cell in cells if cell not in (None, "")}
    if types and types <= {int, float}:
        return "DOUBLE PRECISION" if float in types else "BIGINT", [None if cell == "" else cell for cell in cells]
    return "TEXT", [None if cell is None else str(cell) for cell in cells]


def _fill(connection: Any, name: str, columns: str, rows: list[Any]) -> None:
    connection.execute(f"CREATE TABLE {name} ({columns})")
    if not rows:
        return
    if isinstance(connection, sqlite3.Connection):
        with connection:
            connection.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(rows[0]))})", rows)
    elif isinstance(connection, psycopg.Connection):
        with connection.cursor().copy(f"COPY {name} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
    else:
        import pyarrow

        connection.register(
            "given", pyarrow.table({str(at): cells for at, cells in enumerate(zip(*rows, strict=True))})
        )
        connection.execute(f"INSERT INTO {name} FROM given")


@contextmanager
def _dealt(path: Path, url: str) -> Iterator[tuple[Text2SQL, duckdb.DuckDBPyConnection]]:
    """The tables in three sources, and all of them in one DuckDB."""
    own = make_url(url).set(database=SCRATCH_DATABASE).render_as_string(hide_password=False)
    with psycopg.connect(url, autocommit=True) as server, tempfile.TemporaryDirectory() as folder:
        server.execute(f"CREATE DATABASE {SCRATCH_DATABASE}")
        lite, duck, whole = Path(folder, "lite.sqlite"), Path(folder, "duck.duckdb"), duckdb.connect()
        try:
            with (
                psycopg.connect(own, autocommit=True) as first,
                closing(sqlite3.connect(lite)) as second,
                closing(duckdb.connect(duck)) as third,
            ):
                tables = list(_tables(path))
                for table, connection in zip(tables, cycle([first, second, third])):
                    _fill(connection, *table)
                    _fill(whole, *table)
            yield Text2SQL([own, str(lite), str(duck)][: len(tables)]), whole
        finally:
            server.execute(f"DROP DATABASE {SCRATCH_DATABASE} WITH (FORCE)")


def _for_duckdb(gold: str, names: set[str]) -> exp.Expr:
    """SQLite takes text in double quotes, and a bare column beside GROUP BY. Here that joins the group's keys."""
    tree = sqlglot.parse_one(gold, "sqlite")
    for column in list(tree.find_all(exp.Column)):
        if column.this.args.get("quoted") and column.name.lower() not in names:
            column.replace(exp.Literal.string(column.name))
    for select in tree.find_all(exp.Select):
        if group := select.args.get("group"):
            bare = [one for one in select.expressions if isinstance(one, exp.Column) and one not in group.expressions]
            group.set("expressions", [*group.expressions, *(one.copy() for one in bare)])
    return tree


def _outcome(tree: exp.Expr, sources: Text2SQL, whole: duckdb.DuckDBPyConnection) -> str:
    """Ties are broken by the columns shown, since no engine promises their order."""
    try:
        width = len(whole.sql(tree.sql("duckdb")).columns)
        if order := tree.args.get("order"):
            order.set("expressions", [*order.expressions, *(exp.Literal.number(n + 1) for n in range(width))])
        expected = whole.execute(sql := tree.sql("duckdb")).fetchall()
    except duckdb.Error:
        return "not run, as DuckDB rejects it"
    try:
        result = sources.view.query(sql, max_rows=None)
    except QueryError as error:
        print(f"  {error} | {sql}")
        return "an error"
    if not same_rows(result.rows, expected, ordered=bool(order)):
        print(f"  Other rows | {sql}")
        return "other rows"
    return (
        f"the same rows, from {'several sources' if len({one.source for one in result.ran_on}) > 1 else 'one source'}"
    )


def main(data: Path, url: str) -> None:
    questions, outcomes = read_json(data / "dev.json"), Counter[str]()
    for name in sorted({question["db_id"] for question in questions}):
        with _dealt(data / "database" / name / f"{name}.sqlite", url) as (sources, whole):
            names = {row[0] for row in whole.sql("SELECT lower(column_name) FROM duckdb_columns").fetchall()}
            for gold, count in Counter(one["query"] for one in questions if one["db_id"] == name).items():
                outcomes[_outcome(_for_duckdb(gold, names), sources, whole)] += count
    for outcome, count in outcomes.most_common():
        print(f"{count}: {outcome}")


if __name__ == "__main__":
    run_script(main, __doc__)
