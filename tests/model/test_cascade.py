"""Cascades on synthetic sources, of which the later fails where the first does."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from populations import chained_answers, chained_features, drawn

import demur
from demur import CertifiedClassifier
from demur.errors import InputError
from demur.model.cascade import Routed
from demur.reports import verdict
from demur.tables.later import LaterAnswers

FIRST = ["answer", "confidence"]
LATER = ["later", "later_confidence"]


def table(rows, seed, population=chained_answers):
    random = np.random.default_rng(seed)
    X, chances = population(rows, random)
    return X, pd.Series(drawn(chances, random), name="truth")


def cascade(accuracy=0.85, **settings):
    return CertifiedClassifier(accuracy=accuracy, **{"given": FIRST, "then": [LATER]} | settings)


@pytest.fixture(scope="module")
def model():
    return cascade().fit(*table(900, seed=0))


@given(st.integers(0, 10**6), st.integers(1, 3))
def test_a_row_stops_at_the_first_stage_that_is_sure_or_unasked(seed, sources):
    random = np.random.default_rng(seed)
    shape = 30, sources + 1
    scores = np.where(random.random(shape) < 0.2, -np.inf, random.random(shape))
    answers = random.integers(5, size=shape)
    is_unasked = np.isinf(scores) & (random.random(shape) < 0.5) & (np.arange(shape[1]) > 0)
    gates = random.random(sources)
    later = LaterAnswers(answers[:, 1:], scores[:, 1:], is_unasked[:, 1:], scores[:, 1:] > 1)
    routed = Routed.of(answers[:, 0], scores[:, 0], later, gates, np.zeros(30, bool))
    for row, own in enumerate(scores):
        stage = 0
        while stage < sources and own[stage] <= gates[stage] and not is_unasked[row, stage]:
            stage += 1
        assert routed.stages[row] == stage
        assert routed.is_waiting[row] == is_unasked[row, stage]
        assert routed.prediction[row] == answers[row, stage if own[stage] >= 0 else 0]
    by_reliability = routed.stages[np.argsort(-routed.reliability)]
    assert (np.diff(by_reliability) >= 0).all()


@pytest.mark.parametrize(
    ("population", "settings"),
    [
        (chained_answers, {}),
        (chained_answers, {"holdout": 0.5}),
        (chained_features, {"given": None, "estimator": "logistic"}),
        (chained_features, {"given": None, "estimator": "mct-nb", "holdout": 0.5}),
    ],
)
def test_asking_only_when_told_decides_as_asking_always_does(population, settings, tmp_path):
    cascade(**settings).fit(*table(900, 1, population)).save(tmp_path / "model.demur")
    model = demur.load(tmp_path / "model.demur")
    assert model.then == [LATER]
    new, truth = table(3000, 2, population)
    first = model.decide(new.drop(columns=LATER))
    waiting = first["reason_code"] == "ask_next"
    assert 0.2 < waiting.mean() < 0.9
    assert not first["accepted"][waiting].any()
    assert (first["stage"] == 1 + waiting).all()
    assert first.equals(model.decide(new.assign(**dict.fromkeys(LATER))))

    final = model.decide(new.assign(**{name: new[name].where(waiting) for name in LATER}))
    assert final.equals(model.decide(new))
    assert final[~waiting].equals(first[~waiting])
    assert (final["prediction"][waiting] == new["later"][waiting]).all()
    assert (final["prediction"] == truth)[final["accepted"]].mean() > 0.84
    stages = model.certificate_["stages"]
    assert stages[1]["asked"] / stages[0]["asked"] == pytest.approx(waiting.mean(), abs=0.1)
    assert sum(stage["accepted"] for stage in stages) == model.certificate_["accepted"]
    assert not set(LATER) & {column["name"] for column in model.certificate_["columns"]}


def test_the_gate_of_a_frozen_source_owes_nothing_to_the_outcomes(model):
    X, y = table(900, seed=0)
    other = cascade().fit(X, y.sample(frac=1, random_state=0).to_numpy())
    assert other.model_.cascade.gates.tolist() == model.model_.cascade.gates.tolist()
    assert 0 < model.model_.cascade.gates[0] < 1


def test_three_stages_are_asked_in_order():
    X, y = table(900, seed=3)
    X = X.assign(expert=y)
    model = cascade(0.9, then=[LATER, ["expert"]], holdout=0.5).fit(X, y)
    case = {"answer": "yes", "confidence": 0.01}
    assert model.decide(case)["reason"] == "ask the next source: 'later'"
    case |= {"later": "no", "later_confidence": 0.01}
    assert model.decide(case)["reason"] == "ask the next source: 'expert'"
    decision = model.decide(case | {"expert": "Yes"})
    assert (decision["prediction"], decision["accepted"], decision["stage"]) == ("yes", True, 3)


@pytest.mark.parametrize(
    ("case", "code"),
    [
        ({"answer": "I cannot tell", "confidence": 1}, "ask_next"),
        ({"answer": "yes", "confidence": 97}, "off_scale"),
        ({"later": "no answer", "later_confidence": None}, "no_given_answer"),
        ({"later": "yes", "later_confidence": 97}, "off_scale"),
        ({"later": "NA", "later_confidence": ""}, "ask_next"),
    ],
)
def test_what_becomes_of_answers_that_cannot_be_used(model, case, code):
    assert model.decide({"answer": "no", "confidence": 0.01} | case)["reason_code"] == code


def test_no_call_is_asked_for_that_could_not_be_accepted():
    X, y = table(900, seed=0)
    model = cascade(0.999).fit(X, y)
    decided = model.decide(X[FIRST])
    assert set(decided["reason_code"]) == {"nothing_certified"}
    assert set(decided["stage"]) == {1}


def test_a_checked_row_that_lacks_its_later_answer_counts_as_wrong(model):
    X, y = table(900, seed=0)
    X.loc[X["confidence"].nsmallest(5).index, LATER] = None
    certificate = cascade().fit(X, y).model_.certificate
    assert certificate.stages[1].unanswered == 5
    assert certificate.stages[1].accepted - certificate.stages[1].right >= 5
    assert "no answer from 'later' for 5 " in verdict.warnings(certificate)[0]
    assert verdict.warnings(model.model_.certificate) == []


@pytest.mark.parametrize(
    ("then", "words"),
    [
        ([["latter"]], "no column 'latter' .then.. Did you mean 'later'"),
        ([FIRST], "'answer' is under 'then', so it cannot also be 'given'"),
        ([LATER, LATER], "names the column 'later' twice"),
        ([["empty"]], "'empty' has no answer in the rows with a class"),
        ([["later_confidence"]], "a confidence needs the column of its answers"),
        (LATER, "a confidence needs the column of its answers"),
    ],
)
def test_a_source_that_is_named_wrongly_gets_a_message(then, words):
    X, y = table(200, seed=0)
    with pytest.raises(InputError, match=words):
        cascade(then=then).fit(X.assign(empty=None), y)


def test_half_a_source_is_refused(model):
    with pytest.raises(InputError, match=r"lacks the column.*'later_confidence'"):
        model.decide({"answer": "no", "confidence": 0.01, "later": "no"})


@pytest.mark.parametrize(
    ("cells", "code"),
    [({"side": "up"}, "new_category"), ({"amount": 1e9}, "high_value"), ({}, "ask_next")],
)
def test_a_case_that_no_stage_may_accept_goes_straight_to_a_person(cells, code):
    X, y = table(900, seed=0)
    X = X.assign(side=["left", "right"] * 450, amount=np.arange(900) % 7 + 1.0)
    model = cascade(0.75, segment="side", value="amount").fit(X, y)
    case = {"answer": "", "confidence": None, "side": "left", "amount": 2}
    decision = model.decide(case | cells)
    assert decision["reason_code"] == code
    assert decision["stage"] == 1 + (code == "ask_next")
