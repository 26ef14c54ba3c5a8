"""A part of the training rows on which a learner judges its own settings."""

import numpy as np

from demur.tables.folds import Labels, Split, assign_folds


def validation_splits(labels: Labels, parts: int, seed: int) -> list[Split]:
    """Folds that train on two or more classes, and test only classes that they train on."""
    folds = assign_folds(Labels(labels.y, labels.n_classes, labels.groups), parts, seed)
    splits = []
    for fold in np.unique(folds):
        trained = np.unique(labels.y[folds != fold])
        test = np.flatnonzero((folds == fold) & np.isin(labels.y, trained))
        if len(trained) > 1 and len(test):
            splits.append((np.flatnonzero(folds != fold), test))
    return splits
