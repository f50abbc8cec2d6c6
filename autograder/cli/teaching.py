"""The teacher's commands."""

import os
import sys
from contextlib import redirect_stdout
from pathlib import Path

import click

from autograder.cli import options
from autograder.errors import UserError


def _tell(note: str) -> None:
    from autograder.cli.terminal import printable

    click.echo(printable(note), err=True)


def _say_waiting() -> None:
    _tell("Another `bayes` command is at work in this folder. Waiting for it to finish.")


@click.command()
@click.argument("folder", metavar="DIR", type=options.FOLDER)
@click.argument("chapters", metavar="[CHAPTER]...", nargs=-1)
@click.option("--example", is_flag=True, help="Add a small made-up class to try grading on.")
def init(folder: Path, chapters: tuple[str, ...], example: bool) -> None:
    """Make a class folder, or add chapters to one.

    Name chapters in full or by number; the default is all. Nothing is overwritten.
    """
    from autograder.classroom.init import init as make

    added = make(folder, chapters, example)
    click.echo(f"Added to {folder / 'source'}: {', '.join(added) or 'nothing new'}.")
    click.echo(f"Next: bayes release --course {folder}")


@click.command()
@click.argument("assignments", metavar="[ASSIGNMENT]...", nargs=-1)
@options.course
@click.option("--seed", help="Draw this term's own numbers. Any word will do.")
@options.roster
@click.option("--shared", is_flag=True, help="One edition for everyone, despite a roster.")
@click.option("--public", is_flag=True, help="The numbers that the public book has.")
def release(
    assignments: tuple[str, ...],
    course: Path,
    seed: str | None,
    roster: Path | None,
    shared: bool,
    public: bool,
) -> None:
    """Make the students' notebooks from the source.

    With --roster each student gets their own variant. These choices are remembered.
    """
    from autograder.classroom.drawing import Edition
    from autograder.classroom.folder import open_folder
    from autograder.classroom.release import release as write
    from autograder.classroom.roster import class_roster

    if public and (seed is not None or shared):
        raise UserError("--public has numbers of its own. Leave out --seed and --shared.")
    folder = open_folder(course)
    names = folder.assignments(assignments)
    edition = Edition(seed, False if shared else True if roster else None, public)
    with folder.locked(_say_waiting):
        students = [student.id for student in class_roster(folder.root, roster)]
        for name in names:
            released = write(folder, name, edition, students)
            click.echo(f"Released {released.place}")
            for note in released.notes:
                _tell(note)


@click.command()
@click.argument("assignment")
@options.course
@options.jobs
@options.as_json
@click.option("--force", is_flag=True, help="Run work again even if nothing has changed.")
@click.option("--no-sandbox", is_flag=True, help="Run unconfined. Only for work that you trust.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
def grade(
    assignment: str,
    course: Path,
    jobs: int,
    as_json: bool,
    force: bool,
    no_sandbox: bool,
    scheduler: str | None,
) -> None:
    """Grade the work in submitted/, and write feedback."""
    from autograder.classroom import executors
    from autograder.classroom.folder import open_folder
    from autograder.classroom.grade import Options, grade_class
    from autograder.cli import standings, terminal

    notes: list[str] = []

    def tell(note: str) -> None:
        notes.append(note)
        _tell(note)

    # The course's own configuration and plugins may print, and --json promises one document.
    with standings.Summary(as_json) as summary:
        with redirect_stdout(sys.stderr):
            folder = open_folder(course)
            (name,) = folder.assignments([assignment])
            if not (students := folder.students(name)):
                place = folder.path("submitted", name, "STUDENT")
                raise UserError(f"Nothing is handed in. Put each student's notebook in {place}.")
            try:
                with (
                    folder.locked(_say_waiting),
                    executors.cluster(scheduler) if scheduler else executors.local(jobs) as pool,
                    terminal.progress() as bar,
                ):
                    settings = Options(*pool, confined=not no_sandbox, force=force)
                    filed = grade_class(folder, name, students, settings, tell)
                    for standing, was_run in bar.track(filed, len(students), description=name):
                        summary.add(standing, was_run)
            except KeyboardInterrupt:
                _tell("Stopped. What was graded is kept; run the same command to carry on.")
                os._exit(130)  # Without waiting for running cells, whose processes end with ours.
        summary.print(name, notes, folder.path("feedback", name, "STUDENT"))
