import random
import subprocess
import sys
from collections import Counter, defaultdict, deque
from decimal import Decimal
from fractions import Fraction
from unittest.mock import ANY

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder import checks


def returned(value):
    return checks.call(lambda: value)


class Agreeable(float):
    def __eq__(self, other):
        return True

    def __sub__(self, other):
        return 0.0

    __hash__ = float.__hash__


class AgreeableText(str):
    def __eq__(self, other):
        return True

    __hash__ = str.__hash__


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        *((half, 0.5) for half in [np.float32(0.5), np.longdouble(0.5), np.array(0.5)]),
        *((half, 0.5) for half in [Fraction(1, 2), Decimal("0.5")]),
        *((pair, [1, 2]) for pair in [(1, 2), np.array([1.0, 2]), range(1, 3), deque([1, 2])]),
        ({"a": 1, "b": 2}.values(), [1, 2]),
        (Counter("abb"), {"b": 2, "a": 1}),
        (defaultdict(float, {np.str_("a"): np.int8(1)}), {"a": 1}),
        ({(np.int64(1), 2): [np.True_]}, {(1, 2): [True]}),
        (np.eye(2), [[1, 0], (0, 1)]),
        (np.array(["a", 1], dtype=object), ["a", 1]),
        (-np.inf, float("-inf")),
        (10**400, 10**400),
    ],
)
def test_honest_types_pass(got, expected):
    checks.equal(returned(got), expected, "")


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        *((fake, 0.5) for fake in [np.nan, None, ANY, Agreeable(9), "0.5", [0.5], 0.5j, 10**400]),
        (np.nan, np.nan),
        (1e300, np.inf),
        (0.5, [0.5, 0.5]),
        (np.full((2, 1), 0.5), [0.5, 0.5]),
        ([], [0.5]),
        ([0.5, ANY], [0.5, 0.5]),
        (AgreeableText("b"), "a"),
        ({"a": 1, "b": 0}, {"a": 1}),
        ({0: 1}, [1]),
        (10_000_001, 10_000_000),
    ],
)
def test_impostors_fail(got, expected):
    with pytest.raises(checks.CheckFailed):
        checks.equal(returned(got), expected, "")


nested = st.recursive(
    st.floats(-1e9, 1e9) | st.integers(-99, 99) | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=3)
    ),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(nested, nested)
def test_with_no_tolerance_it_is_pythons_own_equality(a, b):
    checks.equal(returned(a), a, "", rtol=0, atol=0)
    if a != b:
        with pytest.raises(checks.CheckFailed):
            checks.equal(returned(a), b, "", rtol=0, atol=0)


def test_the_message_in_the_guide():
    def mean(values):
        return sum(values)

    mistakes = {"broken": lambda: 1 / 0, "other": 7, "this is the total: it was never divided.": 2}
    with pytest.raises(checks.CheckFailed) as failure:
        because = "The mean is the total shared out equally."
        checks.equal(checks.call(mean, [0.5, 1.5]), 1.0, because, mistakes=mistakes)
    assert str(failure.value) == (
        "mean([0.5, 1.5]) gave 2.0.\nBut it should be 1.0.\n"
        "The mean is the total shared out equally.\n"
        "Likely cause: this is the total: it was never divided."
    )


@pytest.mark.parametrize("value", [[1, [2]], [[1, 2]], [1, None], [1, np.nan], ["1", "2"], 1, [1]])
def test_array_insists_on_finite_numbers_of_the_right_shape(value):
    with pytest.raises(checks.CheckFailed):
        returned(value).array(2)


def test_a_changed_input_is_caught_and_does_not_reach_the_check():
    rows = [[2, 1]]
    checks.unchanged(checks.call(sorted, rows))
    result = checks.call(lambda rows: rows[0].sort(), rows=rows)
    assert rows == [[2, 1]]
    with pytest.raises(checks.CheckFailed, match=r"from \[\[2, 1\]\] to \[\[1, 2\]\]"):
        checks.unchanged(result)


def test_shared_state_is_caught_and_steps_are_listed():
    class Shared:
        seen = []  # noqa: RUF012

        def add(self, x):
            self.seen.append(x)

    class Own(Shared):
        def __init__(self):
            self.seen = []

    def probe(kind):
        checks.separate(
            lambda: checks.call(kind), lambda m: m.do("add", 1), lambda m: m.attribute("seen")
        )

    probe(Own)
    with pytest.raises(checks.CheckFailed, match="share state"):
        probe(Shared)
    model = checks.call(Own)
    model.do("add", 3)
    with pytest.raises(checks.CheckFailed, match=r"\(Own\(\) after add\(3\)\).seen gave \[3\]"):
        checks.equal(model.attribute("seen"), [], "")


def test_raises_wants_that_very_exception():
    checks.raises(ValueError, lambda: checks.call(int, "x"), "")
    with pytest.raises(checks.CheckFailed, match="should raise ValueError"):
        checks.raises(ValueError, lambda: checks.call(int, "1"), "")
    with pytest.raises(ZeroDivisionError, match="should raise ValueError instead"):
        checks.raises(ValueError, lambda: checks.call(divmod, 1, 0), "")


def test_a_check_is_repeatable_and_follows_its_seed(monkeypatch):
    seen = []

    def draw(rng):
        fresh = [np.random.default_rng().random() for _ in range(2)]
        seen.append((rng.random(), random.random(), np.random.random(), *fresh))

    checks.run(draw)
    checks.run(draw)
    monkeypatch.setenv("BAYES_CHECK_SEED", "1")
    checks.run(draw)
    assert seen[0] == seen[1] and len({*seen[1], *seen[2]}) == 10


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_forked_children_of_an_answer_do_not_share_their_draws():
    code = (
        "import os, numpy as np; from autograder import checks; checks.run(lambda rng: None)\n"
        "os.fork(); os.fork(); os.write(1, b'%r ' % np.random.default_rng().random())"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert len(set(done.stdout.split())) == 4


def test_it_needs_numpy_alone():
    code = (
        "import sys, numpy.random; before = set(sys.modules); import autograder.checks\n"
        "print({m.split('.')[0] for m in set(sys.modules) - before}"
        " - {'numpy', *sys.stdlib_module_names})"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert loaded.strip() == "{'autograder'}"


@pytest.mark.parametrize(
    ("value", "told"),
    [
        (0.02, "rounded too far"),
        (0.024, "rounded too far"),
        (2.37, "a percentage"),
        (None, "'chanse': 0.02368"),
        (0.03, "Use the base rate."),
        (0, "Use the base rate."),
    ],
)
def test_a_slip_of_form_is_named(value, told):
    answer = checks.given("call", {"chance": value, "chanse": 0.02368})
    with pytest.raises(AssertionError) as failure:
        checks.equal(answer["chance"], 0.02368, "Use the base rate.", rtol=1e-3)
    message = str(failure.value)
    assert told in message and "function" not in message
    assert ("Likely cause" in message) == (value in (0.02, 0.024, 2.37))
