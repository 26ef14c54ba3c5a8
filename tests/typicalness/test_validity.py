"""The true class has p ≤ ε no more often than ε."""

from pathlib import Path

import numpy as np
import pytest
from by_definition import KINDS, synthetic
from scipy.stats import binom

from demur import NaiveBayesClassifier, SSTClassifier, TCMNNClassifier, read_table

LEVELS = np.array([0.05, 0.1, 0.2, 0.5])


def errors(p_values, y):
    return (p_values[np.arange(len(y)), y][:, None] <= LEVELS).mean(axis=0)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("mondrian", [False, True])
def test_the_bound_is_exact_when_each_row_of_a_bag_takes_its_turn(kind, mondrian):
    data, labels, _ = synthetic(kind, 60, 0, seed=1)
    estimator = TCMNNClassifier(3, scale=False, mondrian=mondrian)
    rows = np.arange(60)
    models = (estimator.learn(data.take(rows != row), labels.take(rows != row)) for row in rows)
    p = np.vstack([model.assess(data.take([row])).p_values for row, model in enumerate(models)])
    parts = [labels.y == label for label in set(labels.y)] if mondrian else [rows]
    for part in parts:
        assert (errors(p[part], labels.y[part]) <= LEVELS).all()


@pytest.mark.parametrize("estimator", [TCMNNClassifier(), SSTClassifier(NaiveBayesClassifier())])
def test_only_mondrian_p_values_protect_a_rare_class(estimator):
    random = np.random.default_rng(0)
    y = (random.random(8000) < 0.1).astype(int)
    X = random.normal(size=(8000, 2)) + y[:, None]
    new = 4000 + np.flatnonzero(y[4000:])

    def rare_error(mondrian):
        if isinstance(estimator, SSTClassifier):
            estimator.set_params(random_state=0)
        model = estimator.set_params(mondrian=mondrian).fit(X[:4000], y[:4000])
        return errors(model.predict_p(X[new]), y[new])[1]

    assert rare_error(mondrian=False) > 0.4
    assert rare_error(mondrian=True) == pytest.approx(0.1, abs=0.06)


@pytest.mark.parametrize(
    "estimator", [TCMNNClassifier([5, 20]), SSTClassifier(NaiveBayesClassifier(), random_state=0)]
)
def test_on_the_splice_junctions(estimator):
    table = read_table(Path(__file__).parents[2] / "data" / "splice.csv")
    table = table.sample(frac=1, random_state=0)
    y = np.unique(table.pop("junction"), return_inverse=True)[1]
    p = estimator.fit(table[:2000], y[:2000]).predict_p(table[2000:])
    assert (errors(p, y[2000:]) <= binom.ppf(0.9999, len(p), LEVELS) / len(p)).all()
