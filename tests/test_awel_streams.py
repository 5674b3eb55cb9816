import asyncio
import operator
import threading
import time

import pytest

from text2sql.awel import (
    DAG,
    SKIP_DATA,
    DAGError,
    DefaultWorkflowRunner,
    FilterOperator,
    JoinOperator,
    MapOperator,
    ReduceOperator,
    StreamifyAbsOperator,
    TransformStreamAbsOperator,
    UnstreamifyAbsOperator,
)


class Count(StreamifyAbsOperator[int, int]):
    closed = False

    async def streamify(self, limit):
        try:
            for number in range(limit):
                yield number * self.current_dag_context.variables.get("step", 1)
        finally:
            self.closed = True


class Twice(TransformStreamAbsOperator[int, int]):
    async def transform_stream(self, numbers):
        async for number in numbers:
            yield number
            yield number


class First(UnstreamifyAbsOperator[int, int]):
    async def unstreamify(self, numbers):
        return await anext(numbers)


async def test_a_stream_is_mapped_and_filtered_item_by_item():
    with DAG("stream"):
        last = Count() >> FilterOperator(lambda n: n % 2) >> MapOperator(lambda n: n * 10) >> Twice()
    assert [n async for n in last.call_stream(4)] == [10, 10, 30, 30]
    assert [n async for n in await last.call_stream(2)] == [10, 10]


async def test_each_child_gets_the_whole_stream():
    with DAG("tee") as dag:
        Count() >> [ReduceOperator(operator.add), ReduceOperator(max), First()] >> JoinOperator(lambda *all: all)
    assert (await dag.run(5)).output == (10, 4, 0)


async def test_a_reader_that_stops_closes_the_source():
    with DAG("endless"):
        last = (source := Count()) >> MapOperator(str) >> First()
    assert (await last.call(10**12), source.closed) == ("0", True)


async def test_a_long_chain_of_streams_is_no_limit():
    with DAG("long"):
        node = Count()
        for _ in range(1500):
            node = node >> MapOperator(lambda n: n + 1)
    assert [n async for n in node.call_stream(2)] == [1500, 1501]


async def test_empty_streams_and_single_values():
    with DAG("edges"):
        bare, started = Count() >> [ReduceOperator(max), ReduceOperator(max, initial=-1)]
        kept = FilterOperator(bool) >> MapOperator(str)
    assert (await started.call(0), await kept.call(0), await kept.call(1)) == (-1, SKIP_DATA, "1")
    with pytest.raises(DAGError, match="empty stream"):
        await bare.call(0)


async def test_a_calls_variables_reach_its_stream_and_no_later_call():
    with DAG("variables", variables={"step": 2}):
        last = Count()
    assert [n async for n in last.call_stream(3, dag_variables={"step": 5})] == [0, 5, 10]
    assert [n async for n in last.call_stream(3)] == [0, 2, 4]


async def test_an_operator_is_retried_and_timed_out():
    tries = []

    async def flaky(value):
        tries.append(value)
        await asyncio.sleep(60 if len(tries) == 1 else 0)
        return 1 / (len(tries) - 2)

    assert await MapOperator(flaky, retries=2, retry_delay=0, timeout=0.05).call("x") == 1
    with pytest.raises(TimeoutError, match=r"'slow' did not finish within 0\.05 s"):
        await MapOperator(time.sleep, task_name="slow", timeout=0.05).call(0.5)


async def test_concurrency_has_a_limit():
    running, most = set(), []

    async def work(_):
        running.add(mark := object())
        most.append(len(running))
        await asyncio.sleep(0.01)
        running.remove(mark)

    with DAG("narrow", max_concurrency=3) as dag:
        MapOperator(int) >> [MapOperator(work) for _ in range(10)]
    await dag.run(0)
    assert (len(most), max(most)) == (10, 3)


async def test_blocking_work_leaves_the_loop_free_and_stops_at_the_next_node():
    release, reached = threading.Event(), []
    with DAG("blocking"):
        last = MapOperator(release.wait) >> MapOperator(reached.append)
    call = asyncio.create_task(last.call(5))
    await asyncio.sleep(0.05)
    call.cancel()
    await asyncio.wait([call])
    release.set()
    await asyncio.sleep(0.05)
    assert (call.cancelled(), reached) == (True, [])


async def test_a_runner_gets_every_call():
    class Doubling(DefaultWorkflowRunner):
        async def execute_workflow(self, node, call_data=None, **rest):
            return await super().execute_workflow(node, call_data * 2, **rest)

    with DAG("elsewhere", runner=Doubling()) as dag:
        last = MapOperator(str)
    assert (await last.call(1), (await dag.run(2)).output) == ("2", "4")


async def test_no_call_changes_the_next_ones_initial_value_or_variables():
    class Note(MapOperator):
        async def map(self, value):
            self.current_dag_context.variables["seen"].append(value)
            return self.current_dag_context.variables["seen"]

    with DAG("fresh", variables={"seen": []}):
        last = Count() >> ReduceOperator(lambda items, item: operator.iadd(items, [item]), initial=[]) >> Note()
    assert [await last.call(2), await last.call(2)] == [[[0, 1]]] * 2
