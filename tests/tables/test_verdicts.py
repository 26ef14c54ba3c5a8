"""Verdicts and free-form answers, as people and programs write them."""

import numpy as np
import pandas as pd
import pytest

from demur.config import Study
from demur.errors import InputError
from demur.settings.table import TableSettings
from demur.tables.dataset import dataset_of
from demur.tables.given import Given
from demur.tables.parsing.verdicts import read_verdicts, spellings_in


def given_of(**columns):
    """The table has its columns in the opposite order to their naming."""
    cells = pd.DataFrame(dict(reversed(columns.items()))).assign(correct="yes")
    settings = TableSettings(target="correct", given=list(columns), verdict=True)
    cases = dataset_of(cells, settings)
    return Given.of(cases.cells, cases.schema(settings), cases.classes), cases.cells


@pytest.mark.parametrize(
    "cells",
    [
        [True, False, None],
        [1.0, 0.0, np.nan],
        pd.array([True, False, None], "boolean"),
        ["TRUE", "false", ""],
        [" Yes", "NO.", "N/A"],
        ["1", "0.0", "nan"],
        ["Right", "WRONG", " "],
        ["correct", "Incorrect", None],
        ["WAHR", "FALSCH", ""],
        ["y", False, "?"],
    ],
)
def test_each_spelling_is_the_same_verdict(cells):
    assert read_verdicts(pd.Series(cells, name="ok")).tolist() == [0, 1, -1]


@pytest.mark.parametrize("third", ["partly", "unknown", "0.5", "2", "-1", "not correct", "-"])
def test_a_third_verdict_is_named(third):
    with pytest.raises(InputError, match=f"'ok' hold '{third}', which is neither right nor wrong"):
        read_verdicts(pd.Series(["yes", "no", third], name="ok"))


@pytest.mark.parametrize("name", ["Wrong", "is_error", "hallucinated"])
def test_a_heading_that_asks_the_opposite_takes_only_plain_words(name):
    with pytest.raises(InputError, match="could mean right or wrong"):
        read_verdicts(pd.Series([True, False], name=name))
    assert read_verdicts(pd.Series(["right", "wrong"], name=name)).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("seen", "pair"),
    [("YES", ["YES", "NO"]), ("False", ["True", "False"]), (1, [1, 0]), ("0", ["1", "0"])],
)
def test_one_verdict_shows_how_to_write_the_other(seen, pair):
    assert list(spellings_in(pd.Series([seen, None], dtype=object)).values()) == pair


@pytest.mark.parametrize(
    ("columns", "scores"),
    [
        ({"answer": ["None", "no", "?", " "]}, [1, 1, 1, np.nan]),
        (
            {"answer": ["a", "b", "", "d"], "sure": ["90%", "20%", "50%", "40%"]},
            [0.9, 0.2, np.nan, 0.4],
        ),
        ({"result": [12, 0.5, -7, 300], "p": [0.9, 0.5, 0.2, 0.1]}, [0.9, 0.5, 0.2, 0.1]),
        ({"problem": [12, 0.5, -7, 300], "prob": [0.9, 0.5, 0.2, 0.1]}, [0.9, 0.5, 0.2, 0.1]),
        ({"result": [12, 5, -7, 300], "again": [12, 5, 8, 9]}, [1, 1, 0.5, 0.5]),
        ({"1": [12, 5], "2": [0.9, 0.4]}, [0.9, 0.4]),
        ({"x0": ["Oslo", "Rome"], "x1": [0.9, 0.4]}, [0.9, 0.4]),
        ({"try": [12, 5, -7, 300], "try_2": [1, 1, 1, 1]}, [0.5] * 4),
        (
            {"first": ["1", "2", "3", "Rome"], "second": ["1", "two", "three", "rome."]},
            [1, 0.5, 0.5, 1],
        ),
        ({"a": ["Oslo", ""], "b": ["Rome", "Rome"], "c": ["Rome", "Rome"]}, [1 / 3, np.nan]),
    ],
)
def test_the_first_answer_is_judged_and_the_others_score_it(columns, scores):
    given, cells = given_of(**columns)
    assert given.schema.features == tuple(columns)
    read = given.read(cells)
    np.testing.assert_allclose(read[:, 0], scores)
    assert not np.nan_to_num(read[:, 1]).any()


def test_the_confidence_may_be_named_first_but_not_alone():
    given, _ = given_of(logprob=[-0.1, -2.5], answer=[4, 7])
    assert given.schema.features == ("answer", "logprob")
    with pytest.raises(InputError, match="name the column of the answers"):
        given_of(logprob=[-0.1, -2.5])


@pytest.mark.parametrize(
    ("answers", "verdicts"),
    [(["Oslo", "Rome"], [True, False]), ([12.5, 70], [1, 0]), (["Oslo", "Rome"], ["ok", "ok"])],
)
def test_the_refusal_without_the_key_names_it(answers, verdicts):
    cells = pd.DataFrame({"answer": answers, "logprob": [-0.1, -2.5], "correct": verdicts})
    settings = TableSettings(target="correct", given=["answer", "logprob"])

    def read():
        cases = dataset_of(cells, settings)
        Given.of(cases.cells, cases.schema(settings), cases.classes)

    with pytest.raises(InputError, match="--verdict"):
        read()


def test_a_study_may_name_the_key_in_either_place():
    study = {"name": "a", "data": "a.csv", "target": "correct", "given": "answer"}
    beside_given = Study.parse(study | {"verdict": True, "certify": None})
    assert beside_given == Study.parse(study | {"certify": {"verdict": True}})
    assert beside_given.verdict
    assert beside_given.certify.verdict
    with pytest.raises(InputError, match="Name its column as given"):
        Study.parse(study | {"given": [], "certify": {"verdict": True}})
    with pytest.raises(InputError, match="not with 'compare'"):
        Study.parse(study | {"compare": {}, "certify": {"verdict": True}})
