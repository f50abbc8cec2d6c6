"""Grade a class: run what has changed, and file every result."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from dataclasses import dataclass, replace

from autograder.classroom.assignment import Assignment, digest
from autograder.classroom.filing import Clerk
from autograder.classroom.folder import ClassFolder
from autograder.classroom.gradebook import define_assignment, open_gradebook
from autograder.classroom.marking import Marked, failed_by_solution, mark
from autograder.classroom.marks import Recorder
from autograder.classroom.results import Result, read_result
from autograder.classroom.sources import fingerprint, read_assignment, read_versions
from autograder.classroom.standing import Standing
from autograder.classroom.submissions import Submission, read_submission
from autograder.errors import UserError
from autograder.execution.warm import CannotConfine
from autograder.grading.results import CheckResult


@dataclass(frozen=True)
class Options:
    executor: Executor
    width: int  # How many submissions it runs at once.
    confined: bool = True
    force: bool = False


def grade_class(
    folder: ClassFolder,
    name: str,
    students: list[str],
    options: Options,
    tell: Callable[[str], None],
) -> Iterator[tuple[Standing, bool]]:
    """Yield each student's standing as it is filed, and whether their work had to be run."""
    versions = read_versions(folder, name)
    assignment = read_assignment(folder, name, versions, options.confined)
    solution = options.executor.submit(failed_by_solution, assignment)
    with open_gradebook(folder) as gradebook:
        assignment = _with_faults(assignment, solution, tell)
        for note in define_assignment(gradebook, name, versions):
            tell(note)
        clerk = Clerk(folder, assignment, Recorder(gradebook, name, folder.config))
        yield from _grade_each(clerk, students, options)


def _with_faults(
    assignment: Assignment,
    solution: Future[dict[str, list[CheckResult]]],
    tell: Callable[[str], None],
) -> Assignment:
    try:
        failed = solution.result()
    except CannotConfine as cause:
        raise UserError(
            f"Students' code cannot be confined here ({cause}), so nothing was graded. Grade on "
            "Linux, in WSL or with the Dockerfile, as docs/sandbox.md describes. For work that "
            "you trust, add --no-sandbox."
        ) from cause
    for notebook, checks in failed.items():
        for check in checks:
            tell(
                f"The solution in {notebook}.ipynb fails `{check.grade_id}`. Students who fail it "
                f"are held for review until you mend the source and grade again.\n{check.hint}"
            )
    faulty = {name: tuple(check.grade_id for check in checks) for name, checks in failed.items()}
    return replace(assignment, faulty=faulty)


def _grade_each(
    clerk: Clerk, students: list[str], options: Options
) -> Iterator[tuple[Standing, bool]]:
    folder, assignment = clerk.folder, clerk.assignment
    source_print = fingerprint(assignment)
    running: dict[Future[Marked], tuple[Submission, str, Result | None]] = {}

    def finish_some() -> Iterator[tuple[Standing, bool]]:
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            submission, both, before = running.pop(future)
            yield clerk.file_new(submission, both, future.result(), before), True

    for student in students:
        handed_in = folder.path("submitted", assignment.name, student)
        submission = read_submission(student, handed_in, folder.submitted, folder.layout.ignore)
        both = digest([source_print, submission.fingerprint])
        autograded = folder.path("autograded", assignment.name, student)
        before = read_result(autograded)
        is_whole = all((autograded / n.source.path.name).exists() for n in assignment.notebooks)
        if before and before.fingerprint == both and is_whole and not options.force:
            yield clerk.file_again(submission, before), False
            continue
        future = options.executor.submit(mark, assignment, submission.files)
        running[future] = submission, both, before
        # Enough waiting to keep every core busy, and so few that memory stays flat.
        if len(running) > 2 * options.width:
            yield from finish_some()
    while running:
        yield from finish_some()
