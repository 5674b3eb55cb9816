from __future__ import annotations

from contextvars import ContextVar, Token
from typing import TYPE_CHECKING, Any, Self

from text2sql.awel.context import DAGContext, Variables
from text2sql.awel.metadata import OperatorCategory
from text2sql.awel.runner import WorkflowRunner, execute
from text2sql.awel.threads import run_sync

if TYPE_CHECKING:
    from text2sql.awel.operator import BaseOperator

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


def _cycle(stuck: dict[BaseOperator[Any], int]) -> str:
    """Every stuck node has a stuck parent, so walking up must come round."""
    seen: dict[BaseOperator[Any], int] = {}
    node = next(iter(stuck))
    while node not in seen:
        seen[node] = len(seen)
        node = next(parent for parent in node.upstream if parent in stuck)
    return " -> ".join(map(str, [node, *reversed(list(seen)[seen[node] :])]))
