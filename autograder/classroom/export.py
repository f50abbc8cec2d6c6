"""Hand grades back: as a table, as an LMS's upload, or as the feedback pages."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from autograder.classroom.filing import Filed
from autograder.classroom.people import Student
from autograder.classroom.roster import Roster
from autograder.classroom.standing import Status
from autograder.classroom.tables import csv_bytes
from autograder.grading.results import tidy


@dataclass(frozen=True)
class Line:
    student: str
    status: Status
    score: float | None  # None if it is not to go out.
    max_score: float
    penalty: float
    parts: dict[str, float]
    page: Path


def lines_of(graded: Iterable[Filed], accept: bool) -> list[Line]:
    lines = []
    for filed in graded:
        standing = filed.standing
        goes_out = standing.status == "graded" or (accept and standing.status == "needs_review")
        parts = {part.name: tidy(part.score) for part in filed.parts}
        score = standing.score if goes_out else None
        about = standing.max_score, tidy(filed.marks.penalty), parts, filed.page
        lines.append(Line(standing.student, standing.status, score, *about))
    return lines


def left_out(lines: list[Line]) -> Iterator[str]:
    for status, why in [
        ("needs_review", "Held back until reviewed, or until you add --accept"),
        ("unreadable", "Left empty, since nothing could be read"),
    ]:
        if held := [line.student for line in lines if line.status == status and line.score is None]:
            yield f"{why}: {', '.join(held)}."


def score_table(lines: list[Line], roster: Roster) -> bytes:
    parts = list(dict.fromkeys(part for line in lines for part in line.parts))
    by_student = {line.student: line for line in lines}
    people = {name: Student(name) for name in by_student} | {s.id: s for s in roster.students}
    rows: list[list[object]] = [
        ["id", "first_name", "last_name", "status", "score", "max_score", "late_penalty", *parts]
    ]
    for _, person in sorted(people.items()):
        if (line := by_student.get(person.id)) is None and person.is_dummy:
            continue
        row: list[object] = [person.id, person.first_name, person.last_name]
        row += [line.status if line else "not_handed_in"]
        if line and line.score is not None:
            row += [
                line.score,
                line.max_score,
                line.penalty,
                *(line.parts.get(p, 0) for p in parts),
            ]
        else:
            row += ["", lines[0].max_score, "", *[""] * len(parts)]
        rows.append(row)
    return csv_bytes(rows)


def feedback_zip(assignment: str, lines: list[Line]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for line in lines:
            if line.score is not None or line.status == "unreadable":
                archive.write(line.page, f"{line.student}/{assignment}.html")
    return content.getvalue()
