"""What `hide` must not break, and the roundabout ways to what it hides."""

from pathlib import Path

import pytest
import yaml
from conftest import ROOT, cli, fenced, make_db, namespace, on_server, serving, write

from text2sql import Text2SQL
from text2sql.testing import ScriptedModel

VALID = yaml.safe_load((ROOT / "tests/cases/valid_under_hide.yml").read_text(encoding="utf-8"))
STAFF = """
CREATE TABLE teams (id INTEGER PRIMARY KEY, name TEXT); CREATE TABLE payroll (pay INTEGER);
CREATE TABLE staff (id INTEGER PRIMARY KEY, name VARCHAR(20), ssn TEXT, team_id INTEGER, doc TEXT);
CREATE INDEX by_name ON staff (name); CREATE VIEW names AS SELECT name FROM staff;
CREATE VIEW doubled AS SELECT id * 2 AS twice FROM staff;
INSERT INTO teams VALUES (1, 'Red'), (2, 'Blue');
INSERT INTO staff VALUES (1, 'Ada', 'S-111', 1, '{"a": 1}'), (2, 'Bob', 'S-222', 1, '{"b": 2}');
"""
TWIN = "CREATE SCHEMA hr; CREATE TABLE hr.staff (id INTEGER, ssn TEXT); INSERT INTO hr.staff VALUES (1, 'S-333');"


@pytest.mark.parametrize("engine", ["hide.db", "hide.duckdb", "postgres", "mariadb"])
def test_valid_queries_give_the_same(engine, request):
    script = STAFF + (TWIN if engine in ("hide.duckdb", "postgres") else "")
    script = script.replace("doc TEXT", "doc JSONB") if engine == "postgres" else script
    uri = make_db(engine, script) if "." in engine else on_server(request.getfixturevalue(engine), script)
    namespace(uri, hide=["staff.ssn", "payroll"])
    hiding, whole = Text2SQL(), Text2SQL(uri)
    for sql in [*VALID["everywhere"], *VALID[whole.view.dialect]]:
        wanted, got = (one.sql(sql.format(schema=whole.view.catalog.default_schema)) for one in (whole, hiding))
        assert (wanted.error, got.error) == (None, None), sql
        assert sorted(map(repr, got.rows)) == sorted(map(repr, wanted.rows)), sql
        assert [name.lower() for name in got.columns] == [name.lower() for name in wanted.columns], sql


def test_a_full_text_index_of_a_hidden_column_is_hidden():
    indexes = """
        CREATE VIRTUAL TABLE everything USING fts5(name, ssn, content='staff');
        CREATE VIRTUAL TABLE words USING fts5vocab(everything, row);
        CREATE VIRTUAL TABLE harmless USING fts5(name, content='staff');
        INSERT INTO everything(everything) VALUES ('rebuild'); INSERT INTO harmless(harmless) VALUES ('rebuild');
    """
    namespace(make_db("hr.db", STAFF + indexes), hide=["staff.ssn"])
    agent = Text2SQL()
    assert {table.name for table in agent.view.catalog} == {"teams", "payroll", "staff", "names", "doubled", "harmless"}
    assert agent.sql("SELECT name FROM harmless WHERE harmless MATCH 'ada'").rows == [("Ada",)]
    assert agent.sql("SELECT * FROM everything_data").error == "no such table: everything_data"


def test_inheritance_shows_nothing_hidden(postgres):
    heirs = "CREATE TABLE bosses (bonus INT) INHERITS (staff); INSERT INTO bosses VALUES (3, 'Cy', 'S-333', 2, '', 9);"
    url = on_server(postgres, STAFF + heirs)
    namespace(url, hide=["bosses"])
    agent = Text2SQL()
    assert agent.sql("SELECT name FROM staff ORDER BY 1").rows == [("Ada",), ("Bob",)]
    assert agent.view.catalog.table("names") is None
    namespace(url, hide=["staff"])
    assert Text2SQL().view.catalog.table("bosses") is None
    for column in ("staff.ssn", "bosses.ssn"):
        namespace(url, hide=[column])
        agent = Text2SQL()
        for sql in ("SELECT * FROM bosses", "SELECT * FROM staff", "SELECT (null::staff).*"):
            assert "ssn" not in agent.sql(sql).columns


def test_a_hidden_name_comes_back_by_no_follow_up_and_no_metric():
    namespace(make_db("hr.db", STAFF))
    before = Text2SQL().sql("SELECT name, ssn FROM staff")
    metrics = write(
        "metrics.yml",
        """
        semantic_models:
          - name: staff
            model: ref('staff')
            defaults: {agg_time_dimension: hired}
            entities: [{name: person, type: primary, expr: id}]
            dimensions:
              - {name: hired, type: time, expr: "date('2025-01-01')", type_params: {time_granularity: day}}
              - {name: code, type: categorical, expr: ssn}
            measures: [{name: known, agg: count_distinct, expr: ssn}, {name: heads, agg: sum, expr: "1"}]
        metrics:
          - {name: known_people, label: Known people, type: simple, type_params: {measure: known}}
          - {name: heads, label: Heads, type: simple, type_params: {measure: heads}}
        """,
    )
    namespace("hr.db", hide=["staff.ssn"], metrics=str(metrics))
    model = ScriptedModel(lambda _: fenced("SELECT name FROM staff"))
    agent = Text2SQL(model=model)
    answers = [
        agent.ask("And sorted?", follows=agent.saved_answer(before.run_id)),
        agent.ask("What does known people mean?"),
    ]
    answers += [
        agent.ask(question, plan="metric_to_sql") for question in ("Known people?", "Heads by code", "Who is known?")
    ]
    shown = "".join([*model.prompts, *(answer.to_json() for answer in answers)])
    assert not [word for word in ("ssn", "S-111") if word in shown]


def test_a_mended_literal_is_not_quoted_back_when_values_are_not_shared():
    namespace(make_db("hr.duckdb", STAFF), share_values=False)
    model = ScriptedModel(fenced("SELECT name + id FROM staff WHERE name = 'ada'"), lambda _: fenced("SELECT 1"))
    Text2SQL(model=model).ask("Something of ada?")
    assert len(model.prompts) > 1
    assert "Ada" not in "".join(model.prompts)


def test_serving_the_bare_file_of_a_namespace_that_hides_warns():
    namespace(make_db("hr.db", STAFF), hide=["staff.ssn"])
    with serving("--db", "hr.db"):
        assert "the namespace data hides part of it" in Path("serve.log").read_text()


def test_warnings_about_a_data_file_stay_but_quote_no_cell():
    rows = "".join(f"p{n},{n + 50},{n + 70}00\n" for n in range(1, 30))
    write("people.csv", f"name,ssn,pay\n{rows}q,unknown one,a lot\n")
    assert len(Text2SQL("people.csv").sql("SELECT 1").warnings) == 2
    namespace("people.csv", hide=["people.ssn"])
    (warning,) = Text2SQL().sql("SELECT 1").warnings
    assert "pay is kept as text" in warning
    assert "a lot" not in warning + cli("schema").stdout
