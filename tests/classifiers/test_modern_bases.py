from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from demur.classifiers import logistic
from demur.classifiers.blend import BlendClassifier
from demur.classifiers.fitted.tree_sum import TreeSum
from demur.classifiers.logistic import LogisticClassifier
from demur.classifiers.trees import boosting
from demur.classifiers.trees.bins import Bins
from demur.classifiers.trees.boosting import Booster, BoostingClassifier
from demur.classifiers.trees.forest import ForestClassifier
from demur.classifiers.trees.gini import grow_tree
from demur.classifiers.trees.newton import PENALTY, Table
from demur.tables.encoding.encoded import Encoded
from demur.tables.encoding.tree_inputs import TreeInputs
from demur.tables.folds import Labels

BASES = [BoostingClassifier(), ForestClassifier(n_trees=10), LogisticClassifier()]


def numeric(classes):
    X, y = make_classification(300, 6, n_informative=4, n_classes=classes, random_state=0)
    return X.astype(np.float32), y + 1  # class 0 has no row


@parametrize_with_checks(
    [*BASES, BlendClassifier([ForestClassifier(n_trees=4), LogisticRegression()])]
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("classes", [2, 4])
def test_boosting_equals_scikit_learns_where_nothing_is_random(classes):
    X, y = (part[:250] for part in numeric(classes))
    settings = {"max_leaf_nodes": 6, "min_samples_leaf": 15, "l2_regularization": PENALTY}
    peer = HistGradientBoostingClassifier(max_iter=8, **settings).fit(X, y)
    booster = Booster(Table.of(Bins.of(X)), Labels(y, classes + 1), 0.1, 6, 15, tried=6, seed=0)
    start, rounds, _ = booster.run(np.arange(250), np.arange(0), 8)
    trees = TreeSum.of([tree for trees in rounds for tree in trees], classes + 1)
    own = softmax(start + trees.total(X), axis=1)
    assert own[:, 1:] == pytest.approx(peer.predict_proba(X), abs=1e-5)
    assert not own[:, 0].any()


def test_where_rows_take_turns_each_tree_still_moves_all_of_them(monkeypatch):
    """A row that missed a tree would be corrected twice, and the scores would overshoot."""
    monkeypatch.setattr(boosting, "_MOST_ROWS_PER_ROUND", 2500)
    random = np.random.default_rng(0)
    X = random.integers(2, size=(10_000, 1))
    y = (random.random(10_000) < np.where(X[:, 0], 0.9, 0.3)).astype(np.int64)
    booster = Booster(Table.of(Bins.of(X)), Labels(y, 2), 0.1, 4, 1, tried=1, seed=0)
    start, rounds, _ = booster.run(np.arange(10_000), np.arange(0), 100)
    trees = TreeSum.of([tree for trees in rounds for tree in trees], 2)
    output = softmax(start + trees.total(np.array([[0.0], [1.0]])), axis=1)[:, 1]
    assert output == pytest.approx([y[X[:, 0] == side].mean() for side in (0, 1)], abs=0.005)


def test_the_first_step_for_a_rare_class_is_bounded():
    """Newton's own would be 0.2 × 19.8 / (0.198 + the penalty), which is over 7."""
    y = (np.arange(2000) < 20).astype(np.int64)
    X = y[:, None].astype(float)
    booster = Booster(Table.of(Bins.of(X)), Labels(y, 2), 0.2, 2, 1, tried=1, seed=0)
    _, (trees,), _ = booster.run(np.arange(2000), np.arange(0), 1)
    assert TreeSum.of(trees, 2).total(X[:1])[0, 1] == 1


def test_a_class_of_one_in_two_thousand_keeps_its_counterexamples():
    """All other rows start with a gradient so small that a fixed bound would trim them."""
    y = np.arange(40_000) < 20
    X = (np.arange(40_000) < 2000)[:, None].astype(float)
    booster = Booster(Table.of(Bins.of(X)), Labels(y.astype(int), 2), 0.1, 2, 1, tried=1, seed=0)
    start, rounds, _ = booster.run(np.arange(len(y)), np.arange(0), 60)
    trees = TreeSum.of([tree for trees in rounds for tree in trees], 2)
    chances = softmax(start + trees.total(np.array([[0.0], [1]])), axis=1)[:, 1]
    assert chances[0] < y.mean() / 5
    assert chances[1] == pytest.approx(20 / 2000, rel=0.05)


def test_the_further_rounds_learn_from_the_validation_rows_too():
    X = np.repeat([[0.0], [1], [2]], 100, axis=0)
    y = (X[:, 0] == 1).astype(np.int64)
    booster = Booster(Table.of(Bins.of(X)), Labels(y, 2), 0.1, 4, 1, tried=1, seed=0)
    is_tested = (X[:, 0] == 2) | (np.arange(300) % 2 == 0)  # training sees no row at 2
    answers = []
    for further in (0, 20):
        start, rounds, _ = booster.run(*map(np.flatnonzero, (~is_tested, is_tested)), 5, further)
        trees = TreeSum.of([tree for trees in rounds for tree in trees], 2)
        answers.append((start + trees.total(X[-1:])).argmax())
    assert answers == [1, 0]


def test_boosting_finds_one_column_among_more_columns_than_rows():
    X = np.random.default_rng(0).normal(size=(400, 2000))
    y = X[:, 1900] > 0
    X[:, :500] = 1
    assert BoostingClassifier(random_state=0).fit(X[:60], y[:60]).score(X[60:], y[60:]) > 0.9


def test_among_many_columns_boosting_keeps_one_whose_class_lies_at_both_ends():
    X = np.random.default_rng(0).normal(size=(400, 1500))
    y = np.abs(X[:, 1400]) > 0.7
    assert BoostingClassifier(random_state=0).fit(X[:150], y[:150]).score(X[150:], y[150:]) > 0.9


@pytest.mark.parametrize("leaf", [1, 30, 200])
def test_a_tree_that_tries_every_column_equals_scikit_learns(leaf):
    X, y = (part[:250] for part in numeric(3))
    X = X[y.argsort()]
    y = np.sort(y)
    weights = np.random.default_rng(0).integers(1, 4, 250)
    bins = Bins.of(X)
    peer = DecisionTreeClassifier(min_samples_leaf=leaf)
    peer.fit(X.repeat(weights, axis=0), y.repeat(weights))
    tree = grow_tree(bins.codes, bins.edges, y, weights, 6, leaf, False, np.random.default_rng(0))
    assert TreeSum.of([tree], 4).total(X)[:, 1:] == pytest.approx(peer.predict_proba(X), abs=1e-6)


def test_a_random_tree_cuts_anywhere_between_the_values_and_fits_every_row():
    X = np.append(np.arange(99.0), 198)[:, None]
    y = np.arange(100) % 2
    X = X[y.argsort()]
    y = np.sort(y)
    bins = astuple(Bins.of(X))[:2]
    random = np.random.default_rng(0)
    trees = [grow_tree(*bins, y, np.ones(100, np.int64), 1, 1, True, random) for _ in range(300)]
    forest = TreeSum.of(trees, 2)
    assert forest.total(X)[np.arange(100), y] == pytest.approx(300)
    assert np.mean(forest.threshold[forest.roots] > 98) == pytest.approx(0.35, abs=0.1)


@given(st.integers(1, 2000), st.integers(1, 600))
def test_a_value_is_in_the_first_bin_whose_edge_it_does_not_exceed(rows, distinct):
    values = np.random.default_rng(rows).integers(distinct, size=(rows, 1)).astype(np.float32)
    bins = Bins.of(values)
    assert (bins.codes[0] == (values > bins.edges[0]).sum(axis=1)).all()
    assert len(np.unique(bins.codes)) == bins.counts[0] >= min(len(np.unique(values)), 128)


def test_a_frequent_value_leaves_the_bins_to_the_others():
    values = np.append(np.zeros(9000), np.arange(1000.0))[:, None]
    assert Bins.of(values, 64).counts[0] > 50


def test_a_rows_class_rates_do_not_depend_on_its_own_class():
    data = Encoded.of(np.arange(200)[:, None], levels=[200])
    y = np.arange(200) % 2
    _, numbers = TreeInputs.fit(data, Labels(y, 2), seed=0)
    assert numbers[:, -1] == pytest.approx(0.5)


@pytest.mark.parametrize("base", BASES, ids=repr)
def test_thousands_of_categories_gaps_and_a_one_row_class(base):
    random = np.random.default_rng(0)
    code = random.integers(0, 1200, 6000)
    X = pd.DataFrame({"code": [f"c{c}" for c in code], "size": random.normal(size=6000)})
    X.loc[::7, "size"] = np.nan
    y = np.where(code % 2, "odd", "even")
    y[0] = "lone"
    fitted = base.set_params(random_state=0).fit(X[:5000], y[:5000])
    assert fitted.score(X[5000:], y[5000:]) > 0.9
    assert (fitted.predict_proba(X[:1]) == fitted.predict_proba(X[:50])[:1]).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("base", BASES, ids=repr)
def test_the_largest_float_as_a_mark_for_gaps_overflows_nothing(base):
    X, y = make_classification(300, 4, class_sep=2, random_state=0)
    X[::20, 0] = np.finfo(float).max
    X[5::20, 0] = np.finfo(float).min
    assert base.set_params(random_state=0).fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.9


@pytest.mark.parametrize("classes", [2, 4])
def test_logistic_is_scikit_learns_regression_of_its_inputs(classes, monkeypatch):
    monkeypatch.setattr(logistic, "_STRENGTHS", (0.5,))
    X, y = make_classification(300, 6, n_informative=4, n_classes=classes, random_state=0)
    model = LogisticClassifier(0).fit(X, y)
    inputs = model.model_.inputs.transform(Encoded.of(X))
    peer = LogisticRegression(C=0.5, tol=1e-8, max_iter=1000).fit(inputs, y)
    assert model.predict_proba(X) == pytest.approx(peer.predict_proba(inputs), abs=5e-3)
