"""Reference distribution functions of one number, for checks that cannot have SciPy."""

import math
from collections.abc import Callable
from itertools import count

_PRECISION = 1e-16


def normal_cdf(x: float, mean: float = 0, sd: float = 1) -> float:
    return math.erfc((mean - x) / (sd * math.sqrt(2))) / 2


def gamma_cdf(x: float, shape: float, rate: float = 1) -> float:
    x *= rate
    if x <= 0:
        return 0.0
    if x > shape + 12 * math.sqrt(shape) + 45:  # Less than a float can tell from 1 lies beyond.
        return 1.0
    series = _series(lambda k: x / (shape + 1 + k))
    return min(1.0, series * math.exp(shape * math.log(x) - x - math.lgamma(shape + 1)))


def beta_cdf(x: float, a: float, b: float) -> float:
    if not 0 < x < 1:
        return float(x >= 1)
    # The series shrinks from its first term only on the near side of the bulk.
    if x > (a + 1) / (a + b + 2):
        return 1 - _beta_lower_tail(1 - x, b, a)
    return _beta_lower_tail(x, a, b)


def _beta_lower_tail(x: float, a: float, b: float) -> float:
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    front = math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) / a
    return front * _series(lambda k: x * (a + b + k) / (a + 1 + k))


def _series(ratio: Callable[[int], float]) -> float:
    """1 + r(0) + r(0) r(1) + ..., for positive ratios that end up below 1."""
    total = term = 1.0
    for k in count():
        term *= ratio(k)
        total += term
        if not term > total * _PRECISION:
            break
    return total


def quantile(cdf: Callable[[float], float], level: float, low: float, high: float) -> float:
    """The point between `low` and `high` at which the CDF reaches `level`."""
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if cdf(middle) < level else (low, middle)
    return (low + high) / 2
