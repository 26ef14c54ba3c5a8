"""What works on whole blocks and columns gives what the definition does, cell by cell."""

import csv
from datetime import datetime

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from demur.tables.encoding.dates import Cycles
from demur.tables.io import text
from demur.tables.io.delimited import Dialect
from demur.tables.io.reading import iter_cells
from demur.tables.io.writing import write_decisions
from demur.tables.parsing.spelling import Distinct, escape_formula
from demur.tables.parsing.values import plain_dates, read_dates

MOMENTS = st.datetimes(datetime(1000, 1, 1)).map(lambda at: at.replace(microsecond=0))


@given(
    st.lists(st.text("-1.", max_size=4)) | st.lists(st.text("-+=@'\" ,;\t\r\n\xa0e1é", max_size=4))
)
def test_written_cells_read_back_as_escaped(tmp_path, cells):
    frame = pd.DataFrame({"a": pd.Series(["sliced off", *cells], dtype="str"), "b": 1})[1:]
    write_decisions([(frame, frame[[]])], tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="", encoding="utf-8") as file:
        assert [row[0] for row in csv.reader(file)] == ["a", *map(escape_formula, cells)]


@given(st.text("a\r\n\x0c\u2028"), st.integers(2, 5))
def test_no_block_splits_a_line(tmp_path, monkeypatch, content, block):
    monkeypatch.setattr(text, "_BLOCK", block)
    (path := tmp_path / "lines.txt").write_bytes(content.encode("utf-8-sig"))
    with path.open(newline="", encoding="utf-8-sig") as file:
        assert list(text.text_lines(path, "utf-8")) == list(file)


@given(
    st.lists(st.tuples(MOMENTS, st.sampled_from(" T"), st.sampled_from([0, 10, 16, 19]))),
    st.sampled_from(["", "unstated", "+05:30"]),
)
def test_plain_dates_are_read_as_any_others(written, zone):
    column = pd.Series([at.isoformat(mark)[:length] for at, mark, length in written], dtype="str")
    expected = read_dates(Distinct.of(column), "", zone)
    np.testing.assert_equal(plain_dates(column, zone)[:3], expected[:3])


@given(st.lists(MOMENTS | st.none(), min_size=1))
def test_cycles_follow_the_calendar(moments):
    at = pd.DatetimeIndex(moments).as_unit("s")
    phases = (
        (at.day_of_year - 1) / (365 + at.is_leap_year),
        at.day_of_week / 7,
        (at.hour * 60 + at.minute) / 1440,
    )
    expected = [0.5 * f(2 * np.pi * phase.to_numpy()) for phase in phases for f in (np.sin, np.cos)]
    np.testing.assert_equal(
        Cycles(("year", "week", "day")).encode(pd.Series(at)).T, np.array(expected)
    )


@given(st.lists(st.sampled_from(["1,x", "2,", ",", "", "Source: us,", "a,b", '3,"y\nz"', "# end"])))
def test_blocks_give_the_rows_that_single_lines_do(tmp_path, monkeypatch, ending):
    (path := tmp_path / "table.csv").write_text("\n".join(["a,b", *30 * ["1,x"], *ending]))

    def read():
        chunks = list(iter_cells(path))
        return pd.concat(c.cells for c in chunks).to_numpy().tolist(), chunks[-1].notices

    in_blocks = read()
    with monkeypatch.context() as patched:
        patched.setattr(Dialect, "regular_block", lambda *_: None)
        assert in_blocks == read()
