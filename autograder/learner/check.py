"""Check a learner's own notebook or .py file against the course's checks."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from autograder import course
from autograder.errors import UserError
from autograder.execution.records import Limits
from autograder.execution.runner import Files
from autograder.execution.session import run_all
from autograder.execution.spawned import SpawnedRunner
from autograder.grading.explain import explain
from autograder.grading.grade import Outcomes, grade
from autograder.grading.plan import cells_to_run
from autograder.grading.results import CheckResult, tidy
from autograder.learner.classwork import (
    chapter_of,
    files_named,
    only_visible,
    teacher_checks,
    teachers_own,
)
from autograder.notebooks.cells import read_cells
from autograder.notebooks.draws import read_public
from autograder.notebooks.editions import case_held
from autograder.notebooks.merge import Slot, around, merge
from autograder.notebooks.script import read_script
from autograder.notebooks.source import Challenge, Source


@dataclass(frozen=True)
class Report:
    file: str
    challenges: list[Challenge]
    checks: list[CheckResult]
    notes: list[str]
    is_partial: bool = False  # Some challenges could not be checked yet.

    @property
    def score(self) -> float:
        return tidy(sum(check.points for check in self.checks))

    @property
    def max_score(self) -> float:
        return tidy(sum(check.max_points for check in self.checks))

    def as_json(self) -> dict[str, Any]:
        return {
            "file": self.file,
            "score": self.score,
            "max_score": self.max_score,
            "checks": [check.as_json() for check in self.checks],
            "notes": self.notes,
        }


def read_course(solutions: Path) -> list[Source]:
    folders = course.assignments_in(solutions)
    return [read_public(path) for folder in folders for path in course.notebooks_in(folder)]


@dataclass(frozen=True)
class _Run:
    source: Source  # Cut down to the challenges that are to be checked.
    slots: list[Slot]
    files: Files
    notes: list[str] = field(default_factory=list)


def check_file(path: Path, sources: list[Source], seconds: float) -> Report:
    suffix = path.suffix.lower()
    if suffix not in (".ipynb", ".py"):
        raise UserError(f"{path} is neither a notebook (.ipynb) nor a Python file (.py).")
    is_script = suffix == ".py"
    runs = list(_script_runs(path, sources) if is_script else _notebook_runs(path, sources))
    if not (challenges := [each for run in runs for each in run.source.challenges]):
        raise _no_challenge(path, sources)
    limits = Limits(seconds=seconds, seconds_after_timeout=seconds / 5)
    runner = SpawnedRunner(import_from=[path.parent])
    checks, notes = [], []
    for run in runs:
        # A script was written without sight of the checks, whose variables could replace its own.
        cells = cells_to_run(run.source, run.slots, isolate_checks=is_script)
        with runner.folder(run.files) as start:
            outcomes = run_all(start, cells, limits)
        checks += grade(run.source, run.slots, outcomes, limits).checks
        notes += run.notes + _stray_errors(run.slots, outcomes, limits)
    hints = {check.hint for check in checks}
    return Report(
        str(path), challenges, checks, [n for n in dict.fromkeys(notes) if n not in hints]
    )


def _notebook_runs(path: Path, sources: list[Source]) -> Iterator[_Run]:
    cells = read_cells(path)
    if ours := chapter_of(cells, sources):
        # A class's own variant is not ours to judge, and our messages would give its key away.
        public = [
            each
            for each in ours.challenges
            if not each.draw or case_held(each, cells) in (None, case_held(each, [each.draw]))
        ]
        notes = teacher_checks([each for each in ours.challenges if each not in public])
        files = course.supporting_files(ours.path.parent)
        yield _Run(ours.only(public), merge(ours, cells).slots, files, notes)
    if (own := teachers_own(path, cells, ours)).challenges:
        yield _Run(
            own, merge(own, cells).slots, files_named(path, cells), only_visible(own.challenges)
        )


def _script_runs(path: Path, sources: list[Source]) -> Iterator[_Run]:
    cells = read_script(path)
    defined = {name for cell in cells for name in cell.defines}
    for source in sources:
        if chosen := [each for each in source.challenges if each.names & defined]:
            files = course.supporting_files(source.path.parent)
            yield _Run(source.only(chosen), around(source, cells, chosen), files)


def _no_challenge(path: Path, sources: list[Source]) -> UserError:
    known = [each.id for source in sources for each in source.challenges]
    cells = read_script(path) if path.suffix.lower() == ".py" else read_cells(path)
    defined = sorted({name for cell in cells for name in cell.defines})[:200]
    near = [match for name in defined for match in get_close_matches(name, known, 1, 0.8)]
    return UserError(
        f"{path} defines none of the course's challenges. Give each answer the name that its "
        f"challenge asks for, such as `{[*near, *known, 'its stub'][0]}`."
    )


def _stray_errors(slots: list[Slot], outcomes: Outcomes, limits: Limits) -> list[str]:
    """Errors in the learner's cells themselves. They cost nothing, but may explain a failure."""
    return [
        explain(outcome, slots, limits)
        for at, outcome in outcomes.items()
        if slots[at].is_students and not slots[at].cell.is_check and outcome.ending != "finished"
        if not (outcome.failure and outcome.failure.kind == "NotImplementedError")
    ]
