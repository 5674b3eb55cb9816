"""A query that is mended from another engine's dialect gives the rows that it gives on that engine."""

import datetime as dt
import re
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
import yaml
from conftest import ROOT, make_db, write

from text2sql import Text2SQL

CASES = ROOT / "tests" / "cases"
DATA = (CASES / "dialects.sql").read_text(encoding="utf-8")
QUERIES = yaml.safe_load((CASES / "dialects.yml").read_text(encoding="utf-8"))
LEAST_REPAIRED = {"postgres": 140, "mariadb": 120, "sqlite": 85, "duckdb": 58}


@pytest.fixture(scope="module")
def engines(tmp_path_factory, postgres, mariadb):
    folder = tmp_path_factory.mktemp("dialects")
    places = {
        "postgres": postgres.database(DATA),
        "mariadb": mariadb.database(DATA.replace("TIMESTAMP", "DATETIME")),
        "sqlite": make_db(folder / "data.sqlite", DATA),
        "duckdb": make_db(folder / "data.duckdb", DATA),
    }
    config = write(folder / "agent.yml", "runs: {save: false}")
    agents = {name: Text2SQL(place, config=config) for name, place in places.items()}
    with agents["duckdb"].view.kept_open():
        yield agents


def plain(cell):
    """Without the differences in how engines hand over numbers, booleans and dates."""
    if isinstance(cell, bool | int | float | Decimal):
        return round(float(cell), 6) + 0.0
    if isinstance(cell, dt.datetime):
        cell = str(cell.replace(tzinfo=None))
    if isinstance(cell, dt.date | str):
        return re.sub(r"^(\d{4}-\d\d-\d\d) 00:00:00$", r"\1", str(cell))
    return cell


def rows_of(agent, sql):
    """Sorted, or else the error. A query that depends on an order shows it by a limit or a window."""
    answer = agent.sql(sql)
    return answer.error or sorted((tuple(map(plain, row)) for row in answer.rows), key=repr)


def repairs_on(agent, queries):
    """For each query that is repaired: the repaired query, and its rows."""
    checks = {sql: agent.check(sql) for sql in queries}
    return {sql: (one.sql, rows_of(agent, one.sql)) for sql, one in checks.items() if one.repairs}


@pytest.mark.parametrize("origin", QUERIES)
@pytest.mark.slow
def test_a_repair_keeps_the_rows_of_the_home_engine(engines, origin):
    queries = QUERIES[origin]
    with ThreadPoolExecutor() as pool:
        others = {name: pool.submit(repairs_on, agent, queries) for name, agent in engines.items() if name != origin}
        expected = {sql: rows_of(engines[origin], sql) for sql in queries}
    assert not {sql: error for sql, error in expected.items() if not isinstance(error, list)}
    repairs = [(name, sql, *repair) for name, found in others.items() for sql, repair in found.result().items()]
    changed = [
        f"{sql}\n  on {name}: {mended}\n  gives {rows}\n  and not {expected[sql]}"
        for name, sql, mended, rows in repairs
        if rows != expected[sql]
    ]
    assert not changed, "\n".join(changed)
    assert len(repairs) >= LEAST_REPAIRED[origin]
