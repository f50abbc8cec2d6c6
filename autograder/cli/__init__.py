"""The `bayes` command. Each subcommand imports what it needs when run, to keep --help quick."""

import sys
from typing import Any

import click

from autograder.cli import authoring, learning, marking, teaching
from autograder.errors import UserError


class _Refusal(click.ClickException):
    exit_code = 2


class _Bayes(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise _Refusal(str(error)) from error
        except BrokenPipeError:
            raise
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            advice = "Put that right and run the command again."
            raise _Refusal(f"{where}{error.strerror or error}. {advice}") from error

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_Bayes,
    commands=[
        learning.book,
        learning.learn,
        learning.check,
        teaching.init,
        teaching.edit,
        teaching.release,
        teaching.rehearse,
        marking.grade,
        marking.export,
        marking.report,
        authoring.audit,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="bayesian-methods-in-code")
def main() -> None:
    """Bayesian Methods in Code: read the book, check your answers, grade a class."""
    # jsonschema loads this if it can, to check a kind of address that notebooks do not use. That
    # takes a second, which is nearly half of all that importing nbgrader takes.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
