"""Simulated hold-outs get weights, so that a walk is planned to pass by value too."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from demur._core.arrays import Bools, Floats, Ints
from demur._core.seeds import stream
from demur.rejection.weighted import moments, standard_score

_ROWS_OF_A_GUESS = 2  # so that a band without errors has some weight for them
_LEAST_VARIANCE = 1e-9


@dataclass(frozen=True)
class WeightedRows:
    """These are cross-validated rows, each of which counts at the thresholds below it."""

    reliability: Floats
    weights: Floats

    def above(self, thresholds: Floats) -> tuple[Ints, Floats]:
        """Give the rows above each threshold, and their summed `moments`."""
        order = np.argsort(-self.reliability)
        counts = np.searchsorted(-self.reliability[order], -thresholds)
        return counts, moments(np.append(0, self.weights[order])).cumsum(axis=1)[:, counts]


@dataclass(frozen=True)
class WeightedDraws:
    """These are the summed `moments` of each simulated hold-out, as 2 × bands × draws."""

    right: Floats
    wrong: Floats

    @classmethod
    def of(
        cls,
        counted: tuple[Ints, Floats],
        erring: tuple[Ints, Floats],
        rows: Ints | int,
        errors: Ints,
        scale: float,
        seed: int,
    ) -> "WeightedDraws":
        """A claim's cross-validated rows and errors are `counted` and `erring`, for each band. The
        hold-outs, which are `scale` times as large, have so many `rows` and `errors`.
        """
        (n_rows, all_sums), (n_errors, wrong_sums) = counted, erring
        guess = _ROWS_OF_A_GUESS * all_sums / n_rows.clip(1)
        of_an_error = (wrong_sums + guess) / (n_errors + _ROWS_OF_A_GUESS)
        of_another = (all_sums - wrong_sums).clip(0) / (n_rows - n_errors).clip(1)
        mean, square = of_an_error[:, -1:] + _LEAST_VARIANCE
        # The hold-out's errors weigh more or less by luck, and so did the cross-validated ones.
        variance = ((square / mean**2 - 1) * (1 + scale)).clip(_LEAST_VARIANCE)
        added = np.diff(errors, axis=0, prepend=0)
        by_luck = stream(seed, "weights").gamma(added / variance, variance).cumsum(axis=0)
        return cls(of_another[..., None] * (rows - errors), of_an_error[..., None] * by_luck)

    def passing(self, accuracy: float, budget: float) -> Bools:
        return standard_score(self.right, self.wrong, accuracy) >= -ndtri(budget)
