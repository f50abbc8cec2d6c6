"""Take in a download: match each attempt to a student, and file it."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from autograder import course
from autograder.classroom.archives import Entry, entries_of, unpacked
from autograder.classroom.assignment import Notebook, digest
from autograder.classroom.attempts import Contents, Record, file_attempt
from autograder.classroom.choose import choose
from autograder.classroom.downloads import Attempt, sort_download
from autograder.classroom.files import without_clashes
from autograder.classroom.folder import ClassFolder
from autograder.classroom.names import is_notebook, is_script
from autograder.classroom.people import is_usable_id
from autograder.classroom.roster import Roster
from autograder.classroom.sources import read_versions
from autograder.classroom.submissions import MAX_BYTES, TIMESTAMP, read_submission
from autograder.errors import UserError
from autograder.notebooks.recognise import attempted

MAX_ZIPS = 5  # Of one student.
_UNPACK = "Work in it is graded only once it is unpacked in the submission's folder."


@dataclass
class Intake:
    notes: list[str] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)


def take_in(folder: ClassFolder, name: str, path: Path, roster: Roster) -> Intake:
    if path.resolve() in (folder.root, folder.submitted.resolve()):
        raise UserError(f"{path} is graded as it stands. Leave it out of the command.")
    notebooks = [each.name for each in course.notebooks_in(folder.path("source", name))]
    look_into = _looker(folder, name)
    with entries_of(path) as entries:
        if not entries:
            raise UserError(f"{path} has no files in it. Download it again.")
        download = sort_download(entries, name, notebooks, roster)
        intake, new = Intake(unmatched=download.strays), set()
        claims = Counter(attempt.who for attempt in download.attempts if attempt.system == "moodle")
        for attempt in sorted(download.attempts, key=lambda attempt: attempt.order):
            # Two folders with one Moodle number are a student's and a group's.
            student = _student(attempt, name, roster) if claims[attempt.who] < 2 else None
            if student is None:
                intake.unmatched += [entry.name for entry in attempt.files.values()]
                continue
            if attempt.system == "moodle":  # Its worksheet says, and its download does not.
                status = roster.statuses.get(name, {}).get(attempt.who, "")
                attempt.is_late, attempt.is_draft = " late" in status, status.startswith("Draft")
            current = folder.path("submitted", name, student)
            aside = folder.root / "attempts" / name / student
            if file_attempt(current, aside, *_read(attempt), look_into):
                new.add(student)
    source = (
        "a set of notebooks"
        if download.system == "plain"
        else f"a {download.system.title()} download"
    )
    students = f"{len(new)} student" + "s" * (len(new) != 1)
    intake.notes.append(f"{path.name} is {source}, with newer work from {students}.")
    if download.system == "moodle" and name not in roster.participants:
        intake.notes.append(
            "Moodle's numbers hold for this assignment only. "
            "Give this assignment's grading worksheet as --roster to tie them to students."
        )
    if download.system == "blackboard":
        intake.notes.append(
            "Blackboard's times have no zone. Enter any due date in the same local time."
        )
    return intake


def _looker(folder: ClassFolder, name: str) -> Callable[[Path], Contents]:
    @cache  # Read only if someone has handed in twice.
    def notebooks() -> list[Notebook]:
        return [Notebook(each.source, {}) for each in read_versions(folder, name).values()]

    def look_into(attempt: Path) -> Contents:
        files = read_submission("", attempt, attempt.parent, folder.layout.ignore).files
        answers = {
            f"{notebook.name}/" * (len(notebooks()) > 1) + answer
            for notebook, choice in zip(notebooks(), choose(notebooks(), files), strict=True)
            for answer in attempted(notebook.source, choice.cells)
        }
        return Contents(sorted(files.keys() - {TIMESTAMP}), answers)

    return look_into


def _student(attempt: Attempt, assignment: str, roster: Roster) -> str | None:
    if not roster.students:
        return attempt.who if is_usable_id(attempt.who) else None
    if attempt.system == "moodle":
        is_group = attempt.name in roster.groups
        return None if is_group else roster.participants.get(assignment, {}).get(attempt.who)
    found = roster.find(attempt.who)
    return found.id if found else None


def _read(attempt: Attempt) -> tuple[Record, dict[str, bytes]]:
    entries, doubts = _with_zips_opened(attempt.files)
    files, room = {}, MAX_BYTES
    for name, entry in sorted(entries.items(), key=lambda item: item[1].size):
        parts = name.split("/")
        if entry.is_link:
            doubts.append(f"`{name}` is a link, and was not taken in.")
        elif entry.size > room:
            doubts.append(
                f"`{name}` takes the work past {MAX_BYTES >> 20} MB, and was not taken in."
            )
        elif {"", ".", ".."} & set(parts) or len(name.encode()) > 1000:
            doubts.append(f"`{name[:100]}` cannot be a file's name, and was not taken in.")
        else:
            # A student does not get to say when they handed in, or to write our records.
            is_reserved = parts[0].startswith(".bayes") or (
                parts[0].casefold() == TIMESTAMP and attempt.system != "plain"
            )
            files["_" * is_reserved + "/".join(map(_storable, parts))] = entry.read()
            room -= entry.size
    files = without_clashes(files, first={})
    content = digest(part for file in sorted(files.items()) for part in file)
    if attempt.time:
        files[TIMESTAMP] = attempt.time.encode()
    notes = ["The LMS marked this as late."] * attempt.is_late
    notes += ["The LMS has this as a draft, which was never submitted."] * attempt.is_draft
    saved = max(entry.saved for entry in attempt.files.values())
    return Record(content, attempt.system, attempt.order, saved, notes, doubts), files


def _with_zips_opened(sent: dict[str, Entry]) -> tuple[dict[str, Entry], list[str]]:
    """Even beside a notebook, which may be the blank one. A zip of mere data stays as it is."""
    entries, doubts = dict(sent), []
    zips = [
        name for name, entry in sent.items() if name.lower().endswith(".zip") and not entry.is_link
    ]
    for name in sorted(zips)[:MAX_ZIPS]:
        try:
            inner = unpacked(name, sent[name])
        except ValueError as why:
            doubts.append(f"`{name}` was not opened: {why}. {_UNPACK}")
            continue
        if any(is_notebook(each) or is_script(each) for each in inner):
            entries = inner | entries
        elif nested := [each for each in inner if each.lower().endswith(".zip")]:
            doubts.append(f"`{nested[0]}` was not opened: it is a zip within a zip. {_UNPACK}")
    return entries, doubts


def _storable(part: str) -> str:
    """A name that every file system accepts."""
    return re.sub(r'[\x00-\x1f:*?"<>|]', "_", part).encode()[-240:].decode(errors="ignore")
