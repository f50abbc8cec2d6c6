"""Code on a feedback page is coloured, and is otherwise as the student wrote it."""

from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.classroom.pages import _python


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
