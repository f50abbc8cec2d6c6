"""A build runs what has changed and no more, and never forgets a fault."""

import os
import re
import shutil
import subprocess
import sys

from support import ROOT

PAGES = {
    "index": "# Start",
    "01_bayes_rule": "# One\n\n```{solution} update_by_odds\n```",
    "borrower": '# Two\n\n`load_solutions("01_bayes_rule", globals())`, `update_by_odds`',
    "other_borrower": '# Four\n\n`load_solutions("01_bayes_rule", globals())`, `normalize`',
    "aloof": "# Three",
}
BROKEN_CELL = """---
file_format: mystnb
kernelspec: {name: python3, display_name: Python}
---
# Two

```{code-cell}
1 / 0
```
"""


def small_book(root, vendored):
    chapter = ["solutions/01_bayes_rule", "exercises/01_bayes_rule", "editions"]
    for folder in ["autograder", "book/_js", "book/_static", *chapter]:
        shutil.copytree(ROOT / folder, root / folder)
    for file in ["_config.yml", "package.json", "package-lock.json"]:
        shutil.copy(ROOT / file, root)
    shutil.copytree(vendored, root / "_build/vendored", symlinks=True)
    for name, text in PAGES.items():
        (root / f"book/{name}.md").write_text(text)
    chapters = "".join(f"- file: book/{name}\n" for name in list(PAGES)[1:])
    (root / "_toc.yml").write_text(f"format: jb-book\nroot: book/index\nchapters:\n{chapters}")


def test_a_rebuild(tmp_path, libraries):
    small_book(tmp_path, libraries)

    def pages_run(*options, status=0):
        done = subprocess.run(
            [sys.executable, "-m", "autograder", "book", *options],
            cwd=tmp_path,
            env={**os.environ, "PYTHONPATH": str(tmp_path)},
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return set(re.findall(r"^  book/(\w+)$", done.stdout, re.M))

    def shown(name):
        return tmp_path / f"_build/html-full/book/{name}.html"

    assert pages_run() == set(PAGES)
    written = shown("aloof").stat().st_mtime

    notebook = tmp_path / "solutions/01_bayes_rule/bayes_rule.ipynb"

    def edit(old, new):
        notebook.write_text(notebook.read_text("utf-8").replace(old, new), "utf-8")

    edit("## 1. ", "## 1. Renamed ")
    assert pages_run() == {"01_bayes_rule"}
    # The class edition is the one to see this change, and the full one must still show it.
    edit("in_favour", "in_support")
    assert pages_run("--no-solutions") == {"01_bayes_rule", "borrower"}
    assert pages_run() == set()
    assert "in_support" in shown("01_bayes_rule").read_text("utf-8")
    assert shown("aloof").stat().st_mtime == written

    for fault in ["# Two\n\n```{no-such-directive}\n```", BROKEN_CELL]:
        (tmp_path / "book/borrower.md").write_text(fault)
        (tmp_path / "book/other_borrower.md").touch()
        assert pages_run(status=2) == {"borrower", "other_borrower"}
        assert pages_run(status=2) == {"borrower"}
    (tmp_path / "book/borrower.md").write_text("# Retitled")
    assert pages_run() == {"borrower"}
    assert "Retitled" in shown("aloof").read_text("utf-8")  # In its menu.
