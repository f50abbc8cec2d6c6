"""Changes after collection, marks by hand, and lateness."""

from datetime import datetime

import pytest
from support import Class, answer, bayes, cell, check, position, save, shapes

from autograder.classroom.timestamps import parse_timestamp

ESSAY = cell("Because.", "why", "markdown", grade=True, solution=True, points=3)
pytestmark = pytest.mark.usefixtures("kept_warm")

WRONG_HALF = "def half(x): return x // 2"


def mark(room, student, name, **values):
    with room.gradebook() as gradebook:
        grade = gradebook.find_grade(name, "work", "hw", student)
        for column, value in values.items():
            setattr(grade, column, value)
        gradebook.db.commit()


def standing(room, student="s"):
    found = room.grade()[student]
    with room.gradebook() as gradebook:
        submission = gradebook.find_submission("hw", student)
        assert found["score"] == submission.score - submission.late_submission_penalty
        assert found["max_score"] == submission.max_score
    return found["score"], found["status"]


def test_only_what_changed_is_run_again(tmp_path):
    room = Class(tmp_path, files={"data.txt": "1"})
    for student in "abc":
        room.hand_in(student, room.work())
    first = room.grade()
    assert room.grade() == first and room.document["run"] == 0
    room.hand_in("b", room.work(half=WRONG_HALF))
    assert room.grade()["b"]["score"] == 3 and room.document["run"] == 1
    (tmp_path / "gradebook.db").unlink()
    assert standing(room, "b") == (3, "graded") and room.document["run"] == 0
    (tmp_path / "source/hw/data.txt").write_text("2")
    room.grade()
    assert room.document["run"] == 3


def test_the_gradebook_follows_the_source(tmp_path):
    room = Class(tmp_path)
    room.hand_in("s", room.work(half=WRONG_HALF))
    assert standing(room) == (3, "graded")
    cells = shapes()
    cells[position(cells, "test_half")] = check("test_half", 5, "assert half(8) == 4")
    del cells[position(cells, "test_square")]
    save(room.source, [*cells, check("extra", 10, "assert cube(2) == 8")])
    assert standing(room) == (17, "graded")


def test_marks_by_hand_are_kept_until_the_answer_changes(tmp_path):
    room = Class(tmp_path, [*shapes(), ESSAY])
    room.hand_in("s", room.work(why="It follows."))
    assert standing(room) == (7, "needs_review")
    mark(room, "s", "why", manual_score=2, extra_credit=0.5, needs_manual_grade=False)
    with room.gradebook() as gradebook:
        gradebook.find_comment("why", "work", "hw", "s").manual_comment = "Say <why>."
        gradebook.db.commit()
    assert standing(room) == (9.5, "graded")
    assert "Say &lt;why&gt;." in room.feedback("s")

    room.hand_in("s", room.work(why="It follows.", half=WRONG_HALF))
    assert standing(room) == (5.5, "graded")
    room.hand_in("s", room.work(why="Something else."))
    assert standing(room) == standing(room) == (9.5, "needs_review")
    assert "another look" in room.grade()["s"]["notes"][0]
    mark(room, "s", "why", needs_manual_grade=False)
    assert standing(room) == (9.5, "graded")


def test_a_blank_answer_scores_zero_unless_it_was_written_just_below(tmp_path):
    room = Class(tmp_path, [*shapes(), ESSAY])
    room.hand_in("blank", room.work(why=None))
    room.hand_in("below", [*room.work(why=None), cell("My reasons.", kind="markdown")])
    results = room.grade()
    assert (results["blank"]["status"], results["below"]["status"]) == ("graded", "needs_review")
    with room.gradebook() as gradebook:
        assert gradebook.find_comment("why", "work", "hw", "blank").comment == "No response."


def test_removing_a_marked_cell_keeps_a_copy_of_the_gradebook(tmp_path):
    room = Class(tmp_path, [*shapes(), ESSAY])
    room.hand_in("s", room.work(why="It follows."))
    room.grade()
    mark(room, "s", "why", manual_score=2)
    save(room.source, shapes())
    assert standing(room) == (7, "graded")
    (backup,) = tmp_path.glob("gradebook-*.db")
    assert backup.name in room.last.stderr


def test_clearing_the_flag_settles_a_doubt(tmp_path):
    room = Class(tmp_path)
    room.hand_in("s", room.work(), "a.ipynb")
    room.hand_in("s", room.work(half=WRONG_HALF), "b.ipynb")
    assert standing(room) == (7, "needs_review")
    with room.gradebook() as gradebook:
        gradebook.find_submission_notebook("work", "hw", "s").flagged = False
        gradebook.db.commit()
    assert standing(room) == (7, "graded")


def test_a_test_that_the_solution_fails_is_named_and_holds_the_class(tmp_path):
    room = Class(tmp_path, [*shapes(), check("typo", 1, "assert cube(2) == 9")])
    room.hand_in("s", room.work())
    assert standing(room) == (7, "needs_review")
    assert "fails `typo`" in room.last.stderr
    save(room.source, [*shapes(), check("typo", 1, "assert cube(2) == 8")])
    assert standing(room) == (8, "graded")


@pytest.mark.parametrize("is_settled", [True, False])
def test_a_doubt_stays_as_it_was_while_a_test_is_broken_and_mended(tmp_path, is_settled):
    room = Class(tmp_path)
    room.hand_in("s", room.work(), "a.ipynb")
    room.hand_in("s", room.work(half=WRONG_HALF), "b.ipynb")
    room.grade()
    with room.gradebook() as gradebook:
        gradebook.find_submission_notebook("work", "hw", "s").flagged = not is_settled
        gradebook.db.commit()
    save(room.source, [*shapes()[:-1], check("test_half", 4, "assert half(4) == 3")])
    assert standing(room) == (3, "needs_review")
    save(room.source, shapes())
    assert standing(room) == (7, "graded" if is_settled else "needs_review")


def test_a_lost_gradebook_lets_no_held_work_out(tmp_path):
    room = Class(tmp_path)
    room.hand_in("s", room.work(), "a.ipynb")
    room.hand_in("s", room.work(half=WRONG_HALF), "b.ipynb")
    for options in [(), (), ("--force",)]:
        assert room.grade(*options)["s"]["status"] == "needs_review"
        (tmp_path / "gradebook.db").unlink()


def test_lateness_goes_by_the_true_time_and_by_extensions(tmp_path):
    room = Class(tmp_path, config="c.LateSubmissionPlugin.penalty_method = 'zero'")
    room.hand_in("s", room.work())
    (room.folder("s") / "timestamp.txt").write_text("2027-03-01 10:00:00 -0500")
    with room.gradebook() as gradebook:
        gradebook.update_or_create_assignment("hw", duedate="2027-03-01 12:00:00 UTC")
    assert standing(room) == (0, "graded")
    assert room.grade()["s"]["notes"] == ["Late by 3:00:00, with a penalty of 7."]
    with room.gradebook() as gradebook:
        gradebook.grant_extension("hw", "s", hours=3)
    assert standing(room) == (7, "graded")
    (room.folder("s") / "timestamp.txt").write_text("03/04/2027 10:00")
    assert standing(room) == (7, "needs_review")


@pytest.mark.parametrize(
    "text",
    [
        "2027-03-01 15:00:00",
        "2027-03-01 15:00:00.000000 UTC\r\n",
        "2027-03-01T15:00:00Z",
        "2027-03-01 10:00:00 -0500",
        "2027-03-01T20:30:00+05:30",
        "2027-03-01 10:00 UTC-5",
        "2027-03-01 07:00:00 America/Los_Angeles",
        "1 March 2027, 3:00 pm",
    ],
)
def test_timestamps(text):
    assert parse_timestamp(text) == datetime(2027, 3, 1, 15)


@pytest.mark.parametrize("text", ["", "soon", "15:00", "03/04/2027 10:00", "2027-03-01 9:00 XYZ"])
def test_unclear_timestamps_are_not_guessed(text):
    with pytest.raises(ValueError):
        parse_timestamp(text)


LAST_VALUES = {
    "None": 4, "True": 4, "np.True_": 4, "'text'": 4, "[0]": 4, "0;": 4, "2.5": 2.5, "0": 0,
    "np.float64(0)": 0, "np.int32(3)": 3, "False": 0, "np.False_": 0, "float('nan')": 0, "-1": 0,
    "9": 4,
}  # fmt: skip


def test_a_tests_last_value_decides_its_points(tmp_path):
    tests = [check(f"t{n}", 4, f"import numpy as np\n{text}") for n, text in enumerate(LAST_VALUES)]
    room = Class(tmp_path, [answer("f", "", "pass"), *tests])
    room.hand_in("s", room.work())
    found = room.grade()["s"]
    assert [each["points"] for each in found["checks"]] == list(LAST_VALUES.values())
    assert any("above its 4 points" in note for note in found["notes"])


def test_another_language_is_refused_by_name(tmp_path):
    room = Class(tmp_path)
    room.hand_in("s", room.work())
    save(
        room.source, shapes(), {"kernelspec": {"name": "ir", "language": "R", "display_name": "R"}}
    )
    refusal = bayes("grade", "hw", "--course", tmp_path, status=2).stderr
    assert "work.ipynb uses the kernel 'ir'" in refusal


def test_custom_markers_keep_hidden_tests_hidden(tmp_path):
    config = (
        "c.ClearHiddenTests.begin_test_delimeter = 'SECRET START'\n"
        "c.ClearHiddenTests.end_test_delimeter = 'SECRET STOP'"
    )
    test = check("t", 1, "# SECRET START\nassert f() == 123456\n# SECRET STOP")
    room = Class(tmp_path, [answer("f", "", "return 123000 + 456"), test], config)
    room.hand_in("s", room.work(f="def f(): return 0"))
    assert room.grade()["s"]["score"] == 0
    assert "123456" not in room.feedback("s")


def test_feedback_shows_mathematics_and_a_diagnosis_that_repeats_hidden_numbers(tmp_path):
    hidden = "from autograder import checks\nrates = (\n    [0.3, 0.5, 0.7]\n)\n"
    hidden += "checks.equal(checks.call(top, rates), 0.7, 'Take the largest.')"
    cells = [cell(r"Find $\max \theta$.", kind="markdown"), answer("top", "x", "return max(x)")]
    room = Class(tmp_path, [*cells, check("t", 1, "# Largest.", hidden)])
    room.hand_in("s", room.work(top="def top(x): return x[0]"))
    room.grade()
    page = room.feedback("s")
    assert (
        "top([0.3, 0.5, 0.7]) gave 0.3" in page and "<math" in page and "checks.equal" not in page
    )


def test_a_review_outlasts_a_regrade_but_not_a_change_of_the_work(tmp_path):
    room = Class(tmp_path)
    room.hand_in("s", room.work(), "one.ipynb")
    room.hand_in("s", room.work(cube="def cube(x): return 0"), "two.ipynb")
    assert room.grade()["s"]["status"] == "needs_review"
    assert room.grade("--reviewed", "s")["s"]["status"] == "graded"
    save(room.source, [*shapes()[:-1], check("test_half", 4, "assert half(6) == 3")])
    assert room.grade()["s"]["status"] == "graded" and room.document["run"] == 1
    room.hand_in("s", room.work(half="def half(x): return 3"), "one.ipynb")
    assert room.grade()["s"]["status"] == "needs_review"
    told = bayes("grade", "hw", "--course", tmp_path, "--reviewed", "t", status=2).output
    assert "the id t" in told


def test_a_written_question_is_added_weighted_marked_and_dropped(tmp_path):
    room = Class(tmp_path)

    def edit(*options):
        return bayes("edit", "hw", "--course", tmp_path, *options).output

    before = room.source.read_text()
    assert "10  in all" in edit("--add-written", "why", "--points", "why", "3")
    bayes("release", "--course", tmp_path)
    assert "model answer" not in (tmp_path / "release/hw/work.ipynb").read_text()
    room.hand_in("s", room.work(why="Because."))
    found = room.grade()["s"]
    assert (found["max_score"], found["notes"]) == (10, ["`why` awaits marking by hand."])
    assert "7  in all" in edit("--drop", "why")
    assert room.source.read_text().count("cell_type") == before.count("cell_type")


def test_a_page_that_nbgrader_wrote_over_is_put_back(tmp_path):
    room = Class(tmp_path)
    room.hand_in("s", room.work())
    room.grade()
    ours = room.feedback("s")
    (tmp_path / "feedback/s/hw/work.html").write_text("Another page")
    room.grade()
    assert room.feedback("s") == ours and room.document["run"] == 0


def test_reviewing_keeps_a_mark_whose_answer_changed_but_gives_none(tmp_path):
    why = cell("Because.", "why", "markdown", solution=True, grade=True, points=3)
    room = Class(tmp_path, [*shapes(), why])
    room.hand_in("s", room.work(why="First thoughts."))
    assert room.grade("--reviewed", "s")["s"]["status"] == "needs_review"
    assert "awaits your mark" in room.last.stderr
    with room.gradebook() as gradebook:
        gradebook.find_grade("why", "work", "hw", "s").manual_score = 2
        gradebook.db.commit()
    room.hand_in("s", room.work(why="Second thoughts."))
    assert room.grade()["s"]["status"] == "needs_review"
    for options in (["--reviewed", "s"], []):
        result = room.grade(*options)["s"]
        assert (result["status"], result["score"]) == ("graded", 9)


def test_data_that_changed_after_release_holds_those_who_fail(tmp_path):
    cells = [
        cell("size = len(open('rows.csv').read())", "setup", locked=True),
        cell("### BEGIN SOLUTION\ncount = size\n### END SOLUTION", "count", solution=True),
        check("test_count", 1, "assert count == size"),
    ]
    room = Class(tmp_path, cells, files={"rows.csv": "1,2"})
    room.hand_in("s", room.work(count="count = 3"))
    assert standing(room) == (1, "graded")
    room.source.with_name("rows.csv").write_text("1,2,3")
    assert standing(room) == (0, "needs_review") and "`rows.csv` is not as in" in room.last.stderr
    bayes("release", "--course", tmp_path)
    assert standing(room) == (0, "graded")


def test_the_same_work_gets_the_same_grade_with_an_unseeded_generator(tmp_path, sandbox):
    cells = [
        cell("import numpy as np", "setup", locked=True),
        answer("draw", "", "return np.random.default_rng().random()"),
        *(check(f"coin_{n}", 1, "assert draw() < 0.5") for n in range(20)),
        check("fresh", 100, "assert draw() != draw()"),
    ]
    room = Class(tmp_path, cells)
    for student in "abc":
        room.hand_in(student, room.work())
    first, *others = ([c["verdict"] for c in each["checks"]] for each in room.grade().values())
    assert others == [first, first] and set(first[:20]) == {"passed", "wrong"}
    assert first[20] == "passed"
