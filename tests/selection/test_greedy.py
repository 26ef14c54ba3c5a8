"""The greedy design, and selection for reliability."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_classification
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from demur.selection import mcss
from demur.selection.greedy import pick
from demur.selection.losses import brier_score, deferral, error_rate, generalised_risk
from demur.selection.mcss import MCSSClassifier
from demur.typicalness.sst import SSTClassifier


def posteriors_and_truth(seed, members=6):
    random = np.random.default_rng(seed)
    return random.dirichlet([1] * 3, (members, 20)).transpose(0, 2, 1).copy(), random.integers(
        3, size=20
    )


@given(st.integers(0, 1000))
def test_each_pick_is_the_best_of_all_additions(seed):
    posteriors, truth = posteriors_and_truth(seed)
    picked = pick(posteriors, truth, brier_score, 8)
    for count, choice in enumerate(picked):
        means = [posteriors[[*picked[:count], other]].mean(axis=0) for other in range(6)]
        assert choice == np.argmin([((mean.T - np.eye(3)[truth]) ** 2).sum() for mean in means])


def test_of_equally_good_members_the_surer_is_picked():
    posteriors = np.array([[[0.6], [0.4]], [[0.9], [0.1]], [[0.2], [0.8]]])
    assert pick(posteriors, np.array([0]), error_rate, 1) == [1]


@given(st.integers(0, 1000), st.sampled_from([0.4, 0.75, 1.0]))
def test_the_reliability_losses_follow_their_definitions(seed, accuracy):
    random = np.random.default_rng(seed)
    supports = random.choice([0.0, 1, 3], (1, 2, 20))
    truth = random.integers(2, size=20)
    reliability = np.array([max(row) / sum(row) if any(row) else 0.5 for row in supports[0].T])
    wrong = supports[0].argmax(axis=0) != truth
    sooner = (1 + np.sign(reliability[:, None] - reliability)) / 2
    risk = (wrong[:, None] * sooner).mean()
    assert generalised_risk(supports, truth) == pytest.approx([risk])
    accepted = [reliability >= least for least in reliability]
    most = max((a.sum() for a in accepted if (~wrong[a]).mean() >= accuracy), default=0)
    assert deferral(supports, truth, accuracy) == pytest.approx([(20 - most + risk) / 21])


def sure_and_unsure(rows, seed):
    """Feature 0 errs less, but at random. Feature 1 decides 60% of the rows, and shows which."""
    random = np.random.default_rng(seed)
    y = np.arange(rows) % 2
    at_random = y ^ (random.random(rows) < 0.15)
    return np.column_stack([at_random, np.where(random.random(rows) < 0.6, 2 * y - 1, 0)]), y


@pytest.mark.parametrize(
    ("fitness", "choice"),
    [("error", "errs less"), ("accepted", "knows when"), ("augrc", "knows when")],
)
def test_the_fitness_decides_between_accuracy_and_knowing_when(fitness, choice):
    def tree_on(column):
        return make_pipeline(
            make_column_transformer(("passthrough", [column])), DecisionTreeClassifier()
        )

    pool = [("errs less", tree_on(0)), ("knows when", tree_on(1))]
    X, y = sure_and_unsure(2000, 0)
    model = MCSSClassifier(pool, design="SB", fitness=fitness, random_state=0).fit(X, y)
    assert model.members_.classifier.tolist() == [choice]
    assert model.best_error_ == pytest.approx(1 - model.score(X, y), abs=0.02)


def test_greedy_answers_with_the_weighted_mean_of_its_members():
    X, y = make_classification(100, 6, random_state=0)
    model = MCSSClassifier(["ldc", "qdc"], design="greedy", random_state=0).fit(X, y)
    assert model.members_.weight.nunique() > 1
    expected = sum(
        weight
        * MCSSClassifier([name], design="SB").fit(X[:, features], y).predict_proba(X[:, features])
        for name, weight, features in model.members_.itertuples(index=False)
    )
    assert model.predict_proba(X) == pytest.approx(expected)


def test_greedy_errs_less_than_no_search_where_most_features_are_noise():
    X, y = make_classification(2150, 20, n_informative=3, n_redundant=0, random_state=0)
    greedy, none = (
        MCSSClassifier(["ldc", "qdc", "pfsvc"], design=design, random_state=0)
        .fit(X[:150], y[:150])
        .score(X[150:], y[150:])
        for design in ("greedy", "no-search")
    )
    assert greedy > none + 0.03


def test_under_sst_each_training_fold_has_a_search_of_its_own(monkeypatch):
    searched = []
    problem = mcss.Problem

    def spy(pool, data, *rest):
        searched.append(set(data.values[:, 0]))
        return problem(pool, data, *rest)

    monkeypatch.setattr(mcss, "Problem", spy)
    X, y = make_classification(90, 4, class_sep=2, random_state=0)
    base = MCSSClassifier(["ldc", "qdc"], design="greedy", fitness="augrc", rounds=0)
    model = SSTClassifier(base, cv=3, random_state=0).fit(X[:60], y[:60])
    assert sorted(map(len, searched)) == [40, 40, 40, 60]
    assert not set.intersection(*searched)
    assert model.score(X[60:], y[60:]) > 0.85
