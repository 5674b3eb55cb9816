"""Conversations and answers in the browser."""

import json
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import openpyxl
import pytest
from browser import ask, cells, go, look, press, tab
from conftest import asked_in, fenced, make_db, serving, until, write
from playwright.sync_api import expect
from servers import free_port

from text2sql import Text2SQL
from text2sql.config.file import find_config
from text2sql.store.runs import open_store
from text2sql.testing import ScriptedModel

BY_CITY = "SELECT city, sum(total) AS spent FROM orders GROUP BY city"
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def opened(chromium, shop, server):
    @contextmanager
    def open_page(*flags, db=shop):
        with serving("--db", db, *server.flags, *flags) as client, tab(chromium, client.base_url) as page:
            assert "script-src 'self';" in client.get("/").headers["content-security-policy"]
            page.server = client
            yield page

    return open_page


def edit(turn, sql):
    if not turn.get_by_label("SQL").is_visible():
        turn.get_by_text("Show the query").click()
    turn.get_by_label("SQL").fill(sql)
    press(turn, "Run this query")


def test_a_conversation_survives_reload_and_back_and_any_answer_can_be_followed(opened, server):
    server.replies = [BY_CITY, f"{BY_CITY} LIMIT 1"]
    with opened() as page:
        look(page, "empty")
        page.get_by_role("button", name="How many orders are there in each city?").dblclick()
        first = page.locator(".turn").first
        expect(first.locator(".canvas .mark-rect path")).to_have_count(2)
        press(first, "spent")
        expect(cells(first)).to_have_text(["Oslo", "5.50", "Lyon", "30.00"])
        look(page, "answer")
        expect(cells(ask(page, "Only the top one"))).to_have_text(["Lyon", "30"])

        edit(first, "SELECT column1 AS size FROM (VALUES ('XL'), (10), (NULL), (-2), ('L'), (9.5))")
        press(first, "size")
        expect(cells(first)).to_contain_text(["-2", "9.5", "10", "L", "XL", ""])
        edit(first, "DELETE FROM orders")
        expect(first.locator(".answer > .said")).to_contain_text("Refused")
        edit(first, "SELECT 9007199254740993 AS big")
        expect(first.locator(".figures dd")).to_have_text("9,007,199,254,740,993")
        press(first, "This is right")
        expect(first.locator(".answer > .said")).to_contain_text("verified example")
        press(first, "Follow up")
        expect(ask(page, "Twice that")).to_contain_text("After: How many orders")
        until(lambda: page.wait_for_timeout(20) or "Twice that" in json.dumps(server.requests[-1]))
        assert ("9007199254740993" in (sent := json.dumps(server.requests[-1])), "top one" in sent) == (True, False)

        page.get_by_label("Plan").select_option("fixed")
        page.get_by_label("Your question").fill("half typed")
        page.reload()
        expect(page.locator(".turn h3")).to_have_count(3)
        expect(page.get_by_label("Your question")).to_have_value("half typed")
        first.scroll_into_view_if_needed()
        expect(first.get_by_role("button", name="This is right")).to_have_attribute("aria-pressed", "true")
        press(first, "1. First answer")
        expect(cells(first)).to_have_count(4)
        go(page, "New conversation")
        expect(page.get_by_label("Plan")).to_have_value("fixed")
        expect(cells(ask(page, "Anything"))).to_have_count(2)
        assert "Earlier question" not in json.dumps(server.requests[-1])
        for _ in range(2):
            page.go_back()
        expect(page.locator(".turn h3")).to_have_count(3)
        first.scroll_into_view_if_needed()
        expect(cells(first)).to_have_count(4)

        history = page.get_by_role("navigation", name="Conversations")
        press(history, "Rename Anything")
        page.get_by_role("textbox", name="Title").fill(MARKUP)
        page.keyboard.press("Enter")
        expect(history.get_by_role("link").first).to_have_text(MARKUP)
        page.get_by_label("Search conversations").fill("TWICE")
        expect(history.get_by_role("link")).to_have_text(["How many orders are there in each city?"])
        history.get_by_role("button", name="Delete").click()
        press(page.get_by_role("dialog"), "Delete")
        expect(history).to_contain_text("No conversation matches")
        expect(page.locator(".turn")).to_have_count(0)


def test_a_question_in_flight_survives_a_reload_a_second_tab_and_a_restart(chromium, shop, server):
    hold, flags = threading.Event(), ("--db", shop, *server.flags, "--port", free_port())
    server.replies = [lambda _: hold.wait(90) and BY_CITY]
    with tab(chromium, "about:blank", f"http://127.0.0.1:{flags[-1]}") as page:
        with serving(*flags) as client:
            page.goto(str(client.base_url))
            expect(ask(page, "A slow one").locator(".busy")).to_have_text("Writing the query")
            until(lambda: server.requests)
            page.keyboard.press("Escape")
            expect(page.locator(".turn")).to_contain_text("Stopped")
            page.reload()
            press(page, "Ask again")
            expect(page.locator(".busy")).to_have_text("Writing the query")
            go(page, "Data")
            page.go_back()
            page.reload()
            second = page.context.new_page()
            second.goto(page.url)
            for one in (page, second):
                expect(one.locator(".busy")).to_have_text("Writing the query")
            until(lambda: len(server.requests) == 2)
            look(page, "running")
        expect(page.locator("#gone")).to_be_visible()
        hold.set()
        with serving(*flags):
            for one in (page, second):
                expect(cells(one)).to_have_count(4)
            expect(page.locator("#gone")).to_be_hidden()
        assert len(server.requests) == 3


def test_a_question_goes_on_when_its_server_is_replaced_and_can_be_stopped_when_its_machine_is_gone(
    opened, shop, server
):
    hold = threading.Event()
    server.replies = [lambda _: hold.wait(90) and BY_CITY]
    with opened("--plan", "fixed") as page:
        with serving("--db", shop, *server.flags, "--plan", "fixed") as old:
            run = old.post("/api/v1/ask", json={"question": "A slow one", "detach": True}).json()
            until(lambda: server.requests)
            assert page.server.post(f"/api/v1/runs/{run['run_id']}/resume?detach=true").status_code == 202
            with page.expect_response("**/events"):
                page.goto(f"{page.server.base_url}#c={run['conversation']}")
        hold.set()
        expect(cells(page)).to_have_count(4)

        store = open_store(find_config(None))
        lost = store.run(run["run_id"]).replace(id="lost", status="running", process=("a-machine-that-is-gone", 1))
        store.begin(lost)
        page.goto(f"{page.server.base_url}#c=lost")
        press(page, "Stop")
        press(page, "Ask again")
        expect(cells(page)).to_have_count(4)


def test_drafts_a_stopped_first_question_and_another_tab_lose_nothing(opened, server):
    hold = threading.Event()
    server.replies = [lambda _: hold.wait(90) and BY_CITY, BY_CITY]
    with opened("--plan", "fixed") as page:
        history = page.get_by_role("navigation", name="Conversations")
        ask(page, "A slow one")
        until(lambda: page.wait_for_timeout(20) or server.requests)
        page.keyboard.press("Escape")
        expect(page.locator(".turn")).to_contain_text("Stopped")
        hold.set()
        for question in ("By city", "By town"):
            expect(cells(ask(page, question))).to_have_count(4)
        by_city = page.locator(".turn").nth(1)
        by_city.get_by_text("Show the query").click()
        by_city.get_by_label("SQL").fill("SELECT 'half edited")
        press(by_city, "Follow up")
        page.get_by_label("Your question").fill("Only Lyon")
        page.reload()
        expect(page.locator(".turn h3")).to_have_text(["A slow one", "By city", "By town"])
        expect(page.locator(".aim")).to_contain_text("Following up on: By city")
        by_city.get_by_text("Show the query").click()
        expect(by_city.get_by_label("SQL")).to_have_value("SELECT 'half edited")

        address = page.url
        go(page, "New conversation")
        page.get_by_label("Your question").fill("Something else")
        page.goto(address.replace("#c=", "#run="))
        expect(page.get_by_label("Your question")).to_have_value("Only Lyon")
        page.goto(address)
        following = {"question": "Any?", "follows": address.partition("#c=")[2], "db": "other"}
        assert "Start a new conversation" in page.server.post("/api/v1/ask", json=following).text

        second = page.context.new_page()
        second.goto(page.url)
        expect(cells(second.locator(".turn").nth(2))).to_have_count(4)
        expect(cells(ask(second, "From the other tab"))).to_have_count(4)
        page.evaluate("dispatchEvent(new Event('focus'))")
        expect(page.locator(".turn h3").last).to_have_text("From the other tab")
        press(history, "Rename A slow one")
        page.get_by_role("textbox", name="Title").fill("What’s sold")
        page.keyboard.press("Enter")
        expect(history.get_by_role("button", name="Rename What’s sold")).to_be_focused()
        expect(page).to_have_title("What’s sold · text2sql")
        assert page.server.get("/api/v1/conversations", params={"search": "what's"}).json()["total"] == 1

        page.server.delete(
            f"/api/v1/conversations/{page.url.partition('#c=')[2]}", headers={"Content-Type": "application/json"}
        )
        expect(ask(page, "Only Oslo")).to_contain_text("It was deleted")
        page.reload()
        expect(page.get_by_label("Your question")).to_have_value("Only Oslo")
        expect(page.locator(".thread")).to_contain_text("There is no conversation")
        expect(cells(ask(page, "Only Oslo"))).to_have_count(4)
        expect(history.get_by_role("link")).to_have_text(["Only Oslo"])


def test_charts_tables_and_the_rows_behind_a_bar(opened, server):
    write("agent.yml", "nodes: {execute_sql: {max_rows: 60}}\nworkflow: {plan: fixed}")
    by_status = "SELECT status, count(*) AS orders, count(DISTINCT customer_id) AS buyers FROM orders GROUP BY 1"
    server.replies = [by_status, '{"kind": "bar", "x": 0, "y": [2], "series": null}']
    with opened(db="demo") as page:
        turn = ask(page, "Orders and buyers by status")
        expect(turn.locator(".canvas .mark-rect path").first).to_be_visible()
        turn.get_by_text("Change the chart").click()
        turn.get_by_label("Kind").select_option("pie")
        expect(turn.locator(".canvas .mark-arc")).to_be_visible()
        turn.get_by_label("buyers", exact=True).check()
        expect(turn.locator(".controls .said")).to_contain_text("one column of numbers")
        for words, kind, calls in (("as a line of orders by status", "line", 1), ("only the people", "bar", 2)):
            turn.get_by_label("Or in words").fill(words)
            page.keyboard.press("Enter")
            expect(turn.get_by_label("Kind")).to_have_value(kind)
            assert len(server.requests) == calls
        look(page, "chart")
        page.reload()
        expect(turn.locator(".canvas")).to_contain_text("buyers")
        status, count = (cells(turn).nth(n).inner_text() for n in (0, 1))
        turn.locator(".canvas .mark-rect path").first.click()
        expect(turn.locator("h3")).to_contain_text(
            f"behind {status} (buyers), of which each customer id was counted once"
        )
        expect(turn.locator(".rows .under")).to_contain_text("Rows 1 to 50 of more")
        for _ in range(2):
            press(turn, "id")
        expect(turn.locator("th").first).to_have_attribute("aria-sort", "descending")
        expect(turn.locator(".rows .under")).to_contain_text(f"Rows 1 to 50 of {count}")
        top = Text2SQL("demo").sql(f"SELECT id FROM orders WHERE status = '{status}' ORDER BY 1 DESC LIMIT 51").rows
        expect(cells(turn).first).to_have_text(str(top[0][0]))
        press(turn, "Next")
        expect(cells(turn).first).to_have_text(str(top[50][0]))
        assert len(server.requests) == 2
        look(page, "rows")


def test_shares_and_durations_are_readable_and_a_bar_leads_to_the_rows_it_counted(opened, server):
    db = make_db("calls.duckdb", "CREATE TABLE calls AS SELECT i % 2 AS line, i > 0 AS ok FROM range(10000) r(i)")
    server.replies = [
        "SELECT sum(ok::INT) / count(*) AS success_rate, 100 * count(ok) / count(*) AS pct, "
        "to_minutes(1563) AS wait FROM calls",
        "SELECT line, count(*) FILTER (NOT ok) AS failed, count(*) AS calls FROM calls GROUP BY 1 ORDER BY 1",
    ]
    with opened("--plan", "fixed", db=db) as page:
        expect(cells(ask(page, "How well do calls go?"))).to_have_text(["99.99%", "100%", "1 d 2 h 3 min"])
        go(page, "New conversation")
        turn = ask(page, "Failed and all calls by line")
        turn.locator(".canvas .mark-rect path").first.click()
        expect(turn.locator("h3")).to_have_text("Show the single rows behind line 0 (failed)")
        expect(cells(turn)).to_have_text(["0", "false"])


def test_a_question_back_an_analysis_and_next_questions(opened, server):
    orders = "SELECT count(*) AS orders FROM orders"
    asking = f"{fenced(orders)}\nASK: Which orders count?\nOPTION: All\nOPTION: Not cancelled\n"
    dated = f"{orders} WHERE order_date >= '2025-03-01' AND order_date < '2025-04-01'"
    server.replies = [asking + fenced(f"{orders} WHERE status <> 'cancelled'"), fenced(dated) + "\nSTRATEGY: why"]
    with opened(db="demo") as page:
        turn = ask(page, "How busy have we been?")
        expect(turn.get_by_role("group", name="Ask next")).to_contain_text("By status")
        before = turn.locator(".figures dd").inner_text()
        look(page, "asks-back")
        press(turn, "Not cancelled")
        expect(turn.get_by_role("button", name="2. Your choice")).to_have_attribute("aria-pressed", "true")
        assert turn.locator(".figures dd").inner_text() != before
        go(page, "New conversation")
        turn = ask(page, "Why did the count of orders change in March 2025?")
        expect(turn.locator(".section .canvas .mark-rect path").first).to_be_visible()
        look(page, "analysis")


def test_markup_and_formulas_stay_text_and_the_graph_shows_the_run(opened, server):
    good = f"""SELECT '{MARKUP}' || id AS "{MARKUP}", sum(total) AS "<b>\\", '=1+1' AS "=A1" FROM orders GROUP BY id"""
    server.replies = [
        lambda body: f"{MARKUP}\n{fenced(good if 'Attempt 1' in json.dumps(body) else 'SELECT weight FROM orders')}"
    ]
    with opened("--plan", "ensemble") as page:
        turn = ask(page, MARKUP)
        expect(cells(turn).first).to_have_text(f"{MARKUP}1")
        turn.locator(".canvas .mark-rect path").first.hover()
        expect(page.locator("#vg-tooltip-element")).to_contain_text(MARKUP)
        turn.get_by_text("Show the query").press("Enter")
        turn.get_by_role("tab", name="Query").press("ArrowRight")
        first, second = (turn.locator(".node", has_text="generate_sql").nth(n).bounding_box() for n in (0, 1))
        assert (first["y"], first["x"] != second["x"]) == (second["y"], True)
        assert turn.locator(".node.spliced").count() > 2
        for node, texts in {
            ".node:has-text('generate_sql')": ("Input", "100 tokens in", "Prompt to stub", MARKUP),
            ".node:has-text('schema_linking')": ("customers, orders",),
            ".node.failed": ("no such column: weight",),
        }.items():
            turn.locator(node).first.click()
            for text in texts:
                expect(turn.locator(".detail")).to_contain_text(text)
        look(page, "steps")
        assert page.locator("img").count() == 0
        for kind in ("xlsx", "CSV"):
            with page.expect_download() as download:
                press(turn, f"Download {kind}")
            download.value.save_as(f"rows.{kind.lower()}")
        expect(turn.locator(".answer > .said")).to_contain_text("apostrophe")
    assert (Path("rows.csv").read_text(encoding="utf-8").count(",'="), Path("rows.csv").read_bytes()[:3]) == (
        4,
        b"\xef\xbb\xbf",
    )
    assert [(cell.value, cell.data_type) for cell in openpyxl.load_workbook("rows.xlsx").active["C"][:2]] == [
        ("=A1", "s"),
        ("=1+1", "s"),
    ]


def test_every_ending_by_keyboard_with_a_token(opened, server):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"
    states = {
        "SELECT id FROM orders WHERE id > 9": "No rows match",
        "DROP TABLE orders": "This query was not run",
        "-- unanswerable: no weather": "The data cannot answer this",
    }
    server.replies = [*states, (401, {"error": "bad key"}, {}), BY_CITY]
    with opened("--token", "sesame", "--plan", "fixed") as page:
        for token in ("wrong", "sesame"):
            expect(page.get_by_label("Token", exact=True)).to_be_focused()
            page.keyboard.type(token)
            page.keyboard.press("Enter")
            expect(page.get_by_text("not accepted")).to_be_visible(visible=token == "wrong")
        for number, text in enumerate((*states.values(), "API key")):
            expect(page.get_by_label("Your question")).to_be_focused()
            page.keyboard.type(f"Question {number}\n")
            expect(page.locator(".turn").last).to_contain_text(text)
        look(page, "endings")
        for _ in range(12):
            page.keyboard.press("Shift+Tab")
            if page.evaluate("document.activeElement.textContent") == "Try again":
                break
        page.keyboard.press("Enter")
        expect(cells(turn := page.locator(".turn").last)).to_have_count(4)
        edit(turn, endless)
        press(turn, "Stop the query")
        expect(turn.locator(".answer > .said")).to_have_text("The query was stopped.")


def test_browsing_the_data_and_asking_across_an_upload(opened, server):
    write("agent.yml", "service: {max_upload: 1000}")
    server.replies = ["SELECT sum(total) - max(target) AS above FROM orders JOIN targets ON town = city"]
    with opened() as page:
        go(page, "Data")
        page.get_by_label("Search the schema").fill("NOTE")
        expect(page.locator(".tables a")).to_have_text(["orders"])
        go(page, "orders")
        expect(page.locator(".details")).to_contain_text("'Lyon'")
        look(page, "data")
        page.locator("[type=file]").set_input_files(write("large.csv", "a\n" + "1\n" * 1000))
        expect(page.locator(".choices .said")).to_contain_text("the limit is 1 kB")
        dropped = page.evaluate_handle(
            """() => { const data = new DataTransfer();
            data.items.add(new File(["town;target\\nLyon;25\\nOslo;5\\nTotal;30\\n"], "targets.csv")); return data }"""
        )
        page.dispatch_event("body", "drop", {"dataTransfer": dropped})
        expect(page.locator(".details")).to_contain_text("Total 30. To have it read otherwise")
        look(page, "upload")
        go(page, "Ask across it and shop")
        expect(page.get_by_label("targets.csv")).to_be_checked()
        turn = ask(page, "How far over target?")
        expect(turn.locator(".figures dd")).to_have_text("10.5")
        turn.get_by_text("Show the query").click()
        turn.get_by_text("shop sent").click()
        expect(turn.locator(".tabs details[open] pre")).to_contain_text("orders")


def test_a_long_conversation_and_a_long_history_stay_quick(opened, shop, server):
    agent, answer = Text2SQL(shop, ScriptedModel(lambda _: BY_CITY), plan="fixed"), None
    for number in range(50):
        answer = agent.sql(BY_CITY) if number == 0 else agent.ask(f"Turn {number}", follows=answer)
    store = agent.resources.store
    saved = store.run(answer.run_id).replace(conversation="", follows="")
    with store.transaction():
        for number in range(10_000):
            task = saved.task.replace(question=f"Old question {number}", asked="", history=())
            store.runs.save(
                saved.replace(id=f"old-{number}", task=task, created=f"2020-01-01T00:00:00.{number:06}+00:00")
            )
    server.replies = [lambda body: f"SELECT '{asked_in(body)}'"]
    with opened() as page:
        history, seconds = page.get_by_role("navigation", name="Conversations").get_by_role("link"), {}
        expect(history).to_have_count(50)
        started = time.monotonic()
        history.first.click()
        expect(cells(page.locator(".turn").nth(49))).to_have_count(4)
        seconds["thread"], started = time.monotonic() - started, time.monotonic()
        assert page.locator(".answer").count() < 10
        page.get_by_label("Search conversations").fill("question 4321")
        expect(history).to_have_text(["Old question 4321"])
        seconds["search"] = time.monotonic() - started
        page.get_by_label("Search conversations").fill("")
        press(page, "Older")
        expect(history.nth(50)).to_be_focused()
        print(seconds)
        assert max(seconds.values()) < 10
