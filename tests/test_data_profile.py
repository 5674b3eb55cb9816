"""The profile of the data, as a prompt shows it."""

import re
import sqlite3
from contextlib import closing

import pytest
from conftest import cli, cli_json, make_db, namespace, on_server, write

from text2sql import Text2SQL
from text2sql.db.database import Database
from text2sql.testing import ScriptedModel

UNTIDY = """
CREATE TABLE n AS SELECT range AS i FROM range(60);
CREATE TABLE members AS SELECT
  i AS id,
  ['Gold', 'gold ', 'Silver'][i % 3 + 1] AS tier,
  CASE WHEN i % 10 = 0 THEN -1 ELSE 20 + i END AS age,
  CASE WHEN i % 4 = 0 THEN NULL ELSE i * 1.5 END::DOUBLE AS balance,
  strftime(DATE '2025-01-13' + i::INT, '%d/%m/%Y') AS joined,
  1735689600000 + i * 86400000 AS seen_at,
  '$' || (i + 1) || '.50' AS fee,
  '{"device": {"os": "' || ['ios', 'android'][i % 2 + 1] || '"}}' AS extra,
  {'zone': ['north', 'south'][i % 2 + 1]} AS place,
  ['a', 'b'] AS tags,
  CASE WHEN i % 6 = 0 THEN DATE '2025-03-01' END AS deleted_at
FROM n;
CREATE TABLE members_old AS SELECT * REPLACE (NULL::DATE AS deleted_at) FROM members WHERE id < 20;
CREATE TABLE visits AS SELECT least(i, 55) AS visit_id, i + 12 AS member_id FROM n;
CREATE TABLE prices AS SELECT i % 5 AS plan_id, DATE '2024-01-01' + i::INT AS valid_from,
  CASE WHEN i >= 55 THEN DATE '9999-12-31' ELSE DATE '2024-01-05' + i::INT END AS valid_to FROM n;
CREATE TABLE stock AS SELECT DATE '2025-03-01' + (i // 6)::INT AS day, i % 3 AS item_id, i % 2 AS depot_id, i AS units
FROM n;
DROP TABLE n;
"""


def prompt_of(db=None, question="How many members are there?", **profile):
    model = ScriptedModel("SELECT 1", **profile)
    Text2SQL(db, model, plan="fixed").ask(question)
    return model.prompts[0]


def lines_about(prompt, name):
    table, _, column = name.partition(".")
    body = re.search(rf"(?ms)^CREATE TABLE {table} \(.*?^\);", prompt)[0]
    return re.search(rf'(?m)^  "?{column}"? .*', body)[0] if column else body


@pytest.fixture
def queries(monkeypatch):
    sent, query = [], Database.query
    monkeypatch.setattr(Database, "query", lambda db, sql, *rest: sent.append(sql) or query(db, sql, *rest))
    return sent


def test_the_prompt_says_what_the_catalog_does_not():
    prompt = prompt_of(make_db("club.duckdb", UNTIDY))
    wanted = [
        ("members", "60 rows"),
        ("members", "one row per id"),
        ("members", "soft-deleted rows are still here, marked by deleted_at"),
        ("members.tier", "values: 'Gold', 'Silver', 'gold '; spellings of one value differ"),
        ("members.age", "21 to 79; -1 in 10% of rows"),
        ("members.balance", "25% NULL"),
        ("members.joined", "dates as text in %d/%m/%Y; 2025-01-13 to 2025-03-13"),
        ("members.seen_at", "Unix epoch milliseconds; 2025-01-01 to 2025-03-01"),
        ("members.fee", "currency sign"),
        ("members.extra", "$.device.os in ('android', 'ios')"),
        ("members.place", "$.zone in ('north', 'south')"),
        ("members.tags", "$[] in ('a', 'b')"),
        ("members_old", "stale copy of members"),
        ("visits", "visit_id has duplicates: 60 rows for 56 distinct values"),
        ("visits.member_id", "about 20% of its values are not in members.id"),
        ("prices", "a history"),
        ("prices", "its dates end on 2024-02-29"),
        ("prices.valid_to", "'9999-12-31' in 8% of rows"),
        ("stock", "a snapshot: one row per item_id and depot_id and day"),
    ]
    assert [(name, fact) for name, fact in wanted if fact not in lines_about(prompt, name)] == []


def test_ordinary_values_are_not_taken_for_placeholders_or_formats():
    script = """CREATE TABLE weather AS SELECT range AS id, range - 5 AS celsius, '0' || (1000 + range) AS postcode,
    '0' || (range % 9 + 1) || '/02/2025' AS noted FROM range(30)"""
    prompt = prompt_of(make_db("weather.duckdb", script))
    assert "-5 to 24" in prompt
    assert "placeholder" not in prompt
    assert "numbers as text" not in prompt
    assert "either %d/%m/%Y or %m/%d/%Y" in prompt


def test_a_rare_value_of_a_table_larger_than_its_sample_is_listed(any_server):
    rows = "generate_series(1, 30000) AS s(seq)" if any_server.engine == "postgresql" else "seq_1_to_30000"
    url = on_server(
        any_server,
        "CREATE TABLE jobs (id INTEGER PRIMARY KEY, state VARCHAR(9));"
        f"INSERT INTO jobs SELECT seq, CASE WHEN seq = 29999 THEN 'lost' ELSE 'done' END FROM {rows}",
    )
    assert Text2SQL(url, ScriptedModel()).learn().unread == []
    prompt = prompt_of(url)
    assert "30,000 rows" in prompt
    assert "values: 'done', 'lost'" in prompt


def test_it_is_the_same_on_every_run(monkeypatch):
    db = make_db("big.duckdb", "CREATE TABLE t AS SELECT range AS id, 'v' || hash(range) % 500 AS v FROM range(90000)")
    first = prompt_of(db)
    monkeypatch.setenv("TEXT2SQL_HOME", "elsewhere")
    assert prompt_of(db) == first


def test_after_learn_a_question_reads_next_to_nothing(queries):
    db = make_db("club.duckdb", UNTIDY)
    Text2SQL(db, ScriptedModel()).learn()
    queries.clear()
    sql = "SELECT count(*) FROM members m JOIN visits v ON v.member_id = m.id WHERE tier = 'Silver'"
    assert Text2SQL(db, ScriptedModel(sql), plan="fixed").ask("Visits by silver members?").rows == [(16,)]
    assert len([one for one in queries if one != sql]) <= 5


def test_only_a_changed_table_is_read_again(postgres):
    url = on_server(postgres, "CREATE TABLE a (v TEXT); CREATE TABLE b (v TEXT)")
    name = url.rpartition("/")[2]

    def insert(table, value):
        postgres.run(f"INSERT INTO {table} VALUES ('{value}'); SELECT pg_stat_force_next_flush()", name)

    insert("a", "first")
    insert("b", "first")
    assert [Text2SQL(url, ScriptedModel()).learn().read for _ in range(2)] == [2, 0]
    insert("b", "second")
    assert Text2SQL(url, ScriptedModel()).learn().read == 1
    assert "'second'" in prompt_of(url)


def test_a_changed_file_is_read_again(shop):
    assert "'Bergen'" not in prompt_of(shop)
    with closing(sqlite3.connect(shop)) as connection, connection:
        connection.execute("UPDATE orders SET city = 'Bergen' WHERE id = 3")
    assert "'Bergen'" in prompt_of(shop)


def test_a_damaged_profile_is_made_again(shop, home):
    first = prompt_of(shop)
    (stored,) = (home / "cache" / "profiles").iterdir()
    stored.write_bytes(b"not a database" * 100)
    assert prompt_of(shop) == first


def test_an_engine_that_bills_is_profiled_only_by_learn(shop, monkeypatch):
    monkeypatch.setattr(Database, "is_billed", True)
    assert "3 rows" not in prompt_of(shop)
    Text2SQL(shop, ScriptedModel()).learn()
    assert "3 rows" in prompt_of(shop)


def test_what_is_hidden_is_in_no_fact():
    db = make_db("club.duckdb", UNTIDY)
    assert "'Gold'" in prompt_of(db)
    namespace(db, hide=["*.tier", "*.deleted_at", "members_old"])
    prompt = prompt_of()
    assert "60 rows" in prompt
    assert not re.search("tier|Gold|deleted|members_old", prompt)


def test_without_share_values_no_fact_quotes_a_cell():
    namespace(make_db("club.duckdb", UNTIDY), share_values=False)
    prompt = prompt_of()
    assert "dates as text in %d/%m/%Y" in prompt
    assert not re.search(r"Gold|android|north|9999|2025-01-13|21 to 79", prompt)


def test_a_small_model_is_spared_the_facts(shop):
    assert "3 rows" not in prompt_of(shop, profile="small")


def test_a_note_can_silence_the_facts_of_a_column(shop):
    write("notes.yml", "tables: {orders: {columns: {total: {description: In euros., facts: false}}}}")
    namespace(shop, notes="notes.yml")
    assert lines_about(prompt_of(), "orders.total").endswith("-- In euros.")


def test_the_answer_lists_the_facts_about_what_its_query_reads(shop):
    answer = Text2SQL(shop, ScriptedModel("SELECT sum(total) FROM orders"), plan="fixed").ask("Revenue?")
    assert {(one["source"], one["about"]) for one in answer.to_dict()["drew_on"]} == {
        ("profile", "orders"),
        ("profile", "orders.total"),
    }


def test_learn_says_what_it_found_and_drafts_notes_that_load():
    db = make_db("club.duckdb", UNTIDY)
    done = cli("learn", "--db", db, "--out", "notes.yml")
    assert "members.age: -1 in 10% of rows" in done.stdout
    namespace(db, notes="notes.yml")
    assert "one row per id" in prompt_of()
    edited = write("notes.yml", "rules: [Mine.]")
    assert cli_json("learn", "--out", "notes.yml")["draft"] is None
    assert edited.read_text() == "rules: [Mine.]"


def test_a_models_descriptions_are_marked_as_drafts(shop, server):
    server.replies = ['{"description": "Things.", "columns": {"name": "Who: \\"it\\" is.", "nothing": "?"}}']
    cli("learn", "--db", shop, "--out", "notes.yml", *server.flags)
    namespace(shop, notes="notes.yml")
    assert '(draft) Who: "it" is.' in lines_about(prompt_of(), "customers.name")
