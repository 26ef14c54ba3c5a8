"""A case gets the same answer, to the last bit, as a dictionary, alone and in a batch."""

import datetime
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import demur

FOLDER = Path(__file__).parent / "format_1"
DAYS = st.dates(datetime.date(1960, 1, 1), datetime.date(2060, 1, 1))
CASES = st.fixed_dictionaries(
    {
        "fault": st.sampled_from(["engine", " ENGINE", "clutch", "never seen", "", None, 3, True]),
        "mileage": st.floats(-1e4, 1e4) | st.sampled_from([None, np.nan, np.inf, 7, "12.5", "far"]),
        "brand": st.sampled_from([f"brand {number}" for number in range(30)]),
        "year": st.integers(1990, 2030) | st.just(np.int16(2019)),
        "note": st.sampled_from(["go go hot wet", "car will not", "unheard of", "", None]),
        "day": DAYS
        | DAYS.map(str)
        | DAYS.map(pd.Timestamp)
        | st.sampled_from(["2021-02-30", None]),
        "expert": st.sampled_from(["fixed", "tow", None]),
    }
)


@cache
def stored(name):
    return demur.load(FOLDER / f"{name}.demur")


@pytest.mark.parametrize("name", ["blend", "given", "sst"])
@settings(max_examples=8)
@given(cases=st.lists(CASES, min_size=9, max_size=11))
def test_a_case_is_decided_as_in_a_batch(name, cases):
    model = stored(name)
    batch = pd.DataFrame(cases)
    together = model.decide(batch, 0.1)
    assert [model.decide(case, 0.1) for case in cases] == together.to_dict("records")
    pd.testing.assert_frame_equal(model.decide(batch[3:4], 0.1), together[3:4], check_exact=True)


def test_a_case_finds_its_segment_and_reaches_an_outside_estimator_as_a_frame():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"x": random.normal(size=600), "site": random.choice(["a", "b"], 600)})
    outside = make_pipeline(make_column_transformer(("passthrough", ["x"])), LogisticRegression())
    model = demur.CertifiedClassifier(outside, accuracy=0.8, segment="site").fit(X, X["x"] > 0)
    cases = [{"Site": "b", "x": 2.0}, {"Site": "elsewhere", "x": 2.0}]
    alone = [model.decide(case) for case in cases]
    assert [answer["reason_code"] for answer in alone] == ["", "new_category"]
    assert alone == model.decide(pd.DataFrame(cases)).to_dict("records")
