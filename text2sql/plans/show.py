"""A plan for people to read: as an indented list, or as a Mermaid flowchart."""

import hashlib
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

from text2sql.config.file import RULE_KEYS
from text2sql.config.models import Models
from text2sql.knowledge.passages import GLOSSARIES, TEXTS
from text2sql.plans.tree import NodeStep, Parallel, Plan, PlanStep, walk

KNOWLEDGE_FILES = (*TEXTS, *GLOSSARIES, ".json")


def as_text(plan: Plan) -> str:
    lines = list(_lines(plan, 0))
    if strategies := _strategies(plan):
        lines.append("reflection_nodes:")
        lines += [f"  {name}: {', '.join(step.name for step in inner.steps)}" for name, inner in strategies.items()]
    return "\n".join(lines)


def as_mermaid(plan: Plan) -> str:
    lines, ids = ["flowchart TD"], count()

    def add(step: PlanStep, before: list[str]) -> list[str]:
        if isinstance(step, Parallel):
            return [end for branch in step.branches for end in add(branch, before)]
        if isinstance(step, Plan):
            for inner in step.steps:
                before = add(inner, before)
            return before
        node = f"n{next(ids)}"
        lines.append(f'  {node}["{step.name}"]')
        lines.extend(f"  {parent} --> {node}" for parent in before)
        if step.strategies:
            lines.append(f'  {node} -. "{" | ".join(step.strategies)}" .-> {node}')
        return [node]

    add(plan, [])
    return "\n".join(lines)


def as_data(plan: Plan, models: Models) -> dict[str, Any]:
    """All that decides a plan's answers, by node: settings, model and prompt. It holds no secret."""
    data: dict[str, Any] = {}

    def add(step: PlanStep, place: str) -> None:
        if not isinstance(step, NodeStep):
            for number, inner in enumerate(step.steps if isinstance(step, Plan) else step.branches, 1):
                add(inner, f"{place}/{number}.{inner.name}")
            return
        data[place] = step.settings.model_dump(mode="json", exclude={"model", "prompt"})
        for key in RULE_KEYS & data[place].keys():
            if not data[place][key]:
                del data[place][key]
        for key, value in vars(step.settings).items():
            if isinstance(value, Path) and key != "prompt":  # Metrics, documents and examples count by their content.
                files = sorted(file for file in [value, *value.rglob("*")] if file.suffix in KNOWLEDGE_FILES)
                data[place][key] = _digest(b"".join(file.read_bytes() for file in files if file.is_file()))
        if step.prompt:
            data[place]["model"] = models.get(step.scope.model_of(step.name), step.scope).identity
            data[place]["prompt"] = _digest("".join(step.prompt.sources.values()).encode())
        if "reflection_nodes" not in place:
            for name, strategy in step.strategies.items():
                if strategy.description:
                    data[f"{place}/reflection_nodes.{name}"] = {"description": strategy.description}
                add(strategy, f"{place}/reflection_nodes.{name}")

    add(plan, plan.name)
    return data


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _lines(step: PlanStep, depth: int) -> Iterator[str]:
    indent = "  " * depth
    if isinstance(step, NodeStep):
        changed = step.settings.model_dump(mode="json", exclude_defaults=True, exclude={"model"})
        if step.prompt:
            changed = {"model": step.scope.model_of(step.name).value, **changed}
        details = ", ".join(f"{key}: {value}" for key, value in changed.items())
        yield f"{indent}{step.name}{f'  ({details})' if details else ''}"
        return
    config = f"  (config: {step.config.file})" if isinstance(step, Plan) and step.config else ""
    yield f"{indent}{step.name}:{config}"
    for inner in step.steps if isinstance(step, Plan) else step.branches:
        yield from _lines(inner, depth + 1)


def _strategies(plan: Plan) -> dict[str, Plan]:
    nodes = [step for step in walk(plan) if isinstance(step, NodeStep)]
    return {name: strategy for step in nodes for name, strategy in step.strategies.items()}
