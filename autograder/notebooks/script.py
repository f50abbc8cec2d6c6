"""Cut a .py file into cells, so that one broken statement costs no other."""

import ast
import io
import re
import tokenize
import warnings
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path, PurePath

from autograder.errors import UserError
from autograder.notebooks.cells import Cell, read_bytes

MAX_LINES = 20_000
_STATEMENT = re.compile(r"(?!(else|elif|except|finally)\b)[\w@\"']")
_MAIN_GUARD = re.compile(r"if +__name__ *== *.__main__.")
# How many unindented lines one statement may span, as a long docstring does.
_LOOKAHEAD = 100


def read_script(path: Path) -> list[Cell]:
    return parse_script(read_bytes(path), path)


def parse_script(content: bytes, path: PurePath) -> list[Cell]:
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
        lines = io.TextIOWrapper(io.BytesIO(content), encoding).readlines()
    except (SyntaxError, UnicodeError) as error:
        raise UserError(f"{path} is not in UTF-8, so Python cannot read it. Save it so.") from error
    if len(lines) > MAX_LINES:
        raise UserError(f"{path} has more than {MAX_LINES:,} lines. Check a smaller file.")
    return [
        Cell("code", "".join(lines[start:end]), place=path.name, first_line=start + 1)
        for start, end in _statements(lines)
        if not _MAIN_GUARD.match(lines[start])
    ]


def _statements(lines: list[str]) -> Iterator[tuple[int, int]]:
    if (tree := _parse(lines)) is not None:
        starts = {
            min(part.lineno for part in [node, *getattr(node, "decorator_list", [])]) - 1
            for node in tree.body
            if node.col_offset == 0
        }
        yield from pairwise([*sorted(starts), len(lines)])
        return
    cuts = sorted({0, len(lines), *(n for n, line in enumerate(lines) if _STATEMENT.match(line))})
    at = 0
    while at < len(cuts) - 1:
        ends = range(at + 1, min(at + _LOOKAHEAD, len(cuts)))
        end = next((end for end in ends if _parse(lines[cuts[at] : cuts[end]])), at + 1)
        yield cuts[at], cuts[end]
        at = end


def _parse(lines: list[str]) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse("".join(lines))
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return None
