"""What a page of the book calls, in its first cell."""

import gc
import logging
import os
from contextlib import chdir, suppress
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from IPython.core.getipython import get_ipython
from matplotlib_inline.backend_inline import set_matplotlib_formats

from autograder import course
from autograder.colours import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, RED, SKY
from autograder.notebooks.draws import read_public

__all__ = ["BLUE", "GREEN", "GREY", "INK", "ORANGE", "PURPLE", "RED", "SKY"]
__all__ += ["load_solutions", "use_book_style"]


def use_book_style() -> None:
    plt.switch_backend("module://matplotlib_inline.backend_inline")
    plt.style.use(Path(__file__).with_name("book.mplstyle"))
    plt.uninstall_repl_displayhook()  # It draws each figure once more, for a window.
    set_matplotlib_formats("retina")  # type: ignore[no-untyped-call]
    np.set_printoptions(legacy="1.25")  # 0.5, not np.float64(0.5).
    _prepare_for_pymc()
    if shell := get_ipython():
        _prepare_inline_values(shell)


def _prepare_for_pymc() -> None:
    """Pages import it later, if at all. With no compiler, FAST_COMPILE is much the quickest."""
    os.environ["PYTENSOR_FLAGS"] = "cxx=,blas__ldflags=,mode=FAST_COMPILE"
    gc.set_threshold(100_000)  # Or its import spends a second collecting garbage.
    logging.getLogger("pymc").addHandler(logging.NullHandler())  # Then it adds none of its own.


def _prepare_inline_values(shell: Any) -> None:
    def print_text(text: str, printer: Any, cycle: bool) -> None:
        # On its own it belongs to a sentence, and needs no quotation marks.
        printer.text(text if len(printer.stack) < 2 else repr(text))

    def note_semicolon(cell: Any) -> None:
        # IPython looks at the last cell in its history, where inline expressions never go. So a
        # figure's closing semicolon would silence every value in the paragraphs below it.
        quiet = shell.displayhook.semicolon_at_end_of_expression(cell.raw_cell)
        shell.displayhook.quiet = lambda: quiet

    shell.display_formatter.formatters["text/plain"].for_type(str, print_text)
    shell.events.register("pre_run_cell", note_semicolon)


def load_solutions(assignment: str, namespace: dict[str, Any]) -> None:
    """Define an assignment's given code and published solutions, from their one master."""
    folder = course.SOLUTIONS / assignment
    (path,) = course.notebooks_in(folder)
    with chdir(folder):
        for cell in read_public(path).definitions:
            # A given cell may try out an applied answer, and those are not run here.
            with suppress(*[] if cell.is_answer else [NameError]):
                exec(compile(cell.without_magics, f"{path.name}, {cell.place}", "exec"), namespace)
