"""Planning a walk from cross-validation alone, by rehearsing it on simulated hold-outs."""

from dataclasses import dataclass

import numpy as np

from demur.arrays import Bools, Floats, Ints
from demur.compute import kernel
from demur.rejection.certificate import rows_to_pass
from demur.seeds import stream

ACCEPT_ALL = -1.0  # below every reliability
_STEPS = 160
_STRIDES = (1, 2, 4, 8, 16)
_DRAWS = 300
# Doubt worth half an error, spread over the curve: a flawless sample does not prove a method so.
_PRIOR_ERRORS = 0.5


@dataclass(frozen=True)
class Curve:
    """Cross-validated rows in bands of falling reliability. Tied rows share a band."""

    thresholds: Floats
    """Per band: a value between its rows' reliabilities and those of the next band."""
    right: Floats
    wrong: Floats
    others: float
    """The weight of the rows that no threshold accepts."""

    @classmethod
    def of(cls, reliability: Floats, correct: Bools, weights: Floats, eligible: Bools) -> "Curve":
        values, level = np.unique(-reliability[eligible], return_inverse=True)
        reached = np.cumsum(np.bincount(level, weights[eligible]))
        marks = np.linspace(0, reached.max(initial=0), _STEPS + 1)[1:]
        last = np.unique(np.searchsorted(reached, marks))[: len(values)]
        gaps = np.append(-(values[:-1] + values[1:]) / 2, ACCEPT_ALL)
        band = np.searchsorted(last, level)
        right, wrong = (
            np.bincount(band, (weights * which)[eligible], len(last))
            for which in (correct, ~correct)
        )
        return cls(gaps[last], right, wrong, float(weights[~eligible].sum()))


@dataclass(frozen=True)
class Walk:
    """Thresholds from strict to lax, and what is expected of them."""

    thresholds: Floats
    budget: float
    share: float
    """The expected share of all rows accepted, counting 0 where nothing is certified."""
    chance: float
    """Of certifying anything."""

    @classmethod
    def none(cls) -> "Walk":
        return cls(np.empty(0), 0.0, 0.0, 0.0)


class Rehearsal:
    """Hold-outs of a given size, each drawn from another truth that the curve leaves plausible."""

    def __init__(self, curve: Curve, holdout_rows: int, seed: int) -> None:
        self.curve, self.holdout_rows = curve, holdout_rows
        random = stream(seed, "rehearsal")
        in_band = curve.right + curve.wrong
        doubt = _PRIOR_ERRORS * in_band / max(in_band.sum(), 1)
        cells = np.concatenate([curve.right, curve.wrong + doubt, [curve.others]])
        truths = random.gamma(cells, size=(_DRAWS, len(cells)))
        truths /= truths.sum(axis=1, keepdims=True)
        drawn = random.multinomial(holdout_rows, truths)
        bands = len(in_band)
        self.errors = drawn[:, bands:-1].cumsum(axis=1).T
        self.accepted = drawn[:, :bands].cumsum(axis=1).T + self.errors
        self.shares = in_band.cumsum() / (in_band.sum() + curve.others)

    def best_walk(self, accuracy: float, budget: float) -> Walk:
        """The start and stride that accept most. Fine steps reach further, but fail sooner."""
        if not len(self.shares):
            return Walk.none()
        needed = rows_to_pass(self.holdout_rows, accuracy, budget)
        passed = np.ascontiguousarray(self.accepted >= needed.take(self.errors, mode="clip"))
        expected = np.array([_expected_shares(passed, self.shares, step) for step in _STRIDES])
        stride, start = np.unravel_index(expected.argmax(), expected.shape)
        if not expected.any():
            start = self._most_promising(accuracy)
        steps = self._steps(int(start), _STRIDES[stride])
        share, chance = float(expected[stride, start]), float(passed[start].mean())
        return Walk(self.curve.thresholds[steps], budget, share, chance)

    def _steps(self, start: int, stride: int) -> Ints:
        last = len(self.shares) - 1
        return np.append(np.arange(start, last, stride), last)

    def _most_promising(self, accuracy: float) -> np.intp:
        """Where no rehearsal passes: the band at which the hold-out could most easily surprise."""
        rows, errors = self.accepted.mean(axis=1), self.errors.mean(axis=1)
        return np.argmax((rows * (1 - accuracy) - errors - 1) / np.sqrt(rows + 1))


@kernel
def _expected_shares(passed: Bools, shares: Floats, stride: int) -> Floats:
    """For each band as the start, the mean over the draws of the share at which the walk ends."""
    bands, draws = passed.shape
    ends_at, expected = np.zeros((bands, draws)), np.zeros(bands)
    for band in range(bands - 1, -1, -1):
        following = min(band + stride, bands - 1)
        for draw in range(draws):
            if passed[band, draw]:
                ends_at[band, draw] = max(shares[band], ends_at[following, draw])
                expected[band] += ends_at[band, draw]
    return expected / draws
