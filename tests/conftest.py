import gc
import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from textwrap import dedent

import duckdb
import httpx
import pytest
import yaml
from forking import Forked
from hypothesis import settings
from servers import MariaDB, Postgres, program, running

from text2sql.db.connect import open_database

settings.register_profile("seeded", derandomize=True, max_examples=150, deadline=None, database=None)
settings.register_profile("fuzz", max_examples=int(os.environ.get("FUZZ") or 1), deadline=None, database=None)
settings.load_profile("fuzz" if os.environ.get("FUZZ") else "seeded")

os.environ["HF_HUB_OFFLINE"] = "1"  # Read once, when the hub's client is imported.

# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

PYTHONPATH = os.environ.get("PYTHONPATH")
SLOW_FILES = """
    audit bench data_files dialect_repairs doubts engine_contract faults metrics metrics_questions model_servers page
    prompts row_rules several_sources shortcuts sound_queries team team_page unusual_reads workers
    """.split()
ROOT = Path(__file__).parent.parent
SHOP = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE orders (
  id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers(id), city TEXT, total DOUBLE, note TEXT
);
INSERT INTO customers VALUES (1, 'Acme Trading Ltd'), (2, 'Borealis'), (3, 'Crème Co');
INSERT INTO orders VALUES (1, 1, 'Lyon', 10, 'a;b'), (2, 1, 'Lyon', 20, NULL), (3, 2, 'Oslo', 5.5, 'at :noon');
"""


def pytest_collection_modifyitems(items):
    """The slowest files come first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: item.path.stem.removeprefix("test_") not in SLOW_FILES)


def pytest_collection_finish():
    """The collector need not walk the test modules again and again."""
    gc.freeze()
    gc.set_threshold(50_000)


def cases(name):
    """The titled cases of a file in tests/cases, as pytest parameters."""
    found = yaml.load((ROOT / "tests" / "cases" / f"{name}.yml").read_bytes(), yaml.CSafeLoader)
    return [pytest.param(case, id=title) for title, case in found.items()]


def fenced(sql):
    return f"```sql\n{sql}\n```"


def nodes_of(answer):
    return [step.node for step in answer.trace]


def make_db(path, script):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".duckdb":
        with closing(duckdb.connect(str(path))) as connection:
            connection.execute(script)
    else:
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(script)
    return path


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def shared_caches(tmp_path_factory):
    return {name: tmp_path_factory.mktemp(name) for name in ("demo", "page")}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, shared_caches):
    """Each test has its own folder and home. Only the demo shop and the bundled chart library are shared."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TEXT2SQL_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("OLLAMA_API_BASE", "none://")  # So `init` looks for no server but a test's own.
    (tmp_path / "home" / "cache").mkdir(parents=True)
    for name, folder in shared_caches.items():
        (tmp_path / "home" / "cache" / name).symlink_to(folder)
    return tmp_path / "home"


@pytest.fixture
def shop(tmp_path):
    return make_db(tmp_path / "shop.db", SHOP)


@pytest.fixture(params=["shop.db", "shop.duckdb"])
def any_shop(request, tmp_path):
    return make_db(tmp_path / request.param, SHOP)


@pytest.fixture(scope="session")
def shop_db(tmp_path_factory):
    return open_database(make_db(tmp_path_factory.mktemp("shop") / "shop.db", SHOP))


@pytest.fixture(scope="session")
def postgres():
    with running(Postgres) as server:
        yield server


@pytest.fixture(scope="session")
def mariadb():
    with running(MariaDB) as server:
        yield server


@pytest.fixture(params=["postgres", "mariadb"])
def any_server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program("chromium"))


def on_server(server, script=SHOP):
    return server.database(script.replace("DOUBLE", "DOUBLE PRECISION"))


def namespace(uri, **keys):
    """Writes an agent.yml with one namespace, which is then the default."""
    write("agent.yml", yaml.safe_dump({"namespace": {"data": {"uri": str(uri), **keys}}}))


def command(*arguments):
    return [str(Path(sys.executable).with_name("text2sql")), *map(str, arguments)]


def cli(*arguments, **options):
    """Runs the installed command. It starts afresh only where the start can matter."""
    if options.keys() <= {"input"} and os.environ.get("PYTHONPATH") == PYTHONPATH:
        done = Forked(command(*arguments), **options).completed()
    else:
        options |= {"capture_output": True, "text": True, "errors": "replace", "timeout": 120}
        done = subprocess.run(command(*arguments), **options)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def benchmark_script(module, *arguments):
    """Runs a module of the benchmarks, as `python -m` does."""
    done = Forked([sys.executable, "-m", f"text2sql.benchmarks.{module}", *map(str, arguments)]).completed()
    assert "Traceback" not in done.stderr, done.stderr
    return done


def cli_json(*arguments, code=0):
    done = cli(*arguments, "--format", "json")
    assert done.returncode == code, done.stderr + done.stdout
    return json.loads(done.stdout)


class ModelServer(ThreadingHTTPServer):
    """Speaks OpenAI's protocol on loopback. A reply is text, a message, (status, body, headers), None to
    drop the connection, or a function of the request. The last reply repeats."""

    daemon_threads, request_queue_size = True, 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Completions)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.flags = ("--model", "openai/stub", "--base-url", self.url)
        self.replies, self.requests = [], []
        self.pages = {}
        """What other paths give."""

    def handle_error(self, request, client_address):
        """Some tests kill their client."""


class _Completions(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path in self.server.pages or self.path in ("/chat/completions", "/api/show"):
            return self.do_GET()
        self.server.requests.append({**body, "authorization": self.headers["Authorization"]})
        replies = self.server.replies
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        reply = reply(body) if callable(reply) else reply
        if reply is None:
            return None
        if not isinstance(reply, tuple):
            message = {"role": "assistant", **({"content": reply} if isinstance(reply, str) else reply)}
            choice = {"index": 0, "finish_reason": message.pop("finish_reason", "stop"), "message": message}
            usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
            reply = 200, {"id": "1", "object": "chat.completion", "choices": [choice], "usage": usage}, {}
        return self.send(*reply)

    def do_GET(self):
        page = self.server.pages.get(self.path, "Not Found")
        is_html = isinstance(page, bytes) and page.startswith(b"<!doctype html>")
        self.send(
            200 if self.path in self.server.pages else 404, page, {"Content-Type": "text/html"} if is_html else {}
        )

    def send(self, status, data, headers):
        payload = data if isinstance(data, bytes) else json.dumps(data).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(payload), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ModelServer() as serving:
        threading.Thread(target=serving.serve_forever, args=(0.01,), daemon=True).start()
        yield serving
        serving.shutdown()


@contextmanager
def serving(*arguments, **options):
    """`text2sql serve` on a free port. Yields a client, which has the `process`."""
    flags = () if "--port" in arguments else ("--port", 0)
    with Path("serve.log").open("w+", encoding="utf-8") as log:
        line = command("serve", *flags, *arguments)
        process = (
            subprocess.Popen(line, stderr=log, **options)
            if options
            else Forked(line, stderr=Path("serve.log").resolve())
        )
        try:
            said = Path("serve.log").read_text
            until(lambda: "http://" in said() or process.poll() is not None)
            assert process.poll() is None, said()
            with httpx.Client(base_url=re.search(r"http://[\d.:]+\d", said())[0], timeout=60) as client:
                client.process = process
                yield client
        finally:
            process.kill()
            process.wait()
    assert "Traceback" not in said(), said()


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.02)
    return found


def asked_in(body):
    """The question in a request to the model server."""
    return body["messages"][-1]["content"].rpartition("Question: ")[2].partition("\n")[0]
