"""Grade one submission. It needs no class folder, so it can run on any machine."""

import posixpath
from dataclasses import dataclass

from autograder.classroom.assignment import Assignment, Notebook
from autograder.classroom.autograded import autograded_notebook
from autograder.classroom.choose import Choice, choose
from autograder.classroom.files import without_clashes
from autograder.classroom.judging import notebook_result, unread_result
from autograder.classroom.names import is_notebook, under_first_names
from autograder.classroom.results import NotebookResult
from autograder.execution.pool import borrow
from autograder.execution.runner import Files, StartWorker
from autograder.execution.session import run_all
from autograder.grading.grade import Outcomes, grade
from autograder.grading.plan import cells_to_run
from autograder.grading.results import CheckResult
from autograder.notebooks.editions import cases_held
from autograder.notebooks.merge import Slot, merge


@dataclass(frozen=True)
class Marked:
    notebooks: list[NotebookResult]
    notes: list[str]
    files: dict[str, bytes]  # What belongs in the autograded folder.
    cases_held: dict[str, str]  # For each applied challenge, which case the notebook spells out.


def mark(assignment: Assignment, handed_in: Files) -> Marked:
    theirs = {name: file for name, file in handed_in.items() if file != assignment.files.get(name)}
    choices = choose(assignment.notebooks, theirs)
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
                results.append(
                    notebook_result(assignment, notebook, choice, merged, outcomes, modules)
                )
            else:
                results.append(unread_result(notebook, choice))
    restored = [
        f"`{name}`" for name in assignment.files if handed_in.get(name, files[name]) != files[name]
    ]
    notes = [f"Not as in the source, and restored from it: {', '.join(restored)}."] * bool(restored)
    held: dict[str, str] = {}
    for notebook, choice in zip(assignment.notebooks, choices, strict=True):
        held |= cases_held(notebook.source, choice.cells)
    return Marked(results, notes, without_clashes({**files, **executed}, first=executed), held)


def failed_by_solution(assignment: Assignment) -> dict[str, list[CheckResult]]:
    """For each notebook, the checks that the source's own solution does not pass."""
    failed = {}
    with borrow(assignment.setup) as runner, runner.folder(assignment.files) as start:
        for notebook in assignment.notebooks:
            slots = merge(notebook.source, list(notebook.source.cells)).slots
            outcomes = _run(assignment, notebook, slots, start)
            graded = grade(notebook.source, slots, outcomes, assignment.limits, tell_keys=True)
            failed[notebook.name] = [check for check in graded.checks if not check.passed]
    return failed


def working_files(assignment: Assignment, handed_in: Files, choices: list[Choice]) -> Files:
    """The student's files with the source's over them, as seen from beside their notebook."""
    theirs = under_first_names({n: file for n, file in handed_in.items() if not is_notebook(n)})
    for home in {posixpath.dirname(choice.file or "") for choice in choices} - {""}:
        theirs |= {name.removeprefix(f"{home}/"): content for name, content in theirs.items()}
    kept = {name: theirs[name] for name in assignment.students_own if name in theirs}
    return without_clashes(theirs | assignment.files | kept, first=assignment.files)


def _run(
    assignment: Assignment, notebook: Notebook, slots: list[Slot], start: StartWorker
) -> Outcomes:
    return run_all(start, cells_to_run(notebook.source, slots), assignment.limits)
