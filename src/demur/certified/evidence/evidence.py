"""Rows judged by a model that never saw them. Claims are tested on these, and on nothing else."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from demur._core.arrays import Bools, Floats, Ints
from demur.certified.certificate import Finding
from demur.certified.claims import Claim
from demur.certified.evidence.sampling import Reading
from demur.rejection.certificate import passes
from demur.tables.parsing.spelling import MISSING

if TYPE_CHECKING:
    from demur.rejection.planning import Walk


@dataclass(frozen=True)
class Evidence:
    truth: Ints
    """MISSING where no outcome is known. Such a row speaks neither for a claim nor against it."""
    prediction: Ints
    reliability: Floats
    """Minus infinity for a row that is deferred whatever the threshold."""
    readings: tuple[Reading, ...]

    def __len__(self) -> int:
        return len(self.truth)

    @property
    def correct(self) -> Bools:
        return self.prediction == self.truth

    def take(self, rows: Bools) -> "Evidence":
        readings = tuple(
            replace(r, rows=r.rows[rows], groups=None if r.groups is None else r.groups[rows])
            for r in self.readings
        )
        return Evidence(self.truth[rows], self.prediction[rows], self.reliability[rows], readings)

    def accepted(self, thresholds: Floats) -> Bools:
        return self.reliability > thresholds[self.prediction]

    def test(self, claim: Claim, walk: "Walk") -> Finding:
        """Walk the thresholds from strict to lax."""
        own = self.take(claim.covers(self.prediction))
        threshold = walk.threshold(lambda t: own.supports(claim, own.reliability > t, walk.budget))
        counted = claim.counted(own.truth, own.prediction, own.reliability > threshold)
        rows, errors = own.by_case(own.reliability > threshold).count(*counted)
        return Finding(claim, threshold if np.isfinite(threshold) else None, rows, errors)

    def supports(self, claim: Claim, accepted: Bools, budget: float) -> bool:
        """Whether the claim passes under every reading, with each unknown outcome as an error."""
        rows, errors = claim.counted(self.truth, self.prediction, accepted)
        counts = (reading.effective(rows, errors) for reading in self.readings)
        return all(passes(*count, claim.accuracy, budget) for count in counts)

    def refutes(self, claim: Claim, accepted: Bools, budget: float) -> bool:
        """Whether it has too many errors for a fluke, with each unknown outcome as right.

        Under both readings of twins, that is; a typical group need not show it.
        """
        rows, errors = claim.counted(self.truth, self.prediction, accepted)
        right = rows & ~(errors & (self.truth != MISSING))
        counts = (r.effective(rows, right) for r in self.readings if r.is_by_case)
        return all(passes(*count, 1 - claim.accuracy, budget) for count in counts)

    def by_case(self, accepted: Bools) -> Reading:
        """Of the readings that count cases, the one under which the smallest share is accepted."""
        by_case = [reading for reading in self.readings if reading.is_by_case]
        return min(by_case, key=lambda r: np.mean(accepted[r.rows]) if r.rows.any() else 0.0)
