"""Audits and renewals on a ledger that lasts. All data is synthetic."""

import numpy as np
import pytest
from in_service import Service, wide
from running import query
from scipy.stats import binom

from demur import CertifiedClassifier, Ledger, load
from demur.errors import InputError
from demur.ledger.importing.inputs import ImportOptions
from demur.ledger.schema import IS_WAITING, QUEUE_ORDER, decisions
from demur.rejection.martingales import alarm_level
from demur.service.audit.verdicts import BROKEN, KEPT, TOO_EARLY
from demur.service.files import Files
from demur.service.renew.renewal import Renewal

OTHER = {"p": "n", "n": "p"}


def cases(rows, seed):
    return wide(rows, seed, columns=3)


PAST = cases(400, 0)[0].assign(y=cases(400, 0)[1])


@pytest.fixture(scope="module")
def certified():
    return CertifiedClassifier("nb", 0.9).fit(*cases(400, 0))


def month(ledger, number, rows=1000, accuracy=None, rate=0.3, seed=0):
    """Give the decisions with their outcomes. An `accuracy` plants errors at that very rate."""
    X, y = cases(rows, 100 * seed + number)
    decided = ledger.decide(X, spot_check=rate, date=f"2026-{number:02}-01", random_state=seed)
    if accuracy:
        is_wrong = np.random.default_rng([seed, number]).random(rows) > accuracy
        y = decided["prediction"].mask(is_wrong, decided["prediction"].map(OTHER))
    return decided.assign(y=y)


def needed(decided):
    return decided[decided["spot_check"] | ~decided["accepted"]]


def test_observed_outcomes_all_count_and_complaints_do_not(ledger):
    decided = month(ledger, 1, 3000, accuracy=0.85, rate=0.01)
    ledger.add_outcomes(decided)
    assert ledger.audit().claims[0]["status"] == TOO_EARLY
    ledger.add_outcomes(decided, observed=True)
    found = ledger.audit()
    wrong = decided["accepted"] & (decided["y"] != decided["prediction"])
    assert (found.sample, found.claims[0]["status"]) == ("observed", BROKEN)
    assert found.claims[0]["wrong"] == wrong.sum()


@pytest.mark.parametrize("are_errors_early", [True, False])
def test_observed_outcomes_that_come_unevenly_give_no_verdict(ledger, are_errors_early):
    decided = month(ledger, 1, 3000, accuracy=0.95 if are_errors_early else 0.8, rate=None)
    is_early = (decided["y"] != decided["prediction"]) == are_errors_early
    ledger.add_outcomes(decided[is_early], observed=True)
    assert ledger.audit().claims[0]["status"] == TOO_EARLY


def test_a_renewal_is_tested_on_all_observed_outcomes(ledger):
    ledger.add_outcomes(month(ledger, 1, rate=0.01), observed=True)
    assert ledger.renew(PAST, force=True).forecast.sample_rows > 400


def test_a_team_that_settles_70_per_cent_of_its_queue_can_audit_and_renew(ledger):
    truth = {}
    for number in range(1, 5):
        decided = month(ledger, number, 1500, rate=0.2)
        truth |= decided.set_index("decision_id")["y"].to_dict()
        queue = decisions.select().where(IS_WAITING).order_by(*QUEUE_ORDER)
        settled = query(ledger, queue.limit(int(0.7 * len(needed(decided)))))[["decision_id"]]
        ledger.add_outcomes(settled.assign(y=settled["decision_id"].map(truth)))
    found = ledger.audit()
    assert found.claims[0]["rows"] > 500
    assert found.claims[0]["open"] == 0
    assert found.counts["missing"] > 500
    renewed = ledger.renew(PAST, force=True)
    assert (renewed.forecast.open_rows, renewed.forecast.waiting_rows) == (0, 0)
    assert renewed.model_id


def test_a_renewal_spends_its_sample_and_keeps_its_model_or_neither(ledger, monkeypatch, tmp_path):
    def interrupt(*_):
        raise KeyboardInterrupt

    ledger.add_outcomes(needed(month(ledger, 1, 2000)))
    monkeypatch.setattr("demur.service.renew.renewed.write_archive", interrupt)
    with pytest.raises(KeyboardInterrupt):
        ledger.renew(PAST, force=True, output=tmp_path / "new.demur")
    monkeypatch.undo()
    assert query(ledger, "SELECT * FROM renewals").empty
    assert len(query(ledger, "SELECT * FROM models")) == 1
    renewed = ledger.renew(PAST, force=True, output=tmp_path / "new.demur")
    assert load(renewed.model).model_.model_id == ledger.model(renewed.model_id).model_id
    assert len(query(ledger, "SELECT * FROM tested")) == renewed.forecast.sample_rows
    assert ledger.audit().model_id == renewed.in_force
    assert not ledger.renew(PAST, force=True).tested


def test_of_two_renewals_at_once_only_one_uses_the_sample(ledger, monkeypatch):
    def overtaken(renewal):
        monkeypatch.undo()
        ledger.renew(PAST, force=True)
        return renewal.attempt()

    ledger.add_outcomes(needed(month(ledger, 1, 2000)))
    monkeypatch.setattr(Renewal, "attempt", overtaken)
    with pytest.raises(InputError, match="Another renewal"):
        ledger.renew(PAST, force=True)
    assert len(query(ledger, "SELECT * FROM renewals")) == 1


def test_a_renewal_leads_with_the_audits_sentence(ledger):
    ledger.add_outcomes(needed(month(ledger, 1, accuracy=0.7)))
    assert ledger.renew(PAST).summary[0] == ledger.audit().headline
    assert ledger.audit().headline.startswith("Alarm: the promise is broken")


def test_the_folder_of_used_rows_is_taken_in(location, tmp_path):
    service = Service(tmp_path / "files", cases(300, 0), accuracy=0.9)
    service.month(*cases(600, 1))
    service.renew()
    service.month(*cases(500, 2), rate=1)
    Files(service.model, service.decided, options=ImportOptions("case")).audit(location)
    with Ledger(location) as ledger:
        assert len(query(ledger, "SELECT * FROM renewals")) == 1
        assert ledger.renew(service.past, force=True).forecast.sample_rows <= 500


@pytest.mark.validity
def test_false_verdicts_from_observed_outcomes_beside_spot_checks(certified, tmp_path):
    """The accuracy is just the promised one, so "broken" is false, and "kept" all but false."""
    lives = 300
    statuses = []
    for life in range(lives):
        with Ledger(tmp_path / f"{life}.db") as ledger:
            ledger.promote(certified)
            seen = set()
            for number in (1, 2, 3):
                ledger.add_outcomes(month(ledger, number, 1000, 0.9, seed=life), observed=True)
                seen.add(ledger.audit().claims[0]["status"])
        statuses += seen
    print(f"{statuses.count(BROKEN)} broken and {statuses.count(KEPT)} kept, in {lives} lives")
    assert statuses.count(BROKEN) <= binom.ppf(0.95, lives, alarm_level(1))
    assert statuses.count(KEPT) <= binom.ppf(0.95, lives, 0.1)
