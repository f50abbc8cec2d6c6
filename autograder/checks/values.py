"""Reduce an answer to plain data, compare plain data, and write it out briefly."""

import math
import numbers
from collections.abc import Mapping, MappingView, Sequence
from decimal import Decimal
from itertools import islice
from typing import Any

import numpy as np

SHOWN_ITEMS = 8
MANY = 100  # Of so many items, such as draws, the first few say no more than the first two.
SHOWN_CHARACTERS = 300


class CheckFailed(AssertionError):
    """An answer broke a property. The message is written for the learner."""


class WrongForm(CheckFailed):
    """An answer has the wrong type or shape. The message says nothing of the right value."""


class NotPlain(TypeError):
    """A value is not made of numbers, text, sequences and dicts."""


def plain(value: Any) -> Any:
    """The value in built-in types only, so that no `__eq__` of an answer's own is ever asked."""
    if value is None or type(value) in (float, int, bool, str):
        return value
    if isinstance(value, np.ndarray | np.generic):
        listed = np.asarray(value).tolist()
        if value.dtype.kind == "f" and value.dtype.itemsize > 8:
            return np.asarray(value, dtype=float).tolist()
        return plain(listed) if value.dtype.kind == "O" else listed
    if isinstance(value, str):
        return "".join(iter(value))
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real | Decimal):
        return float(value)
    if isinstance(value, Mapping):
        return {_plain_key(key): plain(item) for key, item in value.items()}
    if isinstance(value, Sequence | MappingView):
        return [plain(item) for item in value]  # type: ignore[union-attr]
    if hasattr(value, "__array__"):
        return plain(np.asarray(value))
    raise NotPlain(type(value).__name__)


def _plain_key(key: Any) -> Any:
    return tuple(map(_plain_key, key)) if isinstance(key, tuple) else plain(key)


def difference(got: Any, expected: Any, rtol: float, atol: float, at: str = "") -> str | None:
    """Say where two plain values first differ, or None if they agree. NaN agrees with nothing."""
    place = f"item {at}" if at else "it"
    if isinstance(expected, dict):
        if not isinstance(got, dict):
            return f"{place} should be a dict"
        if got.keys() != expected.keys():
            return f"{place} should have the keys {show(list(expected))}"
        keys: Any = expected
    elif isinstance(expected, list):
        if not isinstance(got, list):
            return f"{place} should be a sequence of {len(expected)}"
        if len(got) != len(expected):
            return f"{place} should have length {len(expected)}, not {len(got)}"
        keys = range(len(expected))
    elif _agree(got, expected, rtol, atol):
        return None
    else:
        digits = 15 if show(got) == show(expected) else 6
        return f"{place} should be {show(expected, digits)}" + (
            f", not {show(got, digits)}" if at or digits > 6 else ""
        )
    found = (difference(got[key], expected[key], rtol, atol, f"{at}[{key!r}]") for key in keys)
    return next(filter(None, found), None)


def _agree(got: Any, expected: Any, rtol: float, atol: float) -> bool:
    if not isinstance(expected, int | float):
        return bool(got == expected)
    if not isinstance(got, int | float):
        return False
    # A count or an index is exact: a relative tolerance would let a large one be off by one.
    relative = 1e-12 if isinstance(expected, int) and rtol <= 1e-6 else rtol
    try:
        return math.isclose(got, expected, rel_tol=relative, abs_tol=atol)
    except OverflowError:
        return got == expected


def show(value: Any, digits: int = 6) -> str:
    """A short form of any value, for a message."""
    text = _show(value, digits, depth=0)
    return text if len(text) <= SHOWN_CHARACTERS else text[:SHOWN_CHARACTERS] + "…"


def _show(value: Any, digits: int, depth: int) -> str:
    if depth > 3:
        return "…"
    if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
        value = value.item()
    if isinstance(value, float):
        return repr(float(f"{value:.{digits}g}"))
    if isinstance(value, np.random.Generator):
        return "rng"
    if callable(value) and hasattr(value, "__name__"):
        return "a function" if value.__name__ == "<lambda>" else str(value.__name__)
    if isinstance(value, Mapping):
        items = (f"{_show(k, digits, 3)}: {_show(v, digits, depth + 1)}" for k, v in value.items())
        brackets = "{}"
    elif isinstance(value, list | tuple | np.ndarray):
        items = (_show(item, digits, depth + 1) for item in value)
        brackets = "()" if isinstance(value, tuple) else "[]"
    elif value is None or isinstance(value, int | str | range | set):
        return repr(value)
    else:
        return f"<{type(value).__name__}>"
    most = SHOWN_ITEMS if len(value) < MANY else 2
    rest = f", … {len(value)} in all" if len(value) > most else ""
    return brackets[0] + ", ".join(islice(items, most)) + rest + brackets[1]
