"""Fill scores into the file that an LMS's gradebook exported."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from autograder.classroom.people import Row, System, canonical, read_people
from autograder.classroom.roster import Roster
from autograder.classroom.tables import Table, folded
from autograder.errors import UserError

_GRADE_COLUMN = {
    "canvas": re.compile(r"(?P<title>.*\S) \(\d+\)"),
    "blackboard": re.compile(r"(?P<title>.*?)(?: ?\[Total Pts: (?P<most>[^\]]*)\])? ?\|\d+"),
}
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")


@dataclass(frozen=True)
class Scores:
    assignment: str
    points: Mapping[str, float]  # By student: only those that are to go out.
    most: float


def fill_template(
    path: Path,
    system: System,
    wanted: str | None,
    scores: Scores,
    roster: Roster,
    tell: Callable[[str], None],
) -> bytes:
    assignment, points, max_score = scores.assignment, scores.points, scores.most
    table, found, people = read_people(path)
    if found != system:
        what = "a plain list" if found == "plain" else f"{found.title()}'s"
        raise UserError(f"{path} is not a {system.title()} gradebook: it looks like {what}.")
    column, others = _columns(table, system, assignment, wanted)
    most = _maximum(table, system, column)
    limit = float(most.replace(",", ".")) if most else max_score
    if limit != max_score:
        tell(f"The maximum is {most} in {path.name}, but {max_score:g} here. Nothing was rescaled.")

    rows, placed = [list(row) for row in table.rows], dict[str, int]()
    by_id = {canonical(student): student for student in points}
    for person in people:
        if (student := by_id.get(canonical(_student(person, assignment, roster)))) is None:
            continue
        if placed.setdefault(student, person.at) != person.at:
            raise UserError(
                f"{path}: rows {placed[student] + 1} and {person.at + 1} are both {student}."
            )
        row = rows[person.at]
        row += [""] * (len(table.header) - len(row))
        if row[column].strip() == "EX":
            tell(f"{student} is excused in the LMS, and stays so.")
            continue
        number = f"{points[student]:.2f}"
        row[column] = number.replace(".", ",") if "," in most else number
    if system == "moodle" and (skipped := [name for name in placed if points[name] > limit]):
        tell(f"Moodle skips a score above its maximum, and so will skip: {', '.join(skipped)}.")
    if rowless := sorted(points.keys() - placed.keys()):
        tell(f"Graded, but with no row in {path.name}: {', '.join(rowless)}.")
    # Without the other grade columns, an old template cannot undo newer grades.
    return table.saved_with([c for at, c in enumerate(row) if at not in others] for row in rows)


def _student(person: Row, assignment: str, roster: Roster) -> str:
    if len(known := roster.in_row(person)) > 1:
        raise UserError(
            f"Row {person.at + 1} of the template could be {known[0].id} or {known[1].id}. Give "
            "it to `bayes grade` as --roster, with the download, and export again."
        )
    if known:
        return known[0].id
    if person.participant:
        return roster.participants.get(assignment, {}).get(
            person.participant, "" if roster.students else person.participant
        )
    return person.student.id


def _columns(
    table: Table, system: System, assignment: str, wanted: str | None
) -> tuple[int, set[int]]:
    """The column to fill, and the other columns of grades."""
    if system == "moodle":
        if (column := table.column(folded(wanted or "grade"))) is None:
            raise UserError(f"{table.path} has no `Grade` column. Name it with --column.")
        return column, set()
    graded = {
        at: match
        for at, text in enumerate(table.header)
        if (match := _GRADE_COLUMN[system].fullmatch(text.strip()))
    }
    titles = {
        at: match["title"].strip()
        for at, match in graded.items()
        if "up to" not in (match.groupdict().get("most") or "")  # Blackboard's totals.
    }
    name = (wanted or assignment).strip().casefold()
    chosen = [
        at for at, title in titles.items() if name in (title.casefold(), graded[at][0].casefold())
    ]
    if not chosen and not wanted:
        chosen = list(titles)
    if len(chosen) != 1:
        choices = "; ".join(graded[at][0] for at in titles) or "none"
        raise UserError(
            f"{table.path} has no one column for `{wanted or assignment}`. "
            f"Name it with --column. Its assignments are: {choices}."
        )
    return chosen[0], graded.keys() - {chosen[0]}


def _maximum(table: Table, system: System, column: int) -> str:
    texts = []
    if system == "blackboard":
        texts = re.findall(r"\[Total Pts: ([^\]]*)\]", table.header[column])
    elif system == "moodle":
        texts = [cells.get("maximumgrade", "") for _, cells in table.records()]
    else:
        texts = [r[column] for r in table.rows if len(r) > column and "Points Possible" in r[0]]
    return next((number[0] for text in texts if (number := _NUMBER.search(text))), "")
