"""The teacher's commands for work that has been handed in."""

import os
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Literal, get_args

import click

from autograder.cli import options
from autograder.cli.messages import say_waiting, tell
from autograder.errors import UserError
lazy from autograder.classroom import executors
lazy from autograder.classroom import export as exporting
lazy from autograder.classroom.files import write_whole
lazy from autograder.classroom.folder import open_folder
lazy from autograder.classroom.grade import Options, grade_class
lazy from autograder.classroom.graded import each_graded
lazy from autograder.classroom.gradescope.bundle import bundle
lazy from autograder.classroom.intake import take_in
lazy from autograder.classroom.report.page import report_page
lazy from autograder.classroom.roster import class_roster
lazy from autograder.classroom.sources import read_variants, read_versions
lazy from autograder.classroom.uploads import Scores, fill_template
lazy from autograder.cli import standings, terminal

Format = Literal["csv", "canvas", "moodle", "blackboard", "feedback", "gradescope"]


@click.command()
@click.argument("assignment")
@click.argument(
    "downloads", metavar="[SUBMISSIONS]...", nargs=-1, type=click.Path(exists=True, path_type=Path)
)
@options.course
@options.roster
@options.jobs
@options.as_json
@click.option("--force", is_flag=True, help="Run work again even if nothing has changed.")
@click.option(
    "--reviewed", multiple=True, metavar="ID", help="You have looked: let this score out."
)
@click.option("--no-sandbox", is_flag=True, help="Run unconfined. Only for work that you trust.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
def grade(
    assignment: str,
    downloads: tuple[Path, ...],
    course: Path,
    roster: Path | None,
    jobs: int,
    as_json: bool,
    force: bool,
    reviewed: tuple[str, ...],
    no_sandbox: bool,
    scheduler: str | None,
) -> None:
    """Grade a class, and write feedback.

    First takes in any LMS zip, folder or notebook named, then grades all of submitted/.
    """
    found: dict[str, list[str]] = {"notes": [], "unmatched": [], "absent": []}

    def note(text: str) -> None:
        found["notes"].append(text)
        tell(text)

    with standings.Summary(as_json) as summary:
        # The course's own configuration and plugins may print, and --json promises one document.
        with redirect_stdout(sys.stderr), (folder := open_folder(course)).locked(say_waiting):
            (name,) = folder.assignments([assignment])
            known = class_roster(folder.root, roster, name, folder.students(name))
            for download in downloads:
                intake = take_in(folder, name, download, known)
                found["unmatched"] += intake.unmatched
                for text in [
                    *intake.notes,
                    *(f"Matched to no student: {e}" for e in intake.unmatched),
                ]:
                    note(text)
            if not (students := folder.students(name)):
                place = folder.path("submitted", name, "STUDENT")
                raise UserError(
                    f"There is no work to grade. Name a download, or put it in {place}."
                )
            found["absent"] = sorted(student.id for student in known.absent(set(students)))
            with (
                executors.cluster(scheduler) if scheduler else executors.local(jobs) as pool,
                terminal.progress() as bar,
            ):
                settings = Options(*pool, confined=not no_sandbox, force=force, reviewed=reviewed)
                filed = grade_class(folder, name, students, settings, note)
                try:
                    for standing, was_run in bar.track(filed, len(students), description=name):
                        summary.add(standing, was_run)
                        if standing.student in reviewed and standing.status == "needs_review":
                            note(f"{standing.student} is still held: an answer awaits your mark.")
                except KeyboardInterrupt:
                    bar.stop()
                    tell("Stopped. What was graded is kept; run the same command to carry on.")
                    os._exit(130)  # Without waiting for running cells, which end when we do.
        summary.print(name, found, folder.path("feedback", name, "STUDENT"))


@click.command()
@click.argument("assignment")
@click.option("--format", "form", required=True, type=click.Choice(get_args(Format)))
@click.option("--out", required=True, type=options.FILE)
@options.course
@click.option(
    "--template", type=options.EXISTING_FILE, help="The gradebook from the LMS, to fill in."
)
@click.option("--column", metavar="TITLE", help="The template's column for this assignment.")
@click.option("--accept", is_flag=True, help="Include scores that await review.")
def export(
    assignment: str,
    form: Format,
    out: Path,
    course: Path,
    template: Path | None,
    column: str | None,
    accept: bool,
) -> None:
    """Write grades to upload, feedback to hand back, or a Gradescope autograder."""
    if (form in ("canvas", "moodle", "blackboard")) != (template is not None):
        raise UserError(
            "Give --template, the gradebook that you download from the LMS, with --format canvas, "
            "moodle or blackboard, and with no other."
        )
    if template and template.resolve() == out.resolve():
        raise UserError(f"--out would overwrite the template, {template}. Name another file.")
    folder = open_folder(course)
    (name,) = folder.assignments([assignment])
    with folder.locked(say_waiting):
        variants, roster = (
            read_variants(folder, name, read_versions(folder, name)),
            class_roster(folder.root),
        )
        if form == "gradescope":
            content = bundle(variants, roster)
        else:
            lines = exporting.lines_of(each_graded(folder, variants), accept)
            if form == "csv":
                content = exporting.score_table(lines, roster)
            elif form == "feedback":
                content = exporting.feedback_zip(name, lines)
            else:
                assert template
                points = {line.student: line.score for line in lines if line.score is not None}
                scores = Scores(name, points, lines[0].max_score)
                content = fill_template(template, form, column, scores, roster, tell)
            for note in exporting.left_out(lines):
                tell(note)
    write_whole(out, content)
    click.echo(f"Wrote {out}")


@click.command()
@click.argument("assignment")
@options.course
@click.option(
    "--out", type=options.FILE, help="[default: reports/ASSIGNMENT.html in the class folder]"
)
def report(assignment: str, course: Path, out: Path | None) -> None:
    """Write one page on how the class did."""
    folder = open_folder(course)
    (name,) = folder.assignments([assignment])
    with folder.locked(say_waiting):
        variants = read_variants(folder, name, read_versions(folder, name))
        page = report_page(
            variants.assignment, each_graded(folder, variants), class_roster(folder.root)
        )
    out = out or folder.root / "reports" / f"{name}.html"
    write_whole(out, page)
    click.echo(f"Wrote {out}")
