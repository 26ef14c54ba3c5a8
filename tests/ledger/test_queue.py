"""Who gets which case. All data is synthetic."""

import datetime
from concurrent.futures import ThreadPoolExecutor

import pytest
from running import query

from demur.errors import InputError
from demur.ledger.outcomes import CLASS
from demur.ledger.queue import HOLD, Reviewer

FIRST, SECOND = Reviewer("first", "1"), Reviewer("second", "2")


@pytest.fixture
def do(ledger):
    def in_transaction(step, *arguments):
        with ledger.database.writing() as connection:
            return step(connection, *arguments)

    return in_transaction


@pytest.fixture
def decided(ledger, callouts):
    ledger.decide(callouts(40, 1)[0], spot_check=0.3, date="2026-02-01", random_state=0)
    ledger.decide(callouts(40, 2)[0], spot_check=0.3, date="2026-01-01", random_state=0)
    return query(ledger, "SELECT * FROM decisions").set_index("decision_id")


def settle_all(do, reviewer):
    while case := do(reviewer.take):
        do(reviewer.answer, case.decision_id, CLASS, "tow")
        yield case.decision_id


def test_evidence_comes_first_and_then_the_oldest(do, decided):
    needed = decided[(decided["accepted"] == 0) | (decided["in_sample"] == 1)]
    expected = needed.sort_values(["in_sample", "decided_at", "number"], ascending=[0, 1, 1])
    assert list(settle_all(do, FIRST)) == list(expected.index)
    assert set(needed["accepted"][needed["in_sample"] == 1]) == {False, True}


def test_reviewers_at_once_never_get_the_same_case(do, decided):
    reviewers = [Reviewer("same name", str(browser)) for browser in range(4)]
    with ThreadPoolExecutor(4) as team:
        settled = team.map(lambda reviewer: list(settle_all(do, reviewer)), reviewers)
    assert sorted(id for own in settled for id in own) == sorted(
        decided.query("waiting == 1").index
    )


def test_a_closed_tab_keeps_its_case_for_a_while_and_a_late_answer_counts(
    do, ledger, decided, monkeypatch
):
    case = do(FIRST.take)
    assert do(FIRST.take) == case != do(SECOND.take)
    later = datetime.datetime.now(datetime.UTC).replace(tzinfo=None) + 2 * HOLD
    monkeypatch.setattr("demur.ledger.queue.now", lambda: later)
    assert do(Reviewer("third", "3").take) == case
    do(FIRST.answer, case.decision_id, CLASS, "tow")
    assert query(ledger, "SELECT given_by FROM outcomes")["given_by"].tolist() == ["first"]
    assert do(Reviewer("third", "3").take) != case


def test_a_skipped_case_goes_to_others(do, decided):
    case = do(FIRST.take)
    do(FIRST.skip, case.decision_id)
    assert case.decision_id not in settle_all(do, FIRST)
    assert do(FIRST.count_skipped) == 1
    assert do(SECOND.take) == case


def test_undoing_overwrites_nothing_and_a_form_sent_twice_counts_once(do, ledger, decided):
    before = ledger.audit().claims
    case = do(FIRST.take)
    for _ in range(2):
        do(FIRST.answer, case.decision_id, CLASS, "tow")
    do(FIRST.take)
    do(SECOND.undo, case.decision_id)
    for _ in range(2):
        do(FIRST.undo, case.decision_id)
    assert (do(FIRST.take), ledger.audit().claims) == (case, before)
    do(FIRST.answer, case.decision_id, CLASS, "fixed")
    kinds = query(ledger, "SELECT kind FROM outcomes ORDER BY number")["kind"].tolist()
    assert kinds == ["class", "withdrawn", "class"]


def test_cannot_tell_never_helps_and_none_of_these_is_an_error(do, ledger, decided):
    unsure, odd = decided.query("accepted == 1 and in_sample == 1").index[:2]
    before = ledger.audit().claims[0]["open"]
    do(FIRST.answer, unsure, "cannot tell", None)
    do(FIRST.answer, odd, "none of these", None)
    (claim,) = ledger.audit().claims
    assert (claim["right"], claim["wrong"], claim["open"]) == (0, 1, before - 1)
    with pytest.raises(InputError, match="not in the ledger's queue"):
        do(FIRST.answer, decided.query("waiting == 0").index[0], CLASS, "tow")
