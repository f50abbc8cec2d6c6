"""Decide which flags to set in the formgrader. A teacher settles a doubt by clearing its flag."""

from collections.abc import Mapping

from autograder.classroom.assignment import digest
from autograder.classroom.results import Result


def settled_doubts(before: Result, flagged: Mapping[str, bool]) -> list[str]:
    """All that the teacher has let pass so far, given the flags as the gradebook has them."""
    cleared = (doubts for name, doubts in _doubts(before).items() if not flagged.get(name, True))
    return sorted(set(before.settled).union(*cleared))


def flags_to_change(before: Result | None, now: Result) -> dict[str, bool]:
    """Only a flag of ours is cleared, and a doubt that the teacher has seen is not raised again."""
    settled = set(now.settled)
    was_open = [name for name, old in _doubts(before).items() if old - settled] if before else []
    is_open = [name for name, doubts in _doubts(now).items() if doubts - settled]
    return dict.fromkeys(was_open, False) | dict.fromkeys(is_open, True)


def _doubts(result: Result) -> dict[str, set[str]]:
    """By notebook. The same doubt about other work is another doubt."""
    return {
        each.name: {
            digest([each.name, reason, *each.students_cells])
            for reason in [*result.notes, *each.doubts]
        }
        for each in result.notebooks
        if each.in_doubt
    }
