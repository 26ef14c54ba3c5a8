"""Evidence is rows judged by a model that never saw them. Claims are tested on nothing else."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from math import fsum
from typing import Any

import numpy as np

from demur._core.arrays import Bools, Floats, Ints
from demur.evidence.claims import Claim
from demur.evidence.sampling import Reading
from demur.evidence.schemes import HoldOut, Scheme
from demur.rejection import weighted
from demur.rejection.certificate import passes
from demur.rejection.walks import Walk
from demur.tables.parsing.spelling import MISSING


@dataclass(frozen=True)
class Evidence:
    truth: Ints
    """MISSING where no outcome is known. Such a row speaks neither for a claim nor against it."""
    prediction: Ints
    reliability: Floats
    """This is minus infinity for a row that is deferred whatever the threshold."""
    segments: Ints
    readings: tuple[Reading, ...]
    scheme: Scheme = field(default_factory=HoldOut)
    folds: Ints | None = None
    """Where several models judged the rows, this tells which one did."""
    values: Floats | None = None
    """For claims by value, this holds each row's value, or NaN."""

    def __len__(self) -> int:
        return len(self.truth)

    @property
    def correct(self) -> Bools:
        return self.prediction == self.truth

    def take(self, rows: Ints | Bools) -> "Evidence":
        readings = tuple(reading.take(rows) for reading in self.readings)
        arrays = (pair for pair in vars(self).items() if isinstance(pair[1], np.ndarray))
        parts: dict[str, Any] = {name: array[rows] for name, array in arrays}
        return replace(self, readings=readings, **parts)

    def deferring(self, rows: Bools) -> "Evidence":
        return replace(self, reliability=np.where(rows, -np.inf, self.reliability))

    def beyond_limits(self, claims: Iterable[Claim]) -> Bools:
        """Mark the rows that the claims on their segment cannot vouch for by value."""
        marked = np.zeros(len(self), bool)
        for segment, limit in {claim.segment: claim.value_limit for claim in claims}.items():
            if limit and self.values is not None:
                marked |= (self.segments == segment) & ~(self.values <= limit)
        return marked

    def accepted(self, thresholds: Floats) -> Bools:
        """`thresholds` are segments × answers."""
        return self.reliability > thresholds[self.segments, self.prediction]

    def covered(self, claim: Claim) -> Bools:
        return claim.covers(self.prediction, self.segments)

    def counted(self, claim: Claim, accepted: Bools) -> tuple[Bools, Bools]:
        return claim.counted(self.truth, self.prediction, self.segments, accepted)

    def bounded(self, claim: Claim, accepted: Bools, at_best: bool) -> tuple[Bools, Bools]:
        """`counted`, with each unknown outcome as good for the claim as can be, or as bad."""
        assumed = self.prediction if at_best else MISSING
        if claim.missed is not None:
            may_be_missed = accepted & self.covered(claim)
            assumed = np.where(may_be_missed == at_best, MISSING, claim.missed)
        truth = np.where(self.truth == MISSING, assumed, self.truth)
        return claim.counted(truth, self.prediction, self.segments, accepted)

    def value_of(self, rows: Bools) -> float:
        """Sum their values, with the same rounding in any order."""
        assert self.values is not None
        return fsum(np.nan_to_num(self.values[rows]))

    def effect(self, claim: Claim) -> float:
        return self.scheme.effect(claim.accuracy)

    def threshold(self, claims: Sequence[Claim], walk: Walk) -> float:
        """The one that the walk keeps for the first claim's rows. The others must pass too."""
        classes = [claim.missed for claim in claims if claim.missed is not None]
        own = self.take(self.covered(claims[0]) | np.isin(self.truth, classes))
        return walk.threshold(
            lambda t, level: all(own.supports(c, own.reliability > t, level) for c in claims)
        )

    def supports(self, claim: Claim, accepted: Bools, level: float) -> bool:
        """Tell whether the claim passes by every measure and under every reading, with each unknown
        outcome as an error.
        """
        rows, errors = self.bounded(claim, accepted, at_best=False)
        return all(
            self._passes(measure, reading, rows, errors, claim.accuracy, level)
            for measure in claim.measures
            for reading in self.readings
        )

    def refutes(self, claim: Claim, accepted: Bools, level: float) -> bool:
        """Tell whether it has too many errors for a fluke, with each unknown outcome as right.

        Under both readings of twins, that is; a typical group need not show it. Either measure
        may, at its share of the level.
        """
        rows, errors = self.bounded(claim, accepted, at_best=True)
        right = rows & ~errors
        level /= len(claim.measures)
        by_case = [reading for reading in self.readings if reading.is_by_case]
        return any(
            all(self._passes(measure, r, rows, right, 1 - claim.accuracy, level) for r in by_case)
            for measure in claim.measures
        )

    def by_case(self, accepted: Bools) -> Reading:
        """Of the readings that count cases, give the one under which the smallest share is
        accepted.
        """
        by_case = [reading for reading in self.readings if reading.is_by_case]
        return min(by_case, key=lambda r: np.mean(accepted[r.rows]) if r.rows.any() else 0.0)

    def _passes(
        self, claim: Claim, reading: Reading, rows: Bools, hits: Bools, share: float, level: float
    ) -> bool:
        """Tell whether more than this `share` of the rows, as the claim weighs them, is no hit."""
        weights = claim.weights(self.values)
        effect = self.effect(claim) * reading.effect(rows, hits, weights)
        if weights is None:
            total, found = reading.count(rows, hits)
            return bool(passes(total / effect, found / effect, share, level))
        rows = rows & reading.rows
        return weighted.p_value(weights[rows], hits[rows], share, effect) <= level
