"""What grading one submission found. Kept beside the autograded notebook, to skip it next time."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.grading.results import CheckResult

RESULT_FILE = ".bayes-result.json"
FORMAT = 1


@dataclass(frozen=True)
class Shown:
    """One cell of the feedback page. It never holds a solution or a hidden test."""

    kind: str
    text: str
    grade_id: str = ""
    is_students: bool = False
    error: str = ""


@dataclass(frozen=True)
class NotebookResult:
    name: str
    readable: bool
    checks: list[CheckResult]
    auto_scores: dict[str, float | None]  # For each cell with points; None awaits a person.
    no_response: list[str]
    work: dict[str, str]  # For each cell with points, a digest of the work that it marks.
    shown: list[Shown]
    notes: list[str]
    in_doubt: bool
    doubts: list[str] = field(default_factory=list)  # Why, to tell a new doubt from a seen one.

    @property
    def checks_by_id(self) -> dict[str, CheckResult]:
        return {check.grade_id: check for check in self.checks}

    @property
    def students_cells(self) -> list[str]:
        return [cell.text for cell in self.shown if cell.is_students]

    @property
    def parts(self) -> dict[str, list[str]]:
        """The cells with points, in order, grouped under the answer that they mark."""
        parts: dict[str, list[str]] = {}
        checks = self.checks_by_id
        for name in self.auto_scores:
            parts.setdefault(checks[name].challenge if name in checks else name, []).append(name)
        return parts


@dataclass
class Result:
    inputs: str  # A digest of the submission, the source and the student's variant.
    conditions: str  # And one of all else that could change the result.
    notebooks: list[NotebookResult]
    notes: list[str]
    for_teacher: list[str]  # Notes that the student's page leaves out.
    # Marks by hand whose answer has changed since, by "notebook/cell".
    second_look: dict[str, float] = field(default_factory=dict)
    settled: list[str] = field(default_factory=list)  # Digests of doubts that the teacher let pass.
    page: str = ""  # A digest of the feedback page, and of the marks that it shows.

    def to_bytes(self) -> bytes:
        return json.dumps({"format": FORMAT, **vars(self)}, default=vars).encode()


def read_result(folder: Path) -> Result | None:
    """None if there is none that this version can use; the work is then simply graded again."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        stored = json.loads((folder / RESULT_FILE).read_bytes())
        if stored.pop("format") == FORMAT:
            return Result(**{**stored, "notebooks": list(map(_notebook, stored["notebooks"]))})
    return None


def _notebook(stored: dict[str, Any]) -> NotebookResult:
    checks = [CheckResult(**check) for check in stored["checks"]]
    shown = [Shown(**cell) for cell in stored["shown"]]
    return NotebookResult(**{**stored, "checks": checks, "shown": shown})
