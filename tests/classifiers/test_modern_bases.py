import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from demur.classifiers.blend import BlendClassifier
from demur.classifiers.logistic import LogisticClassifier
from demur.classifiers.trees.boosting import Boosting, BoostingClassifier, trees_of_booster
from demur.classifiers.trees.forest import ForestClassifier, grown_tree
from demur.classifiers.trees.tree_sum import TreeSum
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
def test_stored_boosting_equals_scikit_learn(classes):
    (X, y), columns = numeric(classes), np.array([0, 2, 3, 5])
    booster = HistGradientBoostingClassifier(max_iter=15).fit(X[:200, columns], y[:200])
    inputs, _ = TreeInputs.fit(Encoded.of(X), Labels(y, classes + 1), seed=0)
    model = Boosting(inputs, *trees_of_booster(booster, columns, classes + 1))
    stored = model.probabilities(Encoded.of(X))
    assert stored[:, 1:] == pytest.approx(booster.predict_proba(X[:, columns]), abs=1e-6)
    assert not stored[:, 0].any()


def test_boosting_finds_one_column_among_more_columns_than_rows():
    X = np.random.default_rng(0).normal(size=(400, 2000))
    y = X[:, 1900] > 0
    X[:, :500] = 1
    assert BoostingClassifier(random_state=0).fit(X[:60], y[:60]).score(X[60:], y[60:]) > 0.9


def test_stored_trees_equal_scikit_learn():
    X, y = numeric(3)
    trees = [
        DecisionTreeClassifier(min_samples_leaf=leaf).fit(X[:200], y[:200]) for leaf in (1, 7, 200)
    ]
    stored = TreeSum.of([grown_tree(tree.tree_, tree.classes_, 4) for tree in trees])
    assert stored.total(X)[:, 1:] == pytest.approx(sum(t.predict_proba(X) for t in trees), abs=1e-6)


def test_a_grown_tree_keeps_none_of_scikit_learns_arrays_alive():
    X, y = numeric(3)
    tree = DecisionTreeClassifier().fit(X, y)
    references = sys.getrefcount(tree.tree_)
    grown = grown_tree(tree.tree_, tree.classes_, 4)
    held = sys.getrefcount(tree.tree_) - references
    assert held == 0
    assert len(grown.column) == tree.tree_.node_count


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
    X[::20, 0], X[5::20, 0] = np.finfo(float).max, np.finfo(float).min
    assert base.set_params(random_state=0).fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.9
