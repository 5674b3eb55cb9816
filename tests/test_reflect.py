import asyncio

import pytest
from conftest import fenced, make_db, nodes_of

from text2sql import Text2SQL
from text2sql.errors import ModelError
from text2sql.testing import Reply, ScriptedModel, ToolCall

GOOD, BAD = fenced("SELECT count(*) FROM orders"), fenced("SELECT weight FROM orders")
REVIEW = {"reflect": {"review": True}}


def ask(db, *replies, nodes=None, plan=None, tools=False):
    model = ScriptedModel(*replies, tools=tools)
    return Text2SQL(db, model, nodes=nodes, plan=plan).ask("How many orders?"), model


def test_a_clean_result_costs_one_call(any_shop):
    answer, _ = ask(any_shop, GOOD)
    assert (answer.status, answer.rows, answer.usage.calls) == ("answered", [(3,)], 1)
    assert nodes_of(answer) == ["schema_linking", "generate_sql", "execute_sql", "reflect", "output"]


def test_a_correction_is_spliced_in(any_shop):
    answer, model = ask(any_shop, BAD, GOOD)
    assert answer.rows == [(3,)]
    assert [(step.node, step.round) for step in answer.trace[4:]] == [("execute_sql", 1), ("reflect", 1), ("output", 0)]
    for part in ("CREATE TABLE orders", "SELECT weight FROM orders", "There is no column weight in orders"):
        assert part in model.prompts[1]


def test_a_quoted_unknown_column_is_an_error_and_a_quoted_value_is_not(shop):
    answer, _ = ask(shop, fenced('SELECT "weight" FROM orders WHERE city = "Lyon"'), plan="fixed")
    assert (answer.status, answer.error) == ("failed", "no such column: weight")
    assert len(answer.warnings) == 1
    assert "no column weight" in answer.warnings[0]


def test_the_same_bad_query_stops_early(shop):
    answer, _ = ask(shop, lambda request: BAD)
    assert (answer.status, answer.sql, answer.usage.calls) == ("failed", "SELECT weight FROM orders", 3)
    assert "no such column: weight" in answer.error
    assert "reasoning" in nodes_of(answer)


def test_rounds_are_bounded_and_the_best_attempt_is_returned(shop):
    worse = (fenced(f"SELECT nothing_{n} FROM orders") for n in range(9))
    doubtful = "SELECT id FROM orders WHERE id = 1 AND id = 2"
    answer, _ = ask(shop, fenced(doubtful), *worse)
    assert (answer.status, answer.sql, answer.usage.calls) == ("answered", doubtful, 4)
    assert len(answer.attempts) == 4


def test_a_review_may_accept_or_correct(shop):
    accepted, model = ask(shop, GOOD, "STRATEGY: success", nodes=REVIEW)
    assert (accepted.rows, accepted.warnings, accepted.usage.calls) == ([(3,)], [], 2)
    assert "count(*)\n3" in model.prompts[1]
    as_json = '{"classification": "SIMPLE_REGENERATE", "details": {"sql": "SELECT 7"}}'
    assert ask(shop, GOOD, as_json, "SUCCESS", nodes=REVIEW)[0].rows == [(7,)]


def test_a_review_that_fails_does_not_cost_the_answer(shop):
    answer, _ = ask(shop, GOOD, ModelError("It is down."), nodes=REVIEW)
    assert (answer.rows, answer.warnings) == ([(3,)], ["The answer was not reviewed. It is down."])


def test_a_blob_never_enters_a_prompt(shop):
    _, model = ask(shop, fenced("SELECT x'414243444546'"), "success", nodes=REVIEW)
    assert "<6 bytes>" in model.prompts[1]


def test_linking_looks_wider_with_what_failed():
    tables = "".join(f"CREATE TABLE orders_{n} (id_{n} INT, placed TEXT);" for n in range(30))
    parcels = "CREATE TABLE parcels (parcel_weight REAL, carrier TEXT); INSERT INTO parcels VALUES (1, 'Post')"
    db = make_db("wide.db", tables + parcels)
    replies = fenced("SELECT gross_parcel_mass FROM orders_1"), fenced("SELECT parcel_weight FROM parcels")
    answer, model = ask(db, *replies, nodes={"schema_linking": {"max_tokens": 150}})
    assert (answer.status, nodes_of(answer).count("schema_linking")) == ("answered", 2)
    assert ["TABLE parcels" in prompt for prompt in model.prompts] == [False, True]


def test_a_write_is_refused_at_once(any_shop):
    before = any_shop.read_bytes()
    answer, _ = ask(any_shop, fenced("DELETE FROM orders"))
    assert (answer.status, answer.usage.calls, any_shop.read_bytes()) == ("refused", 1, before)


def test_a_reply_without_sql_changes_the_prompt_and_is_never_a_result(shop):
    answer, model = ask(shop, "There are 42 orders.", "Sorry")
    assert (answer.status, answer.rows, answer.sql) == ("failed", [], None)
    assert model.prompts[0] != model.prompts[1]


def test_a_question_that_the_data_cannot_answer(shop):
    answer, _ = ask(shop, fenced("-- unanswerable: no table holds the weather"))
    assert (answer.status, answer.error, answer.sql) == ("unanswerable", "no table holds the weather", None)


def test_a_reply_that_was_cut_off_is_not_run(shop):
    cut = Reply(text="```sql\nSELECT * FROM orders", cut_off=True, output_tokens=50)
    answer, model = ask(shop, cut, GOOD)
    assert (answer.rows, model.requests[1].max_tokens) == ([(3,)], 4096)
    assert "max_tokens" in ask(shop, cut, cut)[0].error


def test_reasoning_in_plain_text(shop):
    steps = ["ACTION: list_tables", "ACTION: describe_table `orders`", "ACTION: search_values acme"]
    steps += ['<tool_call>{"name": "run_query", "arguments": {"sql": "DELETE FROM orders"}}</tool_call>']
    answer, model = ask(shop, BAD, "STRATEGY: reasoning", *steps, GOOD)
    assert answer.rows == [(3,)]
    outputs = [request.messages[-1].content for request in model.requests[3:]]
    for output, part in zip(outputs, ["customers, orders", "total DOUBLE", "Acme Trading Ltd", "Refused"], strict=True):
        assert part in output


def test_reasoning_with_native_tools_is_bounded(shop):
    def explore(request):
        if not request.tools:
            return "STRATEGY: reasoning"
        return Reply(
            tool_calls=[ToolCall(id="c", name="run_query", arguments=f'{{"sql": "SELECT {len(request.text)}"}}')]
        )

    answer, model = ask(shop, BAD, explore, nodes={"reasoning": {"max_turns": 3}}, tools=True)
    assert (answer.status, answer.usage.calls) == ("failed", 5)
    assert model.requests[-1].messages[-1].role == "tool"
    assert "no final query in 3 turns" in answer.error


async def test_questions_at_once_share_nothing(shop):
    model = ScriptedModel(lambda request: fenced(f"SELECT {request.text.rsplit('#')[-1].strip()}"), delay=0.01)
    agent = Text2SQL(shop, model)
    answers = await asyncio.gather(*(agent.aask(f"Number #{n}") for n in range(20)))
    assert [(answer.rows, answer.usage.calls) for answer in answers] == [([(n,)], 1) for n in range(20)]
    assert all(prompt.count("Number #") == 1 for prompt in model.prompts)


async def test_the_sync_call_works_inside_an_event_loop(shop):
    assert ask(shop, GOOD)[0].rows == [(3,)]


@pytest.mark.parametrize("plan", ["reflection", "ensemble"])
def test_a_small_model_that_invents_what_was_asked_for_is_not_asked_again(shop, plan):
    model = ScriptedModel(lambda _: fenced("SELECT avg(salary) FROM customers"))
    model.is_local = True
    answer = Text2SQL(shop, model, plan=plan).ask("What is the average salary?")
    assert (answer.status, answer.sql, answer.usage.calls) == ("unanswerable", None, 1 + (plan == "ensemble"))
    assert "salary" in answer.error
