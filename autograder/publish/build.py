"""Build the book, and serve it."""

import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from autograder import course
from autograder.errors import UserError

BUILD = Path("_build")
FIRST_PORT = 8000


def build(out: Path, jobs: int) -> None:
    """Execute and render the pages that have changed. Any warning fails the build."""
    if not (find_spec("jupyter_book") and find_spec("pymc")):
        raise UserError(
            'Building the book needs the `book` extra. In the checkout, run: pip install ".[book]"'
        )
    from jupyter_book.sphinx import build_sphinx

    site = (BUILD / "html").resolve()
    course.put_our_programs_on_path()
    status = build_sphinx(
        course.ROOT,
        site,
        path_config=str(course.ROOT / "_config.yml"),
        noconfig=True,
        confoverrides={
            "latex_individualpages": False,
            "external_toc_path": str(course.ROOT / "_toc.yml"),
        },
        warningiserror=True,
        keep_going=True,
        jobs=jobs,
    )
    if status:
        # Sphinx would remember the faulty pages as built, and pass next time without a word.
        (site.parent / ".doctrees" / "environment.pickle").unlink(missing_ok=True)
        raise UserError("The book did not build cleanly. Mend what the messages above name.")
    if out.resolve() != site:
        shutil.copytree(site, out, dirs_exist_ok=True)


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        """A line for each request would scroll the address away."""


def open_server(site: Path, port: int | None) -> ThreadingHTTPServer:
    """Listen on this machine only: on `port`, or else on the usual one or any that is free."""
    handler = partial(_QuietHandler, directory=str(site))
    try:
        return ThreadingHTTPServer(("127.0.0.1", FIRST_PORT if port is None else port), handler)
    except OSError as error:
        if port is not None:
            raise UserError(f"Port {port}: {error.strerror}. Choose another.") from error
        return ThreadingHTTPServer(("127.0.0.1", 0), handler)
