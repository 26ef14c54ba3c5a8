"""What an audit watches under each scheme, and what it takes for usual. All data is synthetic."""

import numpy as np
import pandas as pd
import populations
import pytest

from demur import CertifiedClassifier

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def sample(population, rows, seed=0):
    random = np.random.default_rng(seed)
    X, chances = population(rows, random)
    return X, populations.drawn(chances, random)


def moved(model, X, **options):
    return {move["column"] for move in model.audit(X, **options).moves}


@pytest.mark.parametrize("settings", [{}, {"estimator": "vet-given"}, {"holdout": 0.5}])
def test_a_source_that_loses_its_confidence_has_moved(settings):
    model = CertifiedClassifier(accuracy=0.82, given=["answer", "confidence"], **settings)
    model.fit(*sample(populations.answers, 900))
    X, _ = sample(populations.answers, 5000, seed=1)
    assert moved(model, X) == set()
    assert moved(model, X.assign(confidence=X["confidence"] * 0.7)) == {"confidence", None}


@pytest.mark.parametrize("evidence", ["cross", "holdout"])
def test_new_wording_has_moved_and_the_old_has_not(evidence):
    past, y = sample(populations.text, 900)
    model = CertifiedClassifier("logistic", 0.8, evidence=evidence).fit(past, y)
    X, _ = sample(populations.text, 4000, seed=1)
    assert moved(model, X) == moved(model, past) == set()
    assert moved(model, X.assign(note=X["note"].str[::-1])) == {"note", None}


@pytest.mark.parametrize("evidence", ["cross", "holdout"])
def test_a_forest_has_not_moved_from_the_rows_that_it_learnt(evidence):
    X, y = sample(populations.interactions, 2000)
    model = CertifiedClassifier("forest", 0.9, evidence=evidence).fit(X, y)
    assert model.decide(X)["accepted"].mean() > model.certificate_.accepted_share + 0.1
    assert moved(model, X) == set()


@pytest.mark.parametrize("time", [None, "day"])
def test_the_seasons_of_its_own_table_are_usual_but_a_new_climate_is_not(time):
    X, y = sample(populations.interactions, 3000)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(3000) * 365 // 3000, "D")
    X = X.assign(warmth=np.sin(days.day_of_year / 58).to_numpy() + X["x5"] / 5)
    model = CertifiedClassifier("forest", 0.85).fit(X, y, time=days)
    X["day"] = days
    assert moved(model, X, time=time) == set()
    assert "x4" in moved(model, X.assign(x4=X["x4"] + 0.5), time=time)


@pytest.mark.validity
def test_a_cross_fitted_model_seldom_raises_a_false_alarm():
    """The saved model is not one of the folds', so its shares differ from theirs a little."""
    tables = [
        ("logistic", populations.text),
        ("logistic", populations.many_weak_columns),
        ("boosting", populations.interactions),
    ]
    alarms = sum(
        CertifiedClassifier(method, 0.85).fit(*sample(population, 700, seed)).audit(new).moved
        for method, population in tables
        for new in [sample(population, 8000, seed=1000)[0]]
        for seed in range(15)
    )
    assert alarms <= 2
