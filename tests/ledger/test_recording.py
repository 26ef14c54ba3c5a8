"""What the ledger holds of models and decisions. All data is synthetic."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from running import query
from scipy.stats import binomtest

from demur import CertifiedClassifier, Ledger, read_table
from demur.errors import InputError
from demur.tables.io.writing import write_decisions


def test_the_record_is_what_was_decided(ledger, certified, callouts):
    X = callouts(300, 1)[0].assign(note='"a"\n\0\u2028 é', status="never stored")
    decided = ledger.decide(X, spot_check=0.25, date="2026-01-31")
    plain = certified.decide(X)
    pd.testing.assert_frame_equal(decided[list(plain)], plain)
    stored = query(ledger, "SELECT * FROM decisions ORDER BY number")
    for name in ("decision_id", "model_id", "prediction", "accepted", "reliability"):
        assert stored[name].tolist() == decided[name].tolist()
    assert (stored["sample_rate"] == 0.25).all()
    assert stored["waiting"].tolist() == (decided["spot_check"] | ~decided["accepted"]).tolist()
    assert set(pd.to_datetime(stored["decided_at"])) == {pd.Timestamp("2026-01-31")}
    cells = pd.DataFrame(map(json.loads, stored["cells"]))
    assert cells.astype({"mileage": float, "year": int}).equals(X.drop(columns="status"))


def test_identical_cases_are_drawn_one_by_one(ledger, certified, callouts):
    X = callouts(50, 1)[0]
    twins = X[certified.decide(X)["accepted"]].iloc[np.zeros(2000, int)]
    decided = ledger.decide(twins, spot_check=0.2, random_state=0)
    assert decided["decision_id"].is_unique
    assert binomtest(int(decided["spot_check"].sum()), 2000, 0.2).pvalue > 0.001
    assert ledger.audit().claims[0]["open"] == decided["spot_check"].sum()


def test_a_named_case_that_is_sent_again_keeps_its_decision(ledger, callouts):
    X = callouts(100, 1)[0].assign(case=range(100))
    first = ledger.decide(X, spot_check=0.5, id="case")
    pd.testing.assert_frame_equal(ledger.decide(X[::-1], spot_check=0.9, id="case")[::-1], first)
    assert ledger.audit().rows == 100
    ledger.decide(X.assign(mileage=X["mileage"] + 1), id="case")
    assert ledger.audit().rows == 200


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_decision_id_survives_a_spreadsheet(ledger, callouts, tmp_path, suffix):
    X, y = callouts(2000, 1)
    ids = ledger.decide(X)["decision_id"]
    assert all(re.fullmatch("d[0-9a-f]{20}", id) for id in ids)
    sheet = pd.DataFrame({"Decision ID": " " + ids.str.upper(), "Status": y})
    write_decisions([(sheet, sheet[[]])], file := tmp_path / f"sheet.{suffix}")
    assert len(read_table(file)) == ledger.add_outcomes(file)["added"] == 2000


def test_writers_at_once_lose_and_double_nothing(ledger, location, callouts):
    def write(seed):
        with Ledger(location) as own:
            return [own.decide(callouts(5, seed)[0])["decision_id"] for _ in range(10)]

    with ThreadPoolExecutor(4) as writers:
        answered = np.ravel(list(writers.map(write, range(4))))
    stored = query(ledger, "SELECT number, decision_id FROM decisions ORDER BY number")
    assert sorted(stored["decision_id"]) == sorted(answered)
    assert stored["number"].tolist() == list(range(1, 201))
    assert ledger.audit().rows == 200


def test_a_model_whose_content_was_edited_is_another_model(ledger, certified):
    model = certified.model_
    bolder = [replace(f, claim=replace(f.claim, accuracy=0.99)) for f in model.certificate.findings]
    edited = replace(model, certificate=replace(model.certificate, findings=tuple(bolder)))
    assert ledger.model(edited.named(model.model_id)).model_id != model.model_id
    assert ledger.model(certified).model_id == model.model_id


def test_a_promotion_can_be_taken_back_without_the_file(ledger, location, certified, callouts):
    X, y = callouts(600, 1)
    first = certified.model_.model_id
    second = ledger.promote(CertifiedClassifier("nb", 0.8).fit(X, y))
    with Ledger(location) as later:
        assert set(later.decide(X)["model_id"]) == {second}
        later.promote(first)
        assert later.decide(X)["reliability"].equals(certified.decide(X)["reliability"])
    assert (ledger.audit().model_id, ledger.audit().counts["other_models"]) == (first, 600)
    with pytest.raises(InputError, match="ledger of its own"):
        ledger.promote(CertifiedClassifier("nb", 0.8).fit(X, y.rename("other")))
    with pytest.raises(InputError, match=f"Did you mean '{first}'"):
        ledger.promote(first[:-1])


def test_audits_hold_after_cells_are_erased(ledger, location, callouts):
    for month in (1, 2, 3):
        X, y = callouts(1000, month)
        X = X.assign(case=X.index + 1000 * month, owner=f"private {month}")
        X["mileage"] += 40 * (month == 3)
        decided = ledger.decide(X, spot_check=0.3, id="case", date=f"2026-0{month}-01")
        ledger.add_outcomes(decided.assign(status=y))
    before = ledger.audit()
    assert ledger.erase(before="2026-03-01") == 2000
    assert ledger.erase([3005, decided["decision_id"][6]]) == 2
    with pytest.raises(InputError, match="nothing was erased"):
        ledger.erase([3007, "nobody"])
    assert before.moved
    assert ledger.audit().as_mapping() == before.as_mapping()
    assert query(ledger, "SELECT cells FROM decisions")["cells"].count() == 998
    if Path(location).exists():
        on_disk = b"".join(file.read_bytes() for file in Path(location).parent.iterdir())
        assert (b"private 2" in on_disk, b"private 3" in on_disk) == (False, True)
