"""Many hashes are looked up at once, in little memory."""

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Hashes, Ints


class Seen:
    """This is a set of hashes, in eight bytes each."""

    def __init__(self) -> None:
        self._runs: list[Hashes] = []

    def add(self, hashes: Hashes) -> Bools:
        """Add the hashes, and tell which of them are new."""
        is_new = ~pd.Index(hashes).duplicated()
        for run in self._runs:
            is_new &= ~find_sorted(run, hashes)[1]
        run = hashes[is_new]
        while self._runs and len(self._runs[-1]) <= 2 * len(run):
            run = np.concatenate([self._runs.pop(), run])
        run.sort()
        self._runs.append(run)
        return is_new


def find_sorted(known: Hashes, hashes: Hashes) -> tuple[Ints, Bools]:
    """Tell where each belongs among the sorted `known`, and whether it is there."""
    places = np.searchsorted(known, hashes)
    found = places < len(known)
    found[found] = known[places[found]] == hashes[found]
    return places, found
