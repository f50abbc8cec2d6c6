"""Where a student stands: the result of running their work, with the gradebook's marks."""

from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any, Literal

from autograder.classroom.marks import Marks
from autograder.classroom.results import Result
from autograder.grading.results import CheckResult, tidy

Status = Literal["graded", "needs_review", "unreadable"]


@dataclass(frozen=True)
class Standing:
    student: str
    status: Status
    score: float
    max_score: float
    notes: list[str]
    checks: list[CheckResult]

    def as_json(self) -> dict[str, Any]:
        return {**vars(self), "checks": [check.as_json() for check in self.checks]}


def standing_of(student: str, result: Result, marks: Marks) -> Standing:
    notes, checks, most, review = result.notes + result.for_teacher, [], 0.0, False
    for notebook in result.notebooks:
        entered = marks.notebooks[notebook.name]
        waiting = [name for name, cell in entered.cells.items() if cell.waiting]
        own = notebook.notes + [
            f"`{name}` has changed since it was marked by hand, and needs another look."
            if entered.cells[name].by_hand
            else f"`{name}` awaits marking by hand."
            for name in waiting
        ]
        notes += [f"{notebook.name}: {note}" for note in own] if len(result.notebooks) > 1 else own
        checks += [replace(c, points=entered.cells[c.grade_id].score) for c in notebook.checks]
        most += sum(cell.max_score for cell in entered.cells.values())
        # Clearing the flag in the formgrader is how a teacher says that they have looked.
        review |= bool(waiting) or (notebook.in_doubt and entered.flagged)
    if marks.seconds_late:
        late = timedelta(seconds=round(marks.seconds_late))
        notes.append(f"Late by {late}, with a penalty of {marks.penalty:g}.")
    status: Status = "needs_review" if review else "graded"
    if not any(notebook.readable for notebook in result.notebooks) and not marks.score:
        status = "unreadable"
    return Standing(student, status, tidy(marks.score), tidy(most), notes, checks)
