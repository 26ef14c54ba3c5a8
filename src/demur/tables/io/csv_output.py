"""Frames become the bytes of a CSV file, in which no text can run as a formula."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from demur.tables.parsing.case import columns_at
from demur.tables.parsing.spelling import arrow_text, escape_formula, matches, spelled

_PLAIN_NUMBER = r"^[-+][\d.,]*([eE][-+]?\d+)?%?$"
_MAY_START_A_FORMULA = np.array(
    [not 32 < byte < 128 or chr(byte) in "'-=+@" for byte in range(256)]
)


def csv_parts(frames: Iterable[pd.DataFrame], separator: str) -> Iterator[memoryview]:
    """Give the header, and then each frame's lines."""

    def lines(columns: list[pa.Array]) -> memoryview:
        ended = _joined(columns[-1], "\n")
        return _bytes_of(_joined(*columns[:-1], ended, between=separator))[0].data

    for number, frame in enumerate(frames):
        if number == 0:
            header = _csv_cells(frame.columns.to_series(), separator)
            yield lines([header[n : n + 1] for n in range(len(header))])
        yield lines([_csv_cells(c, separator) for c in columns_at(frame, range(frame.shape[1]))])


def _joined(*parts: pa.Array | str, between: str = "") -> pa.Array:
    texts = (
        pa.scalar(p, pa.large_string()) if isinstance(p, str) else p for p in (*parts, between)
    )
    return pc.binary_join_element_wise(*texts)


def _bytes_of(cells: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Give all cells end to end, and the first byte of each that is not empty."""
    if not len(cells):
        return np.empty(0, np.uint8), np.empty(0, np.uint8)
    _, offsets, data = cells.buffers()
    bounds = np.frombuffer(offsets, np.int64)[cells.offset :][: len(cells) + 1]
    whole = np.frombuffer(data or b"", np.uint8)
    return whole[bounds[0] : bounds[-1]], whole[bounds[:-1][bounds[:-1] < bounds[1:]]]


def _csv_cells(column: Any, separator: str) -> pa.Array:
    if column.dtype.kind in "biuf":
        values = column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array
        cells = pa.array(values, from_pandas=True).cast(pa.large_string())
        cells = cells.fill_null("") if cells.null_count else cells
        return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
    cells = arrow_text(uniform(column))
    whole, firsts = _bytes_of(cells)
    text = whole.tobytes()
    signs = np.count_nonzero(firsts == ord("-"))
    are_numbers = signs and not text.translate(None, b"0123456789.-") and signs == text.count(b"-")
    if not are_numbers and _MAY_START_A_FORMULA[firsts].any():
        risky = matches(cells, r"^[\s\pZ\pC']*[-=+@]|^'*[\t\r]") & ~matches(cells, _PLAIN_NUMBER)
        escaped = pa.array(map(escape_formula, cells.filter(risky).to_pylist()), cells.type)
        cells = pc.replace_with_mask(cells, pa.array(risky), escaped)
    # Semicolons are quoted too: where a spreadsheet splits at them, a formula could follow one.
    marks = f';"\t\r\n{separator}'
    if any(mark in text for mark in marks.encode()):
        quoted = _joined('"', pc.replace_substring(cells, '"', '""'), '"')
        cells = pc.if_else(pc.match_substring_regex(cells, f"[{marks}]"), quoted, cells)
    return cells


def uniform(column: pd.Series) -> pd.Series:
    """Give mixed cells and categories as text, which is one type in every chunk."""
    if column.dtype != object and not isinstance(column.dtype, pd.CategoricalDtype):
        return column
    texts = [str(c).lower() if isinstance(c, bool | np.bool_) else spelled(c) for c in column]
    return pd.Series(texts, column.index, dtype="str").mask(column.isna())
