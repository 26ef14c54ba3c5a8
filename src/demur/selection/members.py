"""The pool of classifiers, and how a member's genes decide what it learns from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np
from sklearn.utils import _safe_indexing

from demur.arrays import Floats, Ints
from demur.classifiers.base import ProbabilityClassifier, ProbabilityModel
from demur.classifiers.foreign import ForeignModel, learn_probabilities, seeded
from demur.classifiers.numeric import NumericClassifier, Priors, Training, numbers
from demur.errors import InputError
from demur.plain import stored
from demur.progress import log
from demur.seeds import child_seed
from demur.selection.cube import Member, genes_of
from demur.tables.encoded import Encoded
from demur.tables.folds import Labels, Split


@stored("member")
@dataclass(frozen=True)
class MemberModel:
    columns: Ints
    model: ProbabilityModel

    def probabilities(self, data: Encoded) -> Floats:
        own = _narrowed(data, self.columns, foreign=isinstance(self.model, ForeignModel))
        probabilities = self.model.probabilities(own)
        # As scikit-learn's GaussianNB gives on a constant column.
        undefined = np.isnan(probabilities).any(axis=1, keepdims=True)
        return np.where(undefined, 1 / probabilities.shape[1], probabilities)


class Pool:
    """Named classifiers, seeded, over the features of one encoded table."""

    def __init__(self, classifiers: Sequence[tuple[str, Any]], data: Encoded, seed: int) -> None:
        self.names = [name for name, _ in classifiers]
        self.seeds = [child_seed(seed, "classifier", name) for name in self.names]
        self.estimators = [seeded(e, s) for (_, e), s in zip(classifiers, self.seeds, strict=True)]
        # However many columns a feature is encoded as, it has one gene.
        self.features, self.gene_of_column = np.unique(data.source, return_inverse=True)
        self._have_failed: set[str] = set()

    @property
    def n_genes(self) -> int:
        return len(self.features)

    def whole(self, classifier: int) -> Member:
        """The classifier on all features."""
        return classifier, b"\1" * self.n_genes

    def features_of(self, member: Member) -> list[int]:
        """Positions among the table's features."""
        return self.features[genes_of(member)].tolist()

    def learn(self, member: Member, data: Encoded, labels: Labels) -> MemberModel:
        """Another library's classifier may refuse its columns. It then gives the class priors."""
        columns, place = np.flatnonzero(genes_of(member)[self.gene_of_column]), member[0]
        estimator, seed = self.estimators[place], self.seeds[place]
        own = _narrowed(data, columns, foreign=not isinstance(estimator, ProbabilityClassifier))
        try:
            model = learn_probabilities(estimator, own, labels, seed)
        except ValueError as error:
            # scikit-learn's error for a wrong setting is a TypeError too.
            if isinstance(error, InputError | TypeError):
                raise InputError(f"Classifier {self.names[place]!r}: {error}") from error
            self._note_failure(self.names[place], error)
            model = Priors(labels.counts / len(labels))
        return MemberModel(columns, model)

    def _note_failure(self, name: str, error: Exception) -> None:
        if name not in self._have_failed:
            self._have_failed.add(name)
            _warn_once(f"{name} gives the class priors on features that it cannot fit: {error}")


class Fold:
    """Gives any member's posteriors for the test rows of one split."""

    def __init__(self, pool: Pool, data: Encoded, labels: Labels, split: Split) -> None:
        train, test = split
        self.pool, self.labels = pool, labels.take(train)
        self.train, self.test = data.take(train), data.take(test)
        self._trainers = {
            place: estimator.trainer(self._training.sample)
            for place, estimator in enumerate(pool.estimators)
            if isinstance(estimator, NumericClassifier)
        }

    def posteriors(self, member: Member) -> Floats:
        """Classes × test rows. Ruta's six skip the work that all subsets of features share."""
        if member[0] not in self._trainers:
            return self.pool.learn(member, self.train, self.labels).probabilities(self.test).T
        columns = genes_of(member)[self._gene_of_number].nonzero()[0]
        discriminant = self._trainers[member[0]](columns)
        posteriors = np.zeros((self.labels.n_classes, len(self.test)))
        posteriors[self._training.present] = discriminant.posteriors(self._test_numbers)
        return posteriors

    @cached_property
    def _training(self) -> Training:
        return Training.of(self.train, self.labels)

    @cached_property
    def _gene_of_number(self) -> Ints:
        return self.pool.gene_of_column[self._training.dense.columns]

    @cached_property
    def _test_numbers(self) -> Floats:
        return numbers(self._training.dense, self.test)


def _narrowed(data: Encoded, columns: Ints, foreign: bool) -> Encoded:
    """These columns. A foreign estimator may encode for itself, and so gets the table's too."""
    narrowed = data.columns(columns)
    if not foreign or data.origin is None:
        return narrowed
    table, rows = data.origin
    features = np.unique(narrowed.source)
    return replace(narrowed, origin=(_safe_indexing(table, features, axis=1), rows))


@cache
def _warn_once(message: str) -> None:
    log.warning("%s", message)
