"""Times an AWEL engine. It runs as a script too, so that dbgpt's own environment can run it."""

import asyncio
import importlib
import json
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any


async def _next(value: int) -> int:
    return value + 1


async def _wait(value: int) -> int:
    await asyncio.sleep(0.2)
    return value


def chain(awel: Any, size: int, function: Callable[..., Any] = _next) -> Any:
    with awel.DAG("chain"):
        node = awel.InputOperator(awel.SimpleInputSource(0))
        for _ in range(size):
            node = node >> awel.MapOperator(function)
    return node


def diamonds(awel: Any, size: int, width: int = 2, function: Callable[..., Any] = _next) -> Any:
    with awel.DAG("diamonds"):
        node = awel.InputOperator(awel.SimpleInputSource(0))
        for _ in range(size // (width + 1)):
            top, node = node, awel.JoinOperator(lambda *values: values[0])
            for _ in range(width):
                top >> awel.MapOperator(function) >> node
    return node


async def seconds(node: Any, repeats: int) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        await node.call()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


async def measure(module: str) -> dict[str, float]:
    awel = importlib.import_module(module)
    return {
        "µs a node, async functions": await seconds(chain(awel, 100), 101) * 1e4,
        "µs a node, plain functions": await seconds(chain(awel, 100, lambda value: value + 1), 101) * 1e4,
        "s for eight branches of 0.2 s": await seconds(diamonds(awel, 9, 8, _wait), 3),
    }


async def growth(module: str) -> dict[str, float]:
    """Building and running 10,000 nodes, as a multiple of the time for 1,000."""
    awel, found = importlib.import_module(module), {}
    for build in (chain, diamonds):
        times = []
        for size in (1000, 10_000) * 3:
            started = time.perf_counter()
            await build(awel, size).call()
            times.append(time.perf_counter() - started)
        found[f"s for 10,000 nodes, {build.__name__}"] = min(times[1::2])
        found[f"times the time of 1,000, {build.__name__}"] = min(times[1::2]) / min(times[::2])
    return found


if __name__ == "__main__":
    print(json.dumps(asyncio.run(measure(sys.argv[1]))))
