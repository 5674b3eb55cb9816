"""A user's typed data, and the ids of attempts."""

import datetime as dt
import importlib
import sys
from decimal import Decimal

import pytest
from conftest import write

from text2sql import ConfigError, State, StateData, Text2SQL
from text2sql.awel import DefaultWorkflowRunner
from text2sql.errors import ModelError
from text2sql.run.request import Task
from text2sql.testing import ScriptedModel

COUNT = "SELECT count(*) FROM orders"
NODES = """
import datetime as dt
from decimal import Decimal
from text2sql.node import Node, StateData

runs = []

class Visits(StateData):
    branches: tuple[str, ...] = ()
    price: Decimal = Decimal("0")
    day: dt.date | None = None
    seen: dict[str, bool] = {}

class Tally(StateData):
    count: int = 0

    @classmethod
    def merge(cls, start, branches):
        before = start.count if start else 0
        return cls(count=before + sum(branch.count - before for branch in branches))

class Visit(Node):
    async def run(self, state, context):
        runs.append(state.branch)
        visits, tally = state.get(Visits) or Visits(), state.get(Tally) or Tally()
        visits = visits.replace(branches=(*visits.branches, state.branch), price=Decimal("0.10"), day=state.task.today)
        visits = visits.replace(seen=visits.seen | {state.branch: True})
        return state.with_data(visits).with_data(Tally(count=tally.count + 1))
"""
PLANS = """
own:
  - visiting.Visit
  - parallel: [left, right]
  - fixed
left: [visiting.Visit]
right: [visiting.Visit, visiting.Visit]
"""


@pytest.fixture
def visiting(shop, monkeypatch):
    write("visiting.py", NODES)
    write("agent.yml", PLANS)
    monkeypatch.syspath_prepend(shop.parent)
    yield importlib.import_module("visiting")
    del sys.modules["visiting"]


def expected(visiting):
    return visiting.Visits(
        branches=("", "left", "right", "right"),
        price=Decimal("0.10"),
        day=dt.date(2025, 6, 1),
        seen={"": True, "left": True, "right": True},
    )


def test_data_passes_a_join_and_is_saved_with_the_answer(shop, visiting):
    agent = Text2SQL(shop, ScriptedModel(COUNT), plan="own")
    answer = agent.ask("How many?", today="2025-06-01")
    assert (answer.get(visiting.Visits), answer.get(visiting.Tally).count) == (expected(visiting), 4)
    assert agent.resume(answer.run_id).get(visiting.Visits) == expected(visiting)


def test_data_and_ids_survive_resuming(shop, visiting):
    write("agent.yml", PLANS.replace("fixed", "reflection"))
    agent = Text2SQL(shop, ScriptedModel("SELECT weight FROM orders", ModelError("down"), COUNT), plan="own")
    failed = agent.ask("How many?", today="2025-06-01")
    answer = agent.resume(failed.run_id)
    assert (failed.status, answer.rows, len(visiting.runs)) == ("failed", [(3,)], 4)
    assert answer.get(visiting.Visits) == expected(visiting)
    assert answer.attempts[0].id == failed.attempts[0].id != answer.attempts[1].id


def test_data_comes_back_from_a_runner(shop, visiting, server):
    server.replies = [COUNT]
    agent = Text2SQL(shop, "openai/stub", base_url=server.url, plan="own", runner=DefaultWorkflowRunner())
    assert agent.ask("How many?", today="2025-06-01").get(visiting.Visits) == expected(visiting)


def test_data_goes_into_the_parts_of_a_question_and_comes_out(shop, visiting):
    write(
        "agent.yml",
        """
        agents: {splitter: {gives: parts, tools: []}}
        own: [visiting.Visit, splitter, answer_parts, fixed]
        reflection_nodes: {part: [visiting.Visit, fixed]}
        """,
    )
    answer = Text2SQL(shop, ScriptedModel("1. One?\n2. Two?", lambda _: COUNT), plan="own").ask("Both?")
    assert answer.get(visiting.Visits).branches == ("", "part#1", "part#2")


class Anything(StateData):
    value: object = None


@pytest.mark.parametrize("value", [Anything(value=object()), {"plain": "dict"}])
def test_what_cannot_be_kept_is_refused_at_once(value):
    with pytest.raises(ConfigError, match=r"cannot be kept in the state|takes an instance of a subclass"):
        State(task=Task(question="?", today=dt.date.today())).with_data(value)


@pytest.mark.parametrize(
    "plan",
    [
        "[ensemble]",
        "[schema_linking, generate_sql, {parallel: [execute_sql, execute_sql]}, selection]",
        "[schema_linking, {parallel: [[{parallel: [generate_sql, generate_sql]}], reflection]}, selection]",
    ],
)
def test_attempts_have_their_own_ids_which_are_the_same_on_every_run(shop, plan):
    write("agent.yml", f"own: {plan}")
    agent = Text2SQL(shop, ScriptedModel(lambda request: f"SELECT {len(request.variant)}"), plan="own")
    first, second = ([attempt.id for attempt in agent.ask("Which?").attempts] for _ in range(2))
    assert len(set(first)) == len(first) >= 3
    assert all(first) and first == second
