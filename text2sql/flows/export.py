"""A checked plan as a flow's JSON."""

from collections import Counter
from collections.abc import Collection
from typing import Any

from text2sql.awel.flow.panel import FORMAT_VERSION
from text2sql.plans.compile import branch_names
from text2sql.plans.tree import NodeStep, Plan, PlanStep

OPERATORS = "text2sql.flows.operators"
RESOURCE = "text2sql"
COLUMN, ROW = 260, 140


def as_flow(plan: Plan, plans: Collection[str], arguments: dict[str, Any]) -> dict[str, Any]:
    """`arguments` are those of `Text2SQL`."""
    nodes: list[dict[str, Any]] = []
    edges: list[dict[str, Any]] = []
    depths: dict[str, int] = {}
    names: Counter[str] = Counter()

    def add(label: str, type_cls: str, sources: list[str], kind: str = "operator", **parameters: Any) -> str:
        names[label] += 1
        id = label if names[label] == 1 else f"{label} {names[label]}"
        depth = 1 + max((depths[source] for source in sources), default=-1)
        position = {"x": COLUMN * depth, "y": ROW * list(depths.values()).count(depth)}
        depths[id] = depth
        given = [{"name": name, "value": value} for name, value in parameters.items() if value]
        data = {"flow_type": kind, "type_cls": type_cls, "label": label, "parameters": given}
        nodes.append({"id": id, "type": kind, "position": position, "data": data})
        for order, source in enumerate(sources):
            edges.append(
                {"id": f"e{len(edges)}", "source": source, "target": id, "source_order": 0, "target_order": order}
            )
        return id

    def walk(step: PlanStep, after: str, within: list[str]) -> str:
        if isinstance(step, NodeStep):
            return add(step.name, f"{OPERATORS}.Step", [after, RESOURCE], node=step.name, within=within)
        if isinstance(step, Plan):
            for inner in step.steps:
                after = walk(inner, after, [*within, step.name] if step.name in plans else within)
            return after
        ends = [
            walk(branch, add("branch", f"{OPERATORS}.Branch", [after], name=name), within)
            for branch, name in zip(step.branches, branch_names(step), strict=True)
        ]
        return add("join", f"{OPERATORS}.Join", [after, *ends])

    add(RESOURCE, "text2sql.Text2SQL", [], "resource", **arguments)
    last = walk(plan, add("start", f"{OPERATORS}.Start", [RESOURCE], plan=plan.name), [])
    add("finish", f"{OPERATORS}.Finish", [last])
    about = {"format_version": FORMAT_VERSION, "name": plan.name, "label": plan.name, "flow_category": "common"}
    return about | {"variables": [], "flow_data": {"nodes": nodes, "edges": edges}}
