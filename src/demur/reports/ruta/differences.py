"""The paired differences between designs become a table of text."""

from typing import Any

import pandas as pd

LEGEND = (
    "Differences in points of error, each with its own paired 95% interval. Below 0, the first "
    "design errs less. Search errors are paired by run, and their interval is for the mean over "
    "all seeds on this table; greedy has none, as it searches on other folds. Held-out errors are "
    "paired by outer fold, and their interval also allows for the luck of the table's rows."
)


def difference_rows(differences: pd.DataFrame) -> list[list[str]]:
    """A header, and a row for each pair of designs."""
    rows = [["designs", "search error", "held-out error"]]
    for pair, own in differences.groupby(["design", "against"], sort=False):
        cells = {row.measure: _with_interval(row) for row in own.itertuples()}
        rows.append(
            [" − ".join(map(str, pair)), cells.get("search_error", ""), cells["outer_error"]]
        )
    return rows


def _with_interval(row: Any) -> str:
    interval = "" if pd.isna(row.low) else f" ({_points(row.low)} to {_points(row.high)})"
    return _points(row.difference) + interval


def _points(share: float) -> str:
    return f"{100 * share:+z.2f}".replace("-", "−")
