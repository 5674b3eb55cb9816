"""Doubts about queries that run: what raises them, and what the model can do about them."""

import inspect
import json
import logging
import re
import time

import pytest
from conftest import cli, fenced, make_db, namespace, nodes_of, on_server, until, write

from text2sql import Text2SQL
from text2sql.db.connect import open_database
from text2sql.db.database import Database
from text2sql.errors import QueryTimeout
from text2sql.sql.rules import NEED_JUDGEMENT, load_rules
from text2sql.testing import ScriptedModel

DATA = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT);
INSERT INTO customers VALUES (1, 'Ada'), (2, 'Bo');
CREATE TABLE orders (
  id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers(id), city TEXT, total DOUBLE, note TEXT,
  placed_at DATE, billing_city TEXT, shipping_city TEXT
);
INSERT INTO orders SELECT i, nullif(i % 3, 0), ['Lyon', 'Oslo'][i % 2 + 1], 4 + i, CASE WHEN i % 2 = 0 THEN 'ok' END,
  DATE '2024-06-01' + i::INT, ['Lyon', 'Oslo'][i % 2 + 1], ['Oslo', 'Lyon'][i % 2 + 1] FROM range(214) AS t(i);
CREATE TABLE films AS FROM (VALUES ('Up', 'Children'), ('Dune', 'Sci-Fi')) AS t(title, genre);
CREATE TABLE members AS SELECT i AS id, CASE WHEN i > 7 THEN DATE '2024-12-30' END AS deleted_at FROM range(10) AS t(i);
CREATE TABLE reviews AS SELECT i AS id, [-1, 3, 4, 5][i % 4 + 1] AS rating FROM range(12) AS t(i);
CREATE TABLE invoices AS SELECT i AS id, 900 * (i + 1) AS cents FROM range(12) AS t(i);
CREATE TABLE riders AS SELECT i AS id, ['staff', 'public'][i % 2 + 1] AS kind FROM range(6) AS t(i);
CREATE TABLE stock AS SELECT i % 2 AS item_id, DATE '2024-12-25' + (i // 2)::INT AS day, 5 AS units
  FROM range(12) AS t(i);
CREATE TABLE tickets AS SELECT i AS id, ['open', 'closed', 'Closed', NULL][i % 4 + 1] AS state FROM range(12) AS t(i);
CREATE TABLE signups AS SELECT i AS id, DATE '2024-06-25' + (i // 2)::INT AS day FROM range(136) AS t(i);
CREATE TABLE visits AS SELECT least(i, 17) AS visit_id FROM range(20) AS t(i);
"""
LOG = ";".join(f"SELECT {item} FROM riders WHERE kind <> 'staff'" for item in ("id", "count(*)", "max(id)"))
PLACED = "SELECT count(*) FROM orders WHERE placed_at"
ON_MEMBERS = "SELECT count(*) FROM members"
CURRENT_MEMBERS = "SELECT count(*) FROM members WHERE deleted_at IS NULL"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("doubts")
    with open_database(path := make_db(folder / "data.duckdb", DATA)).kept_open():  # Opening it takes a while.
        yield {"db": path, "query_log": write(folder / "log.sql", LOG)}


def ask(files, *replies, question="How many?", evidence="", plan="reflection", profile=None):
    model = ScriptedModel(*replies, profile=profile)
    answer = Text2SQL(model=model, plan=plan, **files).ask(question, evidence=evidence, today="2025-06-30")
    return answer, model


def found_in(files, sql, **asked):
    answer, _ = ask(files, fenced(sql), plan="fixed", **asked)
    assert answer.status == "answered", answer.error
    return {finding.rule: finding.message for finding in answer.attempts[-1].findings}


def review(**fields):
    return json.dumps({"dismissed": [], "sql": "", "probes": [], "strategy": "", "keywords": ""} | fields)


@pytest.mark.parametrize("name", [name for name in NEED_JUDGEMENT if name != "partial_period"])
def test_a_doubt_does_what_its_docstring_shows(files, name):
    text = inspect.getmodule(load_rules().findings[name]).__doc__
    before, after = re.search(r"Before: (.*)\nAfter:  (.*)", text).groups()
    question, evidence = (re.search(rf'{lead} "(.*?)"', text) for lead in ("For", "With the evidence"))
    asked = {"question": question[1] if question else "Which?", "evidence": evidence[1] if evidence else ""}
    assert name in found_in(files, before, **asked)
    assert name not in found_in(files, after, **asked)


@pytest.mark.parametrize(
    ("sql", "question", "words"),
    [
        ("SELECT count(*) FROM riders", "How many?", "reads 6 rows, and 3 of them fail"),
        ("SELECT count(*) FROM riders WHERE kind = 'staff'", "How many ride?", "3 rows, and 3 of them fail"),
        ("SELECT count(*) FROM orders WHERE year(placed_at) = 2024", "In 2024?", "runs from 2024-06-01 to 2024-12-31"),
        ("SELECT strftime(day, '%Y-%m'), count(*) FROM signups GROUP BY 1", "By month?", "all of 2024-06: day runs"),
        ("SELECT date_trunc('month', day) m, count(*) FROM signups GROUP BY m", "By month?", "all of 2024-06: day"),
        ("SELECT sum(units) FROM stock", "How much is in stock?", "over every day"),
        ("SELECT count(*) FROM visits", "How many?", "20 rows for 18 values of visit_id"),
        ("SELECT count(*) FROM orders", "How many orders came from Oslo?", "'Oslo', a value of orders."),
        ("SELECT count(*) FROM orders", "How many orders are above 75?", "the number 75"),
        ("SELECT id FROM orders ORDER BY note NULLS FIRST LIMIT 1", "Which?", "first row has NULL"),
        ("SELECT sum(customer_id) / count(*) FROM orders", "What mean?", "NULL in 34% of rows"),
        ("SELECT max(total) FROM orders WHERE total < 0", "Which?", "no row has total < 0"),
        ("SELECT id FROM orders WHERE city <> 'Lyon' OR city <> 'Oslo'", "Which?", "removes no row"),
        (
            "SELECT state, count(*) FROM tickets GROUP BY 1 ORDER BY 1",
            "Which?",
            "'Closed' and 'closed' are counted",
        ),
        ("SELECT count(*) FROM tickets WHERE state NOT IN ('open')", "Which?", "missing in 25% of rows"),
        (f"{PLACED} >= '2024-12-01' AND placed_at < '2025-01-01'", "Last year?", "2024-01-01 to 2024-12-31, but"),
        (f"{PLACED}::TEXT LIKE '2024-09%'", "In July 2024?", "but the query has 2024-09%"),
        (f"{PLACED} >= current_date - 900", "In July 2024?", 'names the period "July 2024"'),
    ],
)
def test_a_doubt_has_its_evidence(files, sql, question, words):
    assert words in " ".join(found_in(files, sql, question=question).values())


@pytest.mark.parametrize(
    ("sql", "question"),
    [
        ("SELECT count(*) FROM riders WHERE kind = 'staff'", "How many riders are staff?"),
        ("SELECT count(*) FROM orders WHERE month(placed_at) = 7 AND year(placed_at) = 2024", "In July 2024?"),
        (f"{PLACED} BETWEEN '2024-07-01' AND '2024-07-31'", "In July 2024?"),
        (f"{PLACED} < '2024-08-01'", "How many had we had by the end of July 2024?"),
        (f"{PLACED} >= '2024-07-01' AND placed_at < '2024-10-01'", "In July 2024, August 2024 or September 2024?"),
        ("SELECT count(*) FROM tickets WHERE state = 'closed' OR state = 'Closed'", "How many?"),
        ("SELECT kind, count(*) FROM riders GROUP BY kind", "Riders by kind?"),
        ("SELECT count(*) FROM invoices WHERE cents > 5000", "How many invoices are over 50 dollars?"),
        ("SELECT count(*) FROM orders WHERE total <= 100", "How many orders are not over 100?"),
        ("SELECT sum(units) FROM stock WHERE day = '2024-12-30'", "How much is in stock?"),
    ],
)
def test_a_query_that_fits_its_question_draws_none(files, sql, question):
    assert found_in(files, sql, question=question) == {}


def test_a_note_that_calls_for_a_filter_is_held_against_the_query(shop):
    namespace(shop, notes=str(write("notes.yml", "rules: [Leave out orders whose note is set., Totals are in euros.]")))
    assert "does not use note" in found_in({}, "SELECT count(*) FROM orders")["ignored_definition"]
    assert found_in({}, "SELECT count(*) FROM orders WHERE note IS NULL") == {}


def test_a_verified_query_warns_of_a_period_that_the_data_lacks(files):
    agent = Text2SQL(model=ScriptedModel(), **files)
    agent.learn()
    agent.save_example("Orders in July 2024", f"{PLACED} >= '2024-07-01' AND placed_at < '2024-08-01'")
    covered, lacking = (agent.ask(f"Orders in {month} 2024") for month in ("August", "March"))
    assert (covered.rows, covered.confidence, lacking.rows, lacking.confidence) == ([(31,)], "high", [(0,)], "medium")
    assert "does not cover" in lacking.warnings[0]


def test_the_model_corrects_the_query(files):
    answer, model = ask(files, fenced(ON_MEMBERS), review(sql=CURRENT_MEMBERS))
    assert "Doubt 1: members still holds its deleted rows" in model.prompts[1]
    assert (answer.rows, answer.usage.calls, answer.warnings, answer.confidence) == ([(8,)], 2, [], "high")


@pytest.mark.parametrize(
    "reply",
    [
        review(dismissed=[{"doubt": 1, "reason": "All who ever joined count."}]),
        f"All who ever joined count.\n{fenced(ON_MEMBERS)}",
        "STRATEGY: success\nAll who ever joined count.",
    ],
)
def test_a_dismissed_doubt_costs_no_confidence_and_its_reason_is_shown(files, reply):
    answer, _ = ask(files, fenced(ON_MEMBERS), reply)
    assert (answer.rows, answer.warnings, answer.confidence) == ([(10,)], [], "high")
    (doubt,) = answer.to_dict()["dismissed"]
    assert (doubt["rule"], doubt["dismissal"]) == ("table_kind", "All who ever joined count.")


@pytest.mark.parametrize(
    "reply",
    [
        fenced(ON_MEMBERS),
        review(dismissed=[{"doubt": 7, "reason": "No."}]),
        "You are right, and the total is wrong.",
        f"{fenced(ON_MEMBERS)}\nASK: Which members?\nOPTION: All who ever joined",
        '{"dismissed": [], "sql": "SELECT "id" FROM nothing',
    ],
)
def test_without_a_reason_the_doubt_stands(files, reply):
    answer, _ = ask(files, fenced(ON_MEMBERS), reply)
    assert (answer.confidence, answer.dismissed) == ("low", [])
    assert "deleted rows" in " ".join(answer.warnings)


def test_a_dismissal_holds_for_the_corrected_query(files):
    reply = review(dismissed=[{"doubt": 2, "reason": "All count."}], sql=f"{ON_MEMBERS} WHERE id > 4")
    answer, _ = ask(files, fenced(ON_MEMBERS), reply, question="How many have an id above 4?")
    assert (answer.rows, answer.usage.calls, len(answer.dismissed)) == ([(5,)], 2, 1)


def test_the_model_looks_before_it_answers(files):
    probes = ["SELECT max(deleted_at) FROM members", "DELETE FROM members"]
    answer, model = ask(files, fenced(ON_MEMBERS), review(probes=probes), review(sql=CURRENT_MEMBERS))
    assert nodes_of(answer)[3:6] == ["reflect", "probe_data", "reflect"]
    assert "2024-12-30\n(1 row)" in model.prompts[2]
    assert "It failed: Refused" in model.prompts[2]
    assert '"probes".' not in model.prompts[2]
    assert (answer.rows, answer.usage.calls) == ([(8,)], 3)


def test_after_a_failure_it_may_choose_to_look(files):
    replies = (
        "SELECT nothing FROM films",
        "STRATEGY: probing",
        '{"probes": ["FROM films"]}',
        "SELECT count(*) FROM films",
    )
    answer, model = ask(files, *replies)
    assert "Dune | Sci-Fi" in model.prompts[3]
    assert answer.rows == [(2,)]


def test_a_small_model_is_not_asked_about_what_needs_judgement(shop):
    answer, _ = ask(
        {"db": shop}, "SELECT count(*) FROM orders", question="How many orders are over 7?", profile="small"
    )
    assert (answer.usage.calls, answer.confidence) == (1, "medium")
    assert "the number 7" in answer.warnings[0]


REJOINED = "SELECT name FROM orders AS o JOIN customers AS c ON o.id = c.id ORDER BY o.id"
AS_WRITTEN = [("Acme Trading Ltd",), ("Borealis",), ("Crème Co",)]


def test_a_guess_is_proposed_to_a_capable_model(shop):
    answer, model = ask({"db": shop}, fenced(REJOINED), fenced(REJOINED))
    assert (
        "The check would write: SELECT name FROM orders AS o JOIN customers AS c ON o.customer_id" in model.prompts[1]
    )
    assert (answer.rows, answer.repairs) == (AS_WRITTEN, [])


def test_a_guess_is_applied_for_a_small_one_with_a_warning_and_the_other_reading(shop):
    answer, _ = ask({"db": shop}, fenced(REJOINED), profile="small")
    assert answer.rows[:2] == [("Acme Trading Ltd",)] * 2
    assert answer.warnings[0].startswith("A rule guessed")
    assert [(rival.sql, list(rival.result.rows)) for rival in answer.rivals] == [(REJOINED, AS_WRITTEN)]


def test_a_doubt_that_quotes_values_costs_no_call_if_they_are_withheld(shop):
    namespace(shop, share_values=False)
    answer, _ = ask({}, fenced("SELECT id FROM customers WHERE name = 'Acme'"))
    assert (answer.usage.calls, answer.confidence) == (1, "low")


@pytest.mark.parametrize(
    "sql", ["SELECT sum(city = 'lyon') / count(*) FROM orders", "SELECT id, count(*) FROM orders WHERE city = 'lyon'"]
)
def test_a_mended_value_reaches_no_prompt_if_values_are_withheld(any_shop, sql):
    namespace(any_shop, share_values=False)
    _, model = ask({}, lambda _: fenced(sql))
    assert "Lyon" not in "".join(model.prompts)


def test_structured_output_is_used_until_the_server_turns_it_down(files, server):
    refusal = 400, {"error": {"message": "response_format is not supported"}}, {}
    server.replies = [ON_MEMBERS, refusal, review(dismissed=[{"doubt": 1, "reason": "All count."}])]
    done = cli("ask", "How many?", "--db", files["db"], *server.flags)
    assert ["response_format" in request for request in server.requests] == [False, True, False]
    assert server.requests[1]["response_format"]["json_schema"]["strict"]
    assert "The model kept it: All count." in " ".join(done.stdout.split())


def test_the_judge_sees_where_the_candidates_differ(shop):
    write("agent.yml", "two: [schema_linking, {parallel: [generate_sql, generate_sql]}, selection]")
    first, second = "SELECT o.id FROM orders o WHERE o.total > 9", "SELECT id FROM orders WHERE total < 11"
    answer, model = ask({"db": shop}, first, second, '{"reason": "It is 1 too.", "candidate": 2}', plan="two")
    assert "It differs in: WHERE orders.total > 9\nOnly it has these rows:\nid\n2\n" in model.prompts[2]
    assert answer.sql == second


INFLATED = "SELECT sum(c.id) FROM customers AS c JOIN orders AS o ON o.customer_id = c.id WHERE city = 'lyon'"


def test_a_slow_check_is_reported_and_not_tried_again(shop, monkeypatch):
    agent = Text2SQL(shop, ScriptedModel(lambda _: INFLATED), plan="fixed")
    agent.learn()
    looks, query = [], Database.query

    def slowly(db, sql, *rest):
        if sql != INFLATED:
            looks.append(sql)
            raise QueryTimeout("The query was stopped.")
        return query(db, sql, *rest)

    monkeypatch.setattr(Database, "query", slowly)
    first = agent.ask("How much?")
    said = " ".join(first.warnings)
    assert "may be inflated" in said
    assert "A sample of orders.city has 'Lyon', and no 'lyon'" in said
    assert re.search("Not checked, because it takes too long on this data: value_spelling.*fan_out", said)
    assert "only drop rows" not in said
    looks.clear()
    assert (agent.ask("How much?").warnings, looks) == (first.warnings, [])


def test_a_rule_that_raises_is_logged_and_reported_and_stops_no_other(shop, monkeypatch, caplog):
    monkeypatch.setitem(load_rules((), ()).repairs, "table_name", lambda query: 1 / 0)
    with caplog.at_level(logging.WARNING):
        answer, _ = ask({"db": shop}, "SELECT count(*) FROM orders WHERE city = 'lyon'")
    assert (answer.rows, answer.confidence) == ([(2,)], "medium")
    assert answer.warnings == ["Not checked, because it failed on this query: table_name."]
    assert "ZeroDivisionError" in caplog.text


def test_what_was_not_checked_never_has_high_confidence(files):
    model = ScriptedModel(lambda _: CURRENT_MEMBERS)
    assert Text2SQL(files["db"], model, plan="fixed").ask("How many?").confidence == "high"
    assert Text2SQL(files["db"], model, plan="baseline").ask("How many?").confidence == "medium"
    answer, _ = ask(files, "PIVOT films ON genre USING count(*)")
    assert (answer.confidence, answer.warnings) == ("medium", ["Not checked: the query could not be analysed."])


def test_a_value_that_is_added_to_a_server_is_seen(postgres):
    url = on_server(postgres)
    model = ScriptedModel(lambda _: "SELECT count(*) FROM orders WHERE city = 'bergen'")
    agent = Text2SQL(url, model, plan="fixed")
    assert agent.ask("How many orders came from bergen?").rows == [(0,)]
    postgres.run("INSERT INTO orders VALUES (4, 1, 'Bergen', 1, NULL)", url.rpartition("/")[2])
    until(lambda: time.sleep(0.3) or agent.ask("How many orders came from bergen?").rows == [(1,)], 20)
    assert "orders.city = 'Bergen'" in model.prompts[-1]


FAULTY = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, city TEXT, country TEXT);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers(id), status TEXT, at TEXT);
INSERT INTO customers VALUES (1, 'Lyon', 'FR'), (2, 'Oslo', 'NO'), (3, 'Lyon', 'FR'), (4, 'Rome', 'IT');
INSERT INTO orders VALUES (1, 1, 'paid', '2024-01-01 10:00:01.750'), (2, 1, 'paid', '2024-01-01 10:00:01.250'),
  (3, 2, 'paid', '2024-01-01 10:00:00'), (4, 2, 'sent', '2024-01-01 10:00:00');
"""


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        ("SELECT count(*) FROM customers WHERE status = 'paid' OR city = 'Lyon'", [(3,)]),
        ("SELECT count(*) FROM orders WHERE strftime('%f', at) > 1.5", [(1,)]),
        ("SELECT count(*) FROM customers WHERE contry = 'FR'", [(2,)]),
        ("SELECT count(*) FROM customers WHERE county = 'FR'", None),
        ("SELECT count(*) FROM customers WHERE id > 1 AND city = 'Lyon' OR id = 1)", None),
        ("SELECT status, count(*) FROM customers GROUP BY status", None),
        ("SELECT count(*) FROM customers WHERE status <> 'paid'", None),
        ('SELECT sum("amount") FROM orders', None),
    ],
)
def test_a_faulty_query_keeps_its_meaning_or_fails(sql, rows):
    answer, _ = ask({"db": make_db("faulty.db", FAULTY)}, fenced(sql), plan="fixed")
    assert (answer.status, answer.rows) == (("answered", rows) if rows else ("failed", []))


def test_a_word_with_a_prefix_is_no_misspelling():
    found = found_in({"db": make_db("faulty.db", FAULTY)}, "SELECT count(*) FROM orders WHERE status = 'unpaid'")
    assert "unknown_value" not in found
    assert found["absent_value"].endswith("Its values are 'paid', 'sent'. If none means the same, the query is right.")
