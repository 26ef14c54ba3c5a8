"""`auto`'s screening round, with made-up methods whose quality is known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from sides import certification_of

from demur.certified.choosing import race
from demur.certified.choosing.candidates import Candidates
from demur.classifiers.base import ProbabilityClassifier
from demur.methods.catalogue import Method

ROWS, SCREENED_ROWS = 1000, 500
FITS = []


@dataclass
class Cut(ProbabilityClassifier):
    """Right, but for the rows in this share of the range of the second feature."""

    wrong: float

    def learn(self, data, labels):
        FITS.append((self.wrong, len(data)))
        if self.wrong < 0:
            raise ValueError("broken")
        return self

    def probabilities(self, data):
        sign, luck = data.values.T
        return np.eye(2)[1 * ((sign > 0) ^ (luck < self.wrong))]


def raced(exempt, screened):
    features = pd.DataFrame(
        np.random.default_rng(0).random((ROWS, 2)) - [0.5, 0], columns=list("ab")
    )
    table = features.assign(y=features["a"] > 0)
    training = certification_of(table, certify={"holdout": 1e-9}).training
    methods = {
        name: Method(name, f"{__name__}.Cut", {"wrong": wrong}, in_auto=role)
        for role, group in {"finalist": exempt, "screened": screened}.items()
        for name, wrong in group.items()
    }
    FITS.clear()
    return race.run_race(training, Candidates(methods, {}, False))


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(race, "_SCREENING_ROWS", SCREENED_ROWS)
    monkeypatch.setattr(race, "_SCREENING_TESTS", 150)


def test_only_the_two_best_pass_and_the_rest_never_see_all_rows(small_limits):
    found = raced({"usual": 0.4, "poor": 0.9}, {"third": 0.3, "best": 0, "next": 0.15, "bad": -1})
    assert list(found.finalists) == ["usual", "poor", "best", "next"]
    assert found.left_behind["third"].startswith("behind in the screening round")
    assert found.left_behind["bad"] == "failed: ValueError: broken"
    assert [rows for wrong, rows in FITS if wrong == 0.3] == [0.8 * SCREENED_ROWS] * 2
    assert all(len(said.prediction) == ROWS for said in found.finalists.values())


def test_a_method_must_come_close_to_the_best_of_those_that_are_exempt(small_limits):
    found = raced({"usual": 0.2, "poor": 0.9}, {"equal": 0.2, "worse": 0.5})
    assert (list(found.left_behind), "equal" in found.finalists) == (["worse"], True)


def test_a_small_table_is_not_screened():
    assert list(raced({"usual": 0.2}, {"worse": 0.5}).finalists) == ["usual", "worse"]
