"""Read the book in Chromium, at a phone's width, under a sub-path of a plain static host."""

import pytest
from playwright.sync_api import expect
from support import ROOT, SOURCES


def test_the_book_builds_without_a_warning(built):
    assert all((built / f"html/book/{source.assignment}.html").exists() for source in SOURCES)


def test_the_phone_menu_leads_from_the_landing_page_to_a_chapter(phone, site):
    phone.goto(f"{site}/")
    phone.wait_for_url("**/book/index.html")
    phone.locator("button.primary-toggle:visible").click()
    phone.locator(".bd-sidebar-primary a:visible", has_text="Thompson").click()
    phone.wait_for_url("**/08_thompson_sampling.html")


def test_search(phone, site):
    phone.goto(f"{site}/search.html?q=penguin")
    expect(phone.locator("#search-results a[href*='06_naive_bayes']").first).to_be_visible(
        timeout=30_000
    )


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("name", ["index", "03_beta_binomial"])
def test_axe_finds_nothing_serious(visit, site, name, theme):
    page = visit(color_scheme=theme)
    page.goto(f"{site}/book/{name}.html")
    page.evaluate("window.MathJax?.startup.promise.then(() => true)")
    if name != "index":
        block = page.locator("[data-challenge]").first
        block.locator(".cm-content").fill("def grid_posterior(*args): return 1")
        for button in ("Hint", "Check"):
            block.get_by_role("button", name=button).click()
        expect(block).to_have_attribute("data-state", "failed")
        page.get_by_role("slider").first.press("ArrowRight")
        page.wait_for_selector(".bayes-played")
    page.add_script_tag(path=ROOT / "_build/vendored/node_modules/axe-core/axe.min.js")
    violations = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    serious = [each for each in violations if each["impact"] in ("serious", "critical")]
    assert not [
        (
            each["id"],
            len(each["nodes"]),
            each["nodes"][0]["html"][:200],
            each["nodes"][0]["failureSummary"],
        )
        for each in serious
    ]


def test_without_javascript_and_in_print_the_stub_and_the_picture_stand_in(visit, site):
    for page, medium in [(visit(java_script_enabled=False), "screen"), (visit(), "print")]:
        page.goto(f"{site}/book/01_bayes_rule.html", wait_until="networkidle")
        page.emulate_media(media=medium)
        expect(page.locator(".bayes-stub").first).to_be_visible()
        expect(page.locator("figure:has(.bayes-play) img")).to_be_visible()
        assert not page.locator(".cm-editor:visible, input[type=range]:visible").count()
