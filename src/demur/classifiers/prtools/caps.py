"""Caps limit the rows, columns and classes that the costly classifiers learn from."""

from numbers import Integral
from typing import Any

import numpy as np

from demur._core.arrays import Ints
from demur._core.seeds import seed_from, stream
from demur.classifiers.fitted.discriminants import Discriminant, Merged
from demur.classifiers.prtools.numeric import NumericClassifier, Sample, Trainer
from demur.errors import InputError


class CappedClassifier(NumericClassifier):
    """Such a classifier has the settings `max_rows`, `max_columns` and `max_classes`."""

    def __init__(
        self,
        max_rows: int | None = None,
        max_columns: int | None = None,
        max_classes: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.max_rows = max_rows
        self.max_columns = max_columns
        self.max_classes = max_classes
        self.random_state = random_state

    def prepare_capped(self, sample: Sample, seed: int) -> Trainer:
        raise NotImplementedError

    def prepare(self, sample: Sample) -> Trainer:
        self._check_caps()
        seed = seed_from(self.random_state)
        merged_into = merge_rare_classes(sample.counts, self.max_classes)
        y = merged_into[sample.y]
        rows = stratified_rows(y, self.max_rows, stream(seed, "rows"))
        train = self.prepare_capped(Sample(sample.x.take(rows, axis=1), y[rows]), seed)
        shares = sample.counts / np.bincount(y)[merged_into]
        is_merged = shares.min() < 1
        # Rounded, so that equally good columns, such as a pair of indicators, keep their order.
        separation = (sample.priors @ sample.means**2).round(12)

        def train_capped(columns: Ints) -> Discriminant:
            if self.max_columns and len(columns) > self.max_columns:
                best = np.argsort(-separation[columns], kind="stable")[: self.max_columns]
                columns = columns[np.sort(best)]
            fitted = train(columns)
            return Merged(fitted, merged_into, shares) if is_merged else fitted

        return train_capped

    def _check_caps(self) -> None:
        for name, least in (("max_rows", 2), ("max_columns", 1), ("max_classes", 2)):
            cap = getattr(self, name)
            if cap is not None and not (isinstance(cap, Integral) and int(cap) >= least):
                raise InputError(f"{name} is {cap!r}. Give a whole number from {least}, or None.")


def merge_rare_classes(counts: Ints, most: int | None) -> Ints:
    """Give each class's new code.

    The last of `most` codes takes all but the most frequent classes.
    """
    if most is None or len(counts) <= most:
        return np.arange(len(counts))
    merged_into = np.full(len(counts), most - 1)
    merged_into[np.sort(np.argsort(-counts, kind="stable")[: most - 1])] = np.arange(most - 1)
    return merged_into


def stratified_rows(y: Ints, most: int | None, random: np.random.Generator) -> Ints:
    """Give a sample of `most` rows with the classes' shares, in which every class has a row."""
    if most is None or len(y) <= most:
        return np.arange(len(y))
    dealt = np.lexsort((random.random(len(y)), y))
    counts = np.bincount(y)
    place_in_class = np.arange(len(y)) - (counts.cumsum() - counts)[y[dealt]]
    turns = np.argsort(place_in_class / counts[y[dealt]], kind="stable")
    return np.sort(dealt[turns[: max(most, np.count_nonzero(counts))]])
