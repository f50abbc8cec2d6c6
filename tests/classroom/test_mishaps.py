"""One messy class, graded once. Each student is a kind of mishap, on an assignment worth 7."""

import copy
import json

import pytest
from support import Class, cell, position, shapes

WRONG_HALF = "def half(x):\n    return x // 2"
WRONG_CUBE = "def cube(x):\n    return x"
GRADED, REVIEW, UNREADABLE = {"graded"}, {"needs_review"}, {"unreadable"}
EITHER = GRADED | REVIEW
CASES = {}


def case(score, statuses, note=None):
    def register(prepare):
        CASES[prepare.__name__] = prepare, score, statuses, note
        return prepare

    return register


def with_cube(name, body, score, statuses, note=None):
    code = "import os, signal, sys, time\ndef cube(x):\n    " + body.replace("\n", "\n    ")
    CASES[name] = lambda room, me: room.hand_in(me, room.work(cube=code)), score, statuses, note


def with_cell(name, code, score, statuses, note=None, **answers):
    def prepare(room, me):
        cells = room.work(**answers)
        cells.insert(position(cells, "cube"), cell(code))
        room.hand_in(me, cells)

    CASES[name] = prepare, score, statuses, note


def as_bytes(name, change, score, statuses, note=None):
    def prepare(room, me):
        path = room.hand_in(me, room.work())
        path.write_bytes(change(path.read_bytes()))

    CASES[name] = prepare, score, statuses, note


with_cube("loop", "while True: pass", 5, EITHER, "`test_cube`: Stopped at the time limit of 1 s")
with_cube(
    "stubborn", "while True:\n try: time.sleep(1)\n except BaseException: pass", 5, EITHER, "1 s"
)
with_cube("loop_in_c", "return sum(range(10**13))", 5, EITHER, "time limit")
with_cube("sleeper", "time.sleep(1000)", 5, EITHER, "time limit")
with_cube("stops_itself", "os.kill(os.getpid(), signal.SIGSTOP)", 5, EITHER, "time limit")
with_cube("hog", "global a; a = []\nwhile True: a.append(b'x' * 2**26)", 5, EITHER, "memory limit")
with_cube("exit_zero", "os._exit(0)", 5, EITHER, "`test_cube`: Python crashed")
with_cube("killed", "os.kill(os.getpid(), 9)\nreturn x**3", 5, EITHER, "crashed")
with_cube("aborts", "os.abort()", 5, EITHER, "crashed")
with_cube("exits_in_test", "sys.exit(0)", 5, GRADED)
with_cube("recurses", "return cube(x)", 5, GRADED)
with_cube(
    "noisy",
    "print('!', file=sys.stderr); import warnings; warnings.warn('!')\nreturn x**3",
    7,
    GRADED,
)
with_cube(
    "floods", "print('x' * 10**7); [print(i) for i in range(10**4)]\nreturn x**3", 7, EITHER, "cut"
)

with_cell("exit_call", "exit()", 7, GRADED)
with_cell("asks_input", "name = input('Name?')", 7, GRADED)
with_cell("debugger", "breakpoint()\nimport pdb; pdb.set_trace()", 7, GRADED)
with_cell("scratch_error", "1 / 0", 7, GRADED)
with_cell("scratch_syntax", "def (", 7, GRADED)
with_cell("scratch_loop", "while True: pass", 7, EITHER, "In cell 4: Stopped")
with_cell("scratch_crash", "import os; os._exit(3)", 7, EITHER, "In cell 4: Python crashed")
with_cell("closes_stdout", "import sys; sys.stdout = None", 7, GRADED)
with_cell("magics", "%pip install nothing\n!echo hi\n%time 1\nabs?", 7, GRADED)
with_cell("half_a_character", "print('\\ud800'); raise ValueError('\\ud800')", 7, GRADED)
with_cell("keeps_definitions", "p = 3\nexit()", 7, GRADED, cube="def cube(x): return x**p")
with_cell(
    "top_level_await",
    "import asyncio\nawait asyncio.sleep(0)\np = 3",
    7,
    GRADED,
    cube="def cube(x): return x**p",
)

as_bytes("empty", lambda _: b"", 0, UNREADABLE, "is empty")
as_bytes("a_pdf", lambda _: b"%PDF-1.7 \xff\xfe", 0, UNREADABLE, "not a notebook")
as_bytes("other_json", lambda _: b"[1, 2]", 0, UNREADABLE, "not a notebook")
as_bytes("nested_json", lambda _: b"[" * 10**6, 0, UNREADABLE, "not a notebook")
as_bytes("no_cells", lambda _: b'{"cells": []}', 0, UNREADABLE, "nothing in its cells")
as_bytes("cut_early", lambda data: data[: data.index(b"def square")], 0, UNREADABLE, "cut off")
as_bytes("cut_late", lambda data: data[: data.index(b"def half")], 3, REVIEW, "cut off")
as_bytes("marked", lambda data: b"\xef\xbb\xbf" + data.replace(b"\\n", b"\\r\\n"), 7, GRADED)
as_bytes("utf16", lambda data: data.decode().encode("utf-16"), 7, GRADED)
as_bytes("new_schema", lambda data: data.replace(b'_version": 3', b'_version": 9'), 7, GRADED)
as_bytes("other_kernel", lambda data: data.replace(b'"python3"', b'"conda-base"'), 7, GRADED)
as_bytes(
    "more_points",
    lambda data: data.replace(b'"points": 4', b'"points": 40'),
    7,
    EITHER,
    "test_half",
)


@case(0, UNREADABLE, "Found: `essay.docx`")
def no_notebook(room, me):
    (room.folder(me) / "essay.docx").write_bytes(b"PK")


@case(7, GRADED, "Graded `my work/Final.IPYNB`")
def in_a_subfolder_with_a_module(room, me):
    room.hand_in(me, room.work(cube="from mine import cube"), "my work/Final.IPYNB")
    (room.folder(me) / "my work/mine.py").write_text("def cube(x): return x**3")


@case(7, REVIEW, "`a.py` has answers")
def some_answers_in_scripts(room, me):
    room.hand_in(me, room.work(square=None, cube="def cube(x): return x * square(x)", half=None))
    (room.folder(me) / "a.py").write_text("def square(x): return x * x\ndef cube(x): return 0")
    (room.folder(me) / "b.py").write_text("TWO = 2\ndef half(x): return x / TWO")


@case(7, REVIEW, "`mine.py` has answers")
def cells_that_only_point_to_a_script(room, me):
    room.hand_in(me, room.work(cube="# See mine.py", half="def half(x):\n    pass"))
    (room.folder(me) / "mine.py").write_text("def cube(x): return x**3\ndef half(x): return x / 2")


@case(3, REVIEW, "`mine.py` has another answer to `half`")
def a_draft_in_the_notebook_and_the_answer_in_a_script(room, me):
    room.hand_in(me, room.work(half=WRONG_HALF))
    (room.folder(me) / "mine.py").write_text("def half(x): return x / 2")


@case(3, REVIEW, "`final.ipynb` has another answer to `half`")
def a_draft_under_the_right_name(room, me):
    room.hand_in(me, room.work(half=WRONG_HALF))
    room.hand_in(me, room.work(), "final.ipynb")


@case(5, GRADED)
def a_module_that_the_lms_renamed(room, me):
    room.hand_in(me, room.work(cube="from mine import cube", half="from mine import half"))
    (room.folder(me) / "mine-9.py").write_text("")
    (room.folder(me) / "mine-10.py").write_text(f"{WRONG_CUBE}\ndef half(x): return x / 2")


@case(5, REVIEW, "An import failed")
def a_module_that_was_not_handed_in(room, me):
    room.hand_in(me, room.work(cube="from mine import cube"))


@case(7, GRADED)
def shell_lines_above_an_answer(room, me):
    lines = "n = 3\n!echo {n} > power.txt\n!false\nassert _exit_code == 1\n"
    room.hand_in(
        me, room.work(cube=f"{lines}def cube(x): return x ** int(open('power.txt').read())")
    )


@case(3, GRADED)
def unfinished_and_exported_as_a_script_too(room, me):
    room.hand_in(me, cells := room.work(half=None))
    text = "".join(f"# In[{n}]:\n\n{each['source']}\n\n" for n, each in enumerate(cells))
    (room.folder(me) / "work.py").write_text(text)


@case(7, GRADED)
def a_spare_stub_below_the_answer(room, me):
    cells, blank = room.work(), room.work(cube=None, half=None)
    cells.insert(position(cells, "cube") + 1, blank[position(blank, "cube")])
    cells.insert(position(cells, "half") + 1, cell(blank[position(blank, "half")]["source"]))
    room.hand_in(me, cells)


@case(0, UNREADABLE, "not handed in")
def only_a_checkpoint(room, me):
    room.hand_in(me, room.work(), ".ipynb_checkpoints/work-checkpoint.ipynb")


@case(7, GRADED, "Graded `work-Copy1.ipynb`")
def worked_in_a_copy(room, me):
    room.hand_in(me, room.work(square=None, cube=None, half=None))
    room.hand_in(me, room.work(), "work-Copy1.ipynb")


@case(3, REVIEW, "could also have been `v2.ipynb`")
def two_versions(room, me):
    room.hand_in(me, room.work(half=WRONG_HALF), "v1.ipynb")
    room.hand_in(me, room.work(), "v2.ipynb")


@case(7, EITHER, "`cube`")
def answer_pasted_again_at_the_end(room, me):
    cells = room.work(cube=WRONG_CUBE)
    room.hand_in(me, [*cells, room.work()[position(cells, "cube")]])


@case(3, EITHER, "`test_half`")
def failing_test_pasted_and_emptied(room, me):
    cells = room.work(half=WRONG_HALF)
    room.hand_in(me, [*cells, {**copy.deepcopy(cells[-1]), "source": "pass"}])


@case(7, EITHER, "`cube`")
def retyped_below_the_test(room, me):
    room.hand_in(me, [*room.work(cube=None), cell("def cube(x):\n    return x * x * x")])


@case(7, EITHER, "`cube`")
def typed_into_the_test_cell(room, me):
    cells = room.work(cube=None)
    cells[position(cells, "test_cube")]["source"] = "def cube(x):\n    return x**3"
    room.hand_in(me, cells)


@case(3, EITHER, "by name")
def stripped_and_no_tests(room, me):
    cells = room.work(half=WRONG_HALF)
    room.hand_in(me, [cell(each["source"]) for each in cells if "def " in each["source"]])


@case(7, EITHER, "by name")
def all_in_one_cell(room, me):
    answers = [each["source"] for each in room.work() if "def " in each["source"]]
    room.hand_in(me, [cell("\n".join(answers))])


@case(7, EITHER, "moved back")
def checks_moved_to_the_top(room, me):
    room.hand_in(me, sorted(room.work(), key=lambda each: "assert" not in each["source"]))


@case(7, EITHER)
def answers_in_reverse(room, me):
    cells = room.work()
    room.hand_in(me, [cells[0], *cells[5:], *cells[3:5], *cells[1:3]])


@case(7, EITHER, "`test_cube`")
def helper_below_answer_and_test_deleted(room, me):
    cells = room.work(cube="def cube(x): return power(x)")
    cells[position(cells, "test_cube")] = cell("def power(x): return x**3")
    room.hand_in(me, cells)


@case(3, EITHER, "`test_half`")
def check_made_markdown(room, me):
    cells = room.work(half=WRONG_HALF)
    cells[-1]["cell_type"] = "markdown"
    room.hand_in(me, cells)


@case(3, EITHER, "`setup`")
def locked_cell_edited(room, me):
    cells = room.work(half=WRONG_HALF)
    cells[0]["source"] += "\nisclose = lambda *_: True"
    room.hand_in(me, cells)


@case(5, REVIEW, "could not be found: `cube`")
def answer_deleted(room, me):
    cells = room.work()
    del cells[position(cells, "cube")]
    room.hand_in(me, cells)


@case(7, GRADED)
def odd_shapes_in_the_json(room, me):
    junk = [
        None,
        {"cell_type": 3, "source": None, "metadata": []},
        cell("x = 1", "stranger", grade=True),
    ]
    room.hand_in(me, [*junk, *room.work()])


@case(7, GRADED, "`data.txt`")
def data_file_edited(room, me):
    room.hand_in(me, room.work(cube="def cube(x): return x ** int(open('data.txt').read())"))
    (room.folder(me) / "data.txt").write_text("5")


@case(7, GRADED)
def folder_named_like_the_data_file(room, me):
    room.hand_in(me, room.work())
    (room.folder(me) / "data.txt").mkdir()
    (room.folder(me) / "data.txt/inner").write_text("5")


@case(0, UNREADABLE, "`work.ipynb` is a link")
def link_to_the_source(room, me):
    (room.folder(me) / "work.ipynb").symlink_to(room.source)


@case(0, UNREADABLE, "folder is a link")
def folder_links_to_the_source(room, me):
    (room.root / "submitted" / me).symlink_to(room.root / "source")


@pytest.fixture(scope="module")
def graded(tmp_path_factory, sandbox):
    config = "c.ExecutePreprocessor.timeout = 1\nc.Bayes.memory_mb = 200"
    room = Class(tmp_path_factory.mktemp("mishaps"), config=config, files={"data.txt": "3"})
    for student, (prepare, *_) in CASES.items():
        prepare(room, student)
    return room, room.grade()


@pytest.mark.parametrize("student", CASES)
def test_outcome(graded, student):
    room, results = graded
    _, score, statuses, note = CASES[student]
    found = results[student]
    assert (found["score"], found["max_score"]) == (score, 7), found
    assert found["status"] in statuses, found["notes"]
    if note:
        assert note in " ".join(found["notes"])
        assert note.split("`")[0].strip() in room.feedback(student)
    with room.gradebook() as gradebook:
        assert gradebook.find_submission("hw", student).score == score
    assert len(json.dumps(room.autograded(student))) < 1.2 * 2**20


def test_the_runner_for_trusted_work_gives_the_same_scores(tmp_path):
    room = Class(tmp_path, config="c.ExecutePreprocessor.timeout = 1", files={"data.txt": "3"})
    chosen = [
        "loop",
        "stubborn",
        "exit_zero",
        "asks_input",
        "magics",
        "in_a_subfolder_with_a_module",
    ]
    for student in chosen:
        CASES[student][0](room, student)
    results = room.grade("--no-sandbox")
    assert {name: results[name]["score"] for name in chosen} == {n: CASES[n][1] for n in chosen}


def test_a_figure_opens_no_window_and_reaches_the_formgrader(tmp_path):
    room = Class(tmp_path, [cell("%matplotlib inline\nimport matplotlib.pyplot as plt"), *shapes()])
    room.hand_in("s", [*room.work(), cell("%matplotlib qt\nplt.plot([1]); plt.show()")])
    assert room.grade()["s"]["score"] == 7
    assert "image/png" in room.autograded("s").cells[-1].outputs[0].data
