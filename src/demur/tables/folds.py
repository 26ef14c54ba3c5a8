"""A split says which rows train and which are tested."""

from dataclasses import dataclass, replace

import numpy as np

from demur._core.arrays import Bools, Ints
from demur._core.seeds import stream
from demur.errors import InputError, counted

Split = tuple[Ints, Ints]
NEVER_TESTED = -1


@dataclass(frozen=True)
class Labels:
    """This tells what is known of rows beside their features: the class, and what ties rows
    together.
    """

    y: Ints
    """These are class codes from 0. A class may have no row here."""
    n_classes: int
    groups: Ints | None = None
    times: Ints | None = None
    """These are any integers in the order of time."""
    names: np.ndarray | None = None
    """These are the classes as the caller has them, for an outside estimator."""
    pretrained: bool = False
    """A frozen estimator may answer with a class that has no row here."""

    def __len__(self) -> int:
        return len(self.y)

    @property
    def counts(self) -> Ints:
        return np.bincount(self.y, minlength=self.n_classes)

    @property
    def are_tied(self) -> bool:
        return self.groups is not None or self.times is not None

    @property
    def ties(self) -> list[Ints]:
        """These are the groups and the times, as far as the rows have them."""
        return [tie for tie in (self.groups, self.times) if tie is not None]

    def take(self, rows: Ints | Bools | slice) -> "Labels":
        groups, times = (None if v is None else v[rows] for v in (self.groups, self.times))
        return replace(self, y=self.y[rows], groups=groups, times=times)


def assign_folds(labels: Labels, n_folds: int, seed: int) -> Ints:
    """Give the fold in which each row is tested: by time, else by group, else stratified.

    Under time, the earliest rows only train, and are NEVER_TESTED. Where there are too few rows,
    groups or times for `n_folds`, there are fewer folds.
    """
    random = stream(seed, "folds")
    if labels.times is not None:
        return periods_of(labels.times, n_folds + 1) - 1
    if labels.groups is not None:
        return _by_group(labels.groups, n_folds, random)
    # Classes are ordered by first appearance, so that renaming them moves no row.
    _, first_row, classes = np.unique(labels.y, return_index=True, return_inverse=True)
    dealt = np.lexsort((random.random(len(labels)), first_row[classes]))
    folds = np.empty(len(labels), np.int64)
    folds[dealt] = np.arange(len(labels)) % n_folds
    return folds


def splits_of(folds: Ints, labels: Labels) -> list[Split]:
    """Give training and test rows of each fold. No group is on both sides, and time
    runs forward.
    """
    splits = []
    for fold in range(folds.max() + 1):
        test = folds == fold
        train = ~test if labels.times is None else folds < fold
        if labels.groups is not None and labels.times is not None:
            test &= ~np.isin(labels.groups, labels.groups[train])
        if train.any() and test.any():
            splits.append((np.flatnonzero(train), np.flatnonzero(test)))
    if not splits:
        raise InputError(
            f"Cannot cross-validate on {counted(len(labels), 'sample')}: that takes two or more "
            "rows, "
            "groups or times, and under both group and time, groups that start at different times."
        )
    return splits


def make_splits(labels: Labels, n_folds: int, seed: int) -> list[Split]:
    return splits_of(assign_folds(labels, n_folds, seed), labels)


def periods_of(times: Ints, n_periods: int) -> Ints:
    """Give about equally full periods, numbered from 0 without gaps. Equal times stay together."""
    _, position, counts = np.unique(times, return_inverse=True, return_counts=True)
    middle = np.cumsum(counts) - counts / 2
    period = (middle * n_periods / len(times)).astype(np.int64)
    return np.unique(period, return_inverse=True)[1][position]


def _by_group(groups: Ints, n_folds: int, random: np.random.Generator) -> Ints:
    """Put the groups in a random order, and cut that into about equally full folds."""
    distinct, position = np.unique(groups, return_inverse=True)
    return periods_of(random.permutation(len(distinct))[position], n_folds)
