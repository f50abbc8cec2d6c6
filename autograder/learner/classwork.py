"""Tell our challenges from a teacher's, of which a student has only the visible checks."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from autograder.notebooks.cells import Cell, read_bytes
from autograder.notebooks.source import Challenge, Source, source_of

_QUOTED_PATH = re.compile(r"""["'](\w[\w ./-]{0,60})["']""")


def chapter_of(cells: list[Cell], sources: list[Source]) -> Source | None:
    """The chapter that a notebook comes from. A teacher's own may share a few names with ours."""
    held = {cell.grade_id for cell in cells if cell.is_answer and cell.kind == "code"}
    clues = held | {name for cell in cells for name in cell.defines}

    def overlap(source: Source) -> int:
        return sum(bool(clues & {each.id, *each.names}) for each in source.challenges)

    best = max(sources, key=overlap)
    has_title = any(cell.source.strip() == best.cells[0].source.strip() for cell in cells)
    return best if overlap(best) and (has_title or 2 * overlap(best) > len(held)) else None


def teachers_own(path: Path, cells: list[Cell], ours: Source | None) -> Source:
    """The notebook as its own source, less the challenges of `ours`, which it was made from."""
    labelled: dict[str, Cell] = {}
    for cell in cells:
        if cell.grade_id and (not cell.is_check or _can_run(cell)):
            labelled.setdefault(cell.grade_id, _as_handed_out(cell))
    source = source_of(path, list(labelled.values()))
    known = {each.id for each in ours.challenges} if ours else set()
    return source.only([each for each in source.challenges if each.checks and each.id not in known])


def files_named(path: Path, cells: list[Cell]) -> dict[str, bytes]:
    """The data beside a notebook. Not all of its folder, which could be a whole home."""
    quoted = _QUOTED_PATH.findall("\n".join(cell.source for cell in cells))
    paths = {name: path.parent / name for name in quoted if ".." not in name}
    return {name: read_bytes(file) for name, file in paths.items() if file.is_file()}


def only_visible(challenges: Sequence[Challenge]) -> list[str]:
    names = ", ".join(f"`{each.id}`" for each in challenges)
    return [f"Only the visible checks ran for {names}. Your teacher has more."] * bool(names)


def teacher_checks(applied: Sequence[Challenge]) -> list[str]:
    return [
        f"`{each.id}` has your class's own numbers: your teacher checks it." for each in applied
    ]


def _can_run(check: Cell) -> bool:
    return check.has_code and isinstance(check.nbgrader.get("points"), int | float)


def _as_handed_out(cell: Cell) -> Cell:
    """The stub is not known, but one that stops the whole cell is still there to be seen."""
    if not cell.is_answer:
        return cell
    is_stub = re.search(r"^raise NotImplementedError", cell.source, re.M)
    return replace(cell, released=cell.source if is_stub else "")
