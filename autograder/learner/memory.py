"""Check the answers that a running Jupyter kernel holds."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from autograder.errors import UserError
from autograder.execution.alarm import interrupt_after
from autograder.execution.evaluate import own_cell
from autograder.execution.inprocess import run_here
from autograder.execution.records import LEARNER_LIMITS, Outcome
from autograder.grading.grade import grade
from autograder.grading.plan import cells_to_run
from autograder.grading.results import CheckResult
from autograder.learner.check import Report
from autograder.learner.classwork import chapter_of, only_visible, teacher_checks, teachers_own
from autograder.learner.history import FailedRun, cells_run_so_far, failed_runs
from autograder.notebooks.cells import Cell, read_cells
from autograder.notebooks.editions import case_held, signature
from autograder.notebooks.merge import Slot
from autograder.notebooks.source import Challenge, Source

_NOT_FOUND = (
    " If the chapter is your teacher's own, save it and run `bayes check FILE` in a terminal: "
    "its checks are in the notebook's file, which this kernel cannot find."
)


def check_memory(shell: Any, sources: list[Source], wanted: Sequence[str]) -> Report:
    path, saved = _saved_notebook()
    ours = chapter_of(saved, sources)
    own = teachers_own(path, saved, ours)
    if own.challenges:
        sources = [own.only([*(ours.challenges if ours else ()), *own.challenges])]
    lost = _NOT_FOUND * (not saved)
    _require_known(wanted, sources, lost)
    names = wanted or shell.user_ns.keys()
    source = max(sources, key=lambda s: sum(each.id in names for each in s.challenges))
    asked = [each for each in source.challenges if not wanted or each.id in wanted]
    failed = failed_runs(shell, asked)
    unread = [each for each in asked if each.id in failed and failed[each.id].ran_nothing]
    asked = [each for each in asked if each not in unread]
    held = [each for each in asked if {each.id, each.case_name or each.id} <= shell.user_ns.keys()]
    chosen = [each for each in held if each in own.challenges or _is_public(each, shell.user_ns)]
    notes = teacher_checks([each for each in held if each not in chosen])
    notes += [_about_failed_run(name, run) for name, run in failed.items()]
    if not (held or wanted or failed):
        raise UserError(f"There is nothing to check. Run the notebook's cells first.{lost}")
    if unrun := ", ".join(f"`{each.id}`" for each in asked if each not in held):
        notes.append(f"Not checked, since its cells have not been run to their end: {unrun}.")
    if not chosen:
        raise UserError(" ".join(notes))
    notes += only_visible([each for each in chosen if each in own.challenges])
    checks = _run_checks(shell, source, chosen)
    return Report(source.assignment, chosen, checks, notes, is_partial=bool(unrun or unread))


def _about_failed_run(name: str, run: FailedRun) -> str:
    effect = "it was not checked" if run.ran_nothing else "it may be unfinished or out of date"
    return f"The cell of `{name}` last ended in {run.error}, so {effect}. Mend it and run it again."


def _run_checks(shell: Any, source: Source, chosen: list[Challenge]) -> list[CheckResult]:
    history = cells_run_so_far(shell)
    position = {filename: str(at) for at, filename in enumerate(history)}
    checks = [Slot(check.cell, check.cell) for each in chosen for check in each.checks]
    slots = [*map(Slot, history.values()), *checks]
    cells = cells_to_run(source, slots, isolate_checks=True)[len(history) :]
    outcomes = dict.fromkeys(range(len(history)), Outcome("finished")) | run_here(
        cells,
        shell.user_ns,
        LEARNER_LIMITS,
        interrupt_after,
        lambda f: own_cell(f) or position.get(f),
    )
    _require_given_cells(source, outcomes.values())
    return grade(source, slots, outcomes, LEARNER_LIMITS).checks


def _require_known(wanted: Sequence[str], sources: list[Source], remark: str) -> None:
    known = {each.id for source in sources for each in source.challenges}
    if strangers := set(wanted) - known:
        near = [f"Did you mean `{name}`?" for name in get_close_matches(min(strangers), known, 1)]
        advice = near[0] if near else "Give the name that it defines."
        raise UserError(f"There is no challenge `{min(strangers)}`. {advice}{remark}")


def _require_given_cells(source: Source, outcomes: Iterable[Outcome]) -> None:
    """Or a right answer would fail in a fresh kernel, through no fault of its own."""
    given = {name for cell in source.given for name in cell.defines}
    given |= {
        n
        for cell in source.given
        for n in re.findall(r"^(?:import|from) .*?(\w+)$", cell.source, re.M)
    }
    for failure in (each.failure for each in outcomes if each.failure):
        missing = re.match(r"name '(\w+)' is not defined", failure.message)
        if missing and missing[1] in given:
            raise UserError(
                f"`{missing[1]}` comes from a cell that you were given and have not run. "
                "Run the cells above your answer, from the top, and check again."
            )


def _saved_notebook() -> tuple[Path, list[Cell]]:
    """Jupyter tells a kernel which notebook it was started for. It may since have been renamed."""
    path = Path(os.environ.get("JPY_SESSION_NAME", ""))
    with suppress(UserError):
        return path, read_cells(path)
    return path, []


def _is_public(challenge: Challenge, namespace: dict[str, Any]) -> bool:
    """A class's own variant is not ours to judge."""
    if not challenge.draw:
        return True
    held = namespace.get(challenge.case_name)
    with suppress(TypeError, AttributeError):
        return signature(held or {}) == case_held(challenge, [challenge.draw])
    return False
