"""The class edition, and the PDF."""

import html
import re
import shutil
import zipfile

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader
from support import CHALLENGES, SOURCES, Block

from autograder.notebooks import regions


def squashed(text):
    return re.sub(r"\W+", "", text)


def everything_in(site):
    texts = []
    for path in site.rglob("*"):
        if path.suffix == ".html":
            texts.append(html.unescape(re.sub(r"</?span[^>]*>", "", path.read_text("utf-8"))))
        elif path.suffix in (".json", ".md", ".ipynb", ".txt") or path.name == "searchindex.js":
            texts.append(path.read_text("utf-8").replace("\\n", ""))
        elif path.name == "autograder.zip":
            texts += [
                zipfile.ZipFile(path).read(n).decode() for n in zipfile.ZipFile(path).namelist()
            ]
    return squashed(" ".join(texts))


@pytest.fixture(scope="module")
def class_site(build, built, chromium):
    # Over the full edition, as when a teacher builds one and then the other in the same place.
    shutil.copytree(built / "html", built / "class", dirs_exist_ok=True)
    return build("class", "--no-solutions")


def test_the_class_edition_holds_no_solution_or_hidden_check(class_site, built):
    secrets = []
    for challenge in CHALLENGES.values():
        bodies = re.findall(r"BEGIN SOLUTION(.*?)### END SOLUTION", challenge.answer.source, re.S)
        hidden = [
            regions.hidden(check.cell.source).partition("def _(rng):")[2]
            for check in challenge.checks
        ]
        secrets += [
            (challenge.id, text) for text in map(squashed, bodies + hidden) if len(text) > 40
        ]
    full, ours = everything_in(built / "html"), everything_in(class_site)
    assert [
        name for name, text in secrets if text not in full
    ] == []  # So the search can find them.
    assert [name for name, text in secrets if text in ours] == []
    index = (class_site / "searchindex.js").read_text()
    assert "still_shut" not in index and "in_favour" not in index
    assert not [
        each.id for each in CHALLENGES.values() if each.draw and each.id in ours.replace(" ", "")
    ]


def test_the_class_edition_checks_what_is_visible_and_waits_for_the_learners_code(
    class_site, visit, host
):
    page = visit()
    page.goto(f"{host}/class/book/01_bayes_rule.html")
    slider = page.get_by_role("slider").first
    expect(slider).to_be_disabled()
    block = Block(page, "predictive_values").write(CHALLENGES["predictive_values"].solution)
    assert block.press("Check").state == "passed"
    expect(block.output).to_contain_text("Only the visible checks ran")
    slider.press("End")
    expect(page.locator(".bayes-says")).to_contain_text("90.5%")

    # What chapter 2 is given from chapter 1 is now the learner's own.
    Block(page, "bayesian_update").write(CHALLENGES["bayesian_update"].solution)
    page.goto(f"{host}/class/book/02_sequential_updating.html")
    block = Block(page, "belief_path").write(
        "bayesian_update({'a': 0.5, 'b': 0.5}, {'a': 3, 'b': 1})"
    )
    expect(block.press("Run").output).to_contain_text("0.75")


def test_the_pdf_has_every_challenge_and_no_raw_mathematics(build, chromium):
    reader = PdfReader(build("paper", "--pdf") / "bayesian-methods-in-code.pdf")
    text = "".join(page.extract_text() for page in reader.pages[:45])
    assert "\\frac" not in text and "Show the code" not in text
    first = SOURCES[0].challenges
    assert all(each.id in text for each in first)
    assert text.index(first[-1].id) < text.index(
        "in_favour"
    )  # Solutions wait for the chapter's end.
    assert len(reader.pages) > 15 * len(SOURCES)
