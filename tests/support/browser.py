"""Open a page in Chromium, offline, and check what every page owes a reader on a phone and on paper."""

import shutil
from contextlib import contextmanager

import pytest

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PHONE, DESKTOP = {"width": 390, "height": 800}, {"width": 1100, "height": 800}
A4_LESS_MARGINS = {"width": 718, "height": 1000}
PATIENCE_MS = 90_000

_FAULTS_ON_A_PHONE = """() => {
  const faults = [], near = (a, b) => Math.abs(a - b) < 1.5, name = (node) => node.innerText.slice(0, 40);
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page is too wide");
  for (const frame of document.querySelectorAll(".scroll")) {
    if (!frame.checkVisibility()) continue;
    const isCut = frame.scrollWidth > frame.clientWidth + 1, cue = frame.previousElementSibling;
    if (isCut !== cue.checkVisibility() || !cue.textContent.includes("Scroll")) faults.push("cue: " + name(frame));
    frame.scrollLeft = 9999;
    for (const row of frame.querySelectorAll("tbody tr")) {
      const { left, width } = row.firstElementChild.getBoundingClientRect();
      if (!near(left, frame.getBoundingClientRect().left) || width > 170) faults.push("row name: " + name(row));
    }
  }
  if ([...document.querySelectorAll("table")].some((each) => !each.closest(".scroll"))) faults.push("no frame");
  for (const figure of document.querySelectorAll("figure:has(.picture)")) {
    const shown = [...figure.querySelectorAll("img")].filter((image) => image.checkVisibility());
    // A figure is 540 points wide, and its text has 8.
    const least = Math.min(...shown.map((image) => (8 * image.getBoundingClientRect().width) / 540));
    if (!shown.length || least < 10) faults.push(`text of ${least} px: ${figure.id}`);
  }
  return faults;
}"""
_FAULTS_ON_PAPER = """() => [
  ...[...document.querySelectorAll("table, .picture img")]
    .filter((each) => !each.checkVisibility() || each.getBoundingClientRect().right > innerWidth + 1),
  ...[...document.querySelectorAll("details li, details p:not(.cue)")].filter((each) => !each.checkVisibility()),
  ...[...document.querySelectorAll(".cue, .pieces, .hydrograph")].filter((each) => each.checkVisibility()),
].map((each) => each.alt || each.textContent.trim().slice(0, 60))"""


@contextmanager
def chromium():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=QUIET) as browser:
        yield browser


@contextmanager
def opened(browser, file, viewport=PHONE, **options):
    """Yield the page. It must then have raised no error, and asked for no other file."""
    with browser.new_context(offline=True, viewport=viewport, has_touch=viewport == PHONE, **options) as context:
        page, troubles, requests = context.new_page(), [], []
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", lambda message: message.type == "error" and troubles.append(message.text))
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(file.as_uri())
        yield page
    assert not troubles
    assert {url for url in requests if not url.startswith(("data:", "blob:"))} == {file.as_uri()}


def settle(page):
    page.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def assert_readable(page):
    """Check a page, which is open on a phone, first on paper with its sections folded and then on that phone."""
    assert page.evaluate("[...document.querySelectorAll('.picture img')].every((image) => image.naturalWidth > 0)")
    page.emulate_media(media="print")
    page.set_viewport_size(A4_LESS_MARGINS)
    assert page.evaluate(_FAULTS_ON_PAPER) == []
    page.set_viewport_size(PHONE)
    page.emulate_media(media="screen")
    page.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")
    settle(page)
    assert page.evaluate(_FAULTS_ON_A_PHONE) == []
    words = set(page.locator("main").inner_text().split())
    assert not words & {"nan", "None", "NaT", "NaN", "Polish", "goal", "islands", "probe"}
