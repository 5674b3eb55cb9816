"""Runs one call. The call has its own copy of the wiring, which is what splicing changes."""

from __future__ import annotations

import asyncio
import inspect
import threading
from collections.abc import Awaitable, Callable, Sequence
from contextvars import ContextVar
from typing import Any, Protocol

from text2sql.awel.context import SKIP_DATA, DAGContext, Variables, current_context, unshared
from text2sql.awel.streams import Stream, is_stream
from text2sql.awel.threads import in_thread


class Graph(Protocol):
    variables: dict[str, Any]
    max_concurrency: int | None


class Operator(Protocol):
    """What the runner needs of a `BaseOperator`."""

    retries: int
    retry_delay: float
    timeout: float | None

    @property
    def dag(self) -> Graph | None: ...
    @property
    def upstream(self) -> Sequence[Operator]: ...
    def _plain_function(self, inputs: list[Any]) -> Callable[..., Any] | None: ...
    async def _run(self, inputs: list[Any]) -> Any: ...


Delegate = Callable[[Operator, list[Any]], Awaitable[Any] | None]
"""Gets an operator and its inputs. It gives the work to do in place of the operator's own, or None."""


class Visit:
    """An operator's part in one call. An operator that is spliced in twice has two visits."""

    __slots__ = ("edges", "inputs", "left_out", "operator", "splices", "waiting")

    def __init__(self, operator: Operator | None, inputs: int) -> None:
        self.operator = operator
        self.inputs: list[Any] = [None] * inputs
        self.waiting = inputs
        self.edges: list[tuple[Visit, int]] = []
        """Each child, with the position at which it takes this visit's output."""
        self.left_out: set[Operator] | None = None
        self.splices: list[Operator] = []


current_visit: ContextVar[Visit | None] = ContextVar("awel_visit", default=None)
_delegate: ContextVar[Delegate | None] = ContextVar("awel_delegate", default=None)


async def execute(
    targets: Sequence[Operator],
    call_data: Any,
    variables: Variables | None = None,
    streaming_call: bool = False,
    outer: DAGContext | None = None,
    delegate: Delegate | None = None,
) -> DAGContext:
    """A call inside `outer` has its shared data and its variables. A `delegate` holds for inner calls too."""
    dag = targets[0].dag if targets else None
    variables = {**unshared(dag.variables if dag else {}), **(outer.variables if outer else {}), **(variables or {})}
    context = DAGContext(call_data, variables, streaming_call)
    if outer:
        context._shared = outer._shared
    start, end = Visit(None, 0), Visit(None, len(targets))
    for position, visit in enumerate(_lay_out(targets, after=start)):
        visit.edges.append((end, position))
    context_token = current_context.set(context)
    delegate_token = _delegate.set(delegate or _delegate.get())
    try:
        await _run_from(_pass_on(start, call_data, []), dag.max_concurrency if dag else None)
    finally:
        _delegate.reset(delegate_token)
        current_context.reset(context_token)
    context.output = end.inputs[0] if len(targets) == 1 else end.inputs
    return context


def _lay_out(targets: Sequence[Operator], after: Visit) -> list[Visit]:
    """Makes visits for the targets and their ancestors, hangs the roots on `after`, and returns the targets'."""
    visits = {target: Visit(target, len(target.upstream) or 1) for target in targets}
    queue = list(visits)
    for operator in queue:
        if not operator.upstream:
            after.edges.append((visits[operator], 0))
        for position, parent in enumerate(operator.upstream):
            if parent not in visits:
                visits[parent] = Visit(parent, len(parent.upstream) or 1)
                queue.append(parent)
            visits[parent].edges.append((visits[operator], position))
    return [visits[target] for target in targets]


def _pass_on(visit: Visit, output: Any, inputs: list[Any]) -> list[Visit]:
    """Hands a finished visit's output to its children, and returns those that can now run."""
    for leaf in reversed(visit.splices):
        children, visit.edges = visit.edges, []
        (last,) = _lay_out([leaf], after=visit)
        last.edges, last.left_out, visit.left_out = children, visit.left_out, None
    left_out, copies = visit.left_out or (), None
    if is_stream(output):
        if not any(output is one for one in inputs):
            output = Stream(output, current_context.get(), inputs, visit.operator.timeout if visit.operator else None)
        if (readers := sum(child.operator not in left_out for child, _ in visit.edges)) > 1:
            copies = output.copies(readers)
    ready = []
    for child, position in visit.edges:
        if child.operator in left_out:
            child.inputs[position] = SKIP_DATA
        else:
            child.inputs[position] = copies.pop() if copies else output
        child.waiting -= 1
        if not child.waiting and child.operator:
            ready.append(child)
    return ready


async def _run_visit(visit: Visit) -> list[Visit]:
    operator = visit.operator
    assert operator
    inputs, visit.inputs = visit.inputs, []
    if all(value is SKIP_DATA for value in inputs):
        return _pass_on(visit, SKIP_DATA, [])
    token = current_visit.set(visit)
    try:
        if operator.retries or operator.timeout:
            output = await _run_guarded(visit, inputs)
        elif operator._plain_function(inputs):
            visit, output = await _run_plain(visit, inputs)
        else:
            output = await _work_of(operator, inputs)
    finally:
        current_visit.reset(token)
    return _pass_on(visit, output, inputs)


def _work_of(operator: Operator, inputs: list[Any]) -> Awaitable[Any]:
    delegate = _delegate.get()
    return (delegate and delegate(operator, inputs)) or operator._run(inputs)


async def _run_guarded(visit: Visit, inputs: list[Any]) -> Any:
    operator, failures = visit.operator, 0
    assert operator
    retries = 0 if any(map(is_stream, inputs)) else operator.retries  # A stream cannot be read twice.
    while True:
        try:
            async with asyncio.timeout(operator.timeout) as limit:
                return await _work_of(operator, inputs)
        except Exception as error:
            if failures < retries:
                visit.splices.clear()
                await asyncio.sleep(operator.retry_delay * 2**failures)
                failures += 1
            elif limit.expired():
                raise TimeoutError(f"'{operator}' did not finish within {operator.timeout:g} s.") from error
            else:
                raise


async def _run_plain(first: Visit, inputs: list[Any]) -> tuple[Visit, Any]:
    """A plain function may block, so it gets a thread. That costs more than most functions, so a chain shares one."""
    abandoned = threading.Event()

    def work(visit: Visit, inputs: list[Any]) -> tuple[Visit, Any]:
        function = visit.operator and visit.operator._plain_function(inputs)
        while True:
            assert function
            current_visit.set(visit)
            inputs = [output := function(*inputs)]
            child = visit.edges[0][0] if len(visit.edges) == 1 and not visit.splices else None
            after = child.operator if child and len(child.inputs) == 1 else None
            if not after or after.retries or after.timeout or output is SKIP_DATA or inspect.isawaitable(output):
                return visit, output
            if not (function := after._plain_function(inputs)) or abandoned.is_set():
                return visit, output
            visit = visit.edges[0][0]

    try:
        last, output = await in_thread(work, first, inputs)
    finally:
        abandoned.set()
    current_visit.set(last)
    return last, await output if inspect.isawaitable(output) else output


async def _run_from(ready: list[Visit], limit: int | None) -> None:
    running: set[asyncio.Task[list[Visit]]] = set()
    finished: asyncio.Queue[asyncio.Task[list[Visit]]] = asyncio.Queue()
    try:
        while ready or running:
            if len(ready) == 1 and not running:  # A chain needs no tasks.
                ready = await _run_visit(ready[0])
                continue
            room = limit - len(running) if limit else len(ready)
            for visit in ready[:room]:
                task = asyncio.create_task(_run_visit(visit))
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
