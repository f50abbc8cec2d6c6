"""Enter a result in the gradebook, keeping whatever a person has entered there.

This works on nbgrader's tables directly: its methods commit once for each cell, which would take
longer than the grading, and could be interrupted halfway through a student.
"""

import logging
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import Connection, select
from traitlets.config import Config

from autograder.classroom.results import NotebookResult, Result


@dataclass(frozen=True)
class CellMark:
    score: float
    max_score: float
    by_hand: bool
    waiting: bool


@dataclass
class NotebookMarks:
    cells: dict[str, CellMark] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    penalty: float = 0
    flagged: bool = False

    @property
    def score(self) -> float:
        return sum(cell.score for cell in self.cells.values())

    def total(self, names: Collection[str]) -> tuple[float, float]:
        """What these cells earned, and the most that they could."""
        cells = [self.cells[name] for name in names]
        return sum(cell.score for cell in cells), sum(cell.max_score for cell in cells)


@dataclass(frozen=True)
class Marks:
    """A submission as the gradebook now has it."""

    notebooks: dict[str, NotebookMarks]
    seconds_late: float

    @property
    def penalty(self) -> float:
        return sum(notebook.penalty for notebook in self.notebooks.values())

    @property
    def score(self) -> float:
        return max(0, sum(notebook.score for notebook in self.notebooks.values()) - self.penalty)


@dataclass(frozen=True)
class Entry:
    student: str
    timestamp: datetime | None
    result: Result
    changed: Collection[str]  # "notebook/cell", where the work differs from that graded before.
    flags: dict[str, bool]  # Notebooks whose flag in the formgrader is to be set or cleared.
    reviewed: bool = False  # The teacher has looked: flags are cleared, and marks by hand stand.


class Recorder:
    def __init__(self, gradebook: api.Gradebook, name: str, config: Config) -> None:
        assignment = gradebook.find_assignment(name)
        self.engine, self.id, self.due = gradebook.engine, assignment.id, assignment.duedate
        self.notebooks, self.graded, self.commented = {}, {}, {}
        for notebook in assignment.notebooks:
            self.notebooks[notebook.name] = notebook.id
            graded = notebook.grade_cells + notebook.task_cells
            self.graded[notebook.name] = {cell.id: (cell.name, cell.max_score) for cell in graded}
            commented = notebook.solution_cells + notebook.task_cells
            self.commented[notebook.name] = {cell.id: cell.name for cell in commented}
        gradebook.db.commit()
        self.penalties = AssignLatePenalties(config=config, log=logging.Logger("quiet", 100))
        self.penalties.init_plugin()

    def flags(self, student: str) -> dict[str, bool]:
        """Whether each of their notebooks is flagged, of those that have been entered."""
        notebooks, submissions = api.SubmittedNotebook.__table__, api.SubmittedAssignment.__table__
        query = (
            select(notebooks.c.notebook_id, notebooks.c.flagged)
            .join(submissions)
            .where(submissions.c.assignment_id == self.id, submissions.c.student_id == student)
            .where(notebooks.c.notebook_id.in_(self.notebooks.values()))
        )
        with self.engine.connect() as connection:
            found = {key: bool(flagged) for key, flagged in connection.execute(query)}
        return {name: found[key] for name, key in self.notebooks.items() if key in found}

    def record(self, entry: Entry) -> Marks:
        """One transaction. It also brings `entry.result.second_look` up to date."""
        with self.engine.begin() as connection:
            students = api.Student.__table__
            if not connection.scalar(select(students.c.id).where(students.c.id == entry.student)):
                connection.execute(students.insert(), {"id": entry.student})
            submission = _row(
                connection, api.SubmittedAssignment, assignment_id=self.id, student_id=entry.student
            )
            # With no timestamp.txt, a time entered by hand stands.
            timestamp = entry.timestamp or submission.get("timestamp")
            _update(connection, api.SubmittedAssignment, submission, timestamp=timestamp)
            late = 0.0
            if timestamp and self.due:
                due = (
                    self.due + submission["extension"] if submission.get("extension") else self.due
                )
                late = max(0, (timestamp - due).total_seconds())
            notebooks = {
                result.name: self._notebook(connection, entry, result, submission["id"], late)
                for result in entry.result.notebooks
            }
        return Marks(notebooks, late)

    def _notebook(
        self,
        connection: Connection,
        entry: Entry,
        result: NotebookResult,
        submission: str,
        late: float,
    ) -> NotebookMarks:
        keys = {"notebook_id": self.notebooks[result.name], "assignment_id": submission}
        row = _row(connection, api.SubmittedNotebook, **keys)
        flagged = entry.flags.get(result.name, bool(row.get("flagged", result.in_doubt)))
        marks = NotebookMarks(flagged=flagged and not entry.reviewed)
        marks.cells = self._grades(connection, entry, result, row["id"])
        marks.comments = self._comments(connection, result, row["id"])
        penalty = None
        if late:
            penalty = self.penalties.plugin_inst.late_submission_penalty(
                entry.student, marks.score, late
            )
        if penalty is not None:
            penalty = marks.penalty = max(0, min(penalty, marks.score))
        values = {"flagged": marks.flagged, "late_submission_penalty": penalty}
        _update(connection, api.SubmittedNotebook, row, **values)
        return marks

    def _grades(
        self, connection: Connection, entry: Entry, result: NotebookResult, notebook: str
    ) -> dict[str, CellMark]:
        cells, second_look = self.graded[result.name], entry.result.second_look
        rows, new, marks = _cell_rows(connection, api.Grade, notebook, cells), [], {}
        for cell_id, (name, most) in cells.items():
            row, key = rows.get(cell_id, {}), f"{result.name}/{name}"
            auto, manual = result.auto_scores[name], row.get("manual_score")
            if entry.reviewed:
                second_look.pop(key, None)
            elif manual is not None and key in entry.changed:
                second_look[key] = manual
            elif key in second_look and not (
                row.get("needs_manual_grade") and manual == second_look[key]
            ):
                del second_look[key]  # The teacher has resolved it, or marked it again.
            waiting = key in second_look or (auto is None and manual is None)
            values = {"auto_score": auto, "needs_manual_grade": waiting}
            if row:
                _update(connection, api.Grade, row, **values)
            else:
                new.append({"cell_id": cell_id, "notebook_id": notebook, **values})
            score = (auto or 0 if manual is None else manual) + (row.get("extra_credit") or 0)
            marks[name] = CellMark(score, most, manual is not None, waiting)
        if new:
            connection.execute(api.Grade.__table__.insert(), new)
        return marks

    def _comments(
        self, connection: Connection, result: NotebookResult, notebook: str
    ) -> dict[str, str]:
        cells = self.commented[result.name]
        rows, new, comments = _cell_rows(connection, api.Comment, notebook, cells), [], {}
        for cell_id, name in cells.items():
            auto = "No response." if name in result.no_response else None
            if row := rows.get(cell_id, {}):
                _update(connection, api.Comment, row, auto_comment=auto)
            else:
                new.append({"cell_id": cell_id, "notebook_id": notebook, "auto_comment": auto})
            if comment := row.get("manual_comment"):
                comments[name] = comment
        if new:
            connection.execute(api.Comment.__table__.insert(), new)
        return comments


def _row(connection: Connection, kind: Any, **keys: str) -> dict[str, Any]:
    """The row with these keys, added if need be."""
    table = kind.__table__
    if found := connection.execute(select(table).filter_by(**keys)).mappings().first():
        return dict(found)
    row = {"id": api.new_uuid(), **keys}
    connection.execute(table.insert(), row)
    return row


def _cell_rows(
    connection: Connection, kind: Any, notebook: str, cells: Collection[str]
) -> dict[str, dict[str, Any]]:
    table = kind.__table__
    # The only index starts with the cell. Without naming the cells, this would read every row.
    query = select(table).where(table.c.cell_id.in_(list(cells)), table.c.notebook_id == notebook)
    return {row["cell_id"]: dict(row) for row in connection.execute(query).mappings()}


def _update(connection: Connection, kind: Any, row: dict[str, Any], **values: Any) -> None:
    if any(row.get(column) != value for column, value in values.items()):
        table = kind.__table__
        connection.execute(table.update().where(table.c.id == row["id"]), values)
