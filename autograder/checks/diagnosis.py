"""Name the misconception that a wrong result matches."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

# What to tell the learner, and what an answer with that misconception would give.
Mistakes = Mapping[str, Any]


def diagnose(mistakes: Mistakes | None, matches: Callable[[Any], bool]) -> str:
    """The first mistake that fits, as a line for the message; empty if none does."""
    for explanation, symptom in (mistakes or {}).items():
        # A mistaken formula may well divide by zero on this input: then it is not the cause.
        with suppress(ArithmeticError, ValueError):
            if matches(symptom):
                return f"Likely cause: {explanation}"
    return ""


def slip_of_form(got: Any, right: Any) -> str:
    """The right number, written wrongly: a mistake that any check of one number can meet."""
    if not (isinstance(got, int | float) and isinstance(right, float)) or got in (0, 1):
        return ""
    roundings = [round(right, 2), *(float(f"{right:.{figures}g}") for figures in range(2, 7))]
    slips = {
        "it was rounded too far. Give more figures.": got in roundings,
        "this is a percentage. Give it as a share of one.": (
            0 < right < 1 and 0 < got < 100 and math.isclose(got / 100, right, rel_tol=0.01)
        ),
    }
    return diagnose(slips, bool)


def evaluated(symptom: Any) -> Any:
    """A symptom may be a function of no arguments, so that it costs nothing unless needed."""
    return symptom() if callable(symptom) else symptom
