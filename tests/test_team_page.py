"""A team's screens in the browser: signing in, sharing, boards, review and usage; and the web component."""

import time
from pathlib import Path

import jwt
import oidc_provider_mock
from browser import ask, cells, go, look, press, tab
from conftest import serving
from playwright.sync_api import expect
from servers import free_port
from team import TOTAL, As, team_config

BY_STATUS = "SELECT substr(status, 1, 4) AS state, sum(total) AS total FROM orders GROUP BY 1"
MARKUP = "<img src=x onerror=alert(1)>"
SECRET = "0123456789abcdef" * 3


def sign_in(page, name):
    page.get_by_label("Token", exact=True).fill(name * 2)
    page.keyboard.press("Enter")
    expect(page.locator("#who")).to_contain_text(name)


def change_to(page, name):
    press(page, "Sign out")
    sign_in(page, name)


def test_signing_in_at_a_provider_leads_back_to_the_same_place(chromium):
    wes = oidc_provider_mock.User(sub="wes", claims={"email": "wes@example.com", "roles": ["steward"]})
    with oidc_provider_mock.run_server_in_thread(user_claims=[wes]) as provider:
        issuer = f"http://localhost:{provider.server_port}"
        team_config(oidc={"issuer": issuer, "client_id": "text2sql", "client_secret": "any", "roles_claim": "roles"})
        with serving() as client, tab(chromium, f"{client.base_url}/#data", issuer, "https://") as page:
            # The provider's own page names a style sheet elsewhere.
            page.route(lambda url: not url.startswith((issuer, str(client.base_url))), lambda route: route.abort())
            expect(page.locator("#provider")).to_be_visible()
            look(page, "sign-in")
            page.locator("#provider").click()
            press(page, "wes")
            expect(page.locator(".tables a")).to_have_text(["customers", "orders", "spend"])
            expect(page.locator("#who")).to_contain_text("wes@example.com")
            press(page, "Sign out")
            expect(page.locator("#provider")).to_be_visible()


def test_sharing_boards_review_and_usage(chromium, server):
    team_config(deliveries={"chat": {"webhook": f"{server.url}/hook", "roles": ["sales"]}})
    server.replies = [BY_STATUS]
    with serving(*server.flags, "--plan", "fixed") as client, tab(chromium, client.base_url) as page:
        dialog = page.get_by_role("dialog")
        sign_in(page, "ana")
        expect(page.get_by_role("link", name="Review")).to_be_hidden()
        turn = ask(page, f"Total by state {MARKUP}")
        press(turn, "This is right")
        expect(turn.locator(".answer > .said")).to_contain_text("reviewers")
        press(turn, "Share")
        dialog.get_by_label("People and roles").fill("bo")
        look(page, "share")
        press(dialog, "Save")
        press(turn, "Pin")
        dialog.get_by_label("The new board's title").fill(MARKUP)
        press(dialog, "Pin")
        expect(turn.locator(".answer > .said")).to_contain_text("Pinned")

        go(page, "Boards")
        go(page, MARKUP)
        expect(page.locator(".tile .canvas .mark-rect path")).to_have_count(2)
        press(page, "Schedule")
        dialog.get_by_label("Condition").select_option(index=1)
        dialog.get_by_label("What").select_option("total")
        look(page, "schedule")
        press(dialog, "Save")
        press(page, "Send now")
        expect(page.locator(".screen > .said")).to_have_text("Sent to chat.")
        assert server.requests[-1]["tiles"][0]["rows"] == [["held", 20], ["paid", 10]]
        press(page, "Share")
        dialog.get_by_label("Everyone").check()
        press(dialog, "Save")
        expect(page.locator(".tile .canvas .mark-rect path")).to_have_count(2)
        look(page, "board")

        ana = As(client, "anaana")  # As from another tab.
        pins = f"boards/{ana.get('boards').json()['boards'][0]['id']}/tiles"
        ana.post(pins, run_id=ana.sql(TOTAL)["run_id"], title="Second")
        page.reload()
        expect(page.locator(".tile")).to_have_count(2)
        ana.post(pins, run_id=ana.sql(TOTAL)["run_id"], title="Third")
        press(page, "Move Second earlier")
        expect(page.locator(".tile")).to_contain_text(["Second", "Total by state", "Third"])

        change_to(page, "bo")
        go(page, "Shared")
        expect(page.locator(".screen .entries a")).to_have_count(2)
        look(page, "shared")
        page.locator(".screen .entries a").first.click()
        expect(cells(page)).to_have_text(["held", "4,000", "paid", "300"])

        change_to(page, "root")
        go(page, "Review")
        page.locator(".screen .entries a").click()
        expect(cells(page.locator(".details"))).to_have_text(["held", "4,020", "paid", "310"])
        expect(page.locator(".details .basis")).to_contain_text("for each")
        look(page, "review")
        page.get_by_role("textbox", name="Question", exact=True).fill("Total by state")
        press(page, "Approve")
        expect(page.locator(".choices")).to_contain_text("No proposal is open")
        assert "Total by state\n" in Path("examples.yml").read_text(encoding="utf-8")
        go(page, "Usage")
        expect(page.locator("tr", has_text="ana").locator("td").nth(1)).to_have_text("1")
        look(page, "usage")
        with page.expect_download() as download:
            press(page, "Export the audit trail")
        assert ",ana," in download.value.path().read_text(encoding="utf-8")
        assert page.locator("img").count() == 0


def test_the_component_asks_inside_another_applications_page(chromium, server):
    host, port = server.url.removesuffix("/v1"), free_port()
    team_config(host_app={"secret": SECRET, "origins": [host]})
    claims = {
        "sub": "7",
        "aud": "text2sql",
        "exp": time.time() + 600,
        "roles": ["sales"],
        "attributes": {"region": "East"},
    }
    server.pages["/app"] = f"""<!doctype html><html lang="en"><title>A shop</title><style>dd {{ display: none }}</style>
        <script>const $ = "ours"; var vega = "ours"; function t() {{ return "ours" }}</script>
        <script type="module" src="http://127.0.0.1:{port}/page/embed.js"></script>
        <main><text2sql-ask db="dw" token="{jwt.encode(claims, SECRET)}"></text2sql-ask></main>""".encode()
    server.replies = [TOTAL, BY_STATUS]
    with serving(*server.flags, "--port", port) as client, tab(chromium, f"{host}/app", host, client.base_url) as page:
        expect(ask(page, "The total?").locator(".figures dd")).to_have_text("4,300")
        expect(page.locator(".figures dd")).to_be_visible()
        expect(ask(page, "By state").locator(".canvas .mark-rect path")).to_have_count(2)
        look(page, "embedded")
        assert page.evaluate("[$, vega, t()]") == ["ours"] * 3
        page.get_by_label("Your question").fill("half typed")
        page.evaluate("document.querySelector('main').append(document.querySelector('text2sql-ask'))")
        expect(page.locator(".turn h3")).to_have_text(["The total?", "By state"])
        expect(page.get_by_label("Your question")).to_have_value("half typed")
