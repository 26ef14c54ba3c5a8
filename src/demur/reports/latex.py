"""Tables as LaTeX, in the style of the `booktabs` package."""

from collections.abc import Sequence
from dataclasses import dataclass

_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\textquotedbl{}",
        "[": "{[}",
        "*": "{*}",
        "±": r"$\pm$",
        "×": r"$\times$",
        "−": "$-$",
        "—": "---",
        "\n": " ",
        "\r": " ",
    }
)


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
    return text.translate(_ESCAPES)


def latex_table(blocks: Sequence[Block], caption: str, text_columns: int = 1) -> str:
    """A float with one tabular for each block. Columns after the text ones align right."""
    lines = [r"\begin{table}", r"\centering\small", rf"\caption{{{escape(caption)}}}"]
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
    return "\n".join([*lines, r"\end{table}", ""])


def _row(cells: Sequence[str]) -> str:
    return " & ".join(map(escape, cells)) + r" \\"
