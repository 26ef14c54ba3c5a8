"""Slices, importance and cells, on synthetic tables whose truth is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from demur.certify.certification import Request
from demur.certify.divide import divide
from demur.certify.explain import explanation
from demur.certify.explaining.cells import holding_back
from demur.certify.explaining.importance import importance
from demur.certify.explaining.slices import FALSE_ALARM_RATE, Slicing, slicings_of, weak_slices
from demur.certify.plan import planner_of
from demur.certify.race import candidates_of, fit, race
from demur.certify.test import certified_model
from demur.evidence.evidence import Evidence
from demur.evidence.sampling import Reading
from demur.settings.certify import CertifySettings
from demur.settings.table import TableSettings
from demur.tables.dataset import dataset_of

TARGETS = {0: 0.7, 1: 0.7}


def alarms(right, columns, groups=None):
    """The weak slices among accepted rows that are `right`, with `columns` of codes."""
    every = np.ones(len(right), bool)
    zeros = np.zeros(len(right), np.int64)
    evidence = Evidence(1 - right, zeros, every * 1.0, zeros, (Reading("all", every, groups),))
    slicings = [
        Slicing.by_value(str(n), codes, [*map(str, range(codes.max() + 1))])
        for n, codes in enumerate(columns)
    ]
    return weak_slices(slicings, evidence, every, TARGETS)[0]


def test_false_alarms_are_rare_where_every_slice_is_just_on_target():
    random = np.random.default_rng(0)
    raised = [
        bool(alarms(random.random(1000) < 0.7, random.integers(5, size=(20, 1000))))
        for _ in range(400)
    ]
    assert 0 < np.mean(raised) <= FALSE_ALARM_RATE


def test_a_segment_that_is_53_percent_right_is_found_among_a_hundred_slices():
    random = np.random.default_rng(1)
    found = []
    for _ in range(200):
        columns = random.integers(5, size=(20, 1000))
        right = random.random(1000) < np.where(columns[0] == 0, 0.53, 0.76)
        found.append(("0", "0") in [(s["column"], s["value"]) for s in alarms(right, columns)])
    assert np.mean(found) >= 0.9


def test_rows_of_one_group_are_not_taken_for_independent():
    random = np.random.default_rng(2)
    groups = np.arange(100).repeat(10)
    raised = []
    for _ in range(100):
        right = (random.random(100) < 0.7)[groups]
        columns = random.integers(5, size=(10, 100))
        raised.append([bool(alarms(right, columns[:, groups], g)) for g in (groups, None)])
    grouped, ignored = np.mean(raised, axis=0)
    assert grouped <= FALSE_ALARM_RATE
    assert ignored > 0.5


def loans(rows, noise=1):
    """The score tells the outcome, except by phone. One applicant's name is rare."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(rows, noise))).add_prefix("noise ")
    table["score"] = random.normal(size=rows)
    table["channel"] = random.choice(["web", "shop", "phone"], rows, p=[0.4, 0.4, 0.2])
    right = random.random(rows) < np.where(table["channel"] == "phone", 0.53, 0.9)
    table.loc[0, "channel"] = "Jo Bloggs"
    return table.assign(outcome=np.where((table["score"] > 0) == right, "good", "bad"))


def planned(cells, given=(), **promise):
    table = TableSettings(data=["loans.csv"], target="outcome", given=list(given))
    work = divide(Request(dataset_of(cells, table), table, CertifySettings(**promise), 0))
    learnt = race(work)
    return work, learnt, *planner_of(work, learnt).plan()


def explained(cells, **settings):
    work, learnt, plan, advice = planned(cells, **settings)
    model = certified_model(
        work, learnt, fit(work, learnt.race, [plan.method])[plan.method], plan, advice
    )
    return model, explanation(work, learnt, model, plan)


@pytest.mark.parametrize("evidence", ["holdout", "cross"])
def test_the_hidden_segment_is_named_until_it_has_a_promise_of_its_own(evidence):
    settings = {"method": "logistic", "accuracy": 0.7, "evidence": evidence}
    (weak,) = explained(loans(4000), **settings)[1]["weak_slices"]
    assert (weak["column"], weak["value"]) == ("channel", "'phone'")
    assert weak["right"] / weak["accepted"] == pytest.approx(0.53, abs=0.07)

    _, found = explained(loans(4000), segment="channel", **settings)
    assert not found["weak_slices"]
    assert (found["deferred"][0]["column"], found["deferred"][0]["value"]) == ("channel", "'phone'")
    assert "Bloggs" not in str(found)


def test_each_slice_holds_the_rows_that_its_words_say(certified, callouts):
    X = callouts(500, seed=1)[0]
    X.loc[::7, "mileage"] = np.nan
    preprocessor = certified.model_.preprocessor
    seen = set()
    for slicing in slicings_of(preprocessor.transform(X)[0], preprocessor):
        counts = slicing.count(np.ones(len(X), bool))
        for place, words in enumerate(slicing.words):
            if words == "rare or new":
                continue
            test = words.replace("above", "x >").replace("at most", "x <=")
            test = "x != x" if words == "empty" else test if test != words else f"x == {words}"
            expected = X.eval(
                test.replace("x ", f"{slicing.column} ").replace(" x", " " + slicing.column)
            )
            assert np.array_equal(slicing.rows(place), expected), (slicing.column, words)
            assert counts[place] == expected.sum()
            seen.add(slicing.column)
    assert seen == set(X)


@pytest.mark.parametrize(("method", "noise"), [("forest", 5), ("nb", 150)])
def test_importance_does_not_reward_memorised_noise(method, noise):
    _, found = explained(loans(1200, noise), method=method, accuracy=0.7, evidence="cross")
    first, *others = found["importance"]["columns"]
    assert first["column"] == "score"
    assert first["accuracy"] == pytest.approx(0.5, abs=0.15)  # of 200 rows or so
    assert all(row["rise"] < first["rise"] / 8 for row in others if "noise" in row["column"])


def test_importance_is_the_same_whatever_the_hold_out_holds():
    work, _, plan, _ = planned(loans(1000), method="logistic", accuracy=0.7, evidence="holdout")
    cases = work.cases
    held = work.division.tested
    cells = cases.cells.copy()
    y = cases.labels.y.copy()
    cells.loc[held, "score"], y[held] = 99.0, 1 - y[held]
    other = replace(work, cases=replace(cases, cells=cells, labels=replace(cases.labels, y=y)))
    vars(other)["division"] = work.division
    first, second = (importance(w.training, candidates_of(w), plan) for w in (work, other))
    assert first["columns"]
    assert first == second


def test_given_answers_have_slices_but_no_row_to_spare_for_importance():
    cells = loans(1500)
    cells["answer"] = np.where(cells["score"] > 0, "good", "bad")
    _, found = explained(cells, given=["answer"], method="given", accuracy=0.7)
    assert found["importance"] is None
    assert found["weak_slices"][0]["value"] == "'phone'"


@pytest.mark.parametrize(
    ("fault", "mileage", "against"),
    [("engine", 60, "mileage"), ("tyre", 140, "fault"), ("tyre", 105, "mileage")],
)
def test_the_cell_that_argues_against_the_answer_holds_it_back(certified, fault, mileage, against):
    row = pd.DataFrame({"fault": [fault], "mileage": mileage, "brand": "brand 1", "year": 2018})
    gains = holding_back(certified.model_, certified.model_.judge(row))
    assert next(iter(gains)) == against
    assert not {"fault", "mileage"} <= set(gains)
