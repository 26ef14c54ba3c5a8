"""A classifier has a gene for each feature, and then the genes of each dimension."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from demur._core.arrays import Bools, Ints
from demur.selection.genes.cube import Member, genes_of
from demur.selection.genes.dimensions import DIMENSIONS, Dimension
from demur.selection.genes.training_sets import TrainingPart, TrainingSet


class Genome:
    def __init__(self, part: TrainingPart, dimensions: Sequence[str] = ()) -> None:
        # However many columns a feature is encoded as, it has one gene.
        self.features, self.gene_of_column = np.unique(part.data.source, return_inverse=True)
        self.n_features = self.n_genes = len(self.features)
        self._dimensions: list[tuple[Dimension, slice]] = []
        for dimension in (make(part) for name, make in DIMENSIONS.items() if name in dimensions):
            first = self.n_genes
            self.n_genes = self.n_genes + dimension.n_genes
            self._dimensions.append((dimension, slice(first, self.n_genes)))

    def whole(self, classifier: int) -> Member:
        """Give the classifier on all features, rows, values and classes."""
        return classifier, (b"\1" * self.n_features).ljust(self.n_genes, b"\0")

    def expressed(self, genes: Bools) -> Bools:
        """Unset the genes that have no effect, so that equal members are trained once.

        A classifier with no feature is left with no gene at all.
        """
        if self.n_genes == self.n_features:
            return genes
        features = genes[..., : self.n_features]
        columns = genes[..., self.gene_of_column]
        others = (d.expressed(genes[..., own], columns) for d, own in self._dimensions if d.n_genes)
        return np.concatenate([features, *others], axis=-1) & features.any(-1, keepdims=True)

    def features_of(self, member: Member) -> list[int]:
        """Give its positions among the table's features."""
        return self.features[genes_of(member)[: self.n_features]].tolist()

    def columns_of(self, member: Member) -> Ints:
        return np.flatnonzero(genes_of(member)[self.gene_of_column])

    def treatment_of(self, member: Member) -> bytes:
        """Give the genes but for the features'. Members that share them share a training set."""
        return member[1][self.n_features :]

    def training_set(self, treatment: bytes, part: TrainingPart) -> TrainingSet:
        genes = np.frombuffer(bytes(self.n_features) + treatment, bool)
        training_set = TrainingSet(part, np.arange(len(part.labels)), part.labels)
        for dimension, own in self._dimensions:
            if genes[own].any():
                training_set = dimension.applied(genes[own], training_set)
        return training_set

    def described(
        self, member: Member, part: TrainingPart, features: Sequence[Any], classes: Sequence[Any]
    ) -> dict[str, Any]:
        """Describe all that the member's genes choose, under the features' and classes' names."""
        training_set = self.training_set(self.treatment_of(member), part)
        choices = {"features": [features[feature] for feature in self.features_of(member)]}
        for dimension, _ in self._dimensions:
            choices |= dimension.described(training_set, features, classes)
        return choices
