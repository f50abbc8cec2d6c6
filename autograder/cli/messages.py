"""Notes for the person at the terminal. They go to stderr, which leaves stdout to --json."""

import re

import click

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(content: str) -> str:
    """Text from a notebook or a file's name must not be able to steer the terminal."""
    return _CONTROL.sub("?", content)


def tell(note: str) -> None:
    click.echo(printable(note), err=True)


def say_waiting() -> None:
    tell("Another `bayes` command is at work in this folder. Waiting for it to finish.")
