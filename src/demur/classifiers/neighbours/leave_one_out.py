"""Tuning by leave-one-out needs these parts, whichever method is tuned.

A row's near copies would predict it best, and so choose k = 1. With groups or times, ten whole
folds are therefore left out in turn. A row is then predicted from other groups and earlier periods,
and is not scored if its group is in those periods. Times that allow no such fold are left aside.
Where the groups allow none, tuning takes the middle k and the least weight.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from demur._core.arrays import Ints
from demur._core.seeds import stream
from demur.classifiers.neighbours.search import Arrays, Index, Neighbourhoods, Reference
from demur.classifiers.validation import validation_splits
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels

MOST_ROWS = 4000
FOLDS = 10


@dataclass(frozen=True)
class LeftOut:
    """This holds the training rows to be predicted, and the rows that may vote on them."""

    data: Encoded
    y: Ints
    voters: Index
    itself: int
    """This is 1 if each row is among the voters, so that its own vote must be taken away, else
    0."""

    @classmethod
    def one_by_one(cls, data: Encoded, labels: Labels, whole: Index) -> "LeftOut":
        rows = rows_to_leave_out(len(data))
        return cls(data.take(rows), labels.y[rows], whole, itself=1)

    def search(self, k: int, digest: Callable[[Neighbourhoods], Arrays]) -> Arrays:
        """Search as far as the k-th other row."""
        queries = self.voters.reference.metric.points(self.data)
        return self.voters.search(queries, k + self.itself, digest)


def left_out_by_fold(
    data: Encoded, labels: Labels, scale: bool, by_class: bool
) -> Iterator[LeftOut]:
    """Leave out rows with groups or times. No row's own group votes, and only earlier rows do.

    Whole folds are left out, so that no search has to pass over a group's rows one by one.
    """
    splits = validation_splits(labels, FOLDS, seed=0)
    tested = np.concatenate([np.empty(0, np.int64), *(test for _, test in splits)])
    sample = tested[rows_to_leave_out(len(tested))]
    for train, test in splits:
        if len(rows := np.intersect1d(test, sample, assume_unique=True)):
            voters = Reference.of(data.take(train), labels.take(train), scale, by_class).index()
            yield LeftOut(data.take(rows), labels.y[rows], voters, itself=0)


def untuned(candidates: list[int]) -> int:
    """Give the k to take where no row can be left out, as in a single group."""
    return candidates[len(candidates) // 2]


def rows_to_leave_out(n_rows: int) -> Ints:
    """Give every row, or a fixed sample of a large table. The others still serve as neighbours."""
    return np.sort(stream(0, "leave one out").permutation(n_rows)[:MOST_ROWS])


def as_candidates(setting: Any) -> list[Any]:
    """Give a setting that is one value, or several to choose from, as a list."""
    return list(setting) if isinstance(setting, Sequence | np.ndarray) else [setting]
