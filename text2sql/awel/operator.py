from __future__ import annotations

import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Generic, Self, TypeVar, cast

from text2sql.awel import metadata as described
from text2sql.awel.context import DAGContext, Variables, current_context
from text2sql.awel.dag import DAG, DAGError, current_dag
from text2sql.awel.metadata import OperatorCategory, OperatorType
from text2sql.awel.runner import DefaultWorkflowRunner, WorkflowRunner, current_step
from text2sql.awel.streams import StreamCall
from text2sql.awel.threads import in_thread, run_sync

OUT = TypeVar("OUT")
Side = TypeVar("Side", bound="BaseOperator[Any] | Sequence[BaseOperator[Any]]")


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
        step = current_step.get()
        if step is None or step.operator is not self:
            raise DAGError(f"'{self}' can splice only while it runs.")
        subgraph._check()
        if len(leaves := subgraph.leaf_nodes) != 1:
            raise DAGError(f"DAG '{subgraph.dag_id}' has {len(leaves)} leaves; a spliced graph needs one.")
        step.splices.append(leaves[0])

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
