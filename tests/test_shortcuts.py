"""An answer that skips the model must be right. The cases are model-written, in English, German and Chinese."""

import datetime as dt
import json
import re
from pathlib import Path

import pytest
from conftest import ROOT, make_db, write

from text2sql import Text2SQL
from text2sql.db.compare import same_rows
from text2sql.demo import KNOWLEDGE
from text2sql.demo.shop import write_shop
from text2sql.errors import ModelError
from text2sql.testing import ScriptedModel

SHORTCUTS = json.loads((ROOT / "tests" / "cases" / "shortcuts.json").read_text(encoding="utf-8"))
SALES = """
CREATE TABLE sales (city TEXT, country TEXT, day DATE, total INT);
INSERT INTO sales VALUES ('Lyon', 'France', '2025-05-10', 1), ('Paris', 'France', '2025-03-10', 20),
  ('Paris', 'France', '2025-05-11', 300), ('Berlin', 'Germany', '2025-05-12', 4000),
  ('Lyon', 'France', '2027-01-09', 7);
"""
IN_MAY = "SELECT sum(total) FROM sales WHERE city = 'Lyon' AND day >= '2025-05-01' AND day < '2025-06-01'"


def by_month(answer):
    """A month may be labelled 2025-03 or 2025-03-01."""
    return [tuple(f"{c}-01" if re.fullmatch(r"\d{4}-\d\d", str(c)) else c for c in row) for row in answer.rows]


@pytest.mark.slow
def test_no_answer_without_a_model_call_is_wrong():
    write_shop(Path("shop.db"), dt.date(2026, 12, 26))
    write("agent.yml", "runs: {save: false}")
    model = ScriptedModel(lambda _: ModelError("No model."))
    agent = Text2SQL("shop.db", model, plan="metric_to_sql", metrics=KNOWLEDGE["metrics"], examples="kept.yml")
    for example in SHORTCUTS["examples"]:
        agent.save_example(example["question"], example["sql"], today=example["today"])
    served, wrong = 0, []
    for case in SHORTCUTS["cases"]:
        answer = None
        for question in filter(None, (case["earlier"], case["question"])):
            answer = agent.ask(question, today=case["today"], follows=answer)
        if answer.status == "answered":
            served += 1
            if not (case["gold_sql"] and same_rows(by_month(answer), by_month(agent.sql(case["gold_sql"])))):
                wrong.append((case["question"], answer.sql, case["gold_sql"]))
    assert wrong == []
    assert served >= 50


@pytest.fixture
def model():
    return ScriptedModel(lambda _: "SELECT -1")


@pytest.fixture
def agent(model):
    return Text2SQL(make_db("sales.db", SALES), model, examples="kept.yml")


@pytest.mark.parametrize(
    ("question", "today", "total"),
    [
        ("Sales in Paris in March", "2025-06-15", 20),
        ("sales in paris last month?", "2025-06-15", 300),
        ("Sales in Lyon last month", "2027-02-03", 7),
    ],
)
def test_an_example_serves_other_values_and_periods(agent, question, today, total):
    agent.save_example("Sales in Lyon last month", IN_MAY, today="2025-06-15")
    answer = agent.ask(question, today=today)
    assert (answer.rows, answer.usage.calls, answer.example) == ([(total,)], 0, "Sales in Lyon last month")


@pytest.mark.parametrize(
    "question",
    [
        "Sales not in Lyon last month",
        "Sales in France last month",
        "Sales in Lyon and Paris last month",
        "Sales in Lyon",
    ],
)
def test_in_doubt_the_model_gets_it_as_an_example(agent, model, question):
    agent.save_example("Sales in Lyon last month", IN_MAY, today="2025-06-15")
    answer = agent.ask(question, today="2025-06-15")
    assert (answer.from_example, IN_MAY in model.prompts[0]) == (False, True)


def test_an_example_about_whole_months_serves_no_week(model):
    targets = "CREATE TABLE targets (day DATE, n INT); INSERT INTO targets VALUES ('2025-05-01', 5), ('2025-06-01', 6)"
    agent = Text2SQL(make_db("targets.db", targets), model, examples="kept.yml")
    agent.save_example(
        "The target for May 2025", "SELECT sum(n) FROM targets WHERE day >= '2025-05-01' AND day < '2025-06-01'"
    )
    answers = [agent.ask(f"The target for {when}", today="2025-06-04") for when in ("June 2025", "last week")]
    assert [answer.from_example for answer in answers] == [True, False]


def test_a_filter_that_suits_only_the_first_value_is_noticed(agent):
    agent.save_example("Sales in Lyon", "SELECT sum(total) FROM sales WHERE city = 'Lyon' AND country = 'France'")
    assert [agent.ask(f"Sales in {city}").from_example for city in ("Paris", "Berlin")] == [True, False]


@pytest.mark.parametrize("question", ["Sales in Lyon in the month just ended", "Umsatz in Lyon im abgelaufenen Monat"])
def test_a_relative_date_never_stays_where_it_was(agent, question):
    agent.save_example(question, IN_MAY, today="2025-06-15")
    assert agent.ask(question, today="2027-02-03").rows in ([(7,)], [(-1,)])


def test_an_example_without_its_day_is_not_moved(agent):
    write("kept.yml", f"question: Sales in Lyon last month\nsql: {IN_MAY}")
    assert not agent.ask("Sales in Lyon last month", today="2027-02-03").from_example


def test_a_wrong_answer_withdraws_the_example_that_served_it(agent):
    agent.save_example("Sales in Lyon last month", IN_MAY, today="2025-06-15")
    assert agent.mark_wrong(agent.ask("Sales in Paris in March", today="2025-06-15"))
    assert not agent.ask("Sales in Lyon last month", today="2025-06-15").from_example


TWO_CITIES = """SELECT sum(total) FILTER (WHERE city = 'Lyon') AS lyon_total,
  sum(total) FILTER (WHERE city = 'Paris') AS paris_total FROM sales"""


def test_labels_follow_their_parameters(agent):
    agent.save_example("Lyon against Paris", TWO_CITIES)
    answer = agent.ask("Paris against Lyon")
    assert (answer.columns, answer.rows) == (["paris_total", "lyon_total"], [(320, 8)])


@pytest.mark.parametrize(
    ("question", "sql", "other"),
    [
        ("Sales in Paris", "SELECT sum(total) AS parisian FROM sales WHERE city = 'Paris'", "Sales in Lyon"),
        ("Sales in Paris", "SELECT sum(total) AS capital FROM sales WHERE city = 'Paris'", "Sales in Lyon"),
        ("Sales in Lyon last month", IN_MAY.replace("SELECT", "SELECT 'Last month',"), "Sales in Lyon in 2027"),
        (
            "Monthly sales in 2025",
            "SELECT strftime('%m', day), sum(total) FROM sales WHERE day >= '2025-01-01' "
            "AND day < '2026-01-01' GROUP BY 1",
            "Monthly sales in the last 24 months",
        ),
        (
            "The national share of Lyon",
            "SELECT sum(total) / (SELECT total(total) FROM sales WHERE country = 'France') "
            "FROM sales WHERE city = 'Lyon'",
            "The national share of Berlin",
        ),
        (
            "Sales in May 2025 in new cities",
            "SELECT sum(total) FROM sales, (SELECT min(day) AS first FROM sales) "
            "WHERE day >= '2025-05-01' AND day < '2025-06-01' AND first >= '2025-05-01'",
            "Sales in March 2025 in new cities",
        ),
        (
            "The balance on 2025-05-10",
            "SELECT sum(total) FROM sales WHERE day >= '2025-05-10' AND day < '2025-05-11'",
            "The balance in March 2025",
        ),
        ("Monthly active cities in May 2025", IN_MAY, "Monthly active cities in 2025"),
        ("Sales against quota in May 2025", IN_MAY, "Sales against quota in 2025"),
        ("Sales in May 2025", f"WITH m AS ({IN_MAY}) SELECT * FROM m", "Sales in 2025"),
        ("The band from 10", "SELECT count(*) FROM sales WHERE total >= 10 AND total < 30", "The band from 15"),
    ],
)
def test_what_may_hold_only_for_the_first_argument_goes_to_the_model(agent, question, sql, other):
    agent.save_example(question, sql, today="2025-06-15")
    assert [agent.ask(one, today="2025-06-15").from_example for one in (question, other)] == [True, False]
