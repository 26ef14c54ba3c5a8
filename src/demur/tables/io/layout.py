"""Where the table is among a file's rows: its header, its columns, and what is not data."""

import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from demur.errors import InputError, listed
from demur.tables.limits import MOST_COLUMNS, check_limit
from demur.tables.parsing.spelling import GAPS, fold, matches, spelled, tidy

_FIGURE = re.compile(r"[-+−(]?[$€£]?[.,]?\d[-+\d.,:/ etz]*[%)€]?")  # a number or a date
_RULE = re.compile(r"[-+:]*")
_REMARK = re.compile(r"^(#|`|-{3}|\x1a|\(\d+ rows?\))|^[^,;\t|]*[^\W\d] [^,;\t|]*$")
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|totaal):?")
_UNIT = re.compile(
    r"[(\[].*[)\]]|(in )?([%$€£]|°[cf]|[kcmμ]?[glmsw][23]?|k?wh|h|min|ft|in|lbs?|eur|usd|gbp|pcs"
    r"|(unit|year|yr|month|day|hour|minute|second)s?|[a-zμ]+/[a-z]+[23]?)"
)
Row = tuple[int, list[Any]]
"""A line's number from 1, and its cells."""
Keys = list[str]
"""A row's cells, folded."""


@dataclass(frozen=True)
class Layout:
    names: list[str]
    kept: list[int]
    """Each named column's position in a row."""
    header: list[Any]
    first_line: int
    """Of the data rows."""
    length: int
    """How many cells the header has."""
    usual: int
    """How many cells most data rows have."""
    ends_filled: bool
    """The last column seems never empty, so empty cells after it are not a row shifted right."""


def find_layout(
    rows: Iterator[Row], header: int | None, expected: Sequence[str], notices: list[str]
) -> Layout:
    """By the first rows. Whatever is left out or assumed is added to `notices`."""
    head = _head(row for row in rows if row[0] >= (header or 0) and not _is_blank(row[1]))
    if not head:
        raise InputError(f"it has nothing on or after line {header}." if header else "it is empty.")
    keys = [[fold(spelled(cell)) for cell in cells] for _, cells in head]
    start, has_header = (0, header > 0) if header is not None else _find_header(keys, expected)
    if start:
        notices.append(f"The table starts on line {head[start][0]}; what is above it is left out.")
    if not has_header and header is None:
        notices.append("The file has no header, so its columns are named by number from 1.")
    first = start + has_header
    if has_header and header is None and _is_second_header(keys[first:]):
        notices.append(f"Line {head[first][0]} is left out as a second header row.")
        first += 1
    first_line = head[first][0] if first < len(head) else sys.maxsize
    return _layout(
        head[start][1] if has_header else [], keys[first:], first_line, expected, notices
    )


def _head(rows: Iterator[Row]) -> list[Row]:
    head, size = [], 0
    for row in islice(rows, 200):
        check_limit(len(row[1]), MOST_COLUMNS, "columns")
        head.append(row)
        size += len(row[1])
        if size > 10_000 and len(head) > 25:
            break
    return head


def _is_blank(cells: list[Any]) -> bool:
    for cell in cells:  # noqa: SIM110 (a loop is several times quicker here, on every row)
        if not isinstance(cell, str) or cell.strip():
            return False
    return True


def _filled(row: Keys) -> set[int]:
    return {position for position, key in enumerate(row) if key}


def _is_figure(key: str) -> bool:
    return bool(_FIGURE.fullmatch(key))


def _dense_columns(rows: list[Keys]) -> set[int]:
    uses = Counter(position for row in rows for position in _filled(row))
    return {position for position, count in uses.items() if 2 * count > len(rows)}


def _find_header(rows: list[Keys], expected: Sequence[str]) -> tuple[int, bool]:
    """The table's first row, and whether it holds names."""
    wanted = {key for key in map(fold, expected) if not key.isdecimal()}
    dense = _dense_columns([row for row in rows if len(_filled(row)) > 1][-100:]) - {0}
    wide = [i for i, row in enumerate(rows[:50]) if len(_filled(row) & dense) >= 0.75 * len(dense)]
    start = wide[0] if wide else 0
    named = max(wide, key=lambda i: (len(wanted & set(rows[i])), len(rows[i])), default=0)
    # Further down, the expected name could also be a value, such as a class.
    if wanted & set(rows[named]) and (
        named == start or _header_votes(rows[named], rows[named + 1 :]) >= 0
    ):
        return named, True
    votes = _header_votes(rows[start], rows[start + 1 :])
    if votes > 0 or (votes == 0 and (wanted or not expected)):
        return start, True
    # Without a header, a sparse first row is data too.
    return next((i for i in range(start) if len(_filled(rows[i])) > 1), start), False


def _columns(rows: list[Keys]) -> list[Keys]:
    """Each column's values, without its gaps."""
    return [
        [key for key in column if key not in GAPS] for column in zip_longest(*rows, fillvalue="")
    ]


def _holds_figures(column: Keys) -> bool:
    return sum(map(_is_figure, column)) > 0.8 * len(column)


def _header_votes(row: Keys, below: list[Keys]) -> int:
    """How many more of the row's cells stand out from their column than blend into it."""
    counted = [int(key) for key in row if key.isdecimal()]
    is_numbered = len(counted) > 2 and all(b == a + 1 for a, b in pairwise(counted))  # 2019, 2020…
    if not any(map(_is_figure, row)):
        below = [other for other in below if other != row]  # a header may be repeated
    votes = int(is_numbered and len(counted) == len(row) > 4 and bool(below))
    for key, column in zip(row, _columns([[""] * len(row), *below]), strict=False):
        if not key or (is_numbered and key.isdecimal()):
            continue
        if key in column or key in GAPS or _is_figure(key):
            votes -= 1
        elif column and (_holds_figures(column) or 2 * len(set(column)) <= len(column)):
            votes += 1
    return votes


def _is_second_header(rows: list[Keys]) -> bool:
    """A rule of dashes, units over numbers, or one word over many columns, as surveys have."""
    if len(rows) < 2:
        return False
    if all(_RULE.fullmatch(key) for key in rows[0]) and "---" in "".join(rows[0]):
        return True
    cells = [pair for pair in zip(rows[0], _columns(rows[1:]), strict=False) if pair[0] not in GAPS]
    if not cells or any(_is_figure(key) or key in column for key, column in cells):
        return False
    units = sum(bool(_UNIT.fullmatch(key)) for key, column in cells if _holds_figures(column))
    word, uses = Counter(key for key, _ in cells).most_common(1)[0]
    is_survey = uses >= 3 and (word == "response" or (len(rows) > 20 and not rows[0][0]))
    return is_survey or 2 * units >= len(cells) or units >= 3


def _layout(
    header: list[Any],
    body: list[Keys],
    first_line: int,
    expected: Sequence[str],
    notices: list[str],
) -> Layout:
    usual = Counter(map(len, body)).most_common(1)[0][0] if body else len(header)
    if header:
        given = [tidy(spelled(cell)) for cell in header]
        kept = _table_columns(given, body, expected, notices)
        names = unique_names([given[position] or str(position + 1) for position in kept])
    else:
        kept = list(range(usual))
        # A file of new cases may lack the target's column, which the numbering counted.
        is_known = len(expected) == usual > 1 and all(name.isdecimal() for name in expected)
        names = sorted(expected, key=int) if is_known else [str(n + 1) for n in kept]
    ends_filled = len(body) > 20 and all(row[kept[-1]] for row in body if len(row) > kept[-1])
    return Layout(names, kept, header, first_line, len(header) or usual, usual, ends_filled)


def _table_columns(
    names: list[str], body: list[Keys], expected: Sequence[str], notices: list[str]
) -> list[int]:
    """All but empty columns without a name, and notes that stand apart on the right."""
    used = _filled(names).union(*map(_filled, body)) & set(range(len(names)))
    wanted = set(map(fold, expected))
    needed = _dense_columns(body) | {p for p in used if fold(names[p]) in wanted}
    end = max(needed, default=len(names))
    while end in used:
        end += 1
    if notes := [names[p] or p + 1 for p in sorted(used) if p > end]:
        notices.append(f"Notes beside the table are left out: column(s) {listed(notes)}.")
    return [position for position in sorted(used) if position < end] or [0]


def unique_names(names: list[str]) -> list[str]:
    """The second 'price' is 'price (2)'."""
    unique: dict[str, None] = {}
    uses: Counter[str] = Counter()
    for name in names:
        candidate = name
        while candidate in unique:
            uses[name] += 1
            candidate = f"{name} ({uses[name] + 1})"
        unique[candidate] = None
    return list(unique)


def data_rows(rows: Iterator[Row], layout: Layout, notices: list[str]) -> Iterator[list[Any]]:
    """The cells of the table's own rows and columns."""
    width, header = len(layout.kept), layout.header
    is_whole = layout.kept[-1] == width - 1
    skipped: list[int] = []
    last_line, last = 0, None
    for line, cells in rows:
        if line < layout.first_line or _is_blank(cells):
            continue
        if cells == header or (len(cells) != layout.length and _is_aside(line, cells, layout)):
            skipped.append(line)
            continue
        if not is_whole or len(cells) != width:
            cells = [cells[position] for position in layout.kept]
            if _is_blank(cells):
                continue
        if last is not None:
            yield last
        last_line, last = line, cells
    if last is not None and _is_total(last):
        skipped.append(last_line)
    elif last is not None:
        yield last
    if skipped:
        notices.append(f"Titles, repeated headers or totals are left out: line {listed(skipped)}.")


def data_block(block: pa.Table, layout: Layout) -> pa.Table | None:
    """What `data_rows` makes of rows of the right length; None if it might leave one out."""
    table = block.select(layout.kept).rename_columns(layout.names)
    if layout.header and pc.any(pc.equal(table[-1], layout.header[layout.kept[-1]])).as_py():
        return None
    blank = np.arange(len(table))
    for column in table.columns:
        blank = blank[~matches(column.take(blank).combine_chunks(), r"[^\s\pZ\pC]")]
        if not len(blank):
            return table
    return None


def _is_aside(line: int, cells: list[str], layout: Layout) -> bool:
    """Whether a row of another length is a title or remark. A damaged data row is refused."""
    end = layout.kept[-1] + 1
    may_be_padded = len(cells) == layout.usual or layout.ends_filled
    if may_be_padded and len(cells) >= end and _is_blank(cells[end:]):
        return False
    if len(cells) == 1 and _REMARK.search(cells[0]):
        return True
    raise InputError(
        f"line {line:,} has {len(cells):,} cell(s) where the table has {layout.length:,}: "
        f"{listed(cells, 4)}. Mend the line, or set separator (--separator) or header (--header)."
    )


def _is_total(cells: list[Any]) -> bool:
    label, *rest = [key for cell in cells if (key := fold(spelled(cell)))] or [""]
    return bool(_TOTAL.fullmatch(label) and rest) and all(map(_is_figure, rest))
