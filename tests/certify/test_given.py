import numpy as np
import pandas as pd
import pytest
from sides import certification_of

import demur
from demur import CertifiedClassifier, InputError
from demur.certify.race import candidates_of
from demur.settings.table import TableSettings
from demur.tables.given import Given
from demur.tables.parsing.schema import Schema


def with_expert(callouts, rows, seed):
    """A synthetic expert who is always right but on clutches, where they guess."""
    X, y = callouts(rows, seed)
    guess = np.random.default_rng(seed + 99).choice(["fixed", "tow"], rows)
    return X.assign(expert=np.where(X["fault"] == "clutch", guess, y)), y


def read(columns, classes):
    cells = pd.DataFrame(columns)
    settings = TableSettings(target="y", given=list(columns))
    return Given.of(cells, Schema.infer(cells, settings), classes).read(cells)


@pytest.mark.parametrize("method", [None, "mct-given"])
def test_the_answers_that_need_no_second_look_are_found(callouts, method, tmp_path):
    model = CertifiedClassifier(method, 0.97, given="Expert").fit(*with_expert(callouts, 900, 0))
    model.save(tmp_path / "model")
    X, y = with_expert(callouts, 1000, seed=1)
    decided = demur.load(tmp_path / "model").decide(X)
    assert (decided["prediction"] == X["expert"]).all()
    assert decided["accepted"][X["fault"] != "clutch"].mean() > 0.8
    assert decided["accepted"][X["fault"] == "clutch"].mean() < 0.5
    assert (X["expert"] == y)[decided["accepted"]].mean() > 0.96
    assert "expert" not in model.model_.preprocessor.schema.features
    unanswered = model.decide(X[:2].assign(expert=[None, "unsure"], brand="brand 1"))
    assert set(unanswered["reason"]) == {"no given answer"}


def test_sst_corrects_a_source(callouts):
    model = CertifiedClassifier("sst-given", given="expert").fit(*with_expert(callouts, 900, 0))
    X, y = with_expert(callouts, 1000, seed=1)
    assert model.score(X, y) > (X["expert"] == y).mean() + 0.03


@pytest.mark.parametrize(
    ("columns", "classes", "expected"),
    [
        ({"said": ["TOW ", "fixed", ""]}, ["fixed", "tow"], [[0, 1], [1, 0], [np.nan] * 2]),
        ({"said": ["1", "0.0", "1"]}, ["0", "1"], [[0, 1], [1, 0], [0, 1]]),
        ({"p_1": ["1", "0,25", "hm"]}, ["0", "1"], [[0, 1], [0.75, 0.25], [np.nan] * 2]),
        ({"P(no tow)": ["20"], "p_tow": ["80"]}, ["tow", "no tow"], [[0.8, 0.2]]),
        ({"c score": ["0.5"]}, ["a", "b", "c"], [[0.25, 0.25, 0.5]]),
    ],
)
def test_answers_and_probabilities_are_read(columns, classes, expected):
    np.testing.assert_allclose(read(columns, classes), expected)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"said": ["yes", "no", "tow"]}, "spelled like the classes"),
        ({"score": ["0.2", "0.9"]}, "its own class in its name"),
        ({"p_tow": ["20.5", "90"]}, "no probabilities"),
    ],
)
def test_a_column_that_is_neither_is_refused(columns, message):
    with pytest.raises(InputError, match=message):
        read(columns, ["fixed", "tow"])


NO_ANSWER = [np.nan] * 2


@pytest.mark.parametrize(
    "said",
    [
        "card arrival",
        ' "Card_Arrival". ',
        "**card-arrival**",
        "`CARD  ARRIVAL`\n",
        "“Card arrival.”",
    ],
)
def test_an_answer_is_read_as_models_write_it(said):
    columns = {"said": [said, "reverted payment", said, "card", "card arrival or top up"]}
    expected = [[1, 0], [0, 1], [1, 0], NO_ANSWER, NO_ANSWER]
    np.testing.assert_array_equal(read(columns, ["card_arrival", "reverted_payment?"]), expected)


def test_an_answer_that_could_be_two_classes_is_neither():
    given = read({"said": ["a_b", "A-B", '"a b"', "'c-'"]}, ["a-b", "a_b", "c", "c-"])
    assert np.nan_to_num(given).tolist() == [[0, 1, 0, 0], [1, 0, 0, 0], [0] * 4, [0, 0, 0, 1]]


@pytest.mark.parametrize(
    "sure",
    [
        [0.9, 0.05, 1],
        ["0,9", "0,05", "1"],
        ["90%", "5 %", "100%"],
        [90, 5, 100],
        ["0.9", "5%", '"100".'],
        np.log([0.9, 0.05, 1]),
    ],
)
@pytest.mark.parametrize("classes", [["a", "b"], ["0", "1"]])
def test_a_confidence_is_read_on_any_scale_and_in_either_place(sure, classes):
    columns = {"x": sure, "said": [classes[1], classes[0], classes[0]]}
    np.testing.assert_allclose(read(columns, classes), [[0, 0.9], [0.05, 0], [1, 0]])


@pytest.mark.parametrize("classes", [["a", "b"], ["1", "2"]])
def test_samples_score_by_agreement_and_the_first_breaks_a_tie(classes):
    a, b = classes
    rows = [[a, a, a, a], [b, a, a, b], ["hm", "hm", "", a], ["", "", "", ""], [a, b, b, b]]
    given = read({f"try {n + 1}": said for n, said in enumerate(zip(*rows, strict=True))}, classes)
    np.testing.assert_allclose(given, [[1, 0], [0.5, 0.5], [0.25, 0], NO_ANSWER, [0.25, 0.75]])
    assert given[1].argmax() == 1


def test_the_probability_of_a_class_without_rows_goes_to_no_other():
    columns = {"p_card": [0.1, 0.6, 0], "p_pin": [0.2, 0.1, 1], "p_new_card": [0.7, 0.3, 0]}
    np.testing.assert_allclose(read(columns, ["card", "pin"]), [NO_ANSWER, [0.6, 0.1], [0, 1]])


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"a": [1, 2, 3], "b": [3, 3, 2]}, "two answers, or an answer and its confidence"),
        ({"a": [1, 2, 3], "logit": [-2.5, 0.3, 4.1]}, "from -2.5 to 4.1"),
        ({"a": [1, 2, 3], "b": [1, 2, 2], "c": [0.5, 0.7, 0.9]}, "one answer with one confidence"),
        ({"a": [1, 2, 3], "sure": ["high", "low", "high"]}, "a confidence as a number"),
    ],
)
def test_an_ambiguous_form_is_refused(columns, message):
    with pytest.raises(InputError, match=message):
        read(columns, ["1", "2", "3"])


def language_model(rows, seed, classes=30):
    """A synthetic one, which is right more often than it says."""
    random = np.random.default_rng(seed)
    names = np.array([f"intent_{n}" for n in range(classes)])
    truth = random.integers(classes, size=rows)
    sure = random.choice([0, 2, 60, 90, 95], rows)
    said = {
        f"try_{n}": names[(truth + (random.random(rows) > 0.5 + sure / 180)) % classes]
        for n in range(5)
    }
    return pd.DataFrame({**said, "sure": sure}), pd.Series(names[truth])


@pytest.mark.parametrize(
    ("given", "least"), [(["try_0", "sure"], 0.55), ([f"try_{n}" for n in range(5)], 0.55)]
)
def test_given_columns_alone_are_certified_on_all_rows(given, least, tmp_path):
    X, y = language_model(300, seed=0, classes=8)
    CertifiedClassifier(accuracy=0.85, given=given).fit(X[given], y).save(tmp_path / "model")
    model = demur.load(tmp_path / "model")
    made = model.model_.certificate.provenance
    assert (made.method, made.training_rows, made.repeats) == ("given", 0, "natural")
    X, y = language_model(3000, seed=1, classes=8)
    decided = model.decide(X[given])
    assert decided["accepted"].mean() > least
    assert (decided["prediction"] == y)[decided["accepted"]].mean() > 0.85


def test_the_answer_stays_however_low_its_confidence():
    X, y = language_model(300, seed=0)
    model = CertifiedClassifier(given=["try_0", "sure"]).fit(X[["try_0", "sure"]], y)
    X.loc[:9, "sure"] = np.nan
    decided = model.decide(X)
    assert (decided["prediction"] == X["try_0"]).all()
    np.testing.assert_allclose(decided["reliability"], X["sure"].fillna(0) / 100, atol=1e-6)


def test_an_answer_of_no_checked_class_is_named_and_deferred():
    X, y = language_model(300, seed=0, classes=3)
    X = X[["try_0", "sure"]].assign(try_0=X["try_0"].mask(X.index < 5, "intent_10"))
    with pytest.warns(UserWarning, match="name no class.*'intent_10'"):
        model = CertifiedClassifier(accuracy=0.6, given=list(X)).fit(X, y)
    assert set(model.decide(X[:5])["reason_code"]) == {"no_given_answer"}


def test_an_answer_of_a_class_that_only_the_holdout_has_stays():
    X, y = language_model(300, seed=0, classes=3)
    X = X[["try_0", "sure"]].copy()
    X.loc[299, "try_0"] = y[299] = "late"
    model = CertifiedClassifier("given", given=list(X)).fit(X, y, time=np.arange(300))
    assert model.predict(X[299:]).tolist() == ["late"]


@pytest.mark.parametrize(
    ("rows", "classes", "given", "expected"),
    [
        (999, 3, ["try_0", "sure"], ("given",)),
        (1100, 40, ["try_0", "sure"], ("given",)),
        (1000, 3, ["try_0", "sure"], ("given", "mct-given", "vet-given")),
        (300, 3, ["try_0"], ("vet-given", "given", "mct-given")),
    ],
)
def test_auto_learns_a_score_only_from_enough_rows(rows, classes, given, expected):
    X, y = language_model(rows, 0, classes)
    table = X[given].assign(y=y, length=np.random.default_rng(0).normal(size=rows))
    work = certification_of(table, certify={"evidence": "auto"}, given=given)
    assert candidates_of(work).names == expected
    assert (not work.scheme.learns) == (expected == ("given",))


def test_bare_answers_alone_are_judged_by_what_they_say():
    random = np.random.default_rng(0)
    said = random.choice(["a", "b", "c"], 400)
    y = np.where(said == "c", random.choice(["a", "b", "c"], 400), said)
    X = pd.DataFrame({"said": said})
    assert (
        CertifiedClassifier(given="said").fit(X, y).decide(X)["accepted"] == (said != "c")
    ).all()


@pytest.mark.filterwarnings("ignore:.*without a class")
def test_unchecked_rows_show_what_is_familiar():
    X, y = language_model(4000, seed=0, classes=3)
    random = np.random.default_rng(0)
    tails = pd.DataFrame(random.pareto(1, (4000, 60))).add_prefix("amount ")
    X = X[["try_0", "sure"]].join(tails.mask(random.random(tails.shape) < 0.002))
    words = np.array([f"word{n}" for n in range(3000)])[random.zipf(1.3, (4000, 40)) % 3000]
    X["letter"] = list(map(" ".join, words))
    model = CertifiedClassifier(accuracy=0.85, given=["try_0", "sure"]).fit(
        X, y.where(X.index < 300)
    )
    assert model.decide(X)["reason"].str.startswith("unfamiliar").mean() < 0.01
    assert set(model.decide(X[:3].assign(**{"amount 0": 1e12}))["reason_code"]) == {"out_of_range"}


@pytest.mark.filterwarnings("ignore:.*without a class")
def test_checking_only_the_sure_answers_vouches_for_no_others():
    X, y = language_model(2000, seed=0, classes=3)
    X, is_sure = X[["try_0", "sure"]], X["sure"] >= 90
    model = CertifiedClassifier(accuracy=0.9, given=list(X)).fit(
        X, y.where(is_sure & (X.index < 750))
    )
    accepted = model.decide(X)["accepted"]
    assert accepted[is_sure].all()
    assert not accepted[X["sure"] < 50].any()
