"""Code and mathematics on a feedback page are styled, and are otherwise as they were written."""

from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.classroom.pages import _prose, _python


def parsed(code):
    return BeautifulSoup(f"<pre>{_python(code)}</pre>", "html.parser")


def test_keywords_strings_and_comments_are_told_apart():
    code = 'def format(x):\n    """Not # if."""\n    return "a\\"#" or x  # It\'s <b>'
    assert [(span["class"][0], span.text) for span in parsed(code).select("span")] == [
        ("k", "def"),
        ("s", '"""Not # if."""'),
        ("k", "return"),
        ("s", '"a\\"#"'),
        ("k", "or"),
        ("c", "# It's <b>"),
    ]


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from([*"'\"\\#\n <&é", '"""', "if", "x", "<script>"])).map("".join))
def test_no_text_is_lost_or_becomes_markup(code):
    assert parsed(code).text.strip("\n") == code.strip("\n")


def test_text_within_mathematics_stays_text():
    page = _prose(r"$\text{if <b>so} \href{javascript:x}{y} \le \alpha$")
    math = BeautifulSoup(page, "html.parser").math
    assert math.text.split() == ["if", "<b>soy≤\N{GREEK SMALL LETTER ALPHA}"]
    assert not math.select("b, [href]")
