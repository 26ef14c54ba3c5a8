"""Tables as LaTeX, in the style of the `booktabs` package, cut to fit a plain `article`.

All lengths are in TeX's points.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from demur.reports.latex_text import UNUSUAL, Bold, escape, width_of, wrapped

__all__ = ["Block", "Bold", "latex_pages"]

_PAGE_WIDTH = 345
_PAGE_HEIGHT = 550
_GAP = 6  # between columns
_LINE = 9.5
_AROUND_A_BLOCK = 30
_CAPTION_LINE = 12
_CAPTION_SCALE = 1.25  # its type is larger than the table's
_AROUND_A_CAPTION = 30
_WIDEST_FIRST_CELL = 130
_WIDEST_CELL = _PAGE_WIDTH - _WIDEST_FIRST_CELL - _GAP
_NARROWEST_HEADING = 25
_MOST_WAITING = 10  # LaTeX stops with an error once 52 floats wait for a page

Lines = list[str]
"""This is a text in the lines that it is printed in."""


@dataclass(frozen=True)
class Block:
    """A titled part of a table. All of it is plain text."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class _Tabular:
    title: Lines
    header: list[Lines]
    rows: list[list[Lines]]
    alignment: str

    @property
    def height(self) -> float:
        lines = len(self.title) + sum(max(map(len, row)) for row in [self.header, *self.rows])
        return _AROUND_A_BLOCK + _LINE * lines

    def source(self) -> list[str]:
        return [
            *(_text(line) + r"\par" for line in self.title),
            rf"\smallskip\begin{{tabular}}{{@{{}}{self.alignment}@{{}}}}",
            r"\toprule",
            self._row(self.header, anchor="b"),
            r"\midrule",
            *(self._row(row, anchor="t") for row in self.rows),
            r"\bottomrule",
            r"\end{tabular}\par\bigskip",
        ]

    def _row(self, row: list[Lines], anchor: str) -> str:
        cells = []
        for lines, side in zip(row, self.alignment, strict=True):
            cell = r"\\".join(map(_text, lines))
            if len(lines) > 1:
                cell = rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{cell}\end{{tabular}}"
            cells.append(cell)
        return " & ".join(cells) + r" \\"


def latex_pages(blocks: Iterable[Block], caption: str, label: str, text_columns: int = 1) -> str:
    """Give as many floats as the blocks take. Columns after the text ones align right.

    The first float has the label `tab:<label>`, and further ones `tab:<label>-2` and so on.
    """
    caption_lines = len(wrapped(caption, _PAGE_WIDTH / _CAPTION_SCALE))
    room = _PAGE_HEIGHT - _AROUND_A_CAPTION - _CAPTION_LINE * caption_lines
    pages: list[list[_Tabular]] = [[]]
    for block in blocks:
        for part in _fitting(block, text_columns, room):
            if pages[-1] and sum(each.height for each in [*pages[-1], part]) > room:
                pages.append([])
            pages[-1].append(part)
    floats = [_float(pages[0], escape(caption), label)]
    for number, page in enumerate(pages[1:], start=2):
        floats.append(_float(page, rf"Table~\ref{{tab:{label}}}, continued.", f"{label}-{number}"))
        if number % _MOST_WAITING == 0:
            floats.append("\\clearpage\n")
    return "\n".join(floats)


def _float(parts: list[_Tabular], caption: str, label: str) -> str:
    lines = [
        rf"\caption{{{caption}}}\label{{tab:{label}}}",
        rf"\medskip\centering\footnotesize\setlength{{\tabcolsep}}{{{_GAP / 2:g}pt}}",
        *(line for part in parts for line in part.source()),
    ]
    if any(r"\unusual" in line for line in lines):
        lines.insert(0, UNUSUAL)
    return "\n".join([r"\begin{table}", *lines, r"\end{table}", ""])


def _fitting(block: Block, text_columns: int, room: float) -> Iterator[_Tabular]:
    """Cut the block into parts that fit a page, each with the first column."""
    columns = [
        _wrapped_column(cells, _WIDEST_CELL if place else _WIDEST_FIRST_CELL)
        for place, cells in enumerate(zip(block.header, *block.rows, strict=True))
    ]
    widths = [max(width_of(line) for cell in column for line in cell) for column in columns]
    title = wrapped(Bold(block.title), _PAGE_WIDTH)
    continued = wrapped(Bold(f"{block.title}, continued"), _PAGE_WIDTH)
    for places in _side_by_side(widths):
        header, *rows = map(list, zip(*(columns[place] for place in places), strict=True))
        alignment = "".join("l" if place < text_columns else "r" for place in places)
        taken: list[list[Lines]] = []
        for row in rows:
            if taken and _Tabular(title, header, [*taken, row], alignment).height > room:
                yield _Tabular(title, header, taken, alignment)
                title = continued
                taken = []
            taken.append(row)
        yield _Tabular(title, header, taken, alignment)
        title = continued


def _wrapped_column(cells: Sequence[str], most: float) -> list[Lines]:
    """A heading takes several lines before it widens its column."""
    heading, *body = cells
    needed = max([_NARROWEST_HEADING, *map(width_of, [*body, *heading.split()])])
    return [wrapped(cell, min(needed, most)) for cell in cells]


def _side_by_side(widths: Sequence[float]) -> list[list[int]]:
    parts = [[0]]
    for place in range(1, len(widths)):
        width = sum(widths[each] + _GAP for each in parts[-1]) + widths[place]
        if parts[-1][1:] and width > _PAGE_WIDTH:
            parts.append([0])
        parts[-1].append(place)
    return parts


def _text(line: str) -> str:
    return rf"\textbf{{{escape(line)}}}" if isinstance(line, Bold) else escape(line)
