"""Where the course's own files are, in a checkout or in an installed wheel."""

import os
import shutil
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from autograder.errors import UserError

_PACKAGE = Path(__file__).resolve().parent
ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
SOLUTIONS = ROOT / "solutions"
EXERCISES = ROOT / "exercises"


def notebooks_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.ipynb") if not path.name.startswith("."))


def assignments_in(source: Path, wanted: Sequence[str] = ()) -> list[Path]:
    """The assignment folders that `wanted` names, in full or by number; all if it is empty."""
    names = sorted(folder.name for folder in source.glob("[!.]*") if notebooks_in(folder))
    if not names:
        raise UserError(f"{source} holds no assignment: each is a folder with a notebook in it.")
    return [source / name for name in chosen(names, wanted, source)]


def chosen(names: list[str], wanted: Sequence[str], source: Path) -> list[str]:
    found = []
    for word in (Path(word).name for word in wanted):  # Tab completion gives `source/ps1/`.
        numbered = [name for name in names if name.partition("_")[0] == word.zfill(2)]
        matches = [word] if word in names else numbered
        if len(matches) != 1:
            raise UserError(
                f"{source} has no assignment '{word}'. Choose from: {', '.join(names)}."
            )
        found += matches
    return list(dict.fromkeys(found)) or names


def copy_new_files(original: Path, target: Path) -> list[Path]:
    """Copy the files that `target` lacks, and return them."""
    added = []
    for file in files_in(original):
        if not (copy := target / file.relative_to(original)).exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            added.append(shutil.copyfile(file, copy))
    return added


def put_our_programs_on_path() -> None:
    """nbgrader and Jupyter run programs by name, and our environment may not be activated."""
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])


def files_in(folder: Path) -> list[Path]:
    """Every file under a folder, less what editors and Python leave behind."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file()
        and not any(
            part.startswith((".", "__pycache__")) for part in path.relative_to(folder).parts
        )
    )


def supporting_files(assignment: Path) -> dict[str, bytes]:
    return {
        path.relative_to(assignment).as_posix(): path.read_bytes()
        for path in files_in(assignment)
        if path.suffix != ".ipynb"
    }


def source_folder(course: Path | None) -> Path:
    """The source notebooks of a class folder or a checkout; by default, our own."""
    if course is None:
        return SOLUTIONS
    for name in ("source", "solutions"):
        if (course / name).is_dir():
            return course / name
    raise UserError(f"{course} has no `source` folder. Make a class folder with `bayes init`.")
