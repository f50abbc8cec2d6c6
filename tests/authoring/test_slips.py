"""Slips that authors make, none of which may leak an answer or cost a student marks."""

import json
from textwrap import indent

import jupytext
import pytest
from support import Class, answer, bayes, cell, check, save, shapes

from autograder.authoring.layout import dollar_faults
from autograder.authoring.variants import Drawer
from autograder.notebooks.source import read_source


def test_a_copy_of_the_source_in_another_form_is_not_released_or_left_within_reach(tmp_path):
    cells = [
        answer("twice", "x", "return sum(x for _ in range(2))"),
        check("test_twice", 1, "import os\nassert sorted(os.listdir()) == ['README', 'work.csv']"),
    ]
    kept = {"README": "We mark answers with BEGIN SOLUTION.", "work.csv": "1,2"}
    room = Class(tmp_path, cells, files=kept)
    for name in ("work.py", "draft.md"):
        jupytext.write(jupytext.read(room.source), room.source.with_name(name))
    room.source.with_name("work.ipynb.bak").write_bytes(room.source.read_bytes())
    assert bayes("release", "--course", tmp_path).output.count("Left out") == 3
    assert {path.name for path in tmp_path.glob("release/hw/*")} == {*kept, "work.ipynb"}
    room.hand_in("a", room.work())
    assert room.grade()["a"]["score"] == 1


def test_those_who_fail_a_question_that_changed_after_release_are_held(tmp_path):
    room = Class(tmp_path)
    room.hand_in("as_asked", room.work())
    room.hand_in("foresaw", room.work(half="def half(x, by=2): return x / by"))
    changed = [answer("half", "x, by=2", "return x / by"), check("test_half", 4, "half(4, 4);")]
    save(room.source, [*shapes()[:-2], *changed])

    def statuses():
        return {name: each["status"] for name, each in room.grade().items()}

    assert statuses() == {"as_asked": "needs_review", "foresaw": "graded"}
    bayes("release", "--course", tmp_path)
    assert statuses() == {"as_asked": "graded", "foresaw": "graded"}


@pytest.fixture
def mine(tmp_path):
    bayes("init", tmp_path, "1")
    bayes("edit", "mine", "--add", "rule", "--add-applied", "bet", "--course", tmp_path)
    return tmp_path / "source/mine/mine.ipynb"


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        (" SOLUTION", " SOLTUION", "misspelt marker"),
        ("### BEGIN HIDDEN TESTS", "# begin hidden tests", "misspelt marker"),
        ("### BEGIN SOLUTION", "### BGEIN SOLUTION", "misspelt marker"),
        (" HIDDEN TESTS", "", "written as a hidden check"),
        ("@checks.run", "", "never runs"),
        ('\\"stake\\": stake,', "'stake': stake, 'source': rng,", "must return a dict"),
        (
            '\\"stake\\": stake,',
            "'stake': stake, 'p': chance * prize - (1 - chance) * stake,",
            "`draw` returns `p`",
        ),
        ('"draw"', '"drwa"', "is not tagged `draw`"),
        ("def draw(rng):\\n", "def draw(rng):\\n    1 / 0\\n", "line 5, fails: ZeroDivisionError"),
    ],
)
def test_release_and_audit_both_name_the_slip(mine, old, new, told):
    mine.write_text(mine.read_text().replace(old, new))
    for command in ("release", "audit"):
        assert told in bayes(command, "mine", "--course", mine.parents[2], status=2).output


SCRATCH = "def twice(x):\n    return sum(x for _ in range(2))"


@pytest.mark.parametrize(
    ("scratch", "kind"),
    [
        (SCRATCH, "code"),
        (SCRATCH.replace("twice", "older"), "code"),
        (indent(SCRATCH, "# "), "code"),
        (f"```\n{SCRATCH}\n```", "markdown"),
    ],
)
def test_a_scratch_cell_with_a_solution_is_not_released(tmp_path, scratch, kind):
    solved = answer("twice", "x", "return sum(x for _ in range(2))")
    path = save(tmp_path / "source/hw/work.ipynb", [solved, cell(scratch, kind=kind)])
    assert "repeats the solution" in bayes("release", "--course", tmp_path, status=2).output
    assert not (tmp_path / "release").exists()
    save(path, [solved, cell(scratch, "provided", kind, locked=True)])
    bayes("release", "--course", tmp_path)


def test_scratch_files_stay_behind_and_a_module_that_the_notebook_imports_does_not(tmp_path):
    cells = [cell("import helper"), answer("twice", "x", "return sum(x for _ in range(2))")]
    room = Class(tmp_path, cells, files={"scratch.py": SCRATCH, "helper.py": SCRATCH})
    assert {path.name for path in tmp_path.glob("release/hw/*")} == {"helper.py", "work.ipynb"}
    for name, told in [("Untitled", "scratch work"), ("notes", "repeats the solution")]:
        path = save(room.source.with_stem(name), [cell(SCRATCH)])
        assert told in bayes("release", "--course", tmp_path, status=2).output
        path.unlink()


def test_release_says_when_a_stub_has_lost_its_signature(tmp_path):
    save(tmp_path / "source/hw/work.ipynb", [cell(SCRATCH, "twice", solution=True)])
    assert "`twice` has no signature" in bayes("release", "--course", tmp_path).stderr


def test_magics_and_cells_that_try_an_answer_do_not_stop_a_draw(mine):
    notebook = json.loads(mine.read_bytes())
    notebook["cells"] += [cell("%matplotlib inline\n!ls"), cell("print(rule(1, 2))")]
    save(mine, notebook["cells"])
    mine.write_text(mine.read_text().replace("@checks.run\\n", "@checks.run  # Now.\\n"))
    bayes("release", "mine", "--seed", "s", "--course", mine.parents[2])
    assert (mine.parents[2] / "keys/mine.csv").exists()


def test_a_draw_from_the_global_generator_still_follows_its_seed(mine):
    mine.write_text(mine.read_text().replace("rng.integers", "np.random.randint"))
    source = read_source(mine)
    one, again, other = (Drawer([source]).case(source, source.challenges[1], n) for n in (1, 1, 2))
    assert one == again != other


@pytest.mark.parametrize(
    ("text", "garbled"),
    [("It sells for $136 and pays $807.", True), ("From $1$ to $2$, or $n$ 3.", False)],
)
def test_prices_that_would_turn_into_mathematics_are_named(text, garbled):
    assert bool(list(dollar_faults("It", text))) == garbled


def test_an_ordinary_comment_is_not_taken_for_a_marker(tmp_path):
    comments = ["# find solution", "# send solution", "## Solution", "# end of the solution path"]
    Class(tmp_path, [cell("\n".join(comments)), *shapes()])
    assert (tmp_path / "release/hw/work.ipynb").exists()


def test_the_audit_names_a_renamed_challenge_and_a_given_cell_that_fails(mine):
    text = mine.read_text().replace("rule", "law")
    mine.write_text(text.replace("import numpy as np", "open('typo.csv'); import numpy as np"))
    bayes("edit", "mine", "--drop", "bet", "--course", mine.parents[2])
    result = bayes("audit", "mine", "--course", mine.parents[2], "--json", status=1)
    faults = " ".join(json.loads(result.stdout)["chapters"][0]["challenges"][0]["faults"])
    assert "`rule`. Was it renamed?" in faults and "typo.csv" in faults


def test_a_likely_leak_does_not_stop_work_that_is_out_from_being_graded(tmp_path):
    room = Class(tmp_path)
    room.hand_in("a", room.work())
    save(room.source, [cell("# begin solution"), *shapes()])
    assert room.grade()["a"]["score"] == 7
