"""The promise on tables whose rows are not plain draws. The validity suite repeats these."""

import numpy as np
import pandas as pd
import pytest
from hard_tables import HARD_TABLES, accuracy_in_service, own_decisions, plain, selective_labels
from scipy.stats import binomtest

from demur import CertifiedClassifier, TCMNNClassifier, load
from demur.reports import verdict

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def fitted(fit, method="logistic", accuracy=0.95, **settings):
    return CertifiedClassifier(method, accuracy, **settings).fit(**fit)


@pytest.mark.parametrize(("table", "method"), HARD_TABLES)
def test_the_promise_holds_in_service(table, method):
    fit, new = table(np.random.default_rng(0))
    assert accuracy_in_service(fitted(fit, method), *new) >= 0.93


def test_copies_cost_no_share_once_they_are_declared():
    X, y = plain(900, np.random.default_rng(0), noise=0.3)
    clean = fitted({"X": X, "y": y}).certificate_
    tripled = {"X": pd.concat([X] * 3), "y": pd.concat([y] * 3)}
    declared, either = (fitted(tripled, repeats=r).certificate_ for r in ("copies", "auto"))
    assert declared.accepted_share == clean.accepted_share > 0.5
    assert either.accepted_share > 0.5
    assert either.repeated_records == 1800


def test_a_table_of_few_categories_keeps_its_share():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.choice(list("abcd"), (1500, 3)), columns=list("xyz"))
    certificate = fitted({"X": X, "y": X["x"] < "c"}).certificate_
    assert (certificate.repeats, certificate.accepted_share) == ("natural", 1)


def test_of_its_own_output_it_tests_a_fair_sample_and_learns_from_checked_rows():
    fit, _ = own_decisions(np.random.default_rng(0))
    with pytest.warns(UserWarning, match="without a spot check are set aside"):
        certificate = fitted(fit, holdout=0.3).certificate_
    checked = (fit["X"]["spot_check"] | ~fit["X"]["accepted"]).sum()
    assert certificate.training_rows + certificate.holdout_rows == checked
    assert certificate.holdout_rows == pytest.approx(4000 * 0.2 * 0.3, rel=0.2)
    assert [column["name"] for column in certificate.columns] == ["u", "v"]


def test_deferred_rows_alone_certify_nothing():
    fit, _ = own_decisions(np.random.default_rng(0))
    fit["X"] = fit["X"].drop(columns="spot_check")
    certificate = fitted(fit, accuracy=0.3).certificate_
    assert (certificate.certified, certificate.holdout_rows) == (False, 0)
    assert "spot checks" in certificate.shortfall


def test_the_headline_does_not_speak_for_rows_without_a_class_that_differ(tmp_path):
    fit, (X, y) = selective_labels(np.random.default_rng(0))
    fitted(fit).save(tmp_path / "model.demur")
    model = load(tmp_path / "model.demur")
    assert "Where cases are like the labelled ones, " in verdict.headline(model.model_.certificate)
    assert model.certificate_.unlabelled == {"rows": fit["y"].isna().sum(), "columns": ["v"]}
    assert model.decide(X[X["v"].between(1, 2)])["reason_code"].eq("like_unlabelled").all()
    at_random = fitted({"X": X, "y": y.mask(X.index % 3 == 0)}, accuracy=0.8)
    assert "of new cases can be" in verdict.headline(at_random.model_.certificate)


@pytest.mark.parametrize("method", ["tcmnn", "sst-nb", "mct-nb"])
def test_prediction_sets_keep_their_rate_under_groups_of_near_copies(method):
    random = np.random.default_rng(0)
    (X, y) = plain(200, random, noise=0.5)
    groups = np.arange(200).repeat(5)
    X = X.iloc[groups] + random.normal(0, 0.01, (1000, 2))
    model = fitted({"X": X, "y": y.iloc[groups], "groups": groups}, method, 0.8)
    new, truth = plain(2000, random, noise=0.5)
    sets = model.decide(new, significance=0.1)["prediction_set"]
    assert np.mean([own not in held for own, held in zip(truth, sets, strict=True)]) < 0.18


@pytest.mark.parametrize("mondrian", [False, True])
def test_p_values_below_those_of_the_folds_count_as_their_least(mondrian):
    """Near copies make a new group stranger than all rows, and the saved model has most rows."""
    random = np.random.default_rng(1)
    (X, y) = plain(250, random, noise=0.5)
    groups = np.arange(250).repeat(6)
    X = X.iloc[groups] + random.normal(0, 1e-4, (1500, 2))
    model = CertifiedClassifier(TCMNNClassifier(1), 0.6, evidence="cross", mondrian=mondrian)
    new, truth = plain(2000, random, noise=0.5)
    decided = model.fit(X, y.iloc[groups], groups).decide(new, significance=0.1)
    sets = decided["prediction_set"]
    assert np.mean([own not in held for own, held in zip(truth, sets, strict=True)]) < 0.15
    assert model.certificate_["accepted_share"] > 0.5
    assert decided["accepted"].mean() == pytest.approx(
        model.certificate_["accepted_share"], abs=0.1
    )


def test_typicalness_on_groups_is_not_cross_fitted_by_default():
    (X, y) = plain(120, np.random.default_rng(0), noise=0.5)
    groups = np.arange(120) // 2

    def certificate(method, groups):
        return CertifiedClassifier(method, 0.7).fit(X, y, groups).certificate_

    assert certificate("tcmnn", None)["evidence"] == "cross"
    assert certificate("tcmnn", groups)["evidence"] == "holdout"
    assert certificate(TCMNNClassifier(), groups)["evidence"] == "holdout"
    chosen = certificate("auto", groups)
    assert chosen["evidence"] == "cross"
    assert "only on a hold-out" in chosen["left_behind"]["sst-nb"]


def test_the_accepted_share_has_clopper_and_pearsons_interval(certified):
    certificate = certified.certificate_
    exact = binomtest(certificate.accepted, certificate.holdout_rows).proportion_ci(0.9)
    assert certificate.accepted_share_interval == pytest.approx(list(exact))
