"""This model gives the answers that come with the rows."""

from dataclasses import dataclass

import numpy as np

from demur._core.arrays import Floats
from demur._core.serialization import stored
from demur.tables.encoding.encoded import Encoded


@stored("given-base", fallback="k")
@dataclass(frozen=True)
class GivenModel:
    fallback: Floats
    """A row that has no answer gets these shares of the classes in training."""

    def probabilities(self, data: Encoded) -> Floats:
        """All classes share what the source left open, so that its answer still leads."""
        given, left = self.stated(data)
        return given + left / given.shape[1]

    def stated(self, data: Encoded) -> tuple[Floats, Floats]:
        """Give the probabilities that the source states, and a column of what they lack to 1."""
        assert data.given is not None
        given = np.where(np.isnan(data.given), self.fallback, data.given)
        return given, (1 - given.sum(axis=1, keepdims=True)).round(12).clip(0)


def with_score(data: Encoded) -> Encoded:
    """Add any source's score as a last feature, since people often choose by it what to check."""
    if data.given is None:
        return data
    return data.joined(np.nan_to_num(data.given.max(axis=1, keepdims=True)))
