"""What is particular to one engine, or to the way that people reach it."""

import sqlite3
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import duckdb
import pytest
from conftest import SHOP, cli, cli_json, fenced, make_db, on_server, until, write
from servers import PASSWORD

from text2sql import ConfigError, Text2SQL
from text2sql.config.file import find_config
from text2sql.config.namespaces import open_named
from text2sql.db.connect import open_database, short_name, without_secrets
from text2sql.db.servers.urls import read_url, with_variable
from text2sql.errors import QueryError
from text2sql.testing import ScriptedModel


def test_a_view_that_calls_nextval_costs_only_itself(mariadb):
    url = on_server(mariadb, f"{SHOP} CREATE SEQUENCE counter; CREATE VIEW tickets AS SELECT nextval(counter) AS n")
    assert Text2SQL(url).sql("SELECT count(*) FROM orders").rows == [(3,)]


def test_another_sessions_temporary_table_is_no_change_of_the_schema(postgres):
    db = open_database(url := on_server(postgres))
    db.seconds_between_looks, before = 0, db.catalog
    with closing(postgres.connect(url.rpartition("/")[2])) as other:
        other.execute("CREATE TEMP TABLE t (id serial PRIMARY KEY); CREATE TEMP VIEW v AS SELECT id FROM t")
        assert db.catalog is before


def test_postgres_may_run_a_query_in_parallel(postgres):
    url = on_server(postgres, "CREATE TABLE t AS SELECT generate_series(1, 300000) AS n; ANALYZE t")
    free = "-cparallel_setup_cost=0 -cparallel_tuple_cost=0 -cmin_parallel_table_scan_size=0"
    db, cancelled = open_database(f"{url}?options={free.replace('=', '%3D')}"), threading.Event()
    with ThreadPoolExecutor() as threads:
        threads.submit(db.query, "SELECT count(*) FROM t a JOIN t b ON a.n + b.n = 7", 1, 60, cancelled)
        try:
            assert until(
                lambda: postgres.run("SELECT 1 FROM pg_stat_activity WHERE backend_type = 'parallel worker'"), 10
            )
        finally:
            cancelled.set()


def test_a_quick_query_does_not_wait_for_forty_slow_ones(postgres):
    db = open_database(on_server(postgres, f"{SHOP} CREATE VIEW slow AS SELECT CAST(pg_sleep(60) AS TEXT) AS t"))
    assert db.catalog
    cancelled = threading.Event()
    with ThreadPoolExecutor(40) as threads:
        for _ in range(40):
            threads.submit(db.query, "SELECT t FROM slow", 1, 60, cancelled)
        until(lambda: len(postgres.run(postgres.running)) >= 12)
        try:
            assert db.query("SELECT count(*) FROM orders", timeout=5).rows == ((3,),)
            assert len(postgres.run(postgres.running)) <= 18
        finally:
            cancelled.set()


def test_a_query_that_outlasts_its_trial_is_run_again_in_its_turn(postgres):
    db = open_database(on_server(postgres, "CREATE VIEW slow AS SELECT 1 AS n FROM pg_sleep(0.8)"))
    with ThreadPoolExecutor(20) as threads:
        assert set(threads.map(lambda _: db.query("SELECT n FROM slow").rows, range(20))) == {((1,),)}


@pytest.mark.parametrize("profile", ["small", "capable"])
def test_a_wide_table_and_a_missing_value_take_few_queries(postgres, profile, monkeypatch):
    columns = ", ".join(f"'v' || n || '_{k}' AS t{k}, n AS n{k}" for k in range(250))
    url = on_server(postgres, f"CREATE TABLE wide AS SELECT {columns} FROM generate_series(1, 20) AS n")
    write("agent.yml", "models: {m: {model: m, type: test_engines.Scripted, profile: %s}}" % profile)  # noqa: UP031
    agent, sent = Text2SQL(url, "m"), []
    db = agent.view.source.database
    monkeypatch.setattr(db, "_admit", lambda connection, sql, max_rows: sent.append(sql))
    assert agent.ask("Which rows have nowhere?").rows == []
    assert len(sent) <= 15


def Scripted(settings, folder):
    return ScriptedModel(*[fenced("SELECT n1 FROM wide WHERE t1 = 'nowhere'")] * 3)


def test_a_duckdb_view_over_parquet_works_and_opens_no_other_file(monkeypatch):
    Path("parts").mkdir()
    for name in ("one.parquet", "other.parquet", "parts/a.parquet"):
        duckdb.execute(f"COPY (SELECT 7 AS n) TO '{name}'")
    views = "CREATE VIEW one AS FROM 'one.parquet'; CREATE VIEW parts AS FROM read_parquet('parts/*.parquet')"
    path = make_db("dbt.duckdb", views).resolve()
    monkeypatch.chdir("parts")
    db = open_database(path)
    assert (db.query("SELECT one.n + parts.n FROM one, parts").rows, db.catalog.warnings) == (((14,),), ())
    monkeypatch.setattr(db, "guard", lambda sql, access: sql)
    with pytest.raises(QueryError, match=r"(?i)permission|disabled"):
        db.query(f"SELECT * FROM '{path.with_name('other.parquet')}'")


def test_duckdbs_dates_keep_their_order_and_their_names():
    db = open_database(
        make_db(
            "a.duckdb", "CREATE TABLE t AS SELECT DATE '2000-01-01' + (hash(range) % 9000)::INT AS d FROM range(300000)"
        )
    )
    result = db.query("SELECT d, d FROM t ORDER BY d DESC; -- newest first", None)
    assert (result.columns, list(result.rows)) == (("d", "d"), sorted(result.rows, reverse=True))


def test_a_collation_of_an_apps_own_hides_no_row():
    with closing(sqlite3.connect("app.db")) as app:
        app.create_collation("LOCALIZED", lambda a, b: (a < b) - (a > b))
        app.execute("CREATE TABLE people (name TEXT COLLATE LOCALIZED, about TEXT)")
        app.execute("CREATE INDEX by_name ON people (name)")
        app.executemany("INSERT INTO people VALUES (?, 'long enough')", [(f"p{n:03}",) for n in range(500)])
        app.commit()
    agent = Text2SQL("app.db")
    assert agent.sql("SELECT count(*) FROM people").rows == [(500,)]
    assert agent.sql("SELECT name FROM people WHERE name = 'p007'").rows == [("p007",)]
    answer = agent.sql("SELECT name FROM people ORDER BY name LIMIT 1")
    assert (answer.rows, "LOCALIZED" in answer.warnings[0]) == ([("p000",)], True)


@pytest.mark.parametrize("password", ["012345", "1e3", "yes", "1_000", "12:30"])
def test_a_password_is_sent_as_it_is_written(password):
    write(
        "agent.yml", f"namespace:\n  dw:\n    type: postgresql\n    host: h\n    username: u\n    password: {password}"
    )
    assert open_named("dw", find_config(None)).database.url.password == password


@pytest.mark.parametrize(
    ("engine", "form"),
    [
        ("postgres", "jdbc:postgresql://{host}/{name}?user=writer&password={password}&ssl=false&currentSchema=public"),
        ("postgres", "postgres://writer:{password}@{host}/{name}?schema=public&pgbouncer=true&connection_limit=1"),
        ("postgres", "postgresql+asyncpg://writer:{password}@{host}/{name}?ssl=disable"),
        ("mariadb", "jdbc:mysql://{host}/{name}?user=writer&password={password}&useSSL=false&serverTimezone=UTC"),
        ("mariadb", "mysql+mysqldb://writer:{password}@{host}/{name}?ssl-mode=DISABLED&charset=utf8mb4"),
    ],
)
def test_a_url_from_another_tool_connects(request, engine, form):
    server = request.getfixturevalue(engine)
    url = form.format(host=f"127.0.0.1:{server.port}", name=on_server(server).rpartition("/")[2], password=PASSWORD)
    assert open_database(url).query("SELECT count(*) FROM orders").rows == ((3,),)
    assert PASSWORD not in without_secrets(url) + cli("init", "--db", url).stdout + Path("agent.yml").read_text()


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("postgresql://u@h/d?sslmod=require", "Did you mean 'sslmode'"),
        ("mysql://u@h/d?ssl-mode=always", "must be one of"),
        (f"host=h dbname=d password={PASSWORD}", "Write it as a URL"),
        ("teradatasql://u@h/d", "its SQLAlchemy dialect"),
    ],
)
def test_a_url_that_cannot_be_used_says_what_to_write(text, advice):
    with pytest.raises(ConfigError, match=advice) as raised:
        open_database(text)
    assert PASSWORD not in str(raised.value)


def test_the_schema_of_a_namespace_is_the_default_one(postgres):
    name = postgres.database("CREATE SCHEMA eu; CREATE TABLE eu.t AS SELECT 1 AS n; CREATE TABLE t AS SELECT 2 AS m")
    keys = f"type: postgres, host: 127.0.0.1, port: {postgres.port}, username: writer, password: {PASSWORD}"
    write("agent.yml", f"namespace: {{dw: {{{keys}, database: {name.rpartition('/')[2]}, schema: eu}}}}")
    agent = Text2SQL()
    assert (agent.sql("SELECT * FROM t").rows, agent.view.catalog.table("t").columns[0].name) == ([(1,)], "n")
    assert agent.view.catalog.table("public.t")


def test_doctor_tries_the_time_limit(any_server):
    checks = cli_json("doctor", "--db", on_server(any_server), "--model", "openai/x", "--no-call")["checks"]
    assert "A query stops at its time limit." in [check["detail"] for check in checks]


def test_init_takes_the_connection_of_a_dbt_project(postgres, monkeypatch):
    name = on_server(postgres).rpartition("/")[2]
    write("analytics/models/orders.sql", "SELECT 1")
    write("analytics/dbt_project.yml", "name: shop\nprofile: shop")
    write(
        "analytics/profiles.yml",
        f"""
        shop:
          target: dev
          outputs:
            dev:
              type: postgres
              host: "{{{{ env_var('DW_HOST', '127.0.0.1') }}}}"
              port: {postgres.port}
              user: writer
              password: {PASSWORD}
              dbname: {name}
        """,
    )
    assert "--dbt analytics" in cli("init", "--config", "other/agent.yml").stdout
    assert "DB_PASSWORD" in cli("init", "--dbt", "analytics").stdout
    assert PASSWORD not in Path("agent.yml").read_text()
    monkeypatch.setenv("DB_PASSWORD", PASSWORD)
    assert cli_json("sql", "SELECT count(*) FROM orders")["rows"] == [[3]]


def test_a_broker_behind_tls_is_verified():
    from text2sql.workers.protocol import celery_app

    assert celery_app("rediss://broker.example/0").connection_for_write().ssl["ssl_cert_reqs"] == ssl.CERT_REQUIRED


def test_mariadb_does_not_cut_a_recursion_short(mariadb):
    counted = "WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t WHERE n < 200000) SELECT max(n) FROM t"
    assert open_database(on_server(mariadb)).query(counted).rows == ((200_000,),)


@pytest.mark.parametrize(
    "url",
    [
        "jdbc:mysql://h:3306/dw?user=me@corp.com&password=S3CRET",
        "jdbc:postgresql://h/dw?user=u&password=x@S3CRET",
        "sqlserver://h;database=dw;user=sa;password=S3CRET",
        "sc://h:15002/;token=S3CRET",
        "postgresql://u:2024;S3CRET@h/dw",
        "postgresql://u:a;b=S3CRET@h/dw",
        "snowflake://me%40corp.com:S3CRET@h/dw?private_key_file_pwd=S3CRET",
        "bigquery://h/dw?credentials_base64=S3CRET",
    ],
)
def test_no_secret_of_a_url_is_shown_or_saved(url):
    assert read_url(url).host == "h"
    assert "S3CRET" not in without_secrets(url) + with_variable(url, "DB_PASSWORD") + short_name(url)


def test_consent_to_scan_one_catalog_is_none_for_another():
    dev, prod = (open_database(f"databricks://token:t@h?http_path=/p&catalog={name}") for name in ("dev", "prod"))
    assert dev.identity != prod.identity


def test_failover_hosts_and_a_private_ca_reach_the_driver():
    assert open_database("postgresql:///dw?host=a:1&host=b:2")._engine.url.query["host"] == ("a:1", "b:2")
    url = open_database("mysql://h/dw?ssl-mode=VERIFY_IDENTITY&ssl-ca=ca.pem")._engine.url
    assert url.query == {"ssl_ca": "ca.pem", "ssl_check_hostname": "true"}


def test_clickhouse_sends_nothing_in_clear_when_asked_for_tls(server):
    with pytest.raises(QueryError, match=r"(?i)ssl|https"):
        open_database(f"clickhouse://u:p@127.0.0.1:{server.server_port}/dw?secure=true").query("SELECT 1")
