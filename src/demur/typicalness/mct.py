"""Meta-classifier typicalness (MCT) tells how typical a row is of those that a base gets right."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from demur._core.arrays import Floats, Ints
from demur.classifiers.tuning import TunedBase
from demur.errors import InputError
from demur.rejection.assessment import Assessment
from demur.rejection.metrics import augrc
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels
from demur.typicalness.fitted import CORRECT, INCORRECT, MCTMeta, MCTModel
from demur.typicalness.stacking import StackingClassifier, meta_or_default, tested_rows
from demur.typicalness.tcmnn import TCMNNClassifier

META_CLASSES = ("correct", "incorrect")


def learn_mct_meta(
    data: Encoded, distributions: Floats, labels: Labels, meta: Any = None
) -> MCTMeta:
    """Learn from the features where the out-of-fold `distributions` name the right class."""
    data, distributions, labels = tested_rows(data, distributions, labels)
    outcome = np.where(distributions.argmax(axis=1) == labels.y, CORRECT, INCORRECT)
    meta_labels = replace(labels, y=outcome, n_classes=len(META_CLASSES))
    meta = meta_or_default(meta)
    if isinstance(meta, TCMNNClassifier):
        return MCTMeta(meta.learn(data, meta_labels, loss=_base_augrc))
    return MCTMeta(meta.learn(data, meta_labels))


class MCTClassifier(StackingClassifier):
    """A base's own predictions, with p-values for their being correct and incorrect.

    Parameters
    ----------
    estimator : classifier
        The base. It needs no probabilities.
    meta : TCMNNClassifier or ConformalClassifier, optional
        By default TCMNN, with k tuned.
    cv : int
        The number of inner folds.
    random_state : int, optional
        Draws the inner folds, and seeds a base that has no seed.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = load_iris(return_X_y=True)
    >>> model = MCTClassifier(GaussianNB(), random_state=0).fit(X[1:], y[1:])
    >>> list(model.assess(X[:1]))
    ['prediction', 'credibility', 'confidence', 'p_correct', 'p_incorrect']
    """

    def __init__(
        self, estimator: Any, meta: Any = None, cv: int = 5, random_state: int | None = None
    ) -> None:
        self.estimator = estimator
        self.meta = meta
        self.cv = cv
        self.random_state = random_state

    def learn_meta(self, bases: Sequence[TunedBase], data: Encoded, labels: Labels) -> MCTModel:
        if len(bases) > 1:
            raise InputError(f"MCT takes one base, but got {len(bases)}. SST can stack several.")
        (base,) = bases
        return MCTModel(base.model, learn_mct_meta(data, base.distributions, labels, self.meta))

    def _hypotheses(self) -> Sequence[Any]:
        return META_CLASSES


def _base_augrc(assessment: Assessment, outcome: Ints) -> float:
    return augrc(assessment.p_values[:, CORRECT], outcome == CORRECT)
