"""Table 1 of Smirnov et al.: the rejection rates at which every accepted row is right."""

from collections.abc import Iterator, Mapping

import pandas as pd

from demur.methods.names import label_of
from demur.reports.labels import shortened
from demur.reports.latex import Block, latex_table

PUBLISHED_TITLE = "Published (other data: the private RAC table)"
PUBLISHED = pd.DataFrame(
    [
        ("nb", 0.93, 0.56, None, 0.51),
        ("nn", 0.98, 0.90, None, 0.97),
        ("c45", 0.98, 0.95, None, 0.78),
        ("tcmnn", 0.72, 0.69, 0.93, 0.52),
        ("mct-nb", 0.72, 0.71, 0.96, 0.37),
        ("mct-nn", 0.71, 0.69, 0.92, 0.48),
        ("mct-c45", 0.71, 0.62, None, 0.38),
        ("sst-nb", 0.68, 0.67, 0.88, 0.34),
        ("sst-nn", 0.71, 0.71, 0.95, 0.36),
        ("sst-c45", 0.64, 0.68, 0.84, 0.34),
    ],
    columns=["method", "R", "R_Fixed", "R_Required tow", "R_Other"],
)

_CAPTION = (
    "The least rejection rate with an accuracy of 1 (R), and the least share of a class's rows "
    "rejected with its true positive rate at 1. A dash means that only rejecting all would do. "
    "Accuracy is that without rejection, and a lower AUGRC is better. The published values are "
    "those of Smirnov et al. (2007)."
)
_HEADINGS = {"accuracy": "Accuracy", "augrc": "AUGRC", "R": "R"}
_CHARACTERS_ACROSS, _LINES_ON_A_PAGE = 92, 44


def table1_frame(summaries: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The studies' summaries by title, then the published values."""
    blocks = {**summaries, PUBLISHED_TITLE: PUBLISHED}
    return pd.concat(blocks, names=["study"]).reset_index("study")


def table1_latex(summaries: Mapping[str, pd.DataFrame]) -> str:
    """As many floats as it takes for each to fit a page."""
    blocks = [block for title in summaries for block in _blocks(title, summaries[title], digits=3)]
    pages: list[list[Block]] = [[]]
    for block in [*blocks, *_blocks(PUBLISHED_TITLE, PUBLISHED, digits=2)]:
        if pages[-1] and sum(len(b.rows) + 4 for b in [*pages[-1], block]) > _LINES_ON_A_PAGE:
            pages.append([])
        pages[-1].append(block)
    captions = [_CAPTION, *["Rejection rates, continued."] * (len(pages) - 1)]
    return "\n".join(map(latex_table, pages, captions))


def _blocks(title: str, summary: pd.DataFrame, digits: int) -> Iterator[Block]:
    """One block, or several where the classes do not fit across a page."""
    methods = list(map(label_of, summary["method"]))
    room = _CHARACTERS_ACROSS - max(map(len, methods))
    for part, columns in enumerate(_fitting(list(summary.columns.drop("method")), room)):
        cells = [
            [_cell(value, digits + (column == "augrc")) for value in summary[column]]
            for column in columns
        ]
        yield Block(
            f"{title}, continued" if part else title,
            ["Classifier", *map(_heading, columns)],
            list(zip(methods, *cells, strict=True)),
        )


def _fitting(columns: list[str], room: int) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    for column in columns:
        if parts[-1] and sum(max(len(_heading(c)), 5) + 2 for c in [*parts[-1], column]) > room:
            parts.append([])
        parts[-1].append(column)
    return parts


def _heading(column: str) -> str:
    return _HEADINGS.get(column) or f"R({shortened(column.removeprefix('R_'), 40)})"


def _cell(value: float, digits: int) -> str:
    return "—" if pd.isna(value) else f"{value:.{digits}f}"
