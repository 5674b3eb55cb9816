import inspect
import re

import pytest
from conftest import ROOT, cases, cli, cli_json, fenced, make_db
from hypothesis import given
from hypothesis import strategies as st

from text2sql import Text2SQL
from text2sql.db.result import to_json
from text2sql.knowledge.probe import DatabaseProbe
from text2sql.sql.mend import mend
from text2sql.sql.rules import NEED_JUDGEMENT, load_rules
from text2sql.testing import ScriptedModel

STORE = (ROOT / "tests" / "cases" / "store.sql").read_text(encoding="utf-8")


ENGINES = ("sqlite", "duckdb")
RULES = load_rules()


@pytest.fixture(scope="module")
def stores(tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    agents = {name: Text2SQL(make_db(folder / f"store.{name}", STORE), ScriptedModel()) for name in ENGINES}
    with agents["duckdb"].view.kept_open():
        yield agents


def with_guesses(agent, sql):
    return mend(sql, DatabaseProbe(agent.view), may_guess=True)


def on_engines(name):
    return [
        pytest.param(engine, case.values[0], id=f"{case.id} on {engine}")
        for case in cases(name)
        for engine in case.values[0][3:] or ENGINES
    ]


@pytest.mark.parametrize(("engine", "case"), on_engines("repairs"))
def test_a_fault_is_mended_once(stores, engine, case):
    agent, (rule, sql, rows, *_) = stores[engine], case
    checked = with_guesses(agent, sql)
    assert rule in [repair.rule for repair in checked.repairs], checked
    assert [list(map(to_json, row)) for row in agent.sql(checked.sql).rows] == rows, checked.sql
    assert (checked.repairs[0].before, checked.repairs[-1].after) == (sql, checked.sql)
    assert not with_guesses(agent, checked.sql).repairs
    unguessed = agent.check(sql)
    assert not any(repair.is_guess for repair in unguessed.repairs)
    assert checked.sql in (unguessed.sql, *unguessed.readings)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("sql", cases("unmended"))
def test_what_was_asked_is_never_changed(stores, engine, sql):
    checked = with_guesses(stores[engine], sql)
    assert (checked.sql, checked.repairs) == (sql, ())


@pytest.mark.parametrize(("engine", "case"), on_engines("findings"))
def test_findings(stores, engine, case):
    agent, (rule, sql, words, *_) = stores[engine], case
    checked = agent.check(sql)
    found = {finding.rule: finding.message for finding in checked.findings}
    assert checked.sql == sql
    assert words in found[rule] if rule else found.keys() <= {"lossy_join"}  # One order has no customer.


PIECES = st.sampled_from([sql for _, sql, *_ in (case.values[0] for case in cases("repairs") + cases("findings"))])


@given(first=PIECES, second=PIECES, cut=st.integers(1, 12), rest=st.integers(1, 12))
def test_spliced_queries_never_raise_and_mending_is_idempotent(stores, first, second, cut, rest):
    checked = stores["sqlite"].check(" ".join(first.split()[:cut] + second.split()[rest:]))
    assert stores["sqlite"].check(checked.sql).sql == checked.sql


def test_the_command(shop):
    mended = cli_json("check", "SELECT nme FROM customers WHERE id = 1 AND id = 2", "--db", shop)
    assert mended["sql"] == "SELECT name FROM customers WHERE id = 1 AND id = 2"
    found = [(one["rule"], one["repaired"]) for one in mended["findings"]]
    assert found == [("misspelt_column", True), ("contradiction", False), ("empty_result", False)]
    assert cli_json("check", "DROP TABLE orders", "--db", shop, code=1)["findings"][0]["rule"] == "refused"
    shown = cli("check", "SELECT id FROM orders JOIN customers c ON c.id = customer_id", "--db", shop).stdout
    assert "Reading 2" in shown


def test_an_answer_shows_its_repairs_and_costs_one_call(any_shop):
    written = "SELECT name FROM orders WHERE city = 'oslo'"
    answer = Text2SQL(any_shop, ScriptedModel(fenced(written))).ask("Who ordered from Oslo?")
    assert (answer.rows, answer.usage.calls, answer.confidence) == ([("Borealis",)], 1, "high")
    first, last = answer.to_dict()["repairs"]
    assert (first["rule"], first["before"], last["after"]) == ("missing_join", written, answer.sql)


@pytest.mark.parametrize("setting", ["check", "repair"])
def test_mending_can_be_switched_off(shop, setting):
    nodes = {"execute_sql": {setting: False}}
    answer = Text2SQL(shop, ScriptedModel(fenced("SELECT totl FROM orders")), plan="fixed", nodes=nodes).ask("Totals?")
    assert (answer.status, bool(answer.warnings)) == ("failed", setting == "repair")


def test_a_users_own_query_is_run_as_written(shop):
    answer = Text2SQL(shop).sql("SELECT id FROM orders WHERE city = 'lyon'")
    assert (answer.rows, answer.repairs, answer.confidence) == ([], [], None)
    assert "'Lyon'" in answer.warnings[0]


def test_a_finding_reaches_the_model_and_stays_as_a_warning(shop):
    inflated = "SELECT count(c.id) FROM customers c JOIN orders o ON o.customer_id = c.id WHERE total > 1"
    model = ScriptedModel(fenced(inflated), fenced(inflated))
    answer = Text2SQL(shop, model).ask("How many customers ordered?")
    assert "is inflated" in model.requests[1].text
    assert (answer.usage.calls, answer.confidence) == (2, "low")
    assert "is inflated" in answer.warnings[0]


def test_an_empty_result_costs_a_small_model_no_call(shop):
    model = ScriptedModel(fenced("SELECT id FROM orders WHERE city = 'Rome'"), profile="small")
    answer = Text2SQL(shop, model).ask("Orders in Rome?")
    assert (answer.status, answer.rows, answer.usage.calls) == ("answered", [], 1)
    assert answer.warnings[0] == "The result is empty: no row has city = 'Rome'."


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT u.name, p.bio FROM users u JOIN profiles p ON p.id = u.id",
        "SELECT count(*) FROM posts WHERE status = 'pending'",
    ],
)
def test_a_query_that_may_be_meant_as_it_stands_is_left(sql):
    script = """
        CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT); INSERT INTO users VALUES (1, 'a'), (2, 'b');
        CREATE TABLE profiles (id INTEGER PRIMARY KEY, bio TEXT); INSERT INTO profiles VALUES (1, 'A'), (2, 'B');
        CREATE TABLE posts (author INT REFERENCES users, about INT REFERENCES profiles, status TEXT, fee_status TEXT);
        INSERT INTO posts VALUES (1, 1, 'sent', 'pending'), (1, 1, 'read', 'paid');
    """
    assert Text2SQL(make_db("blog.db", script)).check(sql).repairs == ()


def shown_by(rule):
    found = re.search(r"Before: (.*)\nAfter:  (.*)", inspect.getmodule(rule).__doc__, re.DOTALL)
    return [" ".join(query.split()) for query in found.groups()]


@pytest.mark.parametrize("name", sorted({*RULES.text_repairs, *RULES.repairs} - {"name_case"}))  # That needs a server.
def test_a_repair_does_what_its_docstring_shows(stores, name):
    before, after = shown_by((RULES.text_repairs | RULES.repairs)[name])
    checked = with_guesses(stores["sqlite"], before)
    assert ([repair.rule for repair in checked.repairs], checked.sql) == ([name], after)


@pytest.mark.parametrize("name", sorted(RULES.findings.keys() - {*NEED_JUDGEMENT, "unlike_keys", "mixed_units"}))
def test_a_finding_does_what_its_docstring_shows(stores, name):
    before, after = (stores["sqlite"].check(query).findings for query in shown_by(RULES.findings[name]))
    assert name.replace("unknown_name", "unknown_column") in [finding.rule for finding in before]
    assert after == ()
