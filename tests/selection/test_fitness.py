import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_classification
from sklearn.tree import DecisionTreeClassifier

from demur.catalogue import PAPER_CLASSIFIERS
from demur.classifiers.prtools.lmnc import LMNCClassifier
from demur.classifiers.prtools.pfsvc import PFSVCClassifier
from demur.progress import Progress
from demur.selection.combiners import combine
from demur.selection.designs import DESIGNS, Problem
from demur.selection.fitness import Fitness
from demur.selection.genes.cube import System, systems_of
from demur.selection.genes.genome import Genome
from demur.selection.genes.training_sets import TrainingPart
from demur.selection.members import Pool
from demur.selection.outputs import OutOfFold
from demur.settings.select import (
    COMBINERS,
    DIMENSIONS,
    SearchSettings,
    SelectSettings,
)
from demur.tables.encoding.encoded import Encoded
from demur.tables.encoding.encoder import Encoder
from demur.tables.folds import Labels, make_splits

BY_DEFINITION = {
    "mean": lambda p: p.mean(axis=0),
    "min": lambda p: p.min(axis=0),
    "max": lambda p: p.max(axis=0),
    "product": lambda p: np.exp(np.log(p + 1e-100).mean(axis=0)),
    "majority": lambda p: (
        (np.eye(p.shape[1])[p.argmax(axis=1)].sum(axis=0).T + 1) / (len(p) + p.shape[1])
    ),
}


def pool_of(*names):
    return [(name, SelectSettings().estimator(name)) for name in names]


def problem_of(names, width=3, loss=(), **settings):
    X, y = make_classification(80, width, n_redundant=0, class_sep=0.7, random_state=1)
    table = Encoded.of(X), Labels(y, 2)
    return Problem(pool_of(*names), *table, SearchSettings(**settings), 0, Progress(""), *loss)


@pytest.mark.parametrize("combiner", COMBINERS)
@given(st.integers(0, 10_000), st.integers(1, 4), st.sets(st.integers(0, 8), min_size=1))
def test_combiners_follow_their_definitions(combiner, seed, classes, members):
    posteriors = np.random.default_rng(seed).choice([0, 0.25, 0.5, 1], (9, classes, 20))
    supports = combine(posteriors, ["mean", combiner], [[3, 4], list(members)])
    expected = BY_DEFINITION[combiner](posteriors[list(members)])
    assert supports[1] == pytest.approx(expected, rel=1e-10, abs=0)


def test_the_product_keeps_its_precision_at_any_size():
    posteriors = 10 ** -np.random.default_rng(0).exponential([[[0.3]], [[9]], [[60]]], (3, 2, 999))
    expected = np.cbrt((posteriors + 1e-100).prod(axis=0))
    found = combine(posteriors, ["product"], [[0, 1, 2]])[0]
    assert found == pytest.approx(expected, rel=1e-13, abs=0)


@pytest.fixture(scope="module")
def mixed():
    random = np.random.default_rng(0)
    y = np.append(random.integers(3, size=59), 3)
    table = pd.DataFrame(random.normal(size=(60, 3)) + y[:, None])
    table[3] = np.array(list("abcde"))[y + random.integers(2, size=60)]
    table = table.mask(random.random(table.shape) < 0.1).assign(flat=1.0).rename(columns=str)
    return Encoder.fit(table).transform(table), Labels(y, 5)


@pytest.mark.parametrize("dimensions", [(), DIMENSIONS])
def test_a_cached_fitness_equals_one_computed_afresh(mixed, dimensions):
    data, labels = mixed
    classifiers = [
        *pool_of(*PAPER_CLASSIFIERS, "c45", "nb", "nn"),
        ("tree", DecisionTreeClassifier(max_depth=2)),
        ("capped pfsvc", PFSVCClassifier(20, 2, 2)),
        ("capped lmnc", LMNCClassifier(max_rows=20, max_columns=2, max_classes=2)),
    ]
    pool = Pool(classifiers, Genome(TrainingPart(*mixed), dimensions), 0)
    splits = make_splits(labels, 2, 0)
    cubes = np.random.default_rng(0).random((2, 5, len(classifiers), pool.genome.n_genes)) < 0.3
    systems = systems_of(pool.genome.expressed(cubes), COMBINERS)

    def afresh(system):
        errors = 0
        for train, test in splits:
            part = TrainingPart(data.take(train), labels.take(train))
            models = [pool.learn(member, part) for member in system.members]
            posteriors = np.array([model.probabilities(data.take(test)).T for model in models])
            answers = BY_DEFINITION[system.combiner](posteriors).argmax(axis=0)
            errors += np.sum(answers != labels.y[test])
        return errors / len(labels)

    expected = list(map(afresh, systems))
    assert len(set(expected)) > 3
    fitness = Fitness(OutOfFold(pool, data, labels, splits))
    assert fitness(systems[:7]).tolist() == expected[:7]
    assert fitness(systems[::-1]).tolist() == expected[::-1]


def test_a_full_cache_gives_way_without_changing_any_fitness(mixed):
    data, labels = mixed
    pool = Pool(pool_of("ldc", "qdc", "pfsvc"), Genome(TrainingPart(*mixed)), 0)
    splits = make_splits(labels, 2, 0)
    systems = systems_of(np.random.default_rng(0).random((20, 5, 3, 5)) < 0.3, COMBINERS)
    cramped = Fitness(OutOfFold(pool, data, labels, splits, cache_bytes=0))
    found = [loss for i in range(0, 100, 2) for loss in cramped(systems[i : i + 2])]
    assert found == Fitness(OutOfFold(pool, data, labels, splits))(systems).tolist()


def test_an_excluded_combiner_counts_as_error_one():
    assert problem_of(["ldc"]).fitness([System("min", ())]).tolist() == [1]


def exhaustive_optimum(problem, layers):
    cubes = np.repeat(np.array(list(layers), bool)[:, None], len(problem.settings.combiners), 1)
    return problem.fitness(systems_of(cubes, problem.settings.combiners)).min()


@pytest.mark.parametrize("archive", [False, True])
def test_the_search_finds_the_exhaustive_optimum_of_a_tiny_space(archive):
    problem = problem_of(["ldc", "qdc", "pfsvc"], combiners=["mean", "majority"], archive=archive)
    layers = itertools.product(itertools.product((0, 1), repeat=3), repeat=3)
    found = DESIGNS["MCSS-3D"](problem)
    assert found.error == exhaustive_optimum(problem, layers) < DESIGNS["SB"](problem).error
    assert problem.fitness([found.system]) == found.error


def test_the_search_over_classifiers_alone_finds_their_best_subset():
    problem = problem_of(PAPER_CLASSIFIERS)
    found = DESIGNS["MCSS-1D"](problem)
    assert found.error == exhaustive_optimum(
        problem, itertools.product([[0] * 3, [1] * 3], repeat=6)
    )
    assert all(member in problem.pool.whole for member in found.system.members)


def test_the_archive_keeps_a_system_whose_cube_died():
    gains = []
    for width in range(5, 10):
        problem = problem_of(["ldc", "qdc"], width, population=1, generations=30, archive=True)
        found = DESIGNS["MCSS-3D"](problem)
        assert found.error == found.history[-1].best_so_far
        gains.append(found.history[-1].best_system - found.error)
    assert max(gains) > 0


def test_another_loss_steers_the_same_search():
    def share_not_called_first(supports, truth):
        return (supports.argmax(axis=1) != 0).mean(axis=1)

    problem = problem_of(["ldc", "qdc"], loss=[share_not_called_first], generations=10)
    found = DESIGNS["MCSS-3D"](problem)
    assert found.loss < 0.4
    assert (
        problem.learn(found.system).probabilities(problem.part.data).argmax(axis=1) == 0
    ).mean() > 0.6


def test_the_fitness_of_a_long_table_comes_from_a_sample():
    assert len(problem_of(["ldc"], search_rows=30).fitness.outputs.truth) == 30
