"""Gradient boosting grows its trees from histograms.

The trees are grown in Numba, since scikit-learn spends most of a small fit outside its kernels.
Where nothing is random, the tests require scikit-learn's own probabilities. The settings are a
compromise: more leaves helped on white wine, and clearly hurt on car.
"""

from dataclasses import dataclass, replace

import numpy as np

from demur._core.arrays import Floats, Ints, softmax
from demur._core.seeds import seed_from, stream
from demur.classifiers.base import ProbabilityClassifier
from demur.classifiers.fitted.tree_sum import LEAF, GrownTree, TreeSum
from demur.classifiers.fitted.trees import Boosting
from demur.classifiers.trees.bins import MOST_BINS, Bins
from demur.classifiers.trees.newton import Table, grow_round
from demur.classifiers.validation import validation_splits
from demur.tables.encoding.encoded import Encoded
from demur.tables.encoding.tree_inputs import TreeInputs
from demur.tables.folds import Labels

_MOST_TREES = 1_500
_MOST_ROUNDS = 400
_MOST_ROWS_PER_ROUND = 120_000
_PATIENCE = 10  # rounds in which the loss falls by less than the tolerance
_TOLERANCE = 1e-4
FURTHER = 0.25
"""So large a share of the best rounds is added on all rows. The order of the answers goes on
improving after the log loss has turned, which a few confident errors make it do early."""
_FEWEST_BINS = 64
_ROWS_PER_BIN = 100  # with few rows, a split's time goes to its bins
_SMALL_TABLE = 3_000
_COLUMNS_NEVER_SCREENED = 300
_MOST_ROWS_TO_SCREEN = 20_000
_BY_CHANCE = 0.02


class BoostingClassifier(ProbabilityClassifier):
    """Histogram gradient boosting whose rounds follow from its loss on a validation part.

    Parameters
    ----------
    random_state : int, optional
    rounds : int, optional
        Grow so many on all rows, with no validation part.

    Examples
    --------
    >>> X, y = [[value] for value in range(100)], 50 * ["low"] + 50 * ["high"]
    >>> BoostingClassifier(random_state=0).fit(X, y).predict([[3], [97]]).tolist()
    ['low', 'high']
    """

    def __init__(self, random_state: int | None = None, rounds: int | None = None) -> None:
        self.random_state = random_state
        self.rounds = rounds

    def learn(self, data: Encoded, labels: Labels) -> Boosting:
        seed = seed_from(self.random_state)
        inputs, numbers = TreeInputs.fit(data, labels, seed)
        sizes = Sizes.of(labels)
        splits = validation_splits(labels, sizes.validation_parts, seed)
        if not splits:
            with np.errstate(divide="ignore"):
                return Boosting(inputs, np.log(labels.counts), None)
        train, test = splits[0]
        kept = _screened(numbers, labels, train)
        numbers = numbers[:, kept] if len(kept) < numbers.shape[1] else numbers
        booster = Booster(
            Table.of(Bins.of(numbers, sizes.bins)),
            labels,
            rate=sizes.rate,
            leaves=sizes.leaves,
            least_rows=sizes.least_rows,
            tried=-(-len(kept) // 2),
            seed=seed,
        )
        rounds = self.rounds
        if rounds is None and sizes.refits:
            rounds = round((1 + FURTHER) * booster.run(train, test, sizes.most_rounds)[2])
        if rounds is None:
            start, grown, _ = booster.run(train, test, sizes.most_rounds, FURTHER)
        else:
            start, grown, _ = booster.run(np.arange(len(data)), test[:0], rounds)
        trees = TreeSum.of([tree for one_round in grown for tree in one_round], labels.n_classes)
        columns = np.append(kept, LEAF).astype(np.int32)
        return Boosting(inputs, start, replace(trees, column=columns[trees.column]), len(grown))


@dataclass(frozen=True)
class Sizes:
    """Boosting tunes only its rounds. These settings follow from the rows and classes."""

    most_rounds: int
    rate: float
    bins: int
    leaves: int
    least_rows: int
    validation_parts: int
    refits: bool
    """The validation part is worth a second fit where every row counts, or it is the latest."""

    @classmethod
    def of(cls, labels: Labels) -> "Sizes":
        rows = len(labels)
        is_small = rows < _SMALL_TABLE
        rounds = int(np.clip(_MOST_TREES // np.count_nonzero(labels.counts), 20, _MOST_ROUNDS))
        return cls(
            most_rounds=rounds,
            rate=0.1 if rounds >= 150 else 0.2,
            bins=int(np.clip(rows // _ROWS_PER_BIN, _FEWEST_BINS, MOST_BINS)),
            leaves=int(np.clip(np.sqrt(rows) / 3, 6, 127)),
            least_rows=int(np.clip(rows // 50, 1, 20)),
            validation_parts=5 if is_small else 10,
            refits=is_small or labels.times is not None,
        )


@dataclass(frozen=True)
class Booster:
    table: Table
    labels: Labels
    rate: float
    leaves: int
    least_rows: int
    tried: int
    seed: int

    def run(
        self, train: Ints, test: Ints, rounds: int, further: float = 0.0
    ) -> tuple[Floats, list[list[GrownTree]], int]:
        """Give the first scores, each round's trees, and the rounds with least loss on `test`.

        A `further` share of those rounds is then grown on the rows of both parts.
        """
        y = self.labels.y
        counts = self.labels.take(train).counts
        present = np.flatnonzero(counts)
        start = np.full(len(counts), -np.inf)
        start[present] = np.log(counts[present] / counts[present[0]])
        scores = start[present, None].repeat(len(y), axis=1)
        y = np.searchsorted(present, y)
        turn = self._turns(train)
        truth = (y[test], np.arange(len(test)))
        shape = self.rate, self.least_rows, self.tried
        room = np.empty((self.leaves, self.table.firsts[-1], 3)), stream(self.seed, "columns")
        grown: list[list[GrownTree]] = []

        def grow(turn: Ints) -> None:
            is_due = turn == len(grown) % (turn.max() + 1)
            rows = (np.flatnonzero(side).astype(np.uint32) for side in (is_due, ~is_due))
            grown.append(grow_round(self.table, *rows, y, scores, present, *shape, *room))

        least = np.inf
        best = 0
        while len(grown) < min(rounds, best + _PATIENCE):
            grow(turn)
            of_truth = softmax(scores.take(test, axis=1), axis=0)[truth]
            loss = -np.log(of_truth + 1e-15).mean() if len(test) else -len(grown)
            if loss < least - _TOLERANCE:
                least = loss
                best = len(grown)
        turn = self._turns(np.append(train, test))
        for _ in range(round(further * best)):
            grow(turn)
        return start, grown, best

    def _turns(self, train: Ints) -> Ints:
        """For each row, give its turn to train, or -1. A large table's rows take turns by round."""
        count = -(-len(train) // _MOST_ROWS_PER_ROUND)
        turn = np.full(len(self.labels), -1)
        turn[train] = stream(self.seed, "turns").permutation(len(train)) % count
        return turn


def _screened(numbers: Floats, labels: Labels, train: Ints) -> Ints:
    """Of many columns, keep the most telling, and any others that tell more than chance would.

    It is the Kruskal-Wallis test of the ranks, and of their distances from the middle, by which a
    class shows that lies at both ends.
    """
    if numbers.shape[1] <= _COLUMNS_NEVER_SCREENED:
        return np.arange(numbers.shape[1])
    from scipy.stats import chi2, rankdata

    rows = train[:: len(train) // _MOST_ROWS_TO_SCREEN + 1]
    is_class = labels.y[rows] == np.unique(labels.y[rows])[:, None]
    contrasts = is_class / np.sqrt(is_class.sum(axis=1, keepdims=True))

    def statistic(column: Floats) -> float:
        ranks = rankdata(column) - (len(rows) + 1) / 2
        scores = np.column_stack([ranks, np.abs(ranks) - np.abs(ranks).mean()])
        return (np.square(contrasts @ scores).sum(axis=0) / (scores.var(axis=0) + 1e-9)).max()

    statistics = np.array([statistic(column[rows]) for column in numbers.T])
    telling = (statistics > chi2.isf(_BY_CHANCE, max(len(is_class) - 1, 1))).sum()
    kept = max(min(telling, len(numbers)), _COLUMNS_NEVER_SCREENED)
    return np.sort(np.argsort(-statistics, kind="stable")[:kept])
