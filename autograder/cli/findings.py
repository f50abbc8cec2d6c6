"""Show an author what the audit found."""

from rich.table import Table

from autograder.authoring.audit import LEAST_KILLED, Audit
from autograder.cli import terminal


def print_audit(audit: Audit) -> None:
    console = terminal.console()
    table = Table("challenge", "wrong", "right", "mutants killed", "seconds", box=None)
    for found in audit.findings:
        row = found.wrong_answers, found.right_answers, f"{found.killed}/{found.mutants}"
        table.add_row(found.challenge, *map(str, row), f"{found.seconds:.2f}")
    console.print(audit.assignment, style="bold")
    console.print(table)
    for found in audit.findings:
        lines = [
            *((f"Mend: {fault}", "red") for fault in found.faults),
            *((f"Survived: {mutant}", "yellow") for mutant in found.survivors),
            *((f"Equivalent: {m} ({why})", "dim") for m, why in found.equivalent.items()),
        ]
        if lines:
            console.print(found.challenge, style="bold")
        for line, style in lines:
            console.print(terminal.text(f"  {line}", style), soft_wrap=True)
    if any(found.mutants for found in audit.findings):
        console.print(
            f"Killed {audit.killed_share(less_equivalent=False):.1%} of all mutants, and "
            f"{audit.killed_share(less_equivalent=True):.1%} of those not set aside as equivalent "
            f"({LEAST_KILLED:.0%} needed)."
        )
    console.print("Passed.\n" if audit.passed else "Failed.\n", style="bold")
