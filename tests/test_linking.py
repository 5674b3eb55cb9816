import time

from conftest import fenced, make_db

from text2sql import Text2SQL
from text2sql.testing import ScriptedModel


def prompt(db, question, **settings):
    model = ScriptedModel(fenced("SELECT 1"))
    Text2SQL(db, model, nodes={"schema_linking": settings}).ask(question, evidence="A hint.", today="2025-03-04")
    return model.prompts[0]


def test_stored_values_reach_the_prompt_after_the_schema(any_shop):
    text = prompt(any_shop, "What did Acme and creme co order in lyon?")
    changing = text.partition("Today is 2025-03-04")[2]
    for part in ("'Lyon'", "'Acme Trading Ltd'", "'Crème Co'", "A hint."):
        assert part in changing
    assert "REFERENCES customers(id)" in text


def test_the_schema_is_the_same_prefix_for_every_question(shop):
    first, second = (prompt(shop, question).partition("Today is")[0] for question in ("Lyon?", "Who is Borealis?"))
    assert first == second


def test_two_schemas_are_two_tables():
    db = make_db(
        "w.duckdb",
        """CREATE SCHEMA eu; CREATE SCHEMA us; CREATE TYPE mood AS ENUM ('ok', 'sad');
        CREATE TABLE eu.orders (id INT, tags TEXT[], feel mood); CREATE TABLE us.orders (id INT, doc JSON);
        COMMENT ON COLUMN us.orders.doc IS 'as received'; CREATE VIEW recent AS SELECT id FROM eu.orders""",
    )
    text = prompt(db, "orders")
    for part in ("TABLE eu.orders", "TABLE us.orders", "VIEW recent", "VARCHAR[]", "ENUM('ok', 'sad')", "as received"):
        assert part in text
    assert Text2SQL(db).sql("SELECT count(*) FROM eu.orders JOIN us.orders USING (id)").rows == [(0,)]


def test_column_290_of_300_is_found_and_the_cut_is_marked():
    columns = [f"reading_{n}" if n != 290 else "turbine_vibration" for n in range(300)]
    text = prompt(
        make_db("w.db", f"CREATE TABLE t ({', '.join(columns)})"), "Highest turbine vibration?", max_tokens=300
    )
    assert "turbine_vibration" in text
    assert "more columns are not shown" in text


def test_chinese_needs_no_spaces():
    others = "".join(f"CREATE TABLE other_{n} (first_column TEXT, second_column TEXT);" for n in range(40))
    db = make_db("z.db", f"{others} CREATE TABLE 订单 (城市 TEXT, 金额 REAL); INSERT INTO 订单 VALUES ('北京', 1)")
    text = prompt(db, "北京的订单金额是多少", max_tokens=200, matching_rate="fast")
    assert "CREATE TABLE 订单" in text
    assert "订单.城市 = '北京'" in text
    assert text.count("CREATE TABLE") <= 5


def test_profiling_an_endless_view_ends():
    view = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT 'v' || max(i) AS label FROM n"
    started = time.monotonic()
    assert "VIEW endless" in prompt(make_db("v.db", f"CREATE VIEW endless AS {view}"), "labels?")
    assert time.monotonic() - started < 8
