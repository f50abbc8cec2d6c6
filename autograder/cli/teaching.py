"""The teacher's commands for setting work."""

from pathlib import Path

import click

from autograder.cli import options
from autograder.cli.messages import say_waiting, tell
from autograder.course import ROOT
from autograder.errors import UserError
lazy from autograder.classroom.drawing import Edition
lazy from autograder.classroom.edit import Changes
lazy from autograder.classroom.edit import edit as apply
lazy from autograder.classroom.files import write_whole
lazy from autograder.classroom.folder import open_folder
lazy from autograder.classroom.init import init as make
lazy from autograder.classroom.rehearsal import made_up_download
lazy from autograder.classroom.release import release as write
lazy from autograder.classroom.roster import class_roster


@click.command()
@click.argument("folder", metavar="DIR", type=options.FOLDER)
@click.argument("chapters", metavar="[CHAPTER]...", nargs=-1)
@click.option("--example", is_flag=True, help="Add a small made-up class to try grading on.")
def init(folder: Path, chapters: tuple[str, ...], example: bool) -> None:
    """Make a class folder, or add chapters to one.

    Name chapters in full or by number; the default is all. Nothing is overwritten.
    """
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
    if public and (seed is not None or shared):
        raise UserError("--public has numbers of its own. Leave out --seed and --shared.")
    folder = open_folder(course)
    names = folder.assignments(assignments)
    edition = Edition(seed, False if shared else True if roster else None, public)
    if folder.root == ROOT and (seed is not None or roster):
        tell(
            "This is the course itself, whose editions/ is published, keys and all. "
            "For a class, use a folder from `bayes init`. To go back here, release with --public."
        )
    with folder.locked(say_waiting):
        known = class_roster(folder.root, roster, names[0] if len(names) == 1 else None)
        students = [student.id for student in known.students]
        for name in names:
            released = write(folder, name, edition, students)
            click.echo(f"Released {released.place}")
            for note in released.notes:
                tell(note)


@click.command()
@click.argument("assignment")
@options.course
@click.option("--keep", multiple=True, metavar="ID", help="Drop every challenge but those kept.")
@click.option("--drop", multiple=True, metavar="ID", help="Take this challenge out.")
@click.option(
    "--points",
    multiple=True,
    nargs=2,
    type=(str, click.FloatRange(0, 10_000)),
    metavar="ID N",
    help="Make it worth N.",
)
@click.option("--add", multiple=True, metavar="ID", help="Add a function challenge to rewrite.")
@click.option("--add-applied", multiple=True, metavar="ID", help="Add one drawn from a seed.")
@click.option("--add-written", multiple=True, metavar="ID", help="Add a question to mark by hand.")
def edit(
    assignment: str,
    course: Path,
    keep: tuple[str, ...],
    drop: tuple[str, ...],
    points: tuple[tuple[str, float], ...],
    add: tuple[str, ...],
    add_applied: tuple[str, ...],
    add_written: tuple[str, ...],
) -> None:
    """List, choose, reweight or add challenges.

    Adding to an assignment that does not exist starts a chapter of your own. The notebook as it
    was is kept in backups/.
    """
    folder = open_folder(course)
    new = dict.fromkeys(add, "function") | dict.fromkeys(add_applied, "applied")
    new |= dict.fromkeys(add_written, "written")
    with folder.locked(say_waiting):
        name, challenges = apply(folder, assignment, Changes(keep, drop, dict(points), new))
    for challenge in challenges:
        click.echo(f"{challenge.points:6g}  {challenge.id}: {challenge.title}")
    click.echo(f"{sum(each.points for each in challenges):6g}  in all")
    if new:
        click.echo(
            f"Rewrite the new cells in {folder.path('source', name)}, then: bayes audit {name}"
        )


@click.command()
@click.argument("assignment")
@options.course
@click.option("--out", required=True, type=options.FILE)
def rehearse(assignment: str, course: Path, out: Path) -> None:
    """Make up a Canvas download for the example class."""
    folder = open_folder(course)
    (name,) = folder.assignments([assignment])
    write_whole(out, made_up_download(folder, name, class_roster(folder.root)))
    click.echo(f"Wrote {out}")
