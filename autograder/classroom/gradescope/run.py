"""Grade the one submission in a Gradescope container, and write its results.json."""

import json
import os
import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.classroom.assignment import Assignment, Notebook
from autograder.classroom.marking import Marked, mark
from autograder.classroom.submissions import read_submission
from autograder.classroom.variants import Variants
from autograder.errors import UserError
from autograder.execution.pool import close_idle
from autograder.execution.records import Limits
from autograder.execution.spawned import OtherUser
from autograder.execution.warm import CannotConfine, Setup
from autograder.notebooks.cells import Cell
from autograder.notebooks.draws import read_draws
from autograder.notebooks.source import source_of

# Gradescope's default container has 768 MB and ten minutes, and scores 0 if either runs out.
MEMORY_BYTES = 400 * 2**20
SECONDS_AFTER_TIMEOUT = 3
UNUSED_UID = 61_234


def main(root: Path) -> None:
    began = time.monotonic()
    try:
        results = _grade(root)
    except UserError as error:
        results = {"score": 0, "output": f"{error} Please tell your teacher."}
    finally:
        close_idle()
    results |= {"output_format": "text", "execution_time": round(time.monotonic() - began)}
    (root / "results" / "results.json").write_text(json.dumps(results))


def _grade(root: Path) -> dict[str, Any]:
    description = json.loads((root / "source" / "assignment.json").read_bytes())
    variants = Variants(_assignment(description, root), read_draws(root / "source" / "draws.json"))
    student = _student(description["students"], root) if variants.draws.each_student else ""
    assignment = variants.assignment_of(student)
    submission = read_submission(student, root / "submission", root, [])
    try:
        marked = mark(assignment, submission.files)
    except CannotConfine as cause:
        if os.geteuid() != 0:
            raise UserError(f"The code cannot be confined ({cause}), and was not run.") from cause
        print(f"No namespaces here ({cause}), so the code ran as another user.")
        marked = mark(replace(assignment, setup=OtherUser(UNUSED_UID)), submission.files)
    notes = [
        *submission.doubts,
        *marked.notes,
        *(n for each in marked.notebooks for n in each.notes),
    ]
    mismatch = variants.mismatch(student, marked.cases_held)
    if mismatch:
        notes.append(mismatch.for_student)
        print(mismatch.for_teacher)  # Only teachers see what is printed.
    tests = _tests(assignment, marked)
    in_doubt = bool(mismatch or submission.doubts) or any(n.in_doubt for n in marked.notebooks)
    return {
        "score": sum(test["score"] for test in tests),
        "output": "\n".join([*notes, *["Your teacher should look at this one."] * in_doubt]),
        "stdout_visibility": "hidden",
        "extra_data": {"needs_review": in_doubt},
        "tests": tests,
    }


def _assignment(description: dict[str, Any], root: Path) -> Assignment:
    notebooks = tuple(
        Notebook(source_of(Path(n["file"]), [Cell(**cell) for cell in n["cells"]]), n["metadata"])
        for n in description["notebooks"]
    )
    stored = description["setup"]
    limits = Limits(**stored["limits"])
    memory = min(limits.memory_bytes, MEMORY_BYTES)
    limits = replace(limits, memory_bytes=memory, seconds_after_timeout=SECONDS_AFTER_TIMEOUT)
    setup = Setup(**{**stored, "limits": limits, "hidden": (str(root),)})
    folder = root / "source" / "files"
    files = {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
    }
    own = tuple(description["students_own"])
    return Assignment(description["name"], notebooks, files, own, limits, setup, {})


def _student(students: list[list[str]], root: Path) -> str:
    users = json.loads((root / "submission_metadata.json").read_bytes()).get("users", [])
    claimed = {
        str(user.get(key) or "").casefold() for user in users for key in ("email", "sid")
    } - {""}
    found = [
        own_id for own_id, email in students if claimed & {own_id.casefold(), email.casefold()}
    ]
    if len(found) != 1:
        raise UserError(
            "Your email address matches no one variant on the roster, so nothing was graded."
        )
    return found[0]


def _tests(assignment: Assignment, marked: Marked) -> list[dict[str, Any]]:
    tests = []
    for notebook, result in zip(assignment.notebooks, marked.notebooks, strict=True):
        cells = {check.cell.grade_id: check.cell for check in notebook.source.checks}
        for check in result.checks:
            # Students can hand in again, and a hidden check's message may state the right answer.
            is_open = cells[check.grade_id].as_released == cells[check.grade_id].source
            tests.append(
                {
                    "name": f"{check.challenge}: {check.claim or check.name}",
                    "score": check.points,
                    "max_score": check.max_points,
                    "status": "passed" if check.passed else "failed",
                    "output": check.hint,
                    "visibility": "visible" if is_open else "after_published",
                    "tags": [check.tier],
                }
            )
    return tests


if __name__ == "__main__":
    main(Path(sys.argv[1]))
