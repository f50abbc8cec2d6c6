"""Habits of ordinary nbgrader courses that ours does not have."""

import pytest
from support import Class, answer, cell, check, save


def variable(name, value):
    return cell(f"### BEGIN SOLUTION\nresult = {value}\n### END SOLUTION", name, solution=True)


def stripped(cells):
    return [cell(each["source"], kind=each["cell_type"]) for each in cells]


def test_plain_cells_and_one_variable_for_every_answer(tmp_path):
    source = [
        cell("data = [1, 2, 3]"),
        variable("q1", "sum(data)"),
        check("t1", 1, "assert result == sum(data) == 6"),
        cell("Now with other data.", kind="markdown"),
        cell("data = [4, 5, 6]"),
        variable("q2", "max(data) + 1"),
        check("t2", 2, "assert result == 7"),
    ]
    room = Class(tmp_path, source)
    work = room.work()
    room.hand_in("no_test", work[:2] + work[3:])
    room.hand_in("stripped", [*stripped(work), cell("result = 100")])
    room.hand_in("stripped_no_tests", stripped(work[:2] + work[3:6]))
    room.hand_in("copied_for_scratch", [*work, {**work[1], "source": "print(result)"}])
    results = room.grade()
    assert {name: found["score"] for name, found in results.items()} == dict.fromkeys(results, 3)


def test_work_typed_in_the_wrong_place(tmp_path):
    prompt = cell("Why?", "ask", "markdown", locked=True)
    essay = cell("Because.", "why", "markdown", grade=True, solution=True, points=3)
    room = Class(
        tmp_path, [answer("f", "", "return 1"), check("t", 1, "assert f() == 1"), prompt, essay]
    )
    stub, test, prompt, essay = room.work(f=None, why=None)
    right, reasons = room.work()[0], cell("My reasons.", kind="markdown")
    room.hand_in("above_stub", [cell("def f(): return 1"), stub, test, prompt, essay])
    helper = {**test, "source": "def one(): return 1"}
    room.hand_in(
        "helper", [{**right, "source": "def f(): return one()"}, helper, test, prompt, essay]
    )
    room.hand_in("prose_above", [right, test, prompt, reasons, essay])
    room.hand_in("prose_in_prompt", [right, test, {**prompt, "source": "Why? My reasons."}, essay])
    results = room.grade()
    assert {found["score"] for found in results.values()} == {1}
    for student in ("prose_above", "prose_in_prompt"):
        assert results[student]["status"] == "needs_review" and "My reasons" in room.feedback(
            student
        )


@pytest.mark.parametrize(
    "test", ["%%capture\nassert f() == 1", "%%time\nassert f() == 1", "%run -i t.py"]
)
def test_a_test_under_a_magic_can_fail(tmp_path, test):
    room = Class(
        tmp_path,
        [answer("f", "", "return 1"), check("t", 1, test)],
        files={"t.py": "assert f() == 1"},
    )
    room.hand_in("right", room.work())
    room.hand_in("wrong", room.work(f="def f(): return 2"))
    assert [found["score"] for found in room.grade().values()] == [1, 0]


def test_a_testing_library_does_not_print_a_hidden_value(tmp_path):
    visible = "from numpy.testing import assert_equal\nassert_equal(f(1), 1)"
    room = Class(
        tmp_path,
        [answer("f", "x", "return x * x"), check("t", 1, visible, "assert_equal(f(123), 15129)")],
    )
    room.hand_in("hidden", room.work(f="def f(x): return x"))
    room.hand_in("visible", room.work(f="def f(x): return 0"))
    room.grade()
    assert "15129" not in room.feedback("hidden") and "DESIRED: 1" in room.feedback("visible")


def test_notebooks_swapped_or_joined(tmp_path):
    save(
        tmp_path / "source/hw/more.ipynb",
        [answer("g", "", "return 2"), check("u", 2, "assert g() == 2")],
    )
    room = Class(tmp_path, [answer("f", "", "return 1"), check("t", 1, "assert f() == 1")])
    room.hand_in("swapped", room.work("more"))
    room.hand_in("swapped", room.work(), "more.ipynb")
    room.hand_in("joined", room.work() + room.work("more"))
    assert {(found["score"], found["status"]) for found in room.grade().values()} == {
        (3, "needs_review")
    }
