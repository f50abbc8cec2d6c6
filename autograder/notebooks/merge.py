"""Put a student's cells together with the source's checks and locked cells."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from autograder.notebooks import regions
from autograder.notebooks.cells import Cell
from autograder.notebooks.source import Challenge, Source


@dataclass(frozen=True)
class Slot:
    """One cell of the notebook that will be run."""

    cell: Cell
    original: Cell | None = None  # The source's cell that it stands for, if any.

    @property
    def is_students(self) -> bool:
        return self.original is None or not self.original.is_fixed


@dataclass(frozen=True)
class Merged:
    slots: list[Slot]
    notes: list[str]


def merge(source: Source, handed_in: list[Cell]) -> Merged:
    """All of the student's cells in their order, with each fixed cell once, from the source."""
    copies, guessed = _recognise(source, handed_in)
    notes = _repairs(source, handed_in, copies, guessed)
    originals = {cell.grade_id: cell for cell in source.cells if cell.is_answer or cell.is_fixed}
    known = {index: originals[name] for name, found in copies.items() for index in found}

    # Sort keys: the student's cell i is at (i, 0), and (i, n) comes after it.
    placed: list[tuple[tuple[int, int], Slot]] = []
    for index, cell in enumerate(handed_in):
        original = known.get(index)
        if original is None or original.is_answer:
            is_last_copy = original is not None and index == copies[original.grade_id][-1]
            placed.append(((index, 0), Slot(cell, original if is_last_copy else None)))

    def end_of_run(index: int) -> int:
        """The last of the student's own cells that directly follow this one."""
        while index + 1 < len(handed_in) and index + 1 not in known:
            index += 1
        return index

    given_at = answer_at = check_at = -1
    in_order = list(originals.values())
    for order, original in enumerate(in_order, 1):
        found = copies.get(original.grade_id, [])
        if original.is_answer and found:
            answer_at, check_at = found[0], found[-1]
            continue
        floor = max(given_at, check_at if original.is_check else answer_at)
        later = [copies[c.grade_id][0] for c in in_order[order:] if c.is_answer and copies.get(c.grade_id)]  # fmt: skip
        if original.is_check:
            later = [index for index in later if index > floor]
        ceiling = min(later, default=len(handed_in))
        at = next((index for index in found if floor < index < ceiling), None)
        if at is None:
            at = end_of_run(floor) if original.is_check else min(floor, ceiling - 1)
            if found:
                notes.append(f"`{original.grade_id}` had been moved, and was put back.")
        if original.is_check:
            check_at = at
        else:
            given_at = at
        # An answer that is missing comes back as a stub, never as the source's solution.
        cell = Cell(original.kind, "") if original.is_answer else original
        placed.append(((at, order), Slot(cell, original)))
    return Merged([slot for _, slot in sorted(placed, key=lambda pair: pair[0])], notes)


def _recognise(source: Source, handed_in: list[Cell]) -> tuple[dict[str, list[int]], set[str]]:
    """For each of the source's named cells, where the student's copies are; and which of them
    had to be found without their metadata."""
    named = [cell for cell in source.cells if cell.is_answer or cell.is_fixed]
    by_grade_id = {cell.grade_id: cell for cell in named}
    by_id = {cell.id: cell for cell in named if cell.id}
    by_text = {regions.visible(cell.source).strip(): cell for cell in named if cell.is_fixed}
    by_text.pop("", None)
    asked_for = {name for challenge in source.challenges for name in challenge.names}
    labelled = {cell.grade_id for cell in handed_in}

    copies: dict[str, list[int]] = defaultdict(list)
    for index, cell in enumerate(handed_in):
        original = by_grade_id.get(cell.grade_id)
        if original is None:
            original = by_text.get(cell.source.strip())
            if original is None and cell.id in by_id and _resembles(cell, by_id[cell.id]):
                original = by_id[cell.id]
            if original is not None and original.grade_id in labelled:
                original = None
        # An answer typed into a check cell or a copy of one is still the student's work.
        if original and not (original.is_fixed and (cell.defines - original.defines) & asked_for):
            copies[original.grade_id].append(index)

    taken = {index for found in copies.values() for index in found}
    definitions = [(i, cell.defines) for i, cell in enumerate(handed_in) if i not in taken]
    guessed = {name for name in copies if name not in labelled and by_grade_id[name].is_answer}
    for challenge in source.challenges:
        if all(is_untouched(handed_in[i], challenge.stub) for i in copies.get(challenge.id, [])):
            retyped = [i for i, names in definitions if names & challenge.names and i not in taken]
            if retyped:
                copies[challenge.id] = retyped
                taken.update(retyped)
                guessed.add(challenge.id)
    return dict(copies), guessed


def _resembles(cell: Cell, original: Cell) -> bool:
    """Cell ids such as "3" recur by chance, so an id alone never makes code the instructor's."""
    return cell.kind == original.kind and (original.is_answer or cell.kind != "code")


def is_untouched(cell: Cell, stub: str) -> bool:
    return cell.source.split() in (stub.split(), [])


def _repairs(
    source: Source, handed_in: list[Cell], copies: dict[str, list[int]], guessed: set[str]
) -> list[str]:
    missing, edited, doubled = [], [], []
    for original in source.cells:
        found = [handed_in[index] for index in copies.get(original.grade_id, [])]
        if len(found) > 1:
            doubled.append(original.grade_id)
        if not found and (original.is_answer or (original.is_fixed and original.kind == "code")):
            missing.append(original.grade_id)
        elif original.is_fixed and any(_is_edited(copy, original) for copy in found):
            edited.append(original.grade_id)
    kinds = {
        "Found outside their marked cells, by cell id or by the names they define": sorted(guessed),
        "Missing, and put back as released": missing,
        "Different from the source, and replaced by it": edited,
        "There more than once; a check counts once, and the last answer stands": doubled,
    }
    return [
        f"{what}: {', '.join(f'`{name}`' for name in names)}."
        for what, names in kinds.items()
        if names
    ]


def _is_edited(copy: Cell, original: Cell) -> bool:
    if original.kind != "code":
        return False
    texts = (regions.visible(original.source).split(), original.source.split())
    tags = copy.metadata.get("tags")
    return (
        copy.kind != original.kind
        or copy.source.split() not in texts
        or copy.nbgrader.get("points", original.points) != original.points
        or (isinstance(tags, list) and "skip-execution" in tags)
    )


def around(source: Source, cells: list[Cell], challenges: Iterable[Challenge]) -> list[Slot]:
    """Code that is not laid out as a notebook, after the given cells and before the checks."""
    checks = [check.cell for challenge in challenges for check in challenge.checks]
    return [
        *(Slot(cell, cell) for cell in source.given),
        *map(Slot, cells),
        *(Slot(cell, cell) for cell in checks),
    ]
