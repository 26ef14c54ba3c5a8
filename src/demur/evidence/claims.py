"""A claim is one statement that a certificate can make."""

from dataclasses import dataclass

import numpy as np

from demur._core.arrays import Bools, Ints
from demur._core.serialization import stored


@stored("claim")
@dataclass(frozen=True)
class Claim:
    """A claim names some rows, what is an error among them, and the least share without one."""

    accuracy: float
    answers: tuple[int, ...] | None = None
    """The answers that it is about. None for all."""
    segment: int = 0
    """A table without segments is one segment."""
    missed: int | None = None
    """If set, its rows are all of this true class, and an error is one that is accepted under
    another answer. Otherwise they are the accepted rows, and an error is a wrong one."""

    def covers(self, prediction: Ints, segments: Ints | int) -> Bools:
        """The rows whose acceptance bears on it."""
        is_named = np.isin(prediction, self.answers) if self.answers is not None else True
        is_other = prediction != (-1 if self.missed is None else self.missed)
        return is_other & is_named & (segments == self.segment)

    def counted(
        self, truth: Ints, prediction: Ints, segments: Ints, accepted: Bools
    ) -> tuple[Bools, Bools]:
        """Give its rows, and the errors among them."""
        accepted = accepted & self.covers(prediction, segments)
        if self.missed is None:
            return accepted, accepted & (prediction != truth)
        rows = (truth == self.missed) & (segments == self.segment)
        return rows, rows & accepted
