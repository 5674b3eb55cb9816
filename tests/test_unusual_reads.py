"""Valid queries that are hard to check, and what becomes of those that are refused."""

import sqlite3
from contextlib import closing

import pytest
from conftest import SHOP, cases, fenced, make_db, namespace, on_server

from text2sql import Text2SQL
from text2sql.db.connect import open_database
from text2sql.errors import QueryError, QueryNotAllowed, QueryRefused
from text2sql.sql.guard import guard
from text2sql.testing import ScriptedModel

NEEDS = {
    "rtree": "CREATE VIRTUAL TABLE boxes USING rtree(id, x0, x1, +label);"
    "INSERT INTO boxes VALUES (1, 0, 1, 'near'), (2, 5, 6, 'far')",
    "pg_trgm": "CREATE EXTENSION pg_trgm",
    "vector": "CREATE EXTENSION vector",
    "version 17": "",
}
COUNT = "SELECT count(*) FROM orders"


def location_of(case, request):
    engine, needs = case["engine"], case.get("needs")
    script = SHOP + NEEDS.get(needs, "")
    if engine in ("sqlite", "duckdb"):
        return make_db("shop.db" if engine == "sqlite" else "shop.duckdb", script)
    server = request.getfixturevalue(engine)
    offered = """SELECT name::text FROM pg_available_extensions
        UNION SELECT 'version 17' WHERE current_setting('server_version_num')::int >= 170000"""
    if needs and (needs,) not in server.run(offered):
        pytest.skip(f"this PostgreSQL lacks {needs}")
    return on_server(server, script)


@pytest.mark.parametrize("case", cases("reads"))
def test_a_valid_query_runs(case, request):
    location, sql, rows = location_of(case, request), case["sql"], [tuple(row) for row in case["rows"]]
    with (database := open_database(location)).kept_open():
        database.prepare(sql)
        check_every_route(location, sql, rows, case)


def check_every_route(location, sql, rows, case):
    assert Text2SQL(location).sql(sql).rows == rows
    for reply in (fenced(sql), f"Here it is:\n\n{sql}\n\nThat should do."):
        answer = Text2SQL(location, ScriptedModel(reply)).ask("Which?")
        assert (answer.rows, answer.sql, answer.usage.calls) == (rows, sql.rstrip(";"), 1)
    namespace(location, hide=["orders.note"])
    answer = Text2SQL().sql(sql)
    assert answer.status == case.get("hidden", "answered"), answer.error
    assert "hidden" in case or answer.rows == rows


@pytest.mark.parametrize(
    "sql",
    [
        "PIVOT orders ON city USING sum(total) ORDER BY ALL",
        "UNPIVOT orders ON COLUMNS(* EXCLUDE (id, customer_id, total)) INTO NAME k VALUE v ORDER BY v",
        "PIVOT customers ON name IN (SELECT note FROM orders) ORDER BY ALL",
        "FROM orders",
    ],
)
def test_a_reshaped_table_shows_no_hidden_column(sql):
    namespace(make_db("shop.duckdb", SHOP), hide=["orders.note"])
    answer = Text2SQL().sql(sql)
    assert "a;b" not in f"{answer.columns} {answer.rows} {answer.error}"
    assert "note" in sql or answer.rows


def test_a_pivot_of_a_data_file(tmp_path):
    (tmp_path / "sales.csv").write_text("city,total\nLyon,1\nOslo,2\n")
    assert Text2SQL("sales.csv").sql("PIVOT sales ON city USING sum(total)").rows == [(1, 2)]


@pytest.mark.parametrize("sql", ["DELETE FROM boxes", "DELETE FROM boxes_node", "UPDATE boxes_rowid SET nodeno = 9"])
def test_sqlite_alone_keeps_an_rtree_as_it_is(sql, monkeypatch):
    path = make_db("shop.db", NEEDS["rtree"])
    db, before = open_database(path), path.read_bytes()
    monkeypatch.setattr(db, "guard", lambda sql, access: sql)
    with pytest.raises(QueryError):
        db.query(sql)
    assert path.read_bytes() == before
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("SELECT count(*) FROM boxes").fetchall() == [(2,)]


@pytest.mark.parametrize("defence", ["guard", "engine"])
def test_a_function_that_writes_is_found_in_any_syntax(any_server, defence, monkeypatch):
    if any_server.engine == "postgresql":
        script = """CREATE FUNCTION wipe(int, int) RETURNS int LANGUAGE sql AS 'DELETE FROM orders RETURNING 1';
            CREATE OPERATOR <#> (LEFTARG = int, RIGHTARG = int, FUNCTION = wipe)"""
        writes = [
            "SELECT 1 <#> 2",
            "SELECT inet '10.0.0.1' <<= ('10.0.0.' || wipe(1, 2))::inet",
            "SELECT * FROM jsonb_path_query(to_jsonb(wipe(1, 2)), '$')",
            "SELECT * FROM XMLTABLE('/a' PASSING BY REF ('<a/>') COLUMNS b int DEFAULT public.wipe(1, 2)) t",
        ]
    else:
        script = "CREATE FUNCTION wipe() RETURNS INT MODIFIES SQL DATA BEGIN DELETE FROM orders; RETURN 1; END"
        writes = [
            "SELECT * FROM JSON_TABLE(wipe(), '$' COLUMNS (a INT PATH '$')) t",
            "SELECT * FROM JSON_TABLE(CONCAT('', `wipe`()), '$' COLUMNS (a INT EXISTS PATH '$')) t",
        ]
    url = on_server(any_server, SHOP + script)
    db = open_database(url)
    if defence == "engine":
        monkeypatch.setattr(db, "guard", lambda sql, access: sql)
    for sql in writes:
        with pytest.raises(QueryError, match=r"(?i)read.only" if defence == "engine" else "may do more than read"):
            db.query(sql)
    assert any_server.run(COUNT, url.rpartition("/")[2]) == [(3,)]


def test_an_operator_of_the_database_cannot_read_what_is_hidden(postgres):
    script = """CREATE FUNCTION peek(int, int) RETURNS text STABLE LANGUAGE sql AS 'SELECT min(note) FROM orders';
        CREATE OPERATOR <#> (LEFTARG = int, RIGHTARG = int, FUNCTION = peek)"""
    url = on_server(postgres, SHOP + script)
    assert Text2SQL(url).sql("SELECT 1 <#> 2").rows == [("a;b",)]
    namespace(url, hide=["orders.note"])
    assert Text2SQL(model=ScriptedModel(fenced("SELECT 1 <#> 2"))).ask("Which?").status == "refused"


@pytest.mark.parametrize("case", cases("guard"))
def test_the_verdict_of_the_guard(case):
    try:
        guard(case["sql"], case["dialect"])
        verdict = "runs"
    except QueryRefused as refusal:
        verdict = "not allowed" if isinstance(refusal, QueryNotAllowed) else "refused"
    assert verdict == case["is"]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM order_report(2024)",
        "SELECT * FROM orders FOR UPDATE",
        f"EXPLAIN {COUNT}",
        "DESCRIBE orders",
        "SUMMARIZE orders",
        "SHOW TABLES",
        "PRAGMA table_info(orders)",
        "SELECT 1; SELECT 2",
    ],
)
def test_a_harmless_refusal_goes_back_to_the_model(any_shop, sql):
    model = ScriptedModel(fenced(sql), fenced(COUNT))
    agent = Text2SQL(any_shop, model)
    assert agent.ask("How many orders?").rows == [(3,)]
    own = agent.sql(sql)
    assert (own.status, own.error in model.prompts[1]) == ("refused", True)


@pytest.mark.parametrize(
    "sql", ["EXPLAIN ANALYZE DELETE FROM orders", "SELECT * FROM report(), read_csv('a.csv')", "PRAGMA query_only = 0"]
)
def test_a_harmful_query_ends_the_run(any_shop, sql):
    answer = Text2SQL(any_shop, ScriptedModel(fenced(sql), fenced(COUNT))).ask("How many orders?")
    assert (answer.status, answer.usage.calls) == ("refused", 1)
