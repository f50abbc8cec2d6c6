"""Faults in how a challenge is laid out, which show without running it."""

import ast
import re
from collections.abc import Iterator

from autograder.authoring.answers import Recorded
from autograder.notebooks import regions
from autograder.notebooks.source import Challenge, Source

LEAST_WRONG_ANSWERS = 3


def dollar_faults(what: str, text: str) -> Iterator[str]:
    if prices := re.search(r"(?<!\\)\$\d[^$]*\s\$\d", text):
        yield f"{what} would show '{prices[0]}' as mathematics. Write 'dollars' in words."


def signature_faults(challenge: Challenge) -> Iterator[str]:
    if f"def {challenge.id}(" in challenge.solution and challenge.id not in challenge.stub:
        yield f"The stub of `{challenge.id}` has no signature. Put the solution markers inside it."


def layout_faults(challenge: Challenge, recorded: Recorded) -> Iterator[str]:
    where = challenge.answer.place
    if not challenge.prompt:
        yield f"There is no prompt. Put a Markdown cell just above {where}."
    if not 2 <= len(challenge.hints) <= 3:
        yield f"The prompt above {where} has {len(challenge.hints)} hints. Give two or three."
    if not any(regions.hidden(check.cell.source) for check in challenge.checks):
        yield f"No hidden check follows {where}, so a memorised answer passes. Add one."
    for check in challenge.checks:
        if not check.claim:
            yield f"Open {check.cell.place} with a comment that says what passing it shows."
        if "autograder" in regions.visible(check.cell.source):
            yield f"Students may lack `autograder`: in {check.cell.place}, use it in hidden tests."
    yield from dollar_faults("The prompt", challenge.prompt)
    yield from signature_faults(challenge)
    core = sum(check.cell.points for check in challenge.checks if check.tier == "core")
    if 2 * core <= challenge.points:
        yield "Most of the points should be for core checks. Move some from the edge checks."
    if recorded.strays:
        names = ", ".join(f"`{name}`" for name in recorded.strays)
        yield f"The audit file has nothing under this name, but has {names}. Was it renamed?"
    if len(recorded.wrong) < LEAST_WRONG_ANSWERS:
        yield f"Record at least {LEAST_WRONG_ANSWERS} wrong answers; it has {len(recorded.wrong)}."
    if not recorded.right:
        yield "Record a right answer in another style."
    try:
        ast.parse(challenge.stub)
    except SyntaxError as error:
        yield f"The stub made from {where} is not valid Python: {error.msg}."


def unlocked_givens(source: Source) -> Iterator[str]:
    """Grading restores a read-only cell, but runs the student's version of any other."""
    words = {word for check in source.checks for word in re.findall(r"\w+", check.cell.source)}
    labelled = {name for cell in source.cells if cell.grade_id for name in cell.defines}
    for cell in source.given:
        if not cell.is_fixed and (used := cell.defines & words - labelled):
            yield (
                f"{source.path.name}, {cell.place} sets `{min(used)}`, which a check uses. Make "
                "the cell read-only, or a student who edits or deletes it changes their own grade."
            )
