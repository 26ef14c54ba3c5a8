"""Every fitted classifier has this interface."""

from typing import Protocol

from demur._core.arrays import Floats
from demur.tables.encoding.encoded import Encoded


class ProbabilityModel(Protocol):
    def probabilities(self, data: Encoded) -> Floats:
        """Give rows × classes, with a column too for a class that had no training row."""
