"""Turn how a notebook's cells ended into its result, and decide if a person should look."""

from itertools import islice

from autograder.classroom.assignment import Assignment, Notebook, digest
from autograder.classroom.choose import Choice
from autograder.classroom.results import NotebookResult, Shown
from autograder.execution.records import Limits
from autograder.grading.explain import explain
from autograder.grading.grade import Outcomes, grade
from autograder.grading.results import CheckResult
from autograder.grading.secrecy import censored
from autograder.grading.suspicion import signs_of_tampering
from autograder.notebooks.merge import Merged, Slot
from autograder.notebooks.recognise import is_untouched
from autograder.notebooks.repairs import listed
from autograder.notebooks.source import Source


def notebook_result(
    assignment: Assignment,
    notebook: Notebook,
    choice: Choice,
    merged: Merged,
    outcomes: Outcomes,
    modules: list[tuple[str, str]],
) -> NotebookResult:
    source, slots = notebook.source, merged.slots
    outcomes = {at: censored(ended, slots, notebook.secrets) for at, ended in outcomes.items()}
    graded = grade(source, slots, outcomes, assignment.limits)
    code = [(s.cell.place, s.cell.source) for s in slots if s.is_students and s.cell.kind == "code"]
    doubts = signs_of_tampering([*code, *modules], notebook.text)[:10]
    failed = (f"{notebook.name}/{check.grade_id}" for check in graded.checks if not check.passed)
    doubts += dict.fromkeys(filter(None, map(assignment.doubted.get, failed)))
    doubts += _maybe_undeserved(graded.checks, choice, outcomes)
    reasons = [
        *doubts,
        *merged.absent,
        *choice.notes * choice.in_doubt,
        *graded.notes * graded.needs_review,
    ]
    blank = _blank_answers(source, merged)
    by_hand = {
        c.grade_id: 0.0 if c.grade_id in blank else None for c in source.cells if c.is_by_hand
    }
    scores = {**by_hand, **{check.grade_id: check.points for check in graded.checks}}
    return NotebookResult(
        name=notebook.name,
        readable=True,
        checks=graded.checks,
        auto_scores={c.grade_id: scores[c.grade_id] for c in source.cells if c.grade_id in scores},
        no_response=blank,
        work=work_digests(source, slots),
        shown=[
            _shown(at, slots, outcomes, notebook, assignment.limits) for at in range(len(slots))
        ],
        notes=[*choice.notes, *merged.notes, *graded.notes, *doubts],
        in_doubt=bool(reasons),
        doubts=reasons,
    )


def unread_result(notebook: Notebook, choice: Choice) -> NotebookResult:
    source = notebook.source
    checks = [
        CheckResult.of(check, "not_attempted", 0, "No answer could be read.")
        for check in source.checks
    ]
    marked = [cell.grade_id for cell in source.cells if cell.is_check or cell.is_by_hand]
    notes = choice.notes if choice.file is None else [f"`{choice.file}` has nothing in its cells."]
    scores: dict[str, float | None] = dict.fromkeys(marked, 0.0)
    return NotebookResult(notebook.name, False, checks, scores, [], {}, [], notes, in_doubt=False)


def _maybe_undeserved(checks: list[CheckResult], choice: Choice, outcomes: Outcomes) -> list[str]:
    """Marks lost for want of a module, or to a draft when the final answer may be to hand."""
    failed = dict.fromkeys(check.challenge for check in checks if not check.passed)
    others: dict[str, list[str]] = {}
    for challenge in filter(choice.elsewhere.__contains__, failed):
        others.setdefault(choice.elsewhere[challenge], []).append(challenge)
    doubts = [
        f"`{file}` has another answer to {listed(names)}, which was not graded."
        for file, names in others.items()
    ]
    if any(check.verdict == "error" for check in checks):
        failures = (each.failure for each in outcomes.values() if each.failure)
        lacking = (each.message[:100] for each in failures if each.kind == "ModuleNotFoundError")
        doubts += [f"An import failed, which may have cost marks: {m}" for m in islice(lacking, 1)]
    return doubts


def _blank_answers(source: Source, merged: Merged) -> list[str]:
    """Answer cells left as released, with nothing of the student's around them either."""
    released = {cell.as_released.strip() for cell in source.cells} | {""}
    slots = merged.slots
    answers = [at for at, slot in enumerate(slots) if slot.original and slot.is_students]
    blank = []
    for before, at, after in zip([-1, *answers], answers, [*answers[1:], len(slots)], strict=False):
        cell, original = slots[at].cell, slots[at].original
        nearby = (slot.cell for slot in slots[before + 1 : after] if slot.original is None)
        if (
            original
            and cell.source
            and is_untouched(cell, original.as_released)
            and all(other.source.strip() in released for other in nearby)
        ):
            blank.append(original.grade_id)
    return blank


def work_digests(source: Source, slots: list[Slot]) -> dict[str, str]:
    """A check marks its challenge's answer, a written answer itself, and a task everything."""
    answers = {s.original.grade_id: s.cell.source for s in slots if s.original and s.is_students}
    everything = digest(slot.cell.source for slot in slots if slot.is_students)
    marks = {check.cell.grade_id: check.challenge for check in source.checks}
    marks |= {cell.grade_id: cell.grade_id for cell in source.cells if cell.is_by_hand}
    return {
        name: digest([answers[answer]]) if answer in answers else everything
        for name, answer in marks.items()
    }


def _shown(
    at: int, slots: list[Slot], outcomes: Outcomes, notebook: Notebook, limits: Limits
) -> Shown:
    slot, outcome = slots[at], outcomes.get(at)
    grade_id = slot.original.grade_id if slot.original else ""
    is_unlocked_prompt = not grade_id and slot.cell.source in notebook.prose
    if is_unlocked_prompt or not slot.is_students:
        return Shown(slot.cell.kind, slot.cell.as_released, grade_id)
    broke = outcome and outcome.ending != "finished"
    error = explain(outcome, slots, limits) if outcome and broke else ""
    return Shown(slot.cell.kind, slot.cell.source, grade_id, True, error)
