"""Use the answers that a student left in another file than their notebook."""

from dataclasses import replace

from autograder.notebooks.cells import Cell
from autograder.notebooks.recognise import recognise
from autograder.notebooks.source import Challenge, Source

_PLACEHOLDERS = {"", "pass", "...", "return", "return None"}


def answered_in(source: Source, cells: list[Cell]) -> list[Challenge]:
    return [each for each in source.challenges if _answer_lines(each, cells)]


def graft(source: Source, cells: list[Cell], script: list[Cell]) -> list[Cell] | None:
    """The script goes in above the first gap that it fills. None if it fills none."""
    copies = recognise(source, cells).copies
    done = [
        each
        for each in source.challenges
        if any(_code(cells[at].source) - _code(each.stub) for at in copies.get(each.id, []))
    ]
    if not (filled := [each for each in answered_in(source, script) if each not in done]):
        return None
    # A cell that only says "see my script" gives way as a stub does.
    stubs = {at: each.stub for each in filled for at in copies.get(each.id, [])}
    cells = [replace(cell, source=stubs.get(at, cell.source)) for at, cell in enumerate(cells)]
    taken = {name for each in done for name in each.names}
    at = min(stubs, default=len(cells))
    return [*cells[:at], *(cell for cell in script if not cell.defines & taken), *cells[at:]]


def answered_otherwise(source: Source, graded: list[Cell], other: list[Cell]) -> list[Challenge]:
    """Those of which the other file has its own version. One that is imported has no other."""
    defined = {name for cell in graded for name in cell.defines}
    lines = {line for cell in graded for line in _code(cell.source)}
    return [c for c in source.challenges if c.names & defined and _answer_lines(c, other) - lines]


def _answer_lines(challenge: Challenge, cells: list[Cell]) -> set[str]:
    """By line, since a notebook that is exported as a script has its cells cut up."""
    answers = (cell.source for cell in cells if cell.defines & challenge.names)
    return _code("\n".join(answers)) - _code(challenge.stub)


def _code(text: str) -> set[str]:
    return {line.partition("#")[0].strip() for line in text.splitlines()} - _PLACEHOLDERS
