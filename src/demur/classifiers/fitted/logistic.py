"""These classes hold a fitted logistic regression and its inputs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from demur._core.arrays import Floats, Ints, softmax
from demur._core.serialization import stored
from demur.tables.encoding.dense import column_medians
from demur.tables.encoding.encoded import Encoded

_LARGEST = 1e140  # so that sums of squares stay finite
_LEAST_PROBABILITY = 1e-12
_KNOTS = np.linspace(0, 1, 33)


@stored("linear-inputs", numbers="n", centres="n", spreads="n", quantiles="nq", categories="c")
@dataclass(frozen=True)
class LinearInputs:
    """A number gives a standard score, a rank and a flag for gaps; a category, an indicator."""

    numbers: Ints
    centres: Floats
    spreads: Floats
    quantiles: Floats
    categories: Ints
    slots: tuple[Ints, ...]
    """Each category column has an indicator for (unseen, levels…, missing), or 0 for none."""

    def __post_init__(self) -> None:
        if any(slots.min() < 0 for slots in self.slots):  # SciPy's product checks no bounds
            raise ValueError("An indicator is not among the columns.")

    @classmethod
    def fit(cls, data: Encoded, most_levels: int, left_out: Ints) -> "LinearInputs":
        numbers = np.setdiff1d(np.flatnonzero(~data.categorical), left_out)
        categories = np.flatnonzero(data.categorical)
        values = data.values[:, numbers].clip(-_LARGEST, _LARGEST)
        centres = column_medians(values)
        values = np.where(np.isnan(values), centres, values)
        spreads = np.where(data.prescaled[numbers], 1, values.std(axis=0))
        slots = []
        for column in categories:
            counts = np.bincount(data.slots(column), minlength=data.levels[column] + 2)
            kept = np.argsort(-counts, kind="stable")[: min(most_levels, np.count_nonzero(counts))]
            slots.append(np.zeros(len(counts), np.int64))
            slots[-1][kept] = np.arange(len(kept)) + 1
        quantiles = np.quantile(values, _KNOTS, axis=0).T
        return cls(
            numbers, centres, np.where(spreads, spreads, 1), quantiles, categories, tuple(slots)
        )

    def transform(self, data: Encoded) -> csr_array:
        values = data.values[:, self.numbers].clip(-_LARGEST, _LARGEST)
        gaps = np.isnan(values)
        values = np.where(gaps, self.centres, values)
        ranks = [np.interp(v, *knots) for v, knots in zip(values.T, self._knots, strict=True)]
        ranks = 2 * np.reshape(ranks, values.T.shape).T - 1
        scores = ((values - self.centres) / self.spreads).clip(-5, 5)
        indicators, places, firsts = self._indicators
        found = indicators[data.slots(self.categories) + places]
        entries = np.empty((len(data), (first := 3 * len(self.numbers)) + len(self.slots)))
        np.concatenate([scores, ranks, gaps, found > 0], axis=1, out=entries)
        columns = np.empty(entries.shape, np.int32)
        columns[:, :first] = np.arange(first)
        columns[:, first:] = firsts[:-1] + found
        starts = np.arange(len(data) + 1, dtype=np.int32) * entries.shape[1]
        matrix = csr_array((entries.ravel(), columns.ravel(), starts), (len(data), firsts[-1]))
        matrix.eliminate_zeros()
        return matrix

    @cached_property
    def _indicators(self) -> tuple[Ints, Ints, Ints]:
        """Give all `slots` end to end, where each category's start, and where its indicators do."""
        places = np.cumsum([0, *map(len, self.slots)])[:-1]
        firsts = np.cumsum([3 * len(self.numbers), *(slots.max() + 1 for slots in self.slots)])
        return np.concatenate([np.arange(0), *self.slots]), places, firsts

    @cached_property
    def _knots(self) -> list[tuple[Floats, Floats]]:
        """For each number, give values, and about the share of training values below each."""
        distinct = (np.unique(each, return_inverse=True) for each in self.quantiles)
        return [(knots, np.bincount(at, _KNOTS) / np.bincount(at)) for knots, at in distinct]


@stored("logistic", weights="ck", intercepts="k", answers="tk", trust="t")
@dataclass(frozen=True)
class Logistic:
    inputs: LinearInputs
    weights: Floats
    intercepts: Floats
    """A class without training rows has minus infinity."""
    answers: Ints | None = None
    """For each free text, this holds the columns of its class probabilities."""
    trust: Floats | None = None
    """For each free text, this holds the one weight with which each of their logarithms adds to its
    own class."""
    penalty: float | None = None

    @property
    def chosen(self) -> dict[str, float]:
        return {"penalty": self.penalty} if self.penalty else {}

    def probabilities(self, data: Encoded) -> Floats:
        scores = self.inputs.transform(data) @ self.weights + self.intercepts
        if self.answers is not None and self.trust is not None:
            for trust, logs in zip(self.trust, text_logarithms(data, self.answers), strict=True):
                scores += trust * logs
        return softmax(scores, axis=1)


def text_logarithms(data: Encoded, answers: Ints) -> Floats:
    """Give texts × rows × classes."""
    return np.log(data.values[:, answers].clip(_LEAST_PROBABILITY)).transpose(1, 0, 2)
