"""A checked plan as a graph of AWEL operators."""

from collections import Counter
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from text2sql.awel import DAG, BaseOperator, JoinOperator, MapOperator
from text2sql.config.models import Models
from text2sql.config.source_settings import ScopedSettings
from text2sql.llm.model import Model
from text2sql.plans.tree import NodeStep, Parallel, Plan, PlanStep
from text2sql.run.context import Placement, Strategy
from text2sql.run.merging import merge
from text2sql.run.state import State


class Compiler:
    """Its graphs take a State and give one. They hold nothing of a run or a database, so any run can use them."""

    def __init__(self, models: Models) -> None:
        self._models = models
        self._readers: list[Model] = []
        self._strategies: dict[int, dict[str, Strategy]] = {}

    def graph(self, plan: Plan, spliced: bool = False) -> DAG:
        with DAG(plan.name) as dag:
            self._add(plan, MapOperator(_same), spliced)
        return dag

    def _add(self, step: PlanStep, after: BaseOperator[Any], spliced: bool) -> BaseOperator[Any]:
        if isinstance(step, NodeStep):
            return after >> step.kind(step.name, step.settings, self._placement(step, spliced))
        if isinstance(step, Plan):
            for inner in step.steps:
                after = self._add(inner, after, spliced)
            return after
        ends = [
            self._add(branch, after >> MapOperator[State, State](enter_branch(name, spliced)), spliced)
            for branch, name in zip(step.branches, branch_names(step), strict=True)
        ]
        return [after, *ends] >> JoinOperator[State](join_branches)

    def _placement(self, step: NodeStep, spliced: bool) -> Placement:
        model = partial(self._models.get, step.scope.model_of(step.name), step.scope)
        if step.prompt:  # A mistake in its model then shows before any call.
            self._readers.append(model())
        settings = ScopedSettings(step.scope, step.name)
        _ = settings.limits  # So does one in the limits.
        return Placement(
            model=model,
            temperature=step.settings.temperature,
            readers=lambda: [model()] if step.settings.model else self._readers,
            source_settings=settings,
            prompt=step.prompt,
            strategies=self._compiled(step.strategies),
            is_spliced=spliced,
        )

    def _compiled(self, strategies: dict[str, Plan]) -> dict[str, Strategy]:
        if id(strategies) not in self._strategies:
            compiled = self._strategies[id(strategies)] = {}  # A strategy's own `reflect` gets this very dict.
            for name, plan in strategies.items():
                compiled[name] = Strategy(plan.description, self.graph(plan, spliced=True))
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
