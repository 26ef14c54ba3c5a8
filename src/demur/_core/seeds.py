"""Each random stream is independent, and depends on a seed and a purpose alone."""

import zlib

import numpy as np


def stream(seed: int, *purpose: str | int) -> np.random.Generator:
    """Give the same numbers for the same seed and purpose, whatever else has drawn before."""
    return np.random.default_rng([seed, *(zlib.crc32(str(part).encode()) for part in purpose)])


def child_seed(seed: int, *purpose: str | int) -> int:
    return int(stream(seed, *purpose).integers(2**31))


def seed_from(random_state: int | np.random.RandomState | None) -> int:
    """Give a seed for scikit-learn's `random_state`. An integer is its own seed."""
    from sklearn.utils import check_random_state

    if isinstance(random_state, int | np.integer):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))
