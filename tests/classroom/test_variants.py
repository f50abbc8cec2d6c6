"""Editions, keys, and grading each student against their own."""

import csv
import json
import shutil

import nbformat
import pytest
from support import Class, answer, bayes, cell, check, name_of, nbgrader, save

from autograder.grading.secrecy import _as_written
from autograder.notebooks.draws import read_draws


def roster(path, *ids):
    path.write_text("id\n" + "\n".join(ids))
    return path


def files(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture
def room(tmp_path):
    room = Class(tmp_path / "class", [cell("import math", "setup", locked=True)])
    bayes("edit", "hw", "--course", room.root, "--add", "rule", "--add-applied", "bet")
    room.release = lambda *options: bayes("release", "--course", room.root, *options)
    return room


def typed(room, folder, key):
    """The notebook released to `folder`, with the answer typed in as plain numbers."""
    cells = json.loads((room.root / "release" / folder / "hw/work.ipynb").read_bytes())["cells"]
    answers = {"bet": f"bet = {key}", "rule": "def rule(h, n): return (h + 1) / (n + 2)"}
    return [{**each, "source": answers.get(name_of(each), each["source"])} for each in cells]


def key_of(room, student):
    with open(room.root / "keys/hw.csv") as table:
        rows = {r["entry"]: r["answer"] for r in csv.DictReader(table) if r["student"] == student}
    return {"gain": float(rows["gain"]), "bet": rows["bet"] == "True"}


def test_the_templates_pass_the_audit_as_they_come(room):
    bayes("audit", "--course", room.root)


def test_a_release_is_repeatable_and_adding_a_student_changes_no_one_else(room, tmp_path):
    room.release("--seed", "2027", "--roster", roster(tmp_path / "r.csv", "007", "b"))
    first = files(room.root / "release")
    assert {path.parts[0] for path in first} == {"007", "b"} and len(set(first.values())) == 2
    shutil.rmtree(room.root / "editions")
    room.release("--seed", "2027", "--roster", roster(tmp_path / "r.csv", "a", "b", "007"))
    second = files(room.root / "release")
    assert first.items() < second.items()
    room.release()
    assert files(room.root / "release") == second

    secret = (room.root / ".bayes-secret").read_bytes().strip()
    assert not any(secret in text or b"def draw" in text for text in second.values())
    shutil.rmtree(room.root / "editions")
    (room.root / ".bayes-secret").unlink()
    room.release("--seed", "2027", "--roster", tmp_path / "r.csv")
    assert not set(files(room.root / "release").values()) & set(second.values())


def test_stored_draws_outlive_a_change_in_numpy(room, monkeypatch):
    room.release("--seed", "x")
    before = files(room.root / "release")
    monkeypatch.setattr("autograder.authoring.variants.keyed_seed", lambda *labels: 1)
    room.release("--seed", "y")
    assert files(room.root / "release") != before
    room.release("--seed", "x")
    assert files(room.root / "release") == before


def test_each_student_is_graded_against_their_own_variant(room, tmp_path):
    ids = ["own", "mate", "copier", "public", "earlier", "forger"]
    room.release()
    room.hand_in("public", typed(room, ".", key_of(room, "everyone")))
    room.release("--seed", "autumn", "--roster", roster(tmp_path / "r.csv", *ids))
    room.hand_in("earlier", typed(room, "earlier", key_of(room, "earlier")))
    assert "on other numbers than these: 2." in room.release("--seed", "spring").stderr
    assert "on other numbers than these: 1." in room.release("--seed", "autumn").stderr
    room.release("--seed", "spring")
    for student in ("own", "mate"):
        room.hand_in(student, typed(room, student, key_of(room, student)))
    for student in ("copier", "stranger"):
        room.hand_in(student, typed(room, "mate", key_of(room, "mate")))
    rebinding = "{'gain': 0.5, 'bet': True}\nbet_case.update(heads=1, flips=2, prize=2, stake=1)"
    room.hand_in("forger", typed(room, "forger", rebinding))

    results = room.grade()
    assert {name: (found["score"], found["status"]) for name, found in results.items()} == {
        **dict.fromkeys(["own", "mate"], (9, "graded")),
        **dict.fromkeys(["copier", "public", "earlier", "stranger"], (5, "needs_review")),
        "forger": (5, "graded"),
    }
    for student, why in [
        ("copier", "classmate, mate"),
        ("public", "public edition's"),
        ("earlier", "earlier edition"),
    ]:
        assert why in " ".join(results[student]["notes"]) and why not in room.feedback(student)
    assert results["own"]["notes"] == []


def test_hidden_inputs_follow_the_edition_and_stock_nbgrader_agrees(room):
    hints = []
    for seed in ("one", "two"):
        room.release("--seed", seed)
        cells = typed(room, ".", key_of(room, "everyone"))
        room.hand_in(
            "s",
            [
                {**c, "source": "def rule(h, n): return 0.8"} if name_of(c) == "rule" else c
                for c in cells
            ],
        )
        found = room.grade()["s"]
        hints.append(found["checks"][1]["hint"])
    assert found["score"] == 6 and hints[0] != hints[1]
    assert read_draws(room.root / "editions/hw.json").released_to("s").check_seed
    nbgrader(room.root, "autograde", "hw", "--force")
    with room.gradebook() as gradebook:
        assert gradebook.find_submission("hw", "s").score == 6
    assert hints[1].splitlines()[0] in str(room.autograded("s").cells[4].outputs[0].evalue)


def test_bayes_check_does_not_judge_a_classes_own_numbers(tmp_path):
    bayes("init", tmp_path, "1")
    bayes("release", "--course", tmp_path, "--seed", "x")
    path = tmp_path / "release/01_bayes_rule/bayes_rule.ipynb"
    report = json.loads(bayes("check", path, "--json", status=1).stdout)
    assert "screening_call" not in {each["challenge"] for each in report["checks"]}
    assert "your teacher checks it" in report["notes"][0]


def test_choosing_challenges_and_points(tmp_path):
    bayes("init", tmp_path, "1")
    options = ["--keep", "monty_hall", "--keep", "screening_call", "--points", "monty_hall", 10]
    assert "15  in all" in bayes("edit", "1", "--course", tmp_path, *options).stdout
    notebook = nbformat.read(tmp_path / "source/01_bayes_rule/bayes_rule.ipynb", 4)
    assert notebook.cells[2].source.startswith("## 1. Should you switch")
    assert (tmp_path / "backups/01_bayes_rule/bayes_rule-1.ipynb").exists()
    bayes("audit", "--course", tmp_path, "--no-mutants")
    assert (
        "no challenge `typo`"
        in bayes("edit", "1", "--course", tmp_path, "--drop", "typo", status=2).stderr
    )
    bayes("edit", "21_mine", "--course", tmp_path, "--add", "first")
    bayes("release", "--course", tmp_path)
    assert (tmp_path / "release/21_mine/mine.ipynb").exists()


def test_mistakes_in_a_source_are_named_by_cell_and_nothing_is_released(tmp_path):
    cells = [
        cell("### BEGIN SOLUTION\nx = 1", "a", solution=True),
        cell("### BEGIN SOLUTION\nx = 1\n### END SOLUTION"),
        check("a", 1, "assert x"),
        check("b", 1, "### BEGIN HIDDEN TEST\nassert x\n### END HIDDEN TEST"),
        cell("assert x", "c", grade=True),
        answer("fine", "", "pass"),
    ]
    save(tmp_path / "source/hw/work.ipynb", cells)
    refusal = bayes("release", "--course", tmp_path, status=2).stderr
    for expected in [
        "work.ipynb",
        "cell 1 (`a`) does not pair",
        "cell 2 has `BEGIN SOLUTION`, but is not marked as an answer",
        "cell 3 (`a`) has the same id as cell 1",
        "cell 4 (`b`) has a misspelt marker on line 1",
        "cell 5 (`c`) needs a number of points",
    ]:
        assert expected in refusal
    assert "cell 6" not in refusal and not (tmp_path / "release").exists()


def test_feedback_does_not_give_an_applied_challenges_key_away(room, tmp_path):
    room.release("--seed", "s", "--roster", roster(tmp_path / "r.csv", "a"))
    key = key_of(room, "a")
    room.hand_in("a", typed(room, "a", {**key, "gain": 1234.5}))
    (hint,) = [check["hint"] for check in room.grade()["a"]["checks"] if not check["passed"]]
    assert "1234.5" in hint and "not right" in hint and "should be" not in hint
    assert f"{key['gain']:.6g}" not in (room.root / "feedback/a/hw/work.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("hint", "told"),
    [
        ("Expected 0.4127", "But that is not right."),
        ("The best arm is B.", "But that is not right."),
        (
            "call['p'] gave 0.2.\nIt should be 0.41.\nUse all 3 tests.\nLikely cause: 0.41 halved.",
            "call['p'] gave 0.2.\nBut that is not right.\nUse all 3 tests.",
        ),
    ],
)
def test_however_a_check_words_the_key_it_is_cut(hint, told):
    code = 'check(f"Expected {p}", f"The best arm is {arm}.", "Use all "\n    "3 tests.")'
    assert _as_written(hint, code) == told


@pytest.mark.parametrize(
    ("key", "told"),
    [
        ("{'gian': 3, 'bet': True}", ["Is that key there", "It has no item 'gain'."]),
        ("3.5", ["Is its type or shape as asked?", "Expected a dict."]),
    ],
)
def test_feedback_says_what_is_wrong_with_the_form_of_an_applied_answer(room, key, told):
    room.release()
    room.hand_in("a", typed(room, ".", key))
    hints = [check["hint"] for check in room.grade()["a"]["checks"] if not check["passed"]]
    assert all(words in hint for words, hint in zip(told, hints, strict=True))
    assert 'assert bet["gain"] is not None' in hints[0]


def test_release_says_when_the_solution_fails_a_check(room):
    assert "fails" not in room.release().stderr
    room.source.write_text(room.source.read_text().replace("gain > 0}", "gain < 0}"))
    told = room.release().stderr
    assert "work.ipynb fails `bet-gain_and_decision`" in told and "it should be" in told


def test_the_key_and_the_audit_are_never_released_and_a_new_key_is_announced(tmp_path):
    bayes("init", tmp_path, "1")
    name, course = "01_bayes_rule", ("--course", tmp_path)
    bayes("release", "--seed", "a", *course)
    source = tmp_path / "source" / name
    (source / "answers.csv").write_bytes((tmp_path / f"keys/{name}.csv").read_bytes())
    (source / "notes.txt").write_bytes((tmp_path / f"audits/{name}.toml").read_bytes())
    (tmp_path / "submitted/s" / name).mkdir(parents=True)
    assert "key has now changed" not in bayes("release", *course).stderr
    assert not {"answers.csv", "notes.txt"} & {p.name for p in tmp_path.glob("release/*/*")}

    notebook = json.loads((path := source / "bayes_rule.ipynb").read_bytes())
    applied = next(each for each in notebook["cells"] if name_of(each) == "screening_call")
    applied["source"].insert(-1, "screening_call['chance'] /= 2\n")
    path.write_text(json.dumps(notebook))
    assert "key has now changed: 1" in bayes("release", *course).stderr
