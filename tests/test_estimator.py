import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom
from sides import holdout_of
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from demur import CertifiedClassifier, InputError
from demur.catalogue import Method
from demur.model.reasons import PROSE
from demur.reports import verdict


@pytest.mark.filterwarnings("ignore:Too few rows")
@parametrize_with_checks([CertifiedClassifier("nb")])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_the_certificate_counts_what_decide_does_on_the_hold_out(certified, callouts):
    X, y = (part.iloc[holdout_of(*callouts(2000, seed=0))] for part in callouts(2000, seed=0))
    decided, certificate = certified.decide(X), certified.certificate_
    accepted, right = decided["accepted"], decided["prediction"] == y
    assert certificate.certified
    assert (certificate.accepted, certificate.errors) == (accepted.sum(), (accepted & ~right).sum())
    assert binom.cdf(certificate.errors, certificate.accepted, 0.1) <= 0.1
    familiar = ~decided["reason"].str.startswith("unfamiliar")
    assert accepted.equals(familiar & (decided["reliability"] > certificate.threshold))
    for row in certificate.classes:
        assert row["right"] == (accepted & right & (y == row["class"])).sum()
    assert certificate.majority_accuracy == (y == certificate.majority_class).mean()


def test_the_promise_and_the_p_values_hold_on_new_cases(certified, callouts):
    X, y = callouts(20_000, seed=1)
    decided = certified.decide(X)
    assert (decided["prediction"] == y)[decided["accepted"]].mean() >= 0.9
    assert decided["accepted"].mean() == pytest.approx(
        certified.certificate_.accepted_share, abs=0.05
    )
    p_of_truth = np.where(y == "tow", decided["p_tow"], decided["p_fixed"])
    assert (p_of_truth <= 0.1).mean() == pytest.approx(0.1, abs=0.03)


def test_a_memorising_base_on_random_labels_certifies_nothing():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(1500, 4)), random.integers(0, 2, 1500)
    model = CertifiedClassifier(KNeighborsClassifier(1), accuracy=0.7).fit(X, y)
    assert not model.certificate_.certified
    assert set(model.decide(X)["reason"]) == {"nothing certified"}
    assert "unlikely" in verdict.advice(model.model_.certificate)[-1]


def test_hold_out_labels_change_only_the_threshold_p_values_and_certificate(callouts):
    X, y = callouts(300, seed=0)
    changed = y.copy()
    held = holdout_of(X, y)
    changed.iloc[held] = np.random.default_rng(0).choice(["fixed", "tow", "new"], len(held))
    before, after = (
        CertifiedClassifier(None, 0.75, holdout=0.3).fit(X, labels) for labels in (y, changed)
    )
    assert before.certificate_.certified
    assert not after.certificate_.certified
    for key in ("method", "score", "menu", "ranking", "columns", "attainable_accuracy"):
        assert before.certificate_[key] == after.certificate_[key]
    untouched = ["prediction", "reliability"]
    assert before.decide(X)[untouched].equals(after.decide(X)[untouched])
    ranked = {row["method"] for row in before.certificate_.ranking}
    assert ranked >= {
        "tcmnn",
        "sst-c45",
        "mct-nb",
        "mcss",
        "boosting",
        "forest",
        "logistic",
        "blend",
    }


@pytest.mark.parametrize(
    ("method", "p_values", "holds_rows"),
    [
        ("tcmnn", ["p_fixed", "p_tow"], True),
        ("mct-nb", ["p_correct", "p_incorrect"], True),
        ("c45", ["p_fixed", "p_tow"], False),
    ],
)
def test_a_named_method(callouts, method, p_values, holds_rows):
    X, y = callouts(400, seed=0)
    model = CertifiedClassifier(method, accuracy=0.7).fit(X, y)
    added = ["prediction", "accepted", "reason", "reason_code"]
    added += ["reliability", "credibility", "confidence"]
    assert list(model.decide(X[:0])) == list(model.decide(X[:3])) == [*added, *p_values, "model_id"]
    assert model.certificate_.method == method
    assert model.certificate_.holds_training_rows == holds_rows


def test_a_candidate_that_fails_is_skipped_and_named(callouts, monkeypatch):
    def untuned(method, original=Method.untuned, **settings):
        works = method.name in ("logistic", "nb", "tcmnn")
        return original(method, **settings) if works else KNeighborsClassifier(-1)

    monkeypatch.setattr(Method, "untuned", untuned)
    certificate = CertifiedClassifier(None, 0.7, holdout=0.3).fit(*callouts(300, 0)).certificate_
    assert {row["method"] for row in certificate.ranking} == {
        "logistic",
        "tcmnn",
        "mct-nb",
        "sst-nb",
    }
    assert all(
        certificate.left_behind[name].startswith("failed")
        for name in ("forest", "blend", "sst-c45")
    )


def test_a_class_that_cannot_be_certified_defers_only_itself():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"x": random.normal(size=1500)})
    y = np.where(X["x"] > 0, "clear", random.choice(["a", "b"], 1500))
    model = CertifiedClassifier("c45", per_class=True).fit(X, y)
    decided = model.decide(pd.DataFrame({"x": [1, -1]}))
    assert decided["reason"].tolist() == ["", "class not certified"]
    assert "never finds the classes 'a', 'b'" in verdict.headline(model.model_.certificate)


def test_too_few_groups_are_not_blamed_on_the_columns(callouts):
    X, y = callouts(400, seed=0)
    with pytest.warns(UserWarning, match="Too few groups"):
        model = CertifiedClassifier("nb").fit(X, y, groups=np.arange(len(y)) % 4)
    assert verdict.advice(model.model_.certificate) == [model.certificate_["shortfall"]]


def test_too_few_rows_give_a_model_that_predicts_and_advice(callouts):
    X, y = callouts(100, seed=0)
    with pytest.warns(UserWarning, match="Too few rows.*45"):
        model = CertifiedClassifier("logistic", holdout=0.3).fit(X, y)
    assert not model.decide(X)["accepted"].any()
    assert model.score(X, y) > 0.7


def test_the_rows_said_to_be_needed_suffice():
    def cases(rows):
        x = np.random.default_rng(0).normal(size=(rows, 1))
        return x, x[:, 0] > 0

    with pytest.warns(UserWarning, match="Too few"):
        needed = (
            CertifiedClassifier("logistic", 0.99, holdout=0.3)
            .fit(*cases(400))
            .certificate_.holdout_rows_needed
        )
    assert 230 <= needed <= 2000
    assert (
        CertifiedClassifier("logistic", 0.99, holdout=0.3)
        .fit(*cases(int(needed / 0.3)))
        .certificate_.certified
    )


@pytest.mark.parametrize("tie", ["groups", "time"])
def test_a_single_group_or_time_gives_an_uncertified_model(callouts, tie):
    X, y = callouts(200, seed=0)
    with pytest.warns(UserWarning, match="Too few"):
        model = CertifiedClassifier("nb", holdout=0.3).fit(X, y, **{tie: np.ones(200)})
    assert model.certificate_.holdout_rows == 0
    assert model.score(X, y) > 0.7


def test_group_and_time_are_honoured_and_stated(callouts):
    X, y = callouts(1000, seed=0)
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(1000) // 10, "D")
    certificate = (
        CertifiedClassifier("nb", 0.7)
        .fit(X, y, [f"g{n // 5}" for n in range(1000)], days)
        .certificate_
    )
    assert [each["rows"] for each in certificate.readings] == [300, 60]
    assert "new group" in certificate.assumes[0]
    assert "drifts" in certificate.assumes[1]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"fault": "xyzzy"}, "unfamiliar: new category in 'fault'"),
        ({"mileage": 5000}, "unfamiliar: value far out of range in 'mileage'"),
        ({"mileage": np.nan}, "unfamiliar: no value in 'mileage', which always had one"),
        ({"mileage": "lots"}, "unreadable: cannot read 'lots' in column 'mileage'"),
        ({"brand": "a new make"}, ""),
        ({"year": 2026}, ""),
    ],
)
def test_unfamiliar_rows_are_deferred_with_the_reason(certified, change, reason):
    row = {"fault": "engine", "mileage": 190.0, "brand": "brand 1", "year": 2019}
    decided = certified.decide(pd.DataFrame([row | change])).iloc[0]
    assert (decided["reason"], decided["accepted"]) == (reason, not reason)
    assert reason.startswith(PROSE[decided["reason_code"]].partition("{")[0])
    assert bool(decided["reason_code"]) == bool(reason)


@pytest.mark.parametrize(
    "leak",
    [lambda y: y.str.upper(), lambda y: np.where(y == "tow", np.arange(len(y)) % 50, np.nan)],
)
def test_a_column_that_gives_the_target_away_is_named(certified, callouts, leak):
    X, y = callouts(400, seed=0)
    certificate = CertifiedClassifier("nb").fit(X.assign(invoice=leak(y)), y).certificate_
    assert [found["columns"] for found in certificate.giveaways] == [["invoice"]]
    assert not certified.certificate_.giveaways


def test_two_columns_that_give_the_target_away_together_are_named(callouts):
    X, y = callouts(400, seed=0)
    is_near = np.arange(400) % 2 == 0
    X = X.assign(to_garage=(y == "tow") & is_near, to_home=(y == "tow") & ~is_near)
    (warning,) = verdict.warnings(CertifiedClassifier("nb").fit(X, y).model_.certificate)
    assert "'to_garage' and 'to_home' give the target away" in warning


def test_numbered_columns_are_matched_by_number_and_arrays_by_position(callouts):
    X, y = callouts(300, seed=0)
    X = X.set_axis(range(4), axis=1)
    model = CertifiedClassifier("nb", 0.7).fit(X, y)
    assert model.decide(X[[3, 1, 0, 2]]).equals(model.decide(X.to_numpy()))


def test_columns_are_matched_by_name(certified, callouts):
    X, _ = callouts(50, seed=2)
    assert certified.decide(X[X.columns[::-1]].assign(extra=1)).equals(certified.decide(X))
    with pytest.raises(InputError, match="'mileage', 'year'"):
        certified.decide(X[["fault", "brand"]])


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"accuracy": 95}, "write 0.95"), ({"estimator": "forrest"}, "'forest'")],
)
def test_a_bad_setting_is_named(callouts, settings, message):
    with pytest.raises(InputError, match=message):
        CertifiedClassifier(**settings).fit(*callouts(50, seed=0))
