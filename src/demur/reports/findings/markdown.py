"""Titled tables are written as Markdown."""

import re
from collections.abc import Iterable, Sequence

from demur.reports.latex import Block
from demur.reports.text import visible

_MARKUP = re.compile(r"[\\`*_\[\]|&~$]|<(?!\d)")


def markdown(blocks: Iterable[Block]) -> str:
    r"""Give a heading and a table for each block. Users' text stays text.

    >>> print(markdown([Block("Costs", ["Name", "p"], [["a|<b>", "<0.001"]])]), end="")
    ## Costs
    <BLANKLINE>
    | Name | p |
    |---|---|
    | a\|\<b> | <0.001 |
    """
    return "\n".join(map(_section, blocks))


def _section(block: Block) -> str:
    rule = "|" + "|".join("---" for _ in block.header) + "|"
    lines = [f"## {block.title}", "", _row(block.header), rule, *map(_row, block.rows), ""]
    return "\n".join(lines)


def _row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(_MARKUP.sub(r"\\\g<0>", visible(cell)) for cell in cells) + " |"
