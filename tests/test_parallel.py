import time

import pytest
from conftest import fenced, nodes_of, write

from text2sql import Text2SQL
from text2sql.errors import ModelError
from text2sql.testing import ScriptedModel


def ask(db, a, b, c, judge=(), after="selection", branch="generate_sql", delays=(0, 0, 0), extra=""):
    branches = "".join(
        f"{name}: {{steps: [{branch}], config: {write(f'{name}.yml', f'target: {name}')}}}\n" for name in "abc"
    )
    write("agent.yml", f"multi: [schema_linking, {{parallel: [a, b, c]}}, {after}, output]\n{branches}{extra}")
    models = {
        name: ScriptedModel(*(fenced(line) if isinstance(line, str) else line for line in lines), delay=delay)
        for name, lines, delay in zip("abc", (a, b, c), delays, strict=True)
    }
    referee = ScriptedModel(*judge)
    return Text2SQL(db, referee, plan="multi", models=models).ask("?"), referee


@pytest.mark.parametrize("delays", [(0.1, 0.05, 0), (0, 0.05, 0.1)])
def test_the_vote_is_on_results_whichever_branch_ends_first(shop, delays):
    answer, _ = ask(shop, ["SELECT 1"], ["SELECT 1 + 1"], ["SELECT 2.0"], delays=delays)
    assert (answer.sql, answer.usage.calls, answer.warnings) == ("SELECT 1 + 1", 3, [])


def test_branches_run_at_once(shop):
    started = time.monotonic()
    ask(shop, ["SELECT 1"], ["SELECT 1"], ["SELECT 1"], delays=(0.6, 0.6, 0.6))
    assert time.monotonic() - started < 1.7


def test_a_model_judges_a_tie_and_sees_the_results(shop):
    answer, referee = ask(shop, ["SELECT 11 * 11"], ["SELECT 2"], [ModelError("down")], judge=["Candidate 2"])
    assert answer.rows == [(2,)]
    assert "121" in referee.prompts[0]
    assert "The branch c failed: down" in answer.warnings


def test_a_judge_that_names_nobody_leaves_the_first(shop):
    answer, _ = ask(shop, ["SELECT 1"], ["SELECT 2"], ["SELECT 3"], judge=["They are all fine."])
    assert answer.rows == [(1,)]
    assert "tied" in answer.warnings[0]


def test_without_selection_the_first_that_works_goes_on(shop):
    answer, _ = ask(shop, ["SELECT weight FROM orders"], ["SELECT 2"], ["SELECT 3"], after="execute_sql")
    assert answer.rows == [(2,)]


def test_the_run_fails_only_when_every_branch_does(shop):
    answer, _ = ask(shop, *[[ModelError("down")]] * 3)
    assert (answer.status, answer.error) == ("failed", "down")


def test_each_branch_counts_its_own_rounds(shop):
    lines = ["SELECT weight FROM orders", "SELECT 5"]
    answer, _ = ask(
        shop, lines, lines, lines, branch="generate_sql, reflect", extra="nodes: {reflect: {max_rounds: 1}}"
    )
    assert (answer.rows, nodes_of(answer).count("reflect")) == ([(5,)], 6)


def test_the_budget_is_shared(shop):
    answer, _ = ask(shop, ["SELECT 1"], ["SELECT 1"], ["SELECT 1"], extra="budget: {max_calls: 2}")
    assert (answer.rows, answer.usage.calls) == ([(1,)], 2)
    assert "budget of 2 model calls" in answer.warnings[0]


def ensemble(shop, *queries):
    model = ScriptedModel(*(query if query.startswith("--") else fenced(query) for query in queries))
    return Text2SQL(shop, model, plan="ensemble").ask("How many orders?"), model


def test_two_different_prompts_that_agree_end_the_ensemble(shop):
    answer, model = ensemble(shop, "SELECT count(*) FROM orders", "SELECT count(id) FROM ordres")
    assert (answer.rows, answer.usage.calls, answer.confidence, answer.rivals) == ([(3,)], 2, "high", [])
    assert model.prompts[0] != model.prompts[1]


def test_a_further_wave_settles_a_disagreement_and_the_rival_is_shown(shop):
    answer, model = ensemble(shop, "SELECT 7", "SELECT count(*) FROM orders", "SELECT 3", "SELECT 1 + 2")
    assert (answer.rows, answer.usage.calls, answer.confidence) == ([(3,)], 4, "medium")
    assert answer.to_dict()["rivals"] == [
        {"sql": "SELECT 7", "votes": 1, "warnings": [], "columns": ["7"], "rows": [[7]]}
    ]
    assert "SELECT 7" not in model.prompts[-1]


def test_a_wave_that_fails_leaves_the_first_candidates(shop):
    answer, _ = ensemble(shop, "SELECT 7", "SELECT 3")
    assert (answer.status, answer.rows, answer.confidence) == ("answered", [(7,)], "low")


def test_candidates_that_decline_outvote_an_invented_query(shop):
    declined = "-- unanswerable: no salaries are stored"
    for replies in ([declined] * 2, ["SELECT 1", declined, declined, declined]):
        answer, _ = ensemble(shop, *replies)
        assert (answer.status, answer.sql, answer.error) == ("unanswerable", None, "no salaries are stored")


@pytest.mark.parametrize(
    ("question", "is_local", "columns"),
    [
        ("Which city has the most orders?", True, 1),
        ("Which city has the most orders?", False, 2),
        ("Which city has the most orders, and how many?", True, 2),
        ("Give the city and number of orders for the busiest one.", True, 2),
        ("哪个城市的订单最多", True, 2),
    ],
)
def test_trim_drops_a_column_that_a_small_model_adds_unasked(shop, question, is_local, columns):
    model = ScriptedModel(
        lambda _: fenced("SELECT city, count(*) AS n FROM orders GROUP BY city ORDER BY n DESC LIMIT 1")
    )
    model.is_local = is_local
    answer = Text2SQL(shop, model, plan="ensemble", nodes={"selection": {"trim": True}}).ask(question)
    assert (answer.rows, len(answer.repairs)) == ([("Lyon", 2)[:columns]], 2 - columns)
