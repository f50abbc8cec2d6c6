"""Build the book as a site, and as a PDF."""

import io
import os
import re
import shutil
import sys
import time
from contextlib import redirect_stderr
from importlib.util import find_spec
from pathlib import Path

lazy from jupyter_book.sphinx import build_sphinx

from autograder import course
from autograder.errors import UserError
from autograder.execution.runner import ONE_THREAD
from autograder.publish.paper import find_chromium, print_page
lazy from autograder.publish.rebuild import forget_failed_build

BUILD = Path("_build")
PDF = "bayesian-methods-in-code.pdf"


def build(out: Path, jobs: int, *, solutions: bool = True, pdf: bool = False) -> None:
    """Execute the pages that have changed, and write the site. Any warning fails the build."""
    if not (find_spec("jupyter_book") and find_spec("pymc")):
        raise UserError(
            'Building the book needs the `book` extra. In the checkout, run: pip install ".[book]"'
        )
    if any(out.glob("[!.]*")) and not (out / ".buildinfo").exists():
        raise UserError(f"{out} holds other files, which a build could replace. Name a new folder.")
    chromium = find_chromium() if pdf else None
    _replace_site(_sphinx("html", jobs, solutions), out)
    if chromium:
        whole = _sphinx("singlehtml", jobs, solutions)
        # Sphinx writes the page under book/, but with paths that hold only at the top.
        page = shutil.copyfile(whole / "book" / "index.html", whole / "paper.html")
        print_page(chromium, page, out / PDF)


def _sphinx(builder: str, jobs: int, solutions: bool) -> Path:
    # Each form has a folder of its own, so that no file of the full edition strays into a class's.
    site = (BUILD / f"{builder}-{'full' if solutions else 'class'}").resolve()
    course.put_our_programs_on_path()
    os.environ.update(ONE_THREAD)  # The pages' kernels already share the cores.
    shutil.rmtree(site / "reports", ignore_errors=True)  # An earlier failure's tracebacks.
    began = time.time()
    with redirect_stderr(io.StringIO()) as warnings:
        status = build_sphinx(
            course.ROOT,
            site,
            path_config=str(course.ROOT / "_config.yml"),
            noconfig=True,
            confoverrides={
                "latex_individualpages": False,
                "external_toc_path": str(course.ROOT / "_toc.yml"),
                "bayes_solutions": solutions,
                # On an exception Sphinx forgets every page. A warning fails the build too.
                "nb_execution_raise_on_error": False,
            },
            builder=builder,
            quiet=True,  # The extension says what is happening, in fewer words.
            warningiserror=True,
            keep_going=True,
            jobs=jobs,
        )
    if isinstance(cause := getattr(status, "orig_exc", None), UserError):
        raise cause
    sys.stderr.write(_causes(warnings.getvalue()))
    if status:
        forget_failed_build(site, BUILD / ".doctrees", began, warnings.getvalue())
        raise UserError("The book did not build cleanly. Mend what the messages above name.")
    return site


def _causes(warnings: str) -> str:
    """Once a cell has failed, so does every number that the prose quotes after it."""
    if "[mystnb.exec]" not in warnings:
        return warnings
    return re.sub(r"^.*\[mystnb\.eval\].*\n", "", warnings, flags=re.M)


def _replace_site(site: Path, out: Path) -> None:
    """What an earlier build put there goes. Anything else, such as a CNAME file, stays."""
    for folder in (path for path in site.iterdir() if path.is_dir()):
        shutil.rmtree(out / folder.name, ignore_errors=True)
    (out / PDF).unlink(missing_ok=True)
    shutil.copytree(site, out, dirs_exist_ok=True)
