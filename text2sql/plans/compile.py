"""A checked plan as a graph of AWEL operators."""

from collections import Counter
from collections.abc import Awaitable, Callable
from functools import cache, partial
from typing import Any

from text2sql.awel import DAG, BaseOperator, JoinOperator, MapOperator
from text2sql.config.models import Models
from text2sql.db.database import Database
from text2sql.llm.model import Model
from text2sql.llm.profiles import CAPABLE
from text2sql.plans.plan import NodeStep, Parallel, Plan, Step
from text2sql.run.node import Resources
from text2sql.run.state import State, merge

QUERY_NODE = "execute_sql"
"""Its settings hold for every query in its scope, whichever node runs it."""


def compile_plan(plan: Plan, db: Database, models: Models) -> DAG:
    """The graph takes a State and gives one. It holds nothing of a run, so runs can share it."""
    return Compiler(db, models).graph(plan, spliced=False)


class Compiler:
    def __init__(self, db: Database, models: Models) -> None:
        self._db = db
        self._models = models
        self._readers: list[Model] = []
        self._strategies: dict[int, dict[str, DAG]] = {}

    def graph(self, plan: Plan, spliced: bool) -> DAG:
        with DAG(plan.name) as dag:
            self._add(plan, MapOperator(_same), spliced)
        return dag

    def _add(self, step: Step, after: BaseOperator[Any], spliced: bool) -> BaseOperator[Any]:
        if isinstance(step, NodeStep):
            return after >> step.kind(step.name, step.settings, self._resources(step), spliced)
        if isinstance(step, Plan):
            for inner in step.steps:
                after = self._add(inner, after, spliced)
            return after
        ends = [
            self._add(branch, after >> MapOperator[State, State](enter_branch(name, spliced)), spliced)
            for branch, name in zip(step.branches, branch_names(step), strict=True)
        ]
        return [after, *ends] >> JoinOperator[State](join_branches)

    def _resources(self, step: NodeStep) -> Resources:
        model = partial(self._models.get, step.scope.model_of(step.name), step.scope)
        if step.prompt:  # A mistake in its model then shows before any call.
            self._readers.append(model())
        settings_of = cache(step.scope.settings_of)
        settings_of(QUERY_NODE)
        return Resources(
            db=self._db,
            model=model,
            schema_tokens=lambda: max(
                (reader.schema_tokens for reader in self._readers), default=CAPABLE.schema_tokens
            ),
            settings_of=settings_of,
            prompt=step.prompt,
            strategies=self._graphs_of(step.strategies),
        )

    def _graphs_of(self, strategies: dict[str, Plan]) -> dict[str, DAG]:
        if id(strategies) not in self._strategies:
            graphs = self._strategies[id(strategies)] = {}
            graphs.update({name: self.graph(plan, spliced=True) for name, plan in strategies.items()})
        return self._strategies[id(strategies)]


def branch_names(step: Parallel) -> list[str]:
    total = Counter(branch.name for branch in step.branches)
    return [
        f"{branch.name}#{n}" if total[branch.name] > 1 else branch.name for n, branch in enumerate(step.branches, 1)
    ]


def enter_branch(name: str, spliced: bool) -> Callable[[State], Awaitable[State]]:
    async def enter(state: State) -> State:
        # A branch counts its own rounds. One inside a strategy goes on counting, or the loop would have no bound.
        rounds = state.strategies if spliced else ()
        return state.replace(branch=f"{state.branch}/{name}".lstrip("/"), strategies=rounds)

    return enter


async def _same(state: State) -> State:
    return state


async def join_branches(start: State, *branches: State) -> State:
    return merge(start, branches)
