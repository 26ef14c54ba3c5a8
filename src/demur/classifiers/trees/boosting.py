"""Gradient boosting, grown by scikit-learn and kept as arrays."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from demur._core.arrays import Floats, Ints
from demur._core.seeds import seed_from
from demur._core.serialization import stored
from demur.classifiers.base import ProbabilityClassifier
from demur.classifiers.trees.tree_sum import GrownTree, TreeSum
from demur.classifiers.validation import validation_splits
from demur.tables.encoding.encoded import Encoded
from demur.tables.encoding.tree_inputs import TreeInputs
from demur.tables.folds import Labels

_MOST_TREES = 1_500
_MOST_ROUNDS = 400
_SMALL_TABLE = 3_000
_COLUMNS_NEVER_SCREENED = 300


@stored("boosting", start="k")
@dataclass(frozen=True)
class Boosting:
    inputs: TreeInputs
    start: Floats
    """Each class's score before any tree; minus infinity for a class without training rows."""
    trees: TreeSum | None

    def probabilities(self, data: Encoded) -> Floats:
        scores = np.tile(self.start, (len(data), 1))
        if self.trees is not None:
            scores += self.trees.total(self.inputs.transform(data))
        return softmax(scores, axis=1)


class BoostingClassifier(ProbabilityClassifier):
    """Histogram gradient boosting that stops where its loss on a validation part does.

    >>> X, y = [[value] for value in range(100)], 50 * ["low"] + 50 * ["high"]
    >>> BoostingClassifier(random_state=0).fit(X, y).predict([[3], [97]]).tolist()
    ['low', 'high']
    """

    def __init__(self, random_state: int | None = None) -> None:
        self.random_state = random_state

    def learn(self, data: Encoded, labels: Labels) -> Boosting:
        seed = seed_from(self.random_state)
        inputs, numbers = TreeInputs.fit(data, labels, seed)
        is_small = len(data) < _SMALL_TABLE
        splits = validation_splits(labels, 5 if is_small else 10, seed)
        if not splits:
            with np.errstate(divide="ignore"):
                return Boosting(inputs, np.log(labels.counts), None)
        train, test = splits[0]
        kept = _screened(numbers, labels, train)
        numbers = numbers[:, kept] if len(kept) < numbers.shape[1] else numbers
        booster = _booster(len(data), int(np.count_nonzero(labels.counts)), seed)
        # One thread: sums then have a fixed order, and folds are what runs in parallel.
        with threadpool_limits(1, "openmp"):
            booster.fit(numbers[train], labels.y[train], X_val=numbers[test], y_val=labels.y[test])
            if is_small:  # where every row counts, the validation part is worth a second fit
                rounds = max(1, int(np.argmax(booster.validation_score_)))
                booster.set_params(max_iter=rounds, early_stopping=False).fit(numbers, labels.y)
        return Boosting(inputs, *trees_of_booster(booster, kept, labels.n_classes))


def _screened(numbers: Floats, labels: Labels, train: Ints) -> Ints:
    """No more columns than rows: those in which the classes' means differ most."""
    most = max(len(numbers), _COLUMNS_NEVER_SCREENED)
    if numbers.shape[1] <= most:
        return np.arange(numbers.shape[1])
    from scipy.stats import rankdata

    # Ranks, as they are all that a tree sees.
    ranks, y = rankdata(numbers[train], axis=0) - (len(train) + 1) / 2, labels.y[train]
    between = sum(ranks[y == k].sum(axis=0) ** 2 / (y == k).sum() for k in np.unique(y))
    explained = between / np.maximum((ranks**2).sum(axis=0), 1)
    return np.sort(np.argsort(-explained, kind="stable")[:most])


def _booster(rows: int, classes: int, seed: int) -> Any:
    from sklearn.ensemble import HistGradientBoostingClassifier

    rounds = int(np.clip(_MOST_TREES // classes, 20, _MOST_ROUNDS))
    return HistGradientBoostingClassifier(
        learning_rate=0.1 if rounds >= 150 else 0.2,
        max_iter=rounds,
        max_leaf_nodes=int(np.clip(np.sqrt(rows) / 3, 6, 127)),
        min_samples_leaf=int(np.clip(rows // 50, 1, 20)),
        l2_regularization=1.0,
        max_features=0.5,
        early_stopping=True,
        tol=1e-4,
        random_state=seed,
    )


def trees_of_booster(booster: Any, columns: Ints, n_classes: int) -> tuple[Floats, TreeSum]:
    """scikit-learn has no public way to these trees; a test holds the copy to the original."""
    scored = booster.classes_[-booster.n_trees_per_iteration_ :]  # of two classes, the second
    start = np.full(n_classes, -np.inf)
    start[booster.classes_] = 0
    start[scored] = booster._baseline_prediction.ravel()
    trees = [
        _grown_tree(tree.nodes, columns, label, n_classes)
        for one_round in booster._predictors
        for tree, label in zip(one_round, scored, strict=True)
    ]
    return start, TreeSum.of(trees)


def _grown_tree(nodes: np.ndarray, columns: Ints, label: int, n_classes: int) -> GrownTree:
    is_leaf = nodes["is_leaf"].astype(bool)
    entries = nodes["value"][is_leaf], np.full(is_leaf.sum(), label), np.append(0, is_leaf.cumsum())
    column, children = columns[nodes["feature_idx"]], [nodes["left"], nodes["right"]]
    output = csr_array(entries, (len(nodes), n_classes))
    return GrownTree.of(is_leaf, column, nodes["num_threshold"], children, output)
