"""Audits of many months, on synthetic callouts whose errors are planted at known rates."""

import json

import numpy as np
import pandas as pd
import pytest

from demur import CertifiedClassifier
from demur.cli import main
from demur.errors import InputError
from demur.evidence.evidence import Evidence
from demur.evidence.sampling import Reading
from demur.ledger.deciding import Decider
from demur.ledger.importing.inputs import ImportOptions
from demur.service.audit.verdicts import BROKEN, KEPT, TOO_EARLY
from demur.service.files import Files
from demur.service.in_force import verdict_on

OTHER = {"tow": "fixed", "fixed": "tow"}


@pytest.fixture(scope="module")
def life(callouts):
    def served(certified, accuracies, rows=600, rate=0.3, seed=1):
        """A month for each accuracy. Unchecked cases record the decision as their outcome."""
        X, _ = callouts(rows * len(accuracies), seed)
        X["case"] = [f"C{number}" for number in X.index]
        months = pd.date_range("2026-01-01", periods=len(accuracies), freq="MS").repeat(rows)
        table = X.join(Decider(certified.model_, rate, "case").decide(X))
        is_wrong = np.random.default_rng(seed).random(len(X)) > np.repeat(accuracies, rows)
        is_wrong &= table["spot_check"] | ~table["accepted"]
        status = table["prediction"].mask(is_wrong, table["prediction"].map(OTHER))
        return table.assign(decided_at=months.strftime("%Y-%m-%d"), status=status)

    return served


@pytest.fixture(scope="module")
def fallen(certified, life):
    return life(certified, [0.96] * 12 + [0.78] * 2)


@pytest.fixture(scope="module")
def with_claims(callouts):
    X, y = callouts(6000, seed=0)
    claims = {"accuracy": {"tow": 0.85, "fixed": 0.85}, "most_missed": {"tow": 0.2}}
    return CertifiedClassifier("nb", segment="year", evidence="holdout", **claims).fit(X, y)


def test_a_good_past_does_not_hide_a_fall(certified, fallen):
    (claim,) = certified.audit(fallen.sample(frac=1, random_state=0)).claims
    assert claim["right"] / claim["rows"] > 0.92
    assert (claim["status"], claim["fall"]["since"]) == (BROKEN, "2027-01")
    assert certified.audit(fallen[:7200]).claims[0]["status"] == KEPT


def test_without_dates_the_rows_order_counts_unless_they_are_sorted(certified, life, fallen):
    assert certified.audit(fallen.drop(columns="decided_at")).claims[0]["status"] == BROKEN
    steady = life(certified, [0.9], 6000).drop(columns="decided_at")
    is_wrong = steady["status"] != steady["prediction"]
    steady = steady.assign(reliability=steady["reliability"] - is_wrong)
    assert not certified.audit(steady.sort_values("reliability")).alarm
    assert certified.audit(steady.sort_values("reliability").assign(reliability=1)).alarm


def test_a_named_column_orders_the_rows(certified, fallen):
    shuffled = fallen.rename(columns={"decided_at": "day"}).sample(frac=1, random_state=0)
    found = certified.audit(shuffled, time="day", by="quarter")
    assert (found.claims[0]["broken_in"], len(found.periods)) == ("2027-Q1", 5)


def test_a_dip_that_is_no_alarm_yet_withholds_kept(certified, life):
    table = life(certified, [0.97] * 12 + [1])
    latest = table.index[table["spot_check"] & (table["decided_at"] == "2027-01-01")]
    wrong = latest[: round(0.19 * len(latest))]
    table.loc[wrong, "status"] = table["status"].map(OTHER)
    (claim,) = certified.audit(table).claims
    assert (claim["status"], claim["forecast"]["status"]) == (TOO_EARLY, BROKEN)


def test_no_verdict_gets_ahead_of_its_open_checks(certified, life):
    bad, good = life(certified, [0.8] * 6), life(certified, [0.95] * 6)
    errors_are_late = bad.assign(status=bad["status"].where(bad["status"] == bad["prediction"]))
    errors_are_early = good.assign(status=good["status"].mask(good["status"] == good["prediction"]))
    for table in errors_are_late, errors_are_early:
        assert certified.audit(table).claims[0]["status"] == TOO_EARLY
    (waiting,) = certified.audit(good.assign(status=good["status"][:3000])).claims
    assert (waiting["status"], waiting["kept_until"]) == (TOO_EARLY, "2026-05")


def test_kept_waits_for_open_checks_that_could_still_break_it(certified, life):
    table = life(certified, [0.99] * 20)
    late = table.assign(status=table["status"][:-300])
    assert certified.audit(table).claims[0]["status"] == KEPT
    (claim,) = certified.audit(late).claims
    assert claim["right"] / claim["rows"] > 0.95
    assert claim["status"] == TOO_EARLY


def test_the_forecast_of_checks_comes_true(certified, life):
    table = life(certified, [1], 8000, rate=1)
    table = table[table["accepted"]].reset_index(drop=True)
    table.loc[10::20, "status"] = table["status"].map(OTHER)
    forecast = certified.audit(table[:100]).claims[0]["forecast"]
    statuses = [
        certified.audit(table[: 100 + round(share * forecast["checks"])]).claims[0]["status"]
        for share in (0.3, 1.5)
    ]
    assert [forecast["status"], *statuses] == [KEPT, TOO_EARLY, KEPT]


def test_a_recent_move_is_named_with_its_month(certified, life):
    table = life(certified, [0.95] * 14)
    table.loc[table["decided_at"] >= "2027", "mileage"] += 30
    (move,) = certified.audit(table).moves
    assert (move["column"], move["since"]) == ("mileage", "2027-01")


def test_other_models_decisions_are_told_apart(certified, life):
    own, others = life(certified, [0.96] * 4), life(certified, [0.5] * 4, seed=2)
    found = certified.audit(pd.concat([own, others.assign(model_id="another")]))
    assert (found.claims, found.counts["other_models"]) == (certified.audit(own).claims, 2400)


def test_each_claim_has_its_own_verdict(with_claims, life):
    table = life(with_claims, [0.97] * 12)
    hit = (table["year"] == 2018) & (table["prediction"] == "fixed") & (table.index % 2 == 0)
    found = with_claims.audit(table.assign(status=table["status"].mask(hit, "tow")))
    assert len(found.claims) == sum(c["certified"] for c in with_claims.certificate_.claims) > 6
    broken = [c for c in found.claims if c["status"] == BROKEN]
    assert {(c["segment"], c.get("class") or c["answers"][0]) for c in broken} == {
        ("2018", "fixed"),
        ("2018", "tow"),
    }
    assert "Broken: the claim that where 'year' is '2018', at most 20% of the true 'tow'" in str(
        found
    )


def test_a_cap_is_judged_on_a_fair_sample_of_all_cases(callouts):
    model = CertifiedClassifier("nb", 0.95, most_missed={"tow": 0.1}).fit(*callouts(4000, seed=0))
    X, y = callouts(30_000, seed=1)
    X["case"] = X.index
    table = X.join(Decider(model.model_, 0.2, "case").decide(X))
    cap = model.audit(table, y, id="case").claims[-1]
    missed = (table["accepted"] & (table["prediction"] == "fixed"))[y == "tow"]
    assert cap["rows"] == pytest.approx(0.2 * len(missed), rel=0.06)
    assert cap["wrong"] / cap["rows"] == pytest.approx(missed.mean(), abs=0.012)


def test_the_check_of_a_model_in_force_tests_every_kind_of_claim(with_claims):
    prediction, segments = np.tile([0, 1], 600), np.arange(3).repeat(400)

    def broken(truth):
        rows = (Reading("all rows", np.ones(1200, bool)),)
        evidence = Evidence(truth, prediction, np.full(1200, np.inf), segments, rows)
        found = verdict_on(evidence, with_claims.model_.certificate)["broken_claims"]
        claims = [with_claims.model_.certificate.findings[n].claim for n in found]
        return {(claim.segment, claim.missed) for claim in claims}

    assert broken(prediction) == set()
    assert broken(np.where(segments == 2, 1, prediction)) == {(2, None), (2, 1)}


def test_a_released_review_sheet_gives_checks_but_is_no_sample_of_the_cases(certified, life):
    table = life(certified, [0.96] * 6)
    sheet = table[table["spot_check"] | ~table["accepted"]].assign(likeliest_answers="")
    files = [sheet, table.drop(columns="status")]
    alone, joined = (
        Files(certified, own, options=ImportOptions("case")).audit() for own in (files[:1], files)
    )
    whole = certified.audit(table, id="case")
    assert alone.claims == joined.claims == whole.claims
    assert (alone.alarm, alone.accepted_share) == (False, None)
    assert (joined.alarm, joined.periods) == (False, whole.periods)
    assert "does not show the share" in alone.page()
    with pytest.raises(InputError, match="--id"):
        Files(certified, files).audit()


def test_the_command_joins_files_and_agrees_with_python(
    certified, fallen, tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr("demur.cli.show_progress", lambda: None)
    certified.save(model := tmp_path / "model.demur")
    files = [tmp_path / f"{n}.csv" for n in range(3)]
    fallen[:5000].drop(columns="status").to_csv(files[0], index=False)
    fallen[5000:].drop(columns="status").to_csv(files[1], index=False)
    fallen[["case", "status"]][::-1].to_csv(files[2], index=False)
    arguments = ["audit", model, files[1], files[0], "--outcomes", files[2], "--id", "case"]
    assert main([*map(str, arguments), "--by", "month", "--json"]) == 3
    found = json.loads(capsys.readouterr().out)
    expected = certified.audit(fallen, id="case").as_mapping()
    assert (found["claims"], found["periods"]) == (expected["claims"], expected["periods"])
    assert main([*map(str, arguments), "--output", str(files[2])]) == 2


def test_arrays_and_a_feature_with_the_targets_default_name(callouts):
    (X, y), (new, truth) = callouts(1500, seed=0), callouts(1500, seed=1)
    for shaped in (
        lambda t: t[["mileage"]].to_numpy(),
        lambda t: t.rename(columns={"fault": "class"}),
    ):
        model = CertifiedClassifier("nb", 0.6).fit(shaped(X), y.to_numpy())
        decided = model.decide(shaped(new))
        wrong = decided["accepted"] & (decided["prediction"] != truth)
        assert model.audit(shaped(new), truth).claims[0]["wrong"] == pytest.approx(
            wrong.sum(), abs=25
        )
