"""Each fault ends in an answer or a clear error, and nothing stored is lost."""

import json
import os
import random
import resource
import signal
import socket
import sqlite3
import subprocess
import threading
import time
from contextlib import closing, suppress
from itertools import product
from pathlib import Path

import pytest
from conftest import cli, cli_json, command, make_db, on_server, until, write
from forking import Forked

from text2sql import Text2SQL
from text2sql.config.file import find_config
from text2sql.store.runs import open_store
from text2sql.testing import ScriptedModel

COUNT = "SELECT count(*) FROM orders"
WHOLE = json.dumps({"choices": [{"message": {"content": COUNT}}]}).encode()


def http(body, status=200, length=None, extra=""):
    return f"HTTP/1.1 {status} X\r\n{extra}Content-Length: {length or len(body)}\r\n\r\n".encode() + body


MODEL_FAULTS = {
    "slow": lambda _: time.sleep(0.6) or b"",
    "cut off": lambda dice: http(WHOLE)[: dice.randrange(1, len(http(WHOLE)))],
    "rate limit": lambda _: http(b"{}", 429, extra="Retry-After: 0.01\r\n"),
    "rate limit for ever": lambda _: http(b"{}", 429, extra="Retry-After: inf\r\n"),
    "server error": lambda dice: http(b"<html>Bad gateway", dice.choice([500, 502, 503])),
    "noise": lambda dice: dice.randbytes(200),
    "noise as the body": lambda dice: http(dice.randbytes(200)),
    "bad compression": lambda _: http(b"plain", extra="Content-Encoding: gzip\r\n"),
    "deep JSON": lambda _: http(b"[" * 100_000),
    "other JSON": lambda dice: http(
        json.dumps(dice.choice([None, [], {"choices": []}, {"choices": [{"message": 1}]}])).encode()
    ),
    "odd usage": lambda _: http(WHOLE[:-1] + b', "usage": {"prompt_tokens": "many", "cost": NaN}}'),
    "odd cost": lambda _: http(WHOLE[:-1] + b', "usage": {"cost": NaN}}'),
    "an error with 200": lambda _: http(b'{"error": {"message": "overloaded"}}'),
    "broken off": lambda _: http(WHOLE.replace(b'count(*) FROM orders"}', b'1"}, "finish_reason": "error"')),
    "empty": lambda _: http(b'{"choices": [{"message": {"content": null}}]}'),
    "prose": lambda _: http(WHOLE.replace(COUNT.encode(), b"There are 42. \\ud800\\u0000")),
}


@pytest.mark.parametrize("lasts", [1, 100], ids=["once", "always"])
@pytest.mark.parametrize("fault", MODEL_FAULTS)
def test_the_model_service(shop, fault, lasts, monkeypatch):
    monkeypatch.setattr("text2sql.llm.service.FIRST_WAIT", 0.001)
    dice, requests = random.Random(fault), []

    def reply(connection):
        with connection, suppress(OSError):
            received = b""
            while not received.endswith(b"}"):
                received += connection.recv(2**16) or b"}"
            requests.append(received)
            connection.sendall(MODEL_FAULTS[fault](dice) if len(requests) <= lasts else http(WHOLE))

    def serve():
        with suppress(OSError):
            while True:
                threading.Thread(target=reply, args=[listening.accept()[0]], daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listening:
        threading.Thread(target=serve, daemon=True).start()
        model = {
            "model": "openai/x",
            "base_url": f"http://127.0.0.1:{listening.getsockname()[1]}",
            "timeout": 0.5,
            "retries": 1,
        }
        write("agent.yml", json.dumps({"target": "m", "models": {"m": model}}))
        answer = Text2SQL(shop).ask("How many?")
    assert answer.rows == [(3,)] or (answer.status == "failed" and " raised " not in answer.error)
    assert len(requests) <= 2
    assert open_store(find_config()).answer(answer.run_id).to_json() == answer.to_json()


class Once:
    """A reply whose first use changes the world. Later ones ask the table `sales`."""

    def __init__(self, action):
        self.action = action

    def __call__(self, request):
        action, self.action = self.action, None
        return (action(), COUNT)[1] if action else COUNT.replace("orders", "sales")


def test_the_database_restarts_mid_run(any_server):
    agent = Text2SQL(on_server(any_server), ScriptedModel(Once(lambda: (any_server.stop(), any_server.start()))))
    assert agent.ask("How many?").rows == [(3,)]


def test_the_database_stays_down(postgres):
    agent = Text2SQL(on_server(postgres), model := ScriptedModel(Once(postgres.stop)))
    try:
        answer = agent.ask("How many?")
    finally:
        postgres.start()
    assert (answer.status, len(model.requests), "raised" in answer.error) == ("failed", 1, False)
    assert agent.resume(answer.run_id).rows == [(3,)]


def test_the_database_is_locked_mid_run(shop):
    with closing(sqlite3.connect(shop, check_same_thread=False)) as writer:
        model = ScriptedModel(Once(lambda: writer.execute("BEGIN EXCLUSIVE")))
        agent = Text2SQL(shop, model, nodes={"execute_sql": {"timeout": 0.2}})
        answer = agent.ask("How many?")
    assert (answer.status, "locked" in answer.error, len(model.requests)) == ("failed", True, 1)
    assert agent.resume(answer.run_id).rows == [(3,)]


def test_the_schema_changes_mid_run(any_shop):
    script = "CREATE TABLE sales AS SELECT * FROM orders; DROP TABLE orders"
    assert Text2SQL(any_shop, ScriptedModel(Once(lambda: make_db(any_shop, script)))).ask("How many?").rows == [(3,)]


def test_the_database_file_goes_mid_run(any_shop):
    answer = Text2SQL(any_shop, ScriptedModel(Once(any_shop.unlink))).ask("How many?")
    assert (answer.status, " raised " in answer.error, any_shop.exists()) == ("failed", False, False)


@pytest.mark.parametrize("room", [0, 20_000])
@pytest.mark.slow
def test_the_disk_is_full(shop, server, room, monkeypatch):
    """A limit on the size of files makes each write fail as a full disk would."""
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # Python would keep a .pyc that the limit cut short.
    server.replies = [COUNT]
    before = cli_json("sql", COUNT, "--db", shop)["run_id"]
    cli("examples", "add", "All orders?", COUNT, "--db", shop, "--examples", "kept.yml")
    full = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))}
    answer = json.loads(
        cli("ask", "How many?", "--db", shop, *server.flags, "--out", "out", "--format", "json", **full).stdout
    )
    assert (answer["rows"], "The run was not saved" in answer["warnings"][-1]) == ([[3]], True)
    adding = cli("examples", "add", "x" * 30_000, COUNT, "--db", shop, "--examples", "kept.yml", **full)
    assert (adding.returncode, "File too large" in adding.stderr) == (1, True)
    assert len(cli_json("examples", "list", "--db", shop, "--examples", "kept.yml")["examples"]) == 1
    assert cli_json("runs", "show", before)["rows"] == [[3]]


def damage(folder, how):
    dice = random.Random(0)
    for file in sorted(path for path in folder.rglob("*") if path.is_file()):
        size = file.stat().st_size
        file.write_bytes(
            {"emptied": b"", "halved": file.read_bytes()[: size // 2], "scrambled": dice.randbytes(size)}[how]
        )


@pytest.mark.parametrize("how", ["emptied", "halved", "scrambled"])
@pytest.mark.slow
def test_every_cache_is_corrupt(home, server, how, shared_caches):
    for name in shared_caches:
        (home / "cache" / name).unlink()
    server.replies = ["SELECT count(*) FROM tab"]
    make_db(
        "large.db",
        "".join(f"CREATE TABLE t{a}{b} (id INT, c{b}{a} TEXT);" for a, b in product("abcdefghijk", repeat=2)),
    )
    write("rows.csv", "a\n1\n")
    write("terms.md", "A VIP has many rows.")
    write("questions.jsonl", json.dumps({"question": "How many?", "gold_sql": "SELECT 0"}))
    write("agent.yml", "reading: [doc_search, fixed]")

    def use(name):
        bench = ("bench", "run", "--data", "questions.jsonl", "--db", "large.db", "--out", name)
        assert cli_json(*bench, *server.flags)["correct"] == 1
        assert cli_json("ask", "A VIP?", "--db", "large.db", "--docs", "terms.md", "--plan", "reading", *server.flags)[
            "citations"
        ]
        assert cli_json("index", "--db", "large.db")["tables"] == 121
        assert Text2SQL("rows.csv").sql("SELECT a FROM rows").rows == [(1,)]
        assert Text2SQL("demo").sql("SELECT count(*) FROM refunds WHERE id = 9").rows == [(1,)]

    use("sound")
    assert {"replies", "schemas", "documents", "tables", "demo"} <= {path.name for path in (home / "cache").iterdir()}
    damage(home / "cache", how)
    use(how)


def test_the_store_is_corrupt(home, shop):
    (home / "runs.db").write_bytes(noise := random.Random(0).randbytes(9000))
    answer = cli_json("sql", COUNT, "--db", shop)
    assert (answer["rows"], "runs.db cannot be used" in answer["warnings"][0]) == ([[3]], True)
    assert ("not a database" in cli("runs", "list").stderr, (home / "runs.db").read_bytes()) == (True, noise)


def test_processes_share_a_new_home(home):
    (home / "cache" / "demo").unlink()
    write("rows.csv", "a\n1\n")
    commands = [("sql", "SELECT 1", "--db", db, "--format", "json") for db in ("demo", "rows.csv") * 2]
    commands += [("examples", "add", f"Question {n}", "SELECT 1", "--db", "demo") for n in range(2)]
    processes = [subprocess.Popen(command(*one), stdout=subprocess.PIPE, text=True) for one in commands]
    printed = [process.communicate(timeout=100)[0] for process in processes]
    assert [json.loads(text)["warnings"] for text in printed[:4]] == [[]] * 4
    assert (cli_json("runs", "list")["total"], len(cli_json("examples", "list", "--db", "demo")["examples"])) == (4, 5)


STALLING = """
    import os, pathlib, time
    from text2sql import Node

    class Stall(Node):
        def map(self, state):
            if os.environ.get("STALL"):
                pathlib.Path("stalled").touch()
                time.sleep(60)
            return state
"""
STAGES = ["schema_linking", "generate_sql", "execute_sql", "reflect"]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "kill -9"])
@pytest.mark.parametrize("stage", range(len(STAGES) + 1))
def test_a_signal_at_each_stage(shop, server, stage, ending, monkeypatch):
    write("stalling.py", STALLING)
    write("agent.yml", json.dumps({"own": [*STAGES[:stage], "stalling.Stall", *STAGES[stage:]]}))
    server.replies = ["SELECT weight FROM orders", COUNT]
    asking = command("ask", "How many?", "--db", shop, "--plan", "own", "--out", "out", *server.flags)
    with monkeypatch.context() as patch:
        patch.setenv("STALL", "1")
        process = Forked(asking)
    until(Path("stalled").exists)
    process.send_signal(ending)
    process.wait(10)
    assert process.stderr.read_text() == "Interrupted.\n" * (ending == signal.SIGINT)
    (run,), _ = open_store(find_config()).latest(1)
    answer = cli_json("runs", "resume", run.id)
    assert (answer["rows"], len(server.requests), len(list(Path("out").iterdir()))) == ([[3]], 2, 3)


def test_ctrl_c_that_does_not_wake_the_event_loop(shop, server):
    """Sent to another thread, it is like one that comes just as the loop falls asleep."""
    own_signal = "time.sleep(0.3); signal.pthread_kill(threading.get_ident(), signal.SIGINT); time.sleep(60)"
    write("stalling.py", STALLING.replace("time\n", "signal, threading, time\n").replace("time.sleep(60)", own_signal))
    write("agent.yml", json.dumps({"own": ["stalling.Stall", *STAGES]}))
    asking = command("ask", "How many?", "--db", shop, "--plan", "own", *server.flags)
    ended = subprocess.run(asking, env=os.environ | {"STALL": "1"}, capture_output=True, text=True, timeout=30)
    assert (ended.returncode, ended.stderr) == (130, "Interrupted.\n")
