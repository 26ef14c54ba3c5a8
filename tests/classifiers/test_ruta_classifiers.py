"""Ruta's six, against scikit-learn where it has an equal, and else against their definitions."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar
from scipy.spatial.distance import cdist
from scipy.special import expit, log_expit, softmax
from scipy.stats import multivariate_normal
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, load_iris, make_classification
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_limits

from demur.classifiers import algebra
from demur.classifiers.fitted.pseudo_fisher import PseudoFisher
from demur.classifiers.prtools.caps import stratified_rows
from demur.classifiers.prtools.klclc import KLCLCClassifier
from demur.classifiers.prtools.lapack import solve_with_ridge
from demur.classifiers.prtools.ldc import LDCClassifier
from demur.classifiers.prtools.lmnc import LMNCClassifier, first_weights
from demur.classifiers.prtools.loglc import LOGLCClassifier
from demur.classifiers.prtools.pfsvc import PFSVCClassifier
from demur.classifiers.prtools.qdc import QDCClassifier
from demur.errors import InputError
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels

SIX = [
    KLCLCClassifier(),
    LOGLCClassifier(),
    LDCClassifier(),
    QDCClassifier(),
    PFSVCClassifier(),
    LMNCClassifier(random_state=0),
]
seeds = st.integers(0, 10_000)


def overlapping(classes, rows=120, width=5, seed=0):
    """Classes of unequal size that no model separates, in columns of unequal scale."""
    random = np.random.default_rng(seed)
    y = np.append(np.arange(rows - 15) % classes, np.zeros(15, int))
    X = random.normal(size=(rows, width)) + 0.7 * random.normal(size=(classes, width))[y]
    return X * np.arange(1, width + 1) + 10, y


class Unbiased:
    """PRTools' divisor, n − 1, for scikit-learn's discriminants."""

    def fit(self, X):
        self.covariance_ = np.cov(X.T)
        return self


@parametrize_with_checks(SIX)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def linear_posteriors(X, y):
    peer = LinearDiscriminantAnalysis("lsqr", covariance_estimator=Unbiased())
    return peer.fit(X, y).predict_proba(X)


def quadratic_posteriors(X, y):
    """From SciPy's densities, since scikit-learn takes another divisor only from version 1.8."""
    classes = [X[y == k] for k in np.unique(y)]
    densities = [multivariate_normal(rows.mean(0), np.cov(rows.T)).logpdf(X) for rows in classes]
    return softmax(np.transpose(densities) + np.log(np.bincount(y)), axis=1)


@pytest.mark.parametrize(
    ("own", "peer"), [(LDCClassifier(), linear_posteriors), (QDCClassifier(), quadratic_posteriors)]
)
@pytest.mark.parametrize("table", [overlapping(2), overlapping(4), load_iris(return_X_y=True)])
def test_gaussians_equal_their_peers(own, peer, table):
    X, y = table
    assert own.fit(X, y).predict_proba(X) == pytest.approx(peer(X, y), abs=1e-9)


@pytest.mark.parametrize("shape", [(2,), (4,), (2, 40_000)])
def test_loglc_equals_scikit_learn(shape):
    X, y = overlapping(*shape)
    peer = OneVsRestClassifier(LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12))
    expected = peer.fit(X, y).predict_proba(X)
    assert LOGLCClassifier().fit(X, y).predict_proba(X) == pytest.approx(expected, abs=1e-6)


def pooled(X, y):
    return sum(np.mean(y == k) * np.cov(X[y == k].T) for k in np.unique(y))


def linear_posteriors(X, y, precision):
    gaps = np.array([X - X[y == k].mean(axis=0) for k in np.unique(y)])
    squares = np.einsum("kij,jl,kil->ik", gaps, precision, gaps)
    return softmax(np.log(np.bincount(y)) - squares / 2, axis=1)


@pytest.mark.parametrize(("keep", "directions"), [(0.9, 3), (0.5, 2), (1, 1), (9, 5)])
def test_klclc_follows_its_definition(keep, directions):
    X, y = overlapping(3)
    variances, vectors = (part[..., ::-1] for part in np.linalg.eigh(pooled(X, y)))
    if keep < 1:
        assert (
            variances[: directions - 1].sum()
            <= keep * variances.sum()
            < variances[:directions].sum()
        )
    precision = (vectors / variances)[:, :directions] @ vectors[:, :directions].T
    found = KLCLCClassifier(keep).fit(X, y).predict_proba(X)
    assert found == pytest.approx(linear_posteriors(X, y, precision), abs=1e-9)


def test_ldc_is_regularised_in_the_columns_own_units():
    X, y = overlapping(3)
    G = pooled(X, y)
    G = 0.5 * G + 0.2 * np.diag(G.diagonal()) + 0.3 * G.diagonal().mean() * np.eye(5)
    found = LDCClassifier(r=0.2, s=0.3).fit(X, y).predict_proba(X)
    assert found == pytest.approx(linear_posteriors(X, y, np.linalg.inv(G)), abs=1e-9)


@pytest.mark.parametrize("estimator", [LDCClassifier(), QDCClassifier(), LOGLCClassifier()])
def test_redundant_columns_change_nothing(estimator):
    X, y = overlapping(3)
    padded = np.column_stack([X, X[:, 0] - X[:, 1], np.ones(len(X))])
    expected = estimator.fit(X, y).predict_proba(X)
    assert estimator.fit(padded, y).predict_proba(padded) == pytest.approx(expected, abs=1e-5)


def test_qdc_takes_columns_of_very_unequal_scale():
    X, y = load_breast_cancer(return_X_y=True)
    expected = quadratic_posteriors(X / X.std(axis=0), y)
    assert QDCClassifier().fit(X, y).predict_proba(X) == pytest.approx(expected, abs=1e-7)


def test_qdc_shrinks_only_a_class_that_lacks_a_direction():
    X, y = overlapping(2)
    X[y == 1, 0] = 10
    covariances = [np.cov(X[y == k].T) for k in (0, 1)]
    free = np.sum(y == 1) - 1
    covariances[1] = (free * covariances[1] + 5 * pooled(X, y)) / (free + 5)
    densities = [multivariate_normal(X[y == k].mean(0), covariances[k]).logpdf(X) for k in (0, 1)]
    expected = softmax(np.transpose(densities) + np.log(np.bincount(y)), axis=1)
    assert QDCClassifier().fit(X, y).predict_proba(X) == pytest.approx(expected, abs=1e-9)


def pseudo_fisher_scores(X, targets, new):
    distances = cdist(X, X)
    centre = distances.mean(axis=0)
    weights = np.linalg.pinv(distances - centre, rcond=1e-11) @ (targets - targets.mean())
    return (cdist(new, X) - centre) @ weights + targets.mean()


@given(seeds, st.integers(2, 4), st.integers(1, 6), st.booleans())
def test_pfsvc_scores_are_the_pseudo_inverse_solution(seed, classes, width, with_equal_rows):
    X, y = overlapping(classes, 50, width, seed)
    X, new = (X / 3).round() if with_equal_rows else X, X[:20] + 0.3
    problems = [1] if classes == 2 else range(classes)
    expected = [pseudo_fisher_scores(X, np.where(y == k, 1.0, -1.0), new) for k in problems]
    model = PFSVCClassifier().fit(X, y).model_.discriminant
    assert model.scores(np.ascontiguousarray(new.T)) == pytest.approx(np.array(expected), abs=1e-6)


def test_pfsvc_scales_its_scores_by_likelihood_where_equal_rows_disagree():
    X, y = overlapping(2, width=2)
    X = (X / 2).round()
    targets = np.where(y, 1.0, -1.0)
    scores = pseudo_fisher_scores(X, targets, X)
    priors = np.bincount(y)[y] / len(y)
    best = minimize_scalar(
        lambda v: 1e-7 * np.log1p(v) - np.mean(priors * log_expit(v * scores * targets)),
        bounds=(0, 50),
    )
    found = PFSVCClassifier().fit(X, y).predict_proba(X)[:, 1]
    assert found == pytest.approx(expit(best.x * scores), abs=1e-4)


def test_pfsvc_is_certain_where_it_interpolates():
    X, y = overlapping(3)
    assert (PFSVCClassifier().fit(X, y).predict_proba(X) == np.eye(3)[y]).all()


def network(weights, inputs):
    """With NumPy's own exponential, which takes the complex steps that give exact derivatives."""
    for layer in np.split(weights, [5 * (inputs.shape[1] + 1)]):
        layer = layer.reshape(-1, inputs.shape[1] + 1)
        inputs = 1 / (1 + np.exp(-(inputs @ layer[:, :-1].T + layer[:, -1])))
    return inputs


def levenberg_marquardt(inputs, y, epochs):
    targets = 0.1 + 0.8 * np.eye(y.max() + 1)[y][:, int(y.max() == 1) :]
    weights = first_weights(inputs.shape[1], 5, targets.shape[1], 0)
    mu = 1e-3
    tried = []

    def posteriors(weights):
        out = network(weights, inputs)
        return np.hstack([1 - out, out]) if out.shape[1] == 1 else out / out.sum(1, keepdims=True)

    for _ in range(epochs):
        unit = np.eye(len(weights))
        J = np.array([network(weights + 1e-20j * u, inputs).imag.ravel() for u in unit]).T * 1e20
        e = (targets - network(weights, inputs)).ravel()
        while True:
            step = np.linalg.solve(J.T @ J + mu * unit, J.T @ e)
            if ((targets - network(weights + step, inputs)) ** 2).sum() < e @ e:
                break
            mu *= 10
        weights = weights + step
        mu = mu / 10
        tried.append(posteriors(weights))
    return min(tried, key=lambda p: np.sum(p.argmax(axis=1) != y))


@pytest.mark.parametrize("classes", [2, 4])
def test_lmnc_takes_levenberg_marquardt_steps_and_keeps_the_best(classes):
    X, y = overlapping(classes, width=3)
    expected = levenberg_marquardt((X - X.min(axis=0)) / np.ptp(X, axis=0), y, 10)
    found = LMNCClassifier(max_epochs=10, random_state=0).fit(X, y).predict_proba(X)
    assert found == pytest.approx(expected, abs=1e-5)


def test_lmnc_learns_iris_from_every_start():
    X, y = load_iris(return_X_y=True)
    scores = [LMNCClassifier(random_state=seed).fit(X, y).score(X, y) for seed in range(100)]
    assert min(scores) > 0.95


def test_lmnc_learns_a_ring_that_no_line_can():
    X = np.random.default_rng(0).uniform(-1, 1, (600, 2))
    y = (X**2).sum(axis=1) < 0.6
    assert LMNCClassifier(random_state=0).fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.93


@pytest.mark.parametrize("capped", [LOGLCClassifier, PFSVCClassifier, LMNCClassifier])
def test_caps_keep_the_telling_columns_and_the_frequent_classes(capped):
    random = np.random.default_rng(0)
    y = np.repeat([0, 1, 2, 3], [30, 300, 10, 260])
    X = random.normal(size=(600, 8))
    X[:, [2, 5]] += 5 * np.array([[0, 0], [0, 1], [0, 0], [1, 0]])[y]
    model = capped(max_rows=100, max_columns=2, max_classes=3, random_state=0).fit(X, y)
    assert model.model_.discriminant.discriminant.columns.tolist() == [2, 5]
    posteriors = model.predict_proba(X)
    assert posteriors[:, 0] == pytest.approx(3 * posteriors[:, 2])
    assert posteriors.sum(axis=1) == pytest.approx(1)
    assert model.score(X, y) > 0.9


def test_the_caps_on_rows_and_epochs_apply_from_max_rows():
    X, y = make_classification(300, 5, flip_y=0.3, random_state=0)
    assert PFSVCClassifier(max_rows=50).fit(X, y).model_.discriminant.rows.shape == (5, 50)

    def posteriors(**settings):
        return LMNCClassifier(random_state=0, **settings).fit(X, y).predict_proba(X)

    assert (
        posteriors(max_rows=99, max_sampled_epochs=2) == posteriors(max_rows=99, max_epochs=2)
    ).all()
    assert (posteriors(max_rows=301, max_sampled_epochs=2) == posteriors()).all()


@given(st.lists(st.integers(0, 200), min_size=2, max_size=6), st.integers(2, 100), seeds)
def test_a_sample_of_rows_keeps_every_class_and_its_share(counts, most, seed):
    y = np.repeat(np.arange(len(counts)), counts)
    rows = stratified_rows(y, most, np.random.default_rng(seed))
    assert len(set(rows)) == len(rows) == min(len(y), max(most, np.count_nonzero(counts)))
    assert set(y[rows]) == set(y)
    expected = np.array(counts) * len(rows) / max(len(y), 1)
    assert np.abs(np.bincount(y[rows], minlength=len(counts)) - expected).max() <= len(counts)


@pytest.mark.parametrize("estimator", SIX)
@given(seeds, st.integers(1, 12), st.integers(1, 4))
def test_degenerate_tables_give_probabilities(estimator, seed, rows, classes):
    random = np.random.default_rng(seed)
    values = random.choice([0, 0, 1, 1 + 1e-15, np.nan, 1e-200, 1e300], (rows + 5, 3))
    data = Encoded.of(np.column_stack([values, random.integers(-1, 3, rows + 5)]), [0, 0, 0, 3])
    labels = Labels(random.integers(classes, size=rows), classes + 1)
    probabilities = estimator.learn(data.take(slice(rows)), labels).probabilities(data)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert (probabilities >= 0).all()
    assert not probabilities[:, labels.counts == 0].any()


def test_a_category_of_many_levels_gives_few_columns():
    table = pd.DataFrame({"day": [f"day {i // 2}" for i in range(600)]})
    model = QDCClassifier().fit(table, np.arange(600) % 2).model_
    assert len(model.discriminant.columns) == 25


@pytest.mark.parametrize("estimator", SIX[1:])
def test_a_category_that_decides_the_class_is_learnt(estimator):
    table = pd.DataFrame({"kind": ["a", "b", "c", None] * 10, "noise": np.linspace(0, 1, 40)})
    y = table.kind.isin(["a", "c"])
    assert estimator.fit(table, y).score(table, y) == 1


@pytest.mark.parametrize(
    "estimator",
    [LDCClassifier(r=0.7, s=0.7), KLCLCClassifier(0), PFSVCClassifier(0), LMNCClassifier(0)],
)
def test_impossible_settings_are_refused(estimator):
    with pytest.raises(InputError):
        estimator.fit(*overlapping(2))


@given(seeds, st.integers(1, 50), st.integers(1, 50) | st.sampled_from([240, 241, 500]))
def test_kernels_equal_numpy(seed, lines, others):
    random = np.random.default_rng(seed)
    a = random.normal(size=(lines, 37))
    b = random.normal(size=(others, 37))
    assert algebra.inner_products(a, b) == pytest.approx(a @ b.T)
    expected = np.linalg.solve(a @ a.T + 0.5 * np.eye(lines), a[:, 0])
    assert solve_with_ridge(np.triu(a @ a.T), 0.5, a[:, 0].copy()) == pytest.approx(expected)
    assert not solve_with_ridge(-a @ a.T, 0.0, a[:, 0].copy()).any()
    assert algebra.linear_forms(a, b.T) == pytest.approx(a @ b.T)
    each_row = PseudoFisher(np.arange(37), a.T, np.eye(lines), np.zeros(lines), np.ones(lines))
    assert each_row.scores(b.T) == pytest.approx(cdist(a, b))
    assert (algebra.first_best(a.round()) == a.round().argmax(axis=0)).all()
    squashed = 20 * a
    algebra.squash(squashed)
    assert squashed == pytest.approx(expit(np.clip(20 * a, -40, 40)), rel=1e-14, abs=0)


@pytest.mark.parametrize("estimator", SIX)
def test_threads_within_lapack_change_no_bit(estimator):
    X, y = overlapping(3, rows=600, width=40)
    estimator = clone(estimator)
    if isinstance(estimator, LMNCClassifier):
        estimator.set_params(max_epochs=3)
    with threadpool_limits(1):
        expected = estimator.fit(X, y).predict_proba(X + 0.5)
    with threadpool_limits(2):
        assert (estimator.fit(X, y).predict_proba(X + 0.5) == expected).all()


@given(seeds, st.integers(1, 5), st.floats(-13, -6))
def test_pfsvc_takes_rows_that_all_but_coincide(seed, width, exponent):
    random = np.random.default_rng(seed)
    X = random.normal(size=(10, width)).repeat(20, axis=0)
    X += 10**exponent * random.normal(size=X.shape)
    y = np.arange(200) // 100
    assert PFSVCClassifier().fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("estimator", [LDCClassifier(), QDCClassifier()])
def test_a_column_that_is_constant_within_each_class_decides(estimator):
    X, y = overlapping(3, rows=40, width=60)
    X[:, 7] = y
    assert estimator.fit(X, y).score(X, y) == 1
