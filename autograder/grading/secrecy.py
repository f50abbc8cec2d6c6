"""Keep hidden tests and answer keys out of what a student is told."""

import re
from dataclasses import replace

from autograder.execution.records import Outcome
from autograder.grading.explain import own_frame, shown_line
from autograder.notebooks import regions
from autograder.notebooks.merge import Slot
from autograder.notebooks.source import Check, Source

WITHHELD = "(The message is withheld, since it could quote a hidden test.)"
_STRING = re.compile(r"""[fbr]?("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')""")
_HOLDS_NO_KEY = re.compile(r"(?!But )\D*(?:\[\d+\])* gave |Likely cause: \D*$")
_WORD = re.compile(r"[^\W_]+")


def hidden_lines(source: Source) -> list[str]:
    """Each line of hidden code that could be told from the words of a fair message, squashed."""
    shown = {line.strip() for cell in source.cells for line in cell.as_released.split("\n")}
    lines = {line for check in source.checks for line in check.cell.source.split("\n")}
    messages = _squashed("\0".join(text for line in lines for text in _STRING.findall(line)))
    code = {_squashed(line) for line in lines if line.strip() not in shown and _is_code(line)}
    return sorted(line for line in code if line not in messages)


def _is_code(line: str) -> bool:
    """A message is meant to be seen, and so are the inputs that it reports."""
    names = re.findall(r"\b(?!True|False|None)[^\W\d]\w*", _STRING.sub("", line))
    is_statement = re.match(r"[^\W\d]|#|\s+assert\b", line)
    return len(_WORD.findall(line)) > 2 and len(names) >= (1 if is_statement else 3)


def quoted_secret(text: str, secrets: list[str]) -> str | None:
    squashed = _squashed(text)
    return next((secret for secret in secrets if secret in squashed), None)


def censored(outcome: Outcome, slots: list[Slot], secrets: list[str]) -> Outcome:
    """The outcome, less any words that the student's code may have lifted from a test."""
    failure = outcome.failure
    if failure is None or not secrets:
        return outcome
    if failure.kind == "AssertionError" and failure.in_library and not shown_line(failure, slots):
        # `assertEqual` and its kind print the hidden test's expected value.
        return replace(outcome, failure=replace(failure, message="", notes=()))
    told = " ".join([failure.kind, failure.message, *failure.notes])
    if quoted_secret(told, secrets) or _is_composed_by_student(outcome, slots):
        kind = failure.kind if re.fullmatch(r"[A-Za-z]{1,30}", failure.kind) else "Exception"
        return replace(outcome, failure=replace(failure, kind=kind, message=WITHHELD, notes=()))
    return outcome


def without_key(hint: str, outcome: Outcome, check: Check) -> str:
    """An applied challenge's right answer could simply be typed in next time, so it is cut."""
    is_about_form = outcome.failure and outcome.failure.kind == "WrongForm"
    if is_about_form or not regions.hidden(check.cell.source):
        return hint
    return _as_written(hint, check.cell.source)


def _as_written(hint: str, code: str) -> str:
    """Only the student's own result, and lines into which the check has put nothing computed."""
    written = _squashed(code)
    lines = [
        line
        if _HOLDS_NO_KEY.match(line) or _squashed(line.removeprefix("Likely cause:")) in written
        else "But that is not right."
        for line in hint.split("\n")
    ]
    return "\n".join(dict.fromkeys(lines))


def _is_composed_by_student(outcome: Outcome, slots: list[Slot]) -> bool:
    """A message that their own `raise` built at run time could hold anything, in any code."""
    if not (outcome.failure and (found := own_frame(outcome.failure, slots))):
        return False
    slot, line = found
    statement = "".join(slot.cell.source.split("\n")[line - 1 : line])
    is_raised = re.search(r"\b(raise|assert)\b", statement)
    return bool(is_raised) and outcome.failure.message not in slot.cell.source


def _squashed(text: str) -> str:
    """So that quoting and spacing make no difference."""
    return re.sub(r"""\\n|[\s"'\\]""", "", text)
