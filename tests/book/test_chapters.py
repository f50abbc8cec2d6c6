"""Read and solve every chapter on a phone. Loading a page is slow, so one visit does both."""

import pytest
from playwright.sync_api import expect
from support import SOURCES, Block


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.assignment)
def test_a_chapter(phone, site, source):
    phone.goto(f"{site}/book/{source.assignment}.html")
    assert_it_reads_well(phone, source)
    assert_the_solutions_pass_and_drive_the_figure(phone, source)


def assert_it_reads_well(page, source):
    page.evaluate("MathJax.startup.promise.then(() => true)")
    assert (
        page.locator("mjx-container svg").count() and not page.locator("[data-mjx-error]").count()
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    expect(page.locator(".cm-editor")).to_have_count(len(source.challenges))
    blocks = page.locator("[data-challenge]").all()
    assert [b.get_attribute("data-challenge") for b in blocks] == [c.id for c in source.challenges]
    solution = page.locator(".bayes-solution").first
    expect(solution.locator("pre").first).to_be_hidden()
    solution.locator("summary").click()
    assert solution.locator("pre").first.inner_text().strip() == source.challenges[0].solution

    pictures = page.eval_on_selector_all(
        "article img",
        "all => all.map(i => [i.alt, i.closest('figure')?.innerText, i.naturalWidth])",
    )
    assert len(pictures) >= 10
    assert all(" " in alt and caption and width for alt, caption, width in pictures)


def assert_the_solutions_pass_and_drive_the_figure(page, source):
    says = page.locator(".bayes-says").first
    sliders = page.locator(".bayes-play").get_by_role("slider").all()
    at_build = says.inner_text()

    def move(key):
        for slider in sliders:
            slider.press(key)
        page.wait_for_selector(".bayes-play[aria-busy=false]")
        assert "Error" not in says.inner_text() and page.locator(".bayes-chart svg").count()

    move("End")
    assert says.inner_text() != at_build
    for challenge in source.challenges:
        block = Block(page, challenge.id).write(challenge.solution)
        assert block.press("Check").state == "passed", block.output.inner_text()
    move("Home")
