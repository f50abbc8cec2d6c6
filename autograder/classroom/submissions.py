"""Read what one student handed in, following no link out of it."""

import os
import stat
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from fnmatch import fnmatch
from pathlib import Path

from autograder.classroom.assignment import digest
from autograder.classroom.attempts import read_record
from autograder.classroom.timestamps import parse_timestamp

MAX_BYTES = 100 * 2**20
MAX_FILES = 2000
TIMESTAMP = "timestamp.txt"
_NEVER_WORK = (".ipynb_checkpoints", "__MACOSX", "._*", ".git", ".venv", ".bayes*")


@dataclass
class Submission:
    student: str
    files: dict[str, bytes] = field(default_factory=dict)
    timestamp: datetime | None = None
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # Notes that call for a person.

    @property
    def fingerprint(self) -> str:
        return digest(
            [
                *(part for file in sorted(self.files.items()) for part in file),
                *self.notes,
                *self.doubts,
            ]
        )


def read_submission(student: str, folder: Path, within: Path, ignore: Sequence[str]) -> Submission:
    """`within` is the folder of all submissions, below which no link is trusted."""
    submission = Submission(student)
    if folder.resolve() != within.resolve() / os.path.relpath(folder, within):
        submission.doubts.append("The submission's folder is a link, which was not followed.")
        return submission
    record = read_record(folder)
    submission.notes, submission.doubts, room = record.notes, record.doubts, MAX_BYTES
    for path in _listed(folder, [*_NEVER_WORK, *ignore], submission.doubts):
        name = _printable(path.relative_to(folder).as_posix())
        try:
            if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(
                folder.resolve()
            ):
                problem = "is a link to something outside the submission"
            elif not stat.S_ISREG((found := path.stat()).st_mode):
                problem = "is not an ordinary file"
            elif found.st_size > room:
                problem = f"takes the submission past {MAX_BYTES >> 20} MB"
            else:
                submission.files[name] = path.read_bytes()
                room -= found.st_size
                continue
        except OSError as error:
            problem = f"cannot be opened ({error.strerror})"
        submission.doubts.append(f"`{name}` {problem}, and was not read.")
    _read_timestamp(submission)
    return submission


def _listed(folder: Path, ignore: list[str], doubts: list[str]) -> list[Path]:
    """Notebooks first, so that the limits fall on other files."""
    found: list[Path] = []
    pending = [folder]
    for here in pending:
        try:
            entries = sorted(here.iterdir())
        except OSError as error:
            doubts.append(
                f"The folder `{_printable(here.name)}` cannot be opened ({error.strerror})."
            )
            continue
        for path in entries:
            if not any(fnmatch(path.name, pattern) for pattern in ignore):
                (pending if not os.path.islink(path) and os.path.isdir(path) else found).append(
                    path
                )
        if len(found) + len(pending) > MAX_FILES:
            doubts.append(f"There are more than {MAX_FILES:,} files, and the rest were not read.")
            break
    return sorted(found, key=lambda path: path.suffix.lower() != ".ipynb")[:MAX_FILES]


def _read_timestamp(submission: Submission) -> None:
    if (content := submission.files.get(TIMESTAMP)) is not None:
        try:
            submission.timestamp = parse_timestamp(content[:200].decode("utf-8-sig"))
        except (ValueError, OverflowError) as error:
            submission.doubts.append(
                f"`{TIMESTAMP}` cannot be read ({error}), so the work was not counted as late. "
                "Write it as 2027-01-31 17:00 -0500."
            )


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()
