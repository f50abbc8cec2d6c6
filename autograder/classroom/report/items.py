"""How hard each challenge was, and how well it told students apart."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

DRAWS = 20_000


@dataclass(frozen=True)
class Interval:
    low: float
    mean: float
    high: float


@dataclass(frozen=True)
class Item:
    name: str
    solved: int
    rate: Interval  # Of solving it in full.
    separation: Interval | None  # That rate in the upper half of the class, less the lower half's.


def item(name: str, solved: NDArray[np.bool_], elsewhere: NDArray[np.float64]) -> Item:
    """`elsewhere` is each student's score on everything else, so no item vouches for itself."""
    rng = np.random.default_rng(0)

    def rate(outcomes: NDArray[np.bool_]) -> NDArray[np.float64]:
        return rng.beta(1 + outcomes.sum(), 1 + (~outcomes).sum(), DRAWS)

    # Students on the median go to whichever side keeps the halves more even.
    median = np.median(elsewhere)
    upper = min(elsewhere > median, elsewhere >= median, key=lambda side: abs(side.mean() - 0.5))
    can_split = upper.any() and not upper.all()
    separation = _interval(rate(solved[upper]) - rate(solved[~upper])) if can_split else None
    return Item(name, int(solved.sum()), _interval(rate(solved)), separation)


def _interval(draws: NDArray[np.float64]) -> Interval:
    low, high = np.quantile(draws, [0.025, 0.975])
    return Interval(float(low), float(draws.mean()), float(high))
