"""What we send to the engines that cannot be had here. Each driver is played by a mock with its real signatures."""

import threading
from unittest.mock import create_autospec

import databricks.sql.client
import oracledb
import psycopg
import pymssql
import pymysql
import pytest
from conftest import SHOP, on_server, write

from text2sql.config.file import find_config
from text2sql.config.namespaces import open_named
from text2sql.db.connect import open_database
from text2sql.db.options import DatabaseOptions
from text2sql.db.servers.cockroach import SCAN as COCKROACH_SCAN
from text2sql.db.servers.postgres import _refuse_look_alike
from text2sql.db.servers.server import ServerDatabase
from text2sql.errors import DatabaseUnavailable, QueryError, QueryNotAllowed

SQL = "SELECT n FROM t"
DATABRICKS = "databricks://token:t@dw.example?http_path=/sql/1.0/warehouses/1&catalog=main&schema=sales"
DRIVERS = {
    "mssql://u:p@dw.example/dw": (pymssql.Connection, pymssql.Cursor),
    "oracle://u:p@dw.example?service_name=dw": (oracledb.Connection, oracledb.Cursor),
    "starrocks://u:p@dw.example/dw": (pymysql.Connection, pymysql.cursors.SSCursor),
    DATABRICKS: (databricks.sql.client.Connection, databricks.sql.client.Cursor),
}
PLAN = "Relation main.sales.t[n#1] parquet, Statistics(sizeInBytes=2.0 GiB)"


class Played:
    """`sent` has the statements. `on_query` stands for the server's work on SQL."""

    def __init__(self, url, monkeypatch, **options):
        self.db, self.sent, self.on_query = open_database(url, options=DatabaseOptions(**options)), [], lambda: None
        self.driver, self.cursor = (create_autospec(kind, instance=True) for kind in DRIVERS[url])
        self.driver._conn = create_autospec(pymssql._mssql.MSSQLConnection, instance=True)
        self.driver.cursor.return_value = self.cursor
        if hasattr(self.cursor, "__enter__"):
            self.cursor.__enter__.return_value = self.cursor
        self.cursor.description, self.cursor.execute.side_effect = [("n",)], self._execute
        self.cursor.fetchall.return_value, self.cursor.fetchmany.side_effect = [(PLAN,)], [[(1,)], []]
        monkeypatch.setattr(type(self.db), "_open", lambda db: self.driver)
        self.db._pool = ServerDatabase._make_pool(self.db)

    def _execute(self, sql, *_, **__):
        self.sent.append(sql)
        if sql == SQL:
            self.on_query()


@pytest.mark.parametrize(
    ("url", "before"),
    list(
        zip(
            DRIVERS,
            [
                ["SET LOCK_TIMEOUT 7100", "SET ROWCOUNT 11"],
                ["NLS_DATE_FORMAT", "SET TRANSACTION READ ONLY"],
                ["SET query_timeout = 8"],
                ["SET STATEMENT_TIMEOUT = 8", f"DESCRIBE QUERY {SQL}", f"EXPLAIN COST {SQL}"],
            ],
            strict=True,
        )
    ),
)
def test_a_query_is_sent_after_its_limits(url, before, monkeypatch):
    played = Played(url, monkeypatch)
    assert played.db.query(SQL, 10, 7).rows == ((1,),)
    earlier = played.sent[: played.sent.index(SQL)]
    assert all(any(part in statement for statement in earlier) for part in before), earlier


@pytest.mark.parametrize("url", DRIVERS)
def test_the_driver_is_told_to_cancel(url, monkeypatch):
    played, told, cancelled = Played(url, monkeypatch), threading.Event(), threading.Event()
    canceller = {"mssql": played.driver._conn, "oracle": played.driver, "databricks": played.cursor}
    if owner := canceller.get(url.partition(":")[0]):
        owner.cancel.side_effect = told.set
    else:
        played.driver.thread_id.side_effect = lambda: told.set() or 7

    def wait():
        cancelled.set()
        assert told.wait(5)
        raise RuntimeError("cancelled")

    played.on_query = wait
    with pytest.raises(QueryError, match="cancelled"):
        played.db.query(SQL, cancelled=cancelled)


def test_databricks_refuses_by_the_size_in_its_plan(monkeypatch):
    played = Played(DATABRICKS, monkeypatch, max_estimate=1e9)
    with pytest.raises(QueryNotAllowed, match="2,147,483,648 bytes"):
        played.db.query(SQL)
    assert SQL not in played.sent


def test_the_keys_of_a_namespace_reach_databricks(monkeypatch):
    connect = create_autospec(databricks.sql.connect)
    monkeypatch.setattr(databricks.sql, "connect", connect)
    write("agent.yml", "namespace: {dw: {type: databricks, host: h, catalog: c, schema: s, extra: {http_path: /p}}}")
    open_named("dw", find_config(None)).database._open()
    assert {"catalog": "c", "schema": "s", "query_tags": {"client": "text2sql"}}.items() <= connect.call_args[1].items()


@pytest.mark.parametrize(("engine", "found"), [("sqlserver", ["dbo", "sales"]), ("oracle", ["reader", "sales"])])
def test_a_named_schema_is_read_and_else_all_that_have_tables(engine, found, monkeypatch):
    for key, wanted in ((", schema: sales", ["sales"]), ("", ["sales"])):
        write("agent.yml", f"namespace: {{dw: {{type: {engine}, host: h, database: d{key}}}}}")
        db = open_named("dw", find_config(None)).database
        monkeypatch.setattr(db, "_rows", lambda sql, key=key: [("sales",)] if not key else [(one,) for one in found])
        assert (db._schemas(found), "schema" in db._engine.url.query) == (wanted, False)


@pytest.mark.parametrize(
    ("url", "parts"),
    [
        (
            "jdbc:sqlserver://h:1433;databaseName=dw;user=u;password=p;encrypt=true",
            ("dw", "u", {"encryption": "require"}),
        ),
        ("jdbc:oracle:thin:u/p@//h:1521/dw", (None, "u", {"service_name": "dw"})),
    ],
)
def test_a_jdbc_url(url, parts):
    ours = open_database(url)._engine.url
    assert (ours.database, ours.username, {k: v for k, v in ours.query.items() if k != "appname"}) == parts


def test_redshifts_statements_on_postgresql_as_a_stand_in(postgres, monkeypatch):
    catalog = """CREATE VIEW svv_tables AS SELECT *, NULL AS remarks FROM information_schema.tables;
        CREATE VIEW svv_columns AS SELECT *, NULL AS remarks FROM information_schema.columns"""
    url = on_server(postgres, SHOP + catalog).replace("postgresql", "redshift")
    db = open_database(url, options=DatabaseOptions(max_estimate=10**6))
    monkeypatch.setattr(
        db, "settings", {name.replace("query_", "query.the_"): one for name, one in db.settings.items()}
    )
    orders = db.catalog.table("orders")
    assert (orders.primary_key, orders.foreign_keys[0].table, db.is_billed) == (("id",), "customers", True)
    assert len(db.query("SELECT generate_series(1, 600) AS n").rows) == 600
    with pytest.raises(QueryNotAllowed):
        db.query("SELECT n FROM generate_series(1, 10000000) AS n")
    monkeypatch.setattr(db, "guard", lambda sql, access: sql)
    for sql in ("DELETE FROM orders", "SELECT 1; COMMIT; DELETE FROM orders", "SELECT * FROM orders FOR UPDATE"):
        with pytest.raises(QueryError):
            db.query(sql)
    assert db.query("SELECT count(*) FROM orders").rows == ((3,),)


def test_cockroachdbs_statements_on_postgresql_as_a_stand_in(postgres):
    db = open_database(on_server(postgres).replace("postgresql", "cockroachdb"))
    assert db.query("SELECT INTERVAL '4 years', current_user").rows == (("P4Y", "writer"),)
    assert db._catalog_rows(db.tables_query.format(schemas="table_name = 'orders'"))[0][:3] == (
        "public",
        "orders",
        False,
    )
    assert list(db._key_rows("s", "t", "k", 'PRIMARY KEY (id ASC, "A b" DESC)', None, None)) == [
        ("s", "t", "id"),
        ("s", "t", "A b"),
    ]
    plan = "• group\n│ estimated row count: 1\n└── • scan\n      estimated row count: 125,000 (100% of the table)"
    assert COCKROACH_SCAN.findall(plan) == ["125,000"]


def test_a_look_alike_of_postgresql_is_known_by_its_host_or_its_greeting():
    assert open_database("postgresql://u@dw.abc.eu-west-1.redshift.amazonaws.com/dw").dialect == "redshift"
    driver = create_autospec(psycopg.Connection, instance=True)
    driver.info.parameter_status = {"crdb_version": "CockroachDB CCL v25.1"}.get
    with pytest.raises(DatabaseUnavailable, match="cockroachdb://"):
        _refuse_look_alike(driver, None)
