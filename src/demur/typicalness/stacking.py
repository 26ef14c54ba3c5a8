"""Meta data is what base classifiers say of rows that they were not trained on."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from demur._core.arrays import Floats
from demur._core.seeds import seed_from
from demur.classifiers.neighbours.leave_one_out import as_candidates
from demur.classifiers.tuning import TunedBase, tune_base
from demur.errors import InputError
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels, make_splits
from demur.typicalness.base import AssessingClassifier, TypicalnessClassifier
from demur.typicalness.tcmnn import TCMNNClassifier


class StackingClassifier(AssessingClassifier):
    """In both MCT and SST, bases are tuned and fitted once, and a meta classifier is put on."""

    estimator: Any
    cv: int
    random_state: int | None

    def learn(self, data: Encoded, labels: Labels) -> Any:
        return self.learn_meta(self.learn_bases(data, labels), data, labels)

    def learn_bases(self, data: Encoded, labels: Labels) -> list[TunedBase]:
        """Fit the bases.

        They are the same for the MCT and the SST of one base, which may therefore share them.
        """
        estimators = as_candidates(self.estimator)
        if not isinstance(self.cv, Integral) or self.cv < 2:
            raise InputError(f"cv is {self.cv!r}, but must be a number of folds from 2.")
        if not estimators or not all(hasattr(estimator, "fit") for estimator in estimators):
            raise InputError(
                f"Each base must be a scikit-learn classifier, but got {estimators!r}."
            )
        seed = seed_from(self.random_state)
        splits = make_splits(labels, self.cv, seed)
        return [tune_base(estimator, data, labels, splits, seed) for estimator in estimators]

    def learn_meta(self, bases: Sequence[TunedBase], data: Encoded, labels: Labels) -> Any:
        """Give the whole model, from bases that were fitted on these rows."""
        raise NotImplementedError


def tested_rows(
    data: Encoded, distributions: Floats, labels: Labels
) -> tuple[Encoded, Floats, Labels]:
    """Give the rows that have an out-of-fold distribution."""
    tested = np.flatnonzero(~np.isnan(distributions).any(axis=1))
    if not len(tested):
        raise InputError("No training row has an answer from the base classifier to learn from.")
    return data.take(tested), distributions[tested], labels.take(tested)


def meta_or_default(meta: Any) -> TypicalnessClassifier:
    if meta is None:
        return TCMNNClassifier("auto")
    if not isinstance(meta, TypicalnessClassifier):
        raise InputError(
            f"meta is {meta!r}, but must give p-values: a TCMNNClassifier or a ConformalClassifier."
        )
    return meta
