"""What grading finds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

from autograder.notebooks.source import Check

Verdict = Literal["passed", "wrong", "error", "stopped", "not_attempted"]


@dataclass(frozen=True)
class CheckResult:
    challenge: str
    name: str
    grade_id: str
    tier: str
    claim: str
    verdict: Verdict
    points: float
    max_points: float
    hint: str = ""  # What went wrong, in words for the learner.

    @classmethod
    def of(cls, check: Check, verdict: Verdict, points: float, hint: str) -> Self:
        about = check.challenge, check.name, check.cell.grade_id, check.tier, check.claim
        return cls(*about, verdict, points, check.cell.points, hint)

    @property
    def passed(self) -> bool:
        return self.verdict == "passed"

    def as_json(self) -> dict[str, Any]:
        points = {"points": tidy(self.points), "max_points": tidy(self.max_points)}
        return {**vars(self), **points, "passed": self.passed}


@dataclass(frozen=True)
class Graded:
    """One notebook's result."""

    checks: list[CheckResult]
    notes: list[str]
    needs_review: bool = False


def tidy(points: float) -> float:
    """7 rather than 7.0, and 0.3 rather than 0.30000000000000004."""
    points = round(points, 9)
    return int(points) if points == int(points) else points


def overall(checks: list[CheckResult]) -> Verdict:
    """One word for a challenge. Something begun and left unfinished counts as wrong."""
    verdicts = {check.verdict for check in checks}
    if len(verdicts) == 1:
        return verdicts.pop()
    if "wrong" not in verdicts:
        for verdict in ("stopped", "error"):
            if verdict in verdicts:
                return verdict
    return "wrong"


def alike_failures(checks: list[CheckResult]) -> list[list[CheckResult]]:
    """Checks that fail for the very same reason can share one message. Named causes come first."""
    by_message: dict[str, list[CheckResult]] = {}
    for check in checks:
        if not check.passed:
            by_message.setdefault(check.hint.partition("\nThe check was")[0], []).append(check)
    return sorted(by_message.values(), key=lambda same: "\nLikely cause:" not in same[0].hint)


def advice_on(alike: Sequence[CheckResult], checks: Sequence[CheckResult]) -> str:
    """For failures of edge checks, whose own message can mislead while a core check fails too."""
    core_failed = any(not check.passed and check.tier == "core" for check in checks)
    if core_failed and all(check.tier == "edge" for check in alike):
        return "Mend the core first: this one may fail for the same reason."
    return ""
