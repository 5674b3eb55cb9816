import json
import time

import pytest
from conftest import fenced, make_db, write

from text2sql import ConfigError, Text2SQL
from text2sql.testing import Reply, ScriptedModel

GOOD = fenced("SELECT count(*) FROM orders")
KEY = "key-of-the-test-0123456789"


def error(status, message, **headers):
    return status, {"error": {"message": message}}, headers


@pytest.fixture(params=["openai", "hosted_vllm"], ids=["directly", "through litellm"])
def agent(request, server, shop, monkeypatch):
    monkeypatch.setattr("text2sql.llm.service.FIRST_WAIT", 0.01)
    model = f"{{type: {request.param}, model: stub, base_url: '{server.url}', api_key: {KEY}, retries: 3"
    write("agent.yml", f"target: m\nmodels: {{m: {model}, input_price: 2, output_price: 10}}}}\nexplore: [reasoning]")
    return Text2SQL(shop)


def test_a_reply_with_its_usage_and_price(agent, server):
    server.replies = [GOOD]
    answer = agent.ask("?")
    assert (answer.rows, answer.usage.input_tokens, answer.usage.cost) == ([(3,)], 100, pytest.approx(0.0003))
    assert (server.requests[0]["model"], server.requests[0]["authorization"]) == ("stub", f"Bearer {KEY}")


def test_passing_faults_are_waited_out(agent, server):
    server.replies = [error(429, "slow down", **{"Retry-After": "0.4"}), error(503, "busy"), None, GOOD]
    started = time.monotonic()
    assert agent.ask("?").rows == [(3,)]
    assert time.monotonic() - started >= 0.4
    assert len(server.requests) == 4


def test_retries_are_bounded_and_do_not_multiply(agent, server):
    server.replies = [error(500, "broken")]
    assert "after 4 tries" in agent.ask("?").error
    assert len(server.requests) == 4


@pytest.mark.parametrize(
    ("reply", "cause"), [(error(401, f"Bad key {KEY}"), "API key"), (error(429, "insufficient_quota"), "quota")]
)
def test_a_bad_key_or_a_spent_quota_stops_at_once_and_shows_no_key(agent, server, reply, cause):
    server.replies = [reply]
    answer = agent.ask("?")
    assert (cause in answer.error, len(server.requests)) == (True, 1)
    assert KEY not in answer.to_json(prompts=True)


def test_a_rejected_parameter_is_dropped(agent, server):
    server.replies = [error(400, "Unsupported value: 'temperature'"), GOOD]
    assert agent.ask("?").rows == [(3,)]
    assert ["temperature" in request for request in server.requests] == [True, False]


def test_native_tool_calls(agent, server):
    call = {"id": "c1", "type": "function", "function": {"name": "run_query", "arguments": '{"sql": "SELECT 6 * 7"}'}}
    server.replies = [{"content": None, "tool_calls": [call]}, GOOD]
    assert agent.ask("?", plan="explore").rows == [(3,)]
    last = server.requests[1]["messages"][-1]
    assert (last["role"], last["tool_call_id"], "42" in last["content"]) == ("tool", "c1", True)


def test_a_service_without_tools_gets_plain_text(agent, server):
    server.replies = [error(400, "tools are not supported"), GOOD]
    assert agent.ask("?", plan="explore").rows == [(3,)]
    assert "tools" not in server.requests[1]
    assert "ACTION:" in server.requests[1]["messages"][-1]["content"]


def test_a_prompt_that_is_too_long_is_shrunk(server):
    db = make_db("wide.db", "".join(f"CREATE TABLE t{n} (first_of_{n} TEXT, second_of_{n} TEXT);" for n in range(80)))
    server.replies = [error(400, "maximum context length exceeded")] * 2 + [fenced("SELECT 1")]
    assert Text2SQL(db, "openai/stub", base_url=server.url).ask("?").rows == [(1,)]
    sizes = [len(str(request["messages"])) for request in server.requests]
    assert sizes[0] > sizes[1] > sizes[2]


@pytest.mark.parametrize(
    ("limit", "key"),
    [("max_tokens: 1200", "max_tokens"), ("max_cost: 0.5", "max_cost"), ("max_seconds: 0.5", "max_seconds")],
)
def test_each_limit_of_the_budget_ends_the_run(shop, limit, key):
    write("agent.yml", f"budget: {{{limit}}}")
    bad = Reply(text=fenced("SELECT weight FROM orders"), input_tokens=1100, cost=0.6)
    answer = Text2SQL(shop, ScriptedModel(lambda request: bad, delay=0.3)).ask("?")
    assert answer.status == "failed"
    assert f"budget.{key}" in answer.error


def test_a_misspelt_model(shop):
    with pytest.raises(ConfigError, match="Did you mean 'local'"):
        Text2SQL(shop, "locl").ask("?")


def test_a_signed_tool_call_goes_back_with_its_signature(shop, server):
    call = {"id": "1", "function": {"name": "list_tables"}, "extra_content": {"google": {"thought_signature": "x"}}}
    server.replies = [{"content": None, "tool_calls": [call]}, "SELECT 1"]
    write("agent.yml", "own: [reasoning]")
    assert Text2SQL(shop, "openai/stub", base_url=server.url, plan="own").ask("One?").rows == [(1,)]
    assert server.requests[1]["messages"][-2]["tool_calls"][0]["extra_content"] == call["extra_content"]


def test_claude_gets_its_schema_marked_for_caching_and_is_retried_only_by_us(shop, server):
    model = {"model": "anthropic/claude-sonnet-4-5", "base_url": server.url, "api_key": "none", "retries": 1}
    write("agent.yml", json.dumps({"target": "m", "models": {"m": model}}))
    server.replies = [(500, {"error": {"message": "overloaded"}}, {})]
    assert (Text2SQL(shop).ask("One?").status, len(server.requests)) == ("failed", 2)
    assert server.requests[0]["system"][-1]["cache_control"] == {"type": "ephemeral"}
