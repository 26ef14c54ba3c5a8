import by_definition
import numpy as np
import pytest
from by_definition import KINDS, synthetic, tables
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from demur import InputError, NeighboursClassifier
from demur.classifiers.neighbours import search
from demur.classifiers.neighbours.classifier import nearest_rows
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels


def shares(distances, labels, k):
    kth = np.sort(distances, axis=1)[:, :k][:, -1:]
    votes = (distances <= kth * (1 + 1e-9)) @ np.eye(labels.n_classes)[labels.y]
    return votes / votes.sum(axis=1, keepdims=True)


def assert_as_defined(data, labels, queries, k, scale=True):
    found = NeighboursClassifier(k, scale).learn(data, labels).probabilities(queries)
    expected = shares(by_definition.distances_to(data, queries, scale), labels, k)
    np.testing.assert_array_equal(found, expected)


@given(tables, st.integers(1, 9), st.booleans())
def test_all_rows_up_to_the_kth_distance_vote(table, k, scale):
    assert_as_defined(*table, k, scale)


@pytest.mark.parametrize("kind", KINDS)
def test_deep_trees_and_many_batches_lose_no_neighbour(kind, monkeypatch):
    monkeypatch.setattr(search, "MOST_QUERIES", 64)
    assert_as_defined(*synthetic(kind, 700, 150, gaps=0.01), k=7)


@pytest.mark.parametrize(
    ("offset", "unit"),
    [(1e9, 1), (1e7, 1), (1e4, 1e-2), (0, 1e-22), (0, 1e-60), (0, 1e19), (0, 1e38), (1e90, 1e85)],
)
def test_numbers_that_single_precision_cannot_tell_apart(offset, unit):
    random = np.random.default_rng(0)
    data = Encoded.of(offset + unit * random.normal(size=(400, 3)))
    labels = Labels(random.integers(3, size=340), 3)
    assert_as_defined(data.take(slice(340)), labels, data.take(slice(340, None)), 3, scale=False)


def test_equals_scikit_learn_on_continuous_data():
    data, labels, queries = synthetic("numeric", 3000, 300, seed=1)
    ours = NeighboursClassifier(scale=False).fit(data.values, labels.y)
    theirs = KNeighborsClassifier().fit(data.values, labels.y)
    np.testing.assert_allclose(
        ours.predict_proba(queries.values), theirs.predict_proba(queries.values)
    )


@pytest.mark.parametrize("kind", ["numeric", "categorical", "mixed"])
def test_k_is_tuned_by_leave_one_out(kind):
    data, labels, _ = synthetic(kind, 120, 0, seed=3)
    between = by_definition.distances(data, data.values) + np.diag(np.full(120, np.inf))

    def brier(k):
        return ((shares(between, labels, k) - np.eye(3)[labels.y]) ** 2).sum()

    grid = [1, 2, 4, 8, 16, 32, 64]
    model = NeighboursClassifier(grid).learn(data, labels)
    assert model.settings == {"n_neighbors": min(grid, key=brier)}


def test_prescaled_columns_keep_their_weight():
    rows = Encoded.of([[0.0], [2.0]]).joined(np.array([[0.0], [30.0]]))
    _, distances = nearest_rows(rows, rows, 2)
    assert distances[0, 1] ** 2 == pytest.approx(2 + 30**2)


@given(tables, st.integers(1, 9))
def test_nearest_rows(table, k):
    data, _, queries = table
    positions, distances = nearest_rows(data, queries, k)
    expected = by_definition.distances_to(data, queries)
    np.testing.assert_allclose(distances, np.sort(expected)[:, :k], rtol=1e-9)
    np.testing.assert_allclose(distances, np.take_along_axis(expected, positions, 1), rtol=1e-9)
    assert all(len(set(row)) == len(row) for row in positions)


def test_of_tied_rows_the_earlier_is_nearer():
    rows = Encoded.of([[1], [0], [1], [0], [0]], levels=[2])
    assert nearest_rows(rows, rows.take(slice(1)), 3)[0].tolist() == [[0, 2, 1]]


def test_no_queries_and_no_columns():
    data, labels, queries = synthetic("mixed", 20, 2)
    model = NeighboursClassifier().learn(data, labels)
    assert model.probabilities(queries.take(slice(0))).shape == (0, 3)
    none = np.arange(0)
    model = NeighboursClassifier().learn(data.columns(none), labels)
    np.testing.assert_allclose(model.probabilities(queries.columns(none))[0], labels.counts / 20)


@pytest.mark.parametrize("k", [0, 2.5, "5", [], [3, -1], None])
def test_a_bad_k_is_named(k):
    with pytest.raises(InputError, match="n_neighbors is"):
        NeighboursClassifier(k).fit([[0], [1]], [0, 1])


@parametrize_with_checks([NeighboursClassifier([3, 5])])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)
