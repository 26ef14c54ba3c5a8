"""A claim by value needs a limit on the values, and dearer cases go to a person.

One error at the limit must be allowed for, so a high limit leaves few errors to spend on the rest.
"""

from dataclasses import dataclass, field
from math import ceil, floor, log10

import numpy as np
from scipy.special import ndtr, ndtri

from demur._core.arrays import Bools, Floats
from demur.evidence.claims import Claim
from demur.evidence.evidence import Evidence
from demur.race.targets import Targets
from demur.rejection.weighted import moments, standard_score
from demur.tables.privacy import FEWEST_ROWS

_QUANTILES = (0.2, 0.35, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.93, 0.95, 0.97, 0.98, 0.99, 0.995, 0.999)
_BANDS = 40
_GUESSED_SHARE = 0.8  # at which unseen errors are taken to reach the allowed rate
_GUESSED_MISSES = 1 / 3  # of those that a cap allows


@dataclass(frozen=True)
class _Sums:
    """These sum over a claim's rows, as limits × bands of falling reliability."""

    rows: Floats
    """The first axis has the count, the weights and their squares."""
    wrong: Floats
    worth: Floats
    """This adds the share of all gains to the share of all value."""


@dataclass(frozen=True)
class LimitChoice:
    """This finds the limit under which most can be accepted, by count and by value alike."""

    evidence: Evidence
    values: Floats
    gains: Floats
    scale: float | None
    """This is the hold-out's rows for each of these. It is None where these rows are the evidence
    too: then their classes are not looked at, and a guess takes the place of their errors."""
    _limits: dict[int, Floats] = field(default_factory=dict)
    _sums: dict[object, _Sums] = field(default_factory=dict)

    def best(self, targets: Targets, budget: float) -> tuple[float, ...]:
        """Give a limit for each segment."""
        claims = targets.accuracy_claims()
        budget /= len(claims)
        limits = [self._candidates(segment) for segment in range(targets.n_segments)]
        expected = [np.zeros(len(own)) for own in limits]
        for claim in claims:
            worth = self._expected_worth(claim, budget)
            for cap in targets.caps_on(claim, claims):
                worth *= self._chance_of(cap, budget)
            expected[claim.segment] += worth
        return tuple(float(own[n.argmax()]) for own, n in zip(limits, expected, strict=True))

    def _expected_worth(self, claim: Claim, budget: float) -> Floats:
        key = claim.answers, claim.segment
        if key not in self._sums:
            self._sums[key] = self._summed(claim)
        sums = self._sums[key]
        wrong = sums.wrong
        if self.scale is None:
            places = (np.arange(_BANDS) + 0.5) / _BANDS
            wrong = sums.rows * np.minimum(2 * (1 - claim.accuracy) * places / _GUESSED_SHARE, 1)
        right, wrong = (part.cumsum(axis=2) for part in (sums.rows - wrong, wrong))
        by_count = self._chance(right[[0, 0]], wrong[[0, 0]], claim, budget)
        chance = np.minimum(by_count, self._chance(right[1:], wrong[1:], claim, budget))
        to_reach = np.maximum.accumulate(chance[:, ::-1], axis=1)[:, ::-1]
        return (sums.worth * to_reach).sum(axis=1)

    def _chance_of(self, cap: Claim, budget: float) -> Floats:
        evidence = self.evidence
        classes = evidence.prediction if self.scale is None else evidence.truth
        values = self.values[self._counted(cap.segment) & (classes == cap.missed)]
        limits = self._candidates(cap.segment)[:, None]
        sums = moments(np.minimum(values / limits, 1)).sum(axis=2)
        missed = _GUESSED_MISSES * (1 - cap.accuracy) * sums
        return self._chance(sums - missed, missed, cap, budget)

    def _chance(self, right: Floats, wrong: Floats, claim: Claim, budget: float) -> Floats:
        scale = self.scale or 1 / self.evidence.effect(claim)
        score = standard_score(scale * right.clip(0), scale * wrong, claim.accuracy)
        return ndtr((score + ndtri(budget)) / np.sqrt(1 + scale))

    def _summed(self, claim: Claim) -> _Sums:
        evidence = self.evidence
        limits = self._candidates(claim.segment)
        counted = self._counted(claim.segment)
        rows = counted & evidence.covered(claim) & (evidence.reliability > -np.inf)
        values = self.values[rows]
        scores = -evidence.reliability[rows]
        bands = np.searchsorted(np.sort(scores), scores) * _BANDS // max(len(scores), 1)
        cells = np.searchsorted(limits, values) * _BANDS + bands

        def summed(per_row: Floats) -> Floats:
            sums = np.bincount(cells, per_row, (len(limits) + 1) * _BANDS)
            return sums.reshape(-1, _BANDS).cumsum(axis=0)[:-1]

        def powers(which: Bools | bool) -> Floats:
            return np.stack([summed(which * values**n) / limits[:, None] ** n for n in range(3)])

        gains = np.ones(len(values)) if self.scale is None else self.gains[rows]
        worth = gains / max(counted.sum(), 1) + values / (self.values[counted].sum() or 1)
        return _Sums(powers(True), powers(~evidence.correct[rows]), summed(worth))

    def _counted(self, segment: int) -> Bools:
        evidence = self.evidence
        return evidence.readings[-1].rows & (evidence.segments == segment) & (self.values >= 0)

    def _candidates(self, segment: int) -> Floats:
        if segment not in self._limits:
            values = self.values[(self.evidence.segments == segment) & (self.values > 0)]
            values = values if len(values) else np.ones(1)
            marks = np.quantile(values, [*_QUANTILES, 1], method="higher")
            self._limits[segment] = np.unique([_rounded(mark, values) for mark in marks])
        return self._limits[segment]


def _rounded(mark: float, values: Floats) -> float:
    """Round up to two digits, unless it is a value that recurs, such as a price."""
    if (values == mark).sum() >= FEWEST_ROWS:
        return mark
    exponent = floor(log10(mark)) - 1
    return float(f"{ceil(round(mark / 10.0**exponent, 9))}e{exponent}")
