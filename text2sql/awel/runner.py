"""Runs one call. The call has its own copy of the wiring, which is what splicing changes."""

from __future__ import annotations

import asyncio
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from text2sql.awel.context import SKIP_DATA, DAGContext, current_context

if TYPE_CHECKING:
    from text2sql.awel.operator import BaseOperator


class Step:
    """An operator's part in one call. An operator that is spliced in twice has two steps."""

    __slots__ = ("edges", "forked", "inputs", "left_out", "operator", "splices", "waiting")

    def __init__(self, operator: BaseOperator[Any] | None, inputs: int) -> None:
        self.operator = operator
        self.inputs: list[Any] = [None] * inputs
        self.waiting = inputs
        self.edges: list[tuple[Step, int]] = []
        """Each child, with the position at which it takes this step's output."""
        self.left_out: set[BaseOperator[Any]] | None = None
        self.splices: list[BaseOperator[Any]] = []
        self.forked = False


current_step: ContextVar[Step | None] = ContextVar("awel_step", default=None)


async def execute(targets: list[BaseOperator[Any]], call_data: Any) -> DAGContext:
    context = DAGContext(call_data)
    start, end = Step(None, 0), Step(None, len(targets))
    for position, step in enumerate(_lay_out(targets, after=start)):
        step.edges.append((end, position))
    token = current_context.set(context)
    try:
        await _run_from(_pass_on(start, call_data))
    finally:
        current_context.reset(token)
    context.output = end.inputs[0] if len(targets) == 1 else end.inputs
    return context


def _lay_out(targets: list[BaseOperator[Any]], after: Step) -> list[Step]:
    """Makes steps for the targets and their ancestors, hangs the roots on `after`, and returns the targets'."""
    steps = {target: Step(target, len(target.upstream) or 1) for target in targets}
    queue = list(steps)
    for operator in queue:
        if not operator.upstream:
            after.edges.append((steps[operator], 0))
        for position, parent in enumerate(operator.upstream):
            if parent not in steps:
                steps[parent] = Step(parent, len(parent.upstream) or 1)
                queue.append(parent)
            steps[parent].edges.append((steps[operator], position))
    return [steps[target] for target in targets]


def _pass_on(step: Step, output: Any) -> list[Step]:
    """Hands a finished step's output to its children, and returns those that can now run."""
    for leaf in reversed(step.splices):
        children, step.edges = step.edges, []
        (last,) = _lay_out([leaf], after=step)
        last.edges, last.left_out, step.left_out = children, step.left_out, None
    ready = []
    for child, position in step.edges:
        child.inputs[position] = SKIP_DATA if step.left_out and child.operator in step.left_out else output
        child.waiting -= 1
        if not child.waiting and child.operator:
            ready.append(child)
    return ready


async def _run_step(step: Step) -> list[Step]:
    assert step.operator
    inputs, step.inputs = step.inputs, []
    if all(value is SKIP_DATA for value in inputs):
        return _pass_on(step, SKIP_DATA)
    token = current_step.set(step)
    try:
        output = await step.operator._run(inputs)
    finally:
        current_step.reset(token)
    return _pass_on(step, output)


async def _run_from(ready: list[Step]) -> None:
    running: set[asyncio.Task[list[Step]]] = set()
    finished: asyncio.Queue[asyncio.Task[list[Step]]] = asyncio.Queue()
    try:
        while ready or running:
            if len(ready) == 1 and not running:  # A chain needs no tasks.
                ready = await _run_step(ready[0])
                continue
            for step in ready:
                step.forked = True
                task = asyncio.create_task(_run_step(step))
                task.add_done_callback(finished.put_nowait)
                running.add(task)
            task = await finished.get()
            running.remove(task)
            ready = task.result()
    finally:
        for task in running:
            task.cancel()
        if running:
            await asyncio.gather(*running, return_exceptions=True)
