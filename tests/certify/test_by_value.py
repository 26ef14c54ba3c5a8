"""Claims by value, recounted on new cases. All data is synthetic."""

import numpy as np
import pytest
from amounts import cases, dearer_errors, equal_amounts, without_answers
from battery import BY_VALUE, CHAIN, GIVEN, is_false
from populations import chained_answers

from demur import CertifiedClassifier, InputError, load
from demur.model.valuation import amount
from demur.reports import verdict

SCHEMES = {
    "frozen": ("given", GIVEN, lambda population: population),
    "holdout": ("logistic", {"evidence": "holdout"}, without_answers),
    "cross": ("logistic", {"evidence": "cross"}, without_answers),
}


def fitted(scheme, population, rows, **settings):
    method, usual, form = SCHEMES[scheme]
    model = CertifiedClassifier(method, 0.9, **usual | settings)
    return model.fit(*cases(form(population), rows))


def false_by_value(model, scheme):
    X, chances = SCHEMES[scheme][2](dearer_errors)(30_000, np.random.default_rng(1))
    claims = [
        claim | {"value_limit": 1} for claim in model.certificate_.claims if claim["certified"]
    ]
    assert claims
    return any(is_false(claim, X, chances, model.decide(X)) for claim in claims)


@pytest.fixture(scope="module")
def model():
    return fitted("frozen", dearer_errors, 3000, **BY_VALUE)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_claim_that_would_fail_by_value_holds_both_ways(scheme):
    assert false_by_value(fitted(scheme, dearer_errors, 5000), scheme)
    model = fitted(scheme, dearer_errors, 5000, **BY_VALUE)
    assert not false_by_value(model, scheme)
    assert model.certificate_.accepted_share > 0.4


@pytest.mark.parametrize("scheme", SCHEMES)
def test_answers_segments_and_missed_cases_hold_by_value(scheme):
    claims = {"per_class": True, "segment": "side", "most_missed": {"yes": 0.08}}
    model = fitted(scheme, dearer_errors, 12_000, **BY_VALUE, **claims)
    assert not false_by_value(model, scheme)
    caps = [claim for claim in model.certificate_.claims if "most_missed" in claim]
    assert any(cap["certified"] for cap in caps)
    assert all(cap["value_of_errors"] <= 0.08 * cap["value"] for cap in caps)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_equal_values_cost_next_to_nothing(scheme):
    by_count, by_value = (fitted(scheme, equal_amounts, 2000, **own) for own in ({}, BY_VALUE))
    assert by_value.certificate_.value["limits"] == [25]
    share = by_count.certificate_.accepted_share
    assert 0.5 < share < by_value.certificate_.accepted_share + 0.02


def test_the_certificate_has_the_sums_and_says_them(model):
    X, y = cases(dearer_errors, 3000)
    decided = model.decide(X)
    figures = model.certificate_.value
    (limit,) = figures["limits"]
    accepted = X["amount"][decided["accepted"]]
    assert figures["accepted_share"] == pytest.approx(accepted.sum() / X["amount"].sum())
    assert figures["errors"] == pytest.approx(accepted[decided["prediction"] != y].sum())
    assert (decided["reason_code"] == "high_value").equals(X["amount"] > limit)
    assert figures["rows_above_limit"] == (X["amount"] > limit).sum() > 0
    words = " ".join(verdict.lead(model.model_.certificate))
    assert f"'amount' is above {amount(limit)}." in words
    assert f"{verdict.percent(figures['accepted_share'])} of the value was decided" in words


def test_a_cascade_asks_no_later_source_about_a_dear_case():
    X, y = cases(chained_answers, 1500)
    X["amount"] = np.random.default_rng(0).lognormal(size=len(X))
    model = CertifiedClassifier("given", 0.85, **CHAIN, **BY_VALUE).fit(X, y)
    (limit,) = model.certificate_.value["limits"]
    codes = model.decide(X.drop(columns=["later", "later_confidence"]))["reason_code"]
    assert (codes == "high_value").equals(X["amount"] > limit)
    assert model.certificate_.stages[1]["asked"] == pytest.approx(
        (codes == "ask_next").sum(), rel=0.1
    )
    assert model.certificate_.value["accepted_accuracy"] > 0.85


def test_each_segment_has_a_limit_on_its_own_scale():
    X, y = cases(dearer_errors, 6000)
    X["amount"] *= 1000 ** X["side"]
    model = CertifiedClassifier("given", 0.9, segment="side", **GIVEN, **BY_VALUE).fit(X, y)
    small, large = model.certificate_.value["limits"]
    assert 200 < large / small < 5000
    assert model.decide(X)["accepted"].groupby(X["side"]).mean().min() > 0.4


def test_the_tested_rows_outcomes_do_not_move_the_limit(model):
    """Here the dearest fifth of the cases becomes wrong, which a look at them would show."""
    X, y = cases(dearer_errors, 3000)
    is_dear = X["amount"] > X["amount"].quantile(0.8)
    spoilt = y.mask(is_dear, X["answer"].map({"yes": "no", "no": "yes"}))
    other = CertifiedClassifier(**model.get_params()).fit(X, spoilt)
    assert other.certificate_.value["limits"] == model.certificate_.value["limits"]
    assert not other.certificate_.certified


def test_the_order_of_rows_changes_nothing(model):
    X, y = cases(dearer_errors, 3000)
    order = np.argsort(X["amount"].to_numpy())
    other = CertifiedClassifier(**model.get_params()).fit(X.iloc[order], y.iloc[order])
    assert other.certificate_.claims == model.certificate_.claims
    assert other.certificate_.value == model.certificate_.value


@pytest.mark.parametrize(
    "spell",
    [
        "${:,.2f}".format,
        lambda value: f"{value:,.2f} €".translate(str.maketrans(",.", ".,")),
        lambda value: f"{value:.2f}".replace(".", ","),
    ],
)
def test_money_as_people_write_it_gives_the_same_model(model, spell, tmp_path):
    X, y = cases(dearer_errors, 3000)
    written = X.assign(amount=X["amount"].map(spell))
    CertifiedClassifier(**model.get_params()).fit(written, y).save(tmp_path / "model.demur")
    other = load(tmp_path / "model.demur")
    assert other.value == "amount"
    assert other.certificate_.value == model.certificate_.value
    codes = model.decide(X)["reason_code"]
    assert other.decide(written)["reason_code"].equals(codes)
    dearest = X["amount"].argmax()
    assert other.decide(written.iloc[dearest].to_dict())["reason_code"] == "high_value"


@pytest.mark.parametrize("spell", ["${:,}".format, lambda n: f"{n:,} €".replace(",", ".")])
def test_the_mark_in_whole_amounts_is_for_thousands(spell):
    X, y = cases(dearer_errors, 500)
    amounts = (10 * X["amount"]).astype(int)
    written = X.assign(amount=amounts.map(spell))
    model = CertifiedClassifier("given", 0.8, **GIVEN, **BY_VALUE).fit(written, y)
    assert model.certificate_.value["total"] == amounts.sum()
    dearest = written.iloc[amounts.argmax()].to_dict()
    assert model.decide(dearest)["reason_code"] == "high_value"


@pytest.mark.parametrize(
    ("cell", "found"), [(None, "is empty"), (-5, "holds '-5'"), ("t.b.d.", "holds 't.b.d.'")]
)
def test_a_row_without_an_amount_stops_training_and_is_deferred_in_service(model, cell, found):
    X, y = cases(dearer_errors, 3000)
    row = int(model.decide(X)["accepted"].argmax())
    X["amount"] = X["amount"].astype(object)
    X.loc[row, "amount"] = cell
    with pytest.raises(InputError, match=f"'amount' needs an amount .* row {row + 1} {found}"):
        CertifiedClassifier(**model.get_params()).fit(X, y)
    decision = model.decide(X).iloc[row]
    assert not decision["accepted"]
    assert decision["reason_code"] == ("unreadable" if cell == "t.b.d." else "no_value")


@pytest.mark.parametrize(
    ("column", "message"),
    [("amonut", "no column 'amonut'"), ("answer", "holds no amounts"), ("free", "0 in every row")],
)
def test_a_column_that_is_no_value_is_refused(column, message):
    X, y = cases(dearer_errors, 300)
    with pytest.raises(InputError, match=message):
        CertifiedClassifier("given", value=column, **GIVEN).fit(X.assign(free=0), y)
