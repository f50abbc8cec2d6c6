"""Build the book, and read it in Chromium under a sub-path of a plain static host."""

import os
import shutil
import subprocess
import threading

import jupytext
import pytest
from playwright.sync_api import expect, sync_playwright
from support import BIN, ROOT, lacking

from autograder import course
from autograder.learner.check import read_course
from autograder.publish.build import open_server

SOURCES = read_course(course.SOLUTIONS)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture(scope="module")
def built():
    done = subprocess.run([BIN / "bayes", "book"], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return ROOT / "_build"


@pytest.fixture(scope="module")
def site(built):
    with open_server(built, 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/html"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        lacking("Chromium on PATH, or named by $CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def phone(browser, site):
    """A page at phone width, which must log no error and ask no other host for anything."""
    page, problems = browser.new_page(viewport={"width": 390, "height": 800}), []
    page.set_default_timeout(90_000)
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda line: line.type == "error" and problems.append(line.text))

    def refuse(route):
        problems.append(route.request.url)
        route.abort()

    page.route(lambda url: not url.startswith(site), refuse)
    yield page
    page.close()
    assert not problems


def test_the_book_builds_without_a_warning(built):
    assert all((built / f"html/book/{source.assignment}.html").exists() for source in SOURCES)


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.assignment)
def test_a_chapter(phone, site, source):
    phone.goto(f"{site}/book/{source.assignment}.html")
    phone.evaluate("MathJax.startup.promise.then(() => true)")
    assert (
        phone.locator("mjx-container svg").count() and not phone.locator("[data-mjx-error]").count()
    )
    assert phone.evaluate("document.documentElement.scrollWidth") <= 390

    blocks = phone.locator("[data-challenge]").all()
    assert [b.get_attribute("data-challenge") for b in blocks] == [c.id for c in source.challenges]
    solution = phone.locator(".bayes-solution").first
    expect(solution.locator("pre").first).to_be_hidden()
    solution.locator("summary").click()
    assert solution.locator("pre").first.inner_text().strip() == source.challenges[0].solution

    pictures = phone.eval_on_selector_all(
        "article img",
        "all => all.map(i => [i.alt, i.closest('figure')?.innerText, i.naturalWidth])",
    )
    assert len(pictures) >= 10
    assert all(" " in alt and caption and width for alt, caption, width in pictures)


def test_the_phone_menu_leads_from_the_landing_page_to_a_chapter(phone, site):
    phone.goto(f"{site}/")
    phone.wait_for_url("**/book/index.html")
    phone.locator("button.primary-toggle:visible").click()
    phone.locator(".bd-sidebar-primary a:visible", has_text="Thompson").click()
    phone.wait_for_url("**/08_thompson_sampling.html")


def test_search(phone, site):
    phone.goto(f"{site}/search.html?q=penguin")
    expect(phone.locator("#search-results a[href*='06_naive_bayes']").first).to_be_visible(
        timeout=30_000
    )


def test_the_code_in_pages_passes_ruff(tmp_path):
    for page in (ROOT / "book").rglob("*.md"):
        jupytext.write(jupytext.read(page), tmp_path / f"{page.stem}.ipynb")
    # A page gets the solutions' names at run time, and the build proves that they exist.
    options = ["--config", ROOT / "pyproject.toml", "--ignore", "F821,ANN,F811", "--no-cache"]
    done = subprocess.run(
        [BIN / "ruff", "check", *options, tmp_path], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout
