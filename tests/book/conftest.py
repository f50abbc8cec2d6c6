import subprocess
import threading

import pytest
from filelock import FileLock
from playwright.sync_api import expect, sync_playwright
from support import BIN, ROOT, lacking

from autograder.errors import UserError
from autograder.publish.paper import OFFLINE, find_chromium
from autograder.publish.serve import open_server

PATIENCE = 90_000  # Milliseconds. Only a failing test waits this long.
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="session")
def build(testrun_uid):
    """Test processes share one _build folder, so they take turns and make each site once."""

    def run(name, *options):
        (ROOT / "_build").mkdir(exist_ok=True)
        done = ROOT / "_build" / f"{name}.tested"
        with FileLock(ROOT / "_build/tests.lock"):
            if not done.exists() or done.read_text() != testrun_uid:
                command = [BIN / "bayes", "book", "--out", f"_build/{name}", *options]
                ended = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
                assert ended.returncode == 0, ended.stdout + ended.stderr
                done.write_text(testrun_uid)
        return ROOT / "_build" / name

    return run


@pytest.fixture(scope="session")
def built(build):
    return build("html").parent


@pytest.fixture(scope="session")
def libraries(built):
    return built / "vendored"


@pytest.fixture(scope="module")
def host(built):
    with open_server(built, 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def site(host):
    return f"{host}/html"


@pytest.fixture(scope="session")
def chromium():
    try:
        return find_chromium()
    except UserError:
        lacking("Chromium on PATH, or named by $CHROMIUM")


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def visit(browser, host):
    """Opens a page in a new browser profile. It must log no fault and ask no other host."""
    contexts, problems = [], []

    def refuse(route):
        problems.append(route.request.url)
        route.abort()

    def open_page(**options):
        context = browser.new_context(**options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE)
        context.route(lambda url: not url.startswith(host), refuse)
        context.on("weberror", lambda error: problems.append(error.error))
        context.on(
            "console", lambda line: line.type in ("error", "warning") and problems.append(line.text)
        )
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not problems


@pytest.fixture
def phone(visit):
    return visit(viewport={"width": 390, "height": 800})
