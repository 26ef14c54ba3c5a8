"""A learner judges its own settings on a part of the training rows."""

from dataclasses import replace

from demur.errors import InputError
from demur.tables.folds import Labels, Split, make_splits


def validation_splits(labels: Labels, parts: int, seed: int) -> list[Split]:
    """Give folds that train on two or more classes, and test only classes that they train on.

    Under time the latest period comes first, unless it tests few rows. Times that allow no such
    fold are left aside, and groups never are.
    """
    splits = _learnable_splits(labels, parts, seed)
    if labels.times is None:
        return splits
    enough = len(labels) // (4 * parts)
    latest_first = sorted(splits, key=lambda split: min(len(split[1]), enough))[::-1]
    return latest_first or _learnable_splits(replace(labels, times=None), parts, seed)


def _learnable_splits(labels: Labels, parts: int, seed: int) -> list[Split]:
    try:
        splits = make_splits(labels, parts, seed)
    except InputError:
        return []
    learnable = []
    for train, test in splits:
        is_trained = labels.take(train).counts > 0
        known = test[is_trained[labels.y[test]]]
        if is_trained.sum() > 1 and len(known):
            learnable.append((train, known))
    return learnable
