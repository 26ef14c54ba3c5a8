"""Tables as LaTeX, in the style of the `booktabs` package."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from unicodedata import normalize

_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\UseTextSymbol{T1}{\textquotedbl}",
        "`": r"\textasciigrave{}",
        "[": "{[}",
        "*": "{*}",
        "±": r"$\pm$",
        "×": r"$\times$",
        "†": r"$\dagger$",
        "−": "$-$",
        "—": "---",
    }
)
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=')(?=')|(?<=,)(?=,)")
# What pdfLaTeX's default fonts have: ASCII, these, and any Latin letter with one of these accents.
_USUAL = re.compile(
    r"[ -~ßæÆœŒøØłŁ…\u2013\u2018\u2019“”€£°]"
    r"|[A-Za-z][\u0300-\u0304\u0306-\u0308\u030a-\u030c\u0327]"
)
# pdfLaTeX stops at a character that it lacks, so there its code point stands in for it.
_UNUSUAL = (
    r"\providecommand{\unusual}[2]{\ifdefined\Umathcode#1\else\ifcsname u8:\detokenize{#1}"
    r"\endcsname{\fontencoding{T1}\selectfont#1}\else[U+#2]\fi\fi}"
)

_CHARACTERS_ACROSS = 92
_LINES_ON_A_PAGE = 44
_LINES_AROUND_A_BLOCK = 4


class Bold(str):
    """A cell that stands out."""


@dataclass(frozen=True)
class Block:
    """A titled part of a table. All of it is plain text."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def escape(text: str) -> str:
    r"""Text that LaTeX prints as it stands.

    >>> print(escape("50% of $x_1"))
    50\% of \$x\_1
    """
    return "{}".join(
        "".join(map(_escaped, part)) for part in _LIGATURE.split(normalize("NFC", text))
    )


def _escaped(character: str) -> str:
    if not character.isprintable():
        return " "
    if ord(character) in _ESCAPES or _USUAL.fullmatch(normalize("NFD", character)):
        return character.translate(_ESCAPES)
    return rf"\unusual{{{character}}}{{{ord(character):04X}}}"


def latex_table(blocks: Sequence[Block], caption: str, text_columns: int = 1) -> str:
    """A float with one tabular for each block. Columns after the text ones align right."""
    lines = [r"\begin{table}", r"\centering\small", rf"\caption{{{escape(caption)}}}\smallskip"]
    for block in blocks:
        width = len(block.header)
        alignment = ("l" * text_columns).ljust(width, "r")[:width]
        lines += [
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            rf"\multicolumn{{{width}}}{{l}}{{\textbf{{{escape(block.title)}}}}} \\",
            _row(block.header),
            r"\midrule",
            *map(_row, block.rows),
            r"\bottomrule",
            r"\end{tabular}\par\medskip",
        ]
    if any(r"\unusual" in line for line in lines):
        lines.insert(1, _UNUSUAL)
    return "\n".join([*lines, r"\end{table}", ""])


def latex_pages(blocks: Iterable[Block], caption: str, further_caption: str) -> str:
    """Give as many floats as it takes for each to fit a page."""
    pages: list[list[Block]] = [[]]
    for part in (part for block in blocks for part in _fitting(block)):
        lines = sum(len(each.rows) + _LINES_AROUND_A_BLOCK for each in [*pages[-1], part])
        if pages[-1] and lines > _LINES_ON_A_PAGE:
            pages.append([])
        pages[-1].append(part)
    captions = [caption, *[further_caption] * (len(pages) - 1)]
    return "\n".join(map(latex_table, pages, captions))


def _fitting(block: Block) -> Iterator[Block]:
    """The block in parts that fit a page, each with the first column."""
    widths = [
        max(map(_width, column)) + 2 for column in zip(block.header, *block.rows, strict=True)
    ]
    parts = [[0]]
    for column in range(1, len(widths)):
        if parts[-1][1:] and sum(widths[c] for c in [*parts[-1], column]) > _CHARACTERS_ACROSS:
            parts.append([0])
        parts[-1].append(column)
    title = block.title
    most_rows = _LINES_ON_A_PAGE - _LINES_AROUND_A_BLOCK
    for columns in parts:
        header, *rows = ([row[c] for c in columns] for row in [block.header, *block.rows])
        for start in range(0, len(rows), most_rows):
            yield Block(title, header, rows[start : start + most_rows])
            title = f"{block.title}, continued"


def _width(text: str) -> float:
    return sum(1.5 if character.isupper() else 1 for character in text)


def _row(cells: Sequence[str]) -> str:
    texts = (rf"\textbf{{{escape(c)}}}" if isinstance(c, Bold) else escape(c) for c in cells)
    return " & ".join(texts) + r" \\"
