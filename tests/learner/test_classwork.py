"""A student checks challenges that their teacher wrote."""

import json

import nbformat
import pytest
from nbclient import NotebookClient
from support import CHALLENGES, ROOT, Class, answer, bayes, cell, check, name_of, save, shapes

WRONG = "def half(x):\n    return x / 3"


@pytest.fixture
def own_chapter(tmp_path):
    """It shares the name `normalize` with chapter 1, but not its meaning."""
    cells = [
        *shapes(),
        cell("scale = float(open('scale.txt').read())", "data", locked=True),
        answer("normalize", "x", "return x / scale"),
        check("test_normalize", 8, "assert normalize(10) == 2"),
        check("secret", 16, "# Hidden check", "assert normalize(0) == 0"),
    ]
    room = Class(tmp_path / "class", cells, files={"scale.txt": "5"})
    return save(room.root / "release/hw/work.ipynb", room.work(cube=None, half=WRONG))


def verdicts(path, status):
    report = json.loads(bayes("check", path, "--json", status=status).stdout)
    return {each["grade_id"]: each["verdict"] for each in report["checks"]}, report["notes"]


def test_the_command_runs_the_visible_checks_and_says_so(own_chapter):
    found, (note,) = verdicts(own_chapter, 1)
    assert found == {
        "test_square": "passed",
        "test_cube": "not_attempted",
        "test_half": "wrong",
        "test_normalize": "passed",
    }
    assert note.startswith("Only the visible checks ran")


def test_so_does_the_line_in_a_notebook(own_chapter, monkeypatch):
    monkeypatch.setenv("JPY_SESSION_NAME", str(own_chapter))
    notebook = nbformat.read(own_chapter, 4)
    notebook.cells.append(nbformat.v4.new_code_cell("from autograder.lab import check; check()"))
    NotebookClient(notebook, allow_errors=True).execute(cwd=own_chapter.parent)
    (output,) = notebook.cells[-1].outputs
    shown = output.get("text") or output.data["text/plain"]
    assert "Score: 9/15" in shown and "Only the visible checks ran" in shown


def test_a_challenge_added_to_our_chapter_is_checked_beside_ours(tmp_path):
    cells = json.loads((ROOT / "exercises/01_bayes_rule/bayes_rule.ipynb").read_bytes())["cells"]
    next(c for c in cells if name_of(c) == "normalize")["source"] = CHALLENGES["normalize"].solution
    cells += [cell(WRONG, "half", solution=True), check("test_half", 4, "assert half(4) == 2")]
    found, notes = verdicts(save(tmp_path / "mine.ipynb", cells), 1)
    assert {found[each.cell.grade_id] for each in CHALLENGES["normalize"].checks} == {"passed"}
    assert found["test_half"] == "wrong"
    assert notes == ["Only the visible checks ran for `half`. Your teacher has more."]


def test_data_that_an_unlocked_cell_reads_is_found_and_the_teacher_is_told_to_lock_it(tmp_path):
    cells = [
        cell("rate = int(open('rate.csv').read())"),
        answer("scale", "x", "return x * rate"),
        check("test_scale", 1, "assert scale(3) == 3 * rate"),
    ]
    room = Class(tmp_path, cells, files={"rate.csv": "2"})
    assert "cell 1 sets `rate`" in bayes("release", "--course", tmp_path).stderr
    mine = save(tmp_path / "release/hw/mine.ipynb", room.work())
    assert json.loads(bayes("check", mine, "--json").stdout)["score"] == 1
