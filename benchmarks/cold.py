"""How long the first result takes: from a server just started, a fresh browser, and a fresh command."""

import shutil
import time
from functools import partial
from statistics import median
from urllib.parse import quote

from playwright.sync_api import sync_playwright

from benchmarks.serving import Server, start, timed

WORDS = ("meeting", "中国经济发展")
STARTS = 3

_FIRST_PAINT = """new Promise(done => new PerformanceObserver(
    list => done(list.getEntriesByName("first-contentful-paint")[0]?.startTime ?? performance.now())
).observe({type: "paint", buffered: true}))"""


def print_starts(home):
    for text in WORDS:
        ways = {
            "JSON": partial(_serve, home, f"/api/search?facet=true&q={quote(text)}"),
            "the page": partial(_serve, home, f"/?q={quote(text)}"),
            "a command": partial(_command, home, text),
        }
        for name, answer in ways.items():
            times = [answer() for _ in range(STARTS)]
            print(f"First answer to {text} from {name}: {median(times):.1f} s, at most {max(times):.1f}")


def _serve(home, path):
    started = time.perf_counter()
    with Server(home) as server:
        server.get(path)
        return time.perf_counter() - started


def _command(home, text):
    return timed(lambda: start(home, "search", text, "--json").communicate())[0] / 1000


def print_links(server, cases):
    """Results are in the page itself, so they show with its first paint."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        times = []
        for case in cases:
            page = browser.new_page()  # in a context of its own, with an empty cache
            page.wait_for_timeout(1500)  # a new context is a new window, whose opening takes both cores
            page.goto(f"{server.url}/?{case.parameters}", wait_until="domcontentloaded")
            times.append(page.evaluate(_FIRST_PAINT))
            page.close()
    print(f"A cold link in Chromium: {median(times):.0f} ms at the median, {max(times):.0f} ms at most")
