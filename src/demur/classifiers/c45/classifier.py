"""This is Quinlan's C4.5 decision tree, as Weka's J48 builds it."""

from collections.abc import Sequence
from numbers import Integral, Real

import numpy as np
from sklearn.utils.validation import check_is_fitted

from demur.classifiers.base import ProbabilityClassifier
from demur.classifiers.c45.grow import grow
from demur.classifiers.c45.prune import prune
from demur.classifiers.c45.tree import Tree
from demur.classifiers.c45.walk import ranked
from demur.errors import InputError
from demur.tables.encoding.encoded import Encoded
from demur.tables.encoding.encoder import Categories
from demur.tables.folds import Labels


class C45Classifier(ProbabilityClassifier):
    """A C4.5 tree: gain ratio, a branch per category, fractional rows and pessimistic pruning.

    As in Weka's J48, no cut passes between values that are 0.00001 or less apart. Rescale a column
    whose differences are that small, or the tree will not use it.

    Parameters
    ----------
    confidence_factor : float, default=0.25
        Above 0 and at most 0.5. The smaller it is, the more is pruned. J48's `-C`.
    min_samples_leaf : int, default=2
        At least two branches of every test hold this many rows. J48's `-M`.
    laplace : bool, default=False
        Add 1 to each class's count in a leaf. The tree stays the same. J48's `-A`.

    Examples
    --------
    >>> import pandas as pd
    >>> X = pd.DataFrame({"fault": ["flat"] * 4 + ["smoke"] * 4, "age": [2, 9, 4, 7] * 2})
    >>> tree = C45Classifier().fit(X, ["fixed"] * 4 + ["towed"] * 4)
    >>> print(tree.export_text())
    fault = flat: fixed (4)
    fault = smoke: towed (4)
    """

    def __init__(
        self, confidence_factor: float = 0.25, min_samples_leaf: int = 2, laplace: bool = False
    ) -> None:
        self.confidence_factor = confidence_factor
        self.min_samples_leaf = min_samples_leaf
        self.laplace = laplace

    def learn(self, data: Encoded, labels: Labels) -> Tree:
        self._check_settings()
        rows, columns = ranked(data, labels)
        grown = grow(rows, columns, labels, self.min_samples_leaf)
        pruned = prune(grown, rows, float(self.confidence_factor))
        return Tree.of(pruned, columns, bool(self.laplace))

    def export_text(self) -> str:
        """Write out the tree, with a line for each branch. A leaf shows its class and (training
        rows/errors).

        The numbers that a date or a text is encoded as are called `name[0]`, `name[1]` and so on.
        """
        check_is_fitted(self)
        names = getattr(self, "feature_names_in_", [f"x{j}" for j in range(self.n_features_in_)])
        columns: list[tuple[str, Sequence[str] | None]] = []
        for name, part in zip(names, self.encoder_.parts, strict=True):
            if part is None or isinstance(part, Categories):
                columns.append((name, part.levels if part else None))
            else:
                columns += [(f"{name}[{i}]", None) for i in range(part.width)]
        return "\n".join(self.model_.lines(columns, self.classes_))

    def _check_settings(self) -> None:
        factor = self.confidence_factor
        least = self.min_samples_leaf
        if not (isinstance(factor, Real) and 0 < factor <= 0.5):
            raise InputError(f"confidence_factor must be above 0 and at most 0.5, not {factor!r}.")
        if not (isinstance(least, Integral) and least >= 1):
            raise InputError(f"min_samples_leaf must be a whole number from 1, not {least!r}.")
        if not isinstance(self.laplace, bool | np.bool_):
            raise InputError(f"laplace must be True or False, not {self.laplace!r}.")
