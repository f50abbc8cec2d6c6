"""Show a teacher how the class did."""

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import Self

from autograder.classroom.standing import Standing
from autograder.cli import terminal

_STYLES = {"graded": "green", "needs_review": "yellow", "unreadable": "red"}


class Summary:
    """Collects standings. Their checks wait on disk, so that memory stays flat in a huge class."""

    def __init__(self, as_json: bool) -> None:
        self.as_json = as_json
        self.standings: list[Standing] = []
        self.offsets: dict[str, int] = {}
        self.run = 0

    def __enter__(self) -> Self:
        self.spool = TemporaryFile()
        return self

    def __exit__(self, *failure: object) -> None:
        self.spool.close()

    def add(self, standing: Standing, was_run: bool) -> None:
        self.run += was_run
        self.standings.append(replace(standing, checks=[]))
        if self.as_json:
            self.offsets[standing.student] = self.spool.tell()
            self.spool.write(json.dumps(standing.as_json()).encode() + b"\n")

    def print(self, assignment: str, found: dict[str, list[str]], feedback: Path) -> None:
        self.standings.sort(key=lambda standing: standing.student)
        if self.as_json:
            self._print_json({"assignment": assignment, **found, "run": self.run})
        else:
            self._print_table(feedback, found["absent"])

    def _print_json(self, head: dict[str, object]) -> None:
        print(json.dumps(head)[:-1] + ', "submissions": [')
        for number, standing in enumerate(self.standings):
            self.spool.seek(self.offsets[standing.student])
            print("," if number else " ", self.spool.readline().decode(), end="")
        print("]}")

    def _print_table(self, feedback: Path, absent: list[str]) -> None:
        console = terminal.console()
        width = max(len(standing.student) for standing in self.standings)
        # Those who need the teacher come last, where they are still on the screen.
        for each in sorted(self.standings, key=lambda each: each.status != "graded"):
            line = terminal.text(f"{each.student:{width}}  {each.score:>5g}/{each.max_score:g}  ")
            console.print(line.append(each.status.replace("_", " "), _STYLES[each.status]))
            for note in each.notes:
                console.print(terminal.indented(note, 4, "dim"))
        if absent:
            console.print(terminal.text(f"\nNothing handed in: {', '.join(absent)}."))
        counts = Counter(standing.status for standing in self.standings)
        console.print(
            f"\n{counts['graded']} graded, {counts['needs_review']} to review, "
            f"{counts['unreadable']} unreadable. Ran {self.run}; "
            f"{len(self.standings) - self.run} had not changed.",
            style="bold",
        )
        if counts["needs_review"]:
            console.print(
                "The notes say why. Settle each in the formgrader, or with --reviewed ID."
            )
        console.print(f"Feedback is in {feedback}", soft_wrap=True)
