import zipfile

import numpy as np
import pandas as pd
import pytest

from demur import CertifiedClassifier, NaiveBayesClassifier


def customers(rows=400):
    """Half of the rows are of ten regulars, and the others of people who came once or twice."""
    random = np.random.default_rng(0)
    person = np.where(np.arange(rows) % 2, np.arange(rows) % 20, 100 + np.arange(rows) // 3)
    X = pd.DataFrame({"who": [f"who{n}@mail.test" for n in person], "x": random.normal(size=rows)})
    return X, X["x"] > 0, person


def content(model, folder):
    model.save(folder / "model.demur")
    with zipfile.ZipFile(folder / "model.demur") as archive:
        return b"".join(map(archive.read, archive.namelist())).decode("latin-1").lower()


@pytest.mark.parametrize("copies", [1, 3, 10])
def test_a_category_of_a_row_or_two_is_not_stored(tmp_path, copies):
    X, y, person = customers()
    rows = np.tile(np.arange(len(X)), copies)
    stored = content(CertifiedClassifier("nb", 0.8).fit(X.iloc[rows], y.iloc[rows]), tmp_path)
    assert {n for n in person if f"who{n}@" in stored} == set(range(1, 20, 2))


def test_a_word_of_a_row_or_two_is_not_stored_however_often_they_use_it(tmp_path):
    X, y, _ = customers()
    words = np.random.default_rng(0).choice(["late", "cold", "road", "keys", "brake"], (400, 6))
    X["who"], X["x"] = [" ".join(note) for note in words], X["x"].astype(object)
    X.loc[:39, "who"] = [f"ask zq{n // 2:02}wj or zq{n // 2:02}wj about {n}" for n in range(40)]
    X.loc[50:55, "x"] = [f"see vk{n}" for n in range(6)]
    rows = np.tile(np.arange(len(X)), 8)
    stored = content(CertifiedClassifier("nb", 0.8).fit(X.iloc[rows], y.iloc[rows]), tmp_path)
    assert " brake " in stored
    assert not [n for n in range(20) if f"zq{n:02}" in stored or f"see vk{n}" in stored]


@pytest.mark.parametrize("method", ["logistic", "nb", "c45", "forest", "tcmnn"])
def test_rows_with_rare_categories_are_familiar(method):
    X, y, _ = customers()
    X["again"] = X["who"].str.upper()
    decided = CertifiedClassifier(method, 0.8).fit(X, y).decide(X)
    assert not decided["reason"].str.startswith("unfamiliar").any()
    assert decided["accepted"].mean() > 0.8


@pytest.mark.parametrize("noise", [0, 0.05])
def test_a_table_of_labels_alone_keeps_them(noise):
    random = np.random.default_rng(0)
    code = random.integers(0, 12, 600)
    X = pd.DataFrame({"code": [f"c{n}" for n in code], "family": [f"f{n // 4}" for n in code]})
    y = (code % 2 == 0) ^ (random.random(600) < noise)
    assert CertifiedClassifier("nb", 0.8).fit(X, y).score(X, y) > 0.9


def test_a_plain_estimator_keeps_every_category():
    X, y, _ = customers()
    assert set(NaiveBayesClassifier().fit(X, y).encoder_.parts[0].levels) == set(X["who"])
