"""Columns that alone all but settle the target, as those filled in after the decision do."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from demur._core.seeds import stream
from demur.certified.choosing.training import Training
from demur.classifiers.c45.classifier import C45Classifier
from demur.tables.encoding.encoded import Encoded

Features = tuple[int, ...]

_MOST_ROWS = 5_000
_FEWEST_ERRORS = 15  # of the majority class: removing fewer proves nothing
# Of those errors, how many may be left. Two honest columns often do well, so a pair must do better.
_LEFT_BY_ONE, _LEFT_BY_TWO = 0.07, 0.02
_MOST_PAIRED = 12


def find_giveaways(training: Training) -> list[dict[str, Any]]:
    """Each such column, or else pair, with the cross-validated accuracy of a tree on it alone."""
    rows = stream(training.seed, "giveaways").permutation(len(training))[:_MOST_ROWS]
    training = training.take(rows)
    data, labels = _gaps_as_values(training.fit()[1]), training.labels
    splits, names = training.splits(), training.schema.features
    truth = labels.y[np.concatenate([test for _, test in splits])]
    majority_errors = len(truth) - np.bincount(truth).max()
    if majority_errors < _FEWEST_ERRORS:
        return []

    def errors(features: Features, most: float) -> int:
        """Counted fold by fold, until they pass `most`."""
        alone, count = data.columns(np.isin(data.source, features)), 0
        for train, test in splits:
            tree = C45Classifier(min_samples_leaf=1).learn(alone.take(train), labels.take(train))
            count += (tree.probabilities(alone.take(test)).argmax(axis=1) != labels.y[test]).sum()
            if count > most:
                break
        return count

    def among(candidates: Iterable[Features], left: float) -> list[dict[str, Any]]:
        counts = {features: errors(features, left * majority_errors) for features in candidates}
        return [
            {"columns": [names[n] for n in features], "accuracy": float(1 - count / len(truth))}
            for features, count in sorted(counts.items(), key=lambda item: item[1])
            if count <= left * majority_errors
        ]

    if found := among(combinations(range(len(names)), 1), _LEFT_BY_ONE):
        return found
    # Each half of a leak tells something by itself.
    telling = sorted(range(len(names)), key=lambda n: errors((n,), most=-1))[:_MOST_PAIRED]
    return among(combinations(sorted(telling), 2), _LEFT_BY_TWO)[:3]


def _gaps_as_values(data: Encoded) -> Encoded:
    """A column can give the target away just by being empty."""
    beyond = np.where(data.categorical, data.levels, np.nan_to_num(np.fmax.reduce(data.values)) + 1)
    values = np.where(np.isnan(data.values), beyond, data.values)
    return replace(data, values=values, levels=data.levels + data.categorical)
