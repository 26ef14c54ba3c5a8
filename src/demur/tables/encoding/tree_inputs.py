"""Numbers for tree ensembles, few enough where a column has thousands of categories."""

from dataclasses import dataclass, replace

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
_LARGEST = 1e30  # scikit-learn sums a whole table in single precision, to check it


@stored("tree-inputs", rated="r")
@dataclass(frozen=True)
class TreeInputs:
    """Indicators of the frequent levels; for many-valued columns also each level's class rates."""

    dense: Dense
    rated: Ints
    rates: tuple[Floats, ...]
    """Per rated column, (unseen, levels…, missing) × (frequency, class rates…)."""

    @classmethod
    def fit(cls, data: Encoded, labels: Labels, seed: int) -> tuple["TreeInputs", Floats]:
        """With the training rows' numbers, whose rates come from the other rows' classes."""
        rated = np.flatnonzero(data.levels > _MOST_INDICATORS)
        shown = np.argsort(-labels.counts, kind="stable")[
            : min(labels.n_classes - 1 or 1, _MOST_RATED_CLASSES)
        ]
        folds = assign_folds(Labels(labels.y, labels.n_classes, labels.groups), _FOLDS, seed)
        is_class = (labels.y[:, None] == shown).astype(np.float64)
        data = _without_unlikely_answers(data)
        dense = Dense.fit(data, _MOST_INDICATORS)
        rates, parts = [], [dense.transform(data)]
        for column in rated:
            slots, size = data.slots(column), data.levels[column] + 2
            rates.append(_rates(slots, size, is_class))
            parts.append(np.empty((len(data), len(shown) + 1)))
            for fold in np.unique(folds):
                held = folds == fold
                parts[-1][held] = _rates(slots[~held], size, is_class[~held])[slots[held]]
        return cls(dense, rated, tuple(rates)), _single_precision(parts)

    def transform(self, data: Encoded) -> Floats:
        data = _without_unlikely_answers(data)
        looked_up = (r[data.slots(j)] for j, r in zip(self.rated, self.rates, strict=True))
        return _single_precision([self.dense.transform(data), *looked_up])


def _without_unlikely_answers(data: Encoded) -> Encoded:
    """Among many classes, splits on a text's tiny probabilities take most of a tree's time."""
    for columns in data.answers:
        if len(columns) > _MOST_INDICATORS:
            values = data.values.copy()
            values[:, columns] *= values[:, columns] >= _UNLIKELY / len(columns)
            data = replace(data, values=values)
    return data


def _rates(slots: Ints, size: int, is_class: Floats) -> Floats:
    rows = np.bincount(slots, minlength=size)[:, None]
    hits = np.column_stack([np.bincount(slots, flags, size) for flags in is_class.T])
    total = max(len(slots), 1)
    shrunk = (hits + _PRIOR_ROWS * hits.sum(axis=0) / total) / (rows + _PRIOR_ROWS)
    return np.hstack([rows / total, shrunk])


def _single_precision(parts: list[Floats]) -> Floats:
    """scikit-learn's forests split on float32, so a stored tree must see the same values."""
    return np.hstack([part.clip(-_LARGEST, _LARGEST).astype(np.float32) for part in parts])
