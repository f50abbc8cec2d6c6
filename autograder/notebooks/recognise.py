"""Find which of a student's cells stand for which of the source's."""

import re
from collections import defaultdict
from dataclasses import dataclass

from autograder.notebooks.cells import Cell
from autograder.notebooks.source import Challenge, Source


@dataclass(frozen=True)
class Recognised:
    copies: dict[str, list[int]]  # By grade id: where in the student's notebook, in order.
    inferred: list[str]  # Answers that were found without their metadata.
    superseded: set[int]  # Untouched stubs whose answer was typed elsewhere.
    landmarks: set[int]  # Every cell that came from the source, named or not.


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

    plain = {c.source.strip() for c in source.cells if not (c.is_answer or c.is_fixed)} - {""}
    taken = {index for found in copies.values() for index in found}
    taken |= {index for index, cell in enumerate(handed_in) if cell.source.strip() in plain}
    strays = {index: cell.defines for index, cell in enumerate(handed_in) if index not in taken}
    superseded: set[int] = set()
    for order, challenge in enumerate(source.challenges):
        found = copies.get(challenge.id, [])
        # A cell copied to be used for something else keeps its metadata, but is no answer.
        if defining := [index for index in found if handed_in[index].defines & challenge.names]:
            found = copies[challenge.id] = defining
        alike = [index for index, names in strays.items() if names & challenge.names]
        stubs = [index for index in alike if is_untouched(handed_in[index], challenge.stub)]
        tried = [index for index in alike if index not in stubs]
        later = {name for each in source.challenges[order + 1 :] for name in each.names}
        is_filled = not all(is_untouched(handed_in[index], challenge.stub) for index in found)
        if (is_filled or tried) and not challenge.names & later:
            superseded.update(stubs)
        if is_filled:
            continue
        if retyped := _own(tried, challenge, copies, later) or ([] if found else stubs[:1]):
            superseded |= {*found, *stubs[:1]} - set(retyped)
            copies[challenge.id] = retyped
            inferred.append(challenge.id)
            for index in [*retyped, *stubs[:1]]:
                strays[index] = strays[index] - challenge.names if len(tried) > 1 else strays[index]
    spare = _spare_stubs(source, handed_in, copies)
    copies = {name: [at for at in found if at not in spare] for name, found in copies.items()}
    superseded |= spare
    landmarks = taken | {index for found in copies.values() for index in found}
    return Recognised(copies, list(dict.fromkeys(inferred)), superseded, landmarks)


def _own(
    cells: list[int], challenge: Challenge, copies: dict[str, list[int]], later: set[str]
) -> list[int]:
    """Of the cells that define its names, its answer: notebooks often use a name again."""
    checks = [index for check in challenge.checks for index in copies.get(check.cell.grade_id, [])]
    if above := [index for index in cells if checks and index < min(checks)]:
        return above
    return cells[:1] if challenge.names & later else cells


def _spare_stubs(source: Source, handed_in: list[Cell], copies: dict[str, list[int]]) -> set[int]:
    """Untouched copies of an answer cell, of which another copy has been filled in."""
    spare = set()
    for cell in (cell for cell in source.cells if cell.is_answer):
        found = copies.get(cell.grade_id, [])
        stubs = {index for index in found if is_untouched(handed_in[index], cell.as_released)}
        if len(stubs) < len(found):
            spare |= stubs
    return spare


def attempted(source: Source, handed_in: list[Cell]) -> set[str]:
    """The source's answers that this notebook has a go at."""
    copies = recognise(source, handed_in).copies
    return {
        cell.grade_id
        for cell in source.cells
        for index in copies.get(cell.grade_id, [])
        if cell.is_answer and not is_untouched(handed_in[index], cell.as_released)
    }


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

    instructors_words = {w for c in named if c.is_fixed for w in re.findall(r"\w+", c.source)}

    copies: dict[str, list[int]] = defaultdict(list)
    for index, cell in enumerate(handed_in):
        original = by_grade_id.get(cell.grade_id)
        if original is None and (alike := by_text.get(cell.source.strip())):
            original = alike.pop(0)
        elif original is None and cell.id in by_id and by_id[cell.id].kind == cell.kind:
            original = by_id[cell.id]
        if original and not _holds_work(cell, original, asked_for, instructors_words):
            copies[original.grade_id].append(index)
    return dict(copies)


def _holds_work(cell: Cell, original: Cell, asked_for: set[str], instructors: set[str]) -> bool:
    """What a student typed into one of the instructor's cells, or a copy, is still their work."""
    if not original.is_fixed or cell.source.strip() == (text := original.as_released.strip()):
        return False
    if original.kind != "code":
        return text in cell.source
    functions = set(re.findall(r"^(?:def|class) +(\w+)", cell.source, re.M))
    has_helper = original.is_check and bool(functions - instructors)
    return has_helper or bool((cell.defines - original.defines) & asked_for)
