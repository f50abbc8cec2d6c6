"""An instructor's chapter in the page, with the given cells that people really write."""

import json
import sys

import pytest
from support import answer, cell, check, save

from autograder import course
from autograder.errors import UserError
from autograder.learner.browser import Page
from autograder.notebooks.source import read_source
from autograder.publish.chapters import chapter_document
from autograder.publish.page import load_solutions


@pytest.fixture
def chapter(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # The page changes folder.
    for name in ("SOLUTIONS", "EXERCISES"):
        monkeypatch.setattr(course, name, tmp_path)

    def with_setup(setup):
        cells = [
            cell(setup, "setup", locked=True),
            answer("twice", "x", "return 2 * x"),
            check("twice-examples", 1, "assert twice(ponds) == 6"),
            cell("print(an_applied_answer)"),
        ]
        return read_source(save(tmp_path / "21_own/own.ipynb", cells))

    return with_setup


def test_magics_and_plots_in_given_code_cost_a_right_answer_nothing(chapter, monkeypatch):
    source = chapter("%matplotlib inline\nimport matplotlib.pyplot as plt\nponds = 3")
    load_solutions("21_own", namespace := {})
    assert namespace["twice"](namespace["ponds"]) == 6

    monkeypatch.setitem(sys.modules, "matplotlib", None)  # As in a browser.
    page = Page(set_alarm=lambda seconds: None)
    page.open_chapter("own", json.dumps(chapter_document(source, [source], solutions=True)))
    request = {"action": "check", "chapter": "own", "challenge": "twice", "answers": {}}
    reply = page.answer(json.dumps({**request, "code": "def twice(x): return x + x"}))
    assert json.loads(reply)["verdict"] == "passed"


def test_a_library_that_the_browser_lacks_is_named_when_the_book_is_built(chapter):
    source = chapter("from scipy import stats")
    with pytest.raises(UserError, match=r"own\.ipynb, cell 1 imports scipy"):
        chapter_document(source, [source], solutions=True)
