"""Real workers on a real Redis."""

import base64
import json
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest
import redis
from conftest import asked_in, cli, cli_json, command, serving, until, write
from servers import free_port, program
from team import TOTAL, As, team_config

from text2sql import ConfigError, Text2SQLError
from text2sql.flows.loading import load_flows
from text2sql.workers.runner import CeleryRunner

COUNT = "SELECT count(*) FROM orders"
FLOWS = "/api/v1/awel/trigger"
FLOW = """
    from text2sql.awel import DAG, MapOperator

    with DAG("halve") as halve:
        MapOperator(lambda n: 1 / n) >> MapOperator(lambda n: {"half": n / 2})
"""
TYPED = """
    import asyncio
    import datetime as dt
    import os
    import uuid

    from pydantic import BaseModel, Field, SecretStr

    from text2sql.awel import *

    class Order(BaseModel, extra="forbid"):
        day: dt.date = Field(alias="Day")
        count: int = 1

    class Tagged(BaseModel):
        tag: uuid.UUID = Field(default_factory=uuid.uuid4)

    class Login(BaseModel):
        password: SecretStr

    class Count(StreamifyAbsOperator):
        async def streamify(self, is_steady):
            for number in range(4):
                yield number if is_steady else uuid.uuid4().hex
                while number == 1 and not os.path.exists("go"):
                    await asyncio.sleep(0.05)

    with DAG("order") as order:
        trigger = HttpTrigger("/order", ["GET", "POST"], Order)
        trigger >> MapOperator(lambda one: [one.day.year, one.count, sorted(one.model_fields_set)])
    with DAG("tagged") as tagged:
        HttpTrigger("/tagged", "POST", Tagged) >> MapOperator(lambda one: one.tag.hex)
    with DAG("login") as login:
        HttpTrigger("/login", "POST", Login) >> MapOperator(lambda one: one.password.get_secret_value())
    with DAG("event") as event:
        EventTrigger("/event", Order) >> MapOperator(lambda one: os.mkdir(f"made-{one.day:%Y}"))
    with DAG("morning") as morning:
        ScheduleTrigger("0 7 1 1 *", "Europe/Paris") >> MapOperator(lambda due: f"{due:%H} {due.tzinfo}")
    with DAG("skip") as skip:
        HttpTrigger("/skip") >> BranchOperator({lambda _: False: "leaf"}) >> MapOperator(str, task_name="leaf")
    with DAG("count") as count:
        HttpTrigger("/count", streaming_response=True) >> Count()
"""


@pytest.fixture
def broker(monkeypatch):
    port = free_port()
    flags = ["--port", str(port), "--bind", "127.0.0.1", "--save", ""]
    with subprocess.Popen([program("redis-server"), *flags], stdout=subprocess.DEVNULL) as process:
        client = redis.Redis(port=port)

        def is_up():
            with suppress(redis.ConnectionError):
                return client.ping()

        until(is_up)
        client.url = f"redis://127.0.0.1:{port}/0"
        monkeypatch.setenv("TEXT2SQL_BROKER", client.url)
        yield client
        process.kill()


@pytest.fixture
def worker(broker):
    started = []

    def start(*flags):
        started.append(process := subprocess.Popen(command("worker", *flags), stderr=subprocess.PIPE, text=True))
        assert "Waiting" in process.stderr.readline()
        return process

    yield start
    for process in started:
        process.kill()
        assert "Traceback" not in process.communicate()[1]


async def test_ask_serve_and_a_users_flow_run_on_a_worker(shop, server, broker, worker, monkeypatch):
    write("agent.yml", f"target: m\nmodels: {{m: {{model: openai/x, base_url: '{server.url}', api_key: '${{KEY}}'}}}}")
    server.replies = [COUNT]
    monkeypatch.setenv("KEY", "sk-secret-of-both")
    asking = subprocess.Popen(
        command("ask", "How many?", "--db", shop, "--runner", "celery", "--format", "json"), stdout=-1
    )
    message = json.loads(until(lambda: broker.lindex("text2sql", 0)))
    body = base64.b64decode(message["body"]).decode()
    assert (message["content-type"], "How many?" in body, "sk-secret" in body) == ("application/json", True, False)
    monkeypatch.setenv("KEY", "sk-the-workers-own")
    worker("--flows", write("halving.py", FLOW))
    answer = json.loads(asking.communicate(timeout=60)[0])
    assert (answer["rows"], server.requests[0]["authorization"]) == ([[3]], "Bearer sk-the-workers-own")
    assert cli_json("runs", "show", answer["run_id"])["status"] == "answered"

    with serving("--db", shop, "--runner", "celery") as client:
        events = client.post("/api/v1/ask", json={"question": "How many?", "stream": True}).text
        assert (events.count("event: done"), server.requests[1]["authorization"]) == (5, "Bearer sk-the-workers-own")

    (dag,) = load_flows(Path("halving.py"))
    dag.runner = CeleryRunner(broker.url)
    assert (await dag.run(2)).output == {"half": 0.25}
    with pytest.raises(Text2SQLError, match="On the worker: ZeroDivisionError"):
        await dag.run(0)
    dag.dag_id = "unknown"
    with pytest.raises(ConfigError, match="no flow 'unknown'"):
        await dag.run(1)


def test_a_flow_gets_the_same_types_on_a_worker(shop, broker, worker):
    worker("--flows", write("typed.py", TYPED))
    with serving("--db", shop, "--runner", "celery", "--flows", "typed.py") as client:
        assert client.post(f"{FLOWS}/order", json={"Day": "2026-01-02"}).json() == [2026, 1, ["day"]]
        assert client.get(f"{FLOWS}/order?Day=2025-01-02&count=3").json() == [2025, 3, ["count", "day"]]
        assert len(client.post(f"{FLOWS}/tagged", json={}).json()) == 32
        assert "cannot run on a worker" in client.post(f"{FLOWS}/login", json={"password": "x"}).json()["detail"]
        assert client.get(f"{FLOWS}/skip").json() is None
        client.post(f"{FLOWS}/event", json={"Day": "2024-01-02"})
        until(Path("made-2024").exists, 20)
    morning = next(dag for dag in load_flows(Path("typed.py")) if dag.dag_id == "morning")
    morning.runner = CeleryRunner(broker.url)
    assert morning.run_sync(morning.trigger_nodes[0].next_time()).output == "07 Europe/Paris"


@pytest.mark.slow
async def test_a_stream_repeats_nothing_after_its_worker_died(broker, worker):
    doomed = worker("--flows", write("counting.py", TYPED))
    dag = next(dag for dag in load_flows(Path("counting.py")) if dag.dag_id == "count")
    dag.runner = CeleryRunner(broker.url)
    steady, changing = (dag.leaf_nodes[0].call_stream(is_steady) for is_steady in (True, False))
    assert [await anext(one) for one in (steady, steady, changing, changing)][:2] == [0, 1]
    doomed.kill()
    doomed.wait()
    write("go", "")
    worker("--flows", "counting.py")
    assert [item async for item in steady] == [2, 3]
    with pytest.raises(Text2SQLError, match="began with other items"):
        await anext(changing)


def test_a_stream_that_cannot_start_gets_a_status(shop):
    flags = ("--runner", "celery", "--broker", f"redis://127.0.0.1:{free_port()}/0?password=hunter2")
    with serving("--db", shop, *flags, "--flows", write("typed.py", TYPED)) as client:
        reply = client.get(f"{FLOWS}/count")
    assert (reply.status_code, "Cannot reach the broker" in reply.text, "hunter2" in reply.text) == (503, True, False)


@pytest.mark.parametrize(
    "rest",
    [
        "127.0.0.1:hunter",
        "127.0.0.1:99999",
        "127.0.0.1:1/hunter",
        "127.0.0.1:1?hunter=1",
        "[hunter",
        ":hunter/2@127.0.0.1:1",
    ],
)
def test_a_malformed_broker_is_refused_and_not_repeated(rest):
    with pytest.raises(ConfigError, match="must be a Redis URL") as caught:
        CeleryRunner(f"redis://{rest}")
    assert "hunter" not in str(caught.value)


@pytest.mark.slow
def test_a_benchmark_survives_a_killed_worker(shop, server, worker):
    questions = [{"question": str(n), "gold_sql": f"SELECT {n}"} for n in range(60)]
    write("questions.jsonl", "\n".join(map(json.dumps, questions)))
    server.replies = [lambda body: time.sleep(0.1) or f"SELECT {int(asked_in(body)) // 3 * 3} FROM orders LIMIT 1"]
    flags = ("bench", "run", "--data", "questions.jsonl", "--db", shop, "--no-cache", *server.flags)
    doomed, _ = worker(), worker()
    run = subprocess.Popen(command(*flags, "--runner", "celery", "--out", "far"), stdout=subprocess.DEVNULL)
    until(lambda: len(server.requests) > 25)
    doomed.kill()
    assert (run.wait(100), cli(*flags, "--out", "near").returncode) == (0, 0)

    def results(folder):
        lines = map(json.loads, Path(folder, "results.jsonl").read_text(encoding="utf-8").splitlines())
        return sorted((one["id"], one["sql"], one["verdict"]) for one in lines)

    assert results("far") == results("near")
    assert len(results("far")) == 60


def test_what_is_missing_is_named(shop, monkeypatch):
    flags = ("ask", "How many?", "--runner", "celery", "--db")
    assert "Name the Redis server" in cli(*flags, shop).stderr
    monkeypatch.setenv("TEXT2SQL_BROKER", f"redis://:a@hunter2-pw@127.0.0.1:{free_port()}")
    for done in (cli(*flags, shop), cli("worker")):
        assert ("Cannot reach the broker" in done.stderr, "hunter2" in done.stderr) == (True, False)
    assert "never stored or sent" in cli(*flags, f"postgresql://me:pw@127.0.0.1:{free_port()}/shop").stderr


def test_a_worker_acts_for_the_callers_user(server, broker, worker):
    team_config(top={"target": "m", "models": {"m": {"model": "openai/x", "base_url": server.url}}})
    flow = """
        from text2sql import Text2SQL
        from text2sql.awel import DAG, HttpTrigger, MapOperator

        shop = Text2SQL()
        with DAG("total") as total:
            HttpTrigger("/total") >> MapOperator(lambda _: shop.sql("SELECT sum(total) FROM orders").rows)
    """
    write("flows/totals.py", flow)
    server.replies = [TOTAL]
    worker("--flows", "flows")
    with serving("--runner", "celery", "--flows", "flows") as client:
        ana, bo, root = (As(client, name * 2) for name in ("ana", "bo", "root"))
        assert (ana.ask("Total?")["rows"], bo.get("awel/trigger/total").json()) == ([[30]], [[4300]])
        records = map(json.loads, root.get("audit").text.splitlines())
        assert [(one["user"], one["tables"]) for one in records] == [("ana", ["orders"]), ("bo", ["orders"])]
