"""Make a student's notebook from a source notebook, with nbgrader's own preprocessors."""

import copy
import logging
from contextlib import chdir
from dataclasses import dataclass, replace
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import ClearHiddenTests, ClearSolutions, SaveCells
from nbgrader.utils import compute_checksum
from traitlets import import_item
from traitlets.config import Config

from autograder.authoring.mistakes import Markers, refuse_mistakes
from autograder.errors import UserError
from autograder.notebooks.cells import Cell, cells_of, read_bytes, read_cells
from autograder.notebooks.editions import Draw, varied
from autograder.notebooks.source import Source, source_of

_QUIET = logging.Logger("nbgrader", logging.CRITICAL)


@dataclass(frozen=True)
class Versions:
    master: NotebookNode  # Stubs and every test: what the gradebook records.
    student: NotebookNode
    source: Source  # Each cell with its solution or hidden tests, and with its text as released.

    def with_draw(self, draw: Draw) -> Versions:
        source = varied(self.source, draw)
        master = _with_texts(
            self.master, [c.as_released if c.is_answer else c.source for c in source.cells]
        )
        return Versions(
            master, _with_texts(self.student, [c.as_released for c in source.cells]), source
        )


def make_versions(path: Path, root: Path, config: Config, releasing: bool) -> Versions:
    """Follow `nbgrader generate_assignment`, less its writing to the gradebook."""
    stored = read_cells(path)
    solution, hidden = ClearSolutions(config=config), ClearHiddenTests(config=config)
    markers = Markers(
        (solution.begin_solution_delimeter, solution.end_solution_delimeter),
        (hidden.begin_test_delimeter, hidden.end_test_delimeter),
    )
    if solution.enforce_metadata:
        refuse_mistakes(path, stored, markers, leaks=releasing)
    notebook = nbformat.reads(read_bytes(path).decode("utf-8-sig"), as_version=4)
    _give_stable_ids(notebook, stored)
    resources = {
        "nbgrader": {"notebook": path.stem, "assignment": path.parent.name},
        "metadata": {"path": str(path.parent)},
    }
    master = None
    with chdir(root):  # Headers and AUTOTEST templates are named from the course's folder.
        for step in GenerateAssignment(config=config).preprocessors:
            if step is SaveCells:
                master = copy.deepcopy(notebook)
                continue
            preprocessor = _class_of(step)(config=config, log=_QUIET)
            try:
                notebook, resources = preprocessor(notebook, resources)
            except Exception as error:
                raise UserError(
                    f"{path} cannot be released: {str(error) or type(preprocessor).__name__}. "
                    "Mend the source notebook."
                ) from error
    master = master or notebook
    solutions = {cell.grade_id: cell.source for cell in stored if cell.is_answer}
    cells = [
        replace(cell, source=solutions.get(cell.grade_id, cell.source), released=released.source)
        for cell, released in zip(cells_of(master.cells), cells_of(notebook.cells), strict=True)
    ]
    return Versions(master, notebook, source_of(path, cells))


def _with_texts(notebook: NotebookNode, texts: list[str]) -> NotebookNode:
    cells = list(notebook.cells)
    for at, (text, before) in enumerate(zip(texts, cells_of(cells), strict=True)):
        if text != before.source:
            cell = cells[at] = copy.deepcopy(cells[at])
            cell.source = text
            if before.is_fixed:
                cell.metadata.nbgrader.checksum = compute_checksum(cell)
    return NotebookNode({**notebook, "cells": cells})


def _class_of(step: type | str) -> type:
    return import_item(step) if isinstance(step, str) else step


def _give_stable_ids(notebook: NotebookNode, stored: list[Cell]) -> None:
    """nbformat makes up a random id for a cell without one, and releases must be repeatable."""
    for number, (cell, as_stored) in enumerate(zip(notebook.cells, stored, strict=True)):
        if "id" in cell and cell.id != as_stored.id:
            cell.id = f"cell-{number}"


def notebook_bytes(notebook: NotebookNode) -> bytes:
    return f"{nbformat.writes(notebook)}\n".encode()
