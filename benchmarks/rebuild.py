"""Time `bayes book` from cold, and after edits, in a copy of the project."""

import re
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from graders import timed

from autograder import course

# Lines to edit. First solutions: one that no other page uses, then those that the most do. Last
# the set-up cells, on which every page that loads the chapter depends.
EDITS = [
    ("19", "def kalman_update"),
    ("11", "def weights_posterior"),
    ("13", "def metropolis_step"),
    ("14", "def effective_sample_size"),
    ("11", "import numpy"),
    ("13", "import numpy"),
]


def build(project: Path, after: str) -> None:
    seconds, _ = timed([sys.executable, "-m", "autograder", "book"], project)
    pages = re.findall(r"^  book/(\d\d|\w+)", (project / "benchmark.log").read_text(), re.M)
    print(f"{after:32}{seconds:6.1f} s  {len(pages)} pages", *sorted(pages)[:8], flush=True)


def edit_notebook(project: Path, chapter: str, line: str) -> None:
    (notebook,) = project.glob(f"solutions/{chapter}_*/*.ipynb")
    before = notebook.read_text("utf-8")
    if f'"{line}' not in before:
        sys.exit(f"No line of {notebook} starts with `{line}`.")
    notebook.write_text(before.replace(f'"{line}', f'"# Edited.\\n", "{line}', 1), "utf-8")


def main() -> None:
    with TemporaryDirectory() as scratch:
        project = Path(scratch, "project")
        shutil.copytree(course.ROOT, project, ignore=shutil.ignore_patterns(".*", "_build"))
        build(project, "cold")
        build(project, "nothing changed")
        for page in ("01_bayes_rule.md", "05_umbrella.md", "17_hierarchical.md"):
            with open(project / "book" / page, "a") as text:
                text.write("\nEdited.\n")
            build(project, page)
        for chapter, line in EDITS:
            edit_notebook(project, chapter, line)
            build(project, f"{chapter}: {line}")


if __name__ == "__main__":
    main()
