import numpy as np
import pandas as pd
import pytest

import demur
from demur import CertifiedClassifier, InputError
from demur.settings.table import TableSettings
from demur.tables.given import Given
from demur.tables.parsing.schema import Schema


def with_expert(callouts, rows, seed):
    """A synthetic expert who is always right but on clutches, where they guess."""
    X, y = callouts(rows, seed)
    guess = np.random.default_rng(seed + 99).choice(["fixed", "tow"], rows)
    return X.assign(expert=np.where(X["fault"] == "clutch", guess, y)), y


def read(columns, classes):
    cells, settings = pd.DataFrame(columns), TableSettings(target="y", given=list(columns))
    return Given.of(cells, Schema.infer(cells, settings), classes, settings).read(cells, settings)


@pytest.mark.parametrize("method", [None, "mct-given"])
def test_the_answers_that_need_no_second_look_are_found(callouts, method, tmp_path):
    model = CertifiedClassifier(method, 0.97, given="Expert").fit(*with_expert(callouts, 900, 0))
    model.save(tmp_path / "model")
    X, _ = with_expert(callouts, 1000, seed=1)
    decided = demur.load(tmp_path / "model").decide(X)
    assert (decided["prediction"] == X["expert"]).all()
    assert decided["accepted"][X["fault"] != "clutch"].mean() > 0.8
    assert decided["accepted"][X["fault"] == "clutch"].mean() < 0.3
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
        ({"p_1": ["1", "0,25", "7"]}, ["0", "1"], [[0, 1], [0.75, 0.25], [np.nan] * 2]),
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
