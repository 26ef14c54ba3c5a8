import by_definition
import numpy as np
import pytest
from by_definition import synthetic, tables
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.utils.estimator_checks import check_estimator

from demur import InputError, MCTClassifier, NeighboursClassifier, SSTClassifier, TCMNNClassifier
from demur.typicalness.strangeness import ConformalClassifier


def ratio(X, y):
    return by_definition.strangeness(cdist(X, X), y, 3)


def from_class_mean(X, y):
    members = y[:, None] == np.arange(y.max() + 1)
    means = members.T @ X / np.maximum(1, members.sum(axis=0))[:, None]
    return np.linalg.norm(X - means[y], axis=1)


@settings(max_examples=20)
@given(tables, st.booleans())
def test_tcmnn_written_as_a_plug_in_gives_tcmnn(table, mondrian):
    data, labels, queries = table
    plugged = ConformalClassifier(ratio, mondrian=mondrian).learn(data, labels).assess(queries)
    built_in = TCMNNClassifier(3, mondrian=mondrian).learn(data, labels).assess(queries)
    np.testing.assert_array_equal(plugged.p_values, built_in.p_values)


@pytest.mark.parametrize("wrapper", [SSTClassifier, MCTClassifier])
def test_serves_as_a_meta_classifier(wrapper):
    data, labels, queries = synthetic("mixed", 50, 5, seed=1)

    def p_values(meta):
        estimator = wrapper(NeighboursClassifier(), meta, random_state=0)
        if wrapper is SSTClassifier:
            estimator.set_params(weight=2, mondrian=True)
        return estimator.learn(data, labels).assess(queries).p_values

    np.testing.assert_array_equal(
        p_values(ConformalClassifier(ratio)), p_values(TCMNNClassifier(3))
    )


def test_negative_strangeness_ties_with_itself():
    model = ConformalClassifier(lambda X, y: np.full(len(y), -2.0)).fit([[0], [1]], [0, 1])
    assert model.predict_p([[5]]).tolist() == [[1, 1]]


def test_max_rows_bounds_the_bag():
    sizes = set()
    data, labels, queries = synthetic("numeric", 100, 2)
    estimator = ConformalClassifier(lambda X, y: sizes.add(len(X)) or X[:, 0], max_rows=10)
    estimator.learn(data, labels).assess(queries)
    assert sizes == {11}


@pytest.mark.parametrize(
    "options",
    [
        {"strangeness": lambda X, y: 1.0},
        {"strangeness": lambda X, y: X},
        {"strangeness": lambda X, y: y * np.nan},
        {"strangeness": "ratio"},
        {"strangeness": ratio, "max_rows": 0},
    ],
)
def test_faults_are_named(options):
    with pytest.raises(InputError, match="must"):
        ConformalClassifier(**options).fit([[0], [1]], [0, 1]).predict([[2]])


def test_scikit_learn_conventions():
    # In one test, as a function's address in the names of many would differ between workers.
    check_estimator(ConformalClassifier(from_class_mean, max_rows=60))
