"""Small notebooks and class folders for the tests, and ways to run `bayes` on them."""

import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner

from autograder import course
from autograder.cli import main
from autograder.execution.warm import CannotConfine, Setup, WarmRunner
from autograder.learner.check import read_course

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
SOURCES = read_course(course.SOLUTIONS)
CHALLENGES = {each.id: each for source in SOURCES for each in source.challenges}
KERNEL = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}}


def lacking(what):
    """A laptop may lack a browser or a sandbox. CI may not, so nothing is skipped there."""
    if os.environ.get("CI"):
        pytest.fail(f"CI needs {what}")
    pytest.skip(f"needs {what}")


@cache
def can_confine():
    try:
        WarmRunner(Setup()).close()
    except CannotConfine:
        return False
    return True


def bayes(*args, status=0):
    result = CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def nbgrader(folder, *args):
    environment = {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    command = [sys.executable, "-m", "nbgrader", *args]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def cell(source, name=None, kind="code", **flags):
    made = {"cell_type": kind, "source": source, "metadata": {}}
    if kind == "code":
        made |= {"outputs": [], "execution_count": None}
    if name:
        plain = {"grade": False, "solution": False, "locked": False, "task": False}
        made["metadata"]["nbgrader"] = {**plain, "grade_id": name, "schema_version": 3, **flags}
    return made


def answer(name, signature, body):
    source = f"def {name}({signature}):\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION"
    return cell(source, name, solution=True)


def check(name, points, visible, hidden=None):
    region = f"\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS" if hidden else ""
    return cell(visible + region, name, grade=True, locked=True, points=points)


def save(path, cells, metadata=KERNEL):
    path.parent.mkdir(parents=True, exist_ok=True)
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}
    path.write_text(json.dumps(notebook, indent=1), encoding="utf-8")
    return path


def shapes():
    """An assignment worth 7: `square` 1, `cube` 2 and `half` 4."""
    return [
        cell("import math\nfrom math import isclose", "setup", locked=True),
        answer("square", "x", "return x * x"),
        check("test_square", 1, "assert square(2) == 4", "assert abs(square(-31) - 961) < 1"),
        answer("cube", "x", "return x**3"),
        check("test_cube", 2, "assert cube(1) == 1", "assert math.isclose(cube(17), 4913)"),
        answer("half", "x", "return x / 2"),
        check("test_half", 4, "assert half(4) == 2", "assert isclose(half(777), 388.5)"),
    ]


class Class:
    """A class folder with one released assignment, `hw`."""

    def __init__(self, root, cells=None, config="", files=None):
        self.root = root
        self.source = save(root / "source/hw/work.ipynb", cells or shapes())
        for name, text in (files or {}).items():
            (root / "source/hw" / name).write_text(text)
        (root / "nbgrader_config.py").write_text(f"c = get_config()\n{config}\n")
        bayes("release", "--course", root)

    def work(self, notebook="work", **answers):
        """The released cells with the solutions filled in, but for the answers given here."""
        cells = json.loads((self.root / f"release/hw/{notebook}.ipynb").read_bytes())["cells"]
        source = json.loads((self.root / f"source/hw/{notebook}.ipynb").read_bytes())["cells"]
        solved = {name_of(each): "".join(each["source"]) for each in source}
        for each in cells:
            each["source"] = "".join(each["source"])
            if each["metadata"].get("nbgrader", {}).get("solution"):
                text = answers.get(name_of(each), solved[name_of(each)])
                each["source"] = each["source"] if text is None else text
        return cells

    def folder(self, student):
        path = self.root / "submitted" / student / "hw"
        path.mkdir(parents=True, exist_ok=True)
        return path

    def hand_in(self, student, cells, name="work.ipynb"):
        return save(self.folder(student) / name, cells)

    def grade(self, *options):
        sandbox = [] if can_confine() else ["--no-sandbox"]
        self.last = bayes("grade", "hw", "--course", self.root, "--json", *sandbox, *options)
        self.document = json.loads(self.last.stdout)
        return {each["student"]: each for each in self.document["submissions"]}

    def gradebook(self):
        from nbgrader.api import Gradebook

        return Gradebook(f"sqlite:///{self.root / 'gradebook.db'}")

    def feedback(self, student):
        (page,) = (self.root / "feedback" / student / "hw").glob("*.html")
        return page.read_text("utf-8")

    def autograded(self, student):
        notebook = nbformat.read(self.root / "autograded" / student / "hw/work.ipynb", 4)
        nbformat.validate(notebook)
        return notebook


def name_of(each):
    return each["metadata"].get("nbgrader", {}).get("grade_id")


def position(cells, name):
    return [name_of(each) for each in cells].index(name)


class Block:
    """A challenge in a page of the book, as a reader works it."""

    def __init__(self, page, name):
        self.page, self.root = page, page.locator(f'[data-challenge="{name}"]')
        self.editor, self.output = self.root.locator(".cm-content"), self.root.get_by_role("status")

    def write(self, code):
        self.editor.focus()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(code)
        return self

    def press(self, name):
        self.root.get_by_role("button", name=name, exact=True).click()
        return self

    @property
    def state(self):
        self.root.and_(self.page.locator(":not([data-state=running])")).wait_for()
        return self.root.get_attribute("data-state")
