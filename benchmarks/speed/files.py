"""Loading data files and joining across sources, each beside what the library alone takes."""

import resource
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import duckdb

from text2sql import Text2SQL
from text2sql.db.connect import open_database
from text2sql.testing import ScriptedModel

SALES = """SELECT range AS id, DATE '2024-01-01' + CAST(range % 700 AS INT) AS day, 'Region ' || range % 12 AS region,
    'Customer ' || hash(range) % 50000 AS customer, 1 + hash(range + 1) % 9 AS units,
    hash(range + 2) % 100000 / 100 AS amount FROM range({rows})"""
ROWS_A_MEGABYTE = {"csv": 19_500, "parquet": 72_000}
BY_REGION = "SELECT region, sum(amount) FROM {sales} GROUP BY region"
ON_SERVER = """CREATE TABLE IF NOT EXISTS across_sales AS SELECT i AS id, 'Region ' || i % 12 AS region,
    CAST(i % 1000 AS NUMERIC(10, 2)) AS amount FROM generate_series(1, {rows}) AS i; ANALYZE across_sales"""


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def _beside(name: str, ours: Callable[[], object], theirs: Callable[[], object]) -> dict[str, float]:
    alone, seconds = _seconds(theirs), _seconds(ours)
    return {f"s, {name}": seconds, "times as long as the library alone": seconds / alone}


def _written(folder: Path, kind: str, megabytes: int) -> Path:
    path = folder / f"sales.{kind}"
    duckdb.execute(f"COPY ({SALES.format(rows=megabytes * ROWS_A_MEGABYTE[kind])}) TO '{path}'")
    return path


def _warm_up(folder: Path) -> None:
    """So that no import is timed."""
    (small := folder / "small.csv").write_text("a,n\nx,1\n", encoding="utf-8")
    Text2SQL(small, ScriptedModel("SELECT max(n) FROM small")).ask("The highest n?")


def csv(folder: Path, megabytes: int) -> dict[str, float]:
    _warm_up(folder)
    path = _written(folder, "csv", megabytes)

    def alone() -> None:
        with closing(duckdb.connect(folder / "own.duckdb")) as connection:
            connection.execute(f"CREATE TABLE sales AS FROM read_csv('{path}')")

    return _beside(f"loading {path.stat().st_size / 1e6:,.0f} MB", lambda: open_database(path), alone)


def parquet(folder: Path, megabytes: int) -> dict[str, float]:
    _warm_up(folder)
    path = _written(folder, "parquet", megabytes)
    model = ScriptedModel(lambda _: BY_REGION.format(sales="sales"))
    alone = _seconds(lambda: duckdb.execute(BY_REGION.format(sales=f"'{path}'")).fetchall())
    started = time.perf_counter()
    agent = Text2SQL(path, model)
    assert agent.ask("The amount by region?").rows
    first = time.perf_counter() - started
    return {
        f"s, the first answer on {path.stat().st_size / 1e6:,.0f} MB": first,
        "times as long as the library alone": first / alone,
        "times, for the next answer": _seconds(lambda: agent.ask("And each region's amount?").rows[0]) / alone,
    }


def workbook(folder: Path, rows: int) -> dict[str, float]:
    from python_calamine import CalamineWorkbook
    from xlsxwriter import Workbook

    _warm_up(folder)
    path, sales = folder / "sales.xlsx", duckdb.connect().sql(SALES.format(rows=rows))
    with Workbook(path, {"constant_memory": True, "default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([sales.columns, *sales.fetchall()]):
            sheet.write_row(number, 0, row)
    return _beside(
        f"loading {rows:,} rows",
        lambda: open_database(path),
        lambda: CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python(),
    )


def across(folder: Path, url: str, rows: int) -> dict[str, float]:
    import psycopg

    targets = folder / "targets.csv"
    targets.write_text("region,target\n" + "".join(f"Region {n},{n * n}\n" for n in range(12)), encoding="utf-8")
    joined = "SELECT region, sum(amount), target FROM across_sales JOIN targets USING (region) GROUP BY region, target"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(ON_SERVER.format(rows=rows))
        connection.execute(alone := BY_REGION.format(sales="across_sales"))
        agent = Text2SQL([url, targets])
        agent.sql("SELECT * FROM targets")
        found = _beside("the join", lambda: agent.sql(joined).rows[0], lambda: connection.execute(alone))
    return found | {"MB at most": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024}
