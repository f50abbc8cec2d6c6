"""What a Jupyter kernel remembers of the cells that it has run."""

import linecache
from dataclasses import dataclass
from typing import Any

from autograder.notebooks.cells import Cell
from autograder.notebooks.source import Challenge


@dataclass(frozen=True)
class FailedRun:
    error: str
    ran_nothing: bool  # Python could not read the cell at all.


def cells_run_so_far(shell: Any) -> dict[str, Cell]:
    """By file name, so that a traceback can be followed into them."""
    return {
        filename: Cell("code", "".join(linecache.getlines(filename)), place=f"cell {label[1]}")
        for filename in list(linecache.cache)
        if (label := shell.compile.format_code_name(filename))
    }


def failed_runs(shell: Any, challenges: list[Challenge]) -> dict[str, FailedRun]:
    """The answers whose cell broke when it was last run, which can leave an older one in memory."""
    history = shell.history_manager
    last_run = {
        name: count
        for count, text in enumerate(history.input_hist_raw)
        for name in Cell("code", text).defines
    }
    failed = {}
    for challenge in challenges:
        count = max((last_run.get(name, 0) for name in challenge.names), default=0)
        error = history.exceptions.get(count)
        if error and error["ename"] != "NotImplementedError":
            is_unread = error["ename"] in ("SyntaxError", "IndentationError", "TabError")
            failed[challenge.id] = FailedRun(error["ename"], is_unread)
    return failed
