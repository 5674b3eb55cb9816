"""Pinned answers, and their delivery to a real SMTP server and a webhook on loopback."""

import asyncio
import datetime as dt
import email
import email.policy
import random
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest
from aiosmtpd.controller import Controller
from conftest import cases, fenced, make_db, until
from servers import free_port
from team import EAST, TOTAL, WEST, served, team_config

from text2sql import Text2SQL
from text2sql.boards.refreshing import _query_for, refresh
from text2sql.boards.sending import holds
from text2sql.dates.calendar import DAY, shift
from text2sql.store.boards import Condition, Tile
from text2sql.testing import ScriptedModel

DAYS = """CREATE TABLE sales (day DATE, n INTEGER);
INSERT INTO sales VALUES ('2024-12-31', 1), ('2025-01-01', 20), ('2025-01-31', 300), ('2025-02-28', 4000);"""
SOLD = "SELECT sum(n) FROM sales WHERE"
NAMES = "SELECT '<b>' || name AS name FROM customers"


@pytest.fixture
def mail():
    got = []

    class Keeping:
        async def handle_DATA(self, server, session, envelope):
            got.append((envelope.rcpt_tos, email.message_from_bytes(envelope.content, policy=email.policy.default)))
            return "250 OK"

    server = Controller(Keeping(), hostname="127.0.0.1", port=free_port())
    server.start()
    settings = {"host": "127.0.0.1", "port": server.port, "security": "none", "sender": "boards@example.com"}
    yield SimpleNamespace(got=got, settings=settings)
    server.stop()


def board_of(user, *queries, title="Sales"):
    id = user.post("boards", title=title).json()["id"]
    for sql in queries:
        board = user.post(f"boards/{id}/tiles", run_id=user.sql(sql)["run_id"], title="A tile").json()
    return id, [tile["id"] for tile in board["tiles"]]


def edit(user, id, **changes):
    return user.send("PATCH", f"boards/{id}", json=changes)


def make_due(home):
    with closing(sqlite3.connect(home / "runs.db")) as store, store:
        store.execute("UPDATE text2sql_boards SET due = '2020' WHERE due <> ''")


@pytest.mark.parametrize(
    ("question", "sql", "total", "warning"),
    [
        ("Sales last month", f"{SOLD} day >= '2025-01-01' AND day < '2025-02-01'", 4000, ""),
        ("Sales last month", f"{SOLD} day BETWEEN '2025-01-01' AND '2025-01-31'", 4000, ""),
        ("Sales last month", f"{SOLD} strftime('%Y-%m', day) = '2025-01'", 4000, ""),
        ("Sales in January 2025", f"{SOLD} day >= '2025-01-01' AND day < '2025-02-01'", 320, ""),
        ("Sales last month", f"{SOLD} julianday(day) BETWEEN 2460676 AND 2460707", 320, "could not be moved"),
        ("Sales this month", f"{SOLD} day >= date('now', 'start of month')", None, ""),
        ("Sales lately", f"{SOLD} day >= '2025-01-15'", 4300, "fixed dates"),
    ],
)
def test_last_month_moves_with_the_calendar_or_the_tile_says_that_it_did_not(question, sql, total, warning):
    agent = Text2SQL(make_db("days.db", DAYS), ScriptedModel())
    tile = Tile(title="Sales", db="days", question=question, sql=sql, pinned_on=dt.date(2025, 2, 10))
    refreshed = asyncio.run(refresh(tile, agent, True, dt.date(2025, 3, 3)))
    answer = refreshed.answer
    assert (answer.rows, answer.usage.calls, "dates" in " ".join(answer.warnings)) == ([(total,)], 0, bool(warning))
    assert warning in " ".join(answer.warnings)
    always = Condition(tile=tile.id, comparison=">=", value=0)
    assert holds(always, [refreshed]) is (None if warning == "could not be moved" else True)


@pytest.fixture(scope="module")
def orders(tmp_path_factory):
    table = "CREATE TABLE orders AS SELECT DATE '2026-02-03' AS d, 20260203 AS date_key, 2026 AS year, 5 AS total"
    return make_db(tmp_path_factory.mktemp("tiles") / "orders.duckdb", table)


@pytest.mark.parametrize("case", cases("tiles"))
def test_a_tile_moves_just_what_follows_from_the_day(orders, case):
    where = case.get("where", "d >= '2026-02-01' AND d < '2026-03-01'")
    sql = expected = f"SELECT {case.get('select', 'count(*)')} FROM orders WHERE {where}"
    for old, new in case.get("becomes", {}).items():
        expected = expected.replace(str(old), str(new))
    pinned, opened = case.get("pinned", dt.date(2026, 3, 15)), case.get("opened", dt.date(2027, 1, 10))
    tile = Tile(title="Orders", db="orders", question=case["question"], sql=sql, pinned_on=pinned)
    answer = asyncio.run(refresh(tile, Text2SQL(orders, ScriptedModel()), True, opened)).answer
    warns = any(warning.startswith("Its ") for warning in answer.warnings)
    assert (answer.sql, warns) == (expected, "becomes" not in case)


def queries_on(day):
    """What a model may write on that day."""
    this, year = day.replace(day=1), day.replace(day=1, month=1)
    last, before = shift(this, "month", -1), shift(this, "month", -2)
    count = "SELECT count(*) FROM orders WHERE"
    return [
        (
            "Orders last month",
            f"SELECT count(*) AS n_{last:%b_%Y}".lower() + f" FROM orders WHERE d >= '{last}' AND d < '{this}'",
        ),
        ("Orders last month", f"{count} year(d) = {last.year} AND month(d) = {last.month}"),
        ("Orders last month", f"{count} date_trunc('month', d) = date_trunc('month', DATE '{day}') - INTERVAL 1 MONTH"),
        ("Orders this month", f"{count} date_trunc('month', d) = '{this}'"),
        ("Orders this month", f"{count} d BETWEEN '{this}' AND '{day}' OR d IS NULL"),
        ("Orders this year", f"{count} date_key >= {year:%Y%m%d}"),
        ("Orders yesterday", f"{count} d = DATE '{day}' - 1"),
        ("Orders in the last 7 days", f"{count} d >= '{day - 6 * DAY}' AND d <= '{day}'"),
        ("Growth of orders last month", f"{count} d >= '{before}' AND d < '{this}' GROUP BY month(d)"),
        (
            "Orders a day last month",
            f"SELECT count(*) / {(this - last).days} FROM orders WHERE strftime(d, '%Y-%m') = '{last:%Y-%m}'",
        ),
    ]


def test_a_tile_has_the_query_of_the_day_or_a_warning(orders):
    dice, view, moved = random.Random(0), Text2SQL(orders).view, 0
    for _ in range(30):
        then = dt.date(2026, dice.randint(1, 12), dice.choice([1, 1, 2, 15, 27]))
        today = then + DAY * dice.choice([1, 4, 31, 200, 400])
        for (question, sql), (_, expected) in zip(queries_on(then), queries_on(today), strict=True):
            query = _query_for(
                Tile(title="Orders", db="orders", question=question, sql=sql, pinned_on=then), view, today
            )
            assert query.sql == (sql if query.warning else expected), (then, today)
            moved += query.sql != sql
    assert moved > 120


def test_a_tile_is_sorted_over_all_its_rows_that_the_viewer_may_see():
    team_config()
    with served(ScriptedModel()) as client:
        digits = " UNION ALL ".join(f"SELECT {n} AS n" for n in range(30))
        sql = f"WITH d AS ({digits}) SELECT total, a.n * 30 + b.n FROM orders, d AS a, d AS b"
        id, (tile,) = board_of(client.ana, sql)
        edit(client.ana, id, shared_with=["bo"])
        pages = [
            user.get(f"boards/{id}/tiles/{tile}/rows", sort=1, descending=True, limit=2).json()
            for user in (client.ana, client.bo)
        ]
        assert [page["total"] for page in pages] == [1800, 1800]
        assert [sum(row[0] for row in page["rows"]) for page in pages] == [30, 4300]
        assert client.rae.get(f"boards/{id}/tiles/{tile}/rows").status_code == 404


def test_a_board_refreshes_under_the_viewers_rights_and_a_broken_tile_leaves_the_others():
    team_config()
    model = ScriptedModel(fenced(TOTAL))
    with served(model) as client:
        id, _ = board_of(client.rae, "SELECT email FROM customers", "SELECT count(*) FROM spend")
        asked = client.rae.ask("What is the total?", plan="fixed")["run_id"]
        tiles = [tile["id"] for tile in client.rae.post(f"boards/{id}/tiles", run_id=asked).json()["tiles"]]

        def seen(user):
            found = [user.get(f"boards/{id}/tiles/{tile}").json() for tile in tiles]
            return [one.get("rows") or "broken" for one in found]

        assert client.ana.get(f"boards/{id}").status_code == 404
        edit(client.rae, id, shared_with=["role:sales"])
        assert seen(client.ana) == ["broken", [[1]], [[30]]]
        assert edit(client.ana, id, title="Mine").status_code == 403
        assert client.ana.post(f"boards/{id}/tiles", run_id=asked).status_code in (403, 404)
        make_db("team.db", "DROP VIEW spend; INSERT INTO orders VALUES (5, 2, 'East', 'paid', 1)")
        assert (seen(client.bo), len(model.prompts)) == (["broken", "broken", [[4301]]], 1)


def test_a_name_that_the_model_took_from_the_owners_rows_reaches_no_viewer():
    team_config()
    restated = f"What are the orders of Gamma {EAST}?"
    theirs = f"SELECT o.id FROM orders o JOIN customers c ON c.id = o.customer_id WHERE c.name = 'Gamma {EAST}'"
    with served(ScriptedModel(fenced("SELECT name FROM customers"), restated, fenced(theirs))) as client:
        first = client.rae.ask("Who is there?", plan="fixed")["run_id"]
        second = client.rae.ask("And their orders?", follows=first, plan="fixed")
        id = client.rae.post("boards", title="Mine").json()["id"]
        [tile] = client.rae.post(f"boards/{id}/tiles", run_id=second["run_id"]).json()["tiles"]
        edit(client.rae, id, shared_with=["ana"])
        seen = client.ana.get(f"boards/{id}").text + client.ana.get(f"boards/{id}/tiles/{tile['id']}").text
        assert (tile["title"], "And their orders?" in seen, EAST in seen) == (restated, True, False)


def test_of_two_servers_one_mails_a_board_that_is_due(home, mail, monkeypatch):
    monkeypatch.setattr("text2sql.server.boards.LOOKS", "* * * * * *")
    team_config(smtp=mail.settings, deliveries={"west": {"mail": ["west@example.com"], "roles": ["sales"]}})
    with served() as client, served():
        id, _ = board_of(client.ana, TOTAL, NAMES, title="Sales\r\nBcc: a@example.com =?utf-8?q?=0D=0ABcc:_b?=")
        assert edit(client.ana, id, schedule={"cron": "0 7 1 1 *", "timezone": "Europe/Oslo", "to": "west"}).is_success
        assert client.root.post(f"boards/{id}/tiles", run_id=client.root.sql(TOTAL)["run_id"]).status_code == 403
        assert client.root.post(f"boards/{id}/send").status_code == 403
        assert edit(client.root, id, schedule={"cron": "0 7 1 1 *", "to": "west"}).status_code == 403
        make_due(home)
        board = until(lambda: (found := client.ana.get(f"boards/{id}").json())["last_delivery"] and found)
        assert ("Sent to west" in board["last_delivery"], board["due"][4:16]) == (True, "-01-01T06:00")
    [(to, message)] = mail.got
    page = message.get_body(["html"]).get_content()
    assert (to, message["Bcc"], f"&lt;b&gt;Alpha {WEST}" in page, EAST in page) == (
        ["west@example.com"],
        None,
        True,
        False,
    )


def test_a_mail_says_whose_rows_it_has_and_why_it_came(home, mail, monkeypatch):
    monkeypatch.setattr("text2sql.server.boards.LOOKS", "* * * * * *")
    deliveries = {"west": {"mail": ["west@example.com"], "roles": ["sales"]}}
    team_config(smtp=mail.settings, deliveries=deliveries, public_url="https://example.com/ask")
    days = " UNION ALL ".join(f"SELECT '2025-01-{n:02}' AS day, {n} + 0.5 AS price, NULL AS note" for n in range(1, 31))
    with served() as client:
        id, [tile, _] = board_of(client.ana, TOTAL, days)
        when = {"tile": tile, "column": "total", "comparison": ">", "value": 20}
        edit(client.ana, id, schedule={"cron": "0 7 1 1 *", "to": "west", "when": when})
        make_due(home)
        page = until(lambda: mail.got)[0][1].get_body(["html"]).get_content()
    wanted = ("the rows that ana may see", "any total in &quot;A tile&quot; is above 20.", ">30.50<", ">—<", "last 20")
    assert [text for text in (*wanted, f'href="https://example.com/ask/#board={id}"') if text not in page] == []


def test_a_webhook_is_called_only_when_the_condition_holds(home, server, monkeypatch):
    monkeypatch.setattr("text2sql.server.boards.LOOKS", "* * * * * *")
    server.replies = [(200, {}, {}), (500, {}, {})]
    team_config(
        deliveries={"chat": {"webhook": f"{server.url}/s3cret", "roles": ["sales"]}, "board": {"webhook": server.url}}
    )
    with served() as client:
        id, [tile] = board_of(client.ana, TOTAL)
        schedule = {
            "cron": "0 7 1 1 *",
            "to": "chat",
            "when": {"tile": tile, "column": "total", "comparison": ">", "value": 100},
        }
        for wrong in (
            {"to": "board"},
            {"to": server.url},
            {"cron": "* * * * * *"},
            {"cron": "0 99 * * *"},
            {"timezone": "Mars"},
        ):
            assert edit(client.ana, id, schedule=schedule | wrong).status_code == 400
        edit(client.ana, id, schedule=schedule)
        assert "condition" in edit(client.ana, id, tiles=[]).text

        def after_its_time(said):
            make_due(home)
            return until(lambda: said in (text := client.ana.get(f"boards/{id}").text) and text)

        after_its_time("did not hold")
        make_db("team.db", "UPDATE orders SET total = 100 WHERE id = 1")
        after_its_time("Sent to chat")
        assert [request["tiles"][0]["rows"] for request in server.requests] == [[[120]]]
        assert "s3cret" not in after_its_time("HTTP 500")
        team_config(users={"ana": None}, deliveries={"chat": {"webhook": server.url, "roles": ["sales"]}})
        until(lambda: client.ana.get("me").status_code == 401)
        make_due(home)
        until(lambda: "HTTP 500" not in client.root.get(f"boards/{id}").text)
        assert len(server.requests) == 2
