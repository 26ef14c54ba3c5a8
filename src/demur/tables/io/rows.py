"""This module tells which lines are rows of the table, and how one of another length is read."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from demur.errors import InputError, counted, listed
from demur.tables.io.layout import FileLayout, Row, is_blank, is_figure
from demur.tables.parsing.spelling import GAPS, fold, matches

COMMENT = re.compile(r"^(#(\D|$)|`|-{3}|\x1a|\(\d+ rows?( affected)?\))")
REMARK = re.compile(rf"{COMMENT.pattern}|^[^;\t|]*[^\W\d][:.]? [^;\t|]*$")
_LABELLED = re.compile(r"^[^\W\d][^:]*:( |$)")  # Source: ...
_LONGEST_FOOTER = 50


def data_rows(
    rows: Iterator[Row],
    layout: FileLayout,
    notices: list[str],
    ends_in_total: Callable[[int], bool],
) -> Iterator[list[Any]]:
    """Give each row's cells, at the header's length. Only what cannot be a case is left out.

    `ends_in_total` tells whether the last row, which has so many cells, holds the others' sums.
    """
    skipped: list[int] = []
    short = first_short = 0
    doubtful: Row | None = None  # a short row that must not be the last, unless it holds totals
    is_shifted = False
    width = len(layout.names)
    for line, cells in _own_rows(rows, layout, skipped):
        if doubtful and is_shifted:
            raise _ragged(*doubtful, layout)
        doubtful = None
        if len(cells) > width:
            may_be_padded = len(cells) == layout.usual or layout.ends_filled
            if not (may_be_padded and is_blank(cells[width:])):
                raise _ragged(line, cells, layout)
        elif len(cells) < layout.used and not (len(cells) == 1 and REMARK.search(cells[0])):
            is_shifted = not _ends_early(cells, layout)
            doubtful = (line, cells) if is_shifted or not short else None
            short += 1
            first_short = first_short or line
        yield cells if len(cells) == width else cells[:width] + [""] * (width - len(cells))
    if doubtful:
        if not ends_in_total(len(doubtful[1])):
            raise _ragged(*doubtful, layout)
        short -= 1
    if short:
        notices.append(
            f"Empty cells are added to {counted(short, 'short row')}, from line {first_short:,}."
        )
    if skipped:
        notices.append(skipped_notice(skipped))


def skipped_notice(lines: list[int]) -> str:
    return f"Remarks or repeated headers are left out: line {listed(sorted(lines))}."


def _own_rows(rows: Iterator[Row], layout: FileLayout, skipped: list[int]) -> Iterator[Row]:
    """Leave out a repeated header and its title, and remarks that end the file.

    A row that reads like a remark is held back until the next one shows what it is.
    """
    held: list[Row] = []
    gap = 0
    is_apart = False
    width = len(layout.names)
    header = layout.header
    for row in rows:
        line, cells = row
        if line < layout.first_line:
            continue
        if is_blank(cells):
            gap = gap if is_apart else line
            is_apart = True
        elif cells == header:
            titles = [number for number, own in held if REMARK.search(str(own[0]))]
            yield from (row for row in held if row[0] not in titles)
            skipped += [*titles, line]
            held = []
            is_apart = False
        elif len(cells) == 1 < width and _is_comment(cells[0], layout):
            skipped.append(line)
        elif (is_apart or len(cells) < width) and _is_remark(cells, layout):
            if not is_apart or len(held) == _LONGEST_FOOTER:
                yield from held
                held = []
            held.append(row)
        else:
            if held:
                yield from held
                held = []
            is_apart = False
            yield row
    footer = _footer([row for row in held if row[0] > gap], layout) if is_apart else []
    yield from held[: len(held) - len(footer)]
    skipped += [line for line, _ in footer]


def _is_comment(text: str, layout: FileLayout) -> bool:
    """Tell whether a line without separators is unlike all that the first column holds."""
    if layout.has_short_rows and not COMMENT.search(text):
        return False
    return _stands_out(text, layout)


def _stands_out(text: str, layout: FileLayout) -> bool:
    kind = next((kind for kind in (COMMENT, _LABELLED, REMARK) if kind.search(text)), None)
    return bool(kind and not any(map(kind.search, layout.values[0])))


def _is_remark(cells: list[Any], layout: FileLayout) -> bool:
    """A remark is one text, a label with its value, or words on a line of the wrong length."""
    if layout.used == 1 or not isinstance(cells[0], str):
        return False
    if is_blank(cells[2 if cells[0].endswith(":") and layout.used > 2 else 1 :]):
        return True
    if layout.used <= len(cells) <= len(layout.names) or is_figure(cells[0]):
        return False
    is_sentence = all(cell.startswith(" ") for cell in cells[1:])
    return is_sentence or (len(cells) == 2 and not _ends_early(cells, layout))


def _footer(held: list[Row], layout: FileLayout) -> list[Row]:
    """Give the rows after a gap, if they are prose and not values of the first column."""
    gaps = [n for n, (line, _) in enumerate(held) if n and line > held[n - 1][0] + 1]
    for start in (0, *gaps) if held else ():
        texts = [cells[0] for _, cells in held[start:]]
        if any(fold(text) in layout.values[0] for text in texts):
            continue
        if 0 in layout.figures:
            if any(map(is_figure, texts)):
                continue
            return held[start:]
        is_prose = len(texts) > 1 and any(map(REMARK.search, texts))
        is_word = len(held[-1][1]) == 1 and texts[-1].isalpha() and not layout.has_short_rows
        if is_prose or is_word or any(_stands_out(text, layout) for text in texts):
            return held[start:]
    return []


def _ends_early(cells: list[str], layout: FileLayout) -> bool:
    """Tell whether a short row lacks only empty cells at its end, and no separator further left."""
    keys = [cell.strip().lower() for cell in cells]
    if any(not is_figure(keys[p]) and keys[p] not in GAPS for p in layout.figures if p < len(keys)):
        return False
    key = fold(cells[-1])
    own = len(cells) - 1

    def fits(position: int) -> bool:
        return is_figure(key) if position in layout.figures else key in layout.values[position]

    if fits(layout.used - 1):
        return layout.has_short_rows and fits(own)
    return layout.has_short_rows or own > 0 or fits(own)


def _ragged(line: int, cells: list[str], layout: FileLayout) -> InputError:
    return InputError(
        f"line {line:,} has {counted(len(cells), 'cell')} where the table has "
        f"{len(layout.names):,}: "
        f"{listed(cells, 4)}. Mend the line, or set separator (--separator) or header (--header)."
    )


def data_block(block: pa.Table, layout: FileLayout) -> pa.Table | None:
    """Give what `data_rows` makes of rows of the right length; None if it might leave one out."""
    table = block.rename_columns(layout.names)
    last = layout.used - 1
    if layout.header and pc.any(pc.equal(table[last], layout.header[last])).as_py():
        return None
    blank = np.arange(len(table))
    for column in table.columns:
        blank = blank[~matches(column.take(blank).combine_chunks(), r"[^\s\pZ\pC]")]
        if not len(blank):
            return table
    return None
