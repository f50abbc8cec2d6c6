"""Put a failed cell into words, pointing at the learner's own line."""

from autograder.execution.records import Failure, Frame, Limits, Outcome
from autograder.notebooks.merge import Slot

_ASSERTIONS = ("AssertionError", "CheckFailed", "WrongForm")
_MISFITS = ("KeyError", "IndexError", "TypeError", "AttributeError", "ValueError")


def is_assertion(failure: Failure, slots: list[Slot]) -> bool:
    """Whether a check rejected the result, rather than the learner's code breaking."""
    own_assert = failure.kind == "AssertionError" and own_frame(failure, slots)
    return failure.kind in _ASSERTIONS and not own_assert


def own_frame(failure: Failure | None, slots: list[Slot]) -> tuple[Slot, int] | None:
    """The innermost line of the learner's own at which it failed."""
    for frame in reversed(failure.frames if failure else ()):
        if (slot := _slot(frame, slots)) and slot.is_students:
            return slot, frame.line
    return None


def explain(outcome: Outcome, slots: list[Slot], limits: Limits) -> str:
    failure = outcome.failure
    if failure and outcome.ending == "raised" and is_assertion(failure, slots):
        return failure.message or _failed_line(failure, slots)
    where = own_line(failure, slots) or _checks_line(failure, slots)
    lines = [what_happened(outcome, limits), where]
    return "\n".join(filter(None, [*lines, *(failure.notes if failure else ())]))


def what_happened(outcome: Outcome, limits: Limits) -> str:
    if outcome.ending == "timeout":
        return f"Stopped at the time limit of {outcome.limit:g} s. Is there a loop that never ends?"
    if outcome.ending == "memory":
        return f"Stopped at the memory limit of {limits.memory_bytes / 2**30:.3g} GiB."
    if outcome.failure is None:
        return "Python crashed, or was made to exit, before the cell finished."
    return ": ".join(filter(None, [outcome.failure.kind, outcome.failure.message]))


def own_line(failure: Failure | None, slots: list[Slot]) -> str:
    if not (found := own_frame(failure, slots)):
        return ""
    slot, line = found
    number = slot.cell.first_line + line - 1
    return f"In {slot.cell.place}, line {number}:\n    {_text(slot, line)}".rstrip()


def shown_line(failure: Failure, slots: list[Slot]) -> str:
    """The innermost line of a cell at which it failed, unless that line is hidden."""
    for frame in failure.frames[-1:]:
        if slot := _slot(frame, slots):
            text, shown = _text(slot, frame.line), slot.cell.as_released.split("\n")
            if slot.is_students or any(text == line.strip()[:200] for line in shown):
                return text
    return ""


def _checks_line(failure: Failure | None, slots: list[Slot]) -> str:
    """A visible check that trips over the answer, as on a misspelt key, shows what it wanted."""
    if not (failure and failure.kind in _MISFITS and (text := shown_line(failure, slots))):
        return ""
    if not ((slot := _slot(failure.frames[-1], slots)) and slot.cell.is_check):
        return ""
    doubt = (
        "Is that key there, spelt just so?"
        if failure.kind == "KeyError"
        else "Is its type or shape as asked?"
    )
    return f"The check could not use your answer in this line. {doubt}\n    {text}"


def _failed_line(failure: Failure, slots: list[Slot]) -> str:
    """For an `assert` with no message."""
    if text := shown_line(failure, slots):
        return f"This does not hold:\n    {text}"
    return "A hidden test failed. Try inputs other than those of the visible tests."


def _slot(frame: Frame, slots: list[Slot]) -> Slot | None:
    known = frame.cell.isdecimal() and len(frame.cell) < 9 and int(frame.cell) < len(slots)
    return slots[int(frame.cell)] if known else None


def _text(slot: Slot, line: int) -> str:
    return "".join(slot.cell.source.split("\n")[line - 1 : line]).strip()[:200]
