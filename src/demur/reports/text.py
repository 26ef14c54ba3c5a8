"""Plain text for a terminal or a file, in which users' own text stays text."""

import re
from collections.abc import Sequence

_WIDEST_CELL = 40


def percent(share: float | None, digits: int = 1) -> str:
    """A share that never rounds to none or all unless it is.

    >>> percent(0.95), percent(0.9996), percent(0.0001), percent(None)
    ('95%', '>99.9%', '<0.1%', '–')
    """
    if share is None or share != share:
        return "–"
    least = 10.0**-digits
    if 0 < share * 100 < least or 0 < 100 - share * 100 < least:
        return f"<{least:g}%" if share < 0.5 else f">{100 - least:g}%"
    return f"{round(share * 100, digits):g}%"


def aligned(rows: Sequence[Sequence[object]], text_columns: int = 1) -> list[str]:
    """Columns: the first `text_columns` to the left, the others to the right."""
    cells = [[_shortened(visible(str(cell))) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]

    def padded(place: int, cell: str) -> str:
        return cell.ljust(widths[place]) if place < text_columns else cell.rjust(widths[place])

    return ["  " + "  ".join(map(padded, range(len(row)), row)).rstrip() for row in cells]


def visible(text: str) -> str:
    """Control characters, which a terminal would obey, become spaces."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def _shortened(text: str) -> str:
    return text if len(text) <= _WIDEST_CELL else text[: _WIDEST_CELL - 1] + "…"
