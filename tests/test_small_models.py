"""What the small profile gets: worked examples, worked-out dates, and the use of its log-probabilities."""

import math
import re

import pytest
from conftest import cli_json, fenced, make_db, namespace, on_server, write

from text2sql import Text2SQL
from text2sql.base.tokens import estimate_tokens
from text2sql.testing import Reply, ScriptedModel

TOP = "SELECT city, sum(total) FROM orders GROUP BY city ORDER BY sum(total) DESC LIMIT 1"


def scored(sql, **chances):
    """A reply whose tokens are certain, but for those that are named. `comma` is the first comma."""
    chances[","] = chances.pop("comma", 1)
    tokens = [(text, math.log(chances.pop(text.strip(), 1))) for text in re.findall(r" ?\w+|.", sql)]
    return Reply(text=fenced(sql), tokens=tokens)


def examples_for(db, profile="small"):
    model = ScriptedModel("SELECT 1", profile=profile)
    Text2SQL(db, model).ask("Anything?")
    return [one.content.strip("`").removeprefix("sql") for one in model.requests[0].messages if one.role == "assistant"]


def check_examples(db):
    examples = examples_for(db)
    assert any("JOIN" in sql for sql in examples)
    queries = [sql for sql in examples if "unanswerable" not in sql]
    assert len(examples) - len(queries) == 2
    assert {Text2SQL(db).sql(sql).status for sql in queries} == {"answered"}


def test_worked_examples_are_made_from_the_users_own_tables_and_run(any_shop):
    check_examples(any_shop)
    assert examples_for(any_shop, "capable") == []


def test_the_same_on_a_server(any_server):
    check_examples(on_server(any_server))


@pytest.mark.parametrize(("chance", "status", "calls"), [(0.9, "unanswerable", 1), (0.5, "answered", 2)])
def test_it_is_asked_again_if_it_declines_without_being_sure(shop, chance, status, calls):
    declined = Reply(text=fenced("-- unanswerable: no table is about giraffes"), tokens=[("--", math.log(chance))])
    model = ScriptedModel(declined, "SELECT max(total) FROM orders", profile="small")
    answer = Text2SQL(shop, model, plan="fixed").ask("Which is the tallest?")
    assert (answer.status, answer.usage.calls) == (status, calls)


@pytest.mark.parametrize(("subject", "calls"), [("a city", 2), ("an order's note", 2), ("a customer's city", 1)])
def test_it_is_asked_again_if_what_it_misses_is_a_column(shop, subject, calls):
    model = ScriptedModel(fenced(f"-- unanswerable: no column holds {subject}"), "SELECT 1", profile="small")
    assert Text2SQL(shop, model, plan="fixed").ask("Which is the largest?").usage.calls == calls


@pytest.mark.parametrize(
    ("chance", "first", "calls"),
    [
        (0.1, "SELECT id FROM orders WHERE total > 99", 2),
        (0.1, "SELECT id FROM orders WHERE total > 15", 1),
        (0.9, "SELECT id FROM orders WHERE total > 99", 1),
    ],
)
def test_an_unsure_query_that_finds_nothing_gets_a_second_candidate(shop, chance, first, calls):
    queries = (first, "SELECT id FROM orders WHERE total > 15")
    replies = [Reply(text=fenced(sql), tokens=[(sql, math.log(chance))]) for sql in queries]
    model = ScriptedModel(*replies, profile="small")
    answer = Text2SQL(shop, model).ask("Which orders are large?")
    assert (answer.usage.calls, answer.sql) == (calls, queries[calls - 1])
    if calls == 2:
        assert (answer.confidence, answer.rivals[0].sql) == ("low", first)
        assert "The likeliest tables" in model.prompts[1]


def test_a_schema_that_almost_fits_is_shown_whole_so_that_it_is_read_once():
    columns = ", ".join(f"measure_{number}_of_the_day INTEGER" for number in range(350))
    model = ScriptedModel("SELECT 1", "SELECT 1", profile="small")
    agent = Text2SQL(make_db("wide.db", f"CREATE TABLE days ({columns})"), model, plan="fixed")
    for number in (3, 340):
        agent.ask(f"What is measure {number}?")
    first, second = (request.messages[0].content for request in model.requests)
    assert (first == second, first.count("_of_the_day"), estimate_tokens(first) > 3072) == (True, 350, True)


def test_worked_examples_keep_to_the_callers_view(shop):
    namespace(shop, hide=["orders.total"], share_values=False)
    text = " ".join(examples_for(None))
    assert text and not any(word in text for word in ("total", "Lyon", "Oslo"))


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("Orders last quarter", """"last quarter" means date >= '2025-01-01' AND date < '2025-04-01'."""),
        ("Orders in 2024", ""),
        ("Which orders are pending now?", ""),
        ("The most recent order", ""),
    ],
)
def test_a_small_model_gets_ranges_worked_out_and_no_date_that_it_does_not_need(question, said):
    model = ScriptedModel("SELECT 1", profile="small")
    Text2SQL("demo", model, plan="fixed").ask(question, today="2025-06-15")
    assert [line for line in model.requests[0].messages[-1].content.splitlines() if "2025" in line] == [said][
        : bool(said)
    ]


@pytest.mark.parametrize(
    ("exact", "reply", "columns"),
    [
        (False, scored(TOP, comma=0.6), 2),
        (True, scored(TOP, comma=0.6), 1),
        (True, scored(TOP), 2),
        (True, fenced(TOP), 1),
    ],
)
def test_an_unasked_column_is_dropped_only_where_the_data_set_wants_that(shop, exact, reply, columns):
    namespace(shop, exact_columns=exact)
    assert len(Text2SQL(model=ScriptedModel(reply, profile="small")).ask("Which city spent most?").columns) == columns


@pytest.mark.parametrize("exact", [True, False])
def test_a_capable_model_is_told_which_columns_are_wanted_and_keeps_them(shop, exact):
    namespace(shop, exact_columns=exact)
    model = ScriptedModel(scored(TOP, comma=0.6))
    assert len(Text2SQL(model=model).ask("Which city spent most?").columns) == 2
    assert ("no other columns" in model.prompts[0]) == exact


@pytest.mark.parametrize(
    ("chances", "confidence"),
    [({}, "high"), ({"spent": 0.01}, "high"), ({"sum": 0.4}, "medium"), ({"sum": 0.01}, "low")],
)
def test_a_small_models_confidence_comes_from_its_log_probabilities(shop, chances, confidence):
    model = ScriptedModel(scored("SELECT sum(total) AS spent FROM orders", **chances), profile="small")
    assert Text2SQL(shop, model).ask("What was spent?").confidence == confidence


def test_a_benchmark_is_scored_both_ways(shop, server):
    server.replies = [TOP]
    questions = write("q.csv", "question,sql\nWhich city?,SELECT 'Lyon'\nWhich other city?,SELECT 'Oslo'")
    report = cli_json("bench", "run", "--data", questions, "--db", shop, "--exact-columns", *server.flags)
    assert (report["correct"], report["correct_with_extra_columns"], report["exact_columns"]) == (0, 1, True)


def asked_of_the_demo(question, *replies, profile="small"):
    model = ScriptedModel(*replies, profile=profile)
    return Text2SQL("demo", model).ask(question, today="2025-06-15"), model


def test_by_default_a_small_model_gets_a_named_metric_compiled_and_a_capable_one_does_not():
    answer, _ = asked_of_the_demo("Revenue by region last month")
    assert (answer.plan, answer.metrics, answer.usage.calls) == ("named_metrics", ["revenue"], 0)
    assert asked_of_the_demo("Revenue by region last month", "SELECT 1", profile="capable")[0].plan == "reflection"


@pytest.mark.parametrize("question", ["How many orders are still pending?", "How many customers are there in Dublin?"])
def test_the_name_of_a_table_does_not_send_a_question_to_the_metrics(question):
    answer, model = asked_of_the_demo(question, "SELECT count(*) FROM orders")
    assert (answer.metrics, "CREATE TABLE metrics" in model.prompts[0]) == ([], False)


def test_a_metric_query_is_as_sure_as_its_author_and_sees_no_second_definition():
    reply = scored("SELECT SUM(revenue) FROM metrics WHERE channel = 'phone'", phone=0.01)
    answer, model = asked_of_the_demo("What revenue came in over the phone?", reply)
    assert (answer.metrics, answer.confidence, "glossary" in model.prompts[0]) == (["revenue"], "low", False)


def test_a_metric_query_that_finds_nothing_leaves_the_question_to_the_tables():
    replies = "SELECT customer_name FROM metrics WHERE placed_orders = 7202", "SELECT customer_id FROM orders LIMIT 1"
    answer, _ = asked_of_the_demo("Which customer placed order 7202?", *replies)
    assert (answer.metrics, len(answer.rows)) == ([], 1)


@pytest.mark.parametrize(
    ("question", "is_shown"), [("Name the dormant customers", True), ("Name the customers", False)]
)
def test_a_small_model_sees_only_a_verified_example_of_the_questions_shape(question, is_shown):
    assert ("A verified answer" in asked_of_the_demo(question, "SELECT 1")[1].prompts[0]) == is_shown


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT count(*) FROM refunds WHERE order_date >= '2024-07-01' AND order_date < '2024-10-01'",
        "SELECT count(*) FROM refunds WHERE strftime('%Y-%m', refund_date) >= '2024-07-01' "
        "AND strftime('%Y-%m', refund_date) < '2024-10-01'",
    ],
)
def test_a_slip_about_a_date_is_guessed_at_for_a_small_model_alone(sql):
    answer, _ = asked_of_the_demo("How many refunds did we issue in that summer?", sql)
    meant = "SELECT count(*) FROM refunds WHERE refund_date BETWEEN '2024-07-01' AND '2024-09-30'"
    assert (answer.rows, "guessed" in answer.warnings[0]) == (Text2SQL("demo").sql(meant).rows, True)
    assert Text2SQL("demo").check(sql).sql == sql
