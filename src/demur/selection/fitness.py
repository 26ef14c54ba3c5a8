"""A system is judged by the loss of its out-of-fold supports. Less is better."""

from collections.abc import Sequence

import numpy as np

from demur._core.arrays import Floats
from demur.selection.combiners import combine
from demur.selection.genes.cube import System
from demur.selection.losses import Loss, error_rate
from demur.selection.outputs import OutOfFold

EXCLUDED = 1.0
SUPPORT_BYTES = 2**21


class Fitness:
    """Each system's loss is worked out once."""

    def __init__(self, outputs: OutOfFold, loss: Loss = error_rate) -> None:
        self.outputs = outputs
        self.loss = loss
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
