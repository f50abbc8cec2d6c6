"""Say what had to be put right in a student's notebook."""

from autograder.notebooks.cells import Cell
from autograder.notebooks.recognise import Recognised, named_cells
from autograder.notebooks.source import Source

MOST_NAMED = 4


def repairs(
    source: Source, handed_in: list[Cell], recognised: Recognised, moved: list[str]
) -> list[str]:
    absent, missing, edited, doubled = [], [], [], []
    for original in named_cells(source):
        name = original.grade_id
        found = [handed_in[index] for index in recognised.copies.get(name, [])]
        if len(found) > 1:
            doubled.append(name)
        if original.is_answer and not found:
            absent.append(name)
        elif original.is_fixed and original.kind == "code":
            if not found:
                missing.append(name)
            elif any(_is_edited(copy, original) for copy in found):
                edited.append(name)
    kinds = {
        "Answers found outside their marked cells, by cell id or by name": recognised.inferred,
        "Answer cells that could not be found": absent,
        "Missing, and restored from the source": missing,
        "Not as in the source, and restored from it": edited,
        "Out of place, and moved back": moved,
        "There more than once (a test counts once, and the last answer stands)": doubled,
    }
    answers = sum(cell.is_answer for cell in source.cells)
    if answers > 1 and len(absent) == answers:
        return ["None of this assignment's answer cells could be found. Is it another assignment?"]
    return [f"{what}: {listed(names)}." for what, names in kinds.items() if names]


def listed(names: list[str]) -> str:
    first = ", ".join(f"`{name}`" for name in names[:MOST_NAMED])
    return first + f" and {len(names) - MOST_NAMED} more" * (len(names) > MOST_NAMED)


def _is_edited(copy: Cell, original: Cell) -> bool:
    return (
        copy.kind != original.kind
        or copy.source.split() not in (original.as_released.split(), original.source.split())
        or copy.nbgrader.get("points", original.points) != original.points
        or "skip-execution" in copy.tags
    )
