"""Columns that alone all but settle the target, as those filled in after the decision do."""

from dataclasses import replace
from typing import Any

import numpy as np

from demur.certified.training import Training
from demur.classifiers.c45 import C45Classifier
from demur.seeds import stream
from demur.tables.encoded import Encoded

_MOST_ROWS = 10_000
_FEWEST_ERRORS = 15  # of the majority class: removing fewer proves nothing
_LEFT = 0.1  # of those errors


def find_giveaways(training: Training) -> list[dict[str, Any]]:
    """Each such column with the cross-validated accuracy of a tree on it alone, best first."""
    training = training.take(
        stream(training.seed, "giveaways").permutation(len(training))[:_MOST_ROWS]
    )
    data, labels = _gaps_as_values(training.encoded(training.encoder())), training.labels
    splits = training.splits()
    truth = labels.y[np.concatenate([test for _, test in splits])]
    majority_errors = len(truth) - np.bincount(truth).max()
    found = []
    for feature, name in enumerate(
        training.schema.features if majority_errors >= _FEWEST_ERRORS else ()
    ):
        alone, errors = data.columns(data.source == feature), 0
        for train, test in splits:
            tree = C45Classifier(min_samples_leaf=1).learn(alone.take(train), labels.take(train))
            errors += (tree.probabilities(alone.take(test)).argmax(axis=1) != labels.y[test]).sum()
            if errors > _LEFT * majority_errors:
                break
        else:
            found.append({"column": name, "accuracy": float(1 - errors / len(truth))})
    return sorted(found, key=lambda giveaway: -giveaway["accuracy"])


def _gaps_as_values(data: Encoded) -> Encoded:
    """A column can give the target away just by being empty."""
    beyond = np.where(data.categorical, data.levels, np.nan_to_num(np.fmax.reduce(data.values)) + 1)
    values = np.where(np.isnan(data.values), beyond, data.values)
    return replace(data, values=values, levels=data.levels + data.categorical)
