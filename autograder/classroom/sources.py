"""Read an assignment from a class folder's `source`, which is the authority on what is graded."""

import json
import os
from pathlib import Path

from nbgrader.utils import find_all_files

from autograder import course
from autograder.authoring.release import Versions, make_versions
from autograder.classroom.assignment import Assignment, Notebook
from autograder.classroom.folder import ClassFolder
from autograder.classroom.variants import Variants
from autograder.errors import UserError
from autograder.execution.warm import Setup
from autograder.grading.plan import imports_of, students_names
from autograder.notebooks.cells import read_cells
from autograder.notebooks.copies import without_copies
from autograder.notebooks.draws import draws_path, read_draws

_STEPS = ("source", "release", "submitted", "autograded", "feedback")


def read_versions(
    folder: ClassFolder, name: str, *, releasing: bool = False
) -> dict[Path, Versions]:
    paths = course.notebooks_in(folder.path("source", name))
    return {path: make_versions(path, folder.root, folder.config, releasing) for path in paths}


def supporting_files(folder: ClassFolder, name: str) -> dict[str, bytes]:
    source = folder.path("source", name)
    paths = map(Path, find_all_files(str(source), [*folder.layout.ignore, "*.ipynb"]))
    return {path.relative_to(source).as_posix(): path.read_bytes() for path in sorted(paths)}


def read_variants(
    folder: ClassFolder, name: str, versions: dict[Path, Versions], confined: bool = True
) -> Variants:
    notebooks = tuple(Notebook(v.source, dict(v.master.metadata)) for v in versions.values())
    files = without_copies(supporting_files(folder, name), [each.source for each in notebooks])
    limits = folder.limits
    cells = [cell for notebook in notebooks for cell in notebook.source.cells]
    setup = Setup(
        imports=imports_of((cell.source for cell in cells if cell.kind == "code"), files),
        hidden=_private_paths(folder),
        limits=limits,
        guarded=True,
        asked_for=students_names(cells),
    )
    own = folder.config.Autograde.get("exclude_overwriting", {}).get(name, [])
    assignment = Assignment(
        name, notebooks, files, tuple(own), limits, setup if confined else None, {}
    )
    return Variants(assignment, read_draws(draws_path(folder.root, name)))


def other_language(folder: ClassFolder, name: str) -> str:
    """Says which notebook is not in Python; empty if all are."""
    for path in course.notebooks_in(folder.path("source", name)):
        read_cells(path)  # For its plain words on a file that is no notebook.
        metadata = json.loads(path.read_bytes()).get("metadata", {})
        kernel = metadata.get("kernelspec", {})
        language = kernel.get("language") or metadata.get("language_info", {}).get("name")
        if language and not language.lower().startswith("python"):
            return f"{path} uses the kernel '{kernel.get('name')}' ({language})"
    return ""


def require_python(folder: ClassFolder, name: str) -> None:
    if other := other_language(folder, name):
        raise UserError(
            f"{other}, and `bayes grade` runs only Python. "
            "Grade this assignment with `nbgrader autograde`."
        )


def _private_paths(folder: ClassFolder) -> tuple[str, ...]:
    steps = (folder.root / getattr(folder.layout, f"{step}_directory") for step in _STEPS)
    gradebook = folder.layout.db_url.partition("sqlite:///")[2]
    return tuple(map(os.path.abspath, [folder.root, *steps, *filter(None, [gradebook])]))
