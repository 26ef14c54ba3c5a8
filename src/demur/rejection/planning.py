"""Planning a walk from cross-validation alone, by rehearsing it on simulated hold-outs."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
from scipy.special import expit

from demur._core.arrays import Bools, Floats, Ints
from demur._core.kernels import kernel
from demur._core.seeds import stream
from demur.rejection.certificate import rows_to_pass

ACCEPT_ALL = -1.0  # below every reliability
_MOST_BANDS, _FEWEST_BANDS, _ROWS_PER_BAND = 160, 20, 8
_STRIDES = (1, 2, 4, 8, 16)
_DRAWS = 300
_ERRORS_WORTH_THE_TREND = 40
_NEGLIGIBLE_GAIN = 0.005


@dataclass(frozen=True)
class Curve:
    """Cross-validated rows in bands of falling reliability. Tied rows share a band."""

    thresholds: Floats
    """Per band: a value between its rows' reliabilities and those of the next band."""
    right: Floats
    wrong: Floats
    gain: Floats
    """What accepting the band is worth: its rows, unless errors have costs."""
    others: float
    """The rows that no threshold accepts."""

    @classmethod
    def of(
        cls,
        reliability: Floats,
        correct: Bools,
        counted: Bools,
        eligible: Bools,
        gains: Floats | None = None,
    ) -> "Curve":
        eligible = eligible & counted
        values, level = np.unique(-reliability[eligible], return_inverse=True)
        reached = np.cumsum(np.bincount(level))
        bands = np.clip(eligible.sum() // _ROWS_PER_BAND, _FEWEST_BANDS, _MOST_BANDS)
        marks = np.linspace(0, reached.max(initial=0), bands + 1)[1:]
        last = np.unique(np.searchsorted(reached, marks))[: len(values)]
        gaps = np.append(-(values[:-1] + values[1:]) / 2, ACCEPT_ALL)
        band = np.searchsorted(last, level)
        right, wrong, gain = (
            np.bincount(band, per_row[eligible], len(last)).astype(np.float64)
            for per_row in (correct, ~correct, counted if gains is None else gains)
        )
        return cls(gaps[last], right, wrong, gain, float((counted & ~eligible).sum()))


@dataclass(frozen=True)
class Walk:
    """Thresholds from strict to lax, and what is expected of them."""

    thresholds: Floats
    gains: Floats
    """Per threshold, the cross-validated gain per row. Of those that pass, the largest is kept."""
    budget: float
    share: float
    """The expected share of all rows accepted, counting 0 where nothing is certified."""
    gain: float
    chance: float
    """Of certifying anything."""

    @classmethod
    def none(cls) -> "Walk":
        return cls(np.empty(0), np.empty(0), 0.0, 0.0, 0.0, 0.0)

    def threshold(self, passes: Callable[[float], bool]) -> float:
        """Of those that pass before the first that fails, the best; infinity if none does.

        The order is fixed beforehand, so the tests need no correction for their number.
        """
        passed = len(list(takewhile(passes, self.thresholds)))
        return float(self.thresholds[self.gains[:passed].argmax()]) if passed else np.inf


class Rehearsal:
    """Hold-outs of a given size, each drawn from another truth that the curve leaves plausible."""

    def __init__(self, curve: Curve, holdout_rows: int, seed: int) -> None:
        self.curve, self.holdout_rows = curve, holdout_rows
        random = stream(seed, "rehearsal")
        in_band = curve.right + curve.wrong
        wrong = _likely_errors(curve.wrong, in_band) if len(in_band) else in_band
        others = curve.others if len(in_band) else 1
        cells = np.concatenate([in_band - wrong, wrong, [others]])
        truths = random.gamma(cells, size=(_DRAWS, len(cells)))
        truths /= truths.sum(axis=1, keepdims=True)
        drawn = random.multinomial(holdout_rows, truths)
        bands = len(in_band)
        self.errors = drawn[:, bands:-1].cumsum(axis=1).T
        self.accepted = drawn[:, :bands].cumsum(axis=1).T + self.errors
        total = in_band.sum() + others
        self.shares, self.gains = in_band.cumsum() / total, curve.gain.cumsum() / total

    def best_walk(self, accuracy: float, budget: float) -> Walk:
        """The start and stride that gain most. Fine steps reach further, but fail sooner."""
        if not len(self.shares):
            return Walk.none()
        needed = rows_to_pass(self.holdout_rows, accuracy, budget)
        passed = np.ascontiguousarray(self.accepted >= needed.take(self.errors, mode="clip"))
        expected = np.array(
            [_expectations(passed, self.gains, self.shares, step) for step in _STRIDES]
        )
        gains = np.where(passed.any(axis=1), expected[:, 0], -np.inf)
        # Of starts that gain alike, the safest: the final model's scores will be a little other
        # than those of the cross-validated ones, most of all at the extremes.
        is_good = gains.max(axis=0) >= gains.max() - _NEGLIGIBLE_GAIN
        start = np.where(is_good, self._margins(accuracy), -np.inf).argmax()
        stride = gains[:, start].argmax()
        steps = self._steps(int(start), _STRIDES[stride])
        gain, share = expected[stride, :, start].tolist()
        chance = float(passed[start].mean())
        return Walk(self.curve.thresholds[steps], self.gains[steps], budget, share, gain, chance)

    def _steps(self, start: int, stride: int) -> Ints:
        last = len(self.shares) - 1
        return np.append(np.arange(start, last, stride), last)

    def _margins(self, accuracy: float) -> Floats:
        """Per band: how far its errors lie below those allowed, in units of their noise."""
        rows, errors = self.accepted.mean(axis=1), self.errors.mean(axis=1)
        return (rows * (1 - accuracy) - errors - 1) / np.sqrt(rows + 1)


def _likely_errors(wrong: Floats, rows: Floats) -> Floats:
    """Per band. A walk planned on a few errors would start just before them, wherever chance put
    them. So while they are few, they give way to their trend.
    """
    counted = wrong.cumsum()
    on_trend = _ERRORS_WORTH_THE_TREND / (_ERRORS_WORTH_THE_TREND + counted)
    mixed = on_trend * _trend(wrong, rows).cumsum() + (1 - on_trend) * counted
    doubt = 0.5 / (1 + counted[-1]) * rows / rows.sum()  # a flawless sample proves no method so
    return np.minimum(np.diff(np.maximum.accumulate(mixed), prepend=0) + doubt, rows)


def _trend(wrong: Floats, rows: Floats) -> Floats:
    """Errors per band, by a logistic regression on the share accepted."""
    inputs = np.column_stack([np.ones(len(rows)), (rows.cumsum() - rows / 2) / rows.sum()])
    weights, ridge = np.zeros(2), 0.01
    for _ in range(20):
        rate = expit(inputs @ weights)
        curvature = inputs.T * (rows * rate * (1 - rate)) @ inputs + ridge * np.eye(2)
        weights += np.linalg.solve(curvature, inputs.T @ (wrong - rows * rate) - ridge * weights)
    return rows * expit(inputs @ weights)


@kernel
def _expectations(passed: Bools, gains: Floats, shares: Floats, stride: int) -> Floats:
    """For each band as the start, the mean gain and share of the band that the walk keeps."""
    bands, draws = passed.shape
    kept, expected = np.full((bands, draws), -1), np.zeros((2, bands))
    for band in range(bands - 1, -1, -1):
        following = min(band + stride, bands - 1)
        for draw in range(draws):
            if passed[band, draw]:
                further = kept[following, draw]
                best = further if further >= 0 and gains[further] > gains[band] else band
                kept[band, draw] = best
                expected[0, band] += gains[best] / draws
                expected[1, band] += shares[best] / draws
    return expected
