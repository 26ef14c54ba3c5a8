"""An assessment holds a method's answers for some rows, and how far to trust them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Protocol

import numpy as np

from demur._core.arrays import Bools, Floats, Ints
from demur._core.serialization import stored
from demur.tables.encoding.encoded import Encoded


@stored("assessment")
@dataclass(frozen=True)
class Assessment:
    prediction: Ints
    credibility: Floats
    """This is the predicted class's p-value (MCT: that of "correct"; a base: its probability)."""
    confidence: Floats
    """This is one minus the largest of the others."""
    p_values: Floats
    """These are rows × classes (MCT: "correct", then "incorrect"; a base: its probabilities)."""

    @classmethod
    def of(cls, p_values: Floats, prediction: Ints | None = None) -> "Assessment":
        """Assess from a value for each class. Without `prediction`, the first largest one wins."""
        prediction = p_values.argmax(axis=1) if prediction is None else prediction
        chosen = np.arange(p_values.shape[1]) == prediction[:, None]
        runner_up = np.where(chosen, 0, p_values).max(axis=1)
        return cls(prediction, p_values[chosen], 1 - runner_up, p_values)

    @classmethod
    def joined(cls, parts: Sequence["Assessment"]) -> "Assessment":
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def take(self, rows: Ints | Bools) -> "Assessment":
        return Assessment(*(getattr(self, part.name)[rows] for part in fields(self)))


class TypicalnessModel(Protocol):
    def assess(self, data: Encoded) -> Assessment: ...
