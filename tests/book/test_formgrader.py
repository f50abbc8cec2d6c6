"""A teacher marks by hand in nbgrader's formgrader, in a browser that is offline."""

import socket
import subprocess
import time
from contextlib import contextmanager

from playwright.sync_api import expect
from support import BIN, Class, bayes, cell, shapes


@contextmanager
def jupyter_in(folder):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = probe.getsockname()
    options = [f"--port={address[1]}", "--ip=127.0.0.1", "--IdentityProvider.token=test"]
    with subprocess.Popen([BIN / "jupyter-server", "--allow-root", *options], cwd=folder) as server:
        try:
            for _ in range(450):
                with socket.socket() as caller:
                    if caller.connect_ex(address) == 0:
                        break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{address[1]}"
        finally:
            server.kill()


def test_a_mark_a_comment_and_a_cleared_flag_reach_the_student(tmp_path, browser):
    why = cell("Since.", "why", "markdown", solution=True, grade=True, points=3)
    bayes("init", tmp_path, "1")
    room = Class(tmp_path, [*shapes(), why], (tmp_path / "nbgrader_config.py").read_text())
    room.hand_in("s", room.work(why="It halves.", square="def square(x): return -x"))
    (room.folder("s") / "timestamp.txt").write_text("some time")  # Which raises a flag.
    assert room.grade()["s"]["status"] == "needs_review"
    with room.gradebook() as gradebook:
        submission = gradebook.find_submission_notebook("work", "hw", "s").id

    with jupyter_in(room.root) as host, browser.new_page() as page:
        page.route(lambda url: not url.startswith(host), lambda route: route.abort())
        page.set_extra_http_headers({"Authorization": "token test"})
        page.goto(f"{host}/formgrader/submissions/{submission}/")
        page.wait_for_load_state("networkidle")
        expect(page.get_by_text("It halves.")).to_be_visible()
        for field, text in [("#why", "2"), ("#why-comment", "**Why** is $x^2 < 1$? <b>")]:
            with page.expect_response(lambda reply: reply.request.method == "PUT"):
                page.fill(field, text)
                page.locator(field).blur()
        page.keyboard.press("Control+Shift+F")
        expect(page.locator("#statusmessage")).to_have_text("Submission unflagged")

        found = room.grade()["s"]
        assert (found["score"], found["status"]) == (8, "graded")
        page.set_content(room.feedback("s"))
        comment = page.locator(".comment p")
        assert comment.locator("strong").inner_text() == "Why" and "<b>" in comment.inner_text()
        assert comment.locator("math msup").count() == 1
