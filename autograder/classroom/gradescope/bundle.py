"""Build the zip to upload to Gradescope."""

import io
import json
import zipfile
from dataclasses import asdict
from importlib.metadata import packages_distributions, version
from pathlib import Path

import autograder
from autograder.classroom.roster import Roster
from autograder.classroom.variants import Variants
from autograder.execution.warm import Setup

_ALWAYS_NEEDED = ["ipython", "matplotlib", "numpy", "psutil", "python-dateutil"]
_SCRIPTS = ("setup.sh", "run_autograder")


def bundle(variants: Variants, roster: Roster) -> bytes:
    """It holds the solutions and every student's draw, but not the class's secret."""
    assignment, package = variants.assignment, Path(autograder.__file__).parent
    assert isinstance(assignment.setup, Setup)
    description = {
        "name": assignment.name,
        "notebooks": [
            {
                "file": notebook.source.path.name,
                "metadata": notebook.metadata,
                "cells": [asdict(cell) for cell in notebook.source.cells],
            }
            for notebook in assignment.notebooks
        ],
        "students_own": assignment.students_own,
        "setup": {**asdict(assignment.setup), "hidden": []},
        "students": [[s.id, s.email] for s in roster.students if variants.draws.each_student],
    }
    files = {
        **{name: Path(__file__).with_name(name).read_bytes() for name in _SCRIPTS},
        "requirements.txt": _requirements(assignment.setup.imports),
        "assignment.json": json.dumps(description).encode(),
        "draws.json": variants.draws.to_bytes(),
        **{f"files/{name}": content for name, content in assignment.files.items()},
        **{
            path.relative_to(package.parent).as_posix(): path.read_bytes()
            for path in sorted(package.rglob("*.py"))
            if "bundled" not in path.relative_to(package).parts
        },
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, so that the modes count even if this is Windows.
            entry.external_attr = (0o100755 if name in _SCRIPTS else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def _requirements(imports: tuple[str, ...]) -> bytes:
    """What the assignment imports, no newer than here. Its platform may have only older builds."""
    providers = packages_distributions()
    modules = {name.partition(".")[0] for name in imports} - {"autograder"}
    names = {*_ALWAYS_NEEDED, *(name.lower() for m in modules for name in providers.get(m, []))}
    return "".join(
        f"{name}<={version(name).partition('+')[0]}\n" for name in sorted(names)
    ).encode()
