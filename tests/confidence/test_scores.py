"""Each built-in score against a peer or its definition."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import sklearn
from compared import SEED, prepared_of
from mapie.classification import SplitConformalClassifier
from scipy import stats
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.frozen import FrozenEstimator
from sklearn.naive_bayes import GaussianNB

from demur.confidence.conformal import aps, lac
from demur.confidence.probabilities import entropy, margin, variance
from demur.confidence.temperature import temperature
from demur.confidence.trust import trust
from demur.errors import InputError
from demur.methods.compare.confidence import rows_of, score_confidence
from demur.methods.compare.fitting import fit_base
from demur.methods.compare.folds import folds_of, plan_folds
from demur.methods.compare.meta_data import stack

X, Y = make_classification(1500, 6, n_informative=4, n_classes=3, flip_y=0.1, random_state=0)


def stage_inputs(features, truth, base):
    prepared = prepared_of(features, truth)
    (fold,) = folds_of(plan_folds(prepared, 2, 3, SEED), prepared.labels, [0])
    fitted = fit_base(base, SEED, prepared, fold)
    meta_data = stack(fitted["out_of_fold"], fitted["scores"])
    return meta_data, fitted["inner_scores"], SEED, prepared, fold


@pytest.fixture(scope="module")
def inputs():
    return stage_inputs(pd.DataFrame(X, columns=list("abcdef")), Y, GaussianNB())


@pytest.fixture
def rows(inputs):
    return rows_of(*inputs)


@pytest.fixture(scope="module")
def fold(inputs):
    return inputs[-1]


def inner_model(fold, number):
    train = fold.train[fold.inner[number][0]]
    return GaussianNB().fit(X[train], Y[train])


class Echo(ClassifierMixin, BaseEstimator):
    """Its features are its probabilities."""

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return X.argmax(axis=1)

    def predict_proba(self, X):
        return X


def test_margin_and_entropy_follow_their_definitions(rows):
    probabilities = rows[1].probabilities
    assert margin(*rows) == pytest.approx([max(p) - sorted(p)[1] for p in probabilities])
    assert entropy(*rows) == pytest.approx(-stats.entropy(probabilities, axis=1))


def test_variance_is_that_of_the_inner_models_for_the_bases_answer(rows, fold):
    answers = GaussianNB().fit(X[fold.train], Y[fold.train]).predict(X[fold.test])
    members = [inner_model(fold, number).predict_proba(X[fold.test]) for number in range(3)]
    expected = [-np.var([p[row, answer] for p in members]) for row, answer in enumerate(answers)]
    assert variance(*rows) == pytest.approx(expected)


def test_temperature_undoes_a_known_sharpening(rows):
    random = np.random.default_rng(0)
    true = random.dirichlet([2, 2, 2], 20_000)
    y = (random.random((len(true), 1)) > true.cumsum(axis=1)).sum(axis=1)
    sharp = true**3 / (true**3).sum(axis=1, keepdims=True)
    train = replace(rows[0], probabilities=sharp, labels=replace(rows[0].labels, y=y))
    found = temperature(train, replace(rows[1], probabilities=sharp))
    assert found == pytest.approx(true.max(axis=1), abs=0.02)


@pytest.mark.skipif(sklearn.__version__.startswith("1.7."), reason="its method came with 1.8")
def test_temperature_equals_scikit_learns(rows):
    train, test = rows
    echo = FrozenEstimator(Echo().fit(None, train.y))
    peer = CalibratedClassifierCV(echo, method="temperature").fit(train.probabilities, train.y)
    expected = peer.predict_proba(test.probabilities).max(axis=1)
    assert temperature(*rows) == pytest.approx(expected, abs=1e-4)


def test_trust_is_the_ratio_of_distances_on_numbers_and_categories():
    features = pd.DataFrame({"x": X[:300, 0], "kind": pd.Categorical(X[:300, 1].round())})
    train, test = rows_of(*stage_inputs(features, Y[:300], GaussianNB()))
    distances = cdist(test.X, train.X)
    is_own = train.y == test.prediction[:, None]
    own = np.where(is_own, distances, np.inf).min(axis=1)
    other = np.where(is_own, np.inf, distances).min(axis=1)
    found = trust(train, test)
    assert found / (1 - found) == pytest.approx(other / own)


def test_trust_is_one_half_among_equal_rows_of_several_classes():
    features = pd.DataFrame({"x": [0.0] * 40 + [1.0] * 20})
    inputs = stage_inputs(features, [0, 1] * 20 + [2] * 20, GaussianNB())
    is_apart = inputs[-1].test >= 40
    assert list(trust(*rows_of(*inputs))) == list(np.where(is_apart, 1, 0.5))


@pytest.mark.parametrize("significance", [0.05, 0.1, 0.3])
def test_lac_gives_mapies_sets(rows, fold, significance):
    left_out = fold.train[fold.inner[-1][1]]
    peer = SplitConformalClassifier(inner_model(fold, -1), 1 - significance, "lac", prefit=True)
    answers, sets = peer.conformalize(X[left_out], Y[left_out]).predict_set(X[fold.test])
    found = lac(*rows)
    # MAPIE rounds its quantile upwards, by at most one calibration row.
    step = 1 / (len(left_out) + 1)
    assert ((found.p_values > significance) <= sets[:, :, 0]).all()
    assert (sets[:, :, 0] <= (found.p_values > significance - step)).all()
    assert list(found.prediction) == list(answers)


def test_aps_lies_between_its_definition_without_and_with_the_own_class(rows, fold):
    def masses(rows):
        p = inner_model(fold, -1).predict_proba(X[rows])
        above = np.array([[row[row > own].sum() for own in row] for row in p])
        return above, above + p

    left_out = fold.train[fold.inner[-1][1]]
    least, most = (mass[np.arange(len(left_out)), Y[left_out]] for mass in masses(left_out))
    low, high = (mass[:, :, None] for mass in masses(fold.test))
    as_strange = np.rint(aps(*rows).p_values * (len(left_out) + 1) - 1)
    assert ((least > high + 1e-9).sum(axis=2) <= as_strange).all()
    assert (as_strange <= (most >= low - 1e-9).sum(axis=2)).all()


def test_aps_under_true_probabilities_has_its_closed_form(rows):
    """The truth's strangeness is then uniform, so a class's p-value is 1 less its strangeness."""
    true = np.tile([0.3, 0.6, 0.1], (20_000, 1))
    y = np.random.default_rng(0).choice(3, len(true), p=true[0])
    labels = replace(rows[0].labels, y=y)
    train = replace(rows[0], probabilities=true, labels=labels, inner_fold=0 * y)
    p_values = aps(train, replace(rows[1], inner_probabilities=true[None])).p_values
    assert p_values.min(axis=0) == pytest.approx([0.1, 0.4, 0], abs=0.015)
    assert p_values.mean(axis=0) == pytest.approx([0.25, 0.7, 0.05], abs=0.015)
    assert p_values.max(axis=0) == pytest.approx([0.4, 1, 0.1], abs=0.015)


@pytest.mark.parametrize(
    ("score", "message"),
    [
        (lambda train, test: test.probabilities, r"shape \(750, 3\)"),
        (lambda train, test: test.prediction * np.nan, "NaN or infinity"),
        (lambda train, test: None, "something else"),
    ],
)
def test_a_plugin_that_gives_no_number_for_each_row_is_refused(inputs, score, message):
    with pytest.raises(InputError, match=f"'gap-nb' must give .* 750 test rows, .*{message}"):
        score_confidence("gap-nb", score, *inputs)
