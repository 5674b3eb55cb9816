"""The page in headless Chromium, under its own content security policy."""

import json
import threading
from contextlib import contextmanager
from pathlib import Path

import openpyxl
import pytest
from conftest import serving, until, write
from playwright.sync_api import expect, sync_playwright
from servers import program

BY_CITY = "SELECT city, sum(total) AS spent FROM orders GROUP BY city"
MARKUP = "<img src=x onerror=alert(1)>"

expect.set_options(timeout=30_000)


@pytest.fixture
def opened(shop, server):
    @contextmanager
    def open_page(*flags, **options):
        with serving("--db", shop, *server.flags, *flags) as client, sync_playwright() as driver:
            browser = driver.chromium.launch(executable_path=program("chromium"))
            page, problems = browser.new_page(**options), []
            page.on("pageerror", lambda error: problems.append(str(error)))
            page.on("console", lambda said: "Content Security" in said.text and problems.append(said.text))
            page.on(
                "request",
                lambda r: r.url.removeprefix("blob:").startswith(str(client.base_url)) or problems.append(r.url),
            )
            assert "script-src 'self';" in page.goto(str(client.base_url)).headers["content-security-policy"]
            page.server = client
            yield page
            assert problems == []

    return open_page


def ask(page, question):
    expect(page.locator("#plan")).not_to_have_value("")
    expect(page.locator("#send")).to_be_visible()
    page.get_by_label("Your question").fill(question)
    page.keyboard.press("Enter")
    return page.locator(".turn").last


def press(where, name):
    where.get_by_role("button", name=name).click()


def test_ask_follow_up_edit_and_share(opened, server):
    server.replies = [BY_CITY, f"{BY_CITY} LIMIT 1"]
    with opened() as page:
        press(page, "How many orders are there in each city?")
        turn = page.locator(".turn")
        expect(turn.locator(".canvas .mark-rect path")).to_have_count(2)
        turn.get_by_role("button", name="spent").click()
        expect(turn.locator("td")).to_have_text(["Oslo", "5.5", "Lyon", "30"])

        turn = ask(page, "Only the top one")
        expect(turn.locator("td")).to_have_text(["Lyon", "30"])
        assert BY_CITY in json.dumps(server.requests[1])

        turn.get_by_label("SQL").fill("DELETE FROM orders")
        press(turn, "Run this query")
        expect(turn.locator(".said")).to_contain_text("Refused")
        turn.get_by_label("SQL").fill("SELECT 9007199254740993 AS big")
        page.keyboard.press("Control+Enter")
        expect(turn.locator("td")).to_have_text(["9007199254740993"])
        press(turn, "This is right")
        expect(turn.locator(".said")).to_contain_text("verified example")

        turn.get_by_label("SQL").fill("SELECT '2024-0' || id AS month, total FROM orders")
        press(turn, "Run this query")
        expect(turn.locator(".canvas")).to_contain_text("Feb 2024")

        page.reload()
        expect(page.locator("td").first).to_have_text("2024-01")
        page.get_by_label("Search the schema").fill("NOTE")
        expect(page.locator(".tables summary")).to_have_text(["orders"])
        page.get_by_role("tab", name="History").click()
        page.get_by_role("link", name="in each city").click()
        expect(page.locator("tbody tr")).to_have_count(2)
        press(page, "New conversation")
        expect(ask(page, "Anything").locator("td")).to_have_count(2)
        assert "Earlier question" not in json.dumps(server.requests[-1])


def test_an_answer_across_sources_shows_what_ran_where(opened, server):
    server.replies = ["SELECT sum(total) - max(target) FROM orders JOIN targets ON town = city"]
    with opened("--db", write("targets.csv", "town,target\nLyon,25\n")) as page:
        turn = ask(page, "How far over target?")
        turn.get_by_text("shop sent 2 rows").click()
        expect(turn.locator("details[open] pre")).to_contain_text("orders")


def test_markup_and_formulas_stay_text_and_the_graph_shows_the_run(opened, server):
    good = f"""SELECT '{MARKUP}' || id AS "{MARKUP}", total AS "<b>\\", '=1+1' AS "=A1" FROM orders"""
    server.replies = [
        lambda body: (
            f"{MARKUP}\n```sql\n{good if 'Attempt 1' in json.dumps(body) else 'SELECT weight FROM orders'}\n```"
        )
    ]
    with opened("--plan", "ensemble") as page:
        turn = ask(page, MARKUP)
        expect(turn.locator("td").first).to_have_text(f"{MARKUP}1")
        turn.locator(".canvas .mark-rect path").first.hover()
        expect(page.locator("#vg-tooltip-element")).to_contain_text(MARKUP)
        turn.get_by_role("tab", name="Query").press("ArrowRight")
        first, second = (turn.locator(".node", has_text="generate_sql").nth(n).bounding_box() for n in (0, 1))
        assert (first["y"], first["x"] != second["x"]) == (second["y"], True)
        assert turn.locator(".node.spliced").count() > 2
        turn.locator(".node", has_text="generate_sql").first.click()
        for text in ("Input", "100 tokens in", "Prompt to stub", MARKUP):
            expect(turn.locator(".detail")).to_contain_text(text)
        assert page.locator("img").count() == 0
        for kind in ("CSV", "xlsx"):
            with page.expect_download() as download:
                press(turn, f"Download {kind}")
            download.value.save_as(f"rows.{kind.lower()}")
    assert Path("rows.csv").read_text(encoding="utf-8").count(",'=") == 4
    assert [(cell.value, cell.data_type) for cell in openpyxl.load_workbook("rows.xlsx").active["C"][:2]] == [
        ("=A1", "s"),
        ("=1+1", "s"),
    ]


def test_every_state_on_a_dark_phone_with_a_token(opened, server):
    write("agent.yml", "nodes: {execute_sql: {max_rows: 2}}")
    hold = threading.Event()
    states = {
        "SELECT * FROM orders": "Only the first 2 rows",
        "SELECT id FROM orders WHERE id > 9": "No rows match",
        "DROP TABLE orders": "This query was not run",
        "-- unanswerable: no weather": "The data cannot answer this",
    }
    server.replies = [*states, (401, {"error": "bad key"}, {}), lambda _: hold.wait(60) and None]
    phone = {"viewport": {"width": 360, "height": 700}, "color_scheme": "dark"}
    with opened("--token", "sesame", "--plan", "fixed", **phone) as page:
        for token in ("wrong", "sesame"):
            page.get_by_label("Token", exact=True).fill(token)
            page.keyboard.press("Enter")
            expect(page.get_by_text("not accepted")).to_be_visible(visible=token == "wrong")
        for text in (*states.values(), "API key"):
            expect(ask(page, "A question")).to_contain_text(text)
        assert page.evaluate(
            "() => [document.documentElement.dataset.theme, document.getElementById('scroll').scrollWidth]"
        ) == ["dark", 360]
        turn = ask(page, "A slow one")
        expect(turn.locator(".busy")).to_have_text("Reading the conversation")
        page.keyboard.press("Escape")
        expect(turn).to_contain_text("Stopped")
        press(turn, "Ask again")
        until(lambda: page.wait_for_timeout(20) or len(server.requests) == 7)
        page.server.process.kill()
        expect(page.locator("#gone")).to_be_visible()
        hold.set()
