import csv
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from demur.errors import InputError
from demur.settings.table import TableSettings
from demur.tables.dataset import load_cases
from demur.tables.io.reading import read_cells
from demur.tables.io.writing import decision_columns, write_decisions
from demur.tables.parsing.spelling import escape_formula, unescape_formula

CELLS = pd.DataFrame({"=name": ["=1+1", 'a,"b"\nc', "@x"], "reason": ["-1,5", "007", " é "]})
ADDED = pd.DataFrame(
    {
        "prediction": ["=A", "b", "b"],
        "accepted": [True, False, True],
        "reason": ["", "unsure", ""],
        "reliability": [0.1 + 0.2, np.nan, 1.0],
        "p_b": 0.5,
    }
)
CHUNKS = [(CELLS[:1], ADDED[:1]), (CELLS[1:], ADDED[1:].reset_index(drop=True))]
NAMES = ["reason", "prediction", "accepted", "demur_reason", "reliability", "p_b"]


def test_csv_keeps_cells_but_for_formulas(capsysbinary):
    write_decisions(CHUNKS, None)
    assert list(csv.reader(capsysbinary.readouterr().out.decode().splitlines(True))) == [
        ["'=name", *NAMES],
        ["'=1+1", "-1,5", "'=A", "true", "", "0.30000000000000004", "0.5"],
        ['a,"b"\nc', "007", "b", "false", "unsure", "", "0.5"],
        ["'@x", " é ", "b", "true", "", "1", "0.5"],
    ]


@pytest.mark.parametrize("name", ["out.xlsx", "out.PARQUET"])
def test_typed_formats_keep_text_as_text(tmp_path, name):
    write_decisions(CHUNKS, tmp_path / name)
    back = read_cells(tmp_path / name)
    assert back.iloc[:, :2].to_numpy().tolist() == CELLS.to_numpy().tolist()
    assert back["accepted"].tolist() == [True, False, True]
    if name.endswith("xlsx"):
        assert b"<f>" not in zipfile.ZipFile(tmp_path / name).read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.csv.gz", "out.xlsx", "out.parquet"])
def test_a_file_is_whole_or_absent_and_may_have_no_rows(tmp_path, name):
    def failing():
        yield CHUNKS[0]
        raise InputError("a bad line")

    with pytest.raises(InputError):
        write_decisions(failing(), tmp_path / name)
    assert not list(tmp_path.iterdir())
    write_decisions([(CELLS[:0], ADDED[:0])], tmp_path / name)
    assert list(read_cells(tmp_path / name)) == ["=name", *NAMES]


@pytest.mark.parametrize("times", [1, 2])
def test_training_on_decisions_leaves_demurs_columns_out(tmp_path, times):
    path, cells = tmp_path / "out.csv", CELLS.assign(p_value=["1", "2", "3"], y=["=A", "b", "b"])
    for _ in range(times):
        write_decisions([(cells, ADDED)], path)
        cells = read_cells(path)
    cases = load_cases(TableSettings(data=str(path), target="y"))
    assert list(cases.cells) == ["=name", "reason", "p_value"]
    assert cases.classes == ("=A", "b")
    assert "Columns that Demur wrote" in cases.notices[0]


@settings(max_examples=300)
@given(st.text("'=+-@\t 1.a(", max_size=5))
def test_escaping_is_safe_and_can_be_undone(text):
    escaped = escape_formula(text)
    assert unescape_formula(escaped) == text
    if escaped.strip().startswith(("=", "+", "-", "@")):
        assert set(escaped.strip()[1:]) <= set("1.")


def test_the_latest_decisions_are_found_under_their_plain_names(tmp_path):
    path, cells = tmp_path / "out.csv", CELLS.assign(model_id="T5")
    assert decision_columns(list(cells)) == {}
    for added in (ADDED.assign(spot_check=True), ADDED.assign(reason_code="unsure")):
        write_decisions([(cells, added)], path)
        cells = read_cells(path)
    assert decision_columns(list(cells), ["b"]) == {
        "prediction": "demur_prediction",
        "accepted": "demur_accepted",
        "reason": "demur_demur_reason",
        "reliability": "demur_reliability",
        "reason_code": "reason_code",
        "p_b": "demur_p_b",
    }
