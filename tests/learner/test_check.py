import json
import subprocess
import sys

import pytest
from support import ROOT, bayes, cell, name_of, save

from autograder.notebooks.source import read_source

CHAPTER = read_source(ROOT / "solutions/01_bayes_rule/bayes_rule.ipynb")
RIGHT = {challenge.id: challenge.solution for challenge in CHAPTER.challenges}
LOOP = "def monty_hall(*args):\n    n = 0\n    while True: n += 1"


def notebook(path, **answers):
    cells = json.loads((ROOT / "exercises/01_bayes_rule/bayes_rule.ipynb").read_bytes())["cells"]
    return save(path, [{**c, "source": answers.get(name_of(c), c["source"])} for c in cells])


def by_challenge(path, *options, status=1):
    report = json.loads(bayes("check", path, "--json", *options, status=status).stdout)
    found = {}
    for each in report["checks"]:
        found.setdefault(each["challenge"], []).append(each)
    return found


def verdicts(checks):
    return {each["verdict"] for each in checks}


def test_each_kind_of_trouble_costs_only_its_own_challenge(tmp_path):
    path = notebook(
        tmp_path / "mine.ipynb",
        normalize="\n\ndef normalize(weights)\n    return weights",
        total_probability="def total_probability(prior, likelihood):\n    return prior['oops']",
        bayesian_update=RIGHT["bayesian_update"].replace("prior[h] * ", ""),
        bayes_factor="def bayes_factor(*args):\n    return predictive_values(1, 2, 3)",
        update_by_odds="import os\ndef update_by_odds(*args):\n    os._exit(0)",
        monty_hall=LOOP,
        break_even_prevalence=RIGHT["break_even_prevalence"],
    )
    found = by_challenge(path, "--timeout", 1)
    assert "In cell 4, line 3:\n    def normalize(weights)" in found["normalize"][0]["hint"]
    assert "KeyError: 'oops'\nIn cell 9, line 2" in found["total_probability"][0]["hint"]
    assert "the prior was never used" in found["bayesian_update"][2]["hint"]
    assert "calls something that is not written" in found["bayes_factor"][0]["hint"]
    assert verdicts(found["update_by_odds"]) == verdicts(found["monty_hall"]) == {"stopped"}
    assert "line 3:\n    while True: n += 1" in found["monty_hall"][0]["hint"]
    assert verdicts(found["predictive_values"]) == {"not_attempted"}
    assert verdicts(found["break_even_prevalence"]) == {"passed"}


def test_a_script_is_checked_for_what_it_defines_with_its_own_line_numbers(tmp_path):
    path = tmp_path / "mine.py"
    (tmp_path / "beside.py").write_text("ONE = 1")
    path.write_text(
        '"""My answers.\n\nNot code (\n"""\nfrom __future__ import annotations\n'
        "def normalize(weights:\n    return 1\n"
        "from beside import ONE\npositive_rate = ONE\n"
        "import functools\n@functools.wraps(print)\n"
        "def total_probability(prior: Unknown, likelihood):\n"
        "    return positive_rate * sum(prior[h] * likelihood[h] for h in prior)\n"
        "if __name__ == '__main__':\n    while True: pass\n"
    )
    found = by_challenge(path)
    assert found.keys() == {"normalize", "total_probability"}
    assert "In mine.py, line 6" in found["normalize"][0]["hint"]
    assert verdicts(found["total_probability"]) == {"passed"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_script_as_windows_saves_it(tmp_path, encoding):
    path = tmp_path / "Réponses.PY"
    path.write_text(f"# é\n{RIGHT['normalize']}", encoding, newline="\r\n")
    assert verdicts(by_challenge(path, status=0)["normalize"]) == {"passed"}


def test_the_printed_report(tmp_path):
    wrong = RIGHT["normalize"].replace("sum(", "max(")
    path = notebook(tmp_path / "[red]mine.ipynb", normalize=wrong, monty_hall=RIGHT["monty_hall"])
    printed = " ".join(bayes("check", path, "--hints", 1, status=1).stdout.split())
    for expected in [
        "[red]mine.ipynb",
        "normalize 1/4 wrong",
        "Likely cause: you divided by the largest weight",
        "Hint 1: The 60 cases of flu",
        "total_probability 0/4 not attempted",
        "monty_hall 6/6 passed",
        "Score: 7/44",
    ]:
        assert expected in printed
    assert "Hint 2" not in printed


def test_what_cannot_be_checked_exits_with_2_and_spares_the_other_files(tmp_path):
    (tmp_path / "good.py").write_text(RIGHT["normalize"])
    (tmp_path / "other.py").write_text("def unrelated(): pass")
    (tmp_path / "cut.ipynb").write_text('{"cells": [')
    (tmp_path / "notes.txt").write_text("")
    save(tmp_path / "foreign.ipynb", [cell("x = 1")])
    names = ["good.py", "other.py", "cut.ipynb", "notes.txt", "foreign.ipynb", "absent.py"]
    result = bayes("check", "--json", *(tmp_path / name for name in names), status=2)
    good, *bad = json.loads(result.stdout)
    assert good["score"] == good["max_score"] == 4
    assert all(name in each["error"] for name, each in zip(names[1:], bad, strict=True))


def test_checking_needs_neither_fork_nor_the_heavy_libraries(tmp_path):
    (tmp_path / "mine.py").write_text(RIGHT["normalize"])
    code = (
        "import os, sys; del os.fork\n"
        "for name in ['nbgrader', 'scipy', 'pymc', 'sphinx', 'autograder.execution.warm']:\n"
        "    sys.modules[name] = None\n"
        "from autograder.cli import main; main(['check', 'mine.py'])"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == 0


def test_learn_never_overwrites_work(tmp_path):
    bayes("learn", tmp_path, "--no-open")
    mine = tmp_path / "01_bayes_rule/bayes_rule.ipynb"
    mine.write_text("my work")
    (tmp_path / "03_beta_binomial/beta_binomial.ipynb").unlink()
    assert "(1 new files)" in bayes("learn", tmp_path, "--no-open").stdout
    assert mine.read_text() == "my work"


def test_an_applied_challenges_answer_is_not_given_away(tmp_path):
    (tmp_path / "mine.py").write_text("screening_call = {'chance': 0.123, 'act': True}")
    checks = json.loads(bayes("check", tmp_path / "mine.py", "--json", status=1).stdout)["checks"]
    assert "gave 0.123" in checks[-1]["hint"] and "should be" not in checks[-1]["hint"]


def test_a_misspelt_name_is_set_right(tmp_path):
    (tmp_path / "mine.py").write_text("def monty_hal(): pass")
    assert "`monty_hall`" in bayes("check", tmp_path / "mine.py", status=2).stderr


def test_an_applied_answer_under_a_misspelt_key_is_shown_whole_without_the_right_value(tmp_path):
    (script := tmp_path / "mine.py").write_text(
        'screening_call = {"chance": None, "act": False, "chanse": 0.5}'
    )
    report = json.loads(bayes("check", script, "--json", status=1).stdout)
    told = " ".join(check["hint"] for check in report["checks"])
    assert "'chanse': 0.5" in told and "0.02" not in told
