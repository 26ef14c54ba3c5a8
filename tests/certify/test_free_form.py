"""An accepted free-form answer is taken for right, whatever the method. All data is synthetic."""

import zipfile

import numpy as np
import pandas as pd
import pytest
from replies import ASKED, ODD, replies
from sklearn.compose import make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from demur import CertifiedClassifier, load
from demur.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def frozen_judge():
    topics = make_column_transformer((OneHotEncoder(), ["topic"]), ("passthrough", ["logprob"]))
    return FrozenEstimator(make_pipeline(topics, LogisticRegression()).fit(*replies(500, seed=2)))


@pytest.mark.parametrize("method", ["auto", "vet-given", "sst-given", frozen_judge])
def test_an_answer_that_is_surely_wrong_is_not_automated(method):
    model = CertifiedClassifier(method() if callable(method) else method, 0.78, **ASKED)
    model.fit(*replies(1200, seed=0))
    X, is_right = replies(2000, seed=1)
    decided = model.decide(X)
    assert decided["prediction"].tolist() == X["answer"].tolist() == model.predict(X).tolist()
    assert decided["accepted"].mean() > 0.5
    assert is_right[decided["accepted"]].mean() > 0.78
    assert decided["accepted"][X["topic"] == "sums"].mean() < 0.5
    assert decided["reason_code"][ODD.index("")] == "no_given_answer"
    assert model.score(X, is_right) == is_right.mean()
    tally = {row["class"]: row for row in model.certificate_["classes"]}
    assert tally["wrong"]["accepted"] == model.certificate_["errors"]


def test_a_source_that_is_always_wrong_gets_no_certificate():
    X, y = replies(300, seed=0)
    model = CertifiedClassifier("vet-given", 0.8, **ASKED).fit(X, y & False)
    assert not model.decide(X)["accepted"].any()


@pytest.mark.parametrize(("rows", "given"), [(200, ["answer", "logprob"]), (1100, ["answer"])])
def test_a_source_that_is_always_right_is_certified(rows, given):
    X, _ = replies(rows, seed=0)
    model = CertifiedClassifier(given=given, verdict=True).fit(X, ["Correct"] * rows)
    assert model.certificate_["accepted_share"] > 0.9


def test_a_saved_model_holds_no_answer_and_decides_alike(tmp_path):
    X, y = replies(400, seed=0)
    X.loc[20:120, "answer"] = "a common secret"
    model = CertifiedClassifier("vet-given", 0.75, **ASKED).fit(X, y)
    model.save(file := tmp_path / "model.demur")
    with zipfile.ZipFile(file) as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert b"sums" in content
    assert b"secret" not in content
    assert b"reply" not in content
    loaded = load(file)
    assert loaded.get_params() == model.get_params()
    pd.testing.assert_frame_equal(loaded.decide(X), model.decide(X))
    assert loaded.decide(X[:0]).dtypes.equals(model.decide(X).dtypes)
    assert loaded.decide({"answer": 42, "logprob": -0.01, "topic": "art"})["prediction"] == "42"


@pytest.mark.parametrize(("right", "accepted"), [(0.99, True), (0.9, False)])
def test_answers_without_a_confidence_stand_or_fall_together(right, accepted):
    random = np.random.default_rng(0)
    X = pd.DataFrame({"answer": random.integers(-5000, 5000, 400)})
    model = CertifiedClassifier(given="answer", verdict=True).fit(X, random.random(400) < right)
    assert set(model.decide(X)["accepted"]) == {accepted}


def test_a_cap_is_on_the_wrong_answers_that_pass():
    model = CertifiedClassifier("given", 0.7, most_missed={False: 0.3}, **ASKED)
    X, is_right = replies(3000, seed=1)
    accepted = model.fit(*replies(900, seed=0)).decide(X)["accepted"]
    assert 0.1 < accepted[~is_right].mean() < 0.3


@pytest.mark.parametrize(
    "settings",
    [
        {"accuracy": {"wrong": 0.9}},
        {"never": ["right"]},
        {"then": [["topic"]]},
        {"most_missed": {"right": 0.1}},
    ],
)
def test_promises_about_other_classes_are_refused(settings):
    with pytest.raises(InputError, match="'verdict'"):
        CertifiedClassifier(**ASKED, **settings).fit(*replies(100, seed=0))
