from dataclasses import replace
from types import SimpleNamespace

import by_definition
import numpy as np
import pandas as pd
import pytest
from by_definition import KINDS, synthetic, tables
from hypothesis import given
from hypothesis import strategies as st
from online_cp import ConformalNearestNeighboursClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from demur import InputError, TCMNNClassifier
from demur._core.serialization import deserialize, serialize
from demur.classifiers.neighbours import leave_one_out, search
from demur.rejection.metrics import augrc
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels


def assert_as_defined(data, labels, queries, *settings):
    found = TCMNNClassifier(*settings).learn(data, labels).assess(queries)
    p_values, prediction = by_definition.tcmnn(data, labels, queries, *settings)
    np.testing.assert_array_equal(found.p_values, p_values)
    np.testing.assert_array_equal(found.prediction, prediction)


@pytest.mark.parametrize("mondrian", [False, True])
@given(table=tables, k=st.integers(1, 9), scale=st.booleans())
def test_equals_the_definition(table, k, scale, mondrian):
    assert_as_defined(*table, k, scale, mondrian)


@pytest.mark.parametrize("kind", KINDS)
def test_equals_the_definition_where_trees_are_deep(kind):
    assert_as_defined(*synthetic(kind, 300, 8, gaps=0.01, seed=5), 3)


@pytest.mark.parametrize(("offset", "unit"), [(1e7, 1), (0, 1e-23), (0, 1e30)])
def test_equals_the_definition_beyond_single_precision(offset, unit):
    data, labels, queries = synthetic("numeric", 100, 6, seed=2)
    data, queries = (Encoded.of(offset + unit * part.values) for part in (data, queries))
    assert_as_defined(data, labels, queries, 2, False)


@pytest.mark.parametrize("k", [1, 5])
def test_equals_online_cp(k):
    data, labels, queries = synthetic("numeric", 200, 20, seed=1)
    peer = ConformalNearestNeighboursClassifier(k=k, label_space=[0, 1, 2])
    peer.rnd_gen = SimpleNamespace(uniform=lambda *_: 1.0)  # ties count in full
    peer.learn_initial_training_set(data.values, labels.y)
    theirs = [list(peer.predict(x, return_p_values=True)[1].values()) for x in queries.values]
    ours = TCMNNClassifier(k, scale=False).fit(data.values, labels.y).predict_p(queries.values)
    np.testing.assert_allclose(ours, theirs, rtol=1e-12)


@pytest.mark.parametrize("kind", KINDS)
def test_a_row_gets_the_same_alone_and_in_any_batch(kind, monkeypatch):
    data, labels, queries = synthetic(kind, 2000, 150, gaps=0.01)
    together = TCMNNClassifier().learn(data, labels).assess(queries).p_values
    monkeypatch.setenv("DEMUR_THREADS", "2")
    monkeypatch.setattr(search, "MOST_QUERIES", 32)
    model = TCMNNClassifier().learn(data, labels)
    alone = [model.assess(queries.take([row])).p_values[0] for row in range(len(queries))]
    np.testing.assert_array_equal(alone, together)
    np.testing.assert_array_equal(model.assess(queries).p_values, together)


@pytest.mark.parametrize("kind", KINDS)
def test_the_order_of_rows_and_columns_and_the_classes_names_do_not_matter(kind):
    data, labels, queries = synthetic(kind, 600, 100, gaps=0.02)
    random = np.random.default_rng(0)
    rows = random.permutation(600)
    columns = random.permutation(len(data.levels))
    names = np.array([2, 0, 1])
    estimator = TCMNNClassifier([2, 5, 9])
    expected = estimator.learn(data, labels).assess(queries)
    model = estimator.learn(data.take(rows).columns(columns), Labels(names[labels.y[rows]], 3))
    found = model.assess(queries.columns(columns))
    np.testing.assert_array_equal(found.p_values[:, names], expected.p_values)
    np.testing.assert_array_equal(found.prediction, names[expected.prediction])


def test_tied_p_values_go_to_the_class_with_most_duplicates():
    X = [["x"]] * 10 + [["y"]] * 23
    y = ["a"] * 3 + ["b"] * 7 + ["a"] * 20 + ["b"] * 3
    answer = TCMNNClassifier(2).fit(X, y).assess([["x"], ["y"]])
    assert answer.p_a.tolist() == answer.p_b.tolist()
    assert answer.prediction.tolist() == ["b", "a"]


def test_k_may_exceed_the_rows_by_far():
    assert_as_defined(*synthetic("mixed", 12, 4), 10**12)


@pytest.mark.parametrize("kind", ["numeric", "mixed"])
def test_leave_one_out_scores_each_k_as_the_definition_does(kind):
    data, labels, _ = synthetic(kind, 60, 0, seed=4)
    between = by_definition.distances(data, data.values)
    rows = np.arange(60)

    def loss(k):
        def tried(row, trial):
            return by_definition.strangeness(between, np.where(rows == row, trial, labels.y), k)[
                row
            ]

        alphas = np.array([[tried(row, trial) for trial in range(3)] for row in rows])
        reach = alphas[rows, labels.y] >= alphas.min(axis=1, keepdims=True) * (1 - 1e-9)
        return augrc(reach.sum(axis=1), alphas.argmin(axis=1) == labels.y)

    estimator = TCMNNClassifier([1, 3, 9])
    expected = {k: loss(k) for k in (1, 3, 9)}
    assert estimator.leave_one_out(data, labels) == pytest.approx(expected)
    assert estimator.learn(data, labels).settings["n_neighbors"] == min(expected, key=expected.get)


def test_a_sample_of_rows_is_enough_to_tune(monkeypatch):
    monkeypatch.setattr(leave_one_out, "MOST_ROWS", 500)
    random = np.random.default_rng(0)
    X = random.normal(size=(3000, 2))
    y = (X[:, 0] > 0) ^ (random.random(3000) < 0.2)
    assert TCMNNClassifier([1, 30]).fit(X, y).model_.settings == {"n_neighbors": 30}


def test_a_stored_model_answers_alike():
    data, labels, queries = synthetic("mixed", 200, 30, gaps=0.05)
    model = TCMNNClassifier([3, 5], mondrian=True).learn(data, labels)
    loaded = deserialize(serialize(model, np.copy), np.asarray)
    np.testing.assert_array_equal(loaded.assess(queries).p_values, model.assess(queries).p_values)
    assert loaded.assess(queries.take(slice(0))).p_values.shape == (0, 3)


def test_parts_that_disagree_never_reach_a_kernel():
    data, labels, queries = synthetic("mixed", 30, 1)
    model = TCMNNClassifier().learn(data, labels)
    rows = model.reference
    for whole, damage in [
        (rows, {"points": rows.points[:, 1:]}),
        (rows, {"counts": rows.counts[1:]}),
        (rows, {"classes": rows.classes + 3}),
        (model, {"sides": model.sides[1:]}),
    ]:
        with pytest.raises(ValueError, match="not"):
            replace(whole, **damage)
    with pytest.raises(ValueError, match="0 neighbours"):
        replace(model, n_neighbors=0).assess(queries)


def test_frames_sets_and_assessments():
    X = pd.DataFrame({"size": [1, 2, None, 8, 9, 7], "make": ["u", "u", None, "v", "v", "v"]})
    model = TCMNNClassifier(1).fit(X, list("aaabbb"))
    new = pd.DataFrame({"size": [1.5, 8.0], "make": ["u", "unseen"]}, index=[10, 20])
    answer = model.assess(new)
    p = model.predict_p(new)
    assert list(answer) == ["prediction", "credibility", "confidence", "p_a", "p_b"]
    assert answer.prediction.to_dict() == {10: "a", 20: "b"}
    np.testing.assert_array_equal(answer.credibility, p.max(axis=1))
    np.testing.assert_array_equal(answer.confidence, 1 - p.min(axis=1))
    assert model.predict_set(new, p[0, 1])[0].tolist() == [True, False]
    with pytest.raises(InputError, match="significance is 5"):
        model.predict_set(new, 5)


@parametrize_with_checks([TCMNNClassifier()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)
