"""use_pages.py CHECK...: uses the pages in the working directory as a reader would."""

import re
import sys

from browser import Browser

SELECTED = '[aria-selected="true"]'


def expect(found: object, wanted: object) -> None:
    assert found == wanted, f"found {found!r}, wanted {wanted!r}"


def expect_match(found: str, pattern: str) -> None:
    assert re.search(pattern, found), f"found {found!r}, wanted {pattern!r}"


def selected(browser: Browser) -> str:
    return browser.text(f"{SELECTED} .event")


def markup(browser: Browser) -> None:
    browser.open("markup.html")
    expect(selected(browser), "▶ read shared → 1")
    expect_match(browser.text("#text"), "marked ▶")
    expect_match(browser.text("#lines .current"), r"^shared = shared \+ 1; // </script><img src=x")
    expect(browser.evaluate("document.querySelectorAll('path.key').length"), 1)
    browser.press("c")
    expect(selected(browser), "▶ write shared ← 1")
    browser.press("a", "ArrowUp")
    expect(selected(browser), "read shared → 0")
    expect_match(browser.text(".head h3"), r"^Failing: \d{3} of 100,\d+ events")
    browser.press("n")
    expect(selected(browser), "start")
    expect_match(browser.text("#lines .current"), "round < 50000")

    # A click counts although the focus is elsewhere, and moves nothing.
    browser.click("#lines .current")
    browser.scroll_to(".row", "← 60")
    before = browser.box(".row", "← 60")
    browser.click(".row", "← 60")
    expect_match(selected(browser), "← 60$")
    expect(browser.box(SELECTED), before)

    browser.click("#entries button", "assertion")
    expect(selected(browser), '✗ assertion failed: shared == 2 && "<b>{0}[x](1)</b>"')
    browser.click("#copy")
    expect_match(browser.evaluate("navigator.clipboard.readText()"), r"^heddle replay heddle-out/assertion-\w+\.toml$")
    expect(browser.evaluate("[document.querySelectorAll('img, b').length, document.title]"), [0, "Heddle report"])


def comparison(browser: Browser) -> None:
    browser.open("long_start.html")
    expect(browser.text("#lines .current"), "assert(total == 2);")
    expect_match(browser.text("#difference"), r"^After 260,0\d\d equal events, the failing .* at long_start.c:1[56], and the pas")
    expect_match(browser.texts(".gap")[0], r"^⋮ 260,0\d\d events")
    rows = len(browser.texts(".row"))
    browser.scroll_to(".gap button", "299 more times")
    browser.click(".gap button", "299 more times")
    expect(len(browser.texts(".row")), rows + 100)

    browser.press("d")
    expect_match(browser.text(SELECTED), "first difference")
    expect(len(browser.texts(".tag.difference")), 2)
    browser.press("f", "ArrowUp")
    expect(selected(browser), "load total → 1")
    left = browser.box(SELECTED)
    browser.press("ArrowRight")
    expect(selected(browser), "load total → 2")
    right = browser.box(f"{SELECTED}.changed")
    assert right["y"] == left["y"] and right["x"] >= left["right"], (left, right)


def narrow_window(browser: Browser) -> None:
    browser.open("markup.html", width=380)
    for keys in ("", "]", "v", "["):
        browser.press(*keys)
        expect(browser.evaluate("document.documentElement.scrollWidth <= innerWidth"), True)
        cut = "[...document.querySelectorAll('.row')].filter((row) => row.scrollWidth > row.clientWidth).length"
        expect(browser.evaluate(cut), 0)
        expect_match(browser.text(f"{SELECTED} .thread"), r"^(main|thread \d)$")


def error(browser: Browser) -> None:
    browser.open("error.html")
    expect(browser.text("#error"), "error: cannot find the program './no <b>such</b> program'")


def deadlock(browser: Browser) -> None:
    browser.open("global.html", height=1000)
    expect(selected(browser), "✗ waits for table.seats[1].fork, held by thread 2")
    expect_match(browser.text("#lines .current"), r"seat \+ 1")
    expect(len(browser.texts("#waits button")), 10)
    expect(browser.evaluate("document.querySelectorAll('#waits path').length"), 10)
    browser.click("#waits button", "thread 9 holds table.seats[8].fork")
    expect(selected(browser), "✗ waits for table.seats[0].fork, held by thread 1")
    browser.press("c")
    expect(browser.text(f"{SELECTED} .lock"), "holds table.seats[0].fork")


def suite(browser: Browser) -> None:
    for path in ("suite.html", "merged.html"):
        browser.open(path)
        expect(browser.texts("#tests td:first-child"), ["Shop.Sleeps", "Shop.TimesOut", "Shop.Counts", "Shop.Adds"])
        expect(browser.texts("#tests td:nth-child(2)")[2:], ["nothing found", "starts no thread"])
        assert int(browser.texts("#tests td:nth-child(5)")[2]) > 0
        assert "++sales;" in browser.texts("#lines .several_threads")
        assert "rung = true;" in browser.texts("#lines .one_thread")
        browser.click("#tests button")
        expect(selected(browser), "✗ Value of: look == 0 || open.load() Actual: false Expected: true after 10 ms")
        assert browser.box(SELECTED)["height"] >= 4 * browser.box(".row", "load")["height"]
        expect_match(browser.text("#lines .current"), "^EXPECT_TRUE")
        browser.press("v")
        assert {"load open → 1", "sleep 10 ms"} <= set(browser.texts(".changed .event"))
    browser.open("no_source.html")
    browser.press("]")
    expect_match(browser.text("#lines"), "^The page has no copy of suite.cpp: No such file")


def scan(browser: Browser) -> None:
    browser.open("all.html")
    expect(browser.texts("#classes td:first-child"), ["Racy", "Fussy", "Lost", "Safe", "detail::Cell"])
    expect(browser.texts("#classes summary")[-1], "tested through Safe")
    browser.click("#classes summary", "untested: no object")
    expect(browser.text("#classes details[open] code"), 'class."Fussy".construct = ["ARGS"]')
    assert "__atomic" in browser.texts("#lines .several_threads")[-1]
    browser.click("#classes .fault")
    expect_match(browser.text("#title"), "^Racy: not linearizable")


with Browser() as shared_browser:
    checks = {check.__name__: check for check in (markup, comparison, narrow_window, error, deadlock, suite, scan)}
    for name in sys.argv[1:]:
        checks[name](shared_browser)
