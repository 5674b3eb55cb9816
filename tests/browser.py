"""The page in headless Chromium, under its own content security policy."""

import os
from contextlib import contextmanager
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

DESK, PHONE = {"width": 1280, "height": 860}, {"width": 360, "height": 720}

expect.set_options(timeout=int(os.environ.get("PATIENCE", 30_000)))


@contextmanager
def tab(chromium, url, *others, **options):
    """No script may fail, and nothing may be loaded from elsewhere than `url` and `others`."""
    with chromium.new_context(viewport=DESK, locale="en-US", **options) as context:
        page, problems, places = context.new_page(), [], tuple(str(one).partition("#")[0] for one in (url, *others))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda said: "Content Security" in said.text and problems.append((said.text, said.location)))
        page.on("request", lambda one: one.url.removeprefix("blob:").startswith(places) or problems.append(one.url))
        page.goto(str(url))
        yield page
        assert problems == [], problems


def ask(page, question):
    expect(page.get_by_role("button", name="Ask", exact=True)).to_be_enabled()
    page.get_by_label("Your question").fill(question)
    page.keyboard.press("Enter")
    return page.locator(".turn").last


def press(where, name):
    where.get_by_role("button", name=name, exact=True).click()


def go(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def cells(where):
    return where.locator(".table td:not(:has(button))")


def look(page, name):
    """At a desk in the light, and on a phone in the dark: nothing overflows, and axe-core finds nothing serious.

    With SCREENSHOTS set to a folder, all four pictures are kept there.
    """
    folder = os.environ.get("SCREENSHOTS")
    settings = [(PHONE, "dark"), *([(PHONE, "light"), (DESK, "dark")] if folder else []), (DESK, "light")]
    for size, scheme in settings:
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        page.wait_for_timeout(400 if folder else 50)
        assert page.evaluate(
            "() => [...document.querySelectorAll('main, .scroll')].every(e => e.scrollWidth <= e.clientWidth)"
        )
        if folder:
            page.screenshot(path=Path(folder) / f"{name}-{size['width']}-{scheme}.png")
        if (size, scheme) in ((PHONE, "dark"), (DESK, "light")):
            found = Axe().run(page).response["violations"]
            serious = [
                (one["id"], one["nodes"][0]["html"]) for one in found if one["impact"] in ("serious", "critical")
            ]
            assert serious == [], name
