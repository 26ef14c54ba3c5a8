"""How the numbers of a synthetic source are read, in training and later."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from scipy.stats import rankdata

import demur
from demur import CertifiedClassifier
from demur.certify.explaining.cells import holding_back
from demur.settings.table import TableSettings
from demur.tables.given import Given, is_off_scale
from demur.tables.parsing.schema import Schema

CLASSES = ["fraud", "honest"]
# How each scale writes a sureness from 0 to 1.
SCALES = {
    "share": lambda sure: 0.6 + 0.399 * sure,
    "percent": lambda sure: (60 + 40 * sure).round(),
    "signed": lambda sure: [f"{60 + 40 * each:.0f}%" for each in sure],
    "stars": lambda sure: np.ceil(5 * sure),
    "seven": lambda sure: np.ceil(7 * sure),
    "ten": lambda sure: (10 * sure).round(1),
    "twenty": lambda sure: (20 * sure).round(),
    "log": np.log,
    "long": lambda sure: 10 * np.log(sure) - 30,
    "longer": lambda sure: 100 * np.log(sure) - 2000,
    "tiny": lambda sure: 1e-15 * sure**10,
}


def source(rows, seed, classes=CLASSES):
    """Answers, how sure the source is of each, and the true classes."""
    random = np.random.default_rng(seed)
    names = np.array(classes)
    said = random.integers(2, size=rows)
    sure = random.random(rows)
    is_right = random.random(rows) < 0.6 + 0.4 * sure
    return names[said], sure, names[np.where(is_right, said, 1 - said)]


def vouched(X, y):
    return CertifiedClassifier("given", 0.88, given=list(X)).fit(X, y)


def given_of(columns, classes=CLASSES):
    cells = pd.DataFrame(columns)
    settings = TableSettings(target="y", given=list(columns))
    return Given.of(cells, Schema.infer(cells, settings), classes)


def read(columns, classes=CLASSES):
    return given_of(columns, classes).read(pd.DataFrame(columns))


def on_scale(name, rows, seed):
    said, sure, y = source(rows, seed)
    return pd.DataFrame({"answer": said, "score": SCALES[name](sure)}), y


@pytest.mark.parametrize("scale", SCALES)
def test_the_reliability_has_the_order_of_the_scores(scale, tmp_path):
    X, y = on_scale(scale, 800, seed=0)
    vouched(X, y).save(tmp_path / "model")
    decided = demur.load(tmp_path / "model").decide(X)
    scores = X["score"].astype(str).str.rstrip("%").astype(float)
    np.testing.assert_array_equal(rankdata(decided["reliability"]), rankdata(scores))
    assert set(decided["reason_code"]) == {"", "low_reliability"}


@pytest.mark.parametrize(
    ("certified", "later"),
    [
        *(("stars", later) for later in ("percent", "signed", "share", "log")),
        *(("share", later) for later in ("percent", "stars", "log")),
        *(("percent", later) for later in ("share", "stars", "seven", "log")),
        *(("log", later) for later in ("share", "percent", "signed", "stars")),
        ("ten", "percent"),
        ("twenty", "percent"),
        ("long", "log"),
        ("tiny", "share"),
    ],
)
def test_scores_of_another_scale_are_deferred_and_keep_their_answers(certified, later):
    X, _ = on_scale(later, 200, seed=1)
    decided = vouched(*on_scale(certified, 800, seed=0)).decide(X)
    assert set(decided["reason_code"]) == {"off_scale"}
    assert "outside the scale" in decided["reason"].iloc[0]
    assert (decided["prediction"] == X["answer"]).all()


@pytest.mark.parametrize(
    ("past", "inside", "outside"),
    [
        ([1, 4, 7], [1, 6.5, 7], [0.5, 8, 10, -1, np.inf]),
        ([0.1, 9.8], [0, 0.05, 10], [10.5]),
        ([55, 85], [0, 11, 100], [1, 10, 101]),
        ([0.7, 1], [0, 0.01, 1, 1.00001], [1.1]),
        ([0.7, 0.8], [0.9999], [1]),
        ([*[1, 2, 3, 4, 5] * 10, 85], [5], [6, 85]),
        ([-0.1, -3], [0, 1e-7, -9999, -np.inf], [0.1]),
    ],
)
def test_a_scale_ends_where_its_scores_suggest(past, inside, outside):
    given = given_of({"answer": "fraud", "score": past})
    later = pd.DataFrame({"answer": "fraud", "score": inside + outside})
    assert is_off_scale(given.read(later)).tolist() == [n in outside for n in inside + outside]


@pytest.mark.parametrize("scale", [name for name in SCALES if name != "signed"])
def test_new_scores_of_the_same_scale_are_hardly_ever_outside_it(scale):
    given = given_of(on_scale(scale, 300, seed=0)[0])
    assert is_off_scale(given.read(on_scale(scale, 5000, seed=1)[0])).mean() < 0.01


def test_a_percentage_below_1_is_no_share():
    scores = np.linspace(0, 100, 401)
    np.testing.assert_allclose(
        read({"answer": "fraud", "score": scores})[:, 0], scores / 100, atol=1e-11
    )


@pytest.mark.parametrize(
    "past",
    [
        {"answer": CLASSES * 3, "score": [1, 2, 3, 4, 5, 5]},
        {"p_fraud": [0.2, 0.9, None], "p_honest": [0.8, None, 0.7]},
        {"p_fraud": [-0.2, -0.9, None], "p_honest": [-2, None, -0.7]},
    ],
)
def test_a_row_is_read_alike_alone_and_among_others(past):
    given = given_of(past)
    random = np.random.default_rng(0)
    cells = ["1.000", "0,250", "0.5", "4", "80", "80%", "-0.3", "-inf", "inf", "0", "", "high"]
    later = pd.DataFrame({name: random.choice(cells, 80) for name in past}).assign(answer="fraud")
    alone = np.vstack([given.read(later.iloc[[row]]) for row in range(len(later))])
    np.testing.assert_array_equal(given.read(later), alone)
    assert (np.isnan(alone).all(axis=1) | (alone.sum(axis=1) <= 1 + 1e-12)).all()


@pytest.mark.parametrize(
    ("name", "classes", "written"),
    [
        ("p_fraud", CLASSES, lambda p: p),
        ("fraudScore", CLASSES, lambda p: 100 * p),
        ("logprob fraud", CLASSES, np.log),
        ("p1", ["1", "0"], lambda p: p),
        ("risk", ["yes", "no"], lambda p: p),
    ],
)
def test_the_probability_of_one_class_supports_the_other_answer_by_its_rest(name, classes, written):
    said, sure, _ = source(200, 0, classes)
    chance = 0.5 + sure / 2
    scores = written(np.where(said == classes[0], chance, 1 - chance))
    given = read({"answer": said, name: scores}, classes)
    np.testing.assert_allclose(given.max(axis=1), chance)
    assert (np.array(classes)[given.argmax(axis=1)] == said).all()


@pytest.mark.parametrize(("name", "classes"), [("p_true", ["true", "false"]), ("top1", ["0", "1"])])
def test_a_confidence_stays_one_though_its_name_holds_a_class(name, classes):
    said, sure, _ = source(200, 0, classes)
    np.testing.assert_allclose(read({"answer": said, name: sure}, classes).max(axis=1), sure)


@pytest.mark.parametrize(
    ("names", "classes"),
    [
        (["p0", "p1"], ["0", "1"]),
        (["prob1", "prob10"], ["1", "10"]),
        (["gpt4_p1", "gpt4_p4"], ["1", "4"]),
        (["proba", "probb"], ["a", "b"]),
        (["pfixed", "pfraud"], ["fixed", "fraud"]),
        (["pTopUp", "pNewCard"], ["top_up", "new_card"]),
        (["猫概率", "狗概率"], ["猫", "狗"]),
    ],
)
def test_a_class_may_be_joined_to_the_rest_of_its_columns_name(names, classes):
    columns = {names[1]: [0.3, 0.9], names[0]: [0.7, 0.1]}
    np.testing.assert_allclose(read(columns, classes), [[0.7, 0.3], [0.1, 0.9]])


@pytest.mark.parametrize("written", [lambda p: p, lambda p: 100 * p, np.log])
def test_an_empty_probability_is_small_and_the_others_stay_as_stated(written):
    stated = np.array([[0.7, 0.2, 0.1], [np.nan, 0.4, np.nan], [0.1, np.nan, 0.89], [np.nan] * 3])
    given = read(pd.DataFrame(written(stated), columns=["p_a", "p_b", "p_c"]), ["a", "b", "c"])
    np.testing.assert_allclose(given[:3], np.nan_to_num(stated[:3]))
    assert np.isnan(given[3]).all()


def test_a_row_with_a_gap_keeps_its_scale_and_an_unreadable_cell_is_no_gap():
    given = given_of({"p_fraud": [0.9, 0.2], "p_honest": [0.1, 0.8]})
    later = given.read(pd.DataFrame({"p_fraud": ["40", "-0.1", "0.4"], "p_honest": ["", "", "hm"]}))
    assert is_off_scale(later).tolist() == [True, True, False]
    assert np.isnan(later[2]).all()


def test_log_probabilities_of_all_classes_are_a_softmax_however_low():
    logs = np.random.default_rng(0).normal(size=(50, 2)) - 3000
    given = read(pd.DataFrame(logs, columns=["logprob_fraud", "logprob_honest"]))
    np.testing.assert_allclose(given, softmax(logs, axis=1))


@pytest.mark.parametrize("dtype", ["float16", "float32", "Float64", "Sparse[float]", object, str])
def test_probabilities_of_any_type_are_read_alike(dtype):
    cells = pd.DataFrame({"p_fraud": [0.75, np.nan, 0.5], "p_honest": [0.25, 0.875, 0.5]})
    np.testing.assert_array_equal(read(cells.astype(dtype)), cells.fillna(0))


def test_a_confidence_stays_one_though_its_name_holds_a_class_that_is_never_said():
    said, sure, _ = source(200, 0, ["7", "8"])
    given = read({"answer": said, "top1_prob": sure**0.5}, ["1", "7", "8"])
    np.testing.assert_allclose(given.max(axis=1), sure**0.5)


def test_no_feature_holds_back_an_answer_that_its_own_score_judges():
    X, y = on_scale("share", 300, seed=0)
    X["load"] = np.random.default_rng(0).normal(size=len(X))
    model = CertifiedClassifier("given", 0.8, given=["answer", "score"]).fit(X, y).model_
    assert holding_back(model, model.judge(X[:1])) == {}
