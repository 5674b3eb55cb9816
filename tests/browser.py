"""The page in headless Chromium, under its own content security policy."""

import os
from contextlib import contextmanager
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

DESK, PHONE = {"width": 1280, "height": 860}, {"width": 360, "height": 720}

CONTROLS = ":is(a[href], button, input, select, textarea, summary):visible:not(:disabled, [aria-selected=false])"
WATCH_FOCUS = """controls => {
  const missed = new Set(controls), active = document.activeElement;
  const before = active.shadowRoot?.activeElement ?? active;
  const shows = element => getComputedStyle(element).outlineStyle !== "none";
  for (const one of controls) one.addEventListener("keyup", () => shows(one) && missed.delete(one));
  window.stopWatching = () => {
    before.focus();
    return [...missed].filter(one => one.isConnected).map(one => one.outerHTML.slice(0, 200));
  };
  return controls.length;
}"""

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
    button = where.get_by_role("button", name=name, exact=True)
    expect(button).to_be_enabled()
    button.press("Enter")


def go(page, name):
    page.get_by_role("link", name=name, exact=True).first.press("Enter")


def cells(where):
    return where.locator(".table td:not(:has(button))")


def missed_by_tab(page):
    """The controls that the Tab key does not reach, or that do not show their focus. The focus is then put back."""
    modal = page.locator("dialog:modal")
    controls = (modal if modal.count() else page).locator(CONTROLS)
    for _ in range(controls.evaluate_all(WATCH_FOCUS) + 20):  # Regions that scroll take the focus too.
        page.keyboard.press("Tab")
    return page.evaluate("window.stopWatching()")


def look(page, name):
    """At a desk in the light, and on a phone in the dark: nothing overflows, and axe-core finds nothing serious.
    At the desk, the keyboard reaches every control.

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
    assert missed_by_tab(page) == [], name
