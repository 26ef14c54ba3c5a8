"""A walk is planned from cross-validation alone, by its power on simulated hold-outs.

Each start and stride is tried on 300 hold-outs, and of equally good starts the safest is taken.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from demur._core.arrays import Bools, Floats, Ints
from demur._core.kernels import kernel
from demur._core.seeds import stream
from demur._core.serialization import stored
from demur.rejection.certificate import table_to_pass
from demur.rejection.walks import ACCEPT_ALL, Walk

_MOST_BANDS = 160
_FEWEST_BANDS = 20
_ROWS_PER_BAND = 8
_STRIDES = (1, 2, 4, 8, 16)
_DRAWS = 300
_ERRORS_WORTH_THE_TREND = 40
_NEGLIGIBLE_GAIN = 0.005


@dataclass(frozen=True)
class Curve:
    """A curve holds cross-validated rows in bands of falling reliability.

    Tied rows share a band.
    """

    thresholds: Floats
    """For each band, this holds a value between its rows' reliabilities and those of the next
    band."""
    right: Floats
    wrong: Floats
    gain: Floats
    """This is what accepting the band is worth: its rows, unless errors have costs."""
    others: float
    """This counts the rows that no threshold accepts."""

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


@stored("expectation")
@dataclass(frozen=True)
class Expectation:
    share: float = 0.0
    """This is the share of all rows that is accepted, counting 0 where nothing is certified."""
    gain: float = 0.0
    chance: float = 0.0
    """This is the chance of certifying anything."""


class PowerAnalysis:
    """It simulates hold-outs, each drawn from another truth that the curve leaves plausible."""

    def __init__(self, curve: Curve, holdout_rows: int, seed: int) -> None:
        self.curve = curve
        self.holdout_rows = holdout_rows
        self._seed = seed
        random = stream(seed, "rehearsal")  # another name would change every plan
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
        self.shares = in_band.cumsum() / total
        self.gains = curve.gain.cumsum() / total

    def misses(self, missed: Floats, rows: int, of_rows: int) -> Ints:
        """Tell, as bands × draws, how many of a class's `of_rows` hold-out rows are missed.

        Among `rows` cross-validated ones, those with the reliabilities `missed` got another answer.
        """
        above = (missed > self.curve.thresholds[:, None]).sum(axis=1)
        cells = np.diff(above, prepend=0, append=rows) + 1 / (len(above) + 1)
        random = stream(self._seed, "missed")
        return random.multinomial(of_rows, random.dirichlet(cells, _DRAWS))[:, :-1].cumsum(axis=1).T

    def best_walk(
        self, accuracy: float, budget: float, also: Bools | bool = True
    ) -> tuple[Walk, Expectation]:
        """Give the start and stride that gain most. Fine steps reach further, but fail sooner.

        `also` is where the other claims on the same threshold pass.
        """
        if not len(self.shares):
            return Walk.in_order(self.shares, self.gains, budget), Expectation()
        needed = table_to_pass(self.holdout_rows, accuracy, budget)
        passed = self.accepted >= needed.take(self.errors, mode="clip")
        passed = np.ascontiguousarray(passed & also)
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
        walk = Walk.in_order(self.curve.thresholds[steps], self.gains[steps], budget)
        return walk, Expectation(share, gain, chance)

    def _steps(self, start: int, stride: int) -> Ints:
        last = len(self.shares) - 1
        return np.append(np.arange(start, last, stride), last)

    def _margins(self, accuracy: float) -> Floats:
        """For each band, tell how far its errors lie below those allowed, in units of their
        noise."""
        rows = self.accepted.mean(axis=1)
        errors = self.errors.mean(axis=1)
        return (rows * (1 - accuracy) - errors - 1) / np.sqrt(rows + 1)


def _likely_errors(wrong: Floats, rows: Floats) -> Floats:
    """Give the likely errors in each band.

    A walk planned on a few errors would start just before them, wherever chance put them. So while
    they are few, they give way to their trend.
    """
    counted = wrong.cumsum()
    on_trend = _ERRORS_WORTH_THE_TREND / (_ERRORS_WORTH_THE_TREND + counted)
    mixed = on_trend * _trend(wrong, rows).cumsum() + (1 - on_trend) * counted
    doubt = 0.5 / (1 + counted[-1]) * rows / rows.sum()  # a flawless sample proves no method so
    return np.minimum(np.diff(np.maximum.accumulate(mixed), prepend=0) + doubt, rows)


def _trend(wrong: Floats, rows: Floats) -> Floats:
    """Estimate the errors in each band by a logistic regression on the share accepted."""
    inputs = np.column_stack([np.ones(len(rows)), (rows.cumsum() - rows / 2) / rows.sum()])
    weights = np.zeros(2)
    ridge = 0.01
    for _ in range(20):
        rate = expit(inputs @ weights)
        curvature = inputs.T * (rows * rate * (1 - rate)) @ inputs + ridge * np.eye(2)
        weights += np.linalg.solve(curvature, inputs.T @ (wrong - rows * rate) - ridge * weights)
    return rows * expit(inputs @ weights)


@kernel
def _expectations(passed: Bools, gains: Floats, shares: Floats, stride: int) -> Floats:
    """For each band as the start, give the mean gain and share of the band that the walk keeps."""
    bands, draws = passed.shape
    kept = np.full((bands, draws), -1)
    expected = np.zeros((2, bands))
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
