"""The forest has both random and extremely randomised trees."""

from math import isqrt

import numpy as np

from demur._core.seeds import seed_from, stream
from demur._core.threads import thread_map
from demur.classifiers.base import ProbabilityClassifier
from demur.classifiers.fitted.tree_sum import GrownTree, TreeSum
from demur.classifiers.fitted.trees import Forest
from demur.classifiers.trees.bins import Bins
from demur.classifiers.trees.gini import grow_tree
from demur.tables.encoding.encoded import Encoded
from demur.tables.encoding.tree_inputs import TreeInputs
from demur.tables.folds import Labels

# These two keep the time to grow a tree, and the model file, bounded on any table.
_MOST_ROWS_PER_TREE = 60_000
_MOST_LEAVES = 12_000


class ForestClassifier(ProbabilityClassifier):
    """Half the trees are bagged, and half extremely randomised: each kind wins on some tables.

    >>> ForestClassifier(random_state=0).fit([[0], [1], [8], [9]], list("aabb")).predict([[9]])
    array(['b'], dtype='<U1')
    """

    def __init__(self, n_trees: int = 160, random_state: int | None = None) -> None:
        self.n_trees = n_trees
        self.random_state = random_state

    def learn(self, data: Encoded, labels: Labels) -> Forest:
        seed = seed_from(self.random_state)
        inputs, numbers = TreeInputs.fit(data, labels, seed)
        order = np.argsort(labels.y, kind="stable")
        bins = Bins.of(numbers)
        y = labels.y[order].astype(np.int64)
        codes = np.ascontiguousarray(bins.codes[:, order])
        sampled = min(len(data), _MOST_ROWS_PER_TREE)
        tried = max(1, isqrt(numbers.shape[1]))
        leaf = -(-sampled // _MOST_LEAVES)

        def grow(number: int) -> GrownTree:
            is_bagged = number % 2 == 0
            random = stream(seed, "tree", number)
            rows = random.choice(len(data), sampled, replace=is_bagged, shuffle=False)
            weights = np.bincount(rows, minlength=len(data))[order]
            return grow_tree(codes, bins.edges, y, weights, tried, leaf, not is_bagged, random)

        return Forest(inputs, TreeSum.of(thread_map(grow, range(self.n_trees)), labels.n_classes))
