"""All data is synthetic."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from in_service import Service, wide
from scipy.stats import binom

from demur import CertifiedClassifier, load
from demur.errors import InputError
from demur.ledger.importing.renewal_files import FOLDER
from demur.model.archive import read_model
from demur.service.renew.renewal import Forecast


def cases(rows, seed):
    return wide(rows, seed, columns=3)


@pytest.fixture
def service(tmp_path):
    return Service(tmp_path / "service", cases(300, 0), accuracy=0.9)


def test_the_sample_is_fair_and_apart_from_training(service):
    decided = service.month(*cases(3000, 1), rate=0.3)
    work = service.renewal().work
    met = decided[decided["spot_check"] | ~decided["accepted"]]
    assert len(work.cases) == 300 + len(met)
    assert sorted([*work.division.rest, *work.division.tested]) == list(range(len(work.cases)))
    assert work.division.tested.min() >= 300
    tested = met.iloc[work.division.tested - 300]
    assert tested["spot_check"].sum() == decided["spot_check"].sum()
    assert (~tested["accepted"]).sum() / (~met["accepted"]).sum() == pytest.approx(0.3, abs=0.05)


@pytest.mark.parametrize("id", ["case", None])
def test_a_sample_is_opened_once_and_then_trains(service, id):
    service.month(*cases(600, 1), id=id)
    first = service.renewal(id)
    assert first.forecast.sample_rows == service.renewal(id).forecast.sample_rows > 200
    service.renew(id)
    shuffled = pd.read_csv(service.decided[0]).sample(frac=1, random_state=0)
    service.decided.append(service.folder / "copy.parquet")
    shuffled.to_parquet(service.decided[1])
    assert service.renewal(id).forecast.sample_rows == 0
    del service.decided[0]
    for named in {id, None}:
        assert service.renewal(named).forecast.sample_rows == 0
    service.month(*cases(600, 2), id=id)
    second = service.renewal(id)
    assert second.work.division.tested.min() >= len(first.work.cases)
    assert len(second.work.division.rest) > len(first.work.cases)


def test_cases_that_a_new_model_decides_again_are_not_fresh(service):
    service.month(*cases(600, 1))
    service.put_in_force(service.renew())
    service.cases, service.decided = 0, []
    service.month(*cases(600, 1), rate=1)
    assert service.renewal().forecast.sample_rows == 0


def test_the_lineage_holds_no_case_yet_protects_without_the_record(service):
    service.month(*cases(600, 1))
    parent = read_model(service.model).model_id
    service.put_in_force(service.renew())
    lineage = load(service.model).certificate_.lineage
    assert lineage["ancestors"] == [parent]
    assert len(json.dumps(lineage)) < 200
    shutil.rmtree(service.folder / FOLDER)
    assert service.renewal().forecast.sample_rows == 0
    service.month(*cases(600, 2), rate=1)
    assert service.renewal().forecast.sample_rows == 600


def test_late_outcomes_are_awaited_and_lost_ones_count_as_errors(tmp_path):
    service = Service(tmp_path, cases(1200, 0), accuracy=0.9)
    (X, y), (later, outcomes) = cases(1000, 1), cases(500, 2)
    service.month(X, y, rate=1, known=lambda decided: decided.index >= 30)
    service.month(later, outcomes, rate=1, known=lambda decided: decided["accepted"])
    renewal = service.renewal()
    forecast = renewal.forecast
    assert (forecast.sample_rows, forecast.open_rows, forecast.waiting_rows) == (1000, 30, 500)
    new = service.renew()
    decided = new.decide(X)
    is_error = (decided["prediction"] != y) | (y.index < 30)
    assert new.certificate.tally.errors == (decided["accepted"] & is_error).sum() > 0
    service.decided.pop()
    service.month(later, outcomes, rate=1)
    assert service.renewal().forecast.sample_rows == 500


def test_a_long_shot_spends_no_sample():
    long_shot = Forecast(
        1000, 300, 0, 0, share_now=0, share_to_beat=0, expected_share=0.1, chance=0.3
    )
    assert not long_shot.goes_ahead()
    assert long_shot.goes_ahead(force=True)


@pytest.mark.parametrize("id", ["case", None])
def test_after_an_alarm_only_later_rows_are_tested(service, id):
    def fallen(seed):
        X, y = cases(1500, seed)
        return X, y.mask(X["x0"] > 0.8, "n")

    service.month(*cases(1500, 1), id=id)
    service.month(*fallen(2), id=id)
    for file, day in zip(service.decided, ["2026-01-31", "2026-02-28"], strict=True):
        pd.read_csv(file).assign(decided_at=day).to_csv(file, index=False)
    forecast = service.renewal(id).forecast
    assert (forecast.sample_rows, forecast.outdated_rows, forecast.share_to_beat) == (0, 3000, 0)
    assert not forecast.goes_ahead(force=True)
    earlier = len(service.renewal(id).work.cases)
    service.month(*fallen(3), id=id)
    latest = service.decided[-1]
    pd.read_csv(latest).assign(decided_at="2026-03-31").to_csv(latest, index=False)
    division = service.renewal(id).work.division
    assert division.tested.min() >= earlier
    assert len(division.tested) == pytest.approx(750, abs=60)
    assert len(division.rest) > earlier


def test_after_the_data_has_moved_only_the_rows_since_are_tested(service):
    service.month(*cases(1500, 1))
    earlier = len(service.renewal().work.cases)
    X, y = cases(4000, 2)
    service.month(X[X["x0"] > 0].reset_index(drop=True), y[X["x0"] > 0].reset_index(drop=True))
    assert service.renewal().work.division.tested.min() >= earlier


def test_a_lucky_test_of_the_model_in_force_does_not_keep_it_there(tmp_path):
    """Or the models that stay would be the lucky ones, and more of them false."""
    service = Service(tmp_path, cases(600, 0), accuracy=0.9, evidence="holdout")
    service.month(*cases(3000, 1))
    model = read_model(service.model)
    advice = replace(model.certificate.advice, expected_share=0.1, chance=0.5)
    service.put_in_force(replace(model, certificate=replace(model.certificate, advice=advice)))
    renewal = service.renewal()
    assert renewal.forecast.share_to_beat == 0.2 < renewal.forecast.share_now
    assert replace(renewal.attempt(), share=0.3, share_before=0.6).is_kept


def test_rows_that_the_past_table_holds_or_a_renewal_used_are_not_new_under_fresh_ids(service):
    X, y = cases(1200, 1)
    service.month(X, y)
    past = pd.read_csv(service.past)
    pd.concat([past, X.assign(y=y)]).to_csv(service.past, index=False)
    assert "past table" in service.renewal().forecast.obstacle
    past.to_csv(service.past, index=False)
    service.renew()
    service.month(X, y)
    del service.decided[0]
    assert service.renewal().forecast.sample_rows == 0


def test_a_decided_file_that_lost_a_column_is_refused(service):
    service.month(*cases(50, 1))
    pd.read_csv(service.decided[0]).drop(columns="x1").to_csv(service.decided[0], index=False)
    with pytest.raises(InputError, match="'x1'"):
        service.renewal()


def test_twins_that_were_marked_together_are_no_sample(service):
    X, y = (part.iloc[np.arange(2000) % 100].reset_index(drop=True) for part in cases(100, 1))
    service.month(X, y, id=None)
    assert "--id" in service.renewal(None).forecast.obstacle
    service.decided.clear()
    service.month(X, y)
    assert service.renewal().forecast.obstacle is None


@pytest.mark.parametrize(
    "settings",
    [
        {"accuracy": {"p": 0.85, "n": 0.8}},
        {"accuracy": 0.8, "never": ["n"], "mondrian": True},
        {"accuracy": 0.8, "most_missed": {"p": 0.2}, "segment": "channel"},
        {"accuracy": 0.8, "costs": {"defer": 1, "error": 4}, "holdout": 0.4},
        {"accuracy": 0.85, "given": "guess", "method": "given"},
    ],
)
def test_every_kind_of_claim_is_made_again(tmp_path, settings):
    def table(rows, seed):
        X, y = cases(rows, seed)
        guess = np.where(X.sum(axis=1) > 0, "p", "n")
        return X.assign(channel=np.where(X.index % 2, "web", "phone"), guess=guess), y

    service = Service(tmp_path, table(400, 0), **settings)
    service.month(*table(1500, 1))
    old, new = read_model(service.model).certificate, service.renewal().attempt().model.certificate
    assert [f.claim for f in new.findings] == [f.claim for f in old.findings]
    assert new.as_mapping()["settings"] == old.as_mapping()["settings"]
    assert new.provenance.given == old.provenance.given
    assert new.tally.holdout_rows > 500


def test_only_new_groups_are_tested_and_classes_stay_numbers(tmp_path):
    X, y = cases(400, 0)
    groups = pd.Series(X.index // 4, name="customer")
    service = Service(tmp_path, (X, (y == "p").astype(int)), fit={"groups": groups}, accuracy=0.8)
    X, y = cases(1200, 1)
    service.month(X.assign(customer=X.index // 4), (y == "p").astype(int))
    renewal = service.renewal()
    codes, division = renewal.work.cases.labels.groups, renewal.work.division
    assert len(division.tested) > 300
    assert not set(codes[division.tested]) & set(codes[division.rest])
    assert renewal.attempt().model.classes == (0, 1)


@pytest.mark.validity
def test_renewals_close_half_of_the_gap(tmp_path):
    def table(rows, seed):
        return wide(rows, seed, columns=40, noise=0.6)

    def share(model):
        return model.decide(arriving)["accepted"].mean()

    arriving, shares = table(10_000, 0)[0], []
    for life in range(1, 4):
        X, y = table(25_000, life)
        service = Service(tmp_path / str(life), (X[:1000], y[:1000]))
        first = share(load(service.model))
        for start in range(1000, 25_000, 6000):  # half a year
            service.month(X[start : start + 6000], y[start : start + 6000], 0.2, suffix="parquet")
            if renewed := service.renew(force=False):
                service.put_in_force(renewed)
        shares.append(
            [first, share(load(service.model)), share(CertifiedClassifier("nb").fit(X, y))]
        )
    first, renewed, on_all = np.mean(shares, axis=0)
    print(f"accepted: {first:.1%} at first, {renewed:.1%} renewed, {on_all:.1%} on all rows")
    assert renewed - first >= (on_all - first) / 2 > 0


@pytest.mark.validity
def test_false_certificates_stay_within_their_rate(tmp_path):
    """Few rows are checked, so trusting the other outcomes would certify falsely every time."""
    (X, y), false, certified, lives = cases(100_000, 0), 0, 0, 40
    for life in range(1, lives + 1):
        service = Service(tmp_path / str(life), cases(300, life), accuracy=0.9)
        service.month(*cases(3000, 1000 + life), rate=0.2)
        new = service.renewal().attempt().model
        judged = new.judge(X)
        right = (np.array(new.classes)[judged.prediction] == y)[new.accepts(judged)]
        certified, false = certified + new.certificate.certified, false + (right.mean() < 0.9)
    print(f"{false} false certificates among {certified}, in {lives} renewals")
    assert certified >= lives / 2
    assert false <= binom.ppf(0.99, lives, 0.1)
