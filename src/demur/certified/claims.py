"""What a certificate can claim."""

from dataclasses import dataclass

import numpy as np

from demur._core.arrays import Bools, Ints
from demur._core.serialization import stored


@stored("claim")
@dataclass(frozen=True)
class Claim:
    """Some rows, what counts as an error among them, and the least share that is no error."""

    accuracy: float
    answer: int | None = None
    """The class whose accepted rows it is about. None for all accepted rows."""

    def covers(self, prediction: Ints) -> Bools:
        """The rows that it is about once they are accepted."""
        return np.ones(len(prediction), bool) if self.answer is None else prediction == self.answer

    def counted(self, truth: Ints, prediction: Ints, accepted: Bools) -> tuple[Bools, Bools]:
        """Its rows, and the errors among them."""
        rows = accepted & self.covers(prediction)
        return rows, rows & (prediction != truth)
