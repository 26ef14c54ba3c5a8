"""Claims by value, from a run to audits and renewals. All data is synthetic."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from amounts import cases, dearer_errors, unrelated_amounts, without_answers
from battery import BY_VALUE, GIVEN, allowed
from scipy.stats import binom

from demur import CertifiedClassifier, InputError, Ledger, load
from demur.ledger.deciding import Decider
from demur.rejection.martingales import alarm_level
from demur.service.audit.periods import Calendar
from demur.service.audit.samples import fair_sample
from demur.service.audit.verdicts import Checks
from demur.service.in_force import verdict_on


@pytest.fixture(scope="module")
def model():
    model = CertifiedClassifier("given", 0.9, **GIVEN, **BY_VALUE)
    return model.fit(*cases(unrelated_amounts, 2000))


def in_euros(X):
    marks = str.maketrans(",.", ".,")
    return X.assign(amount=[f"{value:,.2f} €".translate(marks) for value in X["amount"]])


def outcomes(X, is_wrong):
    return X["answer"].mask(is_wrong, X["answer"].map({"yes": "no", "no": "yes"}))


def test_an_ignored_column_of_euros_serves_from_a_run_to_a_renewal(demur, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    population = without_answers(dearer_errors)
    X, y = cases(population, 2000)
    in_euros(X).assign(truth=y).to_csv("past.csv", sep=";", index=False)
    flags = "--target truth --value Amount --ignore amount --accuracy 0.85 --method logistic"
    status, summary, _ = demur("run", "past.csv", *flags.split())
    assert status == 0
    (limit,) = json.loads(Path("results/past/certificate.json").read_bytes())["value"]["limits"]
    for said in (summary, Path("results/past/report.html").read_text(encoding="utf-8")):
        assert f"is above {limit:,.0f}." in said
        assert "of the value was decided automatically" in said
    first = load("results/past/model.demur")
    assert "amount" not in first.model_.preprocessor.columns

    X, y = cases(population, 3000, seed=1)
    new = X.assign(case=X.index, amount=X["amount"].map("{:,.2f}".format))
    new.loc[:2, "amount"] = ["", "-3.00", "9,000"]
    new.to_csv("new.csv", index=False)
    service = "--ledger ledger.db --id case --spot-check 0.6 --output decided.csv"
    assert demur("predict", "results/past/model.demur", "new.csv", *service.split())[0] == 0
    decided = pd.read_csv("decided.csv")
    assert decided["reason_code"][:3].tolist() == ["no_value", "no_value", "high_value"]
    assert decided["accepted"][3:].equals(first.decide(X)["accepted"][3:])
    with Ledger("ledger.db") as ledger:
        again = ledger.decide(X[:1].assign(case=0), id="case")
        assert again["decision_id"][0] != decided["decision_id"][0]  # it has an amount now
        ledger.add_outcomes(decided[["decision_id"]].assign(truth=y))
        renewed = ledger.model(ledger.renew("past.csv", force=True).model_id)
    assert "amount" not in renewed.preprocessor.columns
    figures = renewed.certificate.tally.value
    assert figures.accepted_accuracy > 0.85
    assert figures.total / renewed.certificate.tally.holdout_rows == pytest.approx(230, rel=0.2)


def test_a_fall_by_value_alone_raises_the_alarm_also_after_erasing(model, location):
    X = cases(unrelated_amounts, 2500, seed=1)[0]
    is_wrong = (X["amount"] > 300) & (X.index % 2 == 0)
    with Ledger(location) as ledger:
        decided = ledger.decide(in_euros(X), model, spot_check=1, date="2026-01-01")
        ledger.add_outcomes(decided.assign(truth=outcomes(X, is_wrong)))
        before = ledger.audit()
        assert ledger.erase(before="2026-02-01") == len(X)
        audit = ledger.audit()
    assert audit.claims == before.claims
    (claim,) = audit.claims
    assert (audit.alarm, claim["broken_by"]) == (True, ["value"])
    assert claim["wrong"] < 0.08 * claim["rows"]
    assert claim["value"]["wrong"] == pytest.approx(
        X["amount"][decided["accepted"] & is_wrong].sum()
    )
    assert "Broken by value: the claim" in repr(audit)
    assert "right by value" in audit.page()


@pytest.mark.parametrize(
    ("cheap_errors", "dear_errors", "status", "broken_by"),
    [
        (0.03, 0.03, "kept", []),
        (0, 0.16, "too early to tell", []),
        (0.13, 0, "too early to tell", []),
        (0.3, 0, "broken", ["count"]),
        (0.3, 0.3, "broken", ["count", "value"]),
    ],
)
def test_kept_needs_both_measures_and_broken_either(
    model, cheap_errors, dear_errors, status, broken_by
):
    """The dearest quarter of the cases has about three fifths of the value."""
    X = cases(unrelated_amounts, 2000, seed=1)[0]
    rates = np.where(X["amount"] > 196, dear_errors, cheap_errors)
    is_wrong = X.index * 0.618034 % 1 < rates
    (claim,) = model.audit(X, outcomes(X, is_wrong), observed=True).claims
    assert (claim["status"], claim["broken_by"]) == (status, broken_by)


def test_missed_cases_are_audited_by_value():
    model = CertifiedClassifier("given", 0.6, most_missed={"yes": 0.1}, **GIVEN, **BY_VALUE)
    model.fit(*cases(unrelated_amounts, 3000))
    X = cases(unrelated_amounts, 4000, seed=1)[0]
    is_missed = (X["answer"] == "no") & (X["amount"] > 300) & (X.index % 3 > 0)
    accuracy, cap = model.audit(X, outcomes(X, is_missed), observed=True).claims
    assert (accuracy["status"], cap["broken_by"]) == ("kept", ["value"])


def test_a_decided_file_is_audited_by_value_unless_it_lost_an_amount():
    population = without_answers(unrelated_amounts)
    model = CertifiedClassifier("logistic", 0.9, **BY_VALUE).fit(*cases(population, 1000))
    X, y = cases(population, 300, seed=1)
    table = in_euros(X).join(Decider(model.model_, 1.0).decide(X))
    (claim,) = model.audit(table, y).claims
    assert sum(claim["value"].values()) == pytest.approx(X["amount"][table["accepted"]].sum())
    table.loc[table["accepted"].idxmax(), "amount"] = ""
    with pytest.raises(InputError, match="lost their amount in 'amount'"):
        model.audit(table, y)


def checks_of(model, values, is_wrong):
    """All of these cases are accepted and checked, a hundred at a time."""
    places = np.arange(len(values), dtype=np.uint64)
    entries = pd.DataFrame({"id": places + 1, "contents": places, "time": places // 100})
    entries = entries.assign(group=np.uint64(0), file=0, is_sorted=False, accepted=True, segment=0)
    entries = entries.assign(prediction=0, truth=1 * is_wrong, value=values)
    certificate = model.model_.certificate
    return Checks(
        certificate, fair_sample(entries, certificate), Calendar("file", ["all"]), ["all"]
    )


def test_a_new_table_can_refute_the_model_in_force_by_value(model):
    values = np.tile([10.0] * 19 + [400], 30)

    def status(is_wrong):
        return verdict_on(checks_of(model, values, is_wrong).evidence, model.model_.certificate)

    assert status(values > 10)["status"] == "broken"
    assert status(np.roll(values > 10, 1))["status"] == "not broken"


@pytest.mark.validity
@pytest.mark.parametrize("power", [0, 0.5, 2])
def test_false_verdicts_by_value_over_a_whole_life(model, power):
    """The chance of an error grows with this power of the amount, and is just 10% by value."""
    lives = 1000
    (finding,) = model.model_.certificate.findings
    claim = finding.claim
    random = np.random.default_rng(0)
    amounts = 100 * random.lognormal(sigma=1.3, size=100_000)
    amounts = amounts[amounts <= claim.value_limit]
    chances = 0.1 * amounts**power / np.average(amounts**power, weights=amounts)
    assert chances.max() <= 1
    alarms = kept = kept_by_count = 0
    for _ in range(lives):
        drawn = random.integers(len(amounts), size=2400)
        checks = checks_of(model, amounts[drawn], random.random(2400) < chances[drawn])
        alarms += checks.alarm_at() is not None
        kept += checks._is_kept(claim.measures).any()
        kept_by_count += checks._is_kept([claim.by_count]).any()
    print(
        f"{lives} lives: {alarms} false alarms, {kept} false kept, {kept_by_count} by count alone"
    )
    assert alarms <= binom.ppf(0.99, lives, alarm_level(1))
    assert kept <= allowed(lives)
    assert (kept_by_count > allowed(lives)) == (power > 0)
