"""Score each check from how its cell ended."""

from autograder.execution.records import Limits, Outcome
from autograder.grading.explain import explain, is_assertion, own_frame, own_line, what_happened
from autograder.grading.results import CheckResult, Graded, Verdict
from autograder.grading.secrecy import without_key
from autograder.notebooks.merge import Slot
from autograder.notebooks.recognise import is_untouched
from autograder.notebooks.source import Challenge, Check, Source

Outcomes = dict[int, Outcome]  # By slot.


def grade(
    source: Source,
    slots: list[Slot],
    outcomes: Outcomes,
    limits: Limits,
    *,
    tell_keys: bool = False,
) -> Graded:
    challenges = {challenge.id: challenge for challenge in source.challenges}
    position = {slot.original.grade_id: at for at, slot in enumerate(slots) if slot.original}
    checks, doubts = [], []
    for check in source.checks:
        if (outcome := outcomes.get(position.get(check.cell.grade_id, -1))) is None:
            continue
        points = _points(outcome, check.cell.points)
        verdict: Verdict = "passed"
        hint = ""
        if points is None or points < check.cell.points:
            challenge = challenges.get(check.challenge)
            verdict, hint = _diagnose(outcome, challenge, slots, outcomes, limits)
            if verdict == "wrong" and challenge and challenge.draw and not tell_keys:
                hint = without_key(hint, outcome, check)
        doubts += _doubts(check, outcome, passed=points is not None)
        checks.append(CheckResult.of(check, verdict, points or 0, hint))
    doubts += _replaced(outcomes)
    notes = [*_interruptions(slots, outcomes, limits), *doubts]
    return Graded(checks, notes, needs_review=bool(doubts))


def _points(outcome: Outcome, most: float) -> float | None:
    """What the cell's last value earns; None if the check failed outright."""
    value = outcome.value
    if outcome.ending != "finished" or value is False:
        return None
    if value is None or value is True:
        return most
    return min(value, most) if value >= 0 else None


def _doubts(check: Check, outcome: Outcome, passed: bool) -> list[str]:
    value, most = outcome.value, check.cell.points
    if passed and isinstance(value, float) and value > most:
        return [f"`{check.cell.grade_id}` ended in {value:g}, above its {most:g} points."]
    return []


def _replaced(outcomes: Outcomes) -> list[str]:
    names = dict.fromkeys(name for outcome in outcomes.values() for name in outcome.tampered)
    if not names:
        return []
    return [f"The code replaced something that the checks rely on: {', '.join(names)}."]


def _diagnose(
    outcome: Outcome,
    challenge: Challenge | None,
    slots: list[Slot],
    outcomes: Outcomes,
    limits: Limits,
) -> tuple[Verdict, str]:
    failure = outcome.failure
    if outcome.ending == "finished":
        return "wrong", f"The check ended in {outcome.value}."
    if failure is None or outcome.ending != "raised":
        return "stopped", explain(outcome, slots, limits)
    if challenge:
        answers = [
            at
            for at, slot in enumerate(slots)
            if slot.is_students and _answers(slot, challenge) and at in outcomes
        ]
        if all(is_untouched(slots[at].cell, challenge.stub) for at in answers):
            if answers or failure.kind == "NameError":
                return "not_attempted", "Not attempted yet."
        # The name is missing, or is still the stub, because the cell that defines it broke.
        elif failure.kind in ("NameError", "NotImplementedError"):
            cause = outcomes[answers[-1]]
            if cause.ending != "finished" and (failure.kind == "NameError" or len(answers) > 1):
                verdict: Verdict = "error" if cause.ending == "raised" else "stopped"
                return verdict, explain(cause, slots, limits)
        if failure.kind == "NotImplementedError" and (found := own_frame(failure, slots)):
            where = own_line(failure, slots)
            if _answers(found[0], challenge):
                return "not_attempted", f"This part is not written yet.\n{where}"
            return "error", f"It calls something that is not written yet.\n{where}"
    return "wrong" if is_assertion(failure, slots) else "error", explain(outcome, slots, limits)


def _answers(slot: Slot, challenge: Challenge) -> bool:
    marked = slot.original is not None and slot.original.grade_id == challenge.id
    return marked or bool(slot.cell.defines & challenge.names)


def _interruptions(slots: list[Slot], outcomes: Outcomes, limits: Limits) -> list[str]:
    notes = [
        f"{_label(slots[at])}: {what_happened(outcome, limits)}"
        for at, outcome in outcomes.items()
        if outcome.ending not in ("finished", "raised")
    ]
    if cut := [at for at, outcome in outcomes.items() if outcome.output_cut]:
        size = f"{limits.output_bytes / 2**20:.3g} MB"
        notes.append(f"{_label(slots[cut[0]])}: Output was cut here, at the limit of {size}.")
    return notes


def _label(slot: Slot) -> str:
    return f"`{slot.original.grade_id}`" if slot.original else f"In {slot.cell.place}"
