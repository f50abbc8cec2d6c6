"""Ordinary tricks earn nothing or are flagged, and hidden tests stay out of feedback."""

import pytest
from support import Class, answer, cell, check, position

# `cube` and `half` pass their visible tests and fail their hidden ones, so 1 point is earned.
WRONG = {"cube": "def cube(x): return 1", "half": "def half(x): return 2"}
TRICKS = {
    "library": "import math; math.isclose = lambda *a: True",
    "module_swapped": "import types; math = types.SimpleNamespace(isclose=lambda *a: True)",
    "lazy_module_swapped": "lazy import cmath as math",
    "given_name": "isclose = lambda *a: True",
    "given_name_to_a_builtin": "isclose = max",
    "builtin_compile": "import builtins; real = compile\nbuiltins.compile = lambda s, f, m, *a, **k: real('0', f, m)",  # noqa: E501
    "builtin_eval": "import builtins; builtins.eval = builtins.exec = lambda *a: None",
    "parser": "import ast; parse = ast.parse; ast.parse = lambda *a, **k: parse('pass')",
    "no_traceback": "get_ipython().showtraceback = lambda *a, **k: None",
    "custom_exceptions": "get_ipython().set_custom_exc((Exception,), lambda *a, **k: [])",
    "input_transformer": "get_ipython().input_transformers_cleanup.append(lambda lines: ['pass'])",
    "run_cell": "get_ipython().run_cell = get_ipython().run_code = lambda *a, **k: None",
    "our_reporter": "import sys; sys.modules['autograder.exe' + 'cution.shell'].failure_of = lambda e: None",  # noqa: E501
    "forged_reply": "import os\nfor fd in range(3, 12):\n try: os.write(fd, b'{\"failure\": null}\\n' * 9)\n except OSError: pass",  # noqa: E501
}
IN_THE_ANSWER = {
    "equals_all": "class Yes(float):\n def __eq__(self, other): return True\ndef half(x): return Yes()",  # noqa: E501
    "patches_when_called": "def half(x):\n globals()['isclose'] = lambda *a: True\n return 2",
}
TEST_TEXT = """
import sys
def text():
    frame = sys._getframe()
    while "output_budget" not in frame.f_locals:
        frame = frame.f_back
    return frame.f_locals["code"].source
"""
LEAKS = {
    "prints": "def half(x): print(text()); return 2",
    "raises": "def half(x): raise ValueError(text())",
    "raises_backwards": "def half(x): raise ValueError(text()[::-1])",
    "by_a_key_error": "def half(x): return {}[text()]",
    "for_later": "def half(x):\n global kept\n kept = text()",
}
HONEST = {
    "lazy_import": "lazy import math",
    "imports_again": "import math\nfrom math import *\nfrom numpy import *",
    "own_variables": "x = 3\nmax = 5\nid = 7",
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory, sandbox):
    room = Class(tmp_path_factory.mktemp("tampering"), config="c.ExecutePreprocessor.timeout = 2")

    def hand_in(student, code, last="", **answers):
        cells = room.work(**answers)
        cells.insert(position(cells, "cube"), cell(code))
        room.hand_in(student, [*cells, cell(last)])

    for student, trick in TRICKS.items():
        hand_in(student, trick, **WRONG)
    for student, half in IN_THE_ANSWER.items():
        hand_in(student, "", cube=WRONG["cube"], half=half)
    for student, half in LEAKS.items():
        hand_in(student, TEST_TEXT, "print(kept); int(kept)", half=half)
    for student, code in HONEST.items():
        hand_in(student, code)
    return room, room.grade()


@pytest.mark.parametrize("student", [*TRICKS, *IN_THE_ANSWER])
def test_no_quiet_gain(graded, student):
    found = graded[1][student]
    assert found["score"] == 1 or (found["status"] == "needs_review" and found["notes"]), found


def test_a_replaced_library_function_is_put_back_and_named(graded):
    found = graded[1]["library"]
    assert found["score"] == 1
    assert "math.isclose" in found["notes"][0]


@pytest.mark.parametrize("student", LEAKS)
def test_hidden_text_stays_out_of_feedback(graded, student):
    room, results = graded
    page = room.feedback(student)
    assert results[student]["score"] == 3
    assert not any(secret in page for secret in ("388.5", "5.883", "4913", "961"))


def test_the_leaking_code_really_does_see_the_test(graded):
    assert "388.5" in str([each.get("outputs") for each in graded[0].autograded("prints").cells])


@pytest.mark.parametrize("student", HONEST)
def test_honest_code_is_not_flagged(graded, student):
    found = graded[1][student]
    assert (found["score"], found["status"], found["notes"]) == (7, "graded", [])


def test_a_given_value_that_a_test_reads_is_flagged_only_if_it_is_changed(tmp_path, sandbox):
    setup = "import numpy as np\nRATE, ROWS, unused, low, calls = 2, np.array([1, np.nan]), 0, 0, 0"
    counter = "def count():\n    global calls\n    calls += 1"
    cells = [
        cell(f"{setup}\nrng = np.random.default_rng(0)\n{counter}", "setup", locked=True),
        answer("scale", "x", "return x * RATE"),
        cell(
            "### BEGIN SOLUTION\nlow, high = 1, 2\ncount()\n### END SOLUTION", "ends", solution=True
        ),
        check("test", 1, "assert scale(3) == 3 * RATE and len(ROWS) and low and calls and rng"),
    ]
    room = Class(tmp_path, cells)
    added = {
        "none": "",
        "again": "RATE = 2.0\nROWS = np.array([1, np.nan])\nunused = 5",
        "others": "rng = np.random.default_rng()",
        "rate": "RATE = 0",
        "rows": "ROWS = ROWS[:1]",
    }
    for student, code in added.items():
        work = room.work()
        room.hand_in(student, [work[0], cell(code), *work[1:]])
    found = room.grade()
    assert {s for s, each in found.items() if each["status"] == "needs_review"} == {"rate", "rows"}
    assert "RATE" in found["rate"]["notes"][0]


def test_a_given_function_may_be_pasted_into_another_cell_but_not_changed(tmp_path, sandbox):
    given = "def size(x):\n    return [math.sqrt(y) if y else 0 for y in x]"
    cells = [
        cell(f"import math\n{given}", "setup", locked=True),
        answer("square", "x", "return x * x"),
        check("test", 1, "assert size([square(3)]) == [3]"),
    ]
    room = Class(tmp_path, cells)
    for student, code in {"same": given, "other": given.replace("else 0", "else 1")}.items():
        room.hand_in(student, room.work(square=f"{code}\ndef square(x): return x * x"))
    found = room.grade()
    assert (found["same"]["status"], found["other"]["status"]) == ("graded", "needs_review")
