"""Put a student's cells together with the source's checks and locked cells."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from autograder.notebooks.cells import Cell
from autograder.notebooks.recognise import Recognised, named_cells, recognise
from autograder.notebooks.repairs import repairs
from autograder.notebooks.source import Challenge, Source


@dataclass(frozen=True)
class Slot:
    """One cell of the notebook that will be run."""

    cell: Cell
    original: Cell | None = None  # The source's cell that it stands for, if any.

    @property
    def is_students(self) -> bool:
        return self.original is None or self.original.is_answer


@dataclass(frozen=True)
class Merged:
    slots: list[Slot]
    notes: list[str]
    absent: list[str]  # Answers that were not found.


def merge(source: Source, handed_in: list[Cell]) -> Merged:
    """All of the student's cells in their order, with each fixed cell once, from the source."""
    recognised = recognise(source, handed_in)
    copies, named = recognised.copies, named_cells(source)
    known = {index: cell for cell in reversed(named) for index in copies.get(cell.grade_id, [])}

    # Sort keys: the student's cell i is at (i, 0), and (i, n) comes after it.
    placed: list[tuple[tuple[int, int], Slot]] = []
    for index, cell in enumerate(handed_in):
        if index in recognised.superseded:
            continue  # Run, the stub would replace an answer typed above it.
        if (original := known.get(index)) is None:
            placed.append(((index, 0), Slot(cell)))
        elif original.is_answer:
            stands = index == copies[original.grade_id][-1]
            slot = Slot(replace(cell, kind=original.kind), original if stands else None)
            placed.append(((index, 0), slot))

    standing = {slot.original.grade_id for _, slot in placed if slot.original}
    moved = []
    for order, (original, at) in enumerate(_places(named, recognised, len(handed_in)), 1):
        if original.is_fixed:
            placed.append(((at, order), Slot(original, original)))
            if original.kind == "code" and at not in copies.get(original.grade_id, [at]):
                moved.append(original.grade_id)
        elif original.grade_id not in standing:
            # It comes back empty, for the gradebook's sake, and never as the source's solution.
            placed.append(((at, order), Slot(Cell(original.kind, ""), original)))
    return Merged(
        [slot for _, slot in sorted(placed, key=lambda pair: pair[0])],
        repairs(source, handed_in, recognised, moved),
        [cell.grade_id for cell in named if cell.is_answer and cell.grade_id not in copies],
    )


def _places(named: list[Cell], recognised: Recognised, size: int) -> list[tuple[Cell, int]]:
    """For each of the source's cells, the student's cell at or after which it belongs.

    A cell stays where the student has it, provided that a check follows the last copy of its
    answer and that a locked cell precedes the answers that may need it.
    """
    copies, known = recognised.copies, recognised.landmarks - recognised.superseded
    starts = [copies.get(cell.grade_id, [size])[0] if cell.is_answer else size for cell in named]
    places = []
    given_at = answer_at = check_at = -1
    for order, cell in enumerate(named):
        found = copies.get(cell.grade_id, [])
        if cell.is_answer and found:
            answer_at, at = found[0], found[-1]
            check_at = at
        elif cell.is_check:
            floor = max(given_at, check_at)
            at = floor
            while at + 1 < size and at + 1 not in known:  # The student's cells that go with it.
                at += 1
            at = check_at = next((index for index in found if index > floor), at)
        else:
            floor, ceiling = max(given_at, answer_at), min(starts[order:])
            fallback = min(max(floor, check_at), ceiling - 1)
            at = given_at = next((index for index in found if floor < index < ceiling), fallback)
        places.append((cell, at))
    return places


def around(
    source: Source,
    cells: list[Cell],
    challenges: Iterable[Challenge],
    marked: Challenge | None = None,
) -> list[Slot]:
    """Code that is not laid out as a notebook, after the given cells and before the checks.

    The last of the cells may be `marked` as the answer to a challenge.
    """
    checks = [check.cell for challenge in challenges for check in challenge.checks]
    return [
        *(Slot(cell, cell) for cell in source.given),
        *map(Slot, cells[:-1]),
        *(Slot(cell, marked.answer if marked else None) for cell in cells[-1:]),
        *(Slot(cell, cell) for cell in checks),
    ]
