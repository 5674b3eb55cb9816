from pathlib import Path

import pytest
from conftest import cli, cli_json, fenced, make_db, write

from text2sql import Text2SQL, Text2SQLError
from text2sql.testing import ScriptedModel

SQL = "SELECT sum(total)\nFROM orders WHERE city = 'Lyon' AND '${HOME}' LIKE '$%'"
FLAGS = ("--db", "shop.db", "--examples", "kept.yml")


@pytest.fixture
def model():
    return ScriptedModel(lambda request: fenced("SELECT 0"))


@pytest.fixture
def agent(shop, model):
    return Text2SQL(shop, model, examples="kept.yml")


def test_nothing_is_saved_unasked(agent):
    agent.ask("What did Lyon spend?")
    assert not Path("kept.yml").exists()


def test_the_same_question_needs_no_call_and_a_similar_one_sees_it(agent, model):
    agent.save_example("What did Lyon spend in 2024?", SQL)
    answer = agent.ask("what did  lyon spend in 2024")
    assert (answer.rows, answer.usage.calls, answer.from_example) == ([(30,)], 0, True)
    agent.ask("What did Oslo spend on tea in 2024?")
    agent.ask("Who are the customers?")
    assert (SQL in model.prompts[0], SQL in model.prompts[-1]) == (True, False)


@pytest.mark.parametrize("question", ["What did Lyon spend last month?", "What did Lyon spend in March?"])
def test_relative_dates_are_asked_again(agent, question):
    agent.save_example(question, SQL)
    assert not agent.ask(question).from_example


@pytest.mark.parametrize(
    ("change", "calls"),
    [
        ("CREATE TABLE other (a)", 0),
        ("ALTER TABLE orders ADD deleted INT", 1),
        ("ALTER TABLE orders RENAME total TO net", 1),
    ],
)
def test_a_schema_that_has_moved_on(agent, shop, change, calls):
    agent.save_example("Spend?", SQL)
    make_db(shop, change)
    assert agent.ask("Spend?").usage.calls == calls


def test_saving_keeps_the_users_file_and_the_later_answer_holds(agent):
    before = write("kept.yml", "# Ours.\nquestion: One?\nsql: SELECT 1  # checked").read_text()
    agent.save_example("One?", "SELECT 2")
    with pytest.raises(Text2SQLError, match="Refused"):
        agent.save_example("Clear", "DELETE FROM orders")
    assert Path("kept.yml").read_text().startswith(before)
    assert agent.ask("One?").rows == [(2,)]


def test_importing_pairs_and_a_saved_answer(shop, server):
    server.replies = [fenced("SELECT 7")]
    saved = cli_json("ask", "Seven?", "--db", shop, "--out", "out", *server.flags)["files"][-1]
    done = cli(
        "examples", "import", write("pairs.csv", "question,sql\nOne?,SELECT 1\nBad?,SELECT nope\n"), saved, *FLAGS
    )
    assert (done.returncode, "pairs.csv:3: not saved" in done.stderr) == (1, True)
    assert cli("examples", "add", "Two?", "SELECT 2", *FLAGS).returncode == 0
    assert [one["question"] for one in cli_json("examples", "list", *FLAGS)["examples"]] == ["One?", "Seven?", "Two?"]
    assert cli_json("ask", "Seven?", *FLAGS)["rows"] == [[7]]


def test_a_benchmark_never_sees_its_own_question_among_the_examples(agent, server):
    server.replies = [fenced("SELECT 0")]
    agent.save_example("Secret number?", "SELECT 41 + 1")
    write("agent.yml", "namespace: {shop: {uri: shop.db, examples: kept.yml}}")
    report = cli_json(
        "bench", "run", "--data", write("q.csv", "question,sql\nSecret number?,SELECT 41 + 1"), *server.flags
    )
    assert (report["correct"], "41" in str(server.requests)) == (0, False)
