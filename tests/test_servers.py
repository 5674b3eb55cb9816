import datetime as dt
import signal
import subprocess
import sys
import time
from decimal import Decimal
from pathlib import Path

import pytest
from conftest import cli, cli_json, command, fenced, namespace, on_server, write
from servers import PASSWORD, free_port

from text2sql import ConfigError, Text2SQL
from text2sql.db.connect import open_database
from text2sql.errors import QueryError, QueryRefused
from text2sql.sql.guard import guard
from text2sql.testing import ScriptedModel

MANY = {
    "postgresql": "SELECT generate_series(1, 1000000000) AS n",
    "mariadb": "SELECT seq AS n FROM seq_1_to_1000000000",
}
WRITES = [
    "DELETE FROM orders",
    "DROP TABLE orders",
    "CREATE TABLE made (n INT)",
    "SELECT 1; DELETE FROM orders",
    "SELECT 1; COMMIT; SET TRANSACTION READ WRITE; DELETE FROM orders",
    "WITH gone AS (DELETE FROM orders RETURNING *) SELECT * FROM gone",
    "SELECT * INTO made FROM orders",
    "SELECT * FROM orders FOR UPDATE",
    "SELECT nextval('counter')",
    "SELECT NEXT VALUE FOR counter",
    "SELECT wipe()",
]
WIPE = {
    "postgresql": "CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM orders RETURNING 1'",
    "mariadb": "CREATE FUNCTION wipe() RETURNS INT MODIFIES SQL DATA BEGIN DELETE FROM orders; RETURN 1; END",
}


def slow(server):
    return f"SELECT max(n + 1) FROM ({MANY[server.engine]}) AS many"


def is_idle(server):
    deadline = time.monotonic() + 5
    while server.run(server.running) and time.monotonic() < deadline:
        time.sleep(0.05)
    return not server.run(server.running)


def test_a_question_with_stored_values_a_repair_and_a_finding(any_server):
    model = ScriptedModel(fenced("SELECT name FROM orders WHERE YEAR(CURRENT_DATE) > 2000 AND city = 'Oslo';"))
    agent = Text2SQL(on_server(any_server), model)
    answer = agent.ask("Who ordered from oslo?")
    assert (answer.rows, answer.usage.calls) == ([("Borealis",)], 1)
    assert "orders.city = 'Oslo'" in model.prompts[0]
    assert agent.sql("SELECT id FROM orders WHERE note = 'at :noon' OR note LIKE '%s%'").rows == [(3,)]
    inflated = agent.check("SELECT sum(c.id) FROM customers c JOIN orders o ON o.customer_id = c.id WHERE total > 0")
    assert [finding.rule for finding in inflated.findings] == ["fan_out"]


@pytest.mark.parametrize("defence", ["guard", "engine"])
def test_each_defence_alone_stops_every_write(any_server, defence, monkeypatch):
    url = on_server(any_server)
    name = url.rpartition("/")[2]
    any_server.run(f"CREATE SEQUENCE counter; {WIPE[any_server.engine]}", name)
    db = open_database(url)
    if defence == "engine":
        monkeypatch.setattr(db, "guard", lambda sql, access: sql)
    for sql in WRITES:
        with pytest.raises(QueryError):
            db.query(sql) if defence == "engine" else db.guard(sql)
    assert any_server.run("SELECT count(*) FROM orders", name) == [(3,)]
    assert open_database(url).catalog.table("made") is None


def test_schemas_comments_views_and_case_on_postgres(postgres):
    url = postgres.database("""
        CREATE SCHEMA eu; CREATE SCHEMA us; CREATE TYPE mood AS ENUM ('glad', 'sad');
        CREATE TABLE "User" (id int PRIMARY KEY, "createdAt" date, tags text[], doc jsonb,
            mood mood, rate numeric(30, 18));
        CREATE TABLE eu.orders (id int, user_id int REFERENCES "User"); CREATE TABLE us.orders (id int);
        CREATE VIEW recent AS SELECT id FROM eu.orders; COMMENT ON COLUMN eu.orders.id IS 'Europe only';
        INSERT INTO "User" VALUES (1, '2024-01-02', '{a}', '{"k": 1}', 'glad', 0.123456789012345678);
        INSERT INTO eu.orders VALUES (5, 1); INSERT INTO us.orders VALUES (5)""")
    model = ScriptedModel(fenced("SELECT User.createdAt, rate FROM User WHERE mood = 'Glad'"))
    agent = Text2SQL(url, model)
    answer = agent.ask("When?")
    assert answer.to_dict()["rows"] == [["2024-01-02", "0.123456789012345678"]], answer
    for part in (
        '"createdAt" DATE',
        "TEXT[]",
        "JSONB",
        "'glad'",
        "TABLE us.orders",
        "VIEW recent",
        "Europe only",
        '"User"(id)',
    ):
        assert part in model.prompts[0]
    assert agent.sql("SELECT count(*) FROM eu.orders JOIN us.orders USING (id)").rows == [(1,)]
    assert len(agent.check("SELECT id FROM orders WHERE id = 5").sql.split(".")) == 2


def test_ctrl_c_cancels_the_query_on_the_server(any_server):
    process = subprocess.Popen(command("sql", slow(any_server), "--db", on_server(any_server)), stderr=subprocess.PIPE)
    seen = 0
    while seen < 3:
        assert process.poll() is None
        seen = seen + 1 if any("many" in sql or "FETCH" in sql for (sql,) in any_server.run(any_server.running)) else 0
        time.sleep(0.1)
    process.send_signal(signal.SIGINT)
    assert b"Traceback" not in process.communicate(timeout=10)[1]
    assert is_idle(any_server)


def test_the_pool_recovers_from_a_restart_and_the_catalog_from_a_change(any_server):
    db = open_database(url := on_server(any_server))
    assert len(db.catalog) == 2
    any_server.stop()
    try:
        with pytest.raises(QueryError):
            db.query("SELECT 1")
    finally:
        any_server.start()
    any_server.run("ALTER TABLE orders ADD COLUMN weight INT", url.rpartition("/")[2])
    db.seconds_between_looks = 0
    assert db.query("SELECT count(weight) FROM orders").rows == ((0,),)
    assert db.catalog.table("orders").column("weight")


def test_an_estimate_over_the_limit_is_refused(any_server):
    namespace(on_server(any_server), max_estimate=100_000)
    assert Text2SQL().sql("SELECT count(*) FROM orders").rows == [(3,)]
    answer = Text2SQL().sql(slow(any_server))
    assert (answer.status, "max_estimate is 100,000" in answer.error) == ("refused", True)


def test_doctor_warns_of_a_writer_and_no_password_shows(any_server):
    url = on_server(any_server)
    said = cli("doctor", "--db", url)
    assert "cannot write" in " ".join(said.stdout.split())
    wrong = [
        url.replace(PASSWORD, f"{PASSWORD}x"),
        url.replace(str(any_server.port), str(free_port())),
        url.replace(":" + PASSWORD, f":a@{PASSWORD}"),
    ]
    for done in [said, cli("init", "--db", url), *(cli("sql", "SELECT 1", "--db", one) for one in wrong)]:
        assert PASSWORD not in done.stdout + done.stderr
    assert "${DB_PASSWORD}" in Path("agent.yml").read_text()


def test_a_namespace_in_parts_and_a_reading_account(postgres, monkeypatch):
    name = on_server(postgres).rpartition("/")[2]
    postgres.run("CREATE ROLE reader LOGIN PASSWORD 'p@ss/word'; GRANT SELECT ON orders TO reader", name)
    monkeypatch.setenv("PW", "p@ss/word")
    parts = f"type: postgresql, host: 127.0.0.1, port: {postgres.port}, username: reader, "
    parts += f'password: "${{PW}}", database: {name}'
    write("agent.yml", f"namespace:\n  dw: {{{parts}}}")
    assert cli_json("sql", "SELECT count(*) FROM orders")["rows"] == [[3]]
    said = " ".join(cli("doctor").stdout.split())
    assert ("1 tables" in said, "cannot write" in said) == (True, False)


def test_a_missing_driver_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "snowflake.connector", None)
    with pytest.raises(ConfigError, match="`snowflake` extra"):
        open_database("snowflake://user:pw@127.0.0.1/db")


@pytest.mark.parametrize(
    ("dialect", "sql"),
    [
        ("postgres", "SELECT pg_read_file('notes.txt')"),
        ("postgres", "SELECT * FROM pg_catalog.pg_ls_dir('.')"),
        ("postgres", "SELECT g.pg_sleep FROM generate_series(1, 1) g"),
        ("postgres", "SELECT query_to_xml('select 1', true, true, '')"),
        ("postgres", "SELECT set_config('role', 'admin', false), pg_advisory_lock(1)"),
        ("postgres", 'SELECT U&"pg\\005fsleep"(1)'),
        ("mysql", "SELECT 1 /*! INTO OUTFILE 'out.txt' */"),
        ("mysql", "SELECT 1 /*M!50000 , sleep(1) */"),
        ("mysql", "SELECT 1 --sleep(1)"),
        ("mysql", "SELECT load_file('notes.txt')"),
        ("mysql", "SELECT get_lock('a', 1)"),
        ("mysql", "SELECT @kept := 1"),
        ("snowflake", "SELECT SYSTEM$CANCEL_ALL_QUERIES(1)"),
        ("clickhouse", "SELECT * FROM file('notes.txt')"),
        ("trino", "SELECT * FROM TABLE(system.query(query => 'select 1'))"),
    ],
)
def test_the_guard_knows_what_a_select_can_do_on_a_server(dialect, sql):
    with pytest.raises(QueryRefused):
        guard(sql, dialect)


def test_what_postgresql_reads_in_its_own_way(postgres):
    script = """CREATE TABLE "User" (id BIGINT, until TIMESTAMP);
        INSERT INTO "User" VALUES (1, 'infinity'), (2, '2024-03-15 12:00')"""
    agent = Text2SQL(on_server(postgres, script))
    (doubt,) = agent.check("SELECT count(*) FROM User").findings  # It runs, and counts the account's name.
    assert agent.sql(doubt.fix).rows == [(2,)]
    for sql, rows in {
        'SELECT until FROM "User" ORDER BY id': [("infinity",), (dt.datetime(2024, 3, 15, 12),)],
        "SELECT age(DATE '2025-01-01', DATE '2000-01-01'), INTERVAL '2 days'": [("P25Y", dt.timedelta(2))],
        """SELECT datediff(until, '2024-03-15') FROM "User" WHERE id = 2""": [(0,)],
        'SELECT sum(id) / count(*) FROM "User"': [(Decimal("1.5"),)],
    }.items():
        checked = agent.check(sql)
        assert (agent.sql(checked.sql).rows, checked.findings) == (rows, ())
