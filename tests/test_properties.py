"""Seeded. FUZZ=20000 runs that many random examples of each instead."""

import datetime as dt
import json
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest
import yaml
from conftest import ROOT, SHOP, cases, make_db
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from text2sql import ConfigError, Text2SQL
from text2sql.agents.written import written_call
from text2sql.config.file import read_config
from text2sql.dates.calendar import Calendar
from text2sql.dates.reader import read_dates
from text2sql.db.connect import open_database
from text2sql.db.result import Result
from text2sql.errors import ModelError, QueryError
from text2sql.plans.check import check_all
from text2sql.run.attempt import Attempt
from text2sql.run.journal import apply_changes, changes_between
from text2sql.run.request import Task
from text2sql.run.state import Failure, Part, State
from text2sql.sql.extract import extract_sql
from text2sql.sql.guard import guard
from text2sql.testing import ScriptedModel

quick = settings(deadline=5000, suppress_health_check=list(HealthCheck))


def spliced(texts, glue=" "):
    """Two real samples, cut and joined, with words of the others put in."""
    split = [text.split(glue) for text in texts]
    words = st.sampled_from(sorted({word for one in split for word in one}))

    @st.composite
    def make(draw):
        first, second = draw(st.sampled_from(split)), draw(st.sampled_from(split))
        head, tail = first[: draw(st.integers(0, len(first)))], second[draw(st.integers(0, len(second))) :]
        return glue.join([*head, *draw(st.lists(words, max_size=2)), *tail])

    return make()


def texts_in(name, key):
    found = [one.values[0] for one in cases(name)]
    return [one if isinstance(one, str) else one[key] for one in found if isinstance(one, str) or key in one]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


WRITES = texts_in("refusals", "sql")
WRAPPERS = [
    "{}",
    "{};",
    "WITH w AS ({}) SELECT * FROM w",
    "WITH w AS (SELECT 1) {}",
    "SELECT 1; {}",
    "SELECT 1 --\r{}",
    "SELECT '\\'; {} --'",
    "/* /* */ {} -- */ SELECT 1",
    "SELECT 1 AS [a]]; {} --]",
    "SELECT * FROM ({})",
]


@quick
@given(st.sampled_from(WRAPPERS), st.sampled_from(WRITES) | spliced([*WRITES, "SELECT id FROM orders WHERE id > 1"]))
def test_what_the_guard_lets_through_changes_nothing(wrapper, statement):
    """On a connection that may write, and that runs stacked statements."""
    sql = wrapper.replace("{}", statement)
    with suppress(QueryError), closing(sqlite3.connect(":memory:")) as connection:
        guard(sql, "sqlite")
        connection.executescript(SHOP)
        before = connection.serialize(), sorted(Path().iterdir())
        with suppress(sqlite3.Error):
            connection.executescript(sql)
        assert (connection.serialize(), sorted(Path().iterdir())) == before


@st.composite
def faulty_queries(draw):
    def one(*options):
        return draw(st.sampled_from(options))

    column = ("city", "o.city", "c.city", "name", "o.name", "nmae", "id", "total", '"total"', "count(*)", "sum(total)")
    tables = (
        "orders",
        "orders o",
        "order o",
        "customers c",
        "orders o JOIN customers c",
        "orders o JOIN customers c ON o.id = c.id",
        "orders o JOIN customers c ON o.customer_id = c.id",
    )
    tests = (
        "city = 'lyon'",
        "name = 'Lyon'",
        "name = 'creme co'",
        "count(*) > 1",
        "total > 5",
        "id = 1",
        "city ILIKE 'l%'",
    )
    where = one("", f" WHERE {one(*tests)}", f" WHERE {one(*tests)} {one('AND', 'OR')} {one(*tests)}")
    return (
        f"SELECT {one(*column)}, {one(*column)} FROM {one(*tables)}{where}{one('', ' GROUP BY city', ' ORDER BY name')}"
    )


@pytest.fixture(scope="module")
def checker(folder):
    return Text2SQL(make_db(folder / "shop.db", SHOP)).check


@quick
@given(faulty_queries())
def test_repair_is_idempotent_and_leaves_a_sound_query_alone(checker, sql):
    once = checker(sql)
    assert checker(once.sql).sql == once.sql
    assert once.sql == sql or once.repairs


NODES = st.sampled_from(
    ["generate_sql", "reasoning", "execute_sql", "reflect", "selection", "schema_linking", "ensemble"]
)
STEPS = st.lists(
    st.recursive(NODES, lambda inner: st.builds(dict, parallel=st.lists(inner, min_size=1, max_size=3)), max_leaves=4),
    min_size=1,
    max_size=4,
)
REPLIES = [
    "SELECT count(*) FROM orders",
    "SELECT weight{} FROM orders",
    "SELECT {} FROM orders WHERE id > 9",
    "DROP TABLE orders",
    "Sorry",
    "STRATEGY: reasoning",
    "STRATEGY: schema_linking",
    "ACTION: run_query SELECT {}",
    "-- unanswerable: no",
    None,
]


@settings(quick, max_examples=settings().max_examples // 4)
@given(STEPS, STEPS, st.lists(st.sampled_from(REPLIES), min_size=1, max_size=5), st.integers(0, 8))
def test_any_valid_plan_ends_within_its_budget(shop, steps, strategy, replies, budget):
    def reply(_):
        line = replies[len(model.requests) % len(replies)]
        return line.format(len(model.requests)) if line else ModelError("down")

    config = {"own": ["schema_linking", "generate_sql", *steps], "budget": {"max_calls": budget}}
    config["reflection_nodes"] = dict.fromkeys(["simple_regenerate", "reasoning"], strategy)
    Path("agent.yml").write_text(json.dumps(config), encoding="utf-8")
    answer = Text2SQL(shop, model := ScriptedModel(reply), plan="own").ask("How many?")
    assert answer.usage.calls == len(model.requests) <= budget
    assert " raised " not in f"{answer.error} {answer.warnings}"
    assert not any("not saved" in warning for warning in answer.warnings)


SCALARS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(allow_nan=False),
    st.text(),
    st.binary(),
    st.decimals(allow_nan=False),
    st.dates(),
    st.times(),
    st.datetimes(timezones=st.sampled_from([None, dt.UTC])),
    st.timedeltas(),
    st.uuids(),
)
CELLS = st.recursive(
    SCALARS,
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.tuples(inner)
        | st.dictionaries(st.text(max_size=5) | st.integers(), inner, max_size=2)
    ),
    max_leaves=4,
)
RESULTS = st.builds(
    Result,
    columns=st.tuples(st.text(), st.text()),
    rows=st.lists(st.tuples(CELLS, CELLS), max_size=2),
    truncated=st.booleans(),
)
ATTEMPTS = st.builds(
    Attempt, sql=st.text(), result=st.none() | RESULTS, error=st.none() | st.text(), rejected=st.booleans()
)


@quick
@given(ATTEMPTS, ATTEMPTS, st.text())
def test_saved_state_loads_back_equal(old, new, text):
    before = State(task=Task(question="?", today=dt.date(2026, 1, 1)), attempts=(old,))
    after = (
        before.with_attempt(new)
        .with_note(text)
        .replace(votes=((new, old),), parts=(Part(question=text, answer=new),), failure=Failure(message=text))
    )
    loaded = apply_changes(before, json.loads(json.dumps(changes_between(before, after), allow_nan=False)))
    assert (loaded, loaded.attempts[0] is old) == (after, True)


@quick
@given(spliced(texts_in("replies", "reply")) | st.text())
def test_reading_a_reply_never_crashes(shop_db, reply):
    assert isinstance(extract_sql(reply, shop_db.catalog), str | None)
    assert (call := written_call(reply)) is None or call.name is not None


@quick
@given(
    spliced(list(yaml.safe_load((ROOT / "tests/cases/dates.yml").read_text(encoding="utf-8")))) | st.text(), st.dates()
)
def test_reading_dates_never_crashes(text, today):
    for one in read_dates(text, today, Calendar()).ranges:
        assert not (one.start and one.end) or one.start < one.end


CONFIGS = [path.read_text(encoding="utf-8") for path in sorted((ROOT / "workflows").rglob("*.yml"))]
KEYS = st.sampled_from(
    """agent agents runs service models namespace nodes workflow plan steps parallel config target budget
    reflection_nodes reflect part tools skills uri model own version benchmark""".split()
)
TREES = st.recursive(
    KEYS | NODES | st.none() | st.integers() | st.booleans(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@quick
@given(spliced(CONFIGS, "\n") | spliced(CONFIGS) | TREES.map(json.dumps) | st.text())
def test_loading_a_plan_never_crashes(text):
    (path := Path("agent.yml")).write_text(text, encoding="utf-8")
    try:
        assert check_all(read_config(path))
    except ConfigError as error:
        assert str(error)


@settings(quick, max_examples=settings().max_examples // 15)
@given(
    st.lists(
        st.sampled_from(
            ["a", "b c", "1", "1,5", "2.5", "2024-01-31", "", '"', ",", ";", "\t", "\n", "\n", "\r\n", "é"]
        ),
        max_size=25,
    )
)
def test_reading_a_data_file_never_crashes(tmp_path_factory, pieces):
    (path := tmp_path_factory.mktemp("csv") / "rows.csv").write_text("".join(pieces), encoding="utf-8", newline="")
    try:
        assert open_database(path).query("SELECT * FROM rows").columns
    except ConfigError as error:
        assert "rows.csv" in str(error)
