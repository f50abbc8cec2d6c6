"""Time `bayes book` from cold, and after edits, in a copy of the project."""

import re
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from graders import timed

from autograder import course

# One that no other page uses, then those that the most pages, and the slowest, depend on.
SOLUTIONS = [
    "kalman_update",
    "BetaBinomial",
    "sample_hmc",
    "effective_sample_size",
    "weights_posterior",
    "metropolis_step",
]


def build(project: Path, after: str) -> None:
    seconds, _ = timed([sys.executable, "-m", "autograder", "book"], project)
    pages = re.findall(r"^  book/(\d\d|\w+)", (project / "benchmark.log").read_text(), re.M)
    print(f"{after:32}{seconds:6.1f} s  {len(pages)} pages", *sorted(pages)[:8], flush=True)


def edit_solution(project: Path, name: str) -> None:
    """The first chapter that defines it is its own. Later ones are given a copy."""
    for notebook in sorted(project.glob("solutions/*/*.ipynb")):
        before = notebook.read_text("utf-8")
        after = re.sub(rf'"(?=(?:def|class) {name}\b)', r'"# Edited.\\n", "', before)
        if after != before:
            notebook.write_text(after, "utf-8")
            return
    sys.exit(f"No solution defines {name}.")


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
        for name in SOLUTIONS:
            edit_solution(project, name)
            build(project, name)


if __name__ == "__main__":
    main()
