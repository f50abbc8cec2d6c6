"""Show a learner how each challenge went."""

from rich.console import Console
from rich.text import Text

from autograder.cli import terminal
from autograder.grading.results import (
    CheckResult,
    Verdict,
    advice_on,
    alike_failures,
    overall,
    tidy,
)
from autograder.learner.check import Report

_LOOKS: dict[Verdict, tuple[str, str]] = {
    "passed": ("passed", "green"),
    "wrong": ("wrong", "red"),
    "error": ("error", "red"),
    "stopped": ("stopped", "red"),
    "not_attempted": ("not attempted", "dim"),
}


def print_report(report: Report, hints: int, option: str = "--hints 1") -> None:
    with terminal.console() as console:  # In one piece, or a notebook spaces the lines out.
        _print(console, report, hints, option)


def _print(console: Console, report: Report, hints: int, option: str) -> None:
    console.print(terminal.text(report.file, "bold"))
    width = max(len(challenge.id) for challenge in report.challenges)
    for challenge in report.challenges:
        checks = [check for check in report.checks if check.challenge == challenge.id]
        verdict = overall(checks)
        word, style = _LOOKS[verdict]
        points = f"{tidy(sum(check.points for check in checks))}/{tidy(challenge.points)}"
        console.print(Text.assemble(f"  {challenge.id:{width}}  {points:>5}  ", (word, style)))
        if verdict not in ("passed", "not_attempted"):
            _print_failures(console, checks)
        if verdict != "passed":
            for number, hint in enumerate(challenge.hints[:hints], 1):
                console.print(terminal.indented(f"Hint {number}: {hint}", 4, "cyan"))
    for note in report.notes:
        console.print(terminal.indented(f"Note: {note}", 2, "yellow"))
    so_far = ", for those checked so far" * report.is_partial
    console.print(f"Score: {report.score}/{report.max_score}{so_far}", style="bold")
    if report.score < report.max_score and not hints:
        console.print(f"Stuck? Add {option}, then 2, then 3.", style="dim")


def _print_failures(console: Console, checks: list[CheckResult]) -> None:
    for same in alike_failures(checks):
        names = ", ".join(f"{check.name} ({check.tier})" for check in same)
        console.print(terminal.indented(f"Failed: {names}", 4, "bold"))
        console.print(terminal.indented(same[0].hint, 6))
        if advice := advice_on(same, checks):
            console.print(terminal.indented(advice, 6, "dim"))
    console.print()
