"""Tree ensembles get numbers, which stay few where a column has thousands of categories."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise, starmap

import numpy as np

from demur._core.arrays import Floats, Ints
from demur._core.serialization import stored
from demur.tables.encoding.dense import Dense
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels, assign_folds

_MOST_INDICATORS = 12
_MOST_RATED_CLASSES = 8
_PRIOR_ROWS = 10.0
_FOLDS = 5
_UNLIKELY = 0.1  # of an even share
_LARGEST = 1e30  # well within single precision
_MOST_CUTS = 1024  # several to each bin of a tree
_PROBED_ROWS = 2000


@stored("tree-inputs", rated="r")
@dataclass(frozen=True)
class TreeInputs:
    """This gives indicators of the frequent levels, and for many-valued columns also each level's
    class rates.
    """

    dense: Dense
    rated: Ints
    rates: tuple[Floats, ...]
    """Per rated column, this holds (unseen, levels…, missing) × (frequency, class rates…)."""
    cuts: tuple[tuple[int, Floats], ...] = ()
    """These are the columns that single precision would blur, such as 1e8 ± 3, and the values that
    part their ranks. The trees get the ranks.
    """

    @classmethod
    def fit(cls, data: Encoded, labels: Labels, seed: int) -> tuple["TreeInputs", Floats]:
        """Also give the training rows' numbers, whose rates come from the other rows' classes."""
        rated = np.flatnonzero(data.levels > _MOST_INDICATORS)
        shown = np.argsort(-labels.counts, kind="stable")[
            : min(labels.n_classes - 1 or 1, _MOST_RATED_CLASSES)
        ]
        folds = assign_folds(Labels(labels.y, labels.n_classes, labels.groups), _FOLDS, seed)
        is_class = (labels.y[:, None] == shown).astype(np.float64)
        cuts = tuple((column, _cuts(data.values[:, column])) for column in _blurred(data))
        dense = Dense.fit(_ranked(_without_unlikely_answers(data), cuts), _MOST_INDICATORS)
        slots = [(data.slots(column), data.levels[column] + 2) for column in rated]
        inputs = cls(dense, rated, tuple(_rates(own, size, is_class) for own, size in slots), cuts)
        numbers = inputs.transform(data)
        for fold in np.unique(folds) if slots else ():
            held = folds == fold
            others = is_class[~held]
            for (own, size), columns in zip(slots, inputs._places, strict=True):
                numbers[held, columns] = _rates(own[~held], size, others)[own[held]]
        return inputs, numbers

    def transform(self, data: Encoded) -> np.ndarray:
        """The numbers are in single precision, as those that the trees were grown on."""
        data = _ranked(_without_unlikely_answers(data), self.cuts)
        dense = len(self.dense.columns)
        width = self._places[-1].stop if self.rates else dense
        numbers = np.empty((len(data), width), np.float32, order="F")
        self.dense.fill(numbers[:, :dense], data, _LARGEST)
        for column, rates, columns in zip(self.rated, self.rates, self._places, strict=True):
            numbers[:, columns] = rates.take(data.slots(column), axis=0)
        return numbers

    @cached_property
    def _places(self) -> list[slice]:
        """Give, per rated column, the columns of its rates."""
        widths = (rates.shape[1] for rates in self.rates)
        return list(starmap(slice, pairwise(accumulate(widths, initial=len(self.dense.columns)))))


def _without_unlikely_answers(data: Encoded) -> Encoded:
    """Among many classes, splits on a text's tiny probabilities take most of a tree's time."""
    for columns in data.answers:
        if len(columns) > _MOST_INDICATORS:
            values = data.values.copy()
            values[:, columns] *= values[:, columns] >= _UNLIKELY / len(columns)
            data = replace(data, values=values)
    return data


def _blurred(data: Encoded) -> list[int]:
    """Give the columns in which single precision merges more than a tenth of the
    different values.
    """
    blurred = []
    for column in np.flatnonzero(~data.categorical & ~data.prescaled).tolist():
        exact = _distinct(data.values[:: len(data) // _PROBED_ROWS + 1, column])
        rounded = exact.clip(-_LARGEST, _LARGEST).astype(np.float32)
        if np.count_nonzero(rounded[1:] == rounded[:-1]) > len(exact) / 10:
            blurred.append(column)
    return blurred


def _distinct(values: Floats) -> Floats:
    """Give the known values in order. Twins that arithmetic leaves, as 0.1 + 0.2 and 0.3,
    are one.
    """
    known = np.unique(values[~np.isnan(values)])
    return known[np.diff(known / 2, prepend=-np.inf) > np.abs(known) * np.finfo(float).eps]


def _cuts(values: Floats) -> Floats:
    """Cut halfway between neighbouring values, and evenly over the rows where those are many."""
    distinct = _distinct(values)
    cuts = distinct[:-1] / 2 + distinct[1:] / 2
    if len(cuts) <= _MOST_CUTS:
        return cuts
    quantiles = np.nanquantile(values, np.linspace(0, 1, _MOST_CUTS // 2), method="lower")
    above = np.searchsorted(cuts, quantiles)
    return cuts[np.unique(np.append(above - 1, above).clip(0, len(cuts) - 1))]


def _ranked(data: Encoded, cuts: tuple[tuple[int, Floats], ...]) -> Encoded:
    if not cuts:
        return data
    values = data.values.copy()
    for column, own in cuts:
        known = ~np.isnan(values[:, column])
        values[known, column] = np.searchsorted(own, values[known, column])
    return replace(data, values=values)


def _rates(slots: Ints, size: int, is_class: Floats) -> Floats:
    rows = np.bincount(slots, minlength=size)[:, None]
    hits = np.column_stack([np.bincount(slots, flags, size) for flags in is_class.T])
    total = max(len(slots), 1)
    shrunk = (hits + _PRIOR_ROWS * hits.sum(axis=0) / total) / (rows + _PRIOR_ROWS)
    return np.hstack([rows / total, shrunk])
