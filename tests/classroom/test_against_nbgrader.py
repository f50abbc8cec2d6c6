"""Stock nbgrader, in the same folder, is the oracle for undamaged work."""

import json
import shutil
import subprocess

import pytest
from nbgrader.api import Gradebook
from support import (
    BIN,
    ROOT,
    Class,
    answer,
    bayes,
    can_confine,
    cell,
    check,
    nbgrader,
    save,
    shapes,
)

AUTOTESTS = """\
python3:
    setup: "from hashlib import sha1"
    hash: 'sha1({{snippet}}.encode("utf-8")+b"{{salt}}").hexdigest()'
    dispatch: "type({{snippet}})"
    normalize: "str({{snippet}})"
    check: 'assert {{snippet}} == "{{value}}", "{{message}}"'
    success: "print('Success!')"
    templates:
        default:
            - test: "{{snippet}}"
              fail: "wrong value"
"""
PLUGIN = """\
from nbgrader.plugins import BasePlugin
class PerHour(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return total_seconds_late / 3600
"""
CONFIG = """\
c.IncludeHeaderFooter.header = "source/header.ipynb"
c.AssignLatePenalties.plugin_class = "late_per_hour.PerHour"
c.Autograde.exclude_overwriting = {"hw": ["mine.py"]}
c.CourseDirectory.autograded_directory = "marked"
"""


def everything(root, assignment):
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as gradebook:
        return {
            (submission.student_id, notebook.name): (
                {
                    g.name: (g.auto_score, g.max_score, g.needs_manual_grade)
                    for g in notebook.grades
                },
                notebook.late_submission_penalty or 0,
            )
            for submission in gradebook.assignment_submissions(assignment)
            for notebook in submission.notebooks
        }


def forget_submissions(root, assignment):
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as gradebook:
        for student in [each.student_id for each in gradebook.assignment_submissions(assignment)]:
            gradebook.remove_submission(assignment, student)


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    root = tmp_path_factory.mktemp("differential")
    save(root / "source/header.ipynb", [cell("UNIT = 2", "header", locked=True)])
    (root / "autotests.yml").write_text(AUTOTESTS)
    (root / "late_per_hour.py").write_text(PLUGIN)
    second = [
        answer("double", "x", "return UNIT * x"),
        check("auto", 2, "### AUTOTEST double(4)\n### HASHED AUTOTEST double(7)"),
        check("partial", 4, "min(4, double(2))"),
        check("files", 1, "import mine\nassert mine.N == int(open('data.txt').read())"),
        cell("Because.", "why", "markdown", grade=True, solution=True, points=3),
        cell("Be neat.", "style", "markdown", task=True, locked=True, points=2),
    ]
    save(root / "source/hw/more.ipynb", second)
    room = Class(root, shapes(), CONFIG, {"data.txt": "5", "mine.py": "N = 5"})
    with room.gradebook() as gradebook:
        gradebook.update_or_create_assignment("hw", duedate="2027-03-01 12:00:00 UTC")
    for student in ("right", "wrong", "late"):
        (room.folder(student) / "mine.py").write_text(f"N = {5 + (student == 'wrong')}")
    room.hand_in("right", room.work())
    room.hand_in("right", room.work("more"), "more.ipynb")
    room.hand_in("wrong", room.work(cube=None, half="def half(x): return 2"))
    room.hand_in(
        "wrong", room.work("more", double="def double(x): return x", why=None), "more.ipynb"
    )
    room.hand_in("late", room.work())
    (room.folder("late") / "timestamp.txt").write_text("2027-03-01 14:30:00 UTC")
    room.results = room.grade()
    return room


def test_every_cell_and_penalty_agrees(room, tmp_path):
    assert {s: found["score"] for s, found in room.results.items()} == {
        "right": 14, "wrong": 3, "late": 4.5,
    }  # fmt: skip
    stock = shutil.copytree(room.root, tmp_path / "stock")
    forget_submissions(stock, "hw")
    nbgrader(stock, "autograde", "hw", "--force")
    assert everything(stock, "hw") == everything(room.root, "hw")


def test_our_release_is_nbgraders(room, tmp_path):
    stock = shutil.copytree(room.root, tmp_path / "stock")
    nbgrader(stock, "generate_assignment", "hw", "--force")
    for ours in (room.root / "release/hw").iterdir():
        assert ours.read_bytes() == (stock / "release/hw" / ours.name).read_bytes()


def test_the_example_class_gets_the_scores_in_its_readme_from_both(tmp_path):
    rows = [line.split("|") for line in (ROOT / "examples/README.md").read_text().splitlines()]
    promised = {row[1].strip(): int(row[3]) for row in rows if len(row) > 3 and "s0" in row[1]}
    bayes("init", tmp_path, "1", "--example")
    bayes("release", "--course", tmp_path)
    # By its path and with no environment activated, as nbgrader's own command cannot be.
    command = [BIN / "bayes", "grade", "01_bayes_rule", "--json"]
    command += [] if can_confine() else ["--no-sandbox"]
    done = subprocess.run(command, cwd=tmp_path, env={"PATH": "/usr/bin:/bin"}, capture_output=True)
    graded = json.loads(done.stdout)["submissions"]
    assert {each["student"]: each["score"] for each in graded} == promised
    assert all(each["status"] == "graded" and not each["notes"] for each in graded)

    ours = everything(tmp_path, "01_bayes_rule")
    forget_submissions(tmp_path, "01_bayes_rule")
    nbgrader(tmp_path, "autograde", "01_bayes_rule", "--force")
    assert everything(tmp_path, "01_bayes_rule") == ours

    nbgrader(tmp_path, "generate_feedback", "01_bayes_rule", "--force", "--student", "s002")
    page = (tmp_path / "feedback/s002/01_bayes_rule/bayes_rule.html").read_text("utf-8")
    assert "monty_hall" in page and "dirichlet" not in page and "still_shut" not in page
