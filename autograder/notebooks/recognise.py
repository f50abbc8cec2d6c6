"""Find which of a student's cells stand for which of the source's."""

from collections import defaultdict
from dataclasses import dataclass

from autograder.notebooks.cells import Cell
from autograder.notebooks.source import Source


@dataclass(frozen=True)
class Recognised:
    copies: dict[str, list[int]]  # By grade id: where in the student's notebook, in order.
    inferred: list[str]  # Answers that were found without their metadata.


def named_cells(source: Source) -> list[Cell]:
    return [cell for cell in source.cells if cell.is_answer or cell.is_fixed]


def is_untouched(cell: Cell, stub: str) -> bool:
    return cell.source.split() in (stub.split(), [])


def recognise(source: Source, handed_in: list[Cell]) -> Recognised:
    """By metadata; failing that by text or cell id; and for an answer, by the names it defines."""
    copies = _by_label_or_text(source, handed_in)
    labelled = {cell.grade_id for cell in handed_in}
    answers = [cell.grade_id for cell in source.cells if cell.is_answer]
    inferred = [name for name in answers if name in copies and name not in labelled]

    taken = {index for found in copies.values() for index in found}
    strays = [(index, cell.defines) for index, cell in enumerate(handed_in) if index not in taken]
    for challenge in source.challenges:
        if all(is_untouched(handed_in[i], challenge.stub) for i in copies.get(challenge.id, [])):
            retyped = [index for index, names in strays if names & challenge.names]
            if retyped:
                copies[challenge.id] = retyped
                inferred.append(challenge.id)
    return Recognised(copies, list(dict.fromkeys(inferred)))


def attempted(source: Source, handed_in: list[Cell]) -> int:
    """How many of the source's answers this notebook has a go at."""
    copies = recognise(source, handed_in).copies
    return sum(
        any(not is_untouched(handed_in[i], cell.as_released) for i in copies.get(cell.grade_id, []))
        for cell in source.cells
        if cell.is_answer
    )


def _by_label_or_text(source: Source, handed_in: list[Cell]) -> dict[str, list[int]]:
    named = named_cells(source)
    by_grade_id = {cell.grade_id: cell for cell in named}
    labelled = {cell.grade_id for cell in handed_in}
    lost = [cell for cell in named if cell.grade_id not in labelled]
    # An id such as "3" can recur by chance, so an id alone never makes code the instructor's.
    by_id = {c.id: c for c in lost if c.id and (c.is_answer or c.kind != "code")}
    by_text: dict[str, list[Cell]] = defaultdict(list)
    for cell in lost:
        if cell.is_fixed and (text := cell.as_released.strip()):
            by_text[text].append(cell)
    asked_for = {name for challenge in source.challenges for name in challenge.names}

    copies: dict[str, list[int]] = defaultdict(list)
    for index, cell in enumerate(handed_in):
        original = by_grade_id.get(cell.grade_id)
        if original is None and (alike := by_text.get(cell.source.strip())):
            original = alike.pop(0)
        elif original is None and cell.id in by_id and by_id[cell.id].kind == cell.kind:
            original = by_id[cell.id]
        # An answer typed into a check cell, or into a copy of one, is still the student's work.
        if original and not (original.is_fixed and (cell.defines - original.defines) & asked_for):
            copies[original.grade_id].append(index)
    return dict(copies)
