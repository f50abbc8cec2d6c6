"""Run a check repeatably, in a scope of its own."""

import os
import warnings
from collections.abc import Callable

import numpy as np

from autograder.seeding import seed_generators

SEED_VARIABLE = "BAYES_CHECK_SEED"


def run(check: Callable[[np.random.Generator], object]) -> None:
    """A decorator that runs a check at once, handing it a generator for drawing inputs.

    The answer's own generators are seeded too, so the same answer gets the same grade again.
    """
    seed = int(os.environ.get(SEED_VARIABLE, "0"))
    for_inputs, for_globals = np.random.SeedSequence(seed).spawn(2)
    seed_generators(*for_globals.generate_state(2).tolist())
    # A warning is no fault, but stock nbgrader scores anything on stderr as a failure.
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        check(np.random.default_rng(for_inputs))
