"""The author's command."""

import json
import sys
from functools import partial
from pathlib import Path

import click

from autograder.cli import options
from autograder.errors import UserError
lazy from autograder.authoring import audit as auditing
lazy from autograder.cli import terminal
lazy from autograder.cli.findings import print_audit
lazy from autograder.course import assignments_in, source_folder


@click.command()
@click.argument("chapters", metavar="[CHAPTER]...", nargs=-1)
@click.option("--course", type=options.EXISTING_FOLDER, help="[default: this one, or our chapters]")
@click.option("--long", is_flag=True, help="Try each right answer on 200 seeds.")
@click.option("--seeds", type=click.IntRange(1), default=1, help="Or on this many.")
@click.option("--no-mutants", is_flag=True, help="Leave out the mutants, which take longest.")
@click.option("--challenge", "only", multiple=True, metavar="ID", help="Only this challenge.")
@options.jobs
@options.as_json
def audit(
    chapters: tuple[str, ...],
    course: Path | None,
    long: bool,
    seeds: int,
    no_mutants: bool,
    only: tuple[str, ...],
    jobs: int,
    as_json: bool,
) -> None:
    """Test the checks themselves, and name what to mend."""
    here = Path() if Path("nbgrader_config.py").exists() or Path("source").is_dir() else None
    settings = auditing.Options(auditing.LONG_SEEDS if long else seeds, not no_mutants, only, jobs)
    audits = []
    for assignment in assignments_in(source_folder(course or here), chapters):
        with terminal.progress() as bar:
            task = bar.add_task(assignment.name, total=None)
            result = auditing.audit(assignment, settings, partial(bar.advance, task))
        if result.findings:
            audits.append(result)
            if not as_json:
                print_audit(result)
    if not audits:
        raise UserError(f"There is no challenge `{only[0]}`. Give the id of its answer cell.")
    if as_json:
        click.echo(json.dumps({"chapters": [each.as_json() for each in audits]}, indent=2))
    sys.exit(0 if all(each.passed for each in audits) else 1)
