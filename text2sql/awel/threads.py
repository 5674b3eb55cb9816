"""Crossing between blocking and asynchronous code."""

import asyncio
import contextvars
import inspect
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")
SECONDS_TO_STOP = 1.0
MOST_SECONDS_ASLEEP = 0.2

# asyncio's own pool has six threads on two cores, which would queue branches that only wait. A busy server
# has a thread waiting for each call to litellm or the local model.
_pool = ThreadPoolExecutor(512, "awel")


async def in_thread(work: Callable[..., T], *args: Any) -> T:
    context = contextvars.copy_context()

    def run() -> T:
        try:
            return context.run(work, *args)
        except StopIteration as error:  # A future cannot carry it, and its waiter would hang.
            raise RuntimeError("A function raised StopIteration.") from error

    return await asyncio.get_running_loop().run_in_executor(_pool, run)


async def applied(function: Callable[..., Any], *args: Any) -> Any:
    """The result of a function of either kind. A plain one may block, so it gets a thread."""
    result = function(*args) if inspect.iscoroutinefunction(function) else await in_thread(function, *args)
    return await result if inspect.isawaitable(result) else result


async def in_thread_until_cancelled(work: Callable[[threading.Event], T]) -> T:
    """Runs `work` with an event that is set once nobody waits for its result."""
    cancelled = threading.Event()
    task = asyncio.ensure_future(in_thread(work, cancelled))
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        cancelled.set()
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        await asyncio.wait([task], timeout=SECONDS_TO_STOP)  # The process may end next, and a server must be told.
        raise


def run_sync(coroutine: Coroutine[Any, Any, T]) -> T:
    """Waits for a coroutine, also where an event loop is running already, as in a notebook."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _run_beside(coroutine)
    return asyncio.run(_interruptible(coroutine))


async def _interruptible(coroutine: Coroutine[Any, Any, T]) -> T:
    """A Ctrl-C that comes just as the loop falls asleep, or goes to another thread, is noticed only when it wakes."""
    loop = asyncio.get_running_loop()

    def wake() -> None:
        loop.call_later(MOST_SECONDS_ASLEEP, wake)

    wake()
    return await coroutine


def _run_beside(coroutine: Coroutine[Any, Any, T]) -> T:
    started: Future[asyncio.Task[Any]] = Future()

    async def main() -> T:
        task = asyncio.ensure_future(coroutine)
        started.set_result(task)
        return await task

    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(contextvars.copy_context().run, asyncio.run, main())
        try:
            return result.result()
        except KeyboardInterrupt:
            if not result.done():
                task = started.result()
                task.get_loop().call_soon_threadsafe(task.cancel)
            raise
