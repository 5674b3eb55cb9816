import asyncio
import time

import pytest

from text2sql.awel import (
    DAG,
    SKIP_DATA,
    BranchJoinOperator,
    BranchOperator,
    DAGError,
    InputOperator,
    JoinOperator,
    MapOperator,
    SimpleInputSource,
)


def add(amount, name=None):
    return MapOperator(lambda value: value + amount, task_name=name)


async def test_a_call_runs_only_the_ancestors():
    with DAG("double") as dag:
        source = InputOperator(SimpleInputSource(21), task_name="source")
        doubled = source >> MapOperator(lambda value: value * 2, task_name="doubled")
        source >> MapOperator(lambda value: 1 / 0)
    assert await doubled.call() == 42
    assert dag.root_nodes == [source]
    assert "source -> doubled" in str(dag)


def test_a_join_takes_its_parents_in_wiring_order():
    with DAG("join") as dag:
        add(0) >> [add(1), add(2)] >> JoinOperator(lambda *values: values)
    assert dag.run_sync(initial_data=10).output == (11, 12)


async def test_branches_run_at_once():
    with DAG("wide") as dag:
        (
            add(0)
            >> [MapOperator(lambda _: time.sleep(0.2)) for _ in range(8)]
            >> JoinOperator(lambda *values: len(values))
        )
    started = time.monotonic()
    assert (await dag.run(0)).output == 8
    assert time.monotonic() - started < 1


async def test_a_skip_reaches_the_join():
    with DAG("branch"):
        branch = BranchOperator({lambda value: value > 0: "up", lambda value: value <= 0: "down"})
        ends = [branch >> add(1, "up") >> add(100), branch >> add(-1, "down")]
        both, first = ends >> JoinOperator(lambda *values: values), ends >> BranchJoinOperator()
    assert await both.call(-5) == (SKIP_DATA, -6)
    assert await first.call(5) == 106


class CountDown(MapOperator[int, int]):
    async def map(self, value):
        await asyncio.sleep(0)
        if value % 10:
            with DAG("again") as again:
                add(-1) >> CountDown()
            self.splice(again)
        return value


async def test_a_splice_belongs_to_one_call():
    with DAG("splice") as dag:
        last = CountDown() >> add(0.5)
    assert await asyncio.gather(last.call(13), last.call(20), last.call(39)) == [10.5, 20.5, 30.5]
    assert len(dag.node_map) == 2


async def test_shared_data_does_not_reach_the_next_call():
    class Remember(MapOperator[str, str]):
        async def map(self, value):
            seen = await self.current_dag_context.get_from_share_data("key")
            await self.current_dag_context.save_to_share_data("key", value)
            return seen

    with DAG("share"):
        last = Remember()
    assert [await last.call("a"), await last.call("b")] == [None, None]


async def test_a_failure_cancels_the_other_branches():
    with DAG("fail") as dag:
        add(0) >> [MapOperator(lambda _: asyncio.sleep(60)), MapOperator(lambda value: 1 / value)]
    with pytest.raises(ZeroDivisionError):
        await asyncio.wait_for(dag.run(0), 5)


def test_depth_is_no_limit():
    with DAG("deep") as dag:
        node = add(0)
        for _ in range(5000):
            node = node >> add(1)
    assert dag.run_sync(0).output == 5000


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: (add(1, "a"), add(1, "a")), "already has a node named 'a'"),
        (lambda: (first := add(1, "a")) >> add(1, "b") >> first, "cycle"),
        (lambda: BranchOperator({bool: "lfet"}) >> add(1, "left"), "'lfet', which is not among its children"),
        (lambda: [add(1), add(2)] >> add(3), "takes one input"),
    ],
)
def test_mistakes_show_at_build_time(build, message):
    with pytest.raises(DAGError, match=message), DAG("wrong"):
        build()
