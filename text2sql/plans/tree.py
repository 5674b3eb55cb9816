"""A plan as a tree of steps."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from text2sql.config.file import Config
from text2sql.config.scope import Scope
from text2sql.run.node import Node, NodeSettings
from text2sql.run.prompt import Prompt


@dataclass(frozen=True, eq=False)
class NodeStep:
    name: str
    kind: type[Node]
    settings: NodeSettings
    prompt: Prompt | None
    scope: Scope
    strategies: dict[str, Plan] = field(repr=False)
    """What it may splice in. A strategy's own `reflect` shares this dict."""


@dataclass(frozen=True)
class Parallel:
    branches: tuple[NodeStep | Parallel | Plan, ...]
    name: str = "parallel"


@dataclass(frozen=True)
class Plan:
    name: str
    steps: tuple[NodeStep | Parallel | Plan, ...]
    config: Config | None = None
    description: str = ""
    """Of a strategy."""


PlanStep = NodeStep | Parallel | Plan


def walk(step: PlanStep) -> Iterator[PlanStep]:
    """The step and all inside it, without the strategies."""
    yield step
    if not isinstance(step, NodeStep):
        for inner in step.steps if isinstance(step, Plan) else step.branches:
            yield from walk(inner)


def warnings_of(plan: Plan, scope: Scope) -> list[str]:
    configs = [*scope.layers, *(step.config for step in walk(plan) if isinstance(step, Plan) and step.config)]
    return [warning for config in configs for warning in config.warnings]
