"""A graph, its operators, and where a call of it runs. Each of the three refers to the other two."""

from __future__ import annotations

import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextvars import ContextVar, Token
from typing import Any, ClassVar, Generic, Self, TypeVar, cast

from text2sql.awel import metadata as described
from text2sql.awel.context import DAGContext, Variables, current_context
from text2sql.awel.metadata import OperatorCategory, OperatorType
from text2sql.awel.runner import current_visit, execute
from text2sql.awel.streams import StreamCall
from text2sql.awel.threads import in_thread, run_sync

OUT = TypeVar("OUT")
Side = TypeVar("Side", bound="BaseOperator[Any] | Sequence[BaseOperator[Any]]")

current_dag: ContextVar[DAG | None] = ContextVar("awel_dag", default=None)
made_dags: ContextVar[list[DAG] | None] = ContextVar("awel_made_dags", default=None)
"""While it is set, each new DAG is added to it."""


class DAGError(ValueError):
    """A graph that cannot be built or run."""


class DAG:
    """The operators made inside its `with` block, and their wiring.

    `max_concurrency` bounds the operators that run at once in one call.
    """

    def __init__(
        self,
        dag_id: str,
        *,
        variables: Variables | None = None,
        max_concurrency: int | None = None,
        runner: WorkflowRunner | None = None,
    ) -> None:
        if max_concurrency is not None and max_concurrency < 1:
            raise DAGError("`max_concurrency` must be at least 1.")
        self.dag_id = dag_id
        self.variables = dict(variables or {})
        self.max_concurrency = max_concurrency
        self.runner = runner
        self.node_map: dict[str, BaseOperator[Any]] = {}
        self._names: set[str] = set()
        self._entered: list[Token[DAG | None]] = []
        self._checked = False
        if (made := made_dags.get()) is not None:
            made.append(self)

    def __enter__(self) -> Self:
        self._entered.append(current_dag.set(self))
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        current_dag.reset(self._entered.pop())
        if error_type is None:
            self._check()

    @property
    def root_nodes(self) -> list[BaseOperator[Any]]:
        return [node for node in self.node_map.values() if not node.upstream]

    @property
    def leaf_nodes(self) -> list[BaseOperator[Any]]:
        return [node for node in self.node_map.values() if not node.downstream]

    @property
    def trigger_nodes(self) -> list[BaseOperator[Any]]:
        return [node for node in self.node_map.values() if node._operator_category is OperatorCategory.TRIGGER]

    async def run(self, initial_data: Any = None, dag_variables: Variables | None = None) -> DAGContext:
        """Runs every node. The roots get `initial_data`."""
        self._check()
        leaves = self.leaf_nodes
        if len(leaves) == 1:
            return await leaves[0]._execute(initial_data, False, None, dag_variables)
        if self.runner:
            raise DAGError(f"DAG '{self.dag_id}' has {len(leaves)} leaves; a runner takes one. Join them.")
        return await execute(leaves, initial_data, dag_variables)

    def run_sync(self, initial_data: Any = None, dag_variables: Variables | None = None) -> DAGContext:
        return run_sync(self.run(initial_data, dag_variables))

    def print_tree(self) -> None:
        print(self)

    def __str__(self) -> str:
        lines = [f"DAG {self.dag_id}"]
        for node in self.node_map.values():
            lines += [f"  {node} -> {child}" for child in node.downstream]
            if not node.upstream and not node.downstream:
                lines.append(f"  {node}")
        return "\n".join(lines)

    def _add(self, node: BaseOperator[Any]) -> None:
        if node.node_id in self.node_map:
            raise DAGError(f"DAG '{self.dag_id}' already has a node with the id '{node.node_id}'.")
        if node.node_name in self._names:
            raise DAGError(f"DAG '{self.dag_id}' already has a node named '{node.node_name}'.")
        self.node_map[node.node_id] = node
        if node.node_name:
            self._names.add(node.node_name)
        node.dag = self
        self._checked = False

    def _rename(self, node: BaseOperator[Any], name: str) -> None:
        self._names.discard(node.node_name or "")
        node.node_name = name
        self._names.add(name)

    def _connect(self, parent: BaseOperator[Any], child: BaseOperator[Any]) -> None:
        for node in (parent, child):
            if node.dag is None:
                self._add(node)
            elif node.dag is not self:
                raise DAGError(f"'{node}' is in DAG '{node.dag.dag_id}' and cannot be wired into '{self.dag_id}'.")
        if parent not in child.upstream:
            parent.downstream.append(child)
            child.upstream.append(parent)
            self._checked = False

    def _check(self) -> None:
        if self._checked:
            return
        waiting = {node: len(node.upstream) for node in self.node_map.values()}
        ready = self.root_nodes
        while ready:
            node = ready.pop()
            del waiting[node]
            for child in node.downstream:
                waiting[child] -= 1
                if not waiting[child]:
                    ready.append(child)
        if waiting:
            raise DAGError(f"DAG '{self.dag_id}' has a cycle: {_cycle(waiting)}.")
        for node in self.node_map.values():
            node._check_wiring()
        self._checked = True


class BaseOperator(ABC, Generic[OUT]):
    """A node of a graph: its wiring, and the ways to call it.

    After a failure it runs again up to `retries` times, first after `retry_delay` seconds and then after twice the
    last wait. `timeout` bounds each try, and the wait for each item of a stream.
    """

    Metadata = described.Metadata
    Parameter = described.Parameter
    metadata: ClassVar[Any] = described.Derived()
    _operator_type = OperatorType.MAP
    _operator_category = OperatorCategory.COMMON

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "metadata" not in vars(cls):
            cls.metadata = described.Derived()
        if not cls.__name__.startswith("_"):
            described.OPERATORS[described.path_of(cls)] = cls

    def __init__(
        self,
        task_id: str | None = None,
        task_name: str | None = None,
        dag: DAG | None = None,
        runner: WorkflowRunner | None = None,
        *,
        retries: int = 0,
        retry_delay: float = 0.1,
        timeout: float | None = None,
    ) -> None:
        if retries < 0 or retry_delay < 0 or (timeout is not None and timeout <= 0):
            raise DAGError("`retries` and `retry_delay` cannot be negative, and `timeout` must be above 0.")
        self.retries, self.retry_delay, self.timeout = retries, retry_delay, timeout
        self._runner = runner
        self.node_id = task_id or uuid.uuid4().hex
        self.node_name = task_name
        self.upstream: list[BaseOperator[Any]] = []
        self.downstream: list[BaseOperator[Any]] = []
        self.dag: DAG | None = None
        if dag := dag or current_dag.get():
            dag._add(self)

    def __str__(self) -> str:
        return self.node_name or f"{type(self).__name__}:{self.node_id[:8]}"

    def __rshift__(self, children: Side) -> Side:
        for child in _operators(children):
            _wire(self, child)
        return children

    def __lshift__(self, parents: Side) -> Side:
        for parent in _operators(parents):
            _wire(parent, self)
        return parents

    def __rrshift__(self, parents: Sequence[BaseOperator[Any]]) -> Self:
        self.__lshift__(parents)
        return self

    def __rlshift__(self, children: Sequence[BaseOperator[Any]]) -> Self:
        self.__rshift__(children)
        return self

    async def call(
        self, call_data: Any = None, dag_ctx: DAGContext | None = None, dag_variables: Variables | None = None
    ) -> OUT:
        """Runs this node and its ancestors. The roots get `call_data`. Cancelling the call cancels them."""
        return cast(OUT, (await self._execute(call_data, False, dag_ctx, dag_variables)).output)

    def call_stream(
        self, call_data: Any = None, dag_ctx: DAGContext | None = None, dag_variables: Variables | None = None
    ) -> StreamCall[OUT]:
        """Yields the items of this node's stream, or else its one output."""

        async def output() -> Any:
            return (await self._execute(call_data, True, dag_ctx, dag_variables)).output

        return StreamCall(output)

    async def blocking_func_to_async(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        """For blocking work inside an `async` method. Plain functions get a thread without it."""
        return await in_thread(lambda: function(*args, **kwargs))

    def call_sync(self, call_data: Any = None) -> OUT:
        return run_sync(self.call(call_data))

    @property
    def current_dag_context(self) -> DAGContext:
        context = current_context.get()
        if context is None:
            raise DAGError(f"'{self}' is not running, so it has no context.")
        return context

    def splice(self, subgraph: DAG) -> None:
        """Puts `subgraph` between this node and its children, for the running call alone.

        The subgraph's roots get this node's output, and the children get its one leaf's.
        """
        visit = current_visit.get()
        if visit is None or visit.operator is not self:
            raise DAGError(f"'{self}' can splice only while it runs.")
        subgraph._check()
        if len(leaves := subgraph.leaf_nodes) != 1:
            raise DAGError(f"DAG '{subgraph.dag_id}' has {len(leaves)} leaves; a spliced graph needs one.")
        visit.splices.append(leaves[0])

    async def _execute(
        self, call_data: Any, streaming: bool, outer: DAGContext | None, variables: Variables | None
    ) -> DAGContext:
        if self.dag:
            self.dag._check()
        runner = self._runner or (self.dag and self.dag.runner) or DefaultWorkflowRunner()
        return await runner.execute_workflow(
            self, call_data, streaming_call=streaming, exist_dag_ctx=outer, dag_variables=variables
        )

    def _plain_function(self, inputs: list[Any]) -> Callable[..., Any] | None:
        """The function, if all that `_run` would do is to call one that is not `async`."""
        return None

    @abstractmethod
    async def _run(self, inputs: list[Any]) -> OUT:
        """`inputs` has the parents' outputs in wiring order, or the call's data for a root."""

    def _check_wiring(self) -> None:
        """Raises DAGError if this operator cannot work where it stands."""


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


def _operators(side: object) -> Sequence[BaseOperator[Any]]:
    nodes: Sequence[Any] = side if isinstance(side, list | tuple) else [side]
    for node in nodes:
        if not isinstance(node, BaseOperator):
            raise DAGError(f"Only operators can be wired, not {type(node).__name__}.")
    return nodes


def _wire(parent: BaseOperator[Any], child: BaseOperator[Any]) -> None:
    dag = parent.dag or child.dag or current_dag.get()
    if dag is None:
        raise DAGError(f"'{parent}' and '{child}' are in no DAG. Make them inside `with DAG(...)`.")
    dag._connect(parent, child)


def _cycle(stuck: dict[BaseOperator[Any], int]) -> str:
    """Every stuck node has a stuck parent, so walking up must come round."""
    seen: dict[BaseOperator[Any], int] = {}
    node = next(iter(stuck))
    while node not in seen:
        seen[node] = len(seen)
        node = next(parent for parent in node.upstream if parent in stuck)
    return " -> ".join(map(str, [node, *reversed(list(seen)[seen[node] :])]))
