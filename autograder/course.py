"""Where the course's own files are, in a checkout or in an installed wheel."""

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
    folders = sorted(
        folder
        for folder in source.glob("*")
        if not folder.name.startswith(".") and notebooks_in(folder)
    )
    if not folders:
        raise UserError(f"{source} holds no assignment: each is a folder with a notebook in it.")
    return list(dict.fromkeys(_named(name, folders) for name in wanted)) or folders


def _named(name: str, folders: list[Path]) -> Path:
    name = Path(name).name  # Tab completion gives `source/ps1/`.
    matches = [folder for folder in folders if folder.name == name] or [
        folder for folder in folders if folder.name.partition("_")[0] == name.zfill(2)
    ]
    if len(matches) != 1:
        choices = ", ".join(folder.name for folder in folders)
        raise UserError(f"{folders[0].parent} has no assignment '{name}'. Choose from: {choices}.")
    return matches[0]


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
