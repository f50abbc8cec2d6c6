"""How far chance alone can take a right answer. docs/checks.md derives each bound."""

import math

# For one assertion. A challenge can make a thousand of them and still fail a right answer
# less than once in a million.
FALSE_ALARM = 1e-9


def evidence_needed(comparisons: int, false_alarm: float = FALSE_ALARM) -> float:
    """Minus the log of the chance allowed to each side of each of several comparisons."""
    return math.log(2 * comparisons / false_alarm)


def evidence(share: float, chance: float, draws: int, relaxation: float = 1) -> float:
    """Minus the log of a bound on the probability of a share this far from its chance."""
    if relaxation > 1 and 0 < chance < 1:
        # Hoeffding's bound, in which a Markov chain counts for draws / relaxation.
        return 2 * draws / relaxation * (share - chance) ** 2
    # Chernoff's bound, which is much tighter for rare events.
    return draws * (_entropy_term(share, chance) + _entropy_term(1 - share, 1 - chance))


def _entropy_term(share: float, chance: float) -> float:
    if share <= 0:
        return 0.0
    return share * math.log(share / chance) if chance > 0 else math.inf


def mean_tolerance(sd: float, draws: int, reach: float, false_alarm: float = FALSE_ALARM) -> float:
    """Bernstein's bound on the error of a mean of draws that lie within `reach` of it."""
    needed = evidence_needed(1, false_alarm)
    skew = reach * needed / (3 * draws)
    return skew + math.sqrt(skew**2 + 2 * sd**2 * needed / draws)
