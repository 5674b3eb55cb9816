import json

import pytest
from conftest import cli, cli_json, fenced, make_db, namespace, nodes_of, serving, write

from text2sql import Text2SQL
from text2sql.testing import ScriptedModel

TODAY = "2026-12-26"
BY_CITY = "SELECT city, sum(total) AS spent FROM orders GROUP BY city"


def full(question):
    return f"Full question: {question}"


@pytest.mark.parametrize(
    ("first", "then", "restated"),
    [
        ("Revenue in the West last quarter", "and the East?", "Revenue in the East last quarter"),
        ("monthly revenue in 2025", "by quarter", "revenue by quarter in 2025"),
        ("Revenue by region last quarter", "what about 2025?", "Revenue by region in 2025"),
        ("Revenue by region last quarter", "Show revenue for West only", "Revenue in the West last quarter"),
        ("monthly revenue in 2025", "in March", "revenue in March 2025"),
    ],
)
def test_the_restated_question_decides_the_metric_and_the_dates(first, then, restated):
    model = ScriptedModel(full(restated))
    agent = Text2SQL("demo", model, plan="metric_to_sql")
    answer = agent.ask(then, today=TODAY, follows=agent.ask(first, today=TODAY))
    alone = agent.ask(restated, today=TODAY)
    assert (answer.question, answer.restated, answer.metrics) == (then, restated, ["revenue"])
    assert (answer.rows, answer.dates) == (alone.rows, alone.dates) and answer.rows
    assert first in model.prompts[0]


@pytest.mark.parametrize("message", ["Only the top one", "Who are the customers?", "Und in Oslo?", "那奥斯陆呢？"])
def test_the_model_sees_the_earlier_turns_whatever_the_words(shop, message):
    model = ScriptedModel(BY_CITY, full("The whole question"), "SELECT 1", "SELECT 2")
    agent = Text2SQL(shop, model)
    answer = agent.ask(message, follows=agent.ask("Spending by city"))
    agent.ask("Something else")
    assert nodes_of(answer)[:2] == ["restate", "schema_linking"]
    assert [BY_CITY in prompt for prompt in model.prompts] == [False, True, True, False]
    assert model.prompts[2].endswith("Question: The whole question")


def test_a_refused_turn_is_left_out(shop):
    model = ScriptedModel(BY_CITY, full("Drop the orders"), "DROP TABLE orders", full("The top city"), "SELECT 1")
    agent = Text2SQL(shop, model)
    agent.ask("Only the top one", follows=agent.ask("Drop it", follows=agent.ask("Spending by city")))
    assert (BY_CITY in model.prompts[3], "drop " in model.prompts[4].lower()) == (True, False)


@pytest.mark.parametrize("shares", [True, False])
def test_rows_on_the_screen_and_mended_values_obey_share_values(shop, shares):
    namespace(shop, share_values=shares)
    model = ScriptedModel("SELECT note FROM orders WHERE city = 'lyon'", full("Which one?"), "SELECT 1")
    agent = Text2SQL(model=model)
    first = agent.ask("Which?")
    agent.ask("The second one", follows=first)
    assert "Lyon" in first.sql
    assert [text in "".join(model.prompts[1:]) for text in ("a;b", "Lyon")] == [shares, shares]


def test_a_follow_up_that_is_neither_restated_nor_heeded_is_flagged(shop):
    agent = Text2SQL(shop, ScriptedModel(lambda _: fenced(BY_CITY)))
    answer = agent.ask("Now by month", follows=agent.ask("Spending by city"))
    assert "kept the last query" in answer.warnings[0]


def test_a_long_conversation_keeps_to_its_budget(shop):
    model = ScriptedModel(lambda _: BY_CITY)
    agent, answer = Text2SQL(shop, model), None
    for number in range(30):
        answer = agent.ask(f"Turn {number}. " + "More words. " * 40, follows=answer)
    assert ("Turn 28." in model.prompts[-1], "Turn 5." in model.prompts[-1]) == (True, False)


def test_an_example_does_not_answer_the_same_words_in_a_conversation(shop):
    model = ScriptedModel(BY_CITY, full("What is the average total in Oslo?"), "SELECT 5.5")
    agent = Text2SQL(shop, model)
    agent.save_example("What is the average total?", "SELECT avg(total) FROM orders")
    answer = agent.ask("What is the average total?", follows=agent.ask("List the orders of Oslo"))
    assert (answer.rows, answer.from_example) == ([(5.5,)], False)


def test_a_follow_up_is_verified_under_its_restated_question(shop):
    model = ScriptedModel(
        "SELECT 'Lyon'",
        full("How many orders does Lyon have?"),
        "SELECT count(*) FROM orders WHERE city = 'Lyon'",
        "SELECT 'Oslo'",
        full("How many orders does Oslo have?"),
    )
    agent = Text2SQL(shop, model)
    agent.mark_right(agent.ask("How many orders does that city have?", follows=agent.ask("The best city?")))
    other = agent.ask("How many orders does that city have?", follows=agent.ask("The worst city?"))
    alone = agent.ask("How many orders does Lyon have?")
    assert (other.rows, alone.rows, alone.usage.calls) == ([(1,)], [(2,)], 0)


def test_unknown_words_are_no_reason_to_decline_without_the_model(tmp_path):
    db = make_db(tmp_path / "o.db", "CREATE TABLE orders (id, city, total); INSERT INTO orders VALUES (1, 'Lyon', 4)")
    for question in ("What is the typical basket value that our shoppers spend?", "Wie hoch ist der mittlere Umsatz?"):
        answer = Text2SQL(db, ScriptedModel("SELECT avg(total) FROM orders", profile="small")).ask(question)
        assert (answer.status, answer.rows) == ("answered", [(4,)])


def test_a_follow_up_in_the_cli_and_over_http(shop, server):
    server.replies = [BY_CITY, *[full("Spending in Oslo"), "SELECT sum(total) FROM orders WHERE city = 'Oslo'"] * 2]
    said = cli("ask", "Spending by city", "--db", shop, *server.flags).stdout
    run_id = cli_json("runs", "list")["runs"][0]["run_id"]
    assert run_id in said
    assert "Taken as: Spending in Oslo" in cli("ask", "Oslo?", "--follows", run_id, "--db", shop, *server.flags).stdout
    with serving("--db", shop, *server.flags) as client:
        assert (
            client.post("/api/v1/ask", json={"question": "Oslo?", "follows": run_id}).json()["restated"]
            == "Spending in Oslo"
        )


def test_sparc_is_scored_by_turn_and_conversation_on_our_own_answers(server):
    make_db("sparc/database/towns/towns.sqlite", "CREATE TABLE towns (name); INSERT INTO towns VALUES ('a'), ('b')")
    turns = [("The towns?", "SELECT name FROM towns /* gold */"), ("How many?", "SELECT count(*) FROM towns")]
    conversation = {"database_id": "towns", "interaction": [{"utterance": text, "query": sql} for text, sql in turns]}
    write("sparc/sparc.json", json.dumps([conversation, conversation]))
    server.replies = [
        "SELECT 'ours'",
        full("Count the towns"),
        "SELECT 2",
        "SELECT name FROM towns",
        full("Count"),
        "SELECT 2",
    ]
    flags = ("--benchmark", "sparc", "--data", "sparc", "--concurrency", 1, "--no-cache")
    report = cli_json("bench", "run", *flags, *server.flags)
    assert [report[part]["correct"] for part in ("first_turns", "later_turns", "conversations")] == [1, 2, 1]
    assert ("'ours'" in str(server.requests[1]), "gold" in str(server.requests)) == (True, False)
