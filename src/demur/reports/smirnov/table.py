"""Table 1 of Smirnov et al.: the rejection rates at which every accepted row is right."""

from collections.abc import Mapping

import pandas as pd

from demur.reports.labels import shortened
from demur.reports.latex import Block, latex_pages
from demur.reports.smirnov.majority import MEANING, marked_label
from demur.settings.lineup import methods_named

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
    "Accuracy is that without rejection, and a lower AUGRC or AURC is better. All are shares from "
    "0 to 1. The published values are "
    f"those of Smirnov et al. (2007). {MEANING}."
)
_HEADINGS = {"accuracy": "Accuracy", "augrc": "AUGRC", "aurc": "AURC", "R": "R"}


def table1_frame(summaries: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The studies' summaries by title, then the published values."""
    blocks = {**summaries, PUBLISHED_TITLE: PUBLISHED}
    return pd.concat(blocks, names=["study"]).reset_index("study")


def table1_latex(summaries: Mapping[str, pd.DataFrame]) -> str:
    blocks = [_block(title, summaries[title], digits=3) for title in summaries]
    published = _block(PUBLISHED_TITLE, PUBLISHED.assign(beats_majority=True), digits=2)
    return latex_pages([*blocks, published], _CAPTION, "smirnov-table1")


def _block(title: str, summary: pd.DataFrame, digits: int) -> Block:
    columns = [name for name in summary.columns if name in _HEADINGS or name.startswith("R_")]
    cells = [
        [_cell(value, digits + (column in ("augrc", "aurc"))) for value in summary[column]]
        for column in columns
    ]
    labels = (marked_label(each, summary) for each in methods_named(summary["method"]).values())
    rows = list(zip(labels, *cells, strict=True))
    return Block(title, ["Classifier", *map(_heading, columns)], rows)


def _heading(column: str) -> str:
    return _HEADINGS.get(column) or f"R, {shortened(column.removeprefix('R_'), 40)}"


def _cell(value: float, digits: int) -> str:
    return "—" if pd.isna(value) else f"{value:.{digits}f}"
