import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from tickets import tickets

from demur import CertifiedClassifier, ForestClassifier, LogisticClassifier
from demur._core.serialization import deserialize, serialize
from demur.race.candidates import Candidates
from demur.reports import verdict
from demur.tables.encoding.text import learning
from demur.tables.encoding.text.learning import learn_text
from demur.tables.encoding.text.solver import fit_weights
from demur.tables.folds import Labels
from demur.tables.preprocessor import Features


def gibberish(rows, seed=0, letters="abcdefghijklmnopqrstuvwxyz", space=" "):
    words = np.random.default_rng(seed).choice(list(letters), (rows, 5, 5))
    return pd.Series([space.join(map("".join, text)) for text in words])


def test_the_solver_converges_to_scikit_learns_regression():
    random = np.random.default_rng(0)
    matrix = sparse.random_array((120, 40), density=0.2, rng=random, format="csr", dtype="f4")
    y = random.integers(0, 4, 120)
    peer = LogisticRegression(C=4, fit_intercept=False, tol=1e-8).fit(matrix.astype(float), y)
    said = softmax(matrix @ fit_weights(matrix, y, 4, 4.0, passes=300), axis=1)
    assert said == pytest.approx(peer.predict_proba(matrix), abs=1e-3)


def test_typing_errors_land_by_their_topic():
    model = LogisticClassifier(0).fit(*tickets())
    new = pd.DataFrame({"note": ["Craked screeen!", "batery"]})
    assert model.predict(new).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("letters", "keys"),
    [
        ("的一是在不了有和人这", ["电池", "池电"]),
        ("あいうえおかきくけこ", ["画面", "電池"]),
        ("กขคงจฉชซญด", ["หน้าจอ", "แบตเตอรี่"]),
        ("абвгдежзик", ["экран", "батарея"]),
        ("abcdefghij", ["😀👍🎉", "😡👎💥"]),
    ],
)
def test_any_script_is_read_without_spaces_and_to_the_end(letters, keys):
    y = np.arange(300) % 2
    texts = gibberish(300, 0, letters, "") + gibberish(300, 1, letters, "") + np.array(keys)[y]
    model, _ = learn_text(texts[:200], Labels(y[:200], 2))
    assert (model.encode(texts[200:])[:, :2].argmax(axis=1) == y[200:]).mean() > 0.95


@pytest.mark.parametrize("tie", ["none", "copies", "groups", "sampled"])
def test_no_row_copy_or_group_answers_for_itself(tie, monkeypatch):
    X, y = tickets(400, noise=0.3)
    rows = np.arange(400).repeat(1 if tie == "none" else 4)
    texts = (X["note"] + " " + gibberish(400, letters="bdkqvxz")).iloc[rows]
    if tie == "sampled":
        monkeypatch.setattr(learning, "_MOST_ENTRIES", 100_000)
    labels = Labels(y[rows], 2, rows if tie in ("groups", "sampled") else None)
    model, out_of_fold = learn_text(texts, labels, rows if tie == "copies" else None)
    is_flipped = (y != np.arange(400) % 2)[rows]
    topic = rows % 2

    def memorised(encoded):
        return roc_auc_score(is_flipped, encoded[np.arange(len(rows)), 1 - topic])

    assert memorised(out_of_fold) < 0.58 < 0.65 < memorised(model.encode(texts))


def test_tested_rows_classes_change_nothing():
    X, y = tickets(noise=0.1)
    features = Features.as_typed(X)
    train = np.arange(200)
    fits = [features.fit(Labels(np.append(y[:200], rest), 2), train) for rest in (y[200:], y[:100])]
    assert np.array_equal(fits[0][1].values, fits[1][1].values)
    assert np.array_equal(fits[0][0].transform(X[200:])[0].values, fits[0][1].values[200:])


def test_a_rows_known_wording_is_what_the_other_rows_make_known():
    texts = gibberish(40, letters="abcdef")
    labels = Labels(np.arange(40) % 2, 2)
    _, encoded = learn_text(texts, labels, np.arange(40))
    for row in range(4):
        others = np.delete(np.arange(40), row)
        model, _ = learn_text(texts[others], labels.take(others), others)
        assert model.encode(texts[[row]])[0, -1] == encoded[row, -1]


def test_neither_batch_nor_storage_changes_a_row():
    X, y = tickets(noise=0.1)
    model, _ = learn_text(X["note"], Labels(y, 2))
    stored = deserialize(serialize(model, np.copy), np.asarray)
    new = pd.concat([X["note"][:20], pd.Series([None, "...", "zzz"])])
    alone = np.vstack([stored.encode(new[row : row + 1]) for row in range(len(new))])
    assert np.array_equal(alone, model.encode(new), equal_nan=True)
    assert model.encode(new[:0]).shape == (0, 3)


@pytest.mark.parametrize(
    "notes", [["a"], [None, None], ["a", "b"], ["ab cd", "ab"], ["東京の", "東京へ"], ["ab"] * 6]
)
@pytest.mark.parametrize("grouped", [False, True])
def test_very_little_text_is_enough_and_tells_nothing(notes, grouped):
    y = np.arange(len(notes)) % 2
    model, encoded = learn_text(pd.Series(notes), Labels(y, 2, 0 * y if grouped else None))
    assert encoded.shape == model.encode(pd.Series(notes)).shape == (len(notes), 1)


def test_the_weights_are_bounded(monkeypatch):
    monkeypatch.setattr(learning, "_MOST_WEIGHTS", 100)
    model, _ = learn_text(tickets()[0]["note"], Labels(tickets()[1], 2))
    assert 0 < len(model.inputs.vocabulary) <= 50


@pytest.mark.parametrize("estimator", [LogisticClassifier(0), ForestClassifier(30, 0)])
def test_text_and_other_columns_decide_together(estimator):
    X, topic = tickets(600)
    X["age"] = np.random.default_rng(1).random(600)
    y = np.where(X["age"] > 0.7, 2, topic)
    assert estimator.fit(X[:400], y[:400]).score(X[400:], y[400:]) > 0.95


def test_auto_leaves_out_slow_methods_only_where_text_settles_many_classes():
    y = np.arange(750) % 25
    telling = gibberish(25)[y].to_numpy() + " " + gibberish(750, 1)

    def tried(texts):
        _, data = Features.as_typed(texts.to_frame("note")).fit(Labels(y, 25))
        return Candidates.of("auto", data, Labels(y, 25), False).names

    assert tried(telling) == ("forest+logistic", "forest", "logistic")
    assert "boosting" in tried(gibberish(750, 1))


@pytest.mark.parametrize("evidence", ["holdout", "cross"])
def test_only_a_text_unlike_any_in_training_is_unfamiliar(evidence):
    model = CertifiedClassifier("logistic", 0.9, evidence=evidence).fit(*tickets(600, noise=0.02))
    assert model.decide(tickets(seed=1)[0])["accepted"].all()
    odd = ["Wo bleibt meine Rechnung, screen", "我的卡还没有到", None, "my phone battery is hot"]
    decided = model.decide(pd.DataFrame({"note": odd}))
    assert decided["reason_code"].tolist() == ["new_wording", "new_wording", "missing_value", ""]
    assert decided["reason"][0] == "unfamiliar: text unlike any in training in 'note'"


@pytest.mark.parametrize("evidence", ["holdout", "cross"])
def test_identical_texts_are_twins(evidence):
    X, y = tickets(60)
    rows = np.random.default_rng(0).integers(0, 60, 900)
    model = CertifiedClassifier("logistic", 0.9, evidence=evidence, repeats="natural")
    certificate = model.fit(X.iloc[rows], y[rows]).certificate_
    assert certificate.with_twin["accepted"] == certificate.accepted > 0


def test_rows_that_lack_a_class_by_chance_are_like_the_others():
    X, y = tickets(1500, noise=0.1)
    random = np.random.default_rng(0)
    X.loc[random.random(1500) < 0.4, "note"] = None
    model = CertifiedClassifier("logistic", 0.8)
    by_chance = random.random(1500) < 0.3
    with pytest.warns(UserWarning, match="without a class"):
        assert not model.fit(X, np.where(by_chance, np.nan, y)).certificate_.unlabelled
    of_one_topic = X["note"].str.contains("screen|cracked|glass") & (random.random(1500) < 0.7)
    with pytest.warns(UserWarning, match="without a class"):
        assert model.fit(X, np.where(of_one_topic, np.nan, y)).certificate_.unlabelled


def test_an_encoder_is_suggested_where_text_matters():
    X, y = tickets(noise=0.15)

    def summary(table):
        return " ".join(verdict.lead(CertifiedClassifier("nb").fit(table, y).model_.certificate))

    assert "'note' matters" in summary(X)
    assert "encoder" not in summary(X.assign(note=gibberish(300), x=np.arange(300) % 2 + 0.5))


def test_tcmnns_p_values_are_recalibrated_over_text():
    X, y = tickets(noise=0.1)
    assert CertifiedClassifier("tcmnn", 0.8).fit(X, y).model_.calibration is not None
