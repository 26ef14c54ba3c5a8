"""Text for a terminal, in which users' own text stays text."""

import re
from collections.abc import Sequence

_WIDEST_CELL = 40


def say(*lines: str) -> None:
    for line in lines:
        print(_visible(line))


def say_table(rows: Sequence[Sequence[object]], text_columns: int = 1) -> None:
    """Aligned columns: the first `text_columns` to the left, the others to the right."""
    cells = [[_shortened(_visible(str(cell))) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (
            cell.ljust(width) if place < text_columns else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        print("  " + "  ".join(padded).rstrip())


def _visible(text: str) -> str:
    """Control characters, which a terminal would obey, become spaces."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def _shortened(text: str) -> str:
    return text if len(text) <= _WIDEST_CELL else text[: _WIDEST_CELL - 1] + "…"
