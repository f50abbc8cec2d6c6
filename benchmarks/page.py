"""Time the page's first verdict beside a bare worker, and its later ones. Run `make book` first."""

import json
import statistics
import threading
import time
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from autograder import course
from autograder.learner.check import read_course
from autograder.notebooks.source import Challenge
from autograder.publish.paper import OFFLINE, find_chromium
from autograder.publish.serve import open_server

BUILD = Path("_build")
# Pyodide and NumPy as they are published, loaded as Pyodide's documentation does it.
BARE_WORKER = """
import { loadPyodide } from "./node_modules/pyodide/pyodide.mjs";
const pyodide = await loadPyodide({ packages: [new URL("WHEEL", location.href).href] });
postMessage(pyodide.runPython("import numpy; int(numpy.arange(3).sum())"));
"""


def bare_worker(browser: Browser, host: str) -> float:
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{host}/vendored/")
        began = time.perf_counter()
        page.evaluate(
            "new Promise(done => new Worker('bare.mjs', {type: 'module'}).onmessage = () => done())"
        )
        return time.perf_counter() - began


def open_chapter(page: Page, host: str, chapter: str) -> None:
    page.goto(f"{host}/html/book/{chapter}.html")
    page.wait_for_selector(".cm-editor")
    page.evaluate("MathJax.startup.promise.then(() => true)")


def verdict(page: Page, challenge: Challenge) -> float:
    """From turning to the editor until it says passed."""
    block = f'[data-challenge="{challenge.id}"]'
    began = time.perf_counter()
    page.focus(f"{block} .cm-content")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(challenge.solution)
    page.keyboard.press("ControlOrMeta+Enter")
    page.wait_for_function(f"document.querySelector('{block}').dataset.state === 'passed'")
    return time.perf_counter() - began


def main() -> None:
    sources, libraries = read_course(course.SOLUTIONS), BUILD / "vendored"
    (wheel,) = libraries.glob("numpy-*.whl")
    (libraries / "bare.mjs").write_text(BARE_WORKER.replace("WHEEL", wheel.name))
    bare, first, later = [], [], []
    with open_server(BUILD, 0) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        host = f"http://127.0.0.1:{server.server_port}"
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=OFFLINE)
        for source in sources:
            bare.append(bare_worker(browser, host))
            with browser.new_context() as context:  # A new context has an empty cache.
                page = context.new_page()
                open_chapter(page, host, source.assignment)
                cold, *warm = (verdict(page, challenge) for challenge in source.challenges)
            first.append(cold)
            later += warm
        server.shutdown()
    results = {
        "bare_worker_s": statistics.median(bare),
        "first_verdict_s": statistics.median(first),
        "first_verdict_ratio": statistics.median(first) / statistics.median(bare),
        "later_median_s": statistics.median(later),
        "later_slowest_s": max(later),
    }
    print(json.dumps({name: round(value, 2) for name, value in results.items()}))


if __name__ == "__main__":
    main()
