"""Runs one call. The call has its own copy of the wiring, which is what splicing changes."""

from __future__ import annotations

import asyncio
import inspect
import threading
from abc import ABC, abstractmethod
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from text2sql.awel.context import SKIP_DATA, DAGContext, Variables, current_context, unshared
from text2sql.awel.streams import Stream, is_stream
from text2sql.awel.threads import in_thread

if TYPE_CHECKING:
    from text2sql.awel.operator import BaseOperator


class WorkflowRunner(ABC):
    """Decides where a call runs."""

    @abstractmethod
    async def execute_workflow(
        self,
        node: BaseOperator[Any],
        call_data: Any = None,
        streaming_call: bool = False,
        exist_dag_ctx: DAGContext | None = None,
        dag_variables: Variables | None = None,
    ) -> DAGContext:
        """Runs `node` and its ancestors. The context's `output` is the node's."""


class DefaultWorkflowRunner(WorkflowRunner):
    """In this process."""

    async def execute_workflow(
        self,
        node: BaseOperator[Any],
        call_data: Any = None,
        streaming_call: bool = False,
        exist_dag_ctx: DAGContext | None = None,
        dag_variables: Variables | None = None,
    ) -> DAGContext:
        return await execute([node], call_data, dag_variables, streaming_call, exist_dag_ctx)


class Step:
    """An operator's part in one call. An operator that is spliced in twice has two steps."""

    __slots__ = ("edges", "inputs", "left_out", "operator", "splices", "waiting")

    def __init__(self, operator: BaseOperator[Any] | None, inputs: int) -> None:
        self.operator = operator
        self.inputs: list[Any] = [None] * inputs
        self.waiting = inputs
        self.edges: list[tuple[Step, int]] = []
        """Each child, with the position at which it takes this step's output."""
        self.left_out: set[BaseOperator[Any]] | None = None
        self.splices: list[BaseOperator[Any]] = []


current_step: ContextVar[Step | None] = ContextVar("awel_step", default=None)


async def execute(
    targets: list[BaseOperator[Any]],
    call_data: Any,
    variables: Variables | None = None,
    streaming_call: bool = False,
    outer: DAGContext | None = None,
) -> DAGContext:
    """A call inside `outer` has its shared data and its variables."""
    dag = targets[0].dag if targets else None
    variables = {**unshared(dag.variables if dag else {}), **(outer.variables if outer else {}), **(variables or {})}
    context = DAGContext(call_data, variables, streaming_call)
    if outer:
        context._shared = outer._shared
    start, end = Step(None, 0), Step(None, len(targets))
    for position, step in enumerate(_lay_out(targets, after=start)):
        step.edges.append((end, position))
    token = current_context.set(context)
    try:
        await _run_from(_pass_on(start, call_data, []), dag.max_concurrency if dag else None)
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


def _pass_on(step: Step, output: Any, inputs: list[Any]) -> list[Step]:
    """Hands a finished step's output to its children, and returns those that can now run."""
    for leaf in reversed(step.splices):
        children, step.edges = step.edges, []
        (last,) = _lay_out([leaf], after=step)
        last.edges, last.left_out, step.left_out = children, step.left_out, None
    left_out, copies = step.left_out or (), None
    if is_stream(output):
        if not any(output is one for one in inputs):
            output = Stream(output, current_context.get(), inputs, step.operator.timeout if step.operator else None)
        if (readers := sum(child.operator not in left_out for child, _ in step.edges)) > 1:
            copies = output.copies(readers)
    ready = []
    for child, position in step.edges:
        child.inputs[position] = SKIP_DATA if child.operator in left_out else copies.pop() if copies else output
        child.waiting -= 1
        if not child.waiting and child.operator:
            ready.append(child)
    return ready


async def _run_step(step: Step) -> list[Step]:
    operator = step.operator
    assert operator
    inputs, step.inputs = step.inputs, []
    if all(value is SKIP_DATA for value in inputs):
        return _pass_on(step, SKIP_DATA, [])
    token = current_step.set(step)
    try:
        if operator.retries or operator.timeout:
            output = await _run_guarded(step, inputs)
        elif operator._plain_function(inputs):
            step, output = await _run_plain(step, inputs)
        else:
            output = await operator._run(inputs)
    finally:
        current_step.reset(token)
    return _pass_on(step, output, inputs)


async def _run_guarded(step: Step, inputs: list[Any]) -> Any:
    operator, failures = step.operator, 0
    assert operator
    retries = 0 if any(map(is_stream, inputs)) else operator.retries  # A stream cannot be read twice.
    while True:
        try:
            async with asyncio.timeout(operator.timeout) as limit:
                return await operator._run(inputs)
        except Exception as error:
            if failures < retries:
                step.splices.clear()
                await asyncio.sleep(operator.retry_delay * 2**failures)
                failures += 1
            elif limit.expired():
                raise TimeoutError(f"'{operator}' did not finish within {operator.timeout:g} s.") from error
            else:
                raise


async def _run_plain(first: Step, inputs: list[Any]) -> tuple[Step, Any]:
    """A plain function may block, so it gets a thread. That costs more than most functions, so a chain shares one."""
    abandoned = threading.Event()

    def work(step: Step, inputs: list[Any]) -> tuple[Step, Any]:
        function = step.operator and step.operator._plain_function(inputs)
        while True:
            assert function
            current_step.set(step)
            inputs = [output := function(*inputs)]
            child = step.edges[0][0] if len(step.edges) == 1 and not step.splices else None
            after = child.operator if child and len(child.inputs) == 1 else None
            if not after or after.retries or after.timeout or output is SKIP_DATA or inspect.isawaitable(output):
                return step, output
            if not (function := after._plain_function(inputs)) or abandoned.is_set():
                return step, output
            step = step.edges[0][0]

    try:
        last, output = await in_thread(work, first, inputs)
    finally:
        abandoned.set()
    current_step.set(last)
    return last, await output if inspect.isawaitable(output) else output


async def _run_from(ready: list[Step], limit: int | None) -> None:
    running: set[asyncio.Task[list[Step]]] = set()
    finished: asyncio.Queue[asyncio.Task[list[Step]]] = asyncio.Queue()
    try:
        while ready or running:
            if len(ready) == 1 and not running:  # A chain needs no tasks.
                ready = await _run_step(ready[0])
                continue
            room = limit - len(running) if limit else len(ready)
            for step in ready[:room]:
                task = asyncio.create_task(_run_step(step))
                task.add_done_callback(finished.put_nowait)
                running.add(task)
            del ready[:room]
            task = await finished.get()
            running.remove(task)
            ready += task.result()
    finally:
        for task in running:
            task.cancel()
        if running:
            await asyncio.gather(*running, return_exceptions=True)
