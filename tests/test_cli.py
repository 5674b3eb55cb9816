import datetime as dt
import os
import signal
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest
from conftest import cli, cli_json, command, fenced, write

from text2sql.demo.shop import write_shop

GOOD = fenced("SELECT city, sum(total) AS spent FROM orders GROUP BY city")


def test_ask_as_json(server, shop):
    server.replies = [GOOD]
    answer = cli_json("ask", "Spend by city?", "--db", shop, *server.flags)
    assert (answer["status"], answer["columns"]) == ("answered", ["city", "spent"])
    assert answer["rows"] == [["Lyon", 30.0], ["Oslo", 5.5]]
    assert {"sql", "truncated", "warnings", "error", "run_id"} <= answer.keys()
    assert (answer["usage"]["calls"], answer["trace"][1]["node"]) == (1, "generate_sql")


def test_ask_shows_the_sql_the_table_the_cost_and_the_trace(server, shop):
    server.replies = [fenced("SELECT weight FROM orders"), GOOD]
    done = cli("ask", "Spend by city?", "--db", shop, "--trace", "--out", "out", *server.flags)
    for part in ("CREATE TABLE orders", "spliced in round 1", "GROUP BY city", "Oslo", "2 model calls"):
        assert part in done.stdout
    assert sorted(path.suffix for path in Path("out").iterdir()) == [".csv", ".json", ".sql"]


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["sql", "DELETE FROM orders", "--db", "shop.db"], 1, "Refused"),
        (["sql", "SELECT cty FROM orders", "--db", "shop.db"], 1, "Similar: city"),
        (["sql", "SELECT 1", "--db", "shpo.db"], 2, "Did you mean shop.db"),
        (["sql", "SELECT 1"], 2, "Name a database"),
        (["sql", "SELECT 1", "--db", "shop.db", "--out", "shop.db"], 2, "Cannot make the folder"),
        (["ask", " ", "--db", "shop.db"], 2, "empty"),
        (["ask", "?", "--db", "shop.db", "--today", "soon"], 2, "YYYY-MM-DD"),
        (["ask", "?", "--db", "shop.db", "--plan", "fixd"], 2, "Did you mean 'fixed'"),
    ],
)
def test_exit_codes(shop, arguments, code, message):
    done = cli(*arguments)
    assert done.returncode == code
    assert message in done.stdout + done.stderr


def test_cells_stay_text_in_any_terminal(shop):
    sql = "SELECT '[red]a[/red]' AS a, char(27) || '[2J' AS b, '北京' AS c, printf('%.2000c', 'x') AS d"
    shown = cli("sql", sql, "--db", shop, env=os.environ | {"PYTHONIOENCODING": "cp1252"}).stdout.partition("\n")[2]
    for part in ("[red]a[/red]", "\\x1b[2J", "\\u5317", "(2,000 characters)"):
        assert part in shown
    assert "\x1b" not in shown


def test_ctrl_c_stops_a_running_query(server, shop):
    server.replies = [fenced("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n")]
    with subprocess.Popen(
        command("ask", "?", "--db", shop, *server.flags), stderr=subprocess.PIPE, text=True
    ) as process:
        while not server.requests and process.poll() is None:
            time.sleep(0.05)
        time.sleep(0.3)
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=10)[1].strip(), process.returncode) == ("Interrupted.", 130)


def test_init_then_doctor_then_ask(server):
    server.replies = [fenced("SELECT count(*) FROM regions")]
    assert cli("init", *server.flags).returncode == 0
    assert cli_json("doctor")["ok"]
    assert cli_json("ask", "How many regions?")["rows"] == [[4]]
    assert "exists already" in cli("init").stderr


def test_doctor_names_each_problem(server):
    server.replies = [(401, {"error": "no"}, {})]
    write("agent.yml", "namespace: {gone: {uri: gone.db}}")
    checks = cli_json("doctor", *server.flags, code=1)["checks"]
    assert [check["subject"] for check in checks if check["status"] == "problem"] == [
        "database gone",
        "model openai/stub",
    ]


def test_plans():
    write("agent.yml", "two: [schema_linking, {parallel: [generate_sql, reasoning]}, selection]")
    assert {"two", "fixed", "reflection"} <= {plan["name"] for plan in cli_json("plans", "list")["plans"]}
    assert "two" in cli_json("plans", "check")["plans"]
    assert "n1 --> n3\n  n2 --> n3" in cli("plans", "show", "two", "--format", "mermaid").stdout
    assert "  parallel:\n    generate_sql" in cli("plans", "show", "two").stdout


def test_the_demo_shop_reaches_today_and_its_past_is_settled():
    def rows(today, sql):
        if not (path := Path(f"{today}.db")).exists():
            write_shop(path, today)
        with closing(sqlite3.connect(path)) as connection:
            assert not connection.execute("PRAGMA foreign_key_check").fetchall()
            return connection.execute(sql).fetchall()

    first, later = dt.date(2024, 3, 1), dt.date(2024, 5, 1)
    assert rows(later, "SELECT max(order_date) FROM orders") == [("2024-05-01",)]
    past = "SELECT * FROM orders o JOIN order_items ON order_id = o.id WHERE order_date < '2024-02-01'"
    assert rows(first, past) == rows(later, past) != []
