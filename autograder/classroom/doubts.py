"""Checks that may be at fault themselves. Whoever fails one is held for review."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.classroom.assignment import Assignment
from autograder.classroom.folder import ClassFolder
from autograder.classroom.variants import Variants
from autograder.grading.results import CheckResult
from autograder.notebooks.cells import read_cells


@dataclass(frozen=True)
class Doubt:
    notebook: str
    checks: list[str]
    for_student: str
    for_teacher: str


def failed_solutions(failed: Mapping[str, list[CheckResult]]) -> Iterator[Doubt]:
    for notebook, checks in failed.items():
        for check in checks:
            name = check.grade_id
            yield Doubt(
                notebook,
                [name],
                f"`{name}` fails on the instructor's own solution too, so it may be at fault.",
                f"The solution in {notebook}.ipynb fails `{name}`. Students who fail it are held "
                f"for review until you mend the source and grade again.\n{check.hint}",
            )


def changed_since_release(
    folder: ClassFolder, variants: Variants, students: Sequence[str]
) -> Iterator[Doubt]:
    """Mending a check is routine, but a new prompt, stub or data file changes the question."""
    name = variants.assignment.name
    readers = students if variants.draws.each_student else ["."]
    reader = next((each for each in readers if folder.path("release", name, each).is_dir()), None)
    if reader is None:
        return
    assignment, release = variants.assignment_of(reader), folder.path("release", name, reader)
    yield from _changed_questions(assignment, release)
    yield from _changed_data(assignment, release)


def _changed_questions(assignment: Assignment, release: Path) -> Iterator[Doubt]:
    for notebook in assignment.notebooks:
        released = release / notebook.source.path.name
        if not released.is_file():
            continue
        texts = {cell.source.strip() for cell in read_cells(released)}
        for challenge in notebook.source.challenges:
            asked = filter(None, [challenge.prompt_cell, challenge.answer])
            if any(cell.as_released.strip() not in texts for cell in asked):
                yield Doubt(
                    notebook.name,
                    [check.cell.grade_id for check in challenge.checks],
                    f"What `{challenge.id}` asks has changed since it was handed out.",
                    f"The prompt or stub of `{challenge.id}` is not as in {released}. Students who "
                    f"fail it are held for review. {_way_out(assignment)}",
                )


def _changed_data(assignment: Assignment, release: Path) -> Iterator[Doubt]:
    for name, content in assignment.files.items():
        released = release / name
        # A module may hold checks, and the students' own version of a file is not ours to restore.
        is_data = not name.endswith(".py") and name not in assignment.students_own
        if is_data and released.is_file() and released.read_bytes() != content:
            for notebook in (n for n in assignment.notebooks if released.name in n.text):
                yield Doubt(
                    notebook.name,
                    [check.cell.grade_id for check in notebook.source.checks],
                    f"`{name}` has changed since it was handed out.",
                    f"The source's `{name}` is not as in {release}. Students who fail a check in "
                    f"{notebook.name}.ipynb are held for review. {_way_out(assignment)}",
                )


def _way_out(assignment: Assignment) -> str:
    return (
        f"Undo the edit or, if it is fair to them, run `bayes release {assignment.name}`; "
        "then grade again."
    )


def by_check(doubts: Sequence[Doubt]) -> dict[str, str]:
    return {f"{d.notebook}/{check}": d.for_student for d in doubts for check in d.checks}
