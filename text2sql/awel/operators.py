"""The input, map, join and branch operators."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from inspect import iscoroutinefunction
from typing import Any, Generic, TypeVar, cast

from text2sql.awel.context import SKIP_DATA, DAGContext
from text2sql.awel.dag import BaseOperator, DAGError
from text2sql.awel.metadata import OperatorType
from text2sql.awel.runner import current_visit
from text2sql.awel.streams import is_stream
from text2sql.awel.threads import applied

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
    """Reads from a source, by default the call's data."""

    _operator_type = OperatorType.INPUT

    def __init__(self, input_source: InputSource[OUT] | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._source: InputSource[OUT] = input_source or SimpleCallDataInputSource()

    async def _run(self, inputs: list[Any]) -> OUT:
        return await self._source.read(self.current_dag_context)


class _OneParent(BaseOperator[OUT]):
    def _check_wiring(self) -> None:
        if len(self.upstream) > 1:
            raise DAGError(f"'{self}' takes one input but has {len(self.upstream)} parents. Put a JoinOperator first.")


class MapOperator(_OneParent[OUT], Generic[IN, OUT]):
    """One input, one output; over a stream, item by item. Give it a function, or override `map`."""

    def __init__(self, map_function: Callable[[IN], OUT | Awaitable[OUT]] | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._map_function = map_function
        own = map_function if type(self).map is MapOperator.map else self.map
        is_plain = type(self)._run is MapOperator._run and not iscoroutinefunction(own)
        self._plain = own if is_plain else None

    async def map(self, input_value: IN, /) -> OUT:
        if self._map_function is None:
            raise DAGError(f"'{self}' needs a function, or a `map` method of its own.")
        return cast(OUT, await applied(self._map_function, input_value))

    async def _run(self, inputs: list[Any]) -> OUT:
        return cast(OUT, self._each(inputs[0]) if is_stream(inputs[0]) else await applied(self.map, inputs[0]))

    async def _each(self, items: AsyncIterator[IN]) -> AsyncIterator[OUT]:
        async for item in items:
            yield await applied(self.map, item)

    def _plain_function(self, inputs: list[Any]) -> Callable[..., Any] | None:
        return None if is_stream(inputs[0]) else self._plain


class JoinOperator(BaseOperator[OUT]):
    """Calls a function with its parents' outputs, by position. A skipped parent gives SKIP_DATA."""

    _operator_type = OperatorType.JOIN

    def __init__(self, combine_function: Callable[..., OUT | Awaitable[OUT]], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._combine = combine_function

    async def _run(self, inputs: list[Any]) -> OUT:
        return cast(OUT, await applied(self._combine, *inputs))


class BranchJoinOperator(JoinOperator[OUT]):
    """Passes on the first input that was not skipped."""

    def __init__(self, combine_function: Callable[..., OUT | Awaitable[OUT]] | None = None, **kwargs: Any) -> None:
        super().__init__(combine_function or _first_real, **kwargs)


class BranchOperator(_OneParent[OUT], Generic[IN, OUT]):
    """Passes its input to each child whose predicate holds, and to the children that have none."""

    _operator_type = OperatorType.BRANCH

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
            taken[child] = bool(await applied(predicate, inputs[0])) or taken.get(child, False)
        visit = current_visit.get()
        assert visit
        visit.left_out = {child for child, holds in taken.items() if not holds}
        return cast(OUT, inputs[0])

    def _child(self, target: str | BaseOperator[Any]) -> BaseOperator[Any]:
        for child in self.downstream:
            if target in (child, child.node_name):
                return child
        children = ", ".join(map(str, self.downstream)) or "none"
        raise DAGError(f"'{self}' branches to '{target}', which is not among its children: {children}.")

    def _check_wiring(self) -> None:
        super()._check_wiring()
        for target in (self._branches or {}).values():
            self._child(target)


async def _first_real(*inputs: Any) -> Any:
    return next(value for value in inputs if value is not SKIP_DATA)
