"""Put a student's latest attempt in `submitted`, and keep every other one in `attempts`."""

import json
import os
import shutil
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from autograder.classroom.files import replace_folder, write_whole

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


def file_attempt(current: Path, aside: Path, record: Record, files: dict[str, bytes]) -> bool:
    """Returns whether it is now the attempt that counts, and was not before."""
    present = read_record(current)
    kept = {(each.digest, each.order) for each in map(read_record, aside.glob("[!.]*"))}
    if not os.path.lexists(current):
        is_later = True
    elif (record.digest, record.order) == (present.digest, present.order):
        if record.notes != present.notes:
            write_whole(current / RECORD, record.to_bytes())
        return False
    elif record.order and present.order and record.system == present.system:
        is_later = record.order >= present.order and (record.digest, record.order) not in kept
    else:
        is_later = (record.digest, record.order) not in kept and record.saved >= present.saved
    if not is_later and (record.digest, record.order) in kept:
        return False

    draft = aside / ".incoming"
    replace_folder(draft, {**files, RECORD: record.to_bytes()})
    if is_later and os.path.lexists(current):
        shutil.move(current, _free_place(aside))
    target = current if is_later else _free_place(aside)
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(draft, target)
    return is_later


def _free_place(aside: Path) -> Path:
    return next(path for n in count(1) if not os.path.lexists(path := aside / str(n)))
