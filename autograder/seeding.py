"""Seed the generators that an answer may draw from, so that the same work gets the same grade."""

import os
import random
import sys

# By process, or an answer's forked children would all get the same "fresh" draws.
_entropy: dict[int, random.Random] = {}


def seed_generators(python_seed: int, numpy_seed: int) -> None:
    """The two global ones, and each that `numpy.random.default_rng()` goes on to make."""
    random.seed(python_seed)
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(numpy_seed)
        _entropy.clear()
        _entropy[os.getpid()] = random.Random(f"entropy {numpy_seed}")
        # NumPy has no setting for this. It is where a SeedSequence with no seed gets one.
        numpy_random.bit_generator.randbits = _random_bits


def _random_bits(count: int) -> int:
    return _entropy.get(os.getpid(), random.SystemRandom()).getrandbits(count)
