"""What a run waits for: connections to the model's server, and the database."""

import asyncio
import json
import threading
import time
from http.server import BaseHTTPRequestHandler

import pytest
from conftest import until

from text2sql import Text2SQL
from text2sql.db.sqlite import SQLiteDatabase
from text2sql.knowledge.probe import DatabaseProbe
from text2sql.llm import connections
from text2sql.testing import ScriptedModel

COUNT = "SELECT count(*) FROM orders"
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"


class KeepingAlive(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def handle(self):
        self.server.opened.append(self)
        try:
            super().handle()
        finally:
            self.server.closed.append(self)

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append(self.headers)
        reply = self.server.replies.pop(0)
        reply = reply() if callable(reply) else reply
        body = json.dumps({"choices": [{"message": {"content": reply}}]})
        self.close_connection = reply is None
        if reply:
            self.wfile.write(f"HTTP/1.1 200 OK\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())


@pytest.fixture
def agent(server, shop):
    server.RequestHandlerClass, server.opened, server.closed = KeepingAlive, [], []
    return Text2SQL(shop, "openai/stub", base_url=server.url)


def test_the_calls_of_a_run_share_a_connection_and_leave_nothing_open(agent, server):
    server.replies = ["SELECT nothing FROM nowhere", COUNT]
    loop = asyncio.new_event_loop()
    assert loop.run_until_complete(agent.aask("?")).rows == [(3,)]
    assert (len(server.opened), len(server.requests)) == (1, 2)
    until(lambda: server.closed, 10)
    assert not connections._by_loop
    loop.close()


async def test_a_connection_that_was_dropped_unnoticed_costs_no_retry(agent, server):
    server.replies, events = [COUNT, None, COUNT], []
    async with connections.connections_kept():
        assert [(await agent.aask("?", listener=events.append)).rows for _ in range(2)] == [[(3,)]] * 2
    assert (len(server.opened), [event for event in events if event.text.startswith("Waiting")]) == (2, [])


async def test_each_of_several_dropped_connections_costs_no_retry(agent, server):
    together, events = threading.Barrier(3), []
    server.replies = [lambda: together.wait(10) is not None and COUNT] * 3 + [None, COUNT] * 3
    async with connections.connections_kept():
        await asyncio.gather(*(agent.aask("?") for _ in range(3)))
        assert [(await agent.aask("?", listener=events.append)).rows for _ in range(3)] == [[(3,)]] * 3
    assert not [event for event in events if event.text.startswith("Waiting")]


def test_headers_that_are_meant_for_openai_reach_no_other_server(server, shop, monkeypatch):
    server.RequestHandlerClass, server.opened, server.closed, server.replies = KeepingAlive, [], [], [COUNT]
    monkeypatch.setenv("TEXT2SQL_API_KEY", "mine")
    monkeypatch.setenv("OPENAI_ORG_ID", "theirs")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: theirs\nauthorization: Bearer theirs")
    assert Text2SQL(shop, "openai/stub", base_url=server.url).ask("?").rows == [(3,)]
    assert (server.requests[0]["Authorization"], "theirs" in str(server.requests[0])) == ("Bearer mine", False)


async def test_the_connection_of_a_cancelled_call_is_not_used_again(agent, server):
    hold = threading.Event()
    server.replies = [lambda: hold.wait(10) and "SELECT 0", COUNT]
    async with connections.connections_kept():
        first = asyncio.ensure_future(agent.aask("?"))
        await asyncio.to_thread(until, lambda: len(server.replies) == 1, 10)
        first.cancel()
        await asyncio.wait([first])
        hold.set()
        assert ((await agent.aask("?")).rows, len(server.opened)) == ([(3,)], 2)


@pytest.mark.parametrize("plan", ["fixed", "reflection", "metric_to_sql", "ensemble"])
async def test_the_event_loop_never_waits_for_the_catalog(plan, monkeypatch):
    agent, threads = Text2SQL("demo", ScriptedModel(*[COUNT] * 20)), set()
    version = SQLiteDatabase._version
    monkeypatch.setattr(SQLiteDatabase, "_version", lambda db: threads.add(threading.current_thread()) or version(db))
    assert (await agent.aask("Orders, please?", plan=plan)).status == "answered"
    assert threads and threading.current_thread() not in threads


def test_cancelling_stops_the_looks_of_the_checks(shop):
    cancelled = threading.Event()
    probe = DatabaseProbe(Text2SQL(shop).view, cancelled=cancelled)
    assert probe.rows(COUNT) == ((3,),)
    threading.Timer(0.05, cancelled.set).start()
    started = time.monotonic()
    assert (probe.rows(ENDLESS), probe.rows("SELECT 1")) == (None, None)
    assert time.monotonic() - started < 0.9
