"""A row's decision is the same in any company: in a frame, a request, or a file's chunk.

The tables are synthetic.
"""

import datetime
import json
import warnings
from decimal import Decimal
from functools import cache, partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import demur
from demur.ledger.deciding import Decider
from demur.model.predictor import decision_records
from demur.settings.table import FileSettings
from demur.tables.io.reading import iter_cells, json_cells
from demur.tables.parsing.schema import Schema

ROWS = 400
DAYS = pd.date_range("2024-01-01", periods=ROWS)
NUMBERS = ["1,234", "1.234", "2,5", "3,75", "2.5", "3.75", "1.234,5", "1,234.5", "7", "12", ""]
NUMBERS += ["-nan", "nan", "inf", "1e3", "+5", "$3", "5 MB", "5 Mb", "914K", "45%", "1:30:00.5"]
NUMBERS += [None, 7, 914, 1.234, 0.5, Decimal("1.234")]
DATES = ["03/04/2024", "25/03/2024", "26/03/2024", "03/25/2024", "03/26/2024", "2024-03-04", ""]
DATES += ["2024-03-31 02:30", "2024-03-04T10:00Z", "45352", 20240304, None]
DATES += [datetime.date(2024, 3, 4), pd.Timestamp("2024-03-04 10:00")]
DATES += [pd.Timestamp("2024-03-04 10:00", tz="Asia/Tokyo")]
LABELS = ["007", "7", 7, 7.0, "250", 250, "250.00", "1.234", 1.234, "new", "NEW", True, "", None]
TRAINING = {
    "whole": (["1", "2"], NUMBERS),
    "points": (["1,234.5", "2.25"], NUMBERS),
    "commas": (["1.234,5", "2,25"], NUMBERS),
    "kelvins": (["300 K", "273.5 K"], NUMBERS),
    "megabytes": (["5 MB", "7 MB"], NUMBERS),
    "shares": (["5%", "7%"], NUMBERS),
    "flags": ([0, 1], [*NUMBERS, True, False, "TRUE"]),
    "iso": (["2024-01-31", "2024-02-28"], DATES),
    "day first": (["31/01/2024 10:00", "28/02/2024 11:00"], DATES),
    "zoned": (["2024-01-31 10:00+01:00", "2024-02-28 11:00+01:00"], DATES),
    "codes": (["007", "012", "8", "x"], LABELS),
    "zeros": (["250", "250.0", "250.00", "1.234"] * 5, LABELS),
}


def typed_anew(cells):
    """As in a partition of its own, where a gap makes floats, and only gaps make no type at all."""
    return pd.DataFrame({"x": cells})


@pytest.mark.parametrize("name", TRAINING)
@settings(max_examples=25)
@given(data=st.data())
def test_a_cell_is_read_as_it_is_alone(name, data):
    training, possible = TRAINING[name]
    schema = Schema.infer(typed_anew(training))
    few = data.draw(st.lists(st.sampled_from(possible), min_size=2, max_size=4))
    cells = data.draw(st.lists(st.sampled_from(few), min_size=2, max_size=8))

    def read(part):
        parsed = schema.parse(typed_anew(part))
        values = parsed.features["x"]
        if levels := schema.columns[0].levels:
            values = values.astype(object).where(values.isin(levels) | values.isna(), "unseen")
        return list(zip(map(str, values), parsed.problems != "", strict=True))

    assert read(cells) == [row for cell in cells for row in read([cell])]


@cache
def model():
    random = np.random.default_rng(0)
    cost = random.uniform(0, 3000, ROWS)
    count = random.integers(0, 20, ROWS)
    X = pd.DataFrame(
        {
            "cost": [f"{each:,.2f}" for each in cost],
            "count": np.where(random.random(ROWS) < 0.1, np.nan, count),
            "day": DAYS.strftime("%d/%m/%Y"),
            "due": DAYS,
            "code": random.choice(["007", "012", "250", None], ROWS),
        }
    )
    y = (cost > 1500) ^ (random.random(ROWS) < 0.03)
    X["said"] = y ^ (random.random(ROWS) < 0.1)
    X["sure"] = random.integers(50, 100, ROWS)
    classifier = demur.CertifiedClassifier("logistic", accuracy=0.8, given=["said", "sure"])
    return classifier.fit(X, y)


def is_json(cell):
    return isinstance(cell, str | int | float | None)


def cases(keep=lambda _: True):
    choices = {
        "cost": [*NUMBERS[:11], 7, 1.234],
        "count": [3, 12, None, 2.5, "1,234", "2,5"],
        "day": DATES,
        "due": DATES[:7],
        "code": ["007", 7, "7", 250, None],
        "said": [True, False, None],
        "sure": [90, 0.9, "90%", "95", None],
    }
    columns = {name: st.sampled_from(list(filter(keep, own))) for name, own in choices.items()}
    return st.lists(st.fixed_dictionaries(columns), min_size=6, max_size=12)


@settings(max_examples=12)
@given(cases(), st.data())
def test_any_split_of_a_frame_is_decided_as_the_whole_and_as_each_case(rows, data):
    cuts = sorted(data.draw(st.sets(st.integers(1, len(rows) - 1), max_size=3)))
    parts = [rows[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    with warnings.catch_warnings(action="ignore"):
        whole = model().decide(pd.DataFrame(rows)).to_dict("records")
        split = pd.concat(model().decide(pd.DataFrame(part)) for part in parts)
    assert split.to_dict("records") == whole
    assert [model().decide(row) for row in rows] == whole


@settings(max_examples=12)
@given(cases(is_json))
def test_a_request_is_decided_and_drawn_for_checks_as_each_of_its_objects(rows):
    decider = Decider(model().model_, rate=0.5)

    def answer(objects):
        return decision_records(decider.decisions(json_cells(list(map(json.dumps, objects)))))

    assert answer(rows) == [each for row in rows for each in answer([row])]


def month_first(days):
    cells = {"cost": "2000.25", "count": "3", "code": "007", "said": "True", "sure": "90"}
    return pd.DataFrame({"day": days.strftime("%m/%d/%Y"), "due": days.astype(str), **cells})


def decided_in_chunks(file, rows_per_chunk):
    certified = model().model_
    read = partial(iter_cells, file, rows_per_chunk=rows_per_chunk)
    chunks = certified.preprocessor.settled_chunks(read, FileSettings())
    return pd.concat(certified.decide(c.cells, conventions=c.conventions) for c in chunks)


@settings(max_examples=8)
@given(cases(lambda cell: isinstance(cell, str) or cell in (True, 3, 90)), st.integers(3, 7))
def test_a_row_is_decided_alike_in_whichever_chunk_of_a_file_it_falls(tmp_path, rows, size):
    again = sorted(range(len(rows)), key=lambda row: str(rows[row]))
    table = pd.DataFrame([*rows, *(rows[row] for row in again)])
    table.to_csv(file := tmp_path / "cases.csv", index=False)
    decided = decided_in_chunks(file, size).to_dict("records")
    assert decided[len(rows) :] == [decided[row] for row in again]


def test_the_end_of_a_file_settles_its_first_chunk(tmp_path):
    days = pd.date_range("2024-03-01", periods=20)
    month_first(days).to_csv(file := tmp_path / "cases.csv", index=False)
    meant = model().decide(month_first(days).assign(day=days))
    pd.testing.assert_frame_equal(decided_in_chunks(file, 5), meant)


def test_a_frame_in_another_convention_is_read_as_in_training_with_a_warning_or_as_set():
    days = pd.date_range("2024-03-01", periods=20)
    frame = month_first(days)
    with pytest.warns(UserWarning, match="'day' looks written with date_order='mdy'"):
        unset = model().decide(frame)
    pd.testing.assert_frame_equal(unset, model().decide(frame, date_order="dmy"))
    meant = model().decide(frame.assign(day=days))
    pd.testing.assert_frame_equal(model().decide(frame, date_order="mdy"), meant)
    assert not unset.equals(meant)


def test_what_training_never_showed_defers_its_row_whatever_the_others_show():
    frame = month_first(pd.date_range("2024-03-04", periods=20))
    decided = model().decide(frame.assign(due=frame["day"], day=frame["due"]))
    assert decided["reason_code"].eq("unreadable").tolist() == [True] * 9 + [False] * 11
    assert "date_order" in decided["reason"][0]
