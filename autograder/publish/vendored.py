"""Fetch the site's pinned libraries at build time, so that readers ask no other host for them."""

import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

from autograder import course
from autograder.errors import UserError

SCRIPTS = course.ROOT / "book" / "_js"
# The browser's own NumPy, built for the Pyodide that package.json pins.
NUMPY = (
    "numpy==2.6.0 --hash=sha256:25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc"
)
_NUMPY_TARGET = ["--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14"]
_MATHJAX_ON_DEMAND = [
    "mathjax/a11y",
    "mathjax/input/tex",
    "mathjax/sre",
    "@mathjax/mathjax-newcm-font/svg/dynamic",
]
_PYODIDE = ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json"]


def fetch(folder: Path) -> Path:
    """Return a folder of static files, filling it first unless the pins are as they were."""
    pins = (course.ROOT / "package-lock.json").read_bytes() + (SCRIPTS / "pack.mjs").read_bytes()
    done = folder / hashlib.sha256(pins + NUMPY.encode()).hexdigest()[:16]
    static, modules = folder / "static", folder / "node_modules"
    if done.exists():
        return static
    print("Fetching MathJax, the editor and Python for the browser (once)...", flush=True)
    shutil.rmtree(folder, ignore_errors=True)
    for name in ("mathjax", "python"):
        (static / name).mkdir(parents=True)
    for name in ("package.json", "package-lock.json"):
        shutil.copyfile(course.ROOT / name, folder / name)
    run(folder, "npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline")
    (folder / "numpy.txt").write_text(NUMPY)
    download = ["-m", "pip", "download", "--no-deps", "--only-binary", ":all:", *_NUMPY_TARGET]
    run(folder, sys.executable, *download, "--requirement", "numpy.txt")

    shutil.copy(modules / "mathjax/tex-svg.js", static / "mathjax")
    for part in _MATHJAX_ON_DEMAND:
        shutil.copytree(modules / part, static / "mathjax" / part.partition("/")[2])
    for name in _PYODIDE:
        shutil.copy(modules / "pyodide" / name, static / "python")
    (wheel,) = folder.glob("numpy-*.whl")
    run(folder, "node", shutil.copy(SCRIPTS / "pack.mjs", folder), wheel, static / "python")
    done.touch()
    return static


def run(folder: Path, program: str, *arguments: str | Path) -> None:
    if (path := shutil.which(program)) is None:
        raise UserError(f"Building the book needs `{program}`. Install Node.js 26 or newer.")
    done = subprocess.run([path, *arguments], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise UserError(f"`{Path(program).name}` failed while preparing the site:\n{done.stderr}")
