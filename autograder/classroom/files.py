"""Write files so that a kill or a full disk leaves each one either old or new, never half."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path


def write_whole(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(".bayes-draft")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from error


def replace_folder(folder: Path, files: Mapping[str, bytes], keep: Collection[str] = ()) -> None:
    """Make a generated folder hold these files, and no others but `keep`."""
    for parent, _, names in os.walk(folder, topdown=False):
        here = Path(parent)
        for name in names:
            if (
                relative := (here / name).relative_to(folder).as_posix()
            ) not in files and relative not in keep:
                (here / name).unlink()
        if here != folder and not any(here.iterdir()):
            here.rmdir()
    for name, content in files.items():
        write_whole(folder / name, content)


def without_clashes(files: Mapping[str, bytes], first: Mapping[str, bytes]) -> dict[str, bytes]:
    """A name cannot be both a file and a folder. Those in `first` win."""
    kept: dict[str, bytes] = {}
    folders: set[str] = set()
    for name in sorted(files, key=lambda name: name not in first):
        parts = name.split("/")
        parents = {"/".join(parts[:depth]) for depth in range(1, len(parts))}
        if name not in folders and not any(parent in kept for parent in parents):
            kept[name] = files[name]
            folders |= parents
    return kept
