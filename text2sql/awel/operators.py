"""The input, map, join and branch operators."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, Generic, TypeVar, cast

from text2sql.awel.context import SKIP_DATA, DAGContext
from text2sql.awel.dag import DAGError
from text2sql.awel.operator import BaseOperator
from text2sql.awel.runner import current_step
from text2sql.awel.threads import in_thread

IN = TypeVar("IN")
OUT = TypeVar("OUT")

Branches = Mapping[Callable[[IN], bool | Awaitable[bool]], str | BaseOperator[Any]]


def is_empty_data(data: object) -> bool:
    return data is SKIP_DATA


class InputSource(ABC, Generic[OUT]):
    @abstractmethod
    async def read(self, context: DAGContext) -> OUT: ...


class SimpleInputSource(InputSource[OUT]):
    """The same value for every call."""

    def __init__(self, data: OUT) -> None:
        self._data = data

    async def read(self, context: DAGContext) -> OUT:
        return self._data


class SimpleCallDataInputSource(InputSource[Any]):
    """The data of each call."""

    async def read(self, context: DAGContext) -> Any:
        return context.call_data


class InputOperator(BaseOperator[OUT]):
    def __init__(self, input_source: InputSource[OUT], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._source = input_source

    async def _run(self, inputs: list[Any]) -> OUT:
        return await self._source.read(self.current_dag_context)


class MapOperator(BaseOperator[OUT], Generic[IN, OUT]):
    """One input, one output. Give it a function, or override `map`."""

    def __init__(self, map_function: Callable[[IN], OUT | Awaitable[OUT]] | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._map_function = map_function

    async def map(self, input_value: IN, /) -> OUT:
        if self._map_function is None:
            raise DAGError(f"'{self}' needs a function, or a `map` method of its own.")
        return cast(OUT, await _apply(self._map_function, input_value))

    async def _run(self, inputs: list[Any]) -> OUT:
        return cast(OUT, await _apply(self.map, inputs[0]))

    def _check_wiring(self) -> None:
        _check_one_parent(self)


class JoinOperator(BaseOperator[OUT]):
    """Calls a function with its parents' outputs, by position. A skipped parent gives SKIP_DATA."""

    def __init__(self, combine_function: Callable[..., OUT | Awaitable[OUT]], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._combine = combine_function

    async def _run(self, inputs: list[Any]) -> OUT:
        return cast(OUT, await _apply(self._combine, *inputs))


class BranchJoinOperator(JoinOperator[OUT]):
    """Passes on the first input that was not skipped."""

    def __init__(self, combine_function: Callable[..., OUT | Awaitable[OUT]] | None = None, **kwargs: Any) -> None:
        super().__init__(combine_function or _first_real, **kwargs)


class BranchOperator(BaseOperator[OUT], Generic[IN, OUT]):
    """Passes its input to each child whose predicate holds, and to the children that have none."""

    def __init__(self, branches: Branches[IN] | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._branches = branches

    async def branches(self) -> Branches[IN]:
        if self._branches is None:
            raise DAGError(f"'{self}' needs branches, or a `branches` method of its own.")
        return self._branches

    async def _run(self, inputs: list[Any]) -> OUT:
        taken: dict[BaseOperator[Any], bool] = {}
        for predicate, target in (await self.branches()).items():
            child = self._child(target)
            taken[child] = bool(await _apply(predicate, inputs[0])) or taken.get(child, False)
        step = current_step.get()
        assert step
        step.left_out = {child for child, holds in taken.items() if not holds}
        return cast(OUT, inputs[0])

    def _child(self, target: str | BaseOperator[Any]) -> BaseOperator[Any]:
        for child in self.downstream:
            if target in (child, child.node_name):
                return child
        children = ", ".join(map(str, self.downstream)) or "none"
        raise DAGError(f"'{self}' branches to '{target}', which is not among its children: {children}.")

    def _check_wiring(self) -> None:
        _check_one_parent(self)
        for target in (self._branches or {}).values():
            self._child(target)


async def _first_real(*inputs: Any) -> Any:
    return next(value for value in inputs if value is not SKIP_DATA)


async def _apply(function: Callable[..., Any], *args: Any) -> Any:
    """A plain function may block, so it gets a thread whenever another branch could be running."""
    step = current_step.get()
    if step and step.forked and not inspect.iscoroutinefunction(function):
        result = await in_thread(function, *args)
    else:
        result = function(*args)
    return await result if inspect.isawaitable(result) else result


def _check_one_parent(node: BaseOperator[Any]) -> None:
    if len(node.upstream) > 1:
        raise DAGError(f"'{node}' takes one input but has {len(node.upstream)} parents. Put a JoinOperator first.")
