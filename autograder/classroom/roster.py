"""The class list, which the class folder remembers."""

import json
import re
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from autograder.classroom.files import write_whole
from autograder.classroom.people import Row, Student, canonical, is_usable_id, read_people
from autograder.errors import UserError
from autograder.notebooks.stored import read_stored

FILE = ".bayes-roster.json"
FORMAT = 1


@dataclass(frozen=True)
class Roster:
    students: list[Student] = field(default_factory=list)
    # From Moodle's worksheets, by assignment: student ids by participant number, and groups.
    participants: dict[str, dict[str, str]] = field(default_factory=dict)
    groups: list[str] = field(default_factory=list)
    former: list[Student] = field(default_factory=list)  # On an earlier list, should they return.
    statuses: dict[str, dict[str, str]] = field(default_factory=dict)  # Keyed as `participants` is.

    def absent(self, handed_in: Collection[str]) -> list[Student]:
        return [each for each in self.students if each.id not in handed_in and not each.is_dummy]

    @cached_property
    def _indexes(self) -> list[dict[str, Student | None]]:
        indexes = []
        for column in ("lms_user_id", "id", "email"):
            index: dict[str, Student | None] = {}
            for student in self.students:
                key = canonical(getattr(student, column))
                index[key] = None if key in index else student  # Shared by two: says nothing.
            indexes.append(index)
        return indexes

    def find(self, *identifiers: str) -> Student | None:
        """By the LMS's id, our own or the email address. Never by name."""
        keys = [canonical(identifier) for identifier in identifiers if identifier]
        return next(
            (found for key in keys for each in self._indexes if (found := each.get(key))), None
        )

    def in_row(self, row: Row) -> list[Student]:
        """Everyone whom a row's identifiers point to, on the best evidence first."""
        if known := self._indexes[0].get(canonical(row.student.lms_user_id) or "\0"):
            return [known]
        own = "" if row.student.id == row.participant else row.student.id
        found = (self.find(identifier) for identifier in [*reversed(row.other_ids), own])
        return list(dict.fromkeys(filter(None, found)))


def class_roster(
    root: Path,
    given: Path | None = None,
    assignment: str | None = None,
    handed_in: Collection[str] = (),
) -> Roster:
    """The remembered roster, after replacing it with the one given, if any."""
    roster = _remembered(root / FILE)
    if given:
        roster = _updated(roster, given, assignment, handed_in)
        write_whole(root / FILE, json.dumps({"format": FORMAT, **asdict(roster)}).encode())
    return roster


def _remembered(path: Path) -> Roster:
    advice = "Delete it, and give --roster again."
    return read_stored(path, FORMAT, _parsed, advice) if path.exists() else Roster()


def _parsed(stored: dict[str, Any]) -> Roster:
    students, former = ([Student(**s) for s in stored[name]] for name in ("students", "former"))
    return Roster(
        students, stored["participants"], stored["groups"], former, stored.get("statuses", {})
    )


def _updated(
    before: Roster, path: Path, assignment: str | None, handed_in: Collection[str]
) -> Roster:
    _, system, rows = read_people(path)
    if not rows:
        raise UserError(f"{path} lists no student under its header.")
    if system != "plain":
        # Students whom the class already knows keep their ids, and with them their variants.
        everyone = replace(before, students=[*before.students, *before.former])
        numbers = before.participants.get(assignment or "", {})
        rows = [replace(row, student=_as_known(row, everyone, numbers, handed_in)) for row in rows]
    students = _checked(path, rows)
    participants, statuses = dict(before.participants), dict(before.statuses)
    if system == "moodle" and assignment:
        participants[assignment] = {row.participant: row.student.id for row in rows}
        statuses[assignment] = {row.participant: row.status for row in rows}
    groups = sorted({*before.groups, *(row.group for row in rows if row.group)})
    present = {student.id for student in students}
    former = [each for each in [*before.students, *before.former] if each.id not in present]
    return Roster(students, participants, groups, former, statuses)


def _as_known(
    row: Row, roster: Roster, numbers: dict[str, str], handed_in: Collection[str]
) -> Student:
    known = next(iter(roster.in_row(row)), None) or roster.find(numbers.get(row.participant, ""))
    if known:
        return replace(known, lms_user_id=row.student.lms_user_id or known.lms_user_id)
    if not roster.students and row.participant in handed_in:  # Graded before there was a roster.
        return replace(row.student, id=row.participant)
    return row.student


def _checked(path: Path, rows: Iterable[Row]) -> list[Student]:
    seen: dict[str, Row] = {}
    for row in rows:
        where, own_id = f"{path}, row {row.at + 1},", row.student.id
        if not own_id:
            raise UserError(f"{where} has no id. Give it one, or delete the row.")
        if re.fullmatch(r"\d[.,]\d+E\+\d+", own_id, re.I):
            raise UserError(
                f"{where} has the id {own_id}: a spreadsheet has rounded it. "
                "Download the list again, and keep that column as text."
            )
        if not is_usable_id(own_id):
            raise UserError(
                f"{where} has the id {own_id!r}, which cannot name a folder. Change it."
            )
        if (first := seen.setdefault(canonical(own_id), row)).student != row.student:
            raise UserError(f"{where} has the same id as row {first.at + 1}. Correct one of them.")
    return [row.student for row in seen.values()]
