"""Each kind of claim, recounted on new synthetic cases. The validity suite measures their rates."""

import numpy as np
import pandas as pd
import pytest
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression

from demur import CertifiedClassifier, InputError, load
from demur.reports import verdict

either_evidence = pytest.mark.parametrize("evidence", ["holdout", "cross"])


def loans(rows, seed=0):
    """Applications by phone tell nothing about the outcome."""
    random = np.random.default_rng(seed)
    score = random.normal(size=rows)
    channel = random.choice(["web", "shop", "phone"], rows, p=[0.4, 0.4, 0.2])
    felt = np.where(channel == "phone", random.normal(size=rows), score)
    felt += 0.25 * random.normal(size=rows)
    outcome = np.select([felt > 0, felt > -1], ["approve", "refer"], "reject")
    return pd.DataFrame({"score": score, "channel": channel}), pd.Series(outcome, name="outcome")


def served(tmp_path, rows=4000, **settings):
    """The model as it comes back from its file, and its decisions on new cases."""
    CertifiedClassifier("nn", **settings).fit(*loans(rows)).save(tmp_path / "model.demur")
    model = load(tmp_path / "model.demur")
    (X, y) = loans(20_000, seed=1)
    decided = X.join(model.decide(X)).assign(truth=y)
    return model, decided.assign(right=decided["prediction"] == y)


def sentences(model):
    return " ".join(verdict.lead(model.model_.certificate))


@either_evidence
def test_each_answer_has_its_own_target_and_others_are_never_accepted(tmp_path, evidence):
    asked = {"approve": 0.95, "refer": 0.7}
    model, new = served(tmp_path, accuracy=asked, evidence=evidence)
    accuracies = new[new["accepted"]].groupby("prediction")["right"].mean()
    assert list(accuracies.index) == list(asked)
    assert all(accuracies[answer] > target - 0.01 for answer, target in asked.items())
    assert accuracies["refer"] < 0.9
    assert set(new[new["prediction"] == "reject"]["reason_code"]) == {"never_accepted"}
    assert model.accuracy == asked
    assert "At least 95% of accepted 'approve' answers are right" in sentences(model)
    assert "at 70% to 95% accuracy." in verdict.headline(model.model_.certificate)


@either_evidence
def test_never_keeps_one_answer_for_people(tmp_path, evidence):
    model, new = served(tmp_path, accuracy=0.85, never="reject", evidence=evidence)
    accepted = new[new["accepted"]]
    assert set(accepted["prediction"]) == {"approve", "refer"}
    assert accepted["right"].mean() > 0.84
    assert "'reject' always goes to a person" in sentences(model)
    assert "never finds" not in verdict.headline(model.model_.certificate)


@either_evidence
def test_a_cap_on_missed_cases_holds_back_only_the_other_answers(tmp_path, evidence):
    asked = {"accuracy": 0.7, "evidence": evidence}
    model, new = served(tmp_path, most_missed={"approve": 0.03}, **asked)
    missed = [
        (each["accepted"] & ~each["right"])[each["truth"] == "approve"].mean()
        for each in (new, served(tmp_path, **asked)[1])
    ]
    assert 0.005 < missed[0] <= 0.035 < missed[1]
    assert new[new["prediction"] == "approve"]["accepted"].mean() > 0.9
    assert "At most 3% of the true 'approve' cases are accepted under another" in sentences(model)


@either_evidence
def test_a_cap_that_takes_more_rows_defers_the_other_answers_and_says_how_many(tmp_path, evidence):
    asked = {"accuracy": 0.7, "most_missed": {"approve": 0.002}, "evidence": evidence}
    model, new = served(tmp_path, rows=1000, **asked)
    assert set(new[new["accepted"]]["prediction"]) == {"approve"}
    accuracy, cap = model.certificate_["claims"]
    assert (accuracy["certified"], cap["certified"]) == (True, False)
    assert cap["rows_needed"] > 1150 / 0.5
    assert f"about {cap['rows_needed']:,} rows" in sentences(model)


@either_evidence
def test_a_segment_that_fails_defers_only_itself(tmp_path, evidence):
    model, new = served(tmp_path, accuracy=0.85, segment="Channel", evidence=evidence)
    accuracies = new[new["accepted"]].groupby("channel")["right"].mean()
    assert list(accuracies.index) == ["shop", "web"]
    assert (accuracies > 0.84).all()
    assert new[new["channel"] == "phone"]["reason_code"].eq("segment_not_certified").mean() > 0.99
    assert "those cases go to a person: where 'Channel' is 'phone'" in sentences(model)
    others = pd.DataFrame({"score": 2.0, "channel": ["WEB ", "post", None]})
    assert model.decide(others)["accepted"].tolist() == [True, False, False]


@either_evidence
def test_claims_combine_with_costs_groups_and_time(evidence):
    (X, y) = loans(6000)
    rows = np.arange(6000)
    asked = {"segment": "channel", "never": "reject", "most_missed": {"reject": 0.2}}
    asked |= {"costs": {"defer": 1, "error": 3}, "evidence": evidence}
    model = CertifiedClassifier("nn", 0.8, **asked)
    model.fit(X, y, groups=rows // 2, time=rows // 100)
    X, y = loans(20_000, seed=1)
    new = X.join(model.decide(X)).assign(truth=y).query("channel != 'phone'")
    assert (new["prediction"] == new["truth"])[new["accepted"]].mean() > 0.8
    assert new["accepted"].mean() > 0.3
    assert new[new["truth"] == "reject"]["accepted"].mean() < 0.2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"accuracy": {"aprove": 0.9}}, "'accuracy' names 'aprove'.*'approve'"),
        ({"accuracy": {"approve": 97}}, "accuracy.approve.*write 0.97"),
        ({"accuracy": {"approve": 0.9, "Approve": 0.8}}, "twice"),
        ({"accuracy": {"approve": 0.9}, "never": "approve"}, "also under 'never'"),
        ({"never": ["approve", "refer", "reject"]}, "every answer"),
        ({"most_missed": {"fraud": 0.1}}, "'most_missed' names 'fraud'"),
        ({"segment": "score"}, "300 values"),
        ({"segment": "chanel"}, "'channel'"),
        ({"evidence": "cross", "holdout": 0.2}, "leave out 'holdout'"),
    ],
)
def test_claims_that_do_not_fit_are_refused_before_any_fitting(settings, message):
    class Unfittable(LogisticRegression):
        def fit(self, X, y):
            raise AssertionError

    with pytest.raises(InputError, match=message):
        CertifiedClassifier(Unfittable(), **settings).fit(*loans(300))


@pytest.mark.parametrize(
    ("rows", "settings", "time", "evidence"),
    [
        (1600, {"accuracy": 0.8}, None, "cross"),
        (1700, {"accuracy": 0.8}, None, "holdout"),
        (1700, {"accuracy": 0.9}, None, "cross"),
        (500, {"holdout": 0.3}, None, "holdout"),
        (500, {}, np.arange(500), "holdout"),
    ],
)
def test_auto_cross_fits_where_a_hold_out_carries_few_errors(rows, settings, time, evidence):
    made = CertifiedClassifier("nb", **settings).fit(*loans(rows), time=time).certificate_
    assert made["evidence"] == evidence
    assert (made["training_rows"] == made["holdout_rows"] == rows) == (evidence == "cross")


def test_under_cross_fitting_the_menu_is_what_a_run_gives():
    X, y = loans(800)
    menu = CertifiedClassifier("nn", 0.9).fit(X, y).certificate_["menu"]
    assert len(menu) > 3
    for row in menu[1::2]:
        made = CertifiedClassifier("nn", row["accuracy"], evidence="cross").fit(X, y).certificate_
        assert made["accepted_share"] == pytest.approx(row["expected_share"])


def test_a_frozen_model_is_tested_on_every_checked_row():
    (X, y) = loans(2000)
    (new, truth) = loans(5000, seed=1)
    fitted = LogisticRegression().fit(X[["score"]], y)
    model = CertifiedClassifier(FrozenEstimator(fitted), 0.7)
    with pytest.warns(UserWarning, match="4,700 row.* without a class"):
        made = model.fit(new[["score"]], truth.where(truth.index < 300)).certificate_
    decided = model.decide(new[["score"]][:300])
    assert (made["holdout_rows"], made["training_rows"]) == (300, 0)
    assert made["accepted"] == decided["accepted"].sum() > 0
    with pytest.warns(UserWarning, match="will be refitted"):
        CertifiedClassifier(fitted, 0.7).fit(X[["score"]], y)
