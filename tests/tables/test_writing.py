import csv
import datetime
import decimal
import pickle
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from demur.errors import InputError
from demur.settings.table import TableSettings
from demur.tables.dataset import load_dataset
from demur.tables.io.reading import iter_cells, read_cells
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
    back = read_cells(tmp_path / name).cells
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
    assert list(read_cells(tmp_path / name).cells) == ["=name", *NAMES]


@pytest.mark.parametrize("times", [1, 2])
def test_training_on_decisions_leaves_demurs_columns_out(tmp_path, times):
    path = tmp_path / "out.csv"
    cells = CELLS.assign(p_value=["1", "2", "3"], y=["=A", "b", "b"])
    for _ in range(times):
        write_decisions([(cells, ADDED)], path)
        cells = read_cells(path).cells
    cases = load_dataset(TableSettings(data=str(path), target="y"))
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
    path = tmp_path / "out.csv"
    cells = CELLS.assign(model_id="T5")
    assert decision_columns(list(cells)) == {}
    for added in (ADDED.assign(spot_check=True), ADDED.assign(reason_code="unsure")):
        write_decisions([(cells, added)], path)
        cells = read_cells(path).cells
    assert decision_columns(list(cells), ["b"]) == {
        "prediction": "demur_prediction",
        "accepted": "demur_accepted",
        "reason": "demur_demur_reason",
        "reliability": "demur_reliability",
        "reason_code": "reason_code",
        "p_b": "demur_p_b",
    }


def test_parquet_keeps_the_types_and_values_of_its_input(tmp_path):
    table = pa.table(
        {
            "day": [datetime.date(1, 1, 1), None, datetime.date(9999, 12, 31)],
            "small": pa.array([1, None, 3], pa.uint8()),
            "ratio": pa.array([0.5, None, np.inf], pa.float32()),
            "money": [decimal.Decimal("1.50"), None, None],
            "site": pa.array(["a", "b", None]).dictionary_encode(),
            "ids": [[2**60, None], [], None],
            "point": [{"x": 1}, None, {"x": None}],
            "blob": [b"\xff", None, b""],
            "nothing": [None] * 3,
        }
    )
    pq.write_table(table, tmp_path / "in.parquet")
    chunks = [
        (cells, ADDED[: len(cells)]) for cells in iter_cells(tmp_path / "in.parquet", None, (), 2)
    ]
    write_decisions(pickle.loads(pickle.dumps(chunks)), tmp_path / "out.parquet")
    back = pq.read_table(tmp_path / "out.parquet", columns=table.column_names)
    assert back.schema == pq.read_schema(tmp_path / "in.parquet")
    assert back.to_pylist() == table.to_pylist()


def test_a_sheet_holds_early_dates_as_text(tmp_path):
    days = pd.DataFrame({"day": pd.to_datetime(["1850-06-01", "1900-01-01", "1900-03-01"])})
    write_decisions([(days, ADDED)], tmp_path / "out.xlsx")
    back = read_cells(tmp_path / "out.xlsx").cells["day"]
    assert [str(day)[:10] for day in back] == ["1850-06-01", "1900-01-01", "1900-03-01"]


def test_a_sheet_holds_a_text_whole_or_not_at_all(tmp_path):
    notes = ["😀" * 16_383, "<r>a & b</r>", "_x0041_"]
    write_decisions([(pd.DataFrame({"note": notes}), ADDED)], tmp_path / "out.xlsx")
    assert read_cells(tmp_path / "out.xlsx").cells["note"].tolist() == notes
    with pytest.raises(InputError, match="too long for a sheet"):
        write_decisions([(pd.DataFrame({"note": ["😀" * 16_384]}), ADDED[:1])], tmp_path / "o.xlsx")


def test_a_sheet_may_pass_the_size_that_needs_zip64(tmp_path, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 1000)
    write_decisions(CHUNKS, tmp_path / "out.xlsx")
    assert len(read_cells(tmp_path / "out.xlsx").cells) == 3


def test_running_out_of_room_gives_one_error_and_leaves_no_file(tmp_path):
    script = """
import gc, resource, numpy, pandas, xlsxwriter, pyarrow.parquet
from demur.tables.io.writing import write_decisions
resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))
for name, rows in ("a.xlsx", 2), ("b.xlsx", 3000), ("c.parquet", 3000), ("d.csv", 3000):
    cells = pandas.DataFrame({"x": numpy.sqrt(numpy.arange(rows))})
    try:
        write_decisions([(cells, cells)], name)
    except OSError as error:
        print(error)
    gc.collect()
"""
    line = [sys.executable, "-B", "-c", script]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout.count("Cannot write"), done.stderr) == (4, "")
    assert not list(tmp_path.iterdir())
