"""Open nbgrader's gradebook, and keep its picture of an assignment equal to the source."""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from nbgrader import api, utils
from sqlalchemy import delete, or_
from sqlalchemy.exc import DBAPIError

from autograder import course
from autograder.authoring.release import Versions
from autograder.classroom.folder import ClassFolder
from autograder.classroom.people import Student
from autograder.errors import UserError


@contextmanager
def open_gradebook(folder: ClassFolder) -> Iterator[api.Gradebook]:
    course.put_our_programs_on_path()
    url, course_id = folder.layout.db_url, folder.layout.course_id or "default_course"
    file = url.partition("sqlite:///")[2]
    try:
        if file:
            url = f"sqlite:///{folder.root / file}"
            _create(folder.root / file, course_id)
        with api.Gradebook(url, course_id) as gradebook:
            yield gradebook
    except DBAPIError as error:
        raise UserError(
            f"The gradebook {file or 'database'} cannot be used: {error.orig}. What it held is "
            "unchanged. Put that right and run the command again; a gradebook from an older "
            "nbgrader needs `nbgrader db upgrade`."
        ) from error


def _create(file: Path, course_id: str) -> None:
    """nbgrader makes a gradebook in many steps, so make it aside and move it in whole."""
    if not file.exists():
        with TemporaryDirectory(dir=file.parent, prefix=".bayes-") as aside:
            api.Gradebook(f"sqlite:///{Path(aside, file.name)}", course_id).close()
            Path(aside, file.name).replace(file)


def enrol(gradebook: api.Gradebook, students: Iterable[Student]) -> None:
    """Give the formgrader and `nbgrader export` the roster's names."""
    known = {row.id: row for row in gradebook.students}
    for student in students:
        row = known.get(student.id) or api.Student(id=student.id)
        for column, value in vars(student).items():
            if value:
                setattr(row, column, value)
        gradebook.db.add(row)
    gradebook.db.commit()


def define_assignment(
    gradebook: api.Gradebook, name: str, versions: dict[Path, Versions]
) -> list[str]:
    """Add, change and remove cells in one transaction. nbgrader refuses to, once work is in."""
    assignment = gradebook.update_or_create_assignment(name)
    known = {notebook.name: notebook for notebook in assignment.notebooks}
    dropped: list[Any] = []
    for path, both in versions.items():
        notebook = known.pop(path.stem, None) or api.Notebook(name=path.stem, assignment=assignment)
        notebook.kernelspec = json.dumps(both.master.metadata.get("kernelspec", {}))
        gradebook.db.add(notebook)
        dropped += _define_cells(gradebook, notebook, both.master.cells)
    for notebook in known.values():
        dropped += _define_cells(gradebook, notebook, [])
    notes = _back_up_marks(gradebook, dropped)
    for cell in dropped:
        for table in (api.Grade, api.Comment):
            gradebook.db.execute(delete(table).where(table.cell_id == cell.id))
        gradebook.db.delete(cell)
    for notebook in known.values():
        submitted = api.SubmittedNotebook
        gradebook.db.execute(delete(submitted).where(submitted.notebook_id == notebook.id))
        gradebook.db.delete(notebook)
    gradebook.db.commit()
    return notes


def _define_cells(gradebook: api.Gradebook, notebook: api.Notebook, cells: list[Any]) -> list[Any]:
    """Returns the rows that the source no longer has."""
    rows = {(type(row), row.name): row for row in [*notebook._base_cells, *notebook.source_cells]}
    for cell in cells:
        for kind, values in _rows_for(cell):
            name = cell.metadata.nbgrader["grade_id"]
            row = rows.pop((kind, name), None) or kind(name=name, notebook=notebook)
            for column, value in values.items():
                setattr(row, column, value)
            gradebook.db.add(row)
    return list(rows.values())


def _rows_for(cell: Any) -> Iterator[tuple[type, dict[str, Any]]]:
    facts = cell.metadata.get("nbgrader", {})
    marked = {"max_score": float(facts.get("points") or 0), "cell_type": cell.cell_type}
    if utils.is_grade(cell):
        yield api.GradeCell, marked
    if utils.is_solution(cell):
        yield api.SolutionCell, {}
    if utils.is_task(cell):
        yield api.TaskCell, marked
    if utils.is_grade(cell) or utils.is_solution(cell) or utils.is_locked(cell):
        text = {"source": cell.source, "checksum": facts.get("checksum")}
        yield api.SourceCell, {"cell_type": cell.cell_type, "locked": utils.is_locked(cell), **text}


def _back_up_marks(gradebook: api.Gradebook, dropped: list[Any]) -> list[str]:
    """Marks by hand go with their cell, so a renamed cell would otherwise lose them for good."""
    by_hand = {
        api.Grade: or_(api.Grade.manual_score.is_not(None), api.Grade.extra_credit.is_not(None)),
        api.Comment: api.Comment.manual_comment.is_not(None),
    }
    marked = {
        f"`{cell.name}`"
        for cell in dropped
        for table, is_marked in by_hand.items()
        if gradebook.db.query(table.id).filter(table.cell_id == cell.id, is_marked).first()
    }
    if not marked:
        return []
    problem = f"The source no longer has {', '.join(sorted(marked))}, which had marks or comments"
    if gradebook.engine.name != "sqlite":
        raise UserError(f"{problem} by hand. Put the cell back, or clear those first.")
    file = Path(gradebook.engine.url.database)
    backup = file.with_stem(f"{file.stem}-{datetime.now():%Y%m%d-%H%M%S}")
    shutil.copyfile(file, backup)
    return [f"{problem} by hand. The gradebook as it was is kept as {backup}."]
