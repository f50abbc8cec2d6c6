import numpy as np
import pytest
from scipy import stats
from support import CHALLENGES, Class, bayes

from autograder.classroom.report.items import item
from autograder.classroom.report.likeness import alike_answers

OWN_WAY = """
def monty_hall(prior, chosen, opened, host_knows):
    weights = dict(prior)
    weights[opened] = 0
    for door in sorted(weights):
        if host_knows and door == chosen:
            weights[door] = weights[door] * (len(prior) - 2) / (len(prior) - 1)
    return {door: weights[door] / sum(weights.values()) for door in weights}
"""


def test_intervals_agree_with_scipy():
    solved = np.arange(40) >= 14
    found = item("x", solved, np.arange(40.0))
    assert (found.rate.low, found.rate.high) == pytest.approx(
        stats.beta(27, 15).interval(0.95), abs=0.005
    )
    assert found.separation.mean == pytest.approx(21 / 22 - 7 / 22, abs=0.005)
    assert item("x", solved, np.ones(40)).separation is None


def test_disguised_copies_are_found_and_stubs_and_short_answers_are_not():
    monty, short = CHALLENGES["monty_hall"], CHALLENGES["total_probability"]
    answers = {
        "first": OWN_WAY,
        "renamed": "# Mine!" + OWN_WAY.replace("weights", "w").replace("door", "d") + "    pass",
        "pasted": monty.solution.replace("joint", "both"),
        "other": OWN_WAY.replace(
            "    weights[opened] = 0\n",
            "    while not all(map(abs, [1, 2])):\n        del weights[max(weights)]\n" * 3,
        ),
        "broken": "def (",
        **dict.fromkeys(["idle", "idle too"], monty.stub),
    }
    found = [(group.students, group.like_solution) for group in alike_answers(monty, answers)]
    assert found == [(["pasted"], True), (["first", "renamed"], False)]
    assert not alike_answers(short, dict.fromkeys("ab", short.solution))
    assert not alike_answers(monty, dict.fromkeys("abcdefgh", OWN_WAY))


def test_students_text_stays_text_and_no_grade_changes(tmp_path):
    room = Class(tmp_path)
    room.hand_in("a&b", room.work(cube="def cube(x): return '<script>'"), "<img src=x>.ipynb")
    room.hand_in("a&b", room.work(), "z.ipynb")
    before = room.grade()
    bayes("report", "hw", "--course", tmp_path)
    for page in (room.feedback("a&b"), (tmp_path / "reports/hw.html").read_text("utf-8")):
        assert "&lt;img src=x&gt;" in page and "a&amp;b" in page
        assert (
            "<script" not in page
            and "http" not in page.replace("http-equiv", "").partition("base64")[0]
        )
    assert room.grade() == before
