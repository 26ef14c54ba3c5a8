"""No inner tuning lets a row's own group, or a later row, vote on it."""

from dataclasses import replace

import by_definition
import numpy as np
import pandas as pd
import pytest
import sklearn
from by_definition import synthetic
from compared import compare, prepared_of
from sklearn.model_selection import GroupKFold, cross_validate

from demur import (
    BoostingClassifier,
    CertifiedClassifier,
    MCTClassifier,
    NaiveBayesClassifier,
    NeighboursClassifier,
    SSTClassifier,
    TCMNNClassifier,
)
from demur.classifiers.neighbours import leave_one_out, search
from demur.classifiers.validation import validation_splits
from demur.rejection.metrics import augrc
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels

GRID = [1, 3, 9, 27]
TIES = [("groups",), ("times",), ("groups", "times")]


def tied(kind, ties, seed):
    """Groups that each last a short while, in shuffled rows."""
    data, labels, _ = synthetic(kind, 150, 0, gaps=0.03, seed=seed)
    random = np.random.default_rng(seed)
    groups = random.integers(50, size=150)
    known = {"groups": groups, "times": groups + random.integers(4, size=150)}
    return data, replace(labels, **{tie: known[tie] for tie in ties})


def left_out(data, labels):
    """Each tested row's class, and its voters' classes and distances."""
    for train, test in validation_splits(labels, leave_one_out.FOLDS, 0):
        if labels.groups is not None:
            assert not set(labels.groups[train]) & set(labels.groups[test])
        if labels.times is not None:
            assert labels.times[train].max() < labels.times[test].min()
        between = by_definition.distances_to(data.take(train), data.take(test))
        for truth, distances in zip(labels.y[test], between, strict=True):
            yield truth, labels.y[train], distances


@pytest.mark.parametrize("ties", TIES)
@pytest.mark.parametrize("kind", ["mixed", "categorical", "whole numbers"])
def test_neighbours_takes_the_k_of_the_definition(kind, ties):
    data, labels = tied(kind, ties, seed=3)
    rows = list(left_out(data, labels))
    grid = range(1, 30)

    def error(k, truth, y, distances):
        votes = np.bincount(y[distances <= np.sort(distances)[:k][-1] * (1 + 1e-9)], minlength=3)
        return ((votes / votes.sum() - np.eye(3)[truth]) ** 2).sum()

    best = min(grid, key=lambda k: round(np.mean([error(k, *row) for row in rows]), 12))
    assert NeighboursClassifier(grid).learn(data, labels).n_neighbors == best


@pytest.mark.parametrize("ties", TIES)
@pytest.mark.parametrize("kind", ["numeric", "mixed"])
def test_tcmnn_scores_each_k_as_the_definition_does(kind, ties):
    data, labels = tied(kind, ties, seed=4)
    rows = list(left_out(data, labels))
    between = by_definition.distances(data, data.values)

    def alpha(k, trial, y, distances):
        same, other = (np.sort(distances[side])[:k] for side in (y == trial, y != trial))
        return same.mean() / other.mean() if len(same) and other.any() else np.inf

    def loss(k):
        alphas = np.array([[alpha(k, trial, *row[1:]) for trial in range(3)] for row in rows])
        peers = by_definition.strangeness(between, labels.y, k)
        reach = peers >= alphas.min(axis=1, keepdims=True) * (1 - 1e-9)
        return augrc(reach.sum(axis=1), alphas.argmin(axis=1) == [row[0] for row in rows])

    expected = {k: loss(k) for k in GRID}
    assert TCMNNClassifier(GRID).leave_one_out(data, labels) == pytest.approx(expected)


def near_copies(n_groups=150, size=4):
    """A fifth of the groups have the wrong class, which only their own rows can tell."""
    random = np.random.default_rng(0)
    groups = np.arange(n_groups).repeat(size)
    centres = random.normal(size=(n_groups, 3))
    y = (centres[:, 0] > 0) ^ (random.random(n_groups) < 0.2)
    X = centres[groups] + 0.01 * random.normal(size=(len(groups), 3))
    return X, y[groups].astype(np.int64), groups


@pytest.mark.parametrize("tie", ["groups", "time"])
@pytest.mark.parametrize(
    "estimator",
    [
        NeighboursClassifier(GRID),
        TCMNNClassifier(GRID),
        MCTClassifier(NaiveBayesClassifier(), TCMNNClassifier(GRID), random_state=0),
        SSTClassifier(NaiveBayesClassifier(), TCMNNClassifier(GRID), random_state=0),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_near_copies_do_not_choose_a_small_k(estimator, tie):
    X, y, groups = near_copies()
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(groups, "D")
    given = {"groups": [f"car {group}" for group in groups], "time": days}
    assert estimator.fit(X, y).model_.settings["n_neighbors"] == 1
    assert estimator.fit(X, y, **{tie: given[tie]}).model_.settings["n_neighbors"] >= 9


@pytest.mark.parametrize("tie", ["groups", "times"])
def test_compare_tunes_by_group_and_time(tie):
    X, y, groups = near_copies()
    prepared = prepared_of(pd.DataFrame(X, columns=list("abc")), pd.Series(y, name="y"))
    prepared = replace(prepared, labels=replace(prepared.labels, **{tie: groups}))
    _, _, settings = compare(prepared, ["nn"])
    for method in ("nn", "tcmnn", "mct-nn", "sst-nn"):
        chosen = settings[method].query("setting == 'n_neighbors'")["value"].astype(int)
        assert chosen.min() > 1, method


def test_certify_tunes_by_group():
    X, y, groups = near_copies()
    certified = CertifiedClassifier("tcmnn", accuracy=0.6, random_state=0).fit(X, y, groups)
    assert certified.model_.classifier.n_neighbors >= 10


def test_routed_groups_reach_the_estimator_as_well_as_the_splitter():
    X, y, groups = near_copies()
    with sklearn.config_context(enable_metadata_routing=True):
        run = {"cv": GroupKFold(2), "params": {"groups": groups}, "return_estimator": True}
        fitted = cross_validate(NeighboursClassifier(GRID), X, y, **run)["estimator"]
    assert min(each.model_.n_neighbors for each in fitted) >= 9


@pytest.mark.parametrize("estimator", [NeighboursClassifier, TCMNNClassifier])
def test_a_single_group_gets_the_middle_candidate(estimator):
    X, y, _ = near_copies(20)
    assert estimator([1, 5, 9]).fit(X, y, groups=0 * y).model_.n_neighbors == 5


def test_the_pairs_measured_do_not_grow_with_the_square_of_a_group(monkeypatch):
    measure = search._measure
    pairs = []
    monkeypatch.setattr(search, "_measure", lambda *a: (pairs.append(len(a[-1])), measure(*a)))

    def measured(size):
        X, y, groups = near_copies(20, size)
        pairs.clear()
        NeighboursClassifier([1, 3]).learn(Encoded.of(X), Labels(y, 2, groups))
        return sum(pairs)

    assert 0 < measured(200) < 20 * measured(20)


def test_validation_tests_the_latest_period_first_unless_it_is_tiny():
    y = np.arange(100) % 2
    _, test = validation_splits(Labels(y, 2, times=np.arange(100)), 4, 0)[0]
    assert list(test) == list(range(80, 100))
    lumps = np.repeat([0, 1, 2], [40, 58, 2])
    assert [len(test) for _, test in validation_splits(Labels(y, 2, times=lumps), 4, 0)] == [58, 2]


def test_a_single_time_leaves_validation_to_the_groups():
    groups = np.arange(100) // 10
    splits = validation_splits(Labels(np.arange(100) % 2, 2, groups, 0 * groups), 5, 0)
    assert len(splits) == 5
    assert not any(set(groups[train]) & set(groups[test]) for train, test in splits)


def test_boosting_learns_from_the_period_that_it_validates_on():
    random = np.random.default_rng(0)
    time = np.arange(4000)
    X = random.normal(size=(4000, 2))
    y = np.where(time >= 3800, 2, X[:, 0] > 0)
    X[y == 2, 1] += 10
    model = BoostingClassifier(random_state=0).fit(X, y, time=time)
    assert list(model.predict([[0, 10]])) == [2]
