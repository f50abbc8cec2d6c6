"""The one line in a real Jupyter kernel."""

import json

import nbformat
from nbclient import NotebookClient
from support import CHALLENGES, ROOT, bayes, name_of

WRONG = "def total_probability(prior, likelihood):\n    return sum(likelihood.values())"


def test_it_gives_the_verdicts_of_bayes_check_for_the_answers_in_memory(tmp_path):
    notebook = nbformat.read(ROOT / "exercises/01_bayes_rule/bayes_rule.ipynb", 4)
    answers = {
        "normalize": CHALLENGES["normalize"].solution,
        "screening_call": CHALLENGES["screening_call"].solution,
        "total_probability": WRONG,
        "monty_hall": "def monty_hall(*args):\n    return 1 / 0",
    }
    for cell in notebook.cells:
        cell.source = answers.get(name_of(cell), cell.source)
    nbformat.write(notebook, tmp_path / "mine.ipynb")
    lines = ["from autograder.lab import check; check()", "check(total_probability, hints=1)"]
    notebook.cells += map(nbformat.v4.new_code_cell, lines)
    NotebookClient(notebook, allow_errors=True).execute()
    whole, one = (
        " ".join(
            "".join(
                output.get("text") or output.data["text/plain"] for output in cell.outputs
            ).split()
        )
        for cell in notebook.cells[-2:]
    )
    report = json.loads(bayes("check", tmp_path / "mine.ipynb", "--json", status=1).stdout)
    diagnosis = next(
        c["hint"] for c in report["checks"] if "Likely cause" in c["hint"]
    ).splitlines()[-1]
    assert f"Score: {report['score']}/{report['max_score']}" in whole and diagnosis in whole
    assert "line 2: return 1 / 0" in whole and "not attempted" in whole
    assert "Hint 1" in one and "monty_hall" not in one


def test_it_says_which_cells_have_not_been_run(tmp_path):
    setup = nbformat.read(ROOT / "exercises/01_bayes_rule/bayes_rule.ipynb", 4).cells[1].source
    line = "from autograder.lab import check; check()"
    texts = [CHALLENGES["normalize"].solution, line, setup, line]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, texts)))
    NotebookClient(notebook).execute()
    before, after = (str(notebook.cells[at].outputs) for at in (1, 3))
    assert "a cell that you were given and have not run" in before and "Score" not in before
    assert "passed" in after and "checked so far" in after and "monty_hall" in after


def test_an_answer_whose_cell_has_since_broken_is_not_passed_in_silence():
    setup = nbformat.read(ROOT / "exercises/01_bayes_rule/bayes_rule.ipynb", 4).cells[1].source
    right, line = CHALLENGES["normalize"].solution, "check('normalize')"
    start = f"{setup}\nfrom autograder.lab import check"
    texts = [start, right, f"{right} +", line, f"1 / 0\n{right}", line, right, line, "check({})"]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, texts)))
    NotebookClient(notebook, allow_errors=True).execute()
    unread, broken, mended, odd = (str(notebook.cells[at].outputs) for at in (3, 5, 7, 8))
    assert "SyntaxError, so it was not checked" in unread and "passed" not in unread
    assert "ZeroDivisionError" in broken
    assert "passed" in mended and "Error" not in mended
    assert "in quotes" in odd
