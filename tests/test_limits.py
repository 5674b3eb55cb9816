"""Past a limit, the refusal is quick and takes little memory."""

import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from conftest import SHOP, command, make_db, write

from text2sql import Text2SQL

PEAK = """
import resource, subprocess, sys
done = subprocess.run(sys.argv[1:], capture_output=True, text=True, timeout=60)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024, done.returncode, done.stdout[-600:], done.stderr)
"""
DOUBLING = "WITH RECURSIVE t(x) AS (SELECT 'x' UNION ALL SELECT x || x FROM t) SELECT max(length(x)) FROM t"


def refused(*arguments, **options):
    said = subprocess.run([sys.executable, "-c", PEAK, *command(*arguments)], capture_output=True, text=True, **options)
    megabytes, code, message = said.stdout.split(" ", 2)
    assert (int(megabytes) < 800, code in "12", "Traceback" in message) == (True, True, False), said.stdout
    return message


@pytest.mark.parametrize(
    ("db", "sql", "message"),
    [
        ("shop.db", DOUBLING, "too big"),
        ("shop.db", "SELECT " + ", ".join(f"zeroblob(50000{n}) || 'x'" for n in range(100, 200)), "limit on memory"),
        ("shop.duckdb", DOUBLING, "limit on memory"),
        ("shop.duckdb", "SELECT list(a.range * b.range) FROM range(100000) a, range(100000) b", "limit on memory"),
        ("shop.duckdb", "SELECT repeat('x', 1000 * 1000 * 2000)", "20,000,000 items"),
        ("shop.duckdb", "SELECT len(range(2000000 + id)) FROM orders", "100,000 items"),
    ],
    ids=range(6),
)
@pytest.mark.slow
def test_a_query_that_builds_something_huge(db, sql, message, monkeypatch):
    make_db(db, SHOP)
    monkeypatch.setenv("TEXT2SQL_QUERY_MEMORY", "256")
    assert message in refused("sql", sql, "--db", db)


def test_large_rows_are_truncated_and_still_exported_whole(shop, monkeypatch):
    monkeypatch.setattr("text2sql.db.memory.MAX_FETCH_BYTES", 100)
    answer = Text2SQL(shop).sql("SELECT a.city || b.city FROM orders a, orders b, orders c", out="out")
    assert (answer.truncated, len(answer.rows) < 27) == (True, True)
    assert len(answer.files[1].read_text(encoding="utf-8").splitlines()) == 28


def test_endless_input(shop):
    with Path("/dev/zero").open("rb") as zeros:
        assert "the limit is 100,000" in refused("ask", "-", "--db", shop, stdin=zeros)
        assert "the limit is 1,000,000" in refused("sql", "-", "--db", shop, stdin=zeros)
    assert "larger than 8 MB" in refused("plans", "check", "--config", "/dev/zero")


def test_yaml_aliases_and_nesting():
    bomb = ["a0: &a0 [x, x, x, x]", *(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]" for n in range(1, 12))]
    assert "200,000 values" in refused("plans", "check", "--config", write("bomb.yml", "\n".join(bomb)))
    assert "50 levels" in refused("plans", "check", "--config", write("deep.yml", "a: " + "[" * 5000))


def test_data_files_past_their_limits():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "name", "stray"
    book.save("far.xlsx")
    assert "column XFD and row 1,048,576" in refused("sql", "SELECT 1", "--db", "far.xlsx")
    assert "long.csv:2: this line has more" in refused(
        "sql", "SELECT 1", "--db", write("long.csv", "a\n" + "x" * 17_000_000)
    )
