"""Tell whether a value that an instructor's cell set has been replaced by another."""

from typing import Any


def is_other_data(value: Any, meant: Any) -> bool:
    """Loading the same data again is honest, and what is not data cannot be compared."""
    if value is meant:
        return False
    from autograder.checks.values import plain  # It brings NumPy, and few workers get this far.

    try:
        meant = plain(meant)
    except Exception:
        return False
    try:
        value = plain(value)
    except Exception:
        return True
    return bool(value != meant) and repr(value) != repr(meant)  # NaN equals nothing.
