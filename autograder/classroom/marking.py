"""Grade one submission. It needs no class folder, so it can run on any machine."""

import posixpath
from dataclasses import dataclass

from autograder.classroom.assignment import Assignment, Notebook, digest
from autograder.classroom.autograded import autograded_notebook
from autograder.classroom.choose import Choice, choose, is_notebook
from autograder.classroom.files import without_clashes
from autograder.classroom.results import NotebookResult, Shown
from autograder.execution.pool import borrow
from autograder.execution.records import Limits
from autograder.execution.runner import Files, StartWorker
from autograder.execution.session import run_cells
from autograder.grading.explain import explain
from autograder.grading.grade import Outcomes, grade
from autograder.grading.plan import cells_to_run
from autograder.grading.results import CheckResult
from autograder.grading.secrecy import censored
from autograder.grading.suspicion import signs_of_tampering
from autograder.notebooks.editions import case_held
from autograder.notebooks.merge import Merged, Slot, merge
from autograder.notebooks.recognise import is_untouched
from autograder.notebooks.source import Source


@dataclass(frozen=True)
class Marked:
    notebooks: list[NotebookResult]
    notes: list[str]
    files: dict[str, bytes]  # What belongs in the autograded folder.
    cases_held: dict[str, str]  # For each applied challenge, which case the notebook spells out.


def mark(assignment: Assignment, handed_in: Files) -> Marked:
    choices = choose(assignment.notebooks, handed_in)
    files = working_files(assignment, handed_in, choices)
    modules = [
        (f"`{name}`", content.decode(errors="replace"))
        for name, content in files.items()
        if name.endswith(".py") and content != assignment.files.get(name)
    ]
    results, executed = [], {}
    with borrow(assignment.setup) as runner, runner.folder(files) as start:
        for notebook, choice in zip(assignment.notebooks, choices, strict=True):
            merged = merge(notebook.source, choice.cells)
            readable = any(cell.source.strip() for cell in choice.cells)
            outcomes = _run(assignment, notebook, merged.slots, start) if readable else {}
            executed[f"{notebook.name}.ipynb"] = autograded_notebook(
                notebook, merged.slots, outcomes, assignment.limits
            )
            if readable:
                results.append(_result(assignment, notebook, choice, merged, outcomes, modules))
            else:
                results.append(_unread(notebook, choice))
    restored = [
        f"`{name}`" for name in assignment.files if handed_in.get(name, files[name]) != files[name]
    ]
    notes = [f"Not as in the source, and restored from it: {', '.join(restored)}."] * bool(restored)
    held = {
        challenge.id: found
        for notebook, choice in zip(assignment.notebooks, choices, strict=True)
        for challenge in notebook.source.challenges
        if challenge.draw and (found := case_held(challenge, choice.cells))
    }
    return Marked(results, notes, without_clashes({**files, **executed}, first=executed), held)


def failed_by_solution(assignment: Assignment) -> dict[str, list[CheckResult]]:
    """For each notebook, the checks that the source's own solution does not pass."""
    failed = {}
    with borrow(assignment.setup) as runner, runner.folder(assignment.files) as start:
        for notebook in assignment.notebooks:
            slots = merge(notebook.source, list(notebook.source.cells)).slots
            outcomes = _run(assignment, notebook, slots, start)
            checks = grade(notebook.source, slots, outcomes, assignment.limits).checks
            failed[notebook.name] = [check for check in checks if not check.passed]
    return failed


def working_files(assignment: Assignment, handed_in: Files, choices: list[Choice]) -> Files:
    """The student's files with the source's over them, as seen from beside their notebook."""
    theirs = {name: content for name, content in handed_in.items() if not is_notebook(name)}
    for home in {posixpath.dirname(choice.file or "") for choice in choices} - {""}:
        theirs |= {name.removeprefix(f"{home}/"): content for name, content in theirs.items()}
    kept = {name: theirs[name] for name in assignment.students_own if name in theirs}
    return without_clashes(theirs | assignment.files | kept, first=assignment.files)


def _run(
    assignment: Assignment, notebook: Notebook, slots: list[Slot], start: StartWorker
) -> Outcomes:
    cells = cells_to_run(notebook.source, slots)
    ended = zip(cells, run_cells(start, cells, assignment.limits), strict=True)
    return {int(code.name): outcome for code, outcome in ended}


def _result(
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
    faulty = assignment.faulty.get(notebook.name, ())
    doubts += [
        f"`{check.grade_id}` fails on the instructor's own solution too, so it may be at fault."
        for check in graded.checks
        if check.grade_id in faulty and not check.passed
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
        in_doubt=choice.in_doubt or graded.needs_review or bool(doubts or merged.absent),
    )


def _unread(notebook: Notebook, choice: Choice) -> NotebookResult:
    source = notebook.source
    checks = [
        CheckResult.of(check, "not_attempted", 0, "No answer could be read.")
        for check in source.checks
    ]
    marked = [cell.grade_id for cell in source.cells if cell.is_check or cell.is_by_hand]
    notes = choice.notes if choice.file is None else [f"`{choice.file}` has nothing in its cells."]
    scores: dict[str, float | None] = dict.fromkeys(marked, 0.0)
    return NotebookResult(notebook.name, False, checks, scores, [], {}, [], notes, in_doubt=False)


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
