"""Write an assignment as students get it, and record it in the gradebook."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.authoring.layout import signature_faults, unlocked_givens
from autograder.authoring.release import Versions, notebook_bytes
from autograder.classroom.drawing import Edition, draw_edition, key_table
from autograder.classroom.files import replace_folder, write_whole
from autograder.classroom.folder import ClassFolder
from autograder.classroom.gradebook import define_assignment, open_gradebook
from autograder.classroom.marking import failed_by_solution
from autograder.classroom.names import is_notebook
from autograder.classroom.sources import (
    other_language,
    read_variants,
    read_versions,
    supporting_files,
)
from autograder.classroom.submissions import read_submission
from autograder.notebooks.cells import salvage_cells
from autograder.notebooks.copies import without_copies
from autograder.notebooks.draws import Draws, draws_path, read_draws
from autograder.notebooks.editions import Draw, cases_held, other_cases
from autograder.notebooks.source import Source


@dataclass(frozen=True)
class Released:
    place: Path
    notes: list[str]


def release(folder: ClassFolder, name: str, edition: Edition, students: Sequence[str]) -> Released:
    versions = read_versions(folder, name, releasing=True)
    record = draws_path(folder.root, name)
    before = read_draws(record)
    sources = [each.source for each in versions.values()]
    draws = draw_edition(folder, name, sources, before, edition, students)
    notes = _warn_of_change(folder, name, sources, before, draws)
    notes += _warn_of_new_keys(folder.students(name), before, draws)
    # First of all, since nothing may be handed out that has not been recorded.
    if draws.seed is not None or draws.public.cases or record.exists():
        write_whole(record, draws.to_bytes())
    if not folder.config.GenerateAssignment.get("no_database", False):
        with open_gradebook(folder) as gradebook:
            notes += define_assignment(gradebook, name, for_the_class(versions, draws))
        if draws.public.cases:
            write_whole(key := folder.root / "keys" / f"{name}.csv", key_table(draws, students))
            notes.append(f"The answer key is {key}")

    beside = supporting_files(folder, name)
    files = without_copies(beside, sources)
    notes += [
        f"Left out `{n}`, since it holds solutions, keys or hidden tests."
        for n in beside
        if n not in files
    ]
    readers = students if draws.each_student else ["."]
    for reader in readers:
        draw = draws.released_to(reader) or Draw()
        notebooks = {p.name: notebook_bytes(v.with_draw(draw).student) for p, v in versions.items()}
        replace_folder(folder.path("release", name, reader), files | notebooks)
    # What is left of another edition could be handed out by mistake.
    for reader in {".", *(draw.student for draw in draws.draws if draw.student)} - set(readers):
        if (stale := folder.path("release", name, reader)).is_dir():
            replace_folder(stale, {})
            os.removedirs(stale)  # And the student's own folder, if that leaves it empty.
    notes += [n for source in sources for c in source.challenges for n in signature_faults(c)]
    notes += [note for source in sources for note in unlocked_givens(source)]
    notes += _warn_of_faulty_checks(folder, name, versions)
    return Released(folder.path("release", name, "STUDENT" if draws.each_student else "."), notes)


def for_the_class(versions: dict[Path, Versions], draws: Draws) -> dict[Path, Versions]:
    """The gradebook has room for one version: the class's, or else the public one."""
    draw = draws.graded_against("")
    return {path: each.with_draw(draw) for path, each in versions.items()}


def _warn_of_faulty_checks(
    folder: ClassFolder, name: str, versions: dict[Path, Versions]
) -> list[str]:
    if other_language(folder, name):
        return []
    assignment = read_variants(folder, name, versions, confined=False).assignment_of("")
    return [
        f"The solution in {notebook}.ipynb fails `{check.grade_id}`, and so may a right answer. "
        f"Mend the source and release again before you hand it out.\n{check.hint}"
        for notebook, checks in failed_by_solution(assignment).items()
        for check in checks
    ]


def _warn_of_change(
    folder: ClassFolder, name: str, sources: Sequence[Source], before: Draws, now: Draws
) -> list[str]:
    def has_other_numbers(student: str) -> bool:
        if (draw := now.graded_against(student)).cases == before.graded_against(student).cases:
            return False
        place = folder.path("submitted", name, student)
        files = read_submission(student, place, folder.submitted, folder.layout.ignore).files
        cells = [
            c for n, content in files.items() if is_notebook(n) for c in salvage_cells(content)
        ]
        return any(other_cases(draw, cases_held(source, cells)) for source in sources)

    moved = list(filter(has_other_numbers, folder.students(name)))
    if not moved:
        return []
    return [
        f"Submissions to {name} on other numbers than these: {len(moved)}. They will be held for "
        "review. To go back, release it again as it was; no draw is ever discarded."
    ]


def _warn_of_new_keys(handed_in: Sequence[str], before: Draws, now: Draws) -> list[str]:
    pairs = [(before.graded_against(each), now.graded_against(each)) for each in handed_in]
    count = sum(old.cases == new.cases and old.keys != new.keys for old, new in pairs)
    return [
        f"Submissions whose answer key has now changed: {count}. They will be graded by the source "
        "as it stands. If that is unfair to them, undo the edit and release again."
    ] * bool(count)
