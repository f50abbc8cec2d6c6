"""Fill the gaps in a student's notebook with the answers of a .py file."""

from autograder.notebooks.cells import Cell
from autograder.notebooks.recognise import attempted, recognise
from autograder.notebooks.source import Challenge, Source


def answered_in(source: Source, script: list[Cell]) -> list[Challenge]:
    return [
        challenge
        for challenge in source.challenges
        # A notebook exported as a script has its stubs too, cut up and among other comments.
        if any(
            cell.defines & challenge.names and _code(cell.source) - _code(challenge.stub)
            for cell in script
        )
    ]


def graft(source: Source, cells: list[Cell], script: list[Cell]) -> list[Cell] | None:
    """The script goes in above the first stub that it fills. None if it fills none."""
    done = attempted(source, cells)
    if not (filled := [each for each in answered_in(source, script) if each.id not in done]):
        return None
    taken = {name for each in source.challenges if each.id in done for name in each.names}
    at = recognise(source, cells).copies.get(filled[0].id, [len(cells)])[0]
    return [*cells[:at], *(cell for cell in script if not cell.defines & taken), *cells[at:]]


def _code(text: str) -> set[str]:
    return {line.partition("#")[0].strip() for line in text.splitlines()} - {""}
