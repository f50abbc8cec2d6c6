"""The learner's commands."""

import json
import sys
from contextlib import suppress
from pathlib import Path

import click

from autograder.cli import options
from autograder.errors import UserError
lazy from autograder.cli.verdicts import print_report
lazy from autograder.course import source_folder
lazy from autograder.learner.check import check_file, read_course
lazy from autograder.learner.learn import lay_out, open_lab
lazy from autograder.publish.build import PDF, build
lazy from autograder.publish.serve import open_server


@click.command()
@click.option("--serve", is_flag=True, help="Then serve it on this machine.")
@click.option("--port", type=click.IntRange(0, 65535), help="[default: 8000, or any free port]")
@click.option("--no-solutions", is_flag=True, help="A class edition: no solution or hidden check.")
@click.option("--pdf", is_flag=True, help="Also write it as a PDF, with Chromium.")
@click.option("--out", type=options.FOLDER, default="_build/html", show_default=True)
@options.jobs
def book(
    serve: bool, port: int | None, no_solutions: bool, pdf: bool, out: Path, jobs: int
) -> None:
    """Build the book as a static site."""
    build(out, jobs, solutions=not no_solutions, pdf=pdf)
    click.echo(f"The book is in {out}" + f", and in {out / PDF}" * pdf)
    if serve:
        with open_server(out, port) as server, suppress(KeyboardInterrupt):
            click.echo(f"Read it at http://localhost:{server.server_port}/ (Ctrl-C stops)")
            server.serve_forever()


@click.command()
@click.argument("folder", metavar="[DIR]", type=options.FOLDER, default="bayes-exercises")
@click.option("--no-open", is_flag=True, help="Lay out the files without starting JupyterLab.")
def learn(folder: Path, no_open: bool) -> None:
    """Lay out the exercises and open JupyterLab.

    A file that is already there is never overwritten.
    """
    click.echo(f"The exercises are in {folder} ({len(lay_out(folder))} new files).")
    click.echo("To check, add a cell and run: from autograder.lab import check; check()")
    if not no_open:
        sys.exit(open_lab(folder))


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=Path)
@options.as_json
@click.option("--hints", type=click.IntRange(0), default=0, help="Open this many hints for each.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=10,
    show_default=True,
    help="Seconds allowed for one cell.",
)
@click.option("--course", type=options.EXISTING_FOLDER, help="Use this class folder's checks.")
def check(
    files: tuple[Path, ...], as_json: bool, hints: int, timeout: float, course: Path | None
) -> None:
    """Check your answers in a notebook or a .py file.

    Exits with 0 if every check passed, 1 if some failed, and 2 if a file could not be checked.
    """
    sources = read_course(source_folder(course))
    documents, status = [], 0
    for path in files:
        try:
            report = check_file(path, sources, timeout)
        except UserError as error:
            click.echo(f"Error: {error}", err=True)
            documents.append({"file": str(path), "error": str(error)})
            status = 2
            continue
        documents.append(report.as_json())
        status = max(status, int(not all(each.passed for each in report.checks)))
        if not as_json:
            print_report(report, hints)
    if as_json:
        click.echo(json.dumps(documents if len(files) > 1 else documents[0], indent=2))
    sys.exit(status)
