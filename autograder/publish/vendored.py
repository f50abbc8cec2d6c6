"""Fetch the site's pinned JavaScript at build time, so that readers ask no other host for it."""

import filecmp
import shutil
import subprocess
from pathlib import Path

from autograder import course
from autograder.errors import UserError

# Name in the site's static folder, and path within node_modules.
FILES = {"mathjax/tex-svg-full.js": "mathjax/es5/tex-svg-full.js"}


def fetch(folder: Path) -> Path:
    """Return a folder of static files, filling it first unless it matches the lock file."""
    lock, static = course.ROOT / "package-lock.json", folder / "static"
    if static.is_dir() and filecmp.cmp(lock, folder / lock.name, shallow=False):
        return static
    if (npm := shutil.which("npm")) is None:
        raise UserError("Building the book needs npm, for MathJax. Install Node.js and try again.")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name in ("package.json", lock.name):
        shutil.copyfile(course.ROOT / name, folder / name)
    command = [npm, "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"]
    installed = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if installed.returncode:
        raise UserError(f"npm could not fetch MathJax. Check the network.\n{installed.stderr}")
    for name, path in FILES.items():
        (static / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(folder / "node_modules" / path, static / name)
    shutil.rmtree(folder / "node_modules")
    return static
