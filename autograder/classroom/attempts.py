"""Put a student's latest attempt in `submitted`, and keep every other one in `attempts`."""

import json
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from autograder.classroom.files import replace_folder, write_whole
from autograder.classroom.names import is_notebook
from autograder.notebooks.repairs import listed

RECORD = ".bayes-attempt.json"
FORMAT = 1


@dataclass(frozen=True)
class Record:
    digest: str = ""
    system: str = ""
    order: str = ""
    saved: str = ""
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    def to_bytes(self) -> bytes:
        return json.dumps({"format": FORMAT, **vars(self)}).encode()


@dataclass(frozen=True)
class Contents:
    files: list[str]
    answers: set[str]  # Those that it has a go at.

    @property
    def worth(self) -> tuple[bool, bool]:
        return bool(self.answers), any(map(is_notebook, self.files))


def read_record(folder: Path) -> Record:
    """Work that was put there by hand has none."""
    with suppress(OSError, ValueError, TypeError, AttributeError):
        if not (folder / RECORD).is_symlink() and (folder / RECORD).is_file():
            stored = json.loads((folder / RECORD).read_bytes())
            if stored.pop("format", None) == FORMAT:
                record = Record(**stored)
                if all(isinstance(note, str) for note in [*record.notes, *record.doubts]):
                    return record
    return Record()


def file_attempt(
    current: Path,
    aside: Path,
    record: Record,
    files: dict[str, bytes],
    look_into: Callable[[Path], Contents],
) -> bool:
    """Returns whether it is now the attempt that counts, and was not before."""
    present, log = read_record(current), aside / ".seen"
    # The log outlives a teacher's replacing the work by hand.
    seen = (
        [Record(**json.loads(line)) for line in log.read_bytes().splitlines()]
        if log.exists()
        else []
    )
    is_known = any((each.digest, each.order) == (record.digest, record.order) for each in seen)
    if not os.path.lexists(current):
        is_later = True
    elif (record.digest, record.order) == (present.digest, present.order):
        if record.notes != present.notes:
            write_whole(current / RECORD, replace(present, notes=record.notes).to_bytes())
        return False
    elif is_known:
        return False
    elif record.order and any(e.system == record.system and e.order > record.order for e in seen):
        is_later = False
    else:
        is_ordered = record.order and present.order and record.system == present.system
        is_later = bool(is_ordered) or record.saved >= present.saved

    draft, counts = aside / ".incoming", is_later
    replace_folder(draft, {**files, RECORD: record.to_bytes()})
    if os.path.lexists(current):
        earlier, later = map(look_into, (current, draft) if is_later else (draft, current))
        # The wrong file, sent last, must not cost a student their work.
        counts = is_later == (later.worth >= earlier.worth)
        if doubt := _doubt(earlier, later):
            place, kept = (draft, record) if counts else (current, present)
            doubts = list(dict.fromkeys([*kept.doubts, doubt]))
            write_whole(place / RECORD, replace(kept, doubts=doubts).to_bytes())
        if counts:
            shutil.move(current, _free_place(aside))
    target = current if counts else _free_place(aside)
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(draft, target)
    write_whole(log, "\n".join(json.dumps(vars(each)) for each in [*seen, record]).encode())
    return counts


def _doubt(earlier: Contents, later: Contents) -> str:
    if later.worth < earlier.worth:
        lacking = "notebook" if later.answers or not earlier.answers else "answer"
        found = listed(later.files) or "no file"
        return f"A later attempt ({found}) has no {lacking}. The earlier one was graded."
    if dropped := earlier.answers - later.answers:
        names = listed(sorted(dropped))
        return f"The latest attempt was graded, but only an earlier one answers {names}."
    return ""


def _free_place(aside: Path) -> Path:
    return next(path for n in count(1) if not os.path.lexists(path := aside / str(n)))
