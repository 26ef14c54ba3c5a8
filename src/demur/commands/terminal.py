"""Printing, in which users' own text stays text."""

from collections.abc import Sequence

from demur.progress import screen
from demur.reports.text import aligned, visible


def say(*lines: str) -> None:
    screen.clear()
    for line in lines:
        print(visible(line))


def say_table(rows: Sequence[Sequence[object]], text_columns: int = 1) -> None:
    say(*aligned(rows, text_columns))
