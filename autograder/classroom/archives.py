"""List the files of a zip, a folder or a single notebook. Nothing is unpacked by its own name."""

import io
import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path

from autograder.errors import UserError

MAX_BYTES = 2 * 2**30
MAX_ENTRIES = 50_000
MAX_INNER_BYTES, MAX_INNER_ENTRIES = 20 * 2**20, 2000
_LITTER = re.compile(r"(^|/)(__MACOSX/|\.ipynb_checkpoints/|\._|\.DS_Store$|Thumbs\.db$)")
_NAME_IS_UTF8 = 0x800


@dataclass(frozen=True)
class Entry:
    name: str
    size: int
    saved: str  # When, in a form that sorts.
    read: Callable[[], bytes]
    is_link: bool = False


class Unusable(UserError):
    def __init__(self, path: Path, why: str, advice: str) -> None:
        super().__init__(f"{path} {why}, so nothing was taken from it. {advice}")
        self.why = why


@contextmanager
def entries_of(path: Path) -> Iterator[list[Entry]]:
    if path.is_dir() or path.suffix.lower() == ".ipynb":
        yield _within_limits(path, list(_on_disk(path)))
        return
    try:
        with zipfile.ZipFile(path) as archive:
            entries = [_zipped(path, archive, each) for each in archive.infolist()]
            yield _within_limits(path, [entry for entry in entries if not entry.name.endswith("/")])
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise UserError(
            f"{path} is not a zip, or is damaged ({error}). Download it again."
        ) from error


def unpacked(name: str, entry: Entry) -> dict[str, Entry]:
    """What a student's own zip holds, in a folder named for it. Raises ValueError with why not."""
    too_big = f"it holds over {MAX_INNER_BYTES >> 20} MB or {MAX_INNER_ENTRIES:,} files"
    if entry.size > MAX_INNER_BYTES:
        raise ValueError(too_big)
    try:
        archive = zipfile.ZipFile(io.BytesIO(entry.read()))
        inner = [_zipped(Path(name), archive, each) for each in archive.infolist()]
        is_big = len(inner) > MAX_INNER_ENTRIES or sum(e.size for e in inner) > MAX_INNER_BYTES
        # Read now, so that damage is found before any of it is filed.
        read = [] if is_big else [replace(e, read=partial(bytes, e.read())) for e in inner]
    except Unusable as error:
        raise ValueError(f"it {error.why}") from error
    except Exception as error:  # Each way of packing has errors of its own.
        raise ValueError("it is damaged") from error
    if is_big:
        raise ValueError(too_big)
    files = (e for e in read if not (e.name.endswith("/") or _LITTER.search(e.name)))
    return {f"{name[:-4]}/{each.name}": replace(each, saved=entry.saved) for each in files}


def _within_limits(path: Path, entries: list[Entry]) -> list[Entry]:
    if len(entries) > MAX_ENTRIES or sum(entry.size for entry in entries) > MAX_BYTES:
        raise UserError(
            f"{path} holds more than {MAX_ENTRIES:,} files or {MAX_BYTES >> 30} GB, so nothing was "
            "taken from it. Split it, or remove what is not students' work."
        )
    return [entry for entry in entries if not _LITTER.search(entry.name)]


def _on_disk(path: Path) -> Iterator[Entry]:
    root = path if path.is_dir() else path.parent
    for file in sorted(path.rglob("*")) if path.is_dir() else [path.resolve()]:
        found = file.lstat()
        if not stat.S_ISDIR(found.st_mode):
            name = file.relative_to(root).as_posix() if path.is_dir() else path.name
            saved = datetime.fromtimestamp(found.st_mtime).isoformat(timespec="seconds")
            name = _composed(os.fsencode(name).decode(errors="replace"))
            yield Entry(
                name, found.st_size, saved, file.read_bytes, not stat.S_ISREG(found.st_mode)
            )


def _zipped(path: Path, archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Entry:
    name = info.filename
    if not info.flag_bits & _NAME_IS_UTF8:
        with suppress(UnicodeError):  # Many tools write UTF-8 without saying so.
            name = name.encode("cp437").decode()
    name = _composed(name.replace("\\", "/")).removeprefix("./")
    if re.match(r"/|[A-Za-z]:/", name) or ".." in name.split("/"):
        why = f"has an entry, {name[:100]!r}, that points outside its folder"
        raise Unusable(path, why, "Download it again.")
    if info.flag_bits & 1:
        raise Unusable(path, "has a password", "Unpack it, and name the folder.")
    saved = "{:04}-{:02}-{:02}T{:02}:{:02}:{:02}".format(*info.date_time)
    is_link = stat.S_ISLNK(info.external_attr >> 16)
    return Entry(name, info.file_size, saved, partial(archive.read, info), is_link)


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)
