"""A cascade's synthetic cases come back with a later source's answer."""

import numpy as np
import pandas as pd
import pytest
from populations import chained_answers, drawn
from running import query

from demur import CertifiedClassifier, Ledger

FIRST = ["answer", "confidence"]
LATER = ["later", "later_confidence"]
RECORD = "SELECT decided_at, prediction, accepted, reason_code, waits_for FROM decisions"


def table(rows, seed):
    """Rounding makes many cases alike to the first stage."""
    random = np.random.default_rng(seed)
    X, chances = chained_answers(rows, random)
    return X.round({"confidence": 2}), pd.Series(drawn(chances, random), name="truth")


@pytest.fixture(scope="module")
def certified():
    model = CertifiedClassifier(accuracy=0.88, given=FIRST, then=[LATER], repeats="natural")
    return model.fit(*table(900, seed=0))


@pytest.mark.parametrize("known_by", ["decision_id", "case", "contents"])
def test_a_case_that_comes_back_completes_its_own_decision(ledger, certified, known_by, tmp_path):
    new, _ = table(600, seed=1)
    id = "case" if known_by == "case" else None
    new = new.assign(case=range(600)) if id else new
    first = ledger.decide(new.drop(columns=LATER), spot_check=0.5, id=id, date="2027-01-01")
    waiting = first["reason_code"] == "ask_next"
    assert query(ledger, "SELECT * FROM decisions WHERE waits_for = 2 AND NOT waiting").shape[
        0
    ] == sum(waiting)
    assert f"count as deferred: {waiting.sum()}." in str(ledger.audit())

    back = new[waiting]
    if known_by == "decision_id":
        back = back.assign(decision_id=first["decision_id"])[::-1]
    second = ledger.decide(back, spot_check=0.5, id=id, date="2027-02-01")
    assert second["decision_id"].sort_index().equals(first["decision_id"][waiting])
    with Ledger(tmp_path / "at once.db") as at_once:
        at_once.promote(certified)
        at_once.decide(new, spot_check=0.5, id=id, date="2027-01-01")
        types = {"decided_at": "datetime64[us]", "accepted": bool}
        for sql in (RECORD, "SELECT cases, accepted, CAST(counts AS TEXT) AS counts FROM batches"):
            found, expected = (query(own, f"{sql} ORDER BY number") for own in (ledger, at_once))
            kinds = types if sql == RECORD else {}
            pd.testing.assert_frame_equal(found.astype(kinds), expected.astype(kinds))
    queue = query(ledger, "SELECT decision_id FROM decisions WHERE waiting")["decision_id"]
    final = pd.concat([first[~waiting], second])
    assert set(queue) == set(final["decision_id"][final["spot_check"] | ~final["accepted"]])


def test_a_new_case_takes_no_waiting_twins_place(ledger):
    case = {"answer": "yes", "confidence": 0.01}
    assert ledger.decide(case)["decision_id"] != ledger.decide(case)["decision_id"]
    assert len(query(ledger, RECORD)) == 2


def test_answers_that_come_a_month_later_raise_no_alarm_and_serve_a_renewal(ledger):
    for month in range(1, 4):
        new, truth = table(1500, seed=month)
        first = ledger.decide(new[FIRST], spot_check=1, date=f"2027-0{month}-01", random_state=0)
        back = new.assign(decision_id=first["decision_id"])[first["reason_code"] == "ask_next"]
        ledger.decide(back, spot_check=1, date=f"2027-0{month + 1}-02")
        ledger.add_outcomes(first[["decision_id"]].assign(truth=truth))
    audit = ledger.audit()
    assert (audit.rows, audit.alarm, audit.moved) == (4500, False, False)
    X, y = table(900, seed=0)
    assert ledger.renew(X.assign(truth=y), force=True).model_id
    assert "stage" in ledger.decide(X[FIRST])


def test_files_go_round_and_only_final_decisions_reach_a_person(demur, certified, tmp_path):
    files = {name: tmp_path / f"{name}.csv" for name in ("new", "first", "back", "last", "sheet")}
    model = tmp_path / "model.demur"
    certified.save(model)
    new, _ = table(300, seed=1)
    new[FIRST].to_csv(files["new"], index=False)
    _, _, said = demur(
        "predict", model, files["new"], "-o", files["first"], "--review", files["sheet"]
    )
    first = pd.read_csv(files["first"])
    waiting = first["reason_code"] == "ask_next"
    assert f"The other {waiting.sum()} have the reason_code ask_next" in said
    assert len(pd.read_csv(files["sheet"])) == (~first["accepted"] & ~waiting).sum()

    first.join(new[LATER])[waiting].to_csv(files["back"], index=False)
    assert (
        demur("predict", model, files["back"], "-o", files["last"], "--review", files["sheet"])[0]
        == 0
    )
    last = pd.read_csv(files["last"])
    expected = certified.decide(new)
    assert last["accepted"].tolist() == expected["accepted"][waiting].tolist()
    assert sorted(last) == sorted([*first, *LATER])
    assert list(pd.read_csv(files["sheet"])) == ["truth", "decision_id"]

    ledger = tmp_path / "ledger.db"
    assert demur("audit", model, files["first"], files["last"], "--ledger", ledger)[0] == 0
    with Ledger(ledger) as opened:
        audit = opened.audit()
    assert (audit.rows, audit.accepted_share) == (300, expected["accepted"].mean())
