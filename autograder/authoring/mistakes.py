"""Mistakes in a source notebook that would spoil a release, each named by its cell."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from autograder import course
from autograder.errors import UserError
from autograder.notebooks.cells import Cell, read_cells
from autograder.notebooks.copies import repeats, secret_lines

_VERBS, _NOUNS = ["begin", "start", "end"], ["solution", "hiddentests"]
_MARKERS = [verb + noun for verb in _VERBS for noun in _NOUNS]


@dataclass(frozen=True)
class Markers:
    solution: tuple[str, str] = ("BEGIN SOLUTION", "END SOLUTION")
    hidden: tuple[str, str] = ("BEGIN HIDDEN TESTS", "END HIDDEN TESTS")


def refuse_mistakes(path: Path, cells: Sequence[Cell], markers: Markers, *, leaks: bool) -> None:
    """A likely leak should stop a release, but not the grading of what is out already."""
    if leaks and path.stem.startswith("Untitled"):
        raise UserError(
            f"{path} looks like scratch work, and would be released. Delete or rename it."
        )
    beside = course.notebooks_in(path.parent) if leaks else []
    answers = [cell for each in beside for cell in read_cells(each) if cell.is_answer]
    if found := list(_mistakes(cells, answers, markers, leaks)):
        raise UserError("\n  ".join([f"{path} needs mending:", *found]))


def _mistakes(
    cells: Sequence[Cell], answers: Sequence[Cell], markers: Markers, leaks: bool
) -> Iterator[str]:
    first_with_id: dict[str, str] = {}
    for cell in cells:
        found = [*_in_metadata(cell), *_in_regions(cell, markers)]
        found += [*_leaks(cell, markers), *_spare_solution(cell, answers)] if leaks else ()
        if cell.grade_id and first_with_id.setdefault(cell.grade_id, cell.place) != cell.place:
            found.append(f"has the same id as {first_with_id[cell.grade_id]}. Give it another")
        named = f" (`{cell.grade_id}`)" if cell.grade_id else ""
        yield from (f"{cell.place}{named} {mistake}." for mistake in found)


def _in_metadata(cell: Cell) -> Iterator[str]:
    if (cell.is_answer or cell.is_fixed) and not re.fullmatch(r"[\w-]+", cell.grade_id, re.A):
        yield "needs an id of letters, digits, `_` and `-`"
    points = cell.nbgrader.get("points")
    if (cell.is_check or cell.is_by_hand) and not (isinstance(points, int | float) and points >= 0):
        yield "needs a number of points, 0 or more"
    if cell.nbgrader.get("grade") and not cell.is_answer and cell.kind != "code":
        yield "is a test but not a code cell. Change its type"
    if cell.is_draw and not (cell.is_fixed and re.search(r"^\w+ = draw\(", cell.source, re.M)):
        yield "is tagged `draw`, so it must be read-only and have a line `NAME = draw(...)`"


def _in_regions(cell: Cell, markers: Markers) -> Iterator[str]:
    lines = cell.source.split("\n")
    for (begin, end), is_allowed, kind in [
        (markers.solution, cell.is_answer, "an answer"),
        (markers.hidden, bool(cell.nbgrader.get("grade")), "a test"),
    ]:
        order = "".join("(" if begin in line else ")" if end in line else "" for line in lines)
        if order.replace("()", ""):
            yield f"does not pair each `{begin}` with one `{end}`"
        elif order and not is_allowed:
            yield f"has `{begin}`, but is not marked as {kind}. Mark it so"


def _leaks(cell: Cell, markers: Markers) -> Iterator[str]:
    draws = "def draw(rng" in cell.source and "= draw(" in cell.source
    if draws and cell.is_fixed and not cell.is_draw:
        yield "draws a case, but is not tagged `draw`, so its code would be released. Tag it"
    is_meant_hidden = cell.source.startswith("# Hidden check") or "mistakes=" in cell.source
    if cell.is_check and cell.has_code and is_meant_hidden and markers.hidden[0] not in cell.source:
        yield f"is written as a hidden check, but has no `{markers.hidden[0]}`. Add the markers"
    if (
        cell.is_check
        and "def _(rng)" in cell.source
        and not re.search(r"[.@]run\b|run\(_", cell.source)
    ):
        yield "defines a check that never runs, so anything passes. Put `@checks.run` above it"
    for number, line in enumerate(cell.source.split("\n"), 1):
        if not any(m in line for m in markers.solution + markers.hidden) and _is_marker_like(line):
            yield f"has a misspelt marker on line {number}, so the wrong text would be released"


def _spare_solution(cell: Cell, answers: Sequence[Cell]) -> Iterator[str]:
    """Such as a cell in which the author tried a solution out."""
    for answer in () if cell.is_answer or cell.is_fixed else answers:
        lines = secret_lines(answer)
        is_draft = cell.defines & answer.defines and any(line in cell.source for line in lines)
        if is_draft or repeats(cell.source, lines):
            yield (
                f"repeats the solution to `{answer.grade_id}`, and would be released. Delete it, "
                "or make it read-only if students are meant to have it"
            )


def _is_marker_like(line: str) -> bool:
    """After one `#` it could be an ordinary comment, so there the first word must be exact."""
    text = line.strip().lower()
    if not text.startswith("#") or len(text) > 80:
        return False
    letters = re.sub(r"[^a-z]", "", text)
    is_meant = text.startswith("##") or letters.startswith(tuple(_VERBS))
    return is_meant and bool(get_close_matches(letters, _MARKERS, cutoff=0.89))
