"""`auto`'s race, with made-up methods whose quality is known."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
from sides import certification_of

from demur.catalogue import Method
from demur.classifiers.base import ProbabilityClassifier
from demur.evidence.schemes import CrossFitted, HoldOut
from demur.race.candidates import Candidates
from demur.race.race import run_race
from demur.settings.effort import EFFORTS

ROWS = 2000
SCREENED_ROWS = 500
SMALL = replace(EFFORTS["thorough"], screening_rows=SCREENED_ROWS)
FITS = []


@dataclass
class Cut(ProbabilityClassifier):
    """Right, but for the rows in this share of the range of the second feature."""

    wrong: float
    breaks: int = 0

    def learn(self, data, labels):
        FITS.append((self.wrong, len(data)))
        if self.wrong < 0 or (self.breaks and len(FITS) > self.breaks):
            raise ValueError("broken")
        return self

    def probabilities(self, data):
        sign, luck = data.values.T
        return np.eye(2)[1 * ((sign > 0) ^ (luck < self.wrong))]


def raced(exempt, screened=(), effort=SMALL, rows=ROWS, has_holdout=True, time=None, breaks=0):
    features = pd.DataFrame(
        np.random.default_rng(0).random((rows, 2)) - [0.5, 0], columns=["a", "b"]
    )
    training = certification_of(
        features.assign(y=features["a"] > 0), certify={"holdout": 1e-9}
    ).training
    training = replace(training, labels=replace(training.labels, times=time))
    methods = {
        name: Method(
            name, f"{__name__}.Cut", {"wrong": wrong, "breaks": breaks * (not wrong)}, in_auto=role
        )
        for role, group in {"finalist": exempt, "screened": dict(screened)}.items()
        for name, wrong in group.items()
    }
    FITS.clear()
    scheme = HoldOut() if has_holdout else CrossFitted()
    return run_race(training, Candidates(methods, {}, False), effort, scheme)


def test_only_the_two_best_pass_and_the_rest_never_see_all_rows():
    found = raced({"usual": 0.4, "poor": 0.9}, {"third": 0.3, "best": 0, "next": 0.15, "bad": -1})
    assert list(found.finalists) == ["usual", "poor", "best", "next"]
    assert found.left_behind["third"].startswith("behind in the screening round")
    assert found.left_behind["bad"] == "failed: ValueError: broken"
    assert [rows for wrong, rows in FITS if wrong == 0.3] == [SCREENED_ROWS]
    assert all(len(said.prediction) == ROWS for said in found.finalists.values())


def test_a_method_must_come_close_to_the_best_of_those_that_are_exempt():
    found = raced({"usual": 0.2, "poor": 0.9}, {"equal": 0.2, "worse": 0.5})
    assert (list(found.left_behind), "equal" in found.finalists) == (["worse"], True)


def test_a_small_table_is_not_screened():
    assert list(raced({"usual": 0.2}, {"worse": 0.5}, rows=1000).finalists) == ["usual", "worse"]


@pytest.mark.parametrize("has_holdout", [True, False])
def test_only_a_method_that_is_clearly_behind_stops_after_one_fold(has_holdout):
    methods = {"hopeless": 0.5, "unlucky": 0.21, "best": 0.2}
    found = raced(methods, effort=EFFORTS["normal"], has_holdout=has_holdout)
    assert list(found.finalists) == ["unlucky", "best"]
    assert found.left_behind["hopeless"].startswith("clearly behind after one fold")
    assert [sum(wrong == own for wrong, _ in FITS) for own in methods.values()] == [1, 5, 5]


def test_a_screened_method_that_leads_only_on_the_sample_stops_after_one_fold(monkeypatch):
    def learn(self, data, labels):
        FITS.append((self.wrong, len(data)))
        return Cut(0.2) if len(data) > SCREENED_ROWS else self

    monkeypatch.setattr(Cut, "learn", learn)
    effort = replace(EFFORTS["normal"], screening_rows=SCREENED_ROWS)
    assert list(raced({"usual": 0.2}, {"early": 0.1}, effort).finalists) == ["usual"]
    assert [rows for wrong, rows in FITS if wrong == 0.1] == [SCREENED_ROWS, 0.8 * ROWS]


def test_those_behind_go_on_if_the_leader_fails_later():
    found = raced({"leader": 0, "behind": 0.3}, effort=EFFORTS["normal"], breaks=2)
    assert list(found.finalists) == ["behind"]
    assert found.left_behind == {"leader": "failed: ValueError: broken"}


@pytest.mark.parametrize(("effort", "folds"), [("quick", 2), ("normal", 3), ("thorough", 5)])
def test_effort_saves_folds_only_where_they_are_not_the_evidence(effort, folds):
    for has_holdout, expected in ((True, folds), (False, 5)):
        found = raced({"one": 0.2}, (), EFFORTS[effort], 10_000, has_holdout)
        assert (len(FITS), len(set(found.rows))) == (expected, expected * 2000)


def test_a_quick_race_screens_nothing():
    found = raced({"usual": 0.2}, {"better": 0.1}, EFFORTS["quick"])
    assert found.left_behind == {"better": "not tried at this effort"}
    assert {wrong for wrong, _ in FITS} == {0.2}


def test_under_time_the_folds_that_run_are_the_latest():
    found = raced({"one": 0.2}, (), EFFORTS["quick"], 600, time=np.arange(600))
    assert sorted(found.rows) == list(range(400, 600))
