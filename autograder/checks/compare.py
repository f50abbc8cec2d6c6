"""Checks of exact results and properties."""

from collections.abc import Callable
from typing import Any

from autograder.checks.calls import Result
from autograder.checks.diagnosis import Mistakes, diagnose, evaluated, slip_of_form
from autograder.checks.values import CheckFailed, NotPlain, difference, plain, show


def equal(
    result: Result,
    expected: Any,
    because: str,
    *,
    rtol: float = 1e-6,
    atol: float = 1e-12,
    mistakes: Mistakes | None = None,
) -> None:
    """The result has the shape and the values of `expected`, which may be another Result."""
    got = result.plain()
    twin = expected if isinstance(expected, Result) else None
    right = twin.plain() if twin else plain(expected)
    if (gap := difference(got, right, rtol, atol)) is None:
        return
    cause = diagnose(mistakes, lambda m: not difference(got, plain(evaluated(m)), rtol, atol))
    result.fail(
        f"But {twin.describe()} gave {show(twin.value)}." if twin else f"But {gap}.",
        because,
        cause if cause or twin else slip_of_form(got, right),
    )


def require(result: Result, holds: Any, because: str, *, mistakes: Mistakes | None = None) -> None:
    """A property of the result holds. Here each mistake maps to whether its symptom is there."""
    if not holds:
        result.fail(because, diagnose(mistakes, lambda seen: bool(evaluated(seen))))


def raises(kind: type[Exception], attempt: Callable[[], Result], because: str) -> None:
    """The call that `attempt` makes is refused with this kind of exception."""
    try:
        result = attempt()
    except kind:
        return
    except NotImplementedError, NameError, CheckFailed:
        raise
    except Exception as error:
        error.add_note(f"It should raise {kind.__name__} instead. {because}")
        raise
    raise CheckFailed(
        f"{result.describe()} gave {show(result.value)}.\n"
        f"But it should raise {kind.__name__}.\n{because}"
    )


def unchanged(result: Result) -> None:
    """The call left the lists, dicts and arrays that it was given as they were."""
    for given, left in result.inputs:
        try:
            before = plain(given)
        except NotPlain:
            continue
        after = Result(left, result.describe).plain()
        # NaN equals nothing, not even itself, but an untouched one is written the same.
        if difference(after, before, rtol=0, atol=0) and repr(after) != repr(before):
            raise CheckFailed(
                f"{result.describe()} changed its input from {show(given)} to {show(left)}.\n"
                "The caller may still need that input: build a new object for the result."
            )


def separate(
    make: Callable[[], Result],
    disturb: Callable[[Result], object],
    observe: Callable[[Result], Result],
) -> None:
    """Disturbing one object changes neither one made before it nor one made after it."""
    bystander = make()
    before = observe(bystander).plain()
    disturb(make())
    because = (
        "Only another instance was changed, so the two share state. Look for a class attribute, "
        "a global or a mutable default argument."
    )
    equal(observe(bystander), before, because)
    equal(observe(make()), before, because)
