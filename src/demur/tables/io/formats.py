"""ARFF files and workbooks are read as numbered rows, and JSON Lines and Stata as frames."""

import json
import re
import struct
import zipfile
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from demur.errors import InputError, listed
from demur.settings.table import FileSettings
from demur.tables import limits
from demur.tables.io.layout import Row
from demur.tables.io.rows import skipped_notice
from demur.tables.io.text import open_bytes
from demur.tables.parsing.spelling import fold, spelled, tidy

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_ARFF_CELL = re.compile(rf"(?:^|,)\s*({_QUOTED}|[^,]*)")
_JSON_COMMENT = re.compile(r"\s*+(?:#|//|```).*+")
_JSON = re.compile(rf'(?:\A|\n```.*+)(?:{_JSON_COMMENT.pattern})*+\s*(\[\s*)?\{{\s*"[^"]*"\s*:')


def arff_rows(lines: Iterator[str]) -> tuple[Iterator[Row], list[str]]:
    """Give the attributes' names and then the data rows; and the attributes that are nominal."""
    numbered = ((number, line.strip()) for number, line in enumerate(lines, 1))
    content = ((number, line) for number, line in numbered if line and line[0] != "%")
    attributes = []
    for _, line in content:
        if line.lower().startswith("@data"):
            break
        if found := _ATTRIBUTE.match(line):
            attributes.append((_unquoted(found[1]), found[2]))
    else:
        raise InputError("it has no @data line, which an ARFF file needs.")

    def rows() -> Iterator[Row]:
        yield 1, [name for name, _ in attributes]
        for number, line in content:
            if line[0] == "{":
                raise InputError(f"line {number:,} is sparse ARFF. Save the file in full.")
            yield number, [_unquoted(cell.strip()) for cell in _ARFF_CELL.findall(line)]

    return rows(), [tidy(name) for name, kind in attributes if kind.startswith("{")]


def _unquoted(cell: str) -> str:
    return re.sub(r"\\(.)", r"\1", cell[1:-1]) if cell[:1] in ("'", '"') else cell


def is_json(lines: Iterator[str]) -> bool:
    """Tell whether an object starts the text or a code fence near its top, comments apart."""
    return bool(_JSON.search("".join(islice(lines, 50))))


def json_frame(lines: Iterator[str], notices: list[str]) -> pd.DataFrame:
    """Give a column for each key of any line. Comments and code fences are left out."""
    skipped = []

    def without_comments() -> Iterator[str]:
        for number, line in enumerate(lines, 1):
            if _JSON_COMMENT.match(line):
                skipped.append(number)
                line = ""
            yield line

    records = json_records(without_comments())
    if skipped:
        notices.append(skipped_notice(skipped))
    if len(records) == 1 and all(str(cell).startswith(("[", "{")) for cell in records[0].values()):
        raise InputError("it holds its rows under keys. Save it as JSON Lines, one row a line.")
    return pd.DataFrame(records, dtype=object)


def json_records(lines: Iterator[str]) -> list[dict[str, Any]]:
    """A list or an object within a line is its JSON text."""
    records: list[dict[str, Any]] = []
    keys: set[str] = set()
    for number, line in enumerate(lines, 1):
        try:
            record = json.loads(line).items() if line.strip() else {}
        except (ValueError, AttributeError, RecursionError):
            raise InputError(
                f"line {number:,} is not a JSON object. Save it as JSON Lines, one row a line."
            ) from None
        if record:
            records.append({key: _flat(value) for key, value in record})
            keys.update(records[-1])
            limits.check_limit(len(keys), limits.MOST_COLUMNS, "columns")
            limits.check_limit(len(keys) * len(records), limits.MOST_SHEET_CELLS, "cells")
    return records


def _flat(value: Any) -> Any:
    is_long = isinstance(value, int) and abs(value) >= 2**53  # a code, which a float would round
    is_text = is_long or isinstance(value, list | dict)
    return json.dumps(value, ensure_ascii=False) if is_text else value


def stata_frame(path: Path) -> pd.DataFrame:
    """Values that have a label are that label."""
    try:
        with open_bytes(path) as file:
            frame = pd.read_stata(file)
    except (ValueError, LookupError, struct.error) as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"it is not a Stata file that can be opened ({cause}).") from None
    limits.check_limit(frame.shape[1], limits.MOST_COLUMNS, "columns")
    # Often only some numbers have a label, such as 99 for "refused".
    return frame.astype(dict.fromkeys(frame.select_dtypes("category"), object))


def sheet_rows(path: Path, settings: FileSettings, expected: Sequence[str]) -> Iterator[Row]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if zipfile.is_zipfile(path):
            _check_workbook_size(path)
        with path.open("rb") as file:  # by content, whatever the extension
            workbook = CalamineWorkbook.from_filelike(file)
        name = _sheet_name(workbook, settings.sheet, expected)
        has_merges = path.suffix.lower() != ".ods"  # of which the library gives none
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=has_merges)
        return enumerate(_cells(sheet, sheet.merged_cell_ranges if has_merges else []), 1)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"it is not a workbook that can be opened ({error}).") from None


def _cells(sheet: Any, merged: list[Any]) -> list[list[Any]]:
    """An error is its text, and a cell merged over several rows belongs to each of them."""
    from python_calamine import CellError

    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for row in (row for row in rows if CellError in map(type, row)):
        row[:] = [cell.value if isinstance(cell, CellError) else cell for cell in row]
    for (top, left), (bottom, right) in merged:
        for row in rows[top + 1 : bottom + 1] if left == right else ():
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _check_workbook_size(path: Path) -> None:
    """A sheet is held as a full rectangle, which one stray cell far away makes huge."""
    with zipfile.ZipFile(path) as archive:
        parts = archive.infolist()
        limits.check_limit(sum(p.file_size for p in parts), limits.MOST_BYTES, "bytes unpacked")
        for part in (p for p in parts if "worksheets/" in p.filename):
            with archive.open(part) as xml:
                corner = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', xml.read(4096))
            if corner:
                width = sum((c - 64) * 26**place for place, c in enumerate(corner[1][::-1]))
                cells = width * int(corner[2])
                limits.check_limit(cells, limits.MOST_SHEET_CELLS, "cells in a sheet")


def _sheet_name(workbook: Any, asked: str | None, expected: Sequence[str]) -> str:
    """Give the sheet that was asked for, or the only one with cells, or with the
    expected columns.
    """
    from python_calamine import SheetVisibleEnum

    names = workbook.sheet_names
    if asked is not None:
        known = {str(n): name for n, name in enumerate(names, 1)} | {fold(n): n for n in names}
        if fold(asked) not in known:
            raise InputError(f"it has no sheet {asked!r}. Its sheets are {listed(names)}.")
        return known[fold(asked)]
    shown = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    if len(shown) == 1:
        return shown[0]
    wanted = set(map(fold, expected))
    scores = {}
    for name in names:
        if head := workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(nrows=30):
            scores[name] = max(len(wanted & {fold(spelled(c)) for c in row}) for row in head)
    best = [name for name, score in scores.items() if score == max(scores.values())]
    if len(best) > 1:
        raise InputError(f"it has the sheets {listed(names)}. Choose one with sheet (--sheet).")
    return (best or names)[0]
