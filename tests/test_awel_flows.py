import asyncio
import datetime as dt
import sys

import pytest
from conftest import write
from fastapi import APIRouter, FastAPI
from fastapi.testclient import TestClient
from pydantic import BaseModel

from text2sql.awel import (
    DAG,
    DAGError,
    EventTrigger,
    FilterOperator,
    FlowFactory,
    FlowPanel,
    HttpTrigger,
    MapOperator,
    OperatorType,
    ScheduleTrigger,
    StreamifyAbsOperator,
    register_resource,
    registered_operators,
)
from text2sql.flows.loading import load_flows


class Upper(MapOperator[str, str]):
    """Shouts."""

    async def map(self, text):
        return text.upper()


@register_resource
class Signature:
    def __init__(self, name: str):
        self.name = name


class Sign(MapOperator[str, str]):
    def __init__(self, signature: Signature, times: int = 1):
        super().__init__()
        self.signature, self.times = signature, times

    async def map(self, text):
        return text + self.signature.name * self.times


class Person(BaseModel):
    name: str
    age: int = 1


class Letters(StreamifyAbsOperator[Person, str]):
    async def streamify(self, person):
        for letter in person.name:
            yield {"letter": letter}


def node(id, kind, type="operator", **parameters):
    kind = kind if "." in kind else f"{__name__}.{kind}"
    return {"id": id, "type": type, "position": {"x": 1}, "data": {"type_cls": kind, "parameters": parameters}}


def flow(*nodes, edges="", **keys):
    edges = [dict(zip(("source", "target"), edge.split(">"), strict=True)) for edge in edges.split()]
    return FlowPanel(name="demo", flow_data={"nodes": nodes, "edges": edges, "viewport": {"zoom": 2}}, **keys)


def client_of(*dags):
    app, router = FastAPI(), APIRouter()
    for dag in dags:
        dag.trigger_nodes[0].mount_to_router(router, "/flows")
    app.include_router(router)
    return TestClient(app)


BODY = node("body", "text2sql.awel.HTTPBodyResource", "resource")


def test_metadata_is_derived_or_given():
    derived = registered_operators()[f"{__name__}.Upper"]
    assert (derived.description, derived.inputs[0].type_name, derived.operator_type) == ("Shouts.", "str", "map")
    assert [(one.name, one.optional) for one in Sign.metadata.parameters] == [("signature", False), ("times", True)]

    class Own(Upper):
        pass

    Own.metadata = Own.Metadata(label="Mine", operator_type=OperatorType.MAP, inputs=[Own.Parameter(name="text")])
    assert (Own.metadata.label, Upper.metadata.label) == ("Mine", "Upper")


def test_a_flow_is_built_with_its_resources_and_variables():
    panel = flow(
        BODY,
        node("upper", "Upper"),
        node("who", "Signature", "resource", name=" by ${who}"),
        node("one", "Sign"),
        node("two", "Sign", times="2"),
        edges="body>upper upper>one one>two who>one who>two",
        variables=[{"name": "who", "value": "me"}],
    )
    dag = FlowFactory().build(panel)
    assert dag.run_sync(initial_data={"text": "hi"}).output == "HI by me by me by me"
    assert len({id(one.signature) for one in dag.node_map.values() if isinstance(one, Sign)}) == 1
    kept = panel.model_dump()["flow_data"]
    assert (kept["viewport"], kept["nodes"][0]["position"]) == ({"zoom": 2}, {"x": 1})
    with pytest.raises(DAGError, match="does not fit 'upper'"):
        dag.run_sync(initial_data={"a": "x", "b": "y"})


@pytest.mark.parametrize(
    ("panel", "message"),
    [
        (flow(node("a", "this.Anything")), "not a registered operator"),
        (flow(node("a", "subprocess.Popen", "resource")), "not a registered resource"),
        (flow(node("a", "Upper"), node("a", "Upper")), "two nodes with the id"),
        (flow(node("a", "Upper"), edges="a>b"), "names the node 'b'"),
        (flow(node("a", "Upper"), node("b", "Upper"), edges="a>b b>a"), "cycle"),
        (flow(node("a", "Upper", size=1)), "no parameter 'size'"),
        (flow(node("a", "Sign")), "needs the parameter 'signature'"),
        (flow(node("a", "Sign", times="often")), "valid integer"),
        (flow(node("a", "Sign", times="${n}")), "variable 'n'"),
    ],
)
def test_a_wrong_flow_is_refused(panel, message):
    with pytest.raises(DAGError, match=message):
        FlowFactory().build(panel)
    assert "this" not in sys.modules


def test_http_triggers_take_bodies_and_queries_and_stream():
    with DAG("greet") as greet:
        HttpTrigger("/hello/{dag_id}", ["GET", "POST"], Person) >> MapOperator(lambda one: f"{one.name} {one.age}")
    with DAG("spell") as spell:
        HttpTrigger("/spell", "POST", Person, streaming_response=True) >> Letters()
    trigger = node("in", "text2sql.awel.HttpTrigger", endpoint="/upper", methods="POST")
    client = client_of(greet, spell, FlowFactory().build(flow(trigger, node("up", "Upper"), edges="in>up")))
    assert client.get("/flows/hello/greet?name=Ann&age=3").json() == "Ann 3"
    assert client.post("/flows/hello/greet", json={"name": "Bo"}).json() == "Bo 1"
    assert client.post("/flows/hello/greet", json={"age": "x"}).status_code == 422
    assert client.post("/flows/spell", json={"name": "ab"}).text.split("\n\n")[1] == 'data: {"letter": "b"}'
    assert client.post("/flows/upper", json={"text": "a"}).json() == "A"
    with pytest.raises(DAGError, match="another flow has"):
        client_of(greet, greet)
    with pytest.raises(DAGError, match="replies with one"), DAG("two"):
        HttpTrigger("/two") >> [Upper(), Upper()]


async def test_a_schedule_fires_and_outlives_a_failure(caplog):
    times = asyncio.Queue()

    async def note(due):
        times.put_nowait(due)
        raise ValueError("broken")

    with DAG("tick"):
        (trigger := ScheduleTrigger("* * * * * *")) >> MapOperator(note)
    listening = asyncio.create_task(trigger.listen())
    first, second = [await asyncio.wait_for(times.get(), 10) for _ in range(2)]
    listening.cancel()
    assert second > first
    assert "The flow tick failed: ValueError: broken" in caplog.text


def test_a_schedule_keeps_its_time_zone():
    due = ScheduleTrigger("0 7 * * *", "Europe/Paris").next_time(dt.datetime(2026, 3, 28, 12, tzinfo=dt.UTC))
    assert due.isoformat() == "2026-03-29T07:00:00+02:00"
    with pytest.raises(DAGError, match="cron expression"):
        ScheduleTrigger("each morning")


async def test_events_come_in_order_from_a_webhook_and_a_queue():
    seen = []
    with DAG("events") as dag:
        (trigger := EventTrigger("/new", queue=asyncio.Queue(2))) >> MapOperator(seen.append)
    trigger.queue.put_nowait({"n": 1})
    assert [client_of(dag).post("/flows/new", json={"n": n}).status_code for n in (2, 3)] == [202, 429]
    listening = asyncio.create_task(trigger.listen())
    await asyncio.wait_for(trigger.queue.join(), 10)
    listening.cancel()
    assert seen == [{"n": 1}, {"n": 2}]


async def test_a_trigger_reads_every_stream_and_a_skipped_leaf_gives_none():
    class Letters(StreamifyAbsOperator):
        def streamify(self, text):
            yield from text

    with DAG("leaves"):
        letters = (start := EventTrigger("/leaves")) >> Letters()
        letters >> Upper()
        letters >> MapOperator(ord)
        start >> FilterOperator(str.isdigit) >> MapOperator(int)
    assert await start.trigger("ab") == [["A", "B"], [97, 98], None]


def test_a_flow_with_a_trigger_is_loaded_without_a_name():
    code = 'from text2sql.awel import *\nfor name in "ab":\n    with DAG(name):\n        HttpTrigger(f"/{name}")\n'
    path = write("nameless_flows.py", code).resolve()
    assert [[dag.dag_id for dag in load_flows(path)] for _ in range(2)] == [["a", "b"]] * 2
