"""The lines of CSV and its kin are split into cells."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice, tee

import pyarrow as pa
import pyarrow.csv

from demur.errors import InputError
from demur.settings.table import FileSettings
from demur.tables import limits
from demur.tables.io.layout import Row
from demur.tables.parsing.spelling import fold, matches

MARKS = ",;\t|"
_MARK = re.compile(r"[;\t|]|(?<!\d),|,(?!\d)")  # one that cannot be part of a number


@dataclass(frozen=True)
class Dialect:
    separator: str
    is_padded: bool
    """Spaces after a separator belong to it."""

    @classmethod
    def detect(
        cls, lines: Iterator[str], settings: FileSettings, expected: Sequence[str]
    ) -> "Dialect":
        filled = (line for line in islice(lines, (settings.header or 1) - 1, None) if line.strip())
        head = [line.rstrip("\r\n") for line in islice(filled, 50)] or [","]
        separator = settings.separator
        if separator is None and fold(head[0].strip('"')) in map(fold, expected):
            separator = ","  # a single column, whatever its cells hold
        head = _without_titles(head)
        separator = separator or _separator(head)
        sample = "\n".join(head)
        is_padded = re.search(rf'{re.escape(separator)} +"[^",;\n]', sample)
        return cls(separator, separator == " " or bool(is_padded))

    def rows(self, lines: Iterator[str], first_line: int = 1) -> Iterator[Row]:
        if self.separator == " ":
            lines = (line.strip() + "\n" for line in lines)
        line = first_line
        well_quoted = self._well_quoted()
        # A strict reader checks quotes soonest, but stops at padding. The pattern checks the rest.
        for strict in (True, False):
            lines, copies = tee(lines)
            reader = csv.reader(
                lines, delimiter=self.separator, skipinitialspace=self.is_padded, strict=strict
            )
            start = line
            with suppress(csv.Error):
                for record in copies:
                    cells = next(reader)
                    if (following := start + reader.line_num) > line + 1:
                        record += "".join(islice(copies, following - line - 1))
                    if not strict and '"' in record and not well_quoted.fullmatch(record):
                        raise csv.Error
                    yield line, cells
                    line = following
                return
            lines = chain([record], copies)
        raise InputError(
            f"line {line:,} has a quote that is not closed where its cell ends, or a cell of more "
            f"than {limits.LONGEST_CELL:,} characters."
        )

    def _well_quoted(self) -> re.Pattern[str]:
        """Match what `csv` takes when it is strict, and also padding after a closing quote."""
        mark = re.escape(self.separator)
        opening = ' *"' if self.is_padded else '"'
        cell = rf'(?:{opening}(?:[^"]++|"")*+"[^\S{mark}]*+|(?!{opening})[^{mark}]*+)'
        return re.compile(rf"{cell}(?:{mark}{cell})*+")

    def regular_block(self, lines: list[str], width: int) -> pa.Table | None:
        """Give the cells that `rows` would give, but much sooner; None unless the lines are
        flawless.
        """
        if self.is_padded or self.separator not in MARKS:
            return None
        text = "".join(lines)
        ends = rf"{self.separator}\r\n"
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


def _without_titles(head: list[str]) -> list[str]:
    marked = [any(mark in line for mark in MARKS) for line in head]
    is_spaced = _splits_evenly(head, " ") and not _MARK.search(head[0])
    return head[marked.index(True) :] if 2 * sum(marked) >= len(head) and not is_spaced else head


def _separator(head: list[str]) -> str:
    """Take the mark that gives all rows the same length, or else the detector's choice.

    Prose is full of spaces, so a space never outranks a mark in the first line.
    """
    is_marked = _MARK.search(re.sub(r'"[^"]*"', "", head[0]))
    is_spaced = not is_marked and _splits_evenly(head[len(head) // 2 :][:9], " ")
    allowed = MARKS + " " if is_spaced else MARKS
    even = [mark for mark in allowed if _splits_evenly(head, mark)]
    if len(even) == 1:
        return even[0]
    from clevercsv import Detector

    # Apostrophes and backslashes mislead the detector, and long cells make it slow.
    lines = (re.sub(r'"[^"]*"|[^",;\t|]+', _shortened, line)[:1000] for line in head)
    sample = re.sub(r"[\0'~\\]", "", "\n".join(lines))
    found = Detector().detect(sample, delimiters=even or allowed)
    if found is None:
        raise InputError("its separator is unclear. Set separator (--separator).")
    return found.delimiter or ","


def _shortened(cell: re.Match[str]) -> str:
    is_prose = len(cell[0]) > 100 and sum(map(str.isalpha, cell[0])) > len(cell[0]) / 2
    return cell[0][0] + "text" + cell[0][-1] if is_prose else cell[0]


def _splits_evenly(head: list[str], separator: str) -> bool:
    lines = (line.strip(" ") for line in head)
    try:
        lengths = list(map(len, csv.reader(lines, delimiter=separator, skipinitialspace=True)))
    except csv.Error:
        return False
    whole = lengths[:-1] if len(lengths) < len(head) > 49 else lengths  # the last may be cut
    return len(set(whole)) == 1 and whole[0] > 1
