"""CSV and its kin: from bytes to lines to cells."""

import codecs
import csv
import gzip
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO

import chardetng_py
import pyarrow as pa
import pyarrow.csv

from demur.errors import InputError
from demur.settings.table import FileSettings
from demur.tables import limits
from demur.tables.io.layout import Row
from demur.tables.parsing.spelling import fold, matches

# What the web's names for these stand for is wider than Python's codecs of those names.
_WINDOWS_CODECS = {"Shift_JIS": "cp932", "EUC-KR": "cp949", "Big5": "cp950"}
MARKS = ",;\t|"


def open_bytes(path: Path) -> IO[bytes] | gzip.GzipFile:
    return gzip.open(path) if magic(path).startswith(b"\x1f\x8b") else path.open("rb")


def magic(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4)


def detect_encoding(path: Path) -> str:
    """By the first cells that are not plain ASCII, as only those can tell."""
    with open_bytes(path) as file:
        first = block = file.read(2**16)
        while block and block.isascii():
            block = file.read(2**16)
        block += file.readline(limits.LONGEST_LINE)
    if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if b"\0" in first[:16]:
        raise InputError(
            "it is not CSV, Excel, Parquet or ARFF. If it is text, set encoding (--encoding)."
        )
    cells = (cell for cell in re.split(rb'[,;\t\r\n"]', block) if not cell.isascii())
    # A repeated sign, as in the price class €€, would pass for a Cyrillic word.
    sample = b" ".join(dict.fromkeys(c[:1] if len(set(c)) == 1 else c for c in cells))
    # Latin code pages differ in too few bytes to be told apart. This hint favours the Western one.
    found = chardetng_py.detect(sample, allow_utf8=True, tld=b"uk")
    return _WINDOWS_CODECS.get(found) or codecs.lookup(found).name


def text_lines(path: Path, encoding: str) -> Iterator[str]:
    with io.TextIOWrapper(open_bytes(path), encoding, newline="") as file:
        try:
            line = file.readline(limits.LONGEST_LINE + 2).removeprefix("\ufeff")
            while line:
                limits.check_limit(len(line), limits.LONGEST_LINE, "characters in a line")
                yield line
                line = file.readline(limits.LONGEST_LINE + 1)
        except UnicodeError as error:
            raise InputError(
                f"it is not {encoding} text throughout ({error}). Set encoding (--encoding), "
                "or save it as UTF-8."
            ) from None


@dataclass(frozen=True)
class Dialect:
    separator: str
    is_padded: bool
    """Spaces after a separator belong to it."""

    @classmethod
    def detect(
        cls, lines: Iterator[str], settings: FileSettings, expected: Sequence[str]
    ) -> "Dialect":
        from clevercsv import Detector

        filled = (line for line in islice(lines, (settings.header or 1) - 1, None) if line.strip())
        head = [line[:1000].rstrip("\r\n") for line in islice(filled, 50)] or [","]
        sample = _sample(head)
        separator = settings.separator
        if separator is None and fold(head[0].strip('"')) in map(fold, expected):
            separator = ","  # a single column, whatever its cells hold
        if separator is None:
            found = Detector().detect(sample, delimiters=MARKS + " ")
            if found is None:
                raise InputError("its separator is unclear. Set separator (--separator).")
            separator = found.delimiter or ","
        is_padded = re.search(rf'{re.escape(separator)} +"[^",;\n]', sample)
        return cls(separator, separator == " " or bool(is_padded))

    def rows(self, lines: Iterator[str], first_line: int = 1) -> Iterator[Row]:
        if self.separator == " ":
            lines = (line.strip() + "\n" for line in lines)
        reader = csv.reader(
            lines, delimiter=self.separator, skipinitialspace=self.is_padded, strict=True
        )
        line = first_line
        try:
            for cells in reader:
                yield line, cells
                line = first_line + reader.line_num
        except csv.Error as error:
            raise InputError(
                f"line {line:,} has a quote that is not closed where its cell ends, or a cell of "
                f"more than {limits.LONGEST_CELL:,} characters ({error})."
            ) from None

    def regular_block(self, lines: list[str], width: int) -> pa.Table | None:
        """The cells that `rows` would give, but much sooner; None unless the lines are flawless."""
        if self.is_padded or self.separator not in MARKS:
            return None
        text, ends = "".join(lines), rf"{self.separator}\r\n"
        well_quoted = rf'^(("([^"]|"")*"|[^"{ends}]*)[{ends}])*$'
        if '"' in text and not matches(pa.array([text]), well_quoted)[0]:
            return None
        names = [str(position) for position in range(width)]
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(text.encode()),
                pyarrow.csv.ReadOptions(use_threads=False, block_size=2**30, column_names=names),
                pyarrow.csv.ParseOptions(delimiter=self.separator, newlines_in_values=True),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
            )
        except pa.ArrowInvalid:
            return None
        return table if max(map(len, lines)) <= limits.LONGEST_CELL else None


def _sample(head: list[str]) -> str:
    """The first lines, less what misleads the detector: titles, apostrophes and backslashes."""
    marked = [any(mark in line for mark in MARKS) for line in head]
    titles = marked.index(True) if 2 * sum(marked) >= len(head) else 0
    return re.sub(r"[\0'~\\]", "", "\n".join(head[titles:]))
