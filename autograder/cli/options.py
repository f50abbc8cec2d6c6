"""Options that several commands share."""

import os
from pathlib import Path

import click

FOLDER = click.Path(file_okay=False, path_type=Path)
EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


course = click.option(
    "--course", type=EXISTING_FOLDER, default=".", help="The class folder.  [default: this one]"
)
jobs = click.option(
    "--jobs",
    type=click.IntRange(1),
    default=_cores,
    help="Processes at once.  [default: all cores]",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
roster = click.option(
    "--roster", type=EXISTING_FILE, help="A class list or an LMS's gradebook. It is remembered."
)
