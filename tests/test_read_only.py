import time
from pathlib import Path

import pytest
from conftest import cases, make_db

from text2sql import ConfigError, Text2SQL
from text2sql.db.connect import open_database
from text2sql.errors import QueryError, QueryRefused, QueryTimeout

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"


def files():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.mark.parametrize("case", cases("refusals"))
def test_the_guard_alone(case, any_shop, monkeypatch):
    db = open_database(any_shop)
    if case.get("only", db.dialect) != db.dialect:
        pytest.skip("another engine's case")
    assert len(db.catalog) == 2
    monkeypatch.setattr(db, "_connect", lambda timeout: pytest.fail("The query reached the engine."))
    with pytest.raises(QueryRefused):
        db.query(case["sql"])


@pytest.mark.parametrize("case", cases("refusals"))
def test_the_engine_alone(case, any_shop, monkeypatch):
    Path("secret.csv").write_text("a\n1\n")
    db, before = open_database(any_shop), files()
    monkeypatch.setattr(db, "guard", lambda sql, access: sql)
    with pytest.raises(QueryError):
        db.query(case["sql"])
    assert files() == before


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        ("SELECT 'DROP TABLE orders; --'", [("DROP TABLE orders; --",)]),
        ("SELECT id FROM orders WHERE note = 'at :noon' OR note LIKE '%s%';", [(3,)]),
        ("SELECT replace(city, 'L', 'l') AS \"update\" FROM orders WHERE id = 1 -- delete", [("lyon",)]),
    ],
)
def test_reads_that_look_like_writes(any_shop, sql, rows):
    assert Text2SQL(any_shop).sql(sql).rows == rows


def test_the_deadline_interrupts(any_shop):
    started = time.monotonic()
    with pytest.raises(QueryTimeout):
        open_database(any_shop).query(ENDLESS, timeout=0.2)
    assert time.monotonic() - started < 5


@pytest.mark.parametrize("name", ["shpo.db", "shpo.duckdb", "sqlite:///shpo.db", "duckdb:///shpo.duckdb"])
def test_a_mistyped_path_creates_nothing(shop, name):
    with pytest.raises(ConfigError, match="does not exist"):
        Text2SQL(name)
    assert list(files()) == [Path("shop.db")]


def test_a_file_name_is_not_read_as_a_uri():
    make_db("odd?mode=rwc#1.db", "CREATE TABLE t (a); INSERT INTO t VALUES (1)")
    assert Text2SQL("odd?mode=rwc#1.db").sql("SELECT a FROM t").rows == [(1,)]
