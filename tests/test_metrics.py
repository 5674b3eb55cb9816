import json
from pathlib import Path

import pytest
from conftest import ROOT, cli_json, fenced, make_db, write
from text2sql.benchmarks.benchmark import load_benchmark

from text2sql import ConfigError, Text2SQL
from text2sql.config.file import Config
from text2sql.db.compare import same_rows
from text2sql.db.connect import open_database
from text2sql.metrics.files import read_definitions
from text2sql.metrics.manifest import build_manifest
from text2sql.metrics.project import Project
from text2sql.testing import ScriptedModel

DBT, DATUS = (ROOT / "tests" / "cases" / name for name in ("dbt.yml", "datus.yml"))
SALES = """CREATE TABLE sales (id INT, sold_at TIMESTAMP, city TEXT, amount INT);
INSERT INTO sales VALUES (1, '2025-01-31 23:30:00', 'Lyon', 10), (2, '2025-02-28 08:00:00', 'Lyon', 21),
  (3, '2025-03-01 00:00:00', 'O''Hare {{ 1 / 0 }}', 5), (4, '2025-03-10 12:00:00', 'Oslo', 40),
  (5, '2025-03-11', 'Test', 3)"""


@pytest.fixture(params=["sales.db", "sales.duckdb"])
def sales(request):
    return make_db(request.param, SALES)


def ask(db, question, *replies, metrics=DBT):
    model = ScriptedModel(*map(fenced, replies))
    return Text2SQL(db, model, metrics=metrics).ask(question, today="2025-03-11"), model


def rows(answer):
    assert answer.status == "answered", answer.error
    return answer.to_dict()["rows"]


def test_dbt_metrics_need_no_call_and_no_time_spine(sales):
    expected = {
        "What was our turnover last month?": [[21]],
        "revenue by city in Q1 2025": [["Lyon", 31], ["O'Hare {{ 1 / 0 }}", 5], ["Oslo", 40]],
        "Monthly revenue in lyon": [["2025-01-01", 10], ["2025-02-01", 21]],
        "revenue by quarter": [["2025-01-01", 76]],
        "revenue by week since March": [["2025-02-24", 5], ["2025-03-10", 40]],
        "Which city had the lowest revenue?": [["O'Hare {{ 1 / 0 }}", 5]],
        "top two cities by revenue": [["Oslo", 40], ["Lyon", 31]],
        "revenue in Lyon or Oslo": [[71]],
        "revenue in O'Hare {{ 1 / 0 }}": [[5]],
        "deal size in Lyon": [[15.5]],
        "running as of 2025-03-05": [[36]],
        "growth by month since February": [["2025-02-01", 11], ["2025-03-01", 24]],
    }
    answers = {question: ask(sales, question)[0] for question in expected}
    assert {question: rows(answer) for question, answer in answers.items()} == expected
    assert all(answer.usage.calls == 0 and answer.metrics and not answer.warnings for answer in answers.values())


def test_each_kind_of_datus_metric(sales):
    expected = {"revenue": 21, "ticket": 15.8, "doubled": 163, "this months": 48, "recent": 43, "halved": 10.5}
    assert {name: rows(ask(sales, name, metrics=DATUS)[0])[0][0] for name in expected} == expected


def test_a_semantic_manifest(sales):
    built = build_manifest(read_definitions(DBT), open_database(sales).catalog, Project(DBT))
    manifest = json.loads(built.content.json())
    manifest["semantic_models"][0]["node_relation"] = {"alias": "sales", "schema_name": "warehouse"}
    write("project/target/semantic_manifest.json", json.dumps(manifest))
    assert rows(ask(sales, "revenue", metrics="project")[0]) == [[76]]


@pytest.mark.parametrize(
    "question",
    [
        "revenue except Lyon",
        "average revenue",
        "revenue > 20 by city",
        "revenue not in March",
        "revenue in Paris",
        "revenue per deal",
        "how many cities have revenue",
        "highest revenue by city",
        "revenue in January and March",
        "total deal size",
    ],
)
def test_a_word_left_over_goes_to_the_model(question):
    answer, model = ask(make_db("s.db", SALES), question, "SELECT SUM(revenue) FROM metrics")
    assert (answer.usage.calls, answer.metrics) == (1, ["revenue"])
    assert "CREATE TABLE metrics" in model.prompts[0]


def test_the_model_chooses_and_the_definition_holds(sales):
    expected = {
        "SELECT city, SUM(revenue) AS r FROM metrics WHERE city != 'Oslo' GROUP BY 1 HAVING r > 6": [["Lyon", 21]],
        "SELECT AVG(r) FROM (SELECT month, SUM(revenue) AS r FROM metrics GROUP BY month)": [[33]],
        "SELECT AVG(revenue) FROM metrics": [[33]],
        "SELECT SUM(ticket) FROM metrics m WHERE m.city IN ('Lyon', 'Oslo')": [[30.5]],
        "SELECT SUM(CASE WHEN city = 'Lyon' THEN revenue END) / SUM(revenue) FROM metrics": [[pytest.approx(21 / 66)]],
    }
    assert {sql: rows(ask(sales, "odd monthly revenue since February", sql)[0]) for sql in expected} == expected


@pytest.mark.parametrize(
    ("question", "choice", "reason"),
    [
        ("odd deal size", "SELECT SUM(CASE WHEN city = 'Lyon' THEN ticket END) FROM metrics", "cannot be added up"),
        ("odd revenue", "SELECT SUM(revenue) FROM metrics WHERE year = 2025", "year is a date"),
        ("odd revenue", "SELECT colour, SUM(revenue) FROM metrics GROUP BY 1", "cannot be split by colour"),
        ("middle", None, "SQLite has no function for a median"),
    ],
)
def test_what_cannot_be_compiled_says_why_and_claims_no_metric(question, choice, reason):
    answer, _ = ask(make_db("s.db", SALES), question, *filter(None, [choice, choice, "SELECT 1"]))
    assert (answer.metrics, reason in answer.warnings[-1]) == ([], True)


def test_a_metric_is_found_by_meaning(monkeypatch):
    class Embedder:
        def similarities(self, text, others):
            return [float(other.startswith("revenue")) for other in others]

    monkeypatch.setattr("text2sql.run.context.load_embedder", lambda listener: Embedder())
    answer, _ = ask(make_db("s.db", SALES), "What did the tills ring up?", "SELECT revenue FROM metrics")
    assert (rows(answer), answer.metrics, answer.warnings) == ([[76]], ["revenue"], [])


def test_other_questions_and_no_metrics_pass_through():
    db = make_db("s.db", SALES)
    for metrics in (DBT, None):
        answer = Text2SQL(db, ScriptedModel(fenced("SELECT 1")), plan="metric_to_sql", metrics=metrics).ask("Any rows?")
        assert (answer.rows, answer.usage.calls, answer.metrics) == ([(1,)], 1, [])


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("    filter:", "    fitler:", "m.yml:19: unknown key 'fitler'. Did you mean 'filter'"),
        ("{measure: amount}\n", "{measure: amuont}\n", "m.yml:18: .*'amuont'.* Did you mean 'amount'"),
        ("agg: sum", "agg: add", "m.yml:12: .*measures.0.agg"),
        ("agg_time_dimension: sold_at", "agg_time_dimension: city", r"m.yml:\d+: .*city"),
        ("    model: ref('sales')\n", "", "m.yml:4: 'sales' needs a `model`"),
        ("metrics:\n  - name: revenue", "metric_s:\n  - name: revenue", "m.yml:15: unknown key"),
    ],
)
def test_a_broken_definition_is_reported_with_file_and_line(old, new, error):
    Path("m.yml").write_text(DBT.read_text().replace(old, new, 1))
    with pytest.raises(ConfigError, match=error):
        ask(make_db("s.db", SALES), "revenue", metrics="m.yml")


def test_a_definition_cannot_write(sales):
    Path("m.yml").write_text(
        DATUS.read_text().replace("SELECT * FROM sales WHERE amount < 1000", "DELETE FROM sales RETURNING *")
    )
    assert ask(sales, "ticket", metrics="m.yml")[0].status == "refused"


def test_the_command_names_the_metrics():
    answer = cli_json(
        "ask",
        "revenue by city in January 2025",
        "--db",
        make_db("s.db", SALES),
        "--metrics",
        DBT,
        "--today",
        "2025-03-11",
    )
    assert (answer["columns"], answer["rows"], answer["metrics"]) == (["city", "revenue"], [["Lyon", 10]], ["revenue"])


def test_the_demo_metrics_agree_with_plain_sql():
    agent, compiled = Text2SQL("demo", ScriptedModel(), plan="metric_to_sql"), 0
    for question in load_benchmark("demo_metrics", None, None, Config()).dataset.questions:
        answer = agent.ask(question.text, today=question.today)
        if not answer.usage.calls:
            assert same_rows(answer.rows, agent.sql(question.gold_sql).rows), question.text
            compiled += 1
    assert compiled >= 20


def test_servers_give_the_rows_that_duckdb_gives(any_server):
    duck, url = make_db("sales.duckdb", SALES), any_server.database(SALES)
    questions = ["top two cities by revenue", "revenue by week", "growth by month", "deal size and revenue by city"]
    for question in [*questions, "revenue in O'Hare {{ 1 / 0 }}", "running as of 2025-03-05"]:
        assert same_rows(rows(ask(url, question)[0]), rows(ask(duck, question)[0]), ordered=True), question


def test_the_question_corrects_the_models_metric_query(sales):
    forgetful = "SELECT SUM(revenue) FROM metrics WHERE city <> 'Oslo'"
    assert rows(ask(sales, "revenue by city, except Oslo", forgetful)[0])[0] == ["Lyon", 31]
    assert rows(ask(sales, "revenue by city, except Oslo", f"{forgetful} GROUP BY city")[0])[0] == ["Lyon", 31]
    replies = (f"SELECT SUM({name}) FROM metrics" for name in ("revenue", "this_months"))
    answer, model = ask(sales, "roughly this months", *replies, metrics=DATUS)
    assert answer.metrics == ["this_months"]
    assert "names the metric this_months" in model.prompts[1]


def test_the_definition_wins_over_the_models_own_formula(sales):
    own = "SELECT city, COUNT(*) AS revenue FROM metrics GROUP BY city HAVING COUNT(*) > 35"
    assert rows(ask(sales, "cities with revenue over 35", own)[0]) == [["Oslo", 40]]
