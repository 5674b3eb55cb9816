"""The operators that make, change and end streams."""

from abc import abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import aclosing
from inspect import isasyncgenfunction
from typing import Any, Generic, cast

from text2sql.awel.context import SKIP_DATA, unshared
from text2sql.awel.dag import BaseOperator, DAGError
from text2sql.awel.metadata import OperatorType
from text2sql.awel.operators import IN, OUT, _OneParent
from text2sql.awel.streams import Stream, is_stream
from text2sql.awel.threads import applied, in_thread

NOTHING: Any = object()


class StreamifyAbsOperator(_OneParent[OUT], Generic[IN, OUT]):
    """Makes a stream from one value. Override `streamify`."""

    _operator_type = OperatorType.STREAMIFY

    @abstractmethod
    def streamify(self, input_value: IN, /) -> AsyncIterator[OUT]: ...

    async def _run(self, inputs: list[Any]) -> OUT:
        return cast(OUT, await _made(self.streamify, inputs[0]))


class TransformStreamAbsOperator(_OneParent[OUT], Generic[IN, OUT]):
    """Makes a stream from a stream. Override `transform_stream`."""

    _operator_type = OperatorType.TRANSFORM_STREAM

    @abstractmethod
    def transform_stream(self, input_value: AsyncIterator[IN], /) -> AsyncIterator[OUT]: ...

    async def _run(self, inputs: list[Any]) -> OUT:
        return cast(OUT, await _made(self.transform_stream, _stream(self, inputs[0])))


class UnstreamifyAbsOperator(_OneParent[OUT], Generic[IN, OUT]):
    """Makes one value from a stream. Override `unstreamify`."""

    _operator_type = OperatorType.UN_STREAMIFY

    @abstractmethod
    async def unstreamify(self, input_value: AsyncIterator[IN], /) -> OUT: ...

    async def _run(self, inputs: list[Any]) -> OUT:
        async with aclosing(_stream(self, inputs[0])) as items:
            return await self.unstreamify(items)


class ReduceOperator(_OneParent[OUT], Generic[IN, OUT]):
    """Folds a stream or a list into one value. Give it a function, or override `reduce`."""

    _operator_type = OperatorType.REDUCE

    def __init__(
        self, reduce_function: Callable[[Any, Any], Any] | None = None, initial: Any = NOTHING, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self._reduce_function, self._initial = reduce_function, initial

    async def reduce(self, so_far: Any, item: IN, /) -> OUT:
        if self._reduce_function is None:
            raise DAGError(f"'{self}' needs a function, or a `reduce` method of its own.")
        return cast(OUT, await applied(self._reduce_function, so_far, item))

    async def _run(self, inputs: list[Any]) -> OUT:
        so_far = unshared(self._initial)
        async with aclosing(_stream(self, inputs[0])) as items:
            async for item in items:
                so_far = item if so_far is NOTHING else await applied(self.reduce, so_far, item)
        if so_far is NOTHING:
            raise DAGError(f"'{self}' got an empty stream. Give it an `initial` value.")
        return cast(OUT, so_far)


class FilterOperator(_OneParent[IN]):
    """Keeps the items of a stream or a list that pass. One value that fails skips the nodes after it."""

    _operator_type = OperatorType.FILTER

    def __init__(self, filter_function: Callable[[IN], bool | Awaitable[bool]] | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._filter_function = filter_function

    async def filter(self, item: IN, /) -> bool:
        if self._filter_function is None:
            raise DAGError(f"'{self}' needs a function, or a `filter` method of its own.")
        return bool(await applied(self._filter_function, item))

    async def _run(self, inputs: list[Any]) -> Any:
        (value,) = inputs
        if is_stream(value):
            return (item async for item in value if await applied(self.filter, item))
        if isinstance(value, list):
            return [item for item in value if await applied(self.filter, item)]
        return value if await applied(self.filter, value) else SKIP_DATA


async def _made(method: Callable[[Any], Any], value: Any) -> AsyncIterator[Any]:
    """The method may be a generator of either kind, or return an iterable."""
    made = method(value) if isasyncgenfunction(method) else await applied(method, value)
    return made if is_stream(made) else _from_blocking(made)


async def _from_blocking(items: Iterable[Any]) -> AsyncIterator[Any]:
    iterator = iter(items)
    while (item := await in_thread(next, iterator, NOTHING)) is not NOTHING:
        yield item


def _stream(node: BaseOperator[Any], value: Any) -> Stream[Any]:
    if isinstance(value, Stream):
        return value
    if isinstance(value, list | tuple | range):
        return Stream(_from_blocking(value), node.current_dag_context, [])
    raise DAGError(f"'{node}' takes a stream or a list, not {type(value).__name__}.")
