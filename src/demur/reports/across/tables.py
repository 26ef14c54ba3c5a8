"""Studies × methods: means and spreads over the seeds, as text."""

from collections.abc import Iterator

import pandas as pd

from demur.methods.compare.gathering import by_study
from demur.reports.labels import shortened
from demur.reports.latex import Block, Bold, latex_pages
from demur.reports.smirnov.majority import MARK, MEANING

MARK_NOTE = f"{MEANING}, with one seed or more."
_CAPTION = (
    "Each method on each table, in cross-validation: the mean, and with several seeds the standard "
    "deviation over them. A table's best mean is bold. A dash marks a method that was not run. "
    + MARK_NOTE
)
_MEASURES = {
    "augrc": ("AUGRC × 1000 (lower is better)", 1000, min),
    "accuracy": ("Accuracy in %", 100, max),
}


def across_blocks(results: pd.DataFrame) -> Iterator[Block]:
    synthetic = results.groupby("study")["synthetic"].first()
    is_marked = by_study(results, "beats_majority", "min").eq(False)
    for measure, (title, scale, best_of) in _MEASURES.items():
        means, spreads = (scale * by_study(results, measure, what) for what in ("mean", "std"))
        rows = []
        for study, row in means.iterrows():
            best = best_of(row.dropna())
            parts = zip(row, spreads.loc[str(study)], is_marked.loc[str(study)], strict=True)
            cells = [_cell(*cell, best) for cell in parts]
            mark = " (synthetic)" if synthetic[str(study)] else ""
            rows.append([shortened(str(study), 30) + mark, *cells])
        yield Block(title, ["Table", *(shortened(name, 24) for name in means.columns)], rows)


def across_latex(results: pd.DataFrame) -> str:
    return latex_pages(across_blocks(results), _CAPTION, "across-studies")


def _cell(mean: float, spread: float, is_marked: bool, best: float) -> str:
    if pd.isna(mean):
        return "—"
    text = f"{mean:.1f}" if pd.isna(spread) else f"{mean:.1f} ± {spread:.1f}"
    text += MARK * is_marked
    return Bold(text) if abs(mean - best) < 1e-9 else text
