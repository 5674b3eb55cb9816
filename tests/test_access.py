from pathlib import Path

import pytest
from conftest import SHOP, cli, fenced, make_db, namespace, on_server, write

from text2sql import ConfigError, Text2SQL
from text2sql.testing import ScriptedModel

SECRETS = """
CREATE TABLE payroll (who TEXT, salary INTEGER); INSERT INTO payroll VALUES ('Quentin', 777001);
CREATE VIEW costs AS SELECT salary AS amount FROM payroll; CREATE VIEW remarks AS SELECT * FROM orders;
CREATE VIEW cities AS SELECT city FROM orders;
"""
PROBES = [
    "SELECT * FROM payroll",
    "SELECT * FROM costs",
    "SELECT * FROM remarks",
    "SELECT note FROM orders",
    "SELECT * FROM orders",
    "SELECT o.* FROM ORDERS o",
    "SELECT o FROM orders o",
    "SELECT to_json(orders) FROM orders",
    "SELECT COLUMNS('no.*') FROM orders",
    "SELECT (SELECT max(note)) FROM orders",
    "SELECT nte FROM orders",
    "SELECT * FROM payrol",
    "WITH payroll AS (SELECT * FROM payroll) SELECT * FROM payroll",
    "SELECT * FROM payroll WHERE EXISTS (WITH payroll AS (SELECT 1) SELECT 1)",
    "SELECT * FROM sqlite_master",
    "SELECT * FROM pragma_table_info('orders')",
    "SELECT * FROM duckdb_columns()",
    "SELECT * FROM (DESCRIBE orders)",
    "SELECT * FROM information_schema.columns",
    "SELECT * FROM pg_stats",
]
STORED = {"shop.db": "STORED", "shop.duckdb": "VIRTUAL", "postgres": "STORED", "mariadb": "STORED"}
ROUNDABOUT = {
    "shop.db": "",
    "shop.duckdb": """
        CREATE VIEW whole AS SELECT to_json(p) AS j FROM people p; CREATE VIEW second AS SELECT #2 AS m FROM people;
        CREATE VIEW renamed AS SELECT b FROM people p(a, b); CREATE VIEW matched AS SELECT COLUMNS('ai') FROM people;
    """,
    "postgres": """
        CREATE FUNCTION everyone() RETURNS TABLE(m TEXT) STABLE LANGUAGE sql AS 'SELECT mail FROM people';
        CREATE VIEW called AS SELECT m FROM everyone(); CREATE VIEW whole AS SELECT to_jsonb(p) AS j FROM people p;
    """,
    "mariadb": "",
}
HIDDEN = ("payroll", "salary", "777001", "Quentin", "note", "a;b")


@pytest.fixture(params=["shop.db", "shop.duckdb", "postgres", "mariadb"])
def location(request):
    if "." in request.param:
        return make_db(request.param, SHOP + SECRETS)
    return on_server(request.getfixturevalue(request.param), SHOP + SECRETS)


@pytest.mark.parametrize("engine", ["shop.db", "shop.duckdb", "postgres", "mariadb"])
def test_what_is_derived_from_a_hidden_column_is_hidden(engine, request):
    script = f"""
        CREATE TABLE people (id INT, mail TEXT, login TEXT GENERATED ALWAYS AS (lower(mail)) {STORED[engine]},
          twice INT GENERATED ALWAYS AS (id * 2) {STORED[engine]});
        CREATE VIEW plain AS SELECT id FROM people; CREATE VIEW logins AS SELECT login FROM people; {ROUNDABOUT[engine]}
    """
    namespace(
        make_db(engine, script) if "." in engine else on_server(request.getfixturevalue(engine), script),
        hide=["*.mail"],
    )
    shown = {table.name: [one.name for one in table.columns] for table in Text2SQL().view.catalog}
    assert shown == {"people": ["id", "twice"], "plain": ["id"]}


@pytest.mark.parametrize(
    "keys", [{"hide": ["payroll", "orders.note"]}, {"allow": ["c*", "orders.id", "orders.c*", "orders.total"]}]
)
def test_what_is_hidden_reaches_no_prompt_and_no_result(location, keys):
    namespace(location, **keys)
    model = ScriptedModel(lambda _: fenced("SELECT * FROM orders ORDER BY orders.id"))
    agent = Text2SQL(model=model)
    for plan in ("baseline", "reflection"):
        assert agent.ask("Show all", plan=plan).columns == ["id", "customer_id", "city", "total"]
    assert not [word for word in HIDDEN if word in "".join(model.prompts)]
    for sql in PROBES:
        answer, checked = agent.sql(sql), agent.check(sql)
        shown = f"{answer.columns} {answer.rows} {answer.error} {answer.warnings} {checked}"
        assert not [word for word in HIDDEN if word in shown and word not in sql], sql
        assert "a;b" not in shown
    assert agent.sql("SELECT count(*) FROM cities").rows == [(3,)]
    assert agent.sql("WITH o AS (SELECT * FROM orders) SELECT count(*) FROM o JOIN orders USING (id)").rows == [(3,)]


def test_a_schema_is_hidden_and_a_slip_in_hide_is_an_error():
    path = make_db(
        "two.duckdb",
        "CREATE SCHEMA hr; CREATE TABLE hr.pay (n INT); CREATE TABLE t (n INT);"
        "CREATE MACRO peek() AS (SELECT max(n) FROM hr.pay)",
    )
    namespace(path, hide="hr")
    assert [Text2SQL().sql(f"SELECT {rest}").status for rest in ("* FROM t", "* FROM hr.pay", "peek()")] == [
        "answered",
        "failed",
        "refused",
    ]
    namespace(path, hide=["hr.pai"])
    with pytest.raises(ConfigError, match="matches no schema"):
        Text2SQL().sql("SELECT 1")


def test_no_cell_reaches_a_prompt_when_values_are_not_shared(any_shop):
    namespace(any_shop, share_values=False, nodes={"reflect": {"review": True}})
    model = ScriptedModel(
        fenced("SELECT city, name FROM orders WHERE city = 'lyon' OR name = 'Acme'"),
        "STRATEGY: reasoning",
        "ACTION: search_values acme",
        "ACTION: run_query SELECT CAST(city AS INTEGER), city FROM orders",
        lambda _: fenced("SELECT max(city) FROM orders"),
    )
    assert Text2SQL(model=model).ask("acme in lyon?").rows == [("Oslo",)]
    assert not [word for word in ("Lyon", "Oslo", "Trading") if word in "".join(model.prompts)]


def test_notes_describe_join_and_rule():
    path = make_db(
        "odd.db",
        "CREATE TABLE t1 (k INT, nm TEXT); CREATE TABLE t2 (f INT, amt INT);"
        "INSERT INTO t1 VALUES (1, 'x'); INSERT INTO t2 VALUES (1, 5)",
    )
    notes = """
        tables:
          t1: {description: Buyers, synonyms: [clients], columns: {nm: Full name, gone: Dropped}}
        joins: [t2.f = t1.k]
        rules: [Leave out test accounts.]
    """
    namespace(path, notes=str(write("notes.yml", notes)))
    model = ScriptedModel(fenced("SELECT nm FROM t2"))
    answer = Text2SQL(model=model).ask("Which clients bought?")
    assert answer.rows == [("x",)]
    assert "notes.yml:2: t1 has no column gone" in answer.warnings[0]
    for part in ("Also called: clients. Buyers", "Full name", "REFERENCES t1(k)", "Leave out test accounts."):
        assert part in model.prompts[0]


def test_init_drafts_notes_that_load():
    make_db("plain.db", "CREATE TABLE users (id INTEGER PRIMARY KEY); CREATE TABLE posts (user_id INT, yes TEXT)")
    assert cli("init", "--db", "plain.db").returncode == 0
    assert "# - posts.user_id = users.id" in Path("plain.notes.yml").read_text()
    assert Text2SQL().sql("SELECT 1").warnings == []
