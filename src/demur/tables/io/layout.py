"""The layout tells where the table is among a file's rows: its header and its columns."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, zip_longest
from typing import Any

from demur.errors import InputError
from demur.tables.limits import MOST_COLUMNS, check_limit
from demur.tables.parsing.spelling import GAPS, fold, is_currency, spelled, tidy

_FIGURE = re.compile(r"[-+−(]?(\W??)[.,]?\d[-+\d.,٫٬:/ etz]*[%٪)]?(\W?)")  # a number or a date
_RULE = re.compile(r"[-+:]*")
_ANSWERS = ("response", "open-ended response")  # under a survey's question
_UNIT = re.compile(
    r"[(\[].*[)\]]|%|°[cf]|[kcmμ]?[glmsw][23]?|k?wh|h|min|ft|in|lbs?|eur|usd|gbp|pcs"
    r"|(unit|year|yr|month|day|hour|minute|second)s?|[a-zμ]+/[a-z]+[23]?"
)
Row = tuple[int, list[Any]]
"""This is a line's number from 1, and its cells."""
Keys = list[str]
"""This is a row's cells, folded."""


@dataclass(frozen=True)
class FileLayout:
    names: list[str]
    """Each cell of the header has one."""
    unnamed: list[str]
    """These names are only a number, for want of another."""
    header: list[Any]
    first_line: int
    """The data rows start on this line."""
    used: int
    """This tells how many cells it takes to reach the last column that has a name or a value."""
    usual: int
    """This tells how many cells most data rows have."""
    ends_filled: bool
    """The last column seems never empty, so empty cells after it are not a row shifted right."""
    has_short_rows: bool
    """The file's writer leaves out the empty cells at a row's end."""
    figures: set[int]
    """These are the columns of numbers or dates."""
    values: list[set[str]]
    """These are each column's folded values in the first whole rows."""


def find_layout(
    rows: Iterator[Row], header: int | None, expected: Sequence[str], notices: list[str]
) -> FileLayout:
    """Judge by the first rows. Whatever is left out or assumed is added to `notices`."""
    head = _head(row for row in rows if row[0] >= (header or 0) and not is_blank(row[1]))
    if not head:
        raise InputError(f"it has nothing on or after line {header}." if header else "it is empty.")
    keys = [[fold(spelled(cell)) for cell in cells] for _, cells in head]
    start, has_header = (0, header > 0) if header is not None else _find_header(keys, expected)
    grid = _find_grid(keys, start, expected) if header is None else None
    if grid is not None:
        start = grid
        has_header = True
    if start:
        notices.append(f"The table starts on line {head[start][0]}; what is above it is left out.")
    if not has_header and header is None:
        notices.append("The file has no header, so its columns are named by number from 1.")
    first = start + has_header
    cells = head[start][1] if has_header else []
    names = [tidy(spelled(cell)) for cell in cells]
    if grid is not None:
        names = _grid_names(names, [tidy(spelled(cell)) for cell in head[first][1]])
        notices.append(f"Line {head[first][0]} is read as a second header row.")
        first += 1
    elif has_header and header is None:
        for _ in range(_further_headers(keys[start], keys[first:])):
            notices.append(f"Line {head[first][0]} is left out as a further header row.")
            first += 1
    first_line = head[first][0] if first < len(head) else sys.maxsize
    return _layout(cells, names, keys[first:], first_line, expected)


def _head(rows: Iterator[Row]) -> list[Row]:
    head = []
    size = 0
    for row in islice(rows, 200):
        check_limit(len(row[1]), MOST_COLUMNS, "columns")
        head.append(row)
        size += len(row[1])
        if size > 10_000 and len(head) > 25:
            break
    return head


def is_blank(cells: list[Any]) -> bool:
    for cell in cells:  # noqa: SIM110 (a loop is several times quicker here, on every row)
        if not isinstance(cell, str) or cell.strip():
            return False
    return True


def _filled(row: Keys) -> set[int]:
    return {position for position, key in enumerate(row) if key}


def is_figure(key: str) -> bool:
    found = _FIGURE.fullmatch(key)
    return found is not None and all(is_currency(sign) for sign in found.groups() if sign)


def _dense_columns(rows: list[Keys]) -> set[int]:
    uses = Counter(position for row in rows for position in _filled(row))
    return {position for position, count in uses.items() if 2 * count > len(rows)}


def _find_header(rows: list[Keys], expected: Sequence[str]) -> tuple[int, bool]:
    """Give the table's first row, and whether it holds names."""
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
    below = rows[start + 1 :]
    votes = _header_votes(rows[start], below[_further_headers(rows[start], below) :])
    if votes > 0 or (votes == 0 and (wanted or not expected)):
        return start, True
    # Without a header, a sparse first row is data too.
    return next((i for i in range(start) if len(_filled(rows[i])) > 1), start), False


def _columns(rows: list[Keys]) -> list[Keys]:
    """Give each column's values, without its gaps."""
    return [
        [key for key in column if key not in GAPS] for column in zip_longest(*rows, fillvalue="")
    ]


def _holds_figures(column: Keys) -> bool:
    return sum(map(is_figure, column)) > 0.8 * len(column)


def _header_votes(row: Keys, below: list[Keys]) -> int:
    """Tell how many more of the row's cells stand out from their column than blend into it."""
    counted = [int(key) for key in row if key.isdecimal()]
    is_numbered = len(counted) > 2 and all(b == a + 1 for a, b in pairwise(counted))  # 2019, 2020…
    if not any(map(is_figure, row)):
        below = [other for other in below if other != row]  # a header may be repeated
    votes = int(is_numbered and len(counted) == len(row) > 4 and bool(below))
    for key, column in zip(row, _columns([[""] * len(row), *below]), strict=False):
        if not key or (is_numbered and key.isdecimal()):
            continue
        if key in column or key in GAPS or is_figure(key):
            votes -= 1
        elif column and (_holds_figures(column) or 2 * len(set(column)) <= len(column)):
            votes += 1
    return votes


def _find_grid(rows: list[Keys], start: int, expected: Sequence[str]) -> int | None:
    """Give a survey's row of questions, each spanning the choices that the next row names."""
    wanted = set(map(fold, expected))
    for at in range(max(0, start - 2), min(start + 1, len(rows) - 2)):
        questions, choices = rows[at : at + 2]
        asked = _filled(questions)
        columns = _columns(rows[at + 2 :])
        if len(asked) < 2 or len(choices) > len(questions) or any(map(is_figure, questions)):
            continue
        spanned = {p for p in _filled(choices) - asked if p > min(asked)}
        is_used = any(columns[p] for p in spanned if p < len(columns))
        heads = {p - 1 for p in spanned} & asked
        others = [choices[p] for p in _filled(choices) - spanned - heads]
        is_survey = all(key in _ANSWERS for key in others)
        is_survey &= bool(others or (not choices[0] and heads <= _filled(choices)))
        names = set(map(fold, _grid_names(questions, choices)))
        if is_used and is_survey and len(wanted & names) >= len(wanted & set(choices)):
            return at
    return None


def _grid_names(questions: list[str], choices: list[str]) -> list[str]:
    names = []
    question = ""
    for own, choice in zip_longest(questions, choices, fillvalue=""):
        question = own or (choice and question)
        is_plain = not choice or fold(choice) in _ANSWERS
        names.append(question if is_plain else f"{question}: {choice}".removeprefix(": "))
    return names


def _further_headers(header: Keys, rows: list[Keys]) -> int:
    """Tell how many rows under the header describe the columns. Qualtrics writes one or two."""
    for count, row in enumerate(rows[:2], 1):
        if row[0].startswith('{"importid"'):
            return count
    return int(len(rows) > 1 and _is_second_header(header, rows))


def _is_second_header(header: Keys, rows: list[Keys]) -> bool:
    """Look for a rule of dashes, units over numbers, the names in full, or a survey's `Response`
    row.
    """
    if all(_RULE.fullmatch(key) for key in rows[0]) and "---" in "".join(rows[0]):
        return True
    cells = [pair for pair in zip(rows[0], _columns(rows[1:]), strict=False) if pair[0] not in GAPS]
    if not cells or any(is_figure(key) or key in column for key, column in cells):
        return False
    over_figures = (key.removeprefix("in ") for key, column in cells if _holds_figures(column))
    units = sum(is_currency(key) or bool(_UNIT.fullmatch(key)) for key in over_figures)
    pairs = zip(header, rows[0], strict=False)
    names = sum(bool(key) and name.replace(" ", "") == key.replace(" ", "") for name, key in pairs)
    answers = sum(key in _ANSWERS for key, _ in cells)
    return names >= 2 or answers >= (3 if rows[0][0] else 1) or units >= min(3, len(cells) / 2)


def _layout(
    header: list[Any],
    written: list[str],
    body: list[Keys],
    first_line: int,
    expected: Sequence[str],
) -> FileLayout:
    usual = Counter(map(len, body)).most_common(1)[0][0] if body else len(header)
    if not header:
        # A file of new cases may lack the target's column, which the numbering counted.
        is_known = len(expected) == usual > 1 and all(name.isdecimal() for name in expected)
        written = sorted(expected, key=int) if is_known else [str(n + 1) for n in range(usual)]
    names = _filled_names(written)
    width = len(written)
    unnamed = [name for name, own in zip(names, written, strict=True) if not own]
    used = 1 + max(_filled(written).union(*map(_filled, body)) & set(range(width)), default=0)
    whole = [row for row in body if len(row) >= used]
    short = [row for row in body if len(row) < used and (row[1:] or (whole and " " not in row[0]))]
    columns = _columns([[""] * width, *(row for row in body if len(row) > 1)])[:width]
    return FileLayout(
        *(names, unnamed, header, first_line, used, usual),
        ends_filled=len(body) > 20 and all(row[used - 1] for row in whole),
        has_short_rows=len(short) >= max(2, len(body) / 20),
        figures={position for position, column in enumerate(columns) if _holds_figures(column)},
        values=[
            set(column) for column in _columns([[""] * width, *(r for r in whole if any(r[1:]))])
        ],
    )


def column_names(header: Iterable[str]) -> list[str]:
    return _filled_names(list(map(tidy, header)))


def _filled_names(written: list[str]) -> list[str]:
    """A column without a name gets its number from 1, and never takes another's name."""
    order = sorted(range(len(written)), key=lambda position: not written[position])
    names = unique_names([written[position] or str(position + 1) for position in order])
    return [name for _, name in sorted(zip(order, names, strict=True))]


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
