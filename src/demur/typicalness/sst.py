"""Single-stacking typicalness (SST) takes p-values from the features and a base's distribution."""

from collections.abc import Sequence
from functools import cache, partial
from math import sqrt
from numbers import Real
from typing import Any, Literal

import numpy as np
from sklearn.base import clone

from demur._core.arrays import Floats
from demur.classifiers.grids import climbed, is_auto
from demur.classifiers.neighbours.grid import Losses
from demur.classifiers.neighbours.leave_one_out import as_candidates
from demur.classifiers.tuning import TunedBase
from demur.errors import InputError
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels
from demur.typicalness.base import TypicalnessClassifier
from demur.typicalness.fitted import SSTMeta, SSTModel
from demur.typicalness.stacking import StackingClassifier, meta_or_default, tested_rows
from demur.typicalness.tcmnn import TCMNNClassifier

Weight = float | Sequence[float] | Literal["auto"]

_USUAL = (1.0, 3.0, 10.0, 30.0)
_FURTHER = (100.0, 300.0, 1000.0, 3000.0)


def learn_sst_meta(
    data: Encoded,
    distributions: Floats,
    labels: Labels,
    meta: Any = None,
    weight: Weight = "auto",
    mondrian: bool = False,
) -> SSTMeta:
    """Learn the classes from the features joined with out-of-fold `distributions`."""
    data, distributions, labels = tested_rows(data, distributions, labels)
    meta = clone(meta_or_default(meta))
    if mondrian:
        meta.set_params(mondrian=True)
    usual, further = weight_grid(weight, data.values.shape[1])
    if len(usual) == 1:
        return SSTMeta(meta.learn(data.joined(usual[0] * distributions), labels), usual[0])
    # Only TCMNN has leave-one-out scores for the price of a search, so it judges for any meta.
    judge = meta if isinstance(meta, TCMNNClassifier) else TCMNNClassifier("auto")

    @cache
    def losses(candidate: float) -> Losses:
        return judge.leave_one_out(data.joined(candidate * distributions), labels)

    def least_loss(candidate: float) -> float:
        return min(losses(candidate).values())

    best = min(usual, key=least_loss)
    if best == usual[-1]:
        best = climbed(best, further, least_loss)
    learn = partial(judge.learn, known=losses(best)) if judge is meta else meta.learn
    return SSTMeta(learn(data.joined(best * distributions), labels), best)


class SSTClassifier(StackingClassifier, TypicalnessClassifier):
    """P-values for any classifier: a meta classifier learns from its out-of-fold distributions.

    Parameters
    ----------
    estimator : classifier, or a list of them
        The base. Several are stacked side by side.
    meta : TCMNNClassifier or ConformalClassifier, optional
        By default TCMNN, with k tuned.
    cv : int
        The number of inner folds.
    weight : float, sequence of float, or "auto"
        What the distribution is multiplied by, beside the scaled features. Of several, the one
        with the least leave-one-out AUGRC is taken, together with k. The candidates of "auto"
        grow with the table.
    mondrian : bool
        Whether to make the meta classifier's p-values conditional on the class.
    random_state : int, optional
        Draws the inner folds, and seeds a base that has no seed.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = load_iris(return_X_y=True)
    >>> model = SSTClassifier(GaussianNB(), random_state=0).fit(X[1:], y[1:])
    >>> model.predict_set(X[:1], significance=0.05).tolist()
    [[True, False, False]]
    """

    def __init__(
        self,
        estimator: Any,
        meta: Any = None,
        cv: int = 5,
        weight: Weight = "auto",
        mondrian: bool = False,
        random_state: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.meta = meta
        self.cv = cv
        self.weight = weight
        self.mondrian = mondrian
        self.random_state = random_state

    def learn_meta(self, bases: Sequence[TunedBase], data: Encoded, labels: Labels) -> SSTModel:
        distributions = np.hstack([base.distributions for base in bases])
        meta = learn_sst_meta(data, distributions, labels, self.meta, self.weight, self.mondrian)
        return SSTModel(tuple(base.model for base in bases), meta)


def weight_grid(weight: Any, columns: int) -> tuple[list[float], list[float]]:
    """Give the usual weights, and those that are tried in turn for as long as the largest wins.

    Rows lie about √columns apart, so under `auto` the weights go on up to 30 times that.

    >>> weight_grid("auto", columns=60)
    ([1.0, 3.0, 10.0, 30.0], [100.0])
    """
    if is_auto(weight):
        return list(_USUAL), [w for w in _FURTHER if w <= _USUAL[-1] * sqrt(columns)]
    weights = as_candidates(weight)
    if not weights or not all(isinstance(w, Real) and 0 <= float(w) < np.inf for w in weights):
        raise InputError(
            f"weight is {weight!r}, but must be a number from 0, a list of them, or 'auto'."
        )
    return sorted({float(w) for w in weights}), []
