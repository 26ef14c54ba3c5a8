"""Text files, ARFF files and workbooks as numbered rows of cells."""

import csv
import gzip
import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import IO, Any

from demur.errors import InputError, listed
from demur.settings.table import FileSettings
from demur.tables import limits
from demur.tables.spelling import fold, spelled

Row = tuple[int, list[Any]]
"""A line's number from 1, and its cells."""

# Latin code pages differ in too few bytes to be told apart, so only the Western one competes.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
ENCODINGS += ("cp1251", "cp1253", "cp932", "gb18030", "cp949")
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_ARFF_CELL = re.compile(rf"(?:^|,)\s*({_QUOTED}|[^,]*)")


def open_bytes(path: Path) -> IO[bytes] | gzip.GzipFile:
    return gzip.open(path) if magic(path).startswith(b"\x1f\x8b") else path.open("rb")


def magic(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4)


def detect_encoding(path: Path) -> str:
    """By the first block that is not plain ASCII, as only that can tell."""
    import chardet

    with open_bytes(path) as file:
        first = block = file.read(2**16)
        while block and block.isascii():
            block = file.read(2**16)
    found = chardet.detect(block or first, include_encodings=ENCODINGS, compat_names=False)
    if found["encoding"] is None:
        raise InputError(
            "it is not CSV, Excel, Parquet or ARFF. If it is text, set encoding (--encoding)."
        )
    return found["encoding"]


def text_lines(path: Path, encoding: str) -> Iterator[str]:
    with io.TextIOWrapper(open_bytes(path), encoding, newline="") as file:
        try:
            line = file.readline(limits.LONGEST_LINE).removeprefix("\ufeff")
            while line:
                if len(line) >= limits.LONGEST_LINE - 1:
                    limits.check_limit(len(line) + 2, limits.LONGEST_LINE, "characters in a line")
                yield line
                line = file.readline(limits.LONGEST_LINE)
        except UnicodeError as error:
            raise InputError(
                f"it is not {encoding} text throughout ({error}). Set encoding (--encoding), "
                "or save it as UTF-8."
            ) from None


def detect_dialect(path: Path, encoding: str, separator: str | None) -> dict[str, Any]:
    """The arguments of `csv.reader`."""
    from clevercsv import Detector

    lines = [line.rstrip("\r\n") for line in islice(text_lines(path, encoding), 60)]
    sample = "\n".join(line[:1000] for line in lines if line.strip())
    if not sample:
        raise InputError("it is empty.")
    if separator is None:
        dialect = Detector().detect(sample, delimiters=",;\t| ")
        if dialect is None:
            raise InputError("its separator is unclear. Set separator (--separator).")
        separator = dialect.delimiter or ","
    is_padded = separator == " " or f'{separator} "' in sample
    return {"delimiter": separator, "skipinitialspace": is_padded}


def delimited_rows(lines: Iterator[str], dialect: dict[str, Any]) -> Iterator[Row]:
    if dialect["delimiter"] == " ":
        lines = (line.strip() + "\n" for line in lines)
    reader = csv.reader(lines, strict=True, **dialect)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"line {line:,} has a quote that is not closed where its cell ends, or a cell of more "
            f"than {limits.LONGEST_CELL:,} characters ({error})."
        ) from None


def arff_rows(lines: Iterator[str]) -> tuple[Iterator[Row], list[str]]:
    """The attributes' names and then the data rows; and the attributes that are nominal."""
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

    return rows(), [name for name, kind in attributes if kind.startswith("{")]


def _unquoted(cell: str) -> str:
    return re.sub(r"\\(.)", r"\1", cell[1:-1]) if cell[:1] in ("'", '"') else cell


def sheet_rows(path: Path, settings: FileSettings, expected: Sequence[str]) -> Iterator[Row]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if zipfile.is_zipfile(path):
            _check_workbook_size(path)
        with path.open("rb") as file:  # by content, whatever the extension
            workbook = CalamineWorkbook.from_filelike(file)
        sheet = workbook.get_sheet_by_name(_sheet_name(workbook, settings.sheet, expected))
        return enumerate(sheet.to_python(skip_empty_area=False), 1)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"it is not a workbook that can be opened ({error}).") from None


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


def _sheet_name(workbook: Any, given: str | None, expected: Sequence[str]) -> str:
    """The sheet that was asked for, or the only one with cells, or with the expected columns."""
    names = workbook.sheet_names
    if given is not None:
        known = {str(n): name for n, name in enumerate(names, 1)} | {fold(n): n for n in names}
        if fold(given) not in known:
            raise InputError(f"it has no sheet {given!r}. Its sheets are {listed(names)}.")
        return known[fold(given)]
    if len(names) == 1:
        return names[0]
    wanted, scores = set(map(fold, expected)), {}
    for name in names:
        if head := workbook.get_sheet_by_name(name).to_python(nrows=30):
            scores[name] = max(len(wanted & {fold(spelled(c)) for c in row}) for row in head)
    best = [name for name, score in scores.items() if score == max(scores.values())]
    if len(best) > 1:
        raise InputError(f"it has the sheets {listed(names)}. Choose one with sheet (--sheet).")
    return (best or names)[0]
