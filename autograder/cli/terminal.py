"""Print to the terminal, where text from a notebook must stay text."""

import io
import sys

from rich.console import Console
from rich.padding import Padding
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.text import Text

from autograder.cli.messages import printable


def console() -> Console:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A redirected stream on Windows is not UTF-8.
    return Console(
        markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 120
    )


def text(content: str, style: str = "") -> Text:
    return Text(printable(content), style)


def indented(content: str, columns: int, style: str = "") -> Padding:
    return Padding(text(content, style), (0, 0, 0, columns), expand=False)


def progress() -> Progress:
    errors = Console(stderr=True)
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        console=errors,
        transient=True,
        redirect_stdout=False,
        disable=not errors.is_terminal,
    )
