"""Run a check repeatably, in a scope of its own."""

import os
import random
import warnings
from collections.abc import Callable

import numpy as np

SEED_VARIABLE = "BAYES_CHECK_SEED"


def run(check: Callable[[np.random.Generator], object]) -> None:
    """A decorator that runs a check at once, handing it a generator for drawing inputs.

    Both global generators are seeded too, so the same answer gets the same grade again.
    """
    seed = int(os.environ.get(SEED_VARIABLE, "0"))
    for_inputs, for_globals = np.random.SeedSequence(seed).spawn(2)
    python_seed, numpy_seed = for_globals.generate_state(2).tolist()
    random.seed(python_seed)
    np.random.seed(numpy_seed)
    # A warning is no fault, but stock nbgrader scores anything on stderr as a failure.
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        check(np.random.default_rng(for_inputs))
