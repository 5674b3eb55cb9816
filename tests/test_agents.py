import json
import sys

import pytest
from conftest import ROOT, cli, write

from text2sql import ConfigError, Text2SQL
from text2sql.agents.memory import remembered
from text2sql.awel import FlowFactory, FlowPanel
from text2sql.llm.model import Message
from text2sql.testing import Reply, ScriptedModel, ToolCall

COUNT = "SELECT count(*) FROM orders"
TOOLS = '''
    from text2sql.agents import Skill

    def rate(currency: str, year: int = 2024) -> float:
        """Euros for one unit of a currency.

        Args:
            currency: An ISO code.
        """
        return {"NOK": 0.085}[currency]

    def bare(text: str): ...

    def untyped(text):
        """Does nothing."""

    CONVERTING = Skill(name="Converting", prompt="Give amounts in euros.", tools=["rate"])
'''


@pytest.fixture(autouse=True)
def rates():
    write("rates.py", TOOLS)
    path = list(sys.path)
    yield
    sys.path[:] = path
    sys.modules.pop("rates", None)


def agent(**settings):
    write(
        "agent.yml",
        json.dumps({"agents": {"helper": settings}, "workflow": {"plan": "own"}, "own": ["helper", "reflect"]}),
    )


@pytest.mark.parametrize("is_native", [True, False])
def test_an_agent_has_a_profile_tools_and_skills(shop, is_native):
    agent(role="an auditor", rules=["Be exact."], tools=["rates.rate", "run_query"], skills=["rates.CONVERTING"])
    given = ['{"currency": "NOK", "year": "soon"}', '{"currency": "XXX"}', '{"currency": "NOK"}']
    calls = [
        Reply(tool_calls=[ToolCall(name="rate", arguments=one)]) if is_native else f"ACTION: rate {one}"
        for one in given
    ]
    model = ScriptedModel(*calls, COUNT, tools=is_native)
    assert Text2SQL(shop, model).ask("How many?").rows == [(3,)]
    for text in ("You are an auditor", "Be exact.", "Give amounts in euros.", "valid integer", "KeyError", "0.085"):
        assert text in model.prompts[-1]
    assert ("An ISO code." in json.dumps(model.requests[0].tools)) == is_native


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"tools": ["run_qurey"]}, "Did you mean 'run_query'"),
        ({"tools": ["rates.bare"]}, "needs a docstring"),
        ({"tools": ["rates.untyped"]}, "needs a name and a type"),
        ({"tools": ["rates.absent"]}, "cannot load"),
        ({"skills": ["rates.CONVERTING"]}, "needs the tool rate"),
        ({"skills": [{"name": "A", "prompt": "B", "tools": ["run_query"]}], "tools": []}, "needs the tool run_query"),
        ({"gives": "note"}, "reflect needs a query"),
        ({"gaol": "x"}, "Did you mean 'goal'"),
    ],
)
def test_mistakes_show_before_any_call(shop, settings, message):
    agent(**settings)
    with pytest.raises(ConfigError, match=f"agent.yml:1: .*{message}"):
        Text2SQL(shop, ScriptedModel()).ask("How many?")


def test_agents_work_in_parallel_each_with_its_model(shop):
    write(
        "agent.yml",
        """
        agents:
          one: {gives: note, model: first}
          two: {gives: note, model: second}
        own: [{parallel: [one, two]}, generate_sql]
        """,
    )
    main, models = ScriptedModel(COUNT), {"first": ScriptedModel("Fact A."), "second": ScriptedModel("Fact B.")}
    Text2SQL(shop, main, plan="own", models=models).ask("How many?")
    assert "Fact A.\nFact B." in main.prompts[0]


def test_memory_keeps_to_its_budget_and_never_parts_a_call_from_its_output():
    turn = [
        Message(role="assistant", content="", tool_calls=[ToolCall(name="t")]),
        Message(role="tool", content="word " * 500),
    ]
    kept = remembered(turn * 30, 400)
    assert kept[0].role == "assistant"
    assert sum(len(message.content) for message in kept) < 2000
    assert remembered(turn, 10_000) == turn


def test_a_compound_question_is_split_answered_at_once_and_combined(shop):
    def reply(request):
        if "a planner" in request.text:
            return "1. How many orders?\n2. How many customers?\n3. How tall?"
        if "an SQL expert" in request.text:
            return f"SELECT ({COUNT}), (SELECT count(*) FROM customers)"
        return (
            "-- unanswerable: no heights"
            if "tall" in request.text
            else f"SELECT count(*) FROM {request.text.split()[-1][:-1]}"
        )

    model = ScriptedModel(reply, delay=0.3)
    answer = Text2SQL(shop, model, config=ROOT / "workflows/examples/compound.yml").ask("Both counts?")
    assert (answer.rows, answer.warnings) == ([(3, 3)], ['The part "How tall?" has no answer. no heights'])
    assert "SELECT count(*) FROM customers\ncount(*)\n3" in model.prompts[-1]
    starts = [step.started for step in answer.trace if step.node == "generate_sql"]
    assert max(starts) - min(starts) < 0.3


@pytest.mark.parametrize(
    "flags",
    [("reflection",), ("ensemble",), ("baseline",), ("--config", ROOT / "workflows/examples/multi_agent.yml")],
    ids=lambda flags: str(flags[-1])[-15:],
)
def test_an_exported_plan_behaves_the_same(shop, flags):
    flow = json.loads(cli("plans", "export", *flags, "--db", shop).stdout)
    settings = {"config": flags[1]} if len(flags) > 1 else {"plan": flags[0]}
    models = [
        ScriptedModel(lambda request: COUNT if "Attempt 1" in request.text else "SELECT weight FROM orders")
        for _ in "ab"
    ]
    direct = Text2SQL(shop, models[0], **settings).ask("How many?")
    dag = FlowFactory({"text2sql": Text2SQL(shop, models[1], **settings)}).build(FlowPanel(**flow))
    loaded = dag.run_sync(initial_data={"question": "How many?"}).output
    assert (loaded["status"], loaded["sql"], loaded["warnings"]) == (direct.status, direct.sql, direct.warnings)
    assert sorted(step["id"] for step in loaded["trace"]) == sorted(step.id for step in direct.trace)
    assert sorted(models[0].prompts) == sorted(models[1].prompts)
