import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm
from sklearn.datasets import load_wine
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.utils.estimator_checks import parametrize_with_checks

from demur._core.serialization import deserialize, serialize
from demur.classifiers.naive_bayes import NaiveBayesClassifier
from demur.errors import InputError
from demur.tables.encoding.encoded import UNSEEN, Encoded
from demur.tables.folds import Labels

LEVELS = [6, 3, 0, 0]


def mixed_rows(random, n):
    values = np.c_[random.integers(6, size=n), random.integers(3, size=n)]
    values = np.c_[values, random.integers(3, size=n), random.normal(size=n)]
    return np.where(random.random(values.shape) < 0.25, np.nan, values)


def log_likelihood(value, column, own, categorical, alpha):
    column = column[~np.isnan(column)]
    own = own[~np.isnan(own)]
    distinct = sorted(set(column))
    if np.isnan(value) or len(distinct) < 2 or (categorical and value not in distinct):
        return 0.0
    if categorical:
        return np.log((sum(own == value) + alpha) / (len(own) + alpha * len(distinct)))
    mean = (own if len(own) else column).mean()
    deviation = (own if len(own) > 1 else column).std()
    return norm.logpdf(value, mean, max(deviation, np.median(np.diff(distinct)) / 12**0.5))


def by_definition(row, values, y, n_classes, alpha):
    logs = np.full(n_classes, -np.inf)
    for k in set(y):
        logs[k] = np.log(np.mean(y == k)) + sum(
            log_likelihood(value, column, column[y == k], levels > 0, alpha)
            for value, column, levels in zip(row, values.T, LEVELS, strict=True)
        )
    return np.exp(logs - np.logaddexp.reduce(logs))


@given(st.integers(0, 10**6), st.integers(1, 25), st.sampled_from([0.1, 1.0, 3]))
def test_equals_its_definition_on_tables_with_gaps_and_tiny_classes(seed, n, alpha):
    random = np.random.default_rng(seed)
    values = mixed_rows(random, n)
    y = random.integers(4, size=n)
    new = mixed_rows(random, 4)
    new[0, 0] = UNSEEN
    model = NaiveBayesClassifier(alpha).learn(Encoded.of(values, LEVELS), Labels(y, 5))
    expected = [by_definition(row, values, y, 5, alpha) for row in new]
    np.testing.assert_allclose(model.probabilities(Encoded.of(new, LEVELS)), expected, atol=1e-9)


@pytest.mark.parametrize("unit", [1, 1e-200, 1e200])
def test_equals_gaussian_nb_in_any_unit(unit):
    X, y = load_wine(return_X_y=True)
    expected = GaussianNB(var_smoothing=0).fit(X, y).predict_proba(X)
    found = NaiveBayesClassifier().fit(X * unit, y).predict_proba(X * unit)
    np.testing.assert_allclose(found, expected, atol=1e-10)


@pytest.mark.parametrize("alpha", [0.5, 1.0])
def test_equals_categorical_nb(alpha):
    random = np.random.default_rng(0)
    X = random.integers(5, size=(200, 6))
    y = random.integers(3, size=200)
    model = NaiveBayesClassifier(alpha).learn(Encoded.of(X, [5] * 6), Labels(y, 3))
    expected = CategoricalNB(alpha=alpha).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(model.probabilities(Encoded.of(X, [5] * 6)), expected, atol=1e-12)


def test_a_far_value_goes_to_the_wider_class_and_never_gives_nan():
    data = Encoded.of([[-1e-9], [1e-9], [0], [-9e-9], [9e-9]])
    labels = np.array([0, 0, 0, 1, 1])
    model = NaiveBayesClassifier().learn(data, Labels(labels, 2))
    found = model.probabilities(Encoded.of([[1.0], [1e308], [-np.inf]]))
    assert found[0].tolist() == [0, 1]
    np.testing.assert_allclose(found.sum(axis=1), 1)


def test_the_model_survives_serialization():
    random = np.random.default_rng(0)
    data = Encoded.of(mixed_rows(random, 50), LEVELS)
    model = NaiveBayesClassifier().learn(data, Labels(random.integers(3, size=50), 3))
    text = json.dumps(serialize(model, np.ndarray.tolist))
    copy = deserialize(json.loads(text), np.array)
    np.testing.assert_array_equal(copy.probabilities(data), model.probabilities(data))


@pytest.mark.parametrize("alpha", [0, -1, np.nan, np.inf, "1"])
def test_a_bad_alpha_is_named(alpha):
    with pytest.raises(InputError, match="alpha must be a number above 0"):
        NaiveBayesClassifier(alpha).fit([[0], [1]], [0, 1])


@parametrize_with_checks([NaiveBayesClassifier()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)
