"""nbgrader's marked regions, for the commands that cannot wait for nbgrader to import."""

import re

_SOLUTION = re.compile(r"^([ \t]*).*BEGIN SOLUTION(?s:.*?)END SOLUTION.*$", re.M)
_HIDDEN = re.compile(r"^.*BEGIN HIDDEN TESTS.*\n((?s:.*?))^.*END HIDDEN TESTS.*\n?", re.M)
_MARKER = re.compile(r"^.*(BEGIN|END) (SOLUTION|HIDDEN TESTS).*\n?", re.M)
_STUB = "# YOUR CODE HERE\nraise NotImplementedError()"


def stub(source: str) -> str:
    """An answer cell as the student gets it."""
    cleared, count = _SOLUTION.subn(
        lambda region: "\n".join(region[1] + line for line in _STUB.splitlines()), source
    )
    return cleared if count else _STUB


def visible(source: str) -> str:
    return _HIDDEN.sub("", source).rstrip("\n")


def hidden(source: str) -> str:
    return "".join(_HIDDEN.findall(source)).rstrip("\n")


def unmarked(source: str) -> str:
    """The whole cell, less the marker lines."""
    return _MARKER.sub("", source).rstrip("\n")
