"""What every engine must do. To add one, give it a class in engines.py and an entry in cases/engines.yml."""

import datetime as dt
import threading
import time
import tracemalloc

import pytest
import yaml
from conftest import ROOT, fenced, namespace, until
from engines import KINDS

from text2sql import Text2SQL
from text2sql.db.connect import open_database
from text2sql.db.options import DatabaseOptions
from text2sql.db.result import to_json
from text2sql.db.servers.spark import SparkDatabase
from text2sql.errors import QueryError, QueryNotAllowed, QueryTimeout
from text2sql.llm.profiles import PROFILES
from text2sql.testing import ScriptedModel

CASES = yaml.safe_load((ROOT / "tests" / "cases" / "engines.yml").read_text(encoding="utf-8"))
WRITES = [
    "INSERT INTO customers VALUES (3, 'New')",
    "DELETE FROM orders WHERE id = 1",
    "TRUNCATE TABLE orders",
    "DROP VIEW cities",
    "CREATE TABLE made AS SELECT 1 AS n",
    "SELECT 1; DELETE FROM orders WHERE id = 1",
]


@pytest.fixture(scope="module", params=KINDS)
def engine(request, tmp_path_factory):
    engine = KINDS[request.param](CASES[request.param], tmp_path_factory.mktemp(request.param))
    with engine.stack:
        engine.set_up()
        yield engine


@pytest.fixture
def db(engine):
    return open_database(engine.url)


def has(engine, ability):
    return ability not in engine.case.get("lacks", ())


def needs(engine, ability):
    if not has(engine, ability):
        pytest.skip(f"The engine lacks {ability}.")


def lower(names):
    return [name.lower() for name in names]


def test_the_catalog_has_comments_keys_and_views(engine, db):
    customers, orders, cities = map(db.catalog.table, ("customers", "orders", "cities"))
    assert lower(column.name for column in orders.columns) == ["id", "customer_id", "city", "total"]
    assert [column.is_number for column in orders.columns] == [True, True, False, True]
    assert (orders.columns[1].is_integer, orders.columns[2].is_text) == (True, True)
    assert (customers.comment, cities.is_view, orders.is_view) == ("Who buys.", True, False)
    assert orders.columns[2].comment == ("Where it went." if has(engine, "column_comments") else "")
    assert lower(orders.primary_key) == (["id"] if has(engine, "keys") else [])
    if has(engine, "keys") and has(engine, "foreign_keys"):
        (key,) = orders.foreign_keys
        assert lower([*key.columns, key.table, *key.references]) == ["customer_id", "customers", "id"]


def test_a_broken_view_costs_only_itself(engine, db):
    if has(engine, "broken_views"):
        assert db.catalog.table("broken") is None
        assert any("broken" in warning for warning in db.catalog.warnings)
    with pytest.raises(QueryError):
        db.query("SELECT n FROM broken")
    assert db.query("SELECT city FROM cities ORDER BY city").rows == (("Lyon",), ("Oslo",))


def test_values_keep_their_meaning(engine, db):
    types = engine.case["types"]
    assert {item: to_json(db.query(f"SELECT {item} AS v").rows[0][0]) for item in types} == types
    if has(engine, "zones"):
        ((instant,),) = db.query(f"SELECT {engine.case['instant']} AS v").rows
        assert instant == dt.datetime(2024, 3, 1, 10, tzinfo=dt.UTC)
    rows = db.query(
        "SELECT name, total, '100% :sure' AS note FROM orders o JOIN customers c ON c.id = customer_id ORDER BY o.id"
    )
    assert to_json(rows.rows) == [
        [name, total, "100% :sure"] for name, total in [("Acme", 10.5), ("Acme", 20), ("Crème Co", None)]
    ]
    empty = db.query("SELECT id, city FROM orders WHERE id = 0")
    assert (lower(empty.columns), empty.rows) == (["id", "city"], ())


def test_the_profile_reaches_the_prompt_and_a_spelling_is_mended(engine, monkeypatch):
    monkeypatch.setattr(SparkDatabase, "dialect", "databricks")  # So our queries for Databricks run somewhere.
    namespace(engine.url, allow=["customers", "orders", "cities"])
    model = ScriptedModel(fenced("SELECT count(*) AS n FROM orders WHERE city = 'lyon'"), "{}")
    agent = Text2SQL(model=model)
    assert agent.learn().unread == []
    answer = agent.ask("How many orders went to Lyon?")
    assert answer.rows == [(2,)], answer
    assert all(fact in model.prompts[0] for fact in ("3 rows", "'Oslo'", "33% NULL")), model.prompts[0]


def test_the_engine_alone_stops_every_write(engine, monkeypatch):
    db = open_database(engine.writer_url)
    if not db.has_lock:
        pytest.skip("The engine has no lock.")
    monkeypatch.setattr(db, "guard", lambda sql, access: sql)
    for sql in WRITES:
        with pytest.raises(QueryError):
            db.query(sql)
    after = open_database(engine.url)
    assert after.query("SELECT count(*) FROM orders, customers").rows == ((6,),)
    assert (after.catalog.table("made"), after.catalog.table("cities").is_view) == (None, True)


@pytest.mark.parametrize("by", ["deadline", "cancel", "server"])
def test_a_slow_query_is_stopped_on_the_server(engine, db, by, monkeypatch):
    assert db.catalog
    cancelled = threading.Event()
    if by == "server":
        needs(engine, "server")
        if not db.server_keeps_deadline:
            pytest.skip("Only our cancel stops a query there.")
        monkeypatch.setattr(db, "cancel", lambda session: None)
    elif by == "cancel":
        threading.Timer(1, cancelled.set).start()
    started = time.monotonic()
    with pytest.raises(QueryError if by == "cancel" else QueryTimeout):
        db.query(engine.case["slow"], timeout=600 if by == "cancel" else 1, cancelled=cancelled)
    assert time.monotonic() - started < 15
    until(lambda: not engine.is_busy(), 10)
    assert db.query("SELECT count(*) FROM orders").rows == ((3,),)


def test_a_costly_query_is_refused(engine):
    needs(engine, "estimate")
    db = open_database(engine.url, options=DatabaseOptions(max_estimate=100_000))
    with pytest.raises(QueryNotAllowed, match="max_estimate is 100,000"):
        db.query(engine.case.get("costly", engine.case["slow"]))
    assert db.query("SELECT count(city) FROM cities").rows == ((2,),)


def test_a_huge_result_is_capped_and_stopped(engine, db):
    result = db.query(engine.case["many"], timeout=20)
    assert (len(result.rows), result.truncated) == (1000, True)
    until(lambda: not engine.is_busy(), 10)


@pytest.mark.slow
def test_a_huge_result_is_streamed_in_constant_memory(engine, db):
    needs(engine, "export")
    with db.stream(engine.case["many"], 120) as (_, fetch):
        fetch(70_000)
        tracemalloc.start()
        try:
            held = [(len(fetch(10_000)), tracemalloc.get_traced_memory()[0])[1] for _ in range(14)]
        finally:
            tracemalloc.stop()
    assert 0 < max(held[7:]) < 1.5 * max(held[:7]) + 2**18
    until(lambda: not engine.is_busy(), 10)


def test_a_billed_engine_reads_nothing_unasked_before_consent(engine, db):
    if not db.is_billed:
        pytest.skip("The engine is not billed.")
    sql = "SELECT count(*) AS n FROM orders o JOIN customers c ON c.id = o.customer_id WHERE city = 'lyon'"
    for profile in ("capable", "small"):
        model = ScriptedModel(fenced(sql))
        model.profile = PROFILES[profile]
        before = len(engine.scans())
        answer = Text2SQL(engine.url, model).ask("How many orders went to Lyon last year?")
        assert engine.scans()[before:] == [sql]
        assert answer.to_dict()["bytes_scanned"] > 0
        assert answer.confidence != "high"
        assert any("text2sql learn" in warning for warning in answer.warnings)
    namespace(engine.url, allow_scans=True, allow=["customers", "orders"])
    assert Text2SQL(model=ScriptedModel(fenced(sql))).ask("How many orders went to Lyon?").rows == [(2,)]


def test_a_restart_costs_no_query(engine, db):
    needs(engine, "server")
    assert db.query("SELECT count(*) FROM orders").rows == ((3,),)
    engine.restart()
    assert db.query("SELECT count(*) FROM orders").rows == ((3,),)
