"""These dimensions go beyond the paper's three. Each is a few more genes for every classifier.

Neighbours, fences and priors come from the training part alone, and no tested row is ever left out.
Editing never removes a whole class. Ranges do not reach a pipeline that encodes for itself.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from demur._core.arrays import Bools
from demur.selection.genes.training_sets import NEIGHBOURS, TrainingPart, TrainingSet


class Dimension(Protocol):
    """With all of its genes unset, a dimension does nothing."""

    n_genes: int

    def expressed(self, genes: Bools, columns: Bools) -> Bools:
        """Spell many members' genes alike wherever they mean the same. `columns` are theirs."""

    def applied(self, genes: Bools, training: TrainingSet) -> TrainingSet: ...

    def described(
        self, training: TrainingSet, features: Sequence[Any], classes: Sequence[Any]
    ) -> dict[str, Any]:
        """Describe what it did, as lists and numbers under the features' and classes' names."""


class RowEditing:
    """In data editing, gene g leaves out the training rows that just g of their neighbours agree
    with.

    With all genes set, this is Wilson's editing. Genes name kinds of row and not single rows, so
    that what the search learns on its folds holds for any training part.
    """

    def __init__(self, part: TrainingPart) -> None:
        self.n_genes = (NEIGHBOURS + 1) // 2

    def expressed(self, genes: Bools, columns: Bools) -> Bools:
        return genes

    def applied(self, genes: Bools, training: TrainingSet) -> TrainingSet:
        labels = training.part.labels
        kept = ~np.isin(training.part.agreeing, np.flatnonzero(genes))
        would_vanish = labels.take(kept).counts == 0
        return replace(training, rows=np.flatnonzero(kept | would_vanish[labels.y]))

    def described(
        self, training: TrainingSet, features: Sequence[Any], classes: Sequence[Any]
    ) -> dict[str, Any]:
        left_out = np.setdiff1d(np.arange(len(training.labels)), training.rows)
        return {"rows_left_out": left_out.tolist()}


class Ranges:
    """There is a gene for each fence that some value lies beyond.

    If set, such values count as the fence.
    """

    def __init__(self, part: TrainingPart) -> None:
        values = part.data.values
        lower, upper = part.fences
        self.ends, self.columns = np.nonzero([(values < lower).any(0), (values > upper).any(0)])
        self.n_genes = len(self.columns)

    def expressed(self, genes: Bools, columns: Bools) -> Bools:
        return genes & columns[..., self.columns]

    def applied(self, genes: Bools, training: TrainingSet) -> TrainingSet:
        fences = training.part.fences
        chosen = (self.ends[genes], self.columns[genes])
        limits = np.repeat([[-np.inf], [np.inf]], fences.shape[1], axis=1)
        limits[chosen] = fences[chosen]
        return replace(training, view=replace(training.view, limits=limits))

    def described(
        self, training: TrainingSet, features: Sequence[Any], classes: Sequence[Any]
    ) -> dict[str, Any]:
        limits = () if training.view.limits is None else training.view.limits.T
        ranges = {
            features[feature]: [float(end) if np.isfinite(end) else None for end in ends]
            for feature, ends in zip(training.part.data.source, limits, strict=False)
            if np.isfinite(ends).any()
        }
        return {"ranges": ranges}


class Classes:
    """There is a switch, and a gene for each class. If on, the member tells the set classes from
    the rest.

    Within a side, the classes share its posterior by their priors.
    """

    def __init__(self, part: TrainingPart) -> None:
        self.present = np.flatnonzero(part.labels.counts)
        self.n_genes = 1 + len(self.present) if len(self.present) > 2 else 0

    def expressed(self, genes: Bools, columns: Bools) -> Bools:
        unlike_the_first = (genes[..., 1:] ^ genes[..., 1:2]) & genes[..., :1]
        return np.concatenate([unlike_the_first.any(-1, keepdims=True), unlike_the_first], axis=-1)

    def applied(self, genes: Bools, training: TrainingSet) -> TrainingSet:
        labels = training.part.labels
        side = np.zeros(labels.n_classes, np.int64)
        side[self.present] = genes[1:]
        counts = np.eye(2)[side] * labels.counts[:, None]
        view = replace(training.view, sides=counts / counts.sum(axis=0).clip(1))
        return replace(training, labels=replace(labels, y=side[labels.y], n_classes=2), view=view)

    def described(
        self, training: TrainingSet, features: Sequence[Any], classes: Sequence[Any]
    ) -> dict[str, Any]:
        shares = () if training.view.sides is None else training.view.sides.T
        sides = ([classes[k] for k in np.flatnonzero(side).tolist()] for side in shares)
        return {"sides": sorted(sides, key=len)}


DIMENSIONS: dict[str, Callable[[TrainingPart], Dimension]] = {
    "rows": RowEditing,
    "ranges": Ranges,
    "classes": Classes,
}
