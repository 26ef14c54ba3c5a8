"""Naive Bayes learns these likelihoods."""

from dataclasses import dataclass

import numpy as np

from demur._core.arrays import Floats, Ints, shares_of
from demur._core.kernels import kernel
from demur._core.serialization import stored
from demur.tables.encoding.dense import column_medians
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels

FARTHEST = 1e100  # in standard deviations, so that squares stay finite
NARROWEST = 1e-100  # of a column's largest magnitude, so that no deviation is 0


@stored("naive-bayes", priors="k")
@dataclass(frozen=True)
class NaiveBayes:
    """This holds the classes' shares of the rows, and the columns' likelihoods."""

    priors: Floats
    frequencies: "Frequencies"
    normals: "Normals"

    def __post_init__(self) -> None:
        if {self.frequencies.log_shares.shape[1], self.normals.means.shape[1]} != {
            len(self.priors)
        }:
            raise ValueError("The likelihoods are not those of these classes.")

    def probabilities(self, data: Encoded) -> Floats:
        scores = np.tile(np.where(self.priors > 0, 0.0, -np.inf), (len(data), 1))
        values = np.ascontiguousarray(data.values)
        self.frequencies.add_logs(values, scores)
        self.normals.add_logs(values, scores)
        joint = self.priors * np.exp(scores - scores.max(axis=1, keepdims=True))
        return shares_of(joint, axis=1)


@stored("naive-bayes-frequencies", columns="c", starts="s", log_shares="vk")
@dataclass(frozen=True)
class Frequencies:
    """These tell how often each class has each category."""

    columns: Ints
    starts: Ints
    """This tells where each column's categories start in `log_shares`, and where the last one's
    end."""
    log_shares: Floats
    """This is categories × classes, with 0 for a category that no training row has."""

    def __post_init__(self) -> None:
        if len(self.starts) != len(self.columns) + 1 or self.starts.max() != len(self.log_shares):
            raise ValueError("The frequencies are not those of these columns.")

    @classmethod
    def fit(cls, data: Encoded, labels: Labels, alpha: float) -> "Frequencies":
        columns = np.flatnonzero(data.categorical)
        levels = data.levels[columns]
        codes = data.values[:, columns]
        starts = np.append(0, levels.cumsum())
        n_classes = labels.n_classes
        cells = ((codes + starts[:-1]) * n_classes + labels.y[:, None])[codes >= 0]
        counts = np.bincount(cells.astype(np.int64), minlength=starts[-1] * n_classes)
        counts = counts.reshape(-1, n_classes)
        seen = counts.sum(axis=1) > 0
        smoothed = (counts + alpha) * seen[:, None]
        totals = np.add.reduceat(smoothed, starts[:-1]).repeat(levels, axis=0)
        log_shares = np.zeros(counts.shape)
        log_shares[seen] = np.log(smoothed[seen]) - np.log(totals[seen])
        return cls(columns, starts, log_shares)

    def add_logs(self, values: Floats, scores: Floats) -> None:
        _add_frequencies(values, self.columns, self.starts, self.log_shares, scores)


@stored("naive-bayes-normals", columns="c", units="c", means="ck", deviations="ck")
@dataclass(frozen=True)
class Normals:
    """Each class has a normal density over each number that varies, in multiples of its unit."""

    columns: Ints
    units: Floats
    means: Floats
    """This holds columns × classes, as `deviations` is."""
    deviations: Floats

    @classmethod
    def fit(cls, data: Encoded, labels: Labels) -> "Normals":
        """A class with too few values for a mean or a variance takes the whole column's."""
        numbers = np.flatnonzero(~data.categorical)
        x = data.values.T[numbers]
        least = np.fmin.reduce(x, axis=1)
        most = np.fmax.reduce(x, axis=1)
        varies = least < most
        units = np.maximum(-least, most)[varies]
        x = x[varies] / units[:, None]
        counts, means, variances = _moments(x, labels.y, labels.n_classes)
        _, whole_means, whole_variances = _moments(x, np.zeros_like(labels.y), 1)
        deviations = np.sqrt(np.where(counts > 1, variances, whole_variances))
        return cls(
            numbers[varies],
            units,
            np.where(counts > 0, means, whole_means),
            np.maximum(deviations, _rounding_deviations(x)[:, None]),
        )

    def add_logs(self, values: Floats, scores: Floats) -> None:
        densities = self.units, self.means, self.deviations, np.log(self.deviations)
        _add_normals(values, self.columns, *densities, scores)


def _moments(x: Floats, y: Ints, n_classes: int) -> tuple[Ints, Floats, Floats]:
    """For each line of `x` and class, give the count, mean and variance of the known values."""
    known = ~np.isnan(x)
    cells = (np.arange(len(x))[:, None] * n_classes + y)[known]
    values = x[known]
    counts = np.bincount(cells, minlength=len(x) * n_classes)
    means = np.bincount(cells, values, len(counts)) / np.maximum(counts, 1)
    variances = np.bincount(cells, (values - means[cells]) ** 2, len(counts)) / np.maximum(
        counts, 1
    )
    shape = len(x), n_classes
    return counts.reshape(shape), means.reshape(shape), variances.reshape(shape)


def _rounding_deviations(x: Floats) -> Floats:
    """For each line, give the spread that rounding to its typical step hides.

    No class is narrower.
    """
    steps = np.diff(np.sort(x))
    steps[steps == 0] = np.nan
    return np.maximum(column_medians(steps.T) / 12**0.5, NARROWEST)


@kernel(boundscheck=True)  # the arrays may come from a damaged file
def _add_frequencies(
    values: Floats, columns: Ints, starts: Ints, log_shares: Floats, scores: Floats
) -> None:
    for row in range(len(values)):
        for j, column in enumerate(columns):
            category = starts[j] + values[row, column]
            if starts[j] <= category < starts[j + 1]:
                for k in range(scores.shape[1]):
                    scores[row, k] += log_shares[int(category), k]


@kernel(boundscheck=True)
def _add_normals(
    values: Floats,
    columns: Ints,
    units: Floats,
    means: Floats,
    deviations: Floats,
    log_deviations: Floats,
    scores: Floats,
) -> None:
    for row in range(len(values)):
        for j, column in enumerate(columns):
            if np.isfinite(values[row, column]):
                x = values[row, column] / units[j]
                for k in range(scores.shape[1]):
                    z = min(abs(x - means[j, k]) / deviations[j, k], FARTHEST)
                    scores[row, k] -= 0.5 * z * z + log_deviations[j, k]
