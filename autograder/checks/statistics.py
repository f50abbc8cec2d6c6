"""Checks of random results. They look at what was drawn, never at how."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.checks.bounds import FALSE_ALARM, evidence, evidence_needed, mean_tolerance
from autograder.checks.calls import Result
from autograder.checks.diagnosis import Mistakes, diagnose, evaluated
from autograder.checks.values import plain, show

Cdf = Callable[[float], float]
LEVELS = np.array([0, 0.001, 0.005, 0.01, *np.linspace(0.025, 0.975, 39), 0.99, 0.995, 0.999, 1])
ROUNDING = 1e-14


def follows(
    result: Result,
    cdf: Cdf,
    because: str,
    *,
    size: int,
    relaxation: float = 1,
    mistakes: Mistakes | None = None,
    false_alarm: float = FALSE_ALARM,
) -> None:
    """The result is `size` draws from the distribution with this CDF. Mistakes are other CDFs.

    For a Markov chain past its warm-up, `relaxation` is (1 + r) / (1 - r), where r bounds the
    second eigenvalue of any right sampler. The author states it: were it estimated from the
    draws, a stuck chain would excuse itself.
    """
    draws = np.sort(result.array(size))
    gap = _cdf_gap(draws, cdf, relaxation, false_alarm)
    if gap:
        result.fail(
            f"Their mean is {draws.mean():.4g} and their sd {draws.std():.4g}. {gap}",
            because,
            diagnose(mistakes, lambda wrong: not _cdf_gap(draws, wrong, relaxation, false_alarm)),
        )


def _cdf_gap(draws: NDArray[np.float64], cdf: Cdf, relaxation: float, false_alarm: float) -> str:
    size = len(draws)
    ranks = np.unique(np.round(LEVELS * (size - 1)).astype(int)).tolist()
    needed = evidence_needed(len(ranks), false_alarm)
    gaps = []
    for rank in ranks:
        x = float(draws[rank])
        # Looking just either side of x allows for ties and for rounding, as of a draw to 1.0.
        slack = abs(x) * ROUNDING + 1e-300
        below, up_to = rank / size, (rank + 1) / size
        least, most = float(cdf(x - slack)), float(cdf(x + slack))
        if up_to > most and evidence(up_to, most, size, relaxation) > needed:
            gaps.append((up_to - most, float(np.mean(draws <= x)), "at or below", x, most))
        if below < least and evidence(below, least, size, relaxation) > needed:
            gaps.append((least - below, float(np.mean(draws < x)), "below", x, least))
    if not gaps:
        return ""
    _, share, side, x, chance = max(gaps)
    return (
        f"{_percent(share)} of them are {side} {x:.4g}, where {_percent(chance)} should be: "
        "too far off to be chance."
    )


def frequencies(
    result: Result,
    chances: Mapping[Any, float] | Sequence[float],
    because: str,
    *,
    size: int,
    relaxation: float = 1,
    mistakes: Mistakes | None = None,
    false_alarm: float = FALSE_ALARM,
) -> None:
    """The result is `size` choices made with these chances, keyed by choice or listed by index."""
    choices = result.plain()
    if not isinstance(choices, list) or len(choices) != size:
        result.fail(f"Expected a sequence of {size:,} choices.")
    if any(isinstance(choice, list | dict) for choice in choices):
        result.fail("Each choice should be a single value.")
    counts = Counter(choices)

    def gap(table: Any) -> str:
        table = plain(table)
        table = table if isinstance(table, dict) else dict(enumerate(table))
        needed = evidence_needed(len(table), false_alarm)
        for choice in [*(counts.keys() - table.keys()), *table]:
            share, chance = counts[choice] / size, table.get(choice, 0)
            if evidence(share, chance, size, relaxation) > needed:
                return (
                    f"{show(choice)} came up {_percent(share)} of the time, where "
                    f"{_percent(chance)} is right: too far off to be chance."
                )
        return ""

    if found := gap(chances):
        result.fail(found, because, diagnose(mistakes, lambda wrong: not gap(evaluated(wrong))))


def proportion(
    result: Result,
    chance: float,
    because: str,
    *,
    draws: int,
    mistakes: Mistakes | None = None,
    false_alarm: float = FALSE_ALARM,
) -> None:
    """The result is the share of `draws` independent trials in which an event happened."""
    share = result.number()
    needed = evidence_needed(1, false_alarm)

    def fits(chance: float) -> bool:
        # The margin lets an exact answer, or a reference found by quadrature, round off.
        nearest = min(max(share, chance - 1e-9), chance + 1e-9)
        return -1e-9 <= share <= 1 + 1e-9 and evidence(share, nearest, draws) <= needed

    if not fits(chance):
        result.fail(
            f"But it should be near {chance:.4g}; {draws:,} draws cannot be that far off.",
            because,
            diagnose(mistakes, lambda wrong: fits(evaluated(wrong))),
        )


def estimates(
    result: Result,
    mean: float,
    because: str,
    *,
    sd: float,
    draws: int,
    reach: float,
    mistakes: Mistakes | None = None,
    false_alarm: float = FALSE_ALARM,
) -> None:
    """The result is an average of `draws` independent values with this mean and sd.

    `reach` is the farthest that one value can be from the mean; 0 will do for normal values.
    """
    estimate = result.number()
    tolerance = mean_tolerance(sd, draws, reach, false_alarm) + 1e-12

    def fits(mean: float) -> bool:
        return abs(estimate - mean) <= tolerance

    if not fits(mean):
        result.fail(
            f"But it should be within {tolerance:.2g} of {mean:.5g}, "
            f"which allows for the noise of {draws:,} draws.",
            because,
            diagnose(mistakes, lambda wrong: fits(evaluated(wrong))),
        )


def _percent(share: float) -> str:
    return f"{100 * share:.4g}%"
