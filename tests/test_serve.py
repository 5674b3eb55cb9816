import io
import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import openpyxl
import pytest
from conftest import ROOT, asked_in, cli, make_db, serving, until, write
from fastapi.testclient import TestClient

from text2sql import Text2SQL
from text2sql.config.sections import ServiceSettings
from text2sql.config.setup import Setup
from text2sql.server.app import create_app
from text2sql.server.service import Service
from text2sql.testing import ScriptedModel

COUNT = "SELECT count(*) FROM orders"
ASK = "/api/v1/ask"


def client_of(db, *replies, **settings):
    model = ScriptedModel(*replies, lambda _: COUNT)
    client = TestClient(create_app(Service(Setup(db, model)), ServiceSettings(**settings)), "http://localhost")
    client.model = model
    return client


def events_in(text):
    return [(kind[7:], json.loads(data[6:])) for kind, data in (e.split("\n") for e in text.split("\n\n") if e)]


def test_asking_plainly_and_with_events(shop):
    client = client_of(shop)
    assert client.post(ASK, json={"question": "How many?"}).json()["rows"] == [[3]]
    events = events_in(client.post(ASK, json={"question": "How many?", "stream": True}).text)
    kind, answer = events[-1]
    assert (kind, events[0][1]["text"]) == ("answer", answer["run_id"])
    assert [data["text"] for kind, data in events if kind == "done"] == [step["node"] for step in answer["trace"]]
    assert 'text2sql_runs_total{db="shop",plan="reflection",status="answered"} 2.0' in client.get("/metrics").text
    assert ASK in client.get("/openapi.json").json()["paths"]
    assert "ensemble" in client.get("/api/v1/plans").text


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({"db": "other.db"}, 400),
        ({"namespace": "sqlite:///other.db"}, 400),
        ({"model": "openai/any"}, 400),
        ({"plan": "../plan.yml"}, 400),
        ({"base_url": "http://localhost"}, 422),
        ({"out": "."}, 422),
        ({"question": " "}, 400),
        ({"today": "soon"}, 422),
        ({"follows": "none\0"}, 404),
        ({"evidence": "x" * 2**20}, 413),
    ],
)
def test_a_request_names_only_what_is_configured(shop, body, status):
    make_db("other.db", "CREATE TABLE orders(id)")
    client = client_of(shop)
    assert (client.post(ASK, json={"question": "How many?"} | body).status_code, client.model.requests) == (status, [])


def test_host_origin_and_token(shop):
    open_to_all, locked = client_of(shop, allowed_hosts=["sql.example"]), client_of(shop, token="open sesame")
    for headers, status in [
        ({"Host": "evil.example"}, 400),
        ({"Host": "sql.example:80"}, 200),
        ({"Origin": "http://evil.example"}, 403),
    ]:
        assert open_to_all.get("/api/v1/runs", headers=headers).status_code == status
    paths = ("/", "/api/v1/health", "/api/v1/schema", "/metrics", "/page/..%2Fapp.py")
    assert [locked.get(path).status_code for path in paths] == [200, 200, 401, 401, 404]
    assert locked.get("/metrics", headers={"Authorization": "Bearer open sesame"}).status_code == 200
    assert "needs a token" in cli("serve", "--db", shop, "--host", "0.0.0.0").stderr


def test_runs_of_what_is_not_served_stay_unseen(shop):
    write("agent.yml", "namespace: {safe: {uri: shop.db, hide: [orders.note]}}")
    bare = Text2SQL(shop).sql("SELECT note FROM orders").run_id
    client = client_of(None)
    own = client.post("/api/v1/sql", json={"sql": COUNT}).json()["run_id"]
    assert [run["run_id"] for run in client.get("/api/v1/runs").json()["runs"]] == [own]
    assert [client.delete(f"/api/v1/runs/{id}").status_code for id in (bare, own, own)] == [404, 204, 404]
    assert "note" not in client.get("/api/v1/schema").text


@pytest.mark.parametrize("saves", ["true", "false"])
def test_a_follow_up_and_feedback(shop, saves):
    write("agent.yml", f"runs: {{save: {saves}}}")
    client = client_of(shop, "SELECT city FROM orders")
    first = client.post(ASK, json={"question": "Cities of orders?"}).json()["run_id"]
    client.post(ASK, json={"question": "Now count them", "follows": first})
    assert "SELECT city FROM orders" in client.model.prompts[1]
    assert client.post(f"/api/v1/runs/{first}/feedback", json={"verdict": "right"}).json()["saved_example"]
    assert client.post(ASK, json={"question": "cities of orders"}).json()["from_example"]


def test_downloads_have_every_row_and_no_formula(shop):
    write("agent.yml", "nodes: {execute_sql: {max_rows: 1}}")
    client = client_of(shop)
    sql = """SELECT '=1+1' AS "=A1", 9007199254740993, '<r><t>x</t></r>', total FROM orders"""
    path = f"/api/v1/runs/{client.post('/api/v1/sql', json={'sql': sql}).json()['run_id']}/download"
    assert [line[:4] for line in client.get(path).text.splitlines()] == ["'=A1", "'=1+", "'=1+", "'=1+"]
    rows = list(openpyxl.load_workbook(io.BytesIO(client.get(f"{path}?format=xlsx").content)).active)
    assert [cell.value for cell in rows[3]] == ["=1+1", "9007199254740993", "<r><t>x</t></r>", 5.5]
    assert {row[0].data_type for row in rows} == {"s"}


@pytest.mark.parametrize("stream", [False, True])
def test_a_busy_server_says_429_and_a_client_that_leaves_cancels_its_run(shop, server, stream):
    write("agent.yml", "service: {max_concurrent: 1}")
    hold = threading.Event()
    server.replies = [lambda _: hold.wait(60) and None, COUNT]
    with serving("--db", shop, *server.flags) as client, ThreadPoolExecutor() as threads:
        client.get("/api/v1/runs")
        leaving = threads.submit(
            httpx.post, f"{client.base_url}{ASK}", json={"question": "?", "stream": stream}, timeout=3
        )
        until(lambda: server.requests)
        assert client.post(ASK, json={"question": "?"}).status_code == 429
        assert isinstance(leaving.exception(), httpx.ReadTimeout)
        until(lambda: [r for r in client.get("/api/v1/runs").json().get("runs", []) if r["status"] != "running"], 10)
        hold.set()
        (run,) = client.get("/api/v1/runs").json()["runs"]
        assert run["status"] == "interrupted"
        assert client.post(f"/api/v1/runs/{run['run_id']}/resume").json()["rows"] == [[3]]


def test_many_clients_each_get_their_own_answer(shop, server):
    server.replies = [lambda body: f"SELECT {asked_in(body)} FROM orders LIMIT 1"]
    with serving("--db", shop, *server.flags) as client, ThreadPoolExecutor(40) as threads:
        answers = threads.map(lambda n: client.post(ASK, json={"question": str(n)}).json(), range(80))
        assert [(one["rows"], one["warnings"]) for one in answers] == [([[n]], []) for n in range(80)]


def test_the_example_flows_and_an_exported_plan(server):
    server.replies = ["SELECT count(*) FROM regions"]
    flow = json.loads(cli("plans", "export", "fixed", "--db", "demo", *server.flags).stdout)
    trigger = {"type_cls": "text2sql.awel.HttpTrigger", "parameters": {"endpoint": "/{dag_id}", "methods": "POST"}}
    flow["flow_data"]["nodes"].append({"id": "http", "data": trigger})
    flow["flow_data"]["edges"].append({"source": "http", "target": "start"})
    write("flows/fixed.json", json.dumps(flow))
    write("flows/reports.py", (ROOT / "workflows/examples/flows/reports.py").read_text(encoding="utf-8"))
    queries = {"queries": ["SELECT 1", "SELECT nmae FROM regions"]}
    with serving("--flows", "flows") as client:
        client.base_url = f"{client.base_url}/api/v1/awel/trigger"
        assert client.post("/fixed", json={"question": "How many regions?"}).json()["rows"] == [[4]]
        assert client.post("/fixed", json={"q": 1, "r": 2}).status_code == 422
        assert (
            client.post("/review", json=queries).text.count("data: ")
            == client.post("/count_findings", json=queries).json()
            == 1
        )
        assert client.post("/documents", json={"name": "terms", "text": "A VIP orders weekly."}).status_code == 202
        assert until(lambda: list(Path("home/cache/documents").glob("*/*/passages.lance")))


def test_runs_emit_spans_to_the_configured_endpoint(shop, server, monkeypatch):
    from http.server import BaseHTTPRequestHandler, HTTPServer

    received = []

    class Collector(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Collector) as collector:
        threading.Thread(target=collector.handle_request, daemon=True).start()
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", f"http://127.0.0.1:{collector.server_port}")
        server.replies = [COUNT]
        assert cli("ask", "A secret question", "--db", shop, *server.flags).returncode == 0
    assert all(name in received[0] for name in (b"text2sql.run", b"generate_sql", b"gen_ai.usage.input_tokens"))
    assert b"secret" not in received[0]


def test_a_span_is_open_while_its_work_goes_on(shop):
    write(
        "traced.py",
        """
        from opentelemetry import trace
        from opentelemetry.sdk.trace import TracerProvider
        from text2sql import Text2SQL
        from text2sql.testing import ScriptedModel

        trace.set_tracer_provider(TracerProvider())

        def reply(request):
            print(trace.get_current_span().name, trace.get_current_span().is_recording())
            return "SELECT 1"

        agent = Text2SQL("shop.db", ScriptedModel(reply))
        agent.ask("One?", listener=lambda event: print(trace.get_current_span().name))
        """,
    )
    lines = subprocess.run(
        [sys.executable, "traced.py"], capture_output=True, text=True, check=True
    ).stdout.splitlines()
    assert (lines[0], "chat scripted True" in lines) == ("text2sql.run", True)


def test_a_silent_step_sends_a_heartbeat(shop, monkeypatch):
    monkeypatch.setattr("fastapi.routing._PING_INTERVAL", 0.05)
    app = create_app(Service(Setup(shop, ScriptedModel(COUNT, delay=0.3))), ServiceSettings())
    reply = TestClient(app, "http://localhost").post(ASK, json={"question": "How many?", "stream": True})
    assert ": ping\n\n" in reply.text
    assert events_in(reply.text.replace(": ping\n\n", ""))[-1][1]["rows"] == [[3]]
    assert reply.headers["X-Accel-Buffering"] == "no"


def test_a_question_that_stands_alone_is_verified_alone_until_it_is_called_wrong(shop):
    client = client_of(shop, "SELECT name FROM customers", "Full question: How many sales?")
    first = client.post(ASK, json={"question": "Who buys here?"}).json()["run_id"]
    second = client.post(ASK, json={"question": "How many sales?", "follows": first}).json()["run_id"]
    for verdict in ("right", "wrong", "right"):
        client.post(f"/api/v1/runs/{second}/feedback", json={"verdict": verdict})
        assert client.post(ASK, json={"question": "How many sales?"}).json()["from_example"] == (verdict == "right")
