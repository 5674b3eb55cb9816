"""One query across a server, SQLite, DuckDB and a sheet gives what DuckDB would give with all the tables."""

import threading
import time
from contextlib import closing
from pathlib import Path

import duckdb
import pytest
import yaml
from conftest import cli, cli_json, fenced, make_db, on_server, until, write

from text2sql import ConfigError, Text2SQL
from text2sql.db.compare import same_rows
from text2sql.errors import QueryError
from text2sql.sql.parse import is_ordered
from text2sql.testing import ScriptedModel

SALES = """
CREATE TABLE sales (id INTEGER PRIMARY KEY, shop_id INTEGER, region VARCHAR(20){collate}, qty INTEGER,
  amount DECIMAL(10, 2), day DATE, sold {time});
INSERT INTO sales VALUES (1, 1, 'North', 7, 10.5, '2024-01-31', '2024-01-31 23:30:00'),
  (2, 1, 'north', 2, 20, '2024-02-01', '2024-02-01 00:00:00'), (3, 2, 'North ', NULL, 5.25, '2024-02-10', NULL),
  (4, 3, 'South', 3, NULL, NULL, '2024-02-10 08:00:00'), (5, NULL, NULL, 0, 1, '2023-12-31', '2023-12-31 12:00:00'),
  (6, 2, 'Émile', -7, 2, '2024-02-10', '2024-02-10 09:00:00'),
  (7, 1, 'North', 1, 4, '2024-01-05', '2024-01-05 09:00:00');
CREATE TABLE shops (id INTEGER PRIMARY KEY, name VARCHAR(20));
INSERT INTO shops VALUES (1, 'a'), (2, 'B'), (4, 'idle');
"""
TARGETS = "region,target\nNorth,100\nSouth,50\nSouth,5\nWest,70\n"
JOINED = "FROM sales s JOIN targets t ON t.region = s.region"
QUERIES = [
    "SELECT region, count(*), sum(amount), avg(qty), min(day) FROM sales GROUP BY region",
    "SELECT DISTINCT region FROM sales ORDER BY region DESC",
    "SELECT region FROM sales ORDER BY region LIMIT 3",
    "SELECT max(region), count(DISTINCT region), count(qty) FROM sales",
    "SELECT id FROM sales WHERE region = 'north' OR region > 'T'",
    "SELECT id FROM sales WHERE region LIKE 'n%'",
    "SELECT id, qty / 2, qty // 2, qty % 2, amount / qty FROM sales WHERE qty <> 0",
    "SELECT id FROM sales ORDER BY qty DESC LIMIT 2",
    "SELECT id FROM sales WHERE day >= DATE '2024-03-01' - INTERVAL 1 MONTH AND sold < '2024-02-10 08:30'",
    "SELECT strftime(sold, '%Y-%m') AS month, sum(amount) FROM sales GROUP BY 1",
    "SELECT date_trunc('month', day), hour(sold), count(*) FROM sales GROUP BY ALL",
    "SELECT name FROM shops WHERE id NOT IN (SELECT shop_id FROM sales)",
    "SELECT name FROM shops h WHERE NOT EXISTS (SELECT 1 FROM sales s WHERE s.shop_id = h.id)",
    "SELECT * FROM shops ORDER BY name",
    "SELECT id, rank() OVER (ORDER BY amount DESC) FROM sales",
    "SELECT sum(qty), max(amount) FROM sales WHERE id > 99",
    f"SELECT s.region, sum(s.amount), t.target {JOINED} GROUP BY s.region, t.target",
    f"SELECT sum(t.target), count(*), avg(s.qty * t.target), count(DISTINCT s.shop_id), max(t.target) {JOINED}",
    f"SELECT sum(amount) FILTER (WHERE qty > 2), median(amount) {JOINED}",
    f"SELECT t.region, sum(s.amount) / max(t.target) AS share {JOINED} GROUP BY 1 HAVING count(*) > 1 ORDER BY share",
    f"SELECT h.name, sum(s.qty) {JOINED} JOIN shops h ON h.id = s.shop_id WHERE h.name <> 'b' GROUP BY 1",
    "SELECT t.region, count(*), count(s.id), sum(coalesce(s.qty, 9)), avg(s.amount) "
    "FROM targets t LEFT JOIN sales s ON s.region = t.region AND s.qty > 1 GROUP BY 1",
    "SELECT t.region FROM targets t LEFT JOIN sales s USING (region) WHERE s.id IS NULL",
    "SELECT s.id, t.target FROM sales s FULL JOIN targets t ON t.region = s.region AND s.qty > 2 "
    "WHERE s.id IS DISTINCT FROM 2",
    "SELECT max(t.target), count(*) FROM targets t, sales s WHERE s.id > 99",
    "WITH totals AS (SELECT region, sum(amount) AS total FROM sales GROUP BY 1) "
    "SELECT t.region, total - target FROM totals JOIN targets t USING (region)",
    "SELECT region FROM targets EXCEPT SELECT region FROM sales",
    "SELECT region, (SELECT sum(amount) FROM sales s WHERE s.region = t.region) FROM targets t",
    "SELECT count(*) FROM sales NATURAL JOIN targets",
    "WITH sales AS (SELECT target AS amount FROM targets) SELECT sum(amount) FROM sales",
]


def both(dw, **keys):
    sources = {"dw": dw if isinstance(dw, dict) else str(dw), "plan": str(write("targets.csv", TARGETS))}
    write("agent.yml", yaml.safe_dump({"namespace": {"both": {"sources": sources, **keys}}}))
    return Text2SQL()


@pytest.fixture(params=["sqlite", "duckdb", "postgres", "mariadb"])
def warehouse(request):
    if request.param in ("sqlite", "duckdb"):
        collate = " COLLATE NOCASE" if request.param == "sqlite" else ""
        return make_db(f"dw.{request.param}", SALES.format(collate=collate, time="TIMESTAMP"))
    time = "DATETIME" if request.param == "mariadb" else "TIMESTAMP"
    return on_server(request.getfixturevalue(request.param), SALES.format(collate="", time=time))


def test_pushing_down_changes_no_result(warehouse):
    view = both(warehouse).view
    with closing(duckdb.connect()) as whole:
        whole.execute(SALES.format(collate="", time="TIMESTAMP") + "CREATE TABLE targets AS FROM 'targets.csv'")
        wrong = {}
        for sql in QUERIES:
            ours, rows = view.query(sql), whole.execute(sql).fetchall()
            names = tuple(column[0] for column in whole.description)
            if not (same_rows(ours.rows, rows, is_ordered(sql, "duckdb")) and ours.columns == names):
                wrong[sql] = ours, rows
    assert wrong == {}


def test_a_query_on_one_source_runs_there_whole_and_a_join_gets_its_sums(warehouse):
    agent = both(warehouse, max_rows_moved=9)
    sql = "SELECT name, sum(qty) FROM sales s JOIN shops h ON h.id = s.shop_id GROUP BY name ORDER BY 2 DESC LIMIT 1"
    assert [(one.source, one.rows) for one in agent.sql(sql).ran_on] == [("dw", 1)]
    answer = agent.sql(f"SELECT t.region, sum(s.amount) {JOINED} WHERE s.day < '2024-02-01' GROUP BY 1")
    assert {one.source: one.rows for one in answer.ran_on} == {"dw": 2, "plan": 4}
    refused = agent.sql(f"SELECT s.id, t.target {JOINED}")
    assert (refused.status, "more than 9 rows" in refused.error, "Trino" in refused.error) == ("refused", True, True)


def test_the_model_sees_one_schema_and_the_command_shows_what_ran_where(shop, server):
    server.replies = [fenced("SELECT sum(total) - max(target) FROM orders JOIN targets ON town = city")]
    write("targets.csv", "town,target\nLyon,25\n")
    done = cli("ask", "How far over target?", "--db", shop, "--db=targets.csv", *server.flags)
    assert "shop sent 2 rows for: SELECT" in done.stdout, done.stderr
    prompt = server.requests[0]["messages"][0]["content"]
    assert all(part in prompt for part in ("DuckDB", "TABLE shop.orders", "TABLE targets.targets", "'Oslo'"))
    (run,) = cli_json("runs", "list")["runs"]
    assert Text2SQL([shop, "targets.csv"]).saved_answer(run["run_id"]).rows == [(5,)]


def test_keys_that_are_written_differently_are_pointed_out(shop):
    write("targets.csv", "town,customer,target\nLYON,01,25\n")
    agent = Text2SQL([shop, "targets.csv"], ScriptedModel())
    by_text = agent.sql("SELECT total FROM orders JOIN targets ON town = city")
    assert any("'LYON' does not match 'Lyon'" in warning for warning in by_text.warnings)
    by_number = agent.sql("SELECT total FROM orders JOIN targets ON customer = customer_id")
    assert any("differ in type" in warning for warning in by_number.warnings)


def test_each_source_keeps_what_it_hides(shop):
    agent = both({"uri": str(shop), "hide": ["orders.note"], "share_values": False}, hide=["plan.targets.target"])
    assert (agent.sql("SELECT * FROM orders, targets").columns[-2:], agent.view.shares_values) == (
        ["total", "region"],
        False,
    )
    for sql in ("SELECT note FROM dw.orders", "SELECT target FROM targets", "DELETE FROM orders", "FROM 'targets.csv'"):
        assert agent.sql(sql).status != "answered"


def test_a_name_that_two_sources_have_needs_its_schema(shop):
    agent = Text2SQL([shop, write("orders.csv", "id\n1\n")])
    assert agent.sql("SELECT count(*) FROM shop.orders JOIN orders.orders USING (id)").rows == [(1,)]
    assert "Write orders.orders or shop.orders" in agent.sql("SELECT count(*) FROM shop.orders a, orders b").error
    with pytest.raises(ConfigError, match="Two sources would be called shop"):
        Text2SQL([shop, write("other/shop.csv", "id\n1\n")])


def test_a_late_fraction_among_sqlites_whole_numbers_is_an_error():
    rows = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 3000) SELECT i FROM n"
    agent = both(make_db("dw.db", f"CREATE TABLE t (n INTEGER); INSERT INTO t {rows}; INSERT INTO t VALUES (0.5)"))
    assert "fractions" in agent.sql("SELECT sum(n) FROM t").error


def test_a_cancel_reaches_the_server(postgres):
    view = both(on_server(postgres, "CREATE VIEW slow AS SELECT 1 AS n FROM pg_sleep(60)")).view
    assert view.catalog
    threading.Timer(0.5, (cancelled := threading.Event()).set).start()
    started = time.monotonic()
    with pytest.raises(QueryError):
        view.query("SELECT n, target FROM slow, targets", cancelled=cancelled)
    assert time.monotonic() - started < 10
    until(lambda: not postgres.run(postgres.running), 5)


def test_sqlite_cells_of_another_type_are_found_in_any_row():
    ones = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2100) SELECT 9, 9 FROM n"
    script = (
        f"CREATE TABLE t (blank INTEGER, mixed INTEGER); INSERT INTO t {ones} UNION ALL VALUES (100, 1), ('', 'n/a')"
    )
    answer = both(make_db("dw.sqlite", script)).sql(
        "SELECT max(blank), count(*) FILTER (blank > 50), count(blank) FROM t"
    )
    assert answer.rows == [(100, 1, 2101)]
    assert "t.mixed holds text among its numbers" in " ".join(answer.warnings)


def test_types_of_postgres_keep_their_meaning(postgres):
    script = """CREATE TABLE t (m money, tm time, iv interval, code char(4), big numeric);
    INSERT INTO t VALUES (1200.5, '10:00', '1 mon 2 hours', 'x', 1e19 + 1), (90, '9:00', '1 hour', 'y', 1e19 + 2)"""
    agent = both(on_server(postgres, script))
    for test in ("m > 100", "tm > '9:30:00'", "iv > INTERVAL 12 HOUR", "code = 'x'"):
        assert agent.sql(f"SELECT max(m) FROM t, targets WHERE {test}").rows == [(1200.5,)], test
    assert "more digits" in agent.sql("SELECT count(DISTINCT big) FROM t, targets").error


def test_a_collation_of_duckdb_counts_no_more_than_any_other():
    agent = both(make_db("dw.duckdb", "CREATE TABLE t (c VARCHAR COLLATE NOCASE); INSERT INTO t VALUES ('a'), ('A')"))
    assert agent.sql("SELECT count(*) FROM t WHERE c = 'a'").rows == [(1,)]


def test_a_benchmark_runs_across_sources(shop, server):
    sql = "SELECT sum(total) - max(target) FROM orders JOIN targets ON town = city"
    server.replies = [fenced(sql)]
    write("targets.csv", "town,target\nLyon,25\n")
    write("asked.csv", f"question,gold_sql\nHow far over target?,{sql}\n")
    flags = ["--data=asked.csv", "--db", shop, "--db=targets.csv", *server.flags]
    done = cli("bench", "run", "--min-accuracy=1", *flags)
    assert (done.returncode, "1 of 1" in done.stdout) == (0, True), done.stdout + done.stderr
    write("asked.csv", "question,gold_sql\n" + "".join(f"How far over target {n}?,{sql}\n" for n in range(10)))
    done = cli("bench", "tune", "--plan=fixed,reflection", *flags)
    assert done.returncode == 0, done.stderr
    assert Text2SQL(config=next(Path().rglob("agent.tuned.yml"))).sql(sql).rows == [(5,)]
