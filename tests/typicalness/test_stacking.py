import json
from dataclasses import replace

import numpy as np
import pytest
from by_definition import synthetic
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.utils.estimator_checks import parametrize_with_checks

from demur import InputError, MCTClassifier, NeighboursClassifier, SSTClassifier, TCMNNClassifier
from demur._core.serialization import deserialize, serialize
from demur.classifiers.tuning import tune_base
from demur.rejection.metrics import augrc
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels, make_splits
from demur.typicalness.mct import learn_mct_meta
from demur.typicalness.sst import learn_sst_meta
from demur.typicalness.strangeness import ConformalClassifier

WRAPPERS = [SSTClassifier, MCTClassifier]


def stacked(base, data, labels, queries):
    """By scikit-learn alone: the distributions of the training rows and of the queries."""
    splits = make_splits(labels, 5, 0)
    inner = cross_val_predict(base, data.values, labels.y, cv=splits, method="predict_proba")
    return inner, base.fit(data.values, labels.y).predict_proba(queries.values)


@pytest.mark.parametrize("bases", [[GaussianNB()], [GaussianNB(), LogisticRegression()]])
def test_sst_is_tcmnn_on_features_and_out_of_fold_distributions(bases):
    data, labels, queries = synthetic("numeric", 150, 20, seed=1)
    inner, outer = zip(*(stacked(base, data, labels, queries) for base in bases), strict=True)
    meta = TCMNNClassifier(3, scale=False)
    found = SSTClassifier(bases, meta, weight=4, random_state=0).fit(data.values, labels.y)
    meta.fit(np.hstack([data.values, 4 * np.hstack(inner)]), labels.y)
    expected = meta.predict_p(np.hstack([queries.values, 4 * np.hstack(outer)]))
    np.testing.assert_array_equal(found.predict_p(queries.values), expected)


def test_mct_is_tcmnn_on_where_the_base_was_right():
    data, labels, queries = synthetic("numeric", 150, 20, seed=1)
    inner, outer = stacked(GaussianNB(), data, labels, queries)
    model = MCTClassifier(GaussianNB(), TCMNNClassifier(3), random_state=0)
    found = model.fit(data.values, labels.y).assess(queries.values)
    meta = TCMNNClassifier(3).fit(data.values, inner.argmax(axis=1) != labels.y)
    p0, p1 = meta.predict_p(queries.values).T
    np.testing.assert_array_equal(
        found, np.column_stack([outer.argmax(axis=1), p0, 1 - p1, p0, p1])
    )


@pytest.mark.parametrize(("shift", "expected"), [(0, [1, 1 / 41]), (1, [1 / 41, 1])])
def test_mct_over_a_base_that_is_never_wrong_or_never_right(shift, expected):
    data, labels, queries = synthetic("mixed", 40, 3)
    meta = learn_mct_meta(data, np.eye(3)[(labels.y + shift) % 3], labels)
    assert meta.assess(queries, np.eye(3)).p_values.tolist() == [expected] * 3


def test_mct_finds_where_a_base_fails():
    random = np.random.default_rng(0)
    X = random.normal(size=(900, 2))
    y = np.where(X[:, 1] > 0.5, random.random(900) < 0.5, X[:, 0] > 0)
    answer = MCTClassifier(RidgeClassifier(), random_state=0).fit(X[:600], y[:600]).assess(X[600:])
    correct = answer.prediction.to_numpy() == y[600:]
    assert augrc(answer.credibility.to_numpy(), correct) < 0.6 * augrc(np.ones(300), correct)


@pytest.mark.parametrize("meta", [None, ConformalClassifier(lambda X, y: y)])
@pytest.mark.parametrize(("informative", "weight"), [("base", 30), ("features", 0.1)])
def test_the_weight_follows_what_is_informative(informative, weight, meta):
    random = np.random.default_rng(0)
    y = random.integers(2, size=400)
    signal = np.eye(2)[y] + random.normal(scale=0.3, size=(400, 2))
    noise = random.normal(size=(400, 6))
    features, output = (noise, signal) if informative == "base" else (signal, noise)
    model = learn_sst_meta(Encoded.of(features), output, Labels(y, 2), meta, weight=[0.1, 30])
    assert model.settings["weight"] == weight


def test_tuning_leaves_the_given_meta_classifier_alone():
    meta = TCMNNClassifier([1, 5])
    data, labels, _ = synthetic("mixed", 40, 0)
    SSTClassifier(NeighboursClassifier(), meta, mondrian=True).learn(data, labels)
    assert meta.get_params() == TCMNNClassifier([1, 5]).get_params()


@pytest.mark.parametrize("learn_meta", [learn_sst_meta, learn_mct_meta])
def test_the_earliest_rows_stay_out_of_the_meta_data(learn_meta):
    data, labels, _ = synthetic("mixed", 60, 0)
    labels = replace(labels, times=np.arange(60))
    output = tune_base(
        NeighboursClassifier(), data, labels, make_splits(labels, 5, 0), 0
    ).distributions
    assert np.isnan(output).all(axis=1).tolist() == [True] * 10 + [False] * 50
    assert learn_meta(data, output, labels).model.reference.counts.sum() == 50


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("y", [[0] * 12, [0] * 11 + [2], [0, 1] * 5 + [2, 2]])
def test_classes_with_few_rows_or_none(wrapper, y):
    data, _, queries = synthetic("mixed", 12, 5)
    answer = wrapper(LogisticRegression()).learn(data, Labels(np.array(y), 3)).assess(queries)
    assert set(answer.prediction) <= set(y)
    assert ((answer.p_values >= 1 / 13) & (answer.p_values <= 1)).all()


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_a_stored_model_answers_alike(wrapper):
    data, labels, queries = synthetic("mixed", 80, 10)
    model = wrapper(NeighboursClassifier()).learn(data, labels)
    loaded = deserialize(serialize(model, np.copy), np.asarray)
    np.testing.assert_array_equal(loaded.assess(queries).p_values, model.assess(queries).p_values)
    assert json.loads(json.dumps(model.settings)) == loaded.settings


@pytest.mark.parametrize(
    "options",
    [{"cv": 1}, {"weight": -1}, {"weight": []}, {"meta": GaussianNB()}, {"estimator": "nb"}],
)
def test_bad_settings_are_named(options):
    with pytest.raises(InputError, match="must"):
        SSTClassifier(DummyClassifier()).set_params(**options).fit([[0], [1], [2]], [0, 1, 1])


@parametrize_with_checks(
    [
        SSTClassifier(NeighboursClassifier(), TCMNNClassifier(), cv=2, weight=3),
        MCTClassifier(NeighboursClassifier(), TCMNNClassifier(), cv=2),
    ]
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)
