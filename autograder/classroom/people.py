"""Who a row of a class list or of an LMS's gradebook is."""

import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from autograder.classroom.tables import Table, folded, read_table
from autograder.errors import UserError

System = Literal["plain", "canvas", "moodle", "blackboard"]
_KEY_TITLES = {"id", "studentid", "username", "identifier"}
_FOLDER_NAME = re.compile(r'(?!\.)[^\x00-\x1f/\\:*?"<>|{}]{1,128}')


@dataclass(frozen=True)
class Student:
    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_user_id: str = ""

    @property
    def is_dummy(self) -> bool:
        """Canvas lists one with every class, for the teacher's Student View."""
        return f"{self.first_name} {self.last_name}".strip() == "Test Student"


@dataclass(frozen=True)
class Row:
    at: int
    student: Student
    other_ids: list[str] = field(default_factory=list)  # What a class list might know them by.
    participant: str = ""  # Moodle's number, which holds for one assignment only.
    group: str = ""
    status: str = ""  # Moodle's, such as "Submitted for grading - 2 hours late".


def is_usable_id(text: str) -> bool:
    return bool(_FOLDER_NAME.fullmatch(text)) and len(text.encode(errors="replace")) < 250


def canonical(identifier: str) -> str:
    return unicodedata.normalize("NFC", identifier).casefold()


def read_people(path: Path) -> tuple[Table, System, list[Row]]:
    needs = "an `id` column (or Canvas's `ID`, Blackboard's `Username` or Moodle's `Identifier`)"
    table = read_table(path, _KEY_TITLES, needs)
    titles = set(map(folded, table.header))
    system: System = "plain"
    if "identifier" in titles and "id" not in titles:
        system = "moodle"
    elif {"id", "sisloginid"} <= titles or {"id", "student", "section"} <= titles:
        system = "canvas"
    elif "username" in titles and "id" not in titles:
        system = "blackboard"
    rows = []
    for at, cells in table.records():
        if len(table.rows[at]) > len(table.header) and any(table.rows[at][len(table.header) :]):
            raise UserError(
                f"{path}, row {at + 1}, has more cells than the header. "
                f"Put quotation marks round any name with `{table.separator}` in it."
            )
        if system != "canvas" or cells.get("id"):  # Canvas has rows on posting and on points.
            rows.append(_row(system, at, _Cells(cells)))
    return table, system, rows


class _Cells(dict[str, str]):
    def __missing__(self, title: str) -> str:
        return ""


def _row(system: System, at: int, cells: _Cells) -> Row:
    first, last = cells["firstname"], cells["lastname"]
    email = cells["email"] or cells["emailaddress"]
    if system == "canvas":
        if cells["student"]:
            last, _, first = cells["student"].rpartition(", ")
        login = cells["sisloginid"]
        student = Student(cells["id"], first, last, login if "@" in login else "", cells["id"])
        return Row(at, student, [cells["sisuserid"], login])
    if system == "blackboard":
        student = Student(cells["username"], first, last, email, cells["username"])
        return Row(at, student, [cells["studentid"], email])
    if system == "moodle":
        number = re.sub(r"\D", "", cells["identifier"])
        student = Student(cells["idnumber"] or email or number, cells["fullname"], "", email)
        return Row(at, student, [email], number, cells["group"], cells["status"])
    # Excel is often made to keep leading zeros by writing ="007".
    own_id = re.sub(r'^="(.*)"$', r"\1", cells["id"] if "id" in cells else cells["studentid"])
    return Row(at, Student(own_id, first, last, email, cells["lmsuserid"]))
