"""Grade a class: run what has changed, and file every result."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from dataclasses import dataclass, replace

from autograder.classroom.assignment import conditions_digest
from autograder.classroom.doubts import by_check, changed_since_release, failed_solutions
from autograder.classroom.filing import Clerk, Dossier
from autograder.classroom.folder import ClassFolder
from autograder.classroom.gradebook import define_assignment, enrol, open_gradebook
from autograder.classroom.marking import Marked, failed_by_solution, mark
from autograder.classroom.marks import Recorder
from autograder.classroom.release import for_the_class
from autograder.classroom.roster import class_roster
from autograder.classroom.sources import read_variants, read_versions, require_python
from autograder.classroom.standing import Standing
from autograder.errors import UserError
from autograder.execution.warm import CannotConfine
from autograder.grading.results import CheckResult


@dataclass(frozen=True)
class Options:
    executor: Executor
    width: int  # How many submissions it runs at once.
    confined: bool = True
    force: bool = False
    reviewed: tuple[str, ...] = ()


def grade_class(
    folder: ClassFolder,
    name: str,
    students: list[str],
    options: Options,
    tell: Callable[[str], None],
) -> Iterator[tuple[Standing, bool]]:
    """Yield each student's standing as it is filed, and whether their work had to be run."""
    if strangers := set(options.reviewed) - set(students):
        raise UserError(f"No one with the id {min(strangers)} has handed in {name}. Check the id.")
    require_python(folder, name)
    versions = read_versions(folder, name)
    variants = read_variants(folder, name, versions, options.confined)
    solution = options.executor.submit(failed_by_solution, variants.assignment_of(students[0]))
    with open_gradebook(folder) as gradebook:
        doubts = [
            *changed_since_release(folder, variants, students),
            *failed_solutions(_awaited(solution)),
        ]
        for doubt in doubts:
            tell(doubt.for_teacher)
        variants = replace(
            variants, assignment=replace(variants.assignment, doubted=by_check(doubts))
        )
        for note in define_assignment(gradebook, name, for_the_class(versions, variants.draws)):
            tell(note)
        enrol(gradebook, class_roster(folder.root).students)
        clerk = Clerk(folder, variants, Recorder(gradebook, name, folder.config), options.reviewed)
        yield from _grade_each(clerk, students, options)


def _awaited(solution: Future[dict[str, list[CheckResult]]]) -> dict[str, list[CheckResult]]:
    try:
        return solution.result()
    except CannotConfine as cause:
        raise UserError(
            f"Students' code cannot be confined here ({cause}), so nothing was graded. Grade on "
            "Linux, in WSL or with the Dockerfile, as docs/sandbox.md describes. For work that "
            "you trust, add --no-sandbox."
        ) from cause


def _grade_each(
    clerk: Clerk, students: list[str], options: Options
) -> Iterator[tuple[Standing, bool]]:
    assignment = clerk.assignment
    conditions = conditions_digest(assignment)
    running: dict[Future[Marked], Dossier] = {}

    def finish_some() -> Iterator[tuple[Standing, bool]]:
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            yield clerk.file_new(running.pop(future), conditions, future.result()).standing, True

    for student in students:
        dossier = clerk.look_up(student)
        submission, before = dossier.submission, dossier.before
        autograded = clerk.folder.path("autograded", assignment.name, student)
        if (
            before
            and (before.inputs, before.conditions) == (dossier.inputs, conditions)
            and all((autograded / each.source.path.name).exists() for each in assignment.notebooks)
            and not options.force
        ):
            yield clerk.file_again(submission, before).standing, False
            continue
        theirs = clerk.variants.assignment_of(student)
        running[options.executor.submit(mark, theirs, submission.files)] = dossier
        # Enough waiting to keep every core busy, and so few that memory stays flat.
        if len(running) > 2 * options.width:
            yield from finish_some()
    while running:
        yield from finish_some()
