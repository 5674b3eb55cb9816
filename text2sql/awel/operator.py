from __future__ import annotations

import uuid
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Generic, Self, TypeVar, cast

from text2sql.awel.context import DAGContext, current_context
from text2sql.awel.dag import DAG, DAGError, current_dag
from text2sql.awel.runner import current_step, execute
from text2sql.awel.threads import run_sync

OUT = TypeVar("OUT")
Side = TypeVar("Side", bound="BaseOperator[Any] | Sequence[BaseOperator[Any]]")


class BaseOperator(ABC, Generic[OUT]):
    """A node of a graph: its wiring, and the ways to call it."""

    def __init__(self, task_id: str | None = None, task_name: str | None = None, dag: DAG | None = None) -> None:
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

    async def call(self, call_data: Any = None) -> OUT:
        """Runs this node and its ancestors. The roots get `call_data`."""
        if self.dag:
            self.dag._check()
        return cast(OUT, (await execute([self], call_data)).output)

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
