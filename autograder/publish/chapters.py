"""What a page's scripts need to know of its chapter."""

import base64
import hashlib
import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from typing import Any

from autograder import course
from autograder.errors import UserError
from autograder.grading.plan import imports_of
from autograder.notebooks import regions
from autograder.notebooks.cells import Cell
from autograder.notebooks.script import parse_script
from autograder.notebooks.source import Challenge, Source, source_of


def for_class(source: Source, course_sources: list[Source]) -> Source:
    """The chapter with no solution and no hidden check, not even an earlier chapter's."""
    cells, applied = [], _applied_cells(source)
    for cell in source.cells:
        if cell.grade_id in applied or (cell.is_check and not cell.has_code):
            continue
        text = _without_solutions(cell.as_released, course_sources)
        cells.append(replace(cell, source=text, released=text))
    return source_of(source.path, cells)


def _applied_cells(source: Source) -> set[str]:
    return {cell.grade_id for each in source.challenges if each.draw for cell in each.cells}


def _without_solutions(text: str, course_sources: list[Source]) -> str:
    for challenge in (each for source in course_sources for each in source.challenges):
        if challenge.id in text:
            text = text.replace(challenge.solution, challenge.stub)
    return text


def checks_digest(challenge: Challenge) -> str:
    """Tells a reader's browser that a new edition has changed what passing means."""
    text = "".join(regions.unmarked(check.cell.source) for check in challenge.checks)
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def chapter_document(
    source: Source, course_sources: list[Source], solutions: bool
) -> dict[str, Any]:
    if not (exercise := course.EXERCISES / source.assignment / source.path.name).exists():
        raise UserError(f"{exercise} is missing. Run `bayes release {source.assignment} --public`.")
    released = json.loads(exercise.read_bytes())
    files = course.supporting_files(exercise.parent)
    _require_page_can_import(source, files)
    if not solutions:
        applied = _applied_cells(source)
        kept = (
            c for c in released["cells"] if c["metadata"]["nbgrader"]["grade_id"] not in applied
        )
        source, released["cells"] = for_class(source, course_sources), list(kept)
        for cell in released["cells"]:
            cell["source"] = _without_solutions("".join(cell["source"]), course_sources)
    return {
        "cells": [asdict(cell) for cell in _cells_for_the_page(source)],
        "files": {name: base64.b64encode(content).decode() for name, content in files.items()},
        "notebook": released,
    }


def _cells_for_the_page(source: Source) -> Iterator[Cell]:
    """Given code goes statement by statement, so that one which needs Matplotlib fails alone."""
    for cell in (cell for cell in source.cells if cell.kind == "code"):
        if cell.is_answer or cell.is_check or cell.is_draw:
            yield cell
        else:
            for part in parse_script(cell.without_magics.encode(), source.path):
                yield replace(cell, source=part.source, released=None)


def _require_page_can_import(source: Source, files: Iterable[str]) -> None:
    for cell in (cell for cell in source.cells if cell.kind == "code"):
        offered = {*sys.stdlib_module_names, "numpy", "autograder"}
        offered |= set() if cell.is_answer or cell.is_check else {"matplotlib"}
        if lacking := {name.split(".")[0] for name in imports_of([cell.source], files)} - offered:
            raise UserError(
                f"{source.path}, {cell.place} imports {min(lacking)}, which a reader's browser "
                "lacks. Do without it: the page has only NumPy and the standard library."
            )


def course_document(sources: list[Source], solutions: bool) -> dict[str, Any]:
    return {
        "solutions": solutions,
        "chapters": {
            source.assignment: {
                "notebook": source.path.name,
                "challenges": [each.id for each in source.challenges if solutions or not each.draw],
                "data": [
                    n
                    for n in course.supporting_files(course.EXERCISES / source.assignment)
                    if not n.endswith(".source.txt")
                ],
            }
            for source in sources
        },
    }
