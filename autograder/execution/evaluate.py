"""Run one cell's Python and describe how it ended, with the standard library alone."""

import __future__

import ast
import inspect
import numbers
import traceback
from collections.abc import Callable, Coroutine
from types import CodeType, FrameType
from typing import Any

from autograder.execution.records import Failure, Frame

CellOf = Callable[[str], str | None]  # From a file name to the cell that it stands for, if any.

MAX_MESSAGE = 2000
_PREFIX = "<cell "
_ANNOTATIONS = __future__.annotations.compiler_flag


def compile_cell(name: str, source: str, flags: int = 0) -> list[CodeType]:
    """The cell's statements and then, if it ends in an expression, that expression."""
    filename = f"{_PREFIX}{name}>"
    flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    tree = ast.parse(source, filename)
    last = []
    if tree.body and isinstance(final := tree.body[-1], ast.Expr):
        lines = source.encode().splitlines()
        after = lines[(final.end_lineno or 1) - 1][final.end_col_offset :]
        if not after.lstrip().startswith(b";"):
            last = [compile(ast.Expression(final.value), filename, "eval", flags, optimize=0)]
            tree.body.pop()
    return [compile(tree, filename, "exec", flags, optimize=0), *last]


def future_flags(namespace: dict[str, Any]) -> int:
    """A `from __future__` import holds for later cells too, as it does in Jupyter."""
    return _ANNOTATIONS if namespace.get("annotations") is __future__.annotations else 0


def evaluate(
    code: CodeType, namespace: dict[str, Any], wait: Callable[[Coroutine[Any, Any, Any]], Any]
) -> Any:
    value = eval(code, namespace)
    return wait(value) if code.co_flags & inspect.CO_COROUTINE else value


def as_score(value: Any) -> bool | float | None:
    if getattr(value, "shape", None) == () and hasattr(value, "item"):
        value = value.item()
    if isinstance(value, bool):
        return value
    return float(value) if isinstance(value, numbers.Real) else None


def own_cell(filename: str) -> str | None:
    return filename[len(_PREFIX) : -1] if filename.startswith(_PREFIX) else None


def failure_of(error: BaseException, cell_of: CellOf = own_cell) -> Failure:
    places = [(frame.f_code.co_filename, n) for frame, n in traceback.walk_tb(error.__traceback__)]
    try:
        message = str(error)
    except Exception:
        message = ""
    if isinstance(error, SyntaxError) and (error.filename or "").startswith(_PREFIX):
        places.append((error.filename or "", error.lineno or 1))
        message = error.msg
    notes = tuple(str(note)[:MAX_MESSAGE] for note in getattr(error, "__notes__", [])[:3])
    frames, in_library = _in_cells(places, cell_of), bool(places) and not cell_of(places[-1][0])
    return Failure(type(error).__name__, message[:MAX_MESSAGE], frames, notes, in_library)


def stack_of(frame: FrameType) -> tuple[Frame, ...]:
    places = [(outer.f_code.co_filename, line) for outer, line in traceback.walk_stack(frame)]
    return _in_cells(places[::-1])


def _in_cells(places: list[tuple[str, int]], cell_of: CellOf = own_cell) -> tuple[Frame, ...]:
    frames = [Frame(name, line or 1) for file, line in places if (name := cell_of(file))]
    return tuple(frames[-20:])
