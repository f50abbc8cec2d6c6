"""Call an answer and remember how, so that a failure can show the input beside the result."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from autograder.checks.values import CheckFailed, NotPlain, WrongForm, plain, show

SHOWN_STEPS = 4
_NO_RETURN = "A function gives None when it ends without reaching a `return`."


@dataclass
class Result:
    """What an answer returned, and the call that produced it."""

    value: Any
    # Written out only on failure: most results pass, and formatting inputs is slow.
    describe: Callable[[], str]
    inputs: list[tuple[Any, Any]] = field(default_factory=list)  # (as given, as left by the call)
    steps: list[Callable[[], str]] = field(default_factory=list)
    why_none: str = ""  # The usual reason, should the value be None.

    def fail(self, *reasons: str) -> NoReturn:
        raise CheckFailed(self._message(*reasons))

    def _wrong_form(self, reason: str) -> NoReturn:
        raise WrongForm(self._message(reason))

    def _message(self, *reasons: str) -> str:
        lines = [f"{self.describe()} gave {show(self.value)}.", *reasons]
        if self.value is None:
            lines.append(self.why_none)
        return "\n".join(filter(None, lines))

    def plain(self) -> Any:
        """The value as built-in numbers, text, lists and dicts."""
        try:
            return plain(self.value)
        except NotPlain as kind:
            self._wrong_form(f"Expected numbers, text, lists, arrays or dicts, but found a {kind}.")

    def number(self) -> float:
        """The value, which must be one finite number."""
        return float(self.array(()))

    def array(self, shape: int | tuple[int | None, ...] = (None,)) -> NDArray[np.float64]:
        """The value, which must be finite numbers of this shape. None allows any length."""
        shape = (shape,) if isinstance(shape, int) else shape
        wanted = f"numbers in the shape {shape}".replace("None", "any") if shape else "one number"
        try:
            array = np.array(self.plain())
        except ValueError:
            self._wrong_form(f"Expected {wanted}, but the rows differ in length.")
        if array.dtype.kind not in "biuf":
            self._wrong_form(f"Expected {wanted}.")
        if array.ndim != len(shape) or any(
            size not in (None, found) for size, found in zip(shape, array.shape, strict=True)
        ):
            self._wrong_form(f"Expected {wanted}, but the shape is {array.shape}.")
        if not np.isfinite(array).all():
            self._wrong_form("Expected finite numbers, with no NaN or infinity.")
        return array.astype(np.float64)

    def __getitem__(self, key: Any) -> Result:
        whole = self.plain()
        if not isinstance(whole, dict | list):
            self._wrong_form(f"Expected a {'dict' if isinstance(key, str) else 'sequence'}.")
        try:
            item = whole[key]
        except LookupError, TypeError:
            self._wrong_form(f"It has no item {key!r}.")
        # A value put under a misspelt key leaves the stub's None where it was.
        why_none = f"In all, {self.describe()} gave {show(whole)}." if item is None else ""
        return Result(item, lambda: f"{self.describe()}[{key!r}]", why_none=why_none)

    def derived(self, what: str, value: Any) -> Result:
        """Something that the check worked out from this result, such as "the sum"."""
        history = self._history()
        return Result(value, lambda: f"For {history()}, {what}")

    def attribute(self, name: str) -> Result:
        """An attribute of an object that the answer made."""
        history = self._history()
        if not hasattr(self.value, name):
            raise CheckFailed(f"{history()} has no `{name}`.")
        return Result(getattr(self.value, name), lambda: f"{history()}.{name}")

    def ask(self, method: str, /, *args: Any, **kwargs: Any) -> Result:
        """Call a method of an object that the answer made."""
        bound = self.attribute(method)
        return _call(bound.value, bound.describe, args, kwargs)

    def do(self, method: str, /, *args: Any, **kwargs: Any) -> Result:
        """Like `ask`, for a method that changes the object: later messages list this step."""
        result = self.ask(method, *args, **kwargs)
        self.steps.append(lambda: f"{method}({_arguments(args, kwargs)})")
        return result

    def repeat(self, times: int, method: str, /, *args: Any, **kwargs: Any) -> Result:
        """Call a method many times and collect what it returns."""
        bound = self.attribute(method)
        return _repeat(times, bound.value, bound.describe, args, kwargs)

    def _history(self) -> Callable[[], str]:
        count = len(self.steps)

        def history() -> str:
            if not count:
                return self.describe()
            steps = ", ".join(step() for step in self.steps[: min(count, SHOWN_STEPS)])
            more = f" and {count - SHOWN_STEPS} more steps" if count > SHOWN_STEPS else ""
            return f"({self.describe()} after {steps}{more})"

        return history


def call(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Result:
    """Call an answer on copies of the arguments, so that it cannot spoil the check's own."""
    return _call(function, lambda: show(function), args, kwargs)


def given(name: str, value: Any) -> Result:
    """An answer that is a value already, such as a variable that the learner was to fill in."""
    return Result(value, lambda: name)


def repeat(times: int, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Result:
    """Call an answer many times and collect what it returns."""
    return _repeat(times, function, lambda: show(function), args, kwargs)


def each(function: Callable[..., Any], calls: Sequence[tuple[Any, ...]], /) -> Result:
    """Call an answer on each tuple of arguments and collect what it returns."""
    results = [call(function, *args) for args in calls]
    return Result(
        [result.value for result in results],
        lambda: f"{len(calls):,} calls such as {results[0].describe()}",
        [pair for result in results for pair in result.inputs],
    )


def _call(
    function: Callable[..., Any],
    name: Callable[[], str],
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
) -> Result:
    def describe() -> str:
        return f"{name()}({_arguments(args, kwargs)})"

    their_args, their_kwargs = _copy(args), _copy(kwargs)
    with _noting(describe):
        value = function(*their_args, **their_kwargs)
    before, left = [*args, *kwargs.values()], [*their_args, *their_kwargs.values()]
    return Result(value, describe, list(zip(before, left, strict=True)), why_none=_NO_RETURN)


def _repeat(
    times: int,
    function: Callable[..., Any],
    name: Callable[[], str],
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
) -> Result:
    def many(*args: Any, **kwargs: Any) -> list[Any]:
        return [function(*args, **kwargs) for _ in range(times)]

    return _call(many, lambda: f"{times:,} calls of {name()}", args, kwargs)


@contextmanager
def _noting(describe: Callable[[], str]) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        if not isinstance(error, CheckFailed):
            error.add_note(f"The check was running {describe()}.")
        raise


def _arguments(args: tuple[Any, ...], kwargs: dict[str, Any]) -> str:
    return ", ".join([*map(show, args), *(f"{k}={show(v)}" for k, v in kwargs.items())])


def _copy(value: Any) -> Any:
    """Copy containers only: a generator or a function must stay the one that the check holds."""
    if isinstance(value, np.ndarray | set):
        return value.copy()
    if type(value) in (list, tuple):
        return type(value)(map(_copy, value))
    if type(value) is dict:
        return {key: _copy(item) for key, item in value.items()}
    return value
