"""A forest, grown by scikit-learn and kept as arrays."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from demur._core.arrays import Floats, Ints
from demur._core.seeds import child_seed, seed_from, stream
from demur._core.serialization import stored
from demur._core.threads import thread_map
from demur.classifiers.base import ProbabilityClassifier
from demur.classifiers.trees.tree_sum import GrownTree, TreeSum
from demur.tables.encoding.encoded import Encoded
from demur.tables.encoding.tree_inputs import TreeInputs
from demur.tables.folds import Labels

# These two keep the time to grow a tree, and the model file, bounded on any table.
_MOST_ROWS_PER_TREE = 60_000
_MOST_LEAVES = 12_000


@stored("forest")
@dataclass(frozen=True)
class Forest:
    inputs: TreeInputs
    trees: TreeSum

    def probabilities(self, data: Encoded) -> Floats:
        votes = self.trees.total(self.inputs.transform(data))
        return votes / votes.sum(axis=1, keepdims=True)


class ForestClassifier(ProbabilityClassifier):
    """Half random forest, half extremely randomised trees: each is the better on some tables.

    >>> ForestClassifier(random_state=0).fit([[0], [1], [8], [9]], list("aabb")).predict([[9]])
    array(['b'], dtype='<U1')
    """

    def __init__(self, n_trees: int = 160, random_state: int | None = None) -> None:
        self.n_trees = n_trees
        self.random_state = random_state

    def learn(self, data: Encoded, labels: Labels) -> Forest:
        from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

        seed = seed_from(self.random_state)
        inputs, numbers = TreeInputs.fit(data, labels, seed)
        numbers = np.asfortranarray(numbers)
        present, y = np.unique(labels.y, return_inverse=True)
        sampled = min(len(data), _MOST_ROWS_PER_TREE)
        leaf = -(-sampled // _MOST_LEAVES)

        def grow(number: int) -> GrownTree:
            is_bagged = number % 2 == 0
            rows = stream(seed, "rows", number).choice(len(data), sampled, replace=is_bagged)
            kind = DecisionTreeClassifier if is_bagged else ExtraTreeClassifier
            tree = kind(max_features="sqrt", min_samples_leaf=leaf)
            tree.set_params(random_state=child_seed(seed, "tree", number))
            tree.fit(numbers, y, sample_weight=np.bincount(rows, minlength=len(data)))
            return grown_tree(tree.tree_, present, labels.n_classes)

        return Forest(inputs, TreeSum.of(thread_map(grow, range(self.n_trees))))


def grown_tree(tree: Any, present: Ints, n_classes: int) -> GrownTree:
    is_leaf = tree.children_left == tree.children_right
    shares = csr_array(tree.value[:, 0] * is_leaf[:, None])
    output = csr_array(
        (shares.data, present[shares.indices], shares.indptr), (len(is_leaf), n_classes)
    )
    children = [tree.children_left, tree.children_right]
    return GrownTree.of(is_leaf, tree.feature, tree.threshold, children, output)
