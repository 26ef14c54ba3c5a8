"""A claim is one statement that a certificate can make."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from demur._core.arrays import Bools, Floats, Ints
from demur._core.serialization import stored


@stored("claim")
@dataclass(frozen=True)
class Claim:
    """A claim names some rows, an error among them, their weight, and the least share right."""

    accuracy: float
    answers: tuple[int, ...] | None = None
    """The answers that it is about. None for all."""
    segment: int = 0
    """A table without segments is one segment."""
    missed: int | None = None
    """If set, its rows are all of this true class, and an error is one that is accepted under
    another answer. Otherwise they are the accepted rows, and an error is a wrong one."""
    value_limit: float | None = None
    """If set, the claim holds by value as well as by count, and no dearer case is accepted."""

    @property
    def by_count(self) -> "Claim":
        return replace(self, value_limit=None)

    @property
    def measures(self) -> tuple["Claim", ...]:
        """Give the claim by count, and then any by value."""
        return (self,) if self.value_limit is None else (self.by_count, self)

    def weights(self, values: Floats | None) -> Floats | None:
        """Give each value as a share of the limit, or None where rows are only counted.

        A cap on missed cases also counts deferred rows. Those above the limit weigh as if at it,
        and those without a value nothing, which only makes it stricter.
        """
        if self.value_limit is None:
            return None
        assert values is not None
        return np.minimum(np.nan_to_num(values) / self.value_limit, 1)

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


def value_limits(claims: Iterable[Claim]) -> tuple[float, ...]:
    """Give each segment's limit, which its claims share, or none if they are by count alone."""
    limits = {claim.segment: claim.value_limit for claim in claims if claim.value_limit}
    return tuple(limits[segment] for segment in sorted(limits))
