"""The pool of classifiers trains the members."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np

from demur._core.arrays import Floats, Ints
from demur._core.seeds import child_seed
from demur.classifiers.base import ProbabilityClassifier
from demur.classifiers.fitted.base import ProbabilityModel
from demur.classifiers.fitted.discriminants import Priors, numbers
from demur.classifiers.foreign import ForeignModel, learn_probabilities, seeded
from demur.classifiers.prtools.numeric import MOST_LEVELS, NumericClassifier, NumericRows, Trainer
from demur.errors import InputError
from demur.progress import log
from demur.selection.genes.cube import Member, genes_of
from demur.selection.genes.genome import Genome
from demur.selection.genes.training_sets import TrainingPart, TrainingSet, ViewedModel
from demur.selection.system import MemberModel, narrowed
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels, Split

# What a fold keeps of its most recent training sets.
CACHED_CELLS = 2**19
MOST_CACHED = 128


class Pool:
    """The pool holds named and seeded classifiers, and the meaning of their genes."""

    def __init__(self, classifiers: Sequence[tuple[str, Any]], genome: Genome, seed: int) -> None:
        self.names = [name for name, _ in classifiers]
        self.genome = genome
        self.seeds = [child_seed(seed, "classifier", name) for name in self.names]
        self.estimators = [seeded(e, s) for (_, e), s in zip(classifiers, self.seeds, strict=True)]
        self._have_failed: set[str] = set()

    @property
    def whole(self) -> list[Member]:
        """Give each classifier on all features."""
        return [self.genome.whole(place) for place in range(len(self.names))]

    def learn(self, member: Member, part: TrainingPart) -> ProbabilityModel:
        treatment = self.genome.treatment_of(member)
        training_set = self.genome.training_set(treatment, part)
        model = self.learn_from(member, *training_set.table)
        return ViewedModel(training_set.view, model) if any(treatment) else model

    def learn_from(self, member: Member, data: Encoded, labels: Labels) -> MemberModel:
        """Another library's classifier may refuse its columns. It then gives the class priors."""
        columns = self.genome.columns_of(member)
        place = member[0]
        estimator = self.estimators[place]
        seed = self.seeds[place]
        is_foreign = not isinstance(estimator, ProbabilityClassifier)
        own = narrowed(data, columns, is_foreign)
        if is_foreign and _is_constant(own):  # on which GaussianNB, for one, answers NaN
            return MemberModel(columns, Priors(labels.counts / len(labels)))
        try:
            model = learn_probabilities(estimator, own, labels, seed)
        except ValueError as error:
            # scikit-learn's error for a wrong setting is a TypeError too.
            if isinstance(error, InputError | TypeError):
                raise InputError(f"Classifier {self.names[place]!r}: {error}") from error
            self._note_failure(self.names[place], error)
            model = Priors(labels.counts / len(labels))
        if isinstance(model, ForeignModel):  # a search tries features on which it is singular
            model = replace(model, may_be_undefined=True)
        return MemberModel(columns, model)

    def _note_failure(self, name: str, error: Exception) -> None:
        if name not in self._have_failed:
            self._have_failed.add(name)
            _warn_once(f"{name} gives the class priors on features that it cannot fit: {error}")


class FoldPredictor:
    """It gives any member's posteriors for the test rows of one split. No test row is left out."""

    def __init__(self, pool: Pool, data: Encoded, labels: Labels, split: Split) -> None:
        train, test = split
        part = TrainingPart(data.take(train), labels.take(train))
        cases = data.take(test)
        self._genome = pool.genome
        cells = len(data) * data.levels.clip(1, MOST_LEVELS).sum()

        @lru_cache(int(np.clip(CACHED_CELLS // cells, 1, MOST_CACHED)))
        def shared(treatment: bytes) -> _SharedTraining:
            return _SharedTraining(pool, pool.genome.training_set(treatment, part), cases)

        self._shared = shared

    def posteriors(self, member: Member) -> Floats:
        """Give classes × test rows."""
        shared = self._shared(self._genome.treatment_of(member))
        return shared.view.understood(shared.posteriors(member))


class _SharedTraining:
    """Members share a training set and its test.

    Ruta's six skip the work that all subsets of features share.
    """

    def __init__(self, pool: Pool, training_set: TrainingSet, test: Encoded) -> None:
        self.pool = pool
        self.view = training_set.view
        self.test = training_set.view.shown(test)
        self.train, self.labels = training_set.table
        self._trainers: dict[int, Trainer] = {}

    def posteriors(self, member: Member) -> Floats:
        place = member[0]
        estimator = self.pool.estimators[member[0]]
        if not isinstance(estimator, NumericClassifier):
            return self.pool.learn_from(member, self.train, self.labels).probabilities(self.test).T
        rows, genes, test = self._numeric
        if place not in self._trainers:
            self._trainers[place] = estimator.trainer(rows.sample)
        discriminant = self._trainers[place](genes_of(member)[genes].nonzero()[0])
        if len(rows.present) == self.labels.n_classes:
            return discriminant.posteriors(test)
        posteriors = np.zeros((self.labels.n_classes, len(self.test)))
        posteriors[rows.present] = discriminant.posteriors(test)
        return posteriors

    @cached_property
    def _numeric(self) -> tuple[NumericRows, Ints, Floats]:
        """Give the training rows as numbers, each number's gene, and the test rows' numbers."""
        rows = NumericRows.of(self.train, self.labels)
        genes = self.pool.genome.gene_of_column[rows.dense.columns]
        return rows, genes, numbers(rows.dense, self.test)


def _is_constant(data: Encoded) -> bool:
    values = np.nan_to_num(data.values, nan=np.inf)
    return not data.prescaled.any() and bool((values == values[:1]).all())


@cache
def _warn_once(message: str) -> None:
    log.warning("%s", message)
