"""Name the misconception that a wrong result matches."""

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


def evaluated(symptom: Any) -> Any:
    """A symptom may be a function of no arguments, so that it costs nothing unless needed."""
    return symptom() if callable(symptom) else symptom
