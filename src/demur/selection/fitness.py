"""How good a system is: the loss of its out-of-fold supports. Less is better."""

from collections.abc import Callable, Sequence

import numpy as np

from demur.arrays import Floats, Ints
from demur.classifiers.algebra import first_best
from demur.compute import kernel
from demur.selection.combiners import combine
from demur.selection.cube import System
from demur.selection.outputs import OutOfFold

Loss = Callable[[Floats, Ints], Floats]
"""From supports (systems × classes × rows) and true classes to each system's loss, up to 1."""

EXCLUDED = 1.0
SUPPORT_BYTES = 2**21


@kernel
def error_rate(supports: Floats, truth: Ints) -> Floats:
    """The share of rows on which the first class with the most support is wrong."""
    rates = np.empty(len(supports))
    for system in range(len(supports)):
        support, errors = supports[system], 0
        for i in range(len(truth)):
            errors += first_best(support, i) != truth[i]
        rates[system] = errors / len(truth)
    return rates


class Fitness:
    """The losses of systems, each worked out once."""

    def __init__(self, outputs: OutOfFold, loss: Loss = error_rate) -> None:
        self.outputs, self.loss = outputs, loss
        self._known: dict[System, float] = {}

    def __call__(self, systems: Sequence[System]) -> Floats:
        known = self._known
        new = [
            system for system in dict.fromkeys(systems) if system not in known and system.members
        ]
        at_once = max(1, SUPPORT_BYTES // self.outputs.member_bytes)
        for start in range(0, len(new), at_once):
            batch = new[start : start + at_once]
            known.update(zip(batch, self._losses(batch).tolist(), strict=True))
        return np.array([known.get(system, EXCLUDED) for system in systems])

    def _losses(self, systems: Sequence[System]) -> Floats:
        posteriors, place = self.outputs.fetch(m for system in systems for m in system.members)
        members = [[place[member] for member in system.members] for system in systems]
        supports = combine(posteriors, [system.combiner for system in systems], members)
        return self.loss(supports, self.outputs.truth)
