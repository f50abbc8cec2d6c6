"""Work the challenges in the page, as a learner does."""

import json
import re

import pytest
from playwright.sync_api import expect
from support import CHALLENGES, Block, bayes, can_confine

RIGHT = CHALLENGES["normalize"].solution
FORGETS_THE_PRIOR = "def bayesian_update(prior, likelihood):\n    return normalize(likelihood)"


@pytest.fixture
def page(visit, site):
    page = visit()
    page.goto(f"{site}/book/01_bayes_rule.html")
    return page


def download(page, button, folder):
    with page.expect_download() as started:
        page.get_by_role("button", name=button).click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def test_python_loads_only_when_the_reader_turns_to_an_editor(page):
    page.wait_for_load_state("networkidle")
    assert not page.workers
    with page.expect_worker():
        Block(page, "normalize").editor.focus()


def test_a_wrong_answer_a_hint_a_right_one_a_reload_and_a_graded_download(page, tmp_path):
    first, third = Block(page, "normalize"), Block(page, "bayesian_update")
    assert first.state == "untried" and first.press("Check").state == "failed"
    expect(first.output).to_contain_text("Not attempted")
    assert first.write(RIGHT).press("Check").state == "passed"
    assert third.write(FORGETS_THE_PRIOR).press("Check").state == "failed"
    told = third.root.locator(".bayes-message").all_text_contents()
    expect(third.output.locator("pre strong").first).to_contain_text("the prior was never used")
    expect(third.output).to_contain_text("This also runs your answer to normalize")
    hints = third.root.locator(".bayes-hint p:visible")
    assert hints.count() == 0
    third.press("Hint")
    assert hints.count() == 1

    page.reload()
    expect(third.editor).to_contain_text("normalize(likelihood)")
    assert (first.state, third.state) == ("passed", "failed")
    assert third.root.locator(".bayes-message").all_text_contents() == told and hints.count() == 1
    expect(page.locator(".bd-sidebar-primary .bayes-progress").first).to_have_text("1/9")

    notebook = download(page, "Download notebook", tmp_path)
    report = json.loads(bayes("check", notebook, "--json", status=1).stdout)
    failed = [
        c["hint"] for c in report["checks"] if c["challenge"] == "bayesian_update" and c["hint"]
    ]
    assert report["score"] == 6 and sorted(failed) == sorted(told[: len(failed)])
    bayes("init", tmp_path / "class", "1")
    mine = notebook.rename(tmp_path / "me.ipynb")
    options = [
        "--course",
        tmp_path / "class",
        "--json",
        *([] if can_confine() else ["--no-sandbox"]),
    ]
    (graded,) = json.loads(bayes("grade", "1", mine, *options).stdout)["submissions"]
    assert (graded["score"], graded["status"]) == (6, "graded")


def test_an_edge_failure_defers_to_a_core_one(page):
    block = Block(page, "normalize").write("def normalize(weights):\n    return dict(weights)")
    assert block.press("Check").state == "failed"
    expect(block.output).to_contain_text("Failed (edge)")
    expect(block.output).to_contain_text("Mend the core first")


def test_output_errors_and_loops(page):
    block = Block(page, "normalize")
    assert block.write("print('<b>hi</b>')\n\n[][0]").press("Run").state == "untried"
    expect(block.output).to_contain_text("<b>hi</b>")
    expect(block.output).to_contain_text("In your code, line 3")

    expect(block.write("import scipy").press("Run").output).to_contain_text("has only NumPy")

    block.write("def normalize(weights):\n    while True: pass").press("Check")
    expect(block.output).to_have_text("Running…")
    assert block.root.get_attribute("data-state") == "running"
    assert block.press("Stop").state == "failed"
    expect(block.editor).to_contain_text("while True")

    assert block.write("x = 1\nwhile x: pass").press("Run").state == "untried"
    expect(block.output).to_contain_text(
        "time limit of 10 s. Is there a loop that never ends?\nIn your code, line 2"
    )
    assert (
        Block(page, "total_probability")
        .write(CHALLENGES["total_probability"].solution)
        .press("Check")
        .state
        == "passed"
    )


def test_by_keyboard_alone(page):
    block = Block(page, "normalize").write(RIGHT)
    page.keyboard.press("ControlOrMeta+Enter")
    assert block.state == "passed"
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(block.root.get_by_role("button", name="Run")).to_be_focused()


def test_reset_two_tabs_and_a_progress_file(page, visit, tmp_path):
    other = page.context.new_page()
    other.goto(page.url)
    block = Block(page, "normalize").write("# one")
    Block(other, "monty_hall").write("# two")
    expect(Block(other, "normalize").editor).to_have_text("# one")
    expect(Block(page, "monty_hall").editor).to_have_text("# two")

    expect(block.press("Reset").editor).to_contain_text("NotImplementedError")
    page.reload()
    expect(block.press("Reset").press("Undo").editor).to_have_text("# one")

    saved, elsewhere = download(page, "Save progress", tmp_path), visit()
    elsewhere.goto(page.url)
    newer = Block(elsewhere, "monty_hall").write("# newer")
    (junk := tmp_path / "junk.json").write_text(
        '{"kind": "bayes-progress", "answers": {"normalize": 3}}'
    )
    for file, message in [(junk, "not a progress file"), (saved, "Loaded 2 answers")]:
        elsewhere.locator("input[type=file]").set_input_files(file)
        expect(elsewhere.locator(".bayes-toolbar")).to_contain_text(message)
    expect(Block(elsewhere, "normalize").editor).to_have_text("# one")
    expect(elsewhere.locator(".bayes-toolbar")).to_contain_text("stayed in monty_hall")
    expect(newer.editor).to_have_text("# newer")
    expect(newer.press("Undo").editor).to_have_text("# two")


def test_a_solved_answer_in_a_file_replaces_a_draft_which_a_second_load_spares(
    page, visit, tmp_path
):
    assert Block(page, "normalize").write(RIGHT).press("Check").state == "passed"
    saved, elsewhere = download(page, "Save progress", tmp_path), visit()
    elsewhere.goto(page.url)
    block = Block(elsewhere, "normalize").write("# draft")
    assert block.press("Check").state == "failed"
    for message in ("replaced yours in normalize", re.compile(r"Loaded 1 answer\.(?! The file)")):
        elsewhere.locator("input[type=file]").set_input_files(saved)
        expect(elsewhere.locator(".bayes-toolbar")).to_contain_text(message)
    expect(block.output).to_be_empty()
    assert block.state == "passed"
    expect(block.press("Undo").editor).to_have_text("# draft")


def test_undo_goes_round_every_version_that_was_put_aside(page, visit, tmp_path):
    Block(page, "normalize").write("# file")
    saved, elsewhere = download(page, "Save progress", tmp_path), visit()
    elsewhere.goto(page.url)
    block = Block(elsewhere, "normalize").write("# first").press("Reset").write("# second")
    elsewhere.locator("input[type=file]").set_input_files(saved)
    expect(elsewhere.locator(".bayes-toolbar")).to_contain_text("stayed in normalize")
    block.press("Undo").press("Reset")
    for code in ["# file", "# first", "# second", "# file"]:
        expect(block.press("Undo").editor).to_have_text(code)


def test_a_verdict_is_marked_as_old_once_its_code_is_edited(page):
    block = Block(page, "normalize").write(RIGHT).press("Check")
    notice = block.root.get_by_text("You have edited your code")
    assert block.state == "passed" and notice.is_hidden()
    assert block.write("# other").state == "untried" and notice.is_visible()
    assert block.write(RIGHT).state == "passed" and notice.is_hidden()


def test_progress_in_format_1_from_another_edition_opens(page):
    entry = {
        "format": 1,
        "updated": 1,
        "code": "# a",
        "checked": "# a",
        "passed": "# a",
        "verdict": "passed",
        "checks": "old",
    }
    page.evaluate(
        "entry => localStorage.setItem('bayes.answer.normalize', entry)", json.dumps(entry)
    )
    page.reload()
    block = Block(page, "normalize")
    expect(block.root).to_contain_text("Solved, under other checks")
    assert block.state == "passed" and block.editor.inner_text() == "# a"


def test_a_figure_runs_the_learners_code_once_it_passes(page):
    slider, says = page.get_by_role("slider").first, page.locator(".bayes-says")
    slider.press("End")  # Half are ill, so a positive result is right 95 times in 105.
    expect(says).to_contain_text("90.5%")
    assert page.locator(".bayes-chart svg rect").count() >= 2
    expect(page.locator("figure:has(.bayes-play) img")).to_be_hidden()
    marked = CHALLENGES["predictive_values"].solution.replace(
        "    true_positive =",
        "    if prevalence == 0.0003: return 0.123, 0.5\n    true_positive =",
        1,
    )
    assert Block(page, "predictive_values").write(marked).press("Check").state == "passed"
    slider.press("Home")
    slider.press("ArrowRight")
    expect(says).to_contain_text("12.3%")
