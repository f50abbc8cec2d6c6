"""Make a student's notebook from a source notebook, with nbgrader's own preprocessors."""

import copy
import logging
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import SaveCells
from traitlets import import_item
from traitlets.config import Config

from autograder.errors import UserError
from autograder.notebooks.cells import Cell, read_bytes, read_cells

_QUIET = logging.Logger("nbgrader", logging.CRITICAL)


@dataclass(frozen=True)
class Versions:
    master: NotebookNode  # Stubs and every test: what the gradebook records.
    student: NotebookNode


def make_versions(path: Path, root: Path, config: Config) -> Versions:
    """Follow `nbgrader generate_assignment`, less its writing to the gradebook."""
    stored = read_cells(path)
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
    return Versions(master or notebook, notebook)


def _class_of(step: type | str) -> type:
    return import_item(step) if isinstance(step, str) else step


def _give_stable_ids(notebook: NotebookNode, stored: list[Cell]) -> None:
    """nbformat makes up a random id for a cell without one, and releases must be repeatable."""
    for number, (cell, as_stored) in enumerate(zip(notebook.cells, stored, strict=True)):
        if "id" in cell and cell.id != as_stored.id:
            cell.id = f"cell-{number}"


def notebook_bytes(notebook: NotebookNode) -> bytes:
    return f"{nbformat.writes(notebook)}\n".encode()
