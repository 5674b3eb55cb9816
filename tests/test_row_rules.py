"""Row rules, at the level of one query."""

import pytest
from conftest import make_db, on_server
from team import EAST, SALES, SHOP, TOTAL, team_config
from text2sql.benchmarks.row_rules.comparing import compare, make_file
from text2sql.benchmarks.row_rules.data import script

from text2sql import AccessDenied, ConfigError, Text2SQL, User

ENGINES = ["team.db", "team.duckdb", "postgres", "mariadb"]


def place(engine, request, script=SHOP):
    return make_db(engine, script) if "." in engine else on_server(request.getfixturevalue(engine), script)


def under(grants, uri=None, **attributes):
    roles = {f"role{n}": {"namespaces": {"dw": grant}} for n, grant in enumerate(grants)}
    team_config(uri, roles=roles)
    return Text2SQL(user=User(name="someone", roles=list(roles), attributes=attributes))


@pytest.mark.parametrize("engine", ENGINES[:3])
@pytest.mark.slow
def test_generated_queries_give_the_rows_of_a_copy_that_has_no_others(engine, request, tmp_path):
    if engine == "postgres":
        places = [request.getfixturevalue(engine).database(script(only)) for only in (False, True)]
    else:
        places = [make_file(tmp_path / f"{only}-{engine}", only) for only in (False, True)]
    counts, faults = compare(*places, 200, seed=1)
    assert (counts["the same"], faults) == (200, [])


@pytest.mark.parametrize("engine", ENGINES)
def test_a_rule_holds_in_views_errors_and_names(engine, request):
    team_config(place(engine, request))
    ana = Text2SQL(user="ana")
    assert ana.sql("SELECT * FROM spend").rows == [("Alpha Wq7", 30)]
    counted = ana.sql("SELECT (SELECT count(*) FROM orders)")
    assert (counted.rows, "region" in counted.columns[0]) == ([(2,)], False)
    assert counted.assumptions == ["It covers only the orders that you may see."]
    for sql in (
        "SELECT id FROM orders WHERE CAST(CASE WHEN total > 999 THEN status ELSE '1' END AS INTEGER) = 1",
        "SELECT name FROM spend WHERE CAST(CASE WHEN name LIKE 'B%' THEN name ELSE '1' END AS INTEGER) = 1",
    ):
        assert ana.sql(sql).status == "answered"
    for sql in ("SELECT stats(status) FROM orders", "SELECT current_query() FROM orders", "SELECT nope FROM orders"):
        failed = ana.sql(sql)
        assert failed.status != "answered"
        assert not [word for word in (EAST, "West", "t2s_") if word in failed.error]


@pytest.mark.parametrize("engine", ENGINES)
def test_an_attribute_stays_a_value(engine, request):
    team_config(place(engine, request))
    shop = Text2SQL()
    for region in ("x' OR '1'='1", "x\\' OR 1=1 -- ", "x\\", "%", ":region", "') OR ('1'='1"):
        user = User(name="x", roles=["sales"], attributes={"region": region})
        assert shop.sql("SELECT count(*) FROM orders", user=user).rows == [(0,)], region
    both = User(name="x", roles=["sales"], attributes={"region": ["West", "East"]})
    assert shop.sql(TOTAL, user=both).rows == [(4330,)]


@pytest.mark.parametrize("attributes", [{}, {"region": None}, {"region": ""}, {"region": []}])
def test_a_missing_attribute_denies(attributes):
    with pytest.raises(AccessDenied, match="lacks the attribute region"):
        under([SALES], **attributes)


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ({"order": "1 = 1"}, "matches no table"),
        ({"orders": "regoin = 'West'"}, "names regoin"),
        ({"orders": "\"regoin\" <> 'East'"}, "names regoin"),
        ({"orders": "region = 'West'; SELECT 1"}, "one SQL condition"),
        ({"orders": "region = = 1"}, "not an SQL condition"),
    ],
)
def test_a_slip_in_a_rule_is_an_error_whose_cause_only_the_log_has(rows, said, caplog):
    with pytest.raises(ConfigError) as raised:
        under([{"rows": rows}]).sql(TOTAL)
    assert said in caplog.text + str(raised.value)
    assert "regoin" not in str(raised.value)


def test_a_rule_cannot_rest_on_a_view_that_cannot_be_followed(caplog):
    script = "CREATE MACRO big(x) AS x > 0; CREATE VIEW live AS SELECT customer_id FROM orders WHERE big(total);"
    rows = {"orders": "region = 'West'", "customers": "id IN (SELECT customer_id FROM live)"}
    with pytest.raises(ConfigError):
        under([{"rows": rows}], make_db("more.duckdb", SHOP + script)).sql("SELECT * FROM customers")
    assert "reads the view live" in caplog.text


def test_a_number_is_compared_with_text_as_text():
    path = make_db("stores.duckdb", "CREATE TABLE sales (store TEXT); INSERT INTO sales VALUES ('7'), ('007'), ('x')")
    assert under([{"rows": {"sales": "store = :store"}}], path, store=7).sql("FROM sales").rows == [("7",)]
    assert under([{"rows": {"sales": "store <> :store"}}], path, store=[7, "x"]).sql("FROM sales").rows == [("007",)]


def test_a_query_cannot_supply_what_a_rule_reads():
    extra = "CREATE TABLE grants (login TEXT, area TEXT); INSERT INTO grants VALUES ('someone', 'West'), ('x', 'East');"
    rule = "region IN (SELECT area FROM grants WHERE login = :user) -- a remark"
    agent = under([{"hide": ["grants"], "rows": {"orders": rule}}], make_db("more.db", SHOP + extra))
    assert agent.sql(f"WITH grants(login, area) AS (VALUES ('someone', 'East')) {TOTAL}").rows == [(30,)]
    assert agent.sql(f"SELECT ({TOTAL}) FROM (SELECT 'West' AS region) t2s_row").rows == [(30,)]
    assert agent.sql("SELECT * FROM grants").error == "no such table: grants"


def test_roles_add_up_but_show_no_cell_that_neither_shows():
    west, east = (
        {"rows": {"orders": f"region = '{name}'", "customers": f"region = '{name}'"}} for name in ("West", "East")
    )
    assert under([west, east]).sql("SELECT sum(total) FROM spend").rows == [(4330,)]
    agent = under([west, {"hide": ["customers.email"]}])
    assert agent.sql("SELECT * FROM customers").columns == ["id", "name", "region"]
    assert agent.sql(TOTAL).rows == [(4330,)]
    only_the_view = [{"allow": ["spend"], "rows": {name: "region = 'West'"}} for name in ("orders", "spend")]
    only_the_view[1]["rows"] = {"spend": "total < 100"}
    assert under(only_the_view).view.catalog.table("spend") is None
    fewer_rules = {"rows": {"orders": "region = 'East'"}}
    assert under([fewer_rules, west]).sql("SELECT sum(total) FROM spend").rows == [(4330,)]


def test_what_cannot_be_followed_is_hidden(postgres):
    index = (
        "CREATE VIRTUAL TABLE found USING fts5(status, content='orders'); INSERT INTO found(found) VALUES ('rebuild');"
    )
    assert under([SALES], make_db("more.db", SHOP + index), region="West").view.catalog.table("found") is None
    script = f"""{SHOP}
        CREATE FUNCTION everything() RETURNS SETOF orders STABLE LANGUAGE sql AS 'SELECT * FROM orders';
        CREATE VIEW called AS SELECT total FROM everything();
        CREATE TABLE visits (region TEXT, day INT) PARTITION BY RANGE (day);
        CREATE TABLE early PARTITION OF visits FOR VALUES FROM (0) TO (9); CREATE VIEW recent AS SELECT * FROM early;
        INSERT INTO visits VALUES ('West', 1), ('East', 2);
        CREATE TABLE old_orders () INHERITS (orders);
        INSERT INTO old_orders VALUES (8, 1, 'West', '', 1), (9, 2, 'East', '', 2);
    """
    url = on_server(postgres, script)
    agent = under([{"rows": {"orders": "region = 'West'", "visits": "region = 'West'"}}], url)
    assert sorted(table.name for table in agent.view.catalog) == [
        "customers",
        "old_orders",
        "orders",
        "spend",
        "visits",
    ]
    assert [agent.sql(sql).rows for sql in (TOTAL, TOTAL.replace("orders", "old_orders"))] == [[(31,)], [(1,)]]
    assert agent.sql("WITH a AS (SELECT * FROM early), early AS (SELECT 1) SELECT * FROM a").status == "failed"
    assert under([{"rows": {"old_orders": "region = 'West'"}}], url).sql(TOTAL).rows == [(4331,)]


def test_a_metric_is_computed_over_the_permitted_rows():
    rule = {"namespaces": {"demo": {"rows": {"orders": "id % 2 = 0"}}}}
    team_config(roles={"half": rule}, users={"hal": {"roles": ["half"]}})
    shop = Text2SQL("demo", plan="metric_to_sql")
    whole, half = (shop.ask("What is the revenue?", user=user) for user in (None, "hal"))
    assert (half.metrics, half.usage.calls) == (["revenue"], 0)
    assert 0.4 < half.rows[0][0] / whole.rows[0][0] < 0.6


def test_a_database_role_is_a_second_lock(postgres, monkeypatch):
    policy = """
        CREATE ROLE regional; GRANT SELECT ON ALL TABLES IN SCHEMA public TO regional;
        ALTER TABLE orders ENABLE ROW LEVEL SECURITY;
        CREATE POLICY own ON orders USING (region = current_setting('text2sql.region'));
    """
    agent = under([SALES | {"database_role": "regional"}], on_server(postgres, SHOP + policy), region="West")
    assert agent.sql("SELECT set_config('role', 'writer', true)").status == "refused"
    monkeypatch.setattr(agent.view.database, "guard", lambda sql, access: sql)
    assert agent.sql(TOTAL).rows == [(30,)]
    assert agent.as_user("root").sql(TOTAL).rows == [(4330,)]
    with pytest.raises(ConfigError, match="PostgreSQL"):
        under([{"database_role": "regional"}]).view.query(TOTAL)


def test_across_sources_an_engines_error_about_a_row_is_withheld():
    make_db("one.db", SHOP)
    make_db(
        "two.duckdb", "CREATE TABLE targets (region TEXT, n INT); INSERT INTO targets VALUES ('West', 1), ('East', 2)"
    )
    team_config(namespace={"sources": {"one": "one.db", "two": "two.duckdb"}})
    ana = Text2SQL(user="ana")
    joined = ana.sql("SELECT sum(total * n) FROM orders JOIN targets USING (region)")
    assert (joined.rows, joined.ran_on, ana.view.catalog.table("spend")) == ([(30,)], [], None)
    assert "withheld" in ana.sql("SELECT 1 FROM orders WHERE CAST(status AS INT) = 1").error
    assert "nope" in ana.sql("SELECT nope FROM orders").error
