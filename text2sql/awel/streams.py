"""A stream is an operator's output that is an asynchronous iterator. It is made item by item, as it is read."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Generator
from typing import Any, Generic, Self, TypeVar

from text2sql.awel.context import DAGContext, current_context

T = TypeVar("T")
STAGES_A_STACK = 50


class Stream(Generic[T]):
    """Reads an operator's iterator within its call. Closing it closes the streams that feed it."""

    def __init__(
        self, items: AsyncIterator[T], context: DAGContext | None, inputs: list[Any], timeout: float | None = None
    ) -> None:
        self._items, self._context, self._timeout = items, context, timeout
        self._sources = [one for one in inputs if isinstance(one, Stream)]
        self._depth: int = 1 + max((one._depth for one in self._sources), default=0)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> T:
        token = current_context.set(self._context)
        try:
            async with asyncio.timeout(self._timeout):
                # A task starts with an empty stack, so the depth of a chain is no limit.
                item = anext(self._items)
                return await (item if self._depth % STAGES_A_STACK else asyncio.ensure_future(item))
        finally:
            current_context.reset(token)

    async def aclose(self) -> None:
        streams: list[Stream[Any]] = [self]
        for stream in streams:
            streams += stream._sources
            stream._sources = []
            if close := getattr(stream._items, "aclose", None):
                await close()

    def copies(self, count: int) -> list["Stream[T]"]:
        """Each gets every item. What one has read and another has not is kept in memory."""
        shared = _Shared(self, count)
        copies = [Stream(_Copy(shared, waiting), self._context, []) for waiting in shared.waiting]
        for copy in copies:
            copy._depth = self._depth + 1
        return copies


class _Shared(Generic[T]):
    def __init__(self, source: Stream[T], count: int) -> None:
        self.source, self.lock = source, asyncio.Lock()
        self.waiting: list[deque[T]] = [deque() for _ in range(count)]
        self.error: Exception | None = None


class _Copy(Generic[T]):
    def __init__(self, shared: _Shared[T], waiting: deque[T]) -> None:
        self._shared, self._waiting = shared, waiting

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> T:
        shared = self._shared
        if not self._waiting:
            async with shared.lock:
                if not self._waiting and not shared.error:
                    try:
                        item = await anext(shared.source)
                    except Exception as error:  # The end, too.
                        shared.error = error
                    else:
                        for waiting in shared.waiting:
                            waiting.append(item)
        if not self._waiting and shared.error:
            raise shared.error
        return self._waiting.popleft()

    async def aclose(self) -> None:
        self._shared.waiting = [one for one in self._shared.waiting if one is not self._waiting]
        if not self._shared.waiting:
            await self._shared.source.aclose()


class StreamCall(Generic[T]):
    """What `call_stream` gives. It can be read at once, or awaited first as in DB-GPT."""

    def __init__(self, call: Callable[[], Awaitable[Any]]) -> None:
        self._call = call
        self._items: AsyncIterator[T] | None = None

    def __await__(self) -> Generator[Any, None, Self]:
        yield from self._started().__await__()
        return self

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> T:
        try:
            return await anext(await self._started())
        except BaseException:
            await self.aclose()
            raise

    async def aclose(self) -> None:
        if close := getattr(self._items, "aclose", None):
            await close()

    async def _started(self) -> AsyncIterator[T]:
        if self._items is None:
            output = await self._call()
            self._items = output if is_stream(output) else _single(output)
        return self._items


def is_stream(value: object) -> bool:
    return hasattr(type(value), "__anext__")


async def _single(item: T) -> AsyncIterator[T]:
    yield item
