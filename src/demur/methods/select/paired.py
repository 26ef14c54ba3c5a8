"""Paired intervals tell how far designs differ.

All designs of a run share its seed and its outer folds.
"""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from demur.rejection.metrics import level_among

LEVEL = 0.95


def differences(runs: pd.DataFrame, folds: pd.DataFrame) -> pd.DataFrame:
    """Give each design's errors less those of each earlier design, with paired intervals.

    Search errors are paired by run, and their interval is for the mean over all seeds on this
    table. Held-out errors are paired by outer fold, and theirs also allows for the table's luck.
    """
    searched = runs.pivot(index="run", columns="design", values="search_error")
    own = _split(folds)
    rows = []
    for against, design in combinations(own, 2):
        pair = {"design": design, "against": against}
        if "greedy" not in pair.values():  # whose search error is on folds of its own
            gaps = searched[design] - searched[against]
            rows.append(pair | {"measure": "search_error"} | _interval(gaps, gaps.sem(), LEVEL))
        errors = own[design]["errors"] - own[against]["errors"]
        rows.append(pair | {"measure": "outer_error"} | _held_out(errors, own[design], LEVEL))
    return pd.DataFrame(rows)


def with_ties(summary: pd.DataFrame, folds: pd.DataFrame) -> pd.DataFrame:
    designs = summary["design"]
    level = level_among(len(summary))
    own = _split(folds)
    best = own[best_design(summary)]

    def are_more(errors: pd.Series, than: pd.Series) -> bool:
        return bool(_held_out(errors - than, best, level)["low"] > 0)

    return summary.assign(
        tied=[not are_more(own[design]["errors"], best["errors"]) for design in designs],
        beats_majority=[are_more(best["majority_errors"], own[d]["errors"]) for d in designs],
        majority_accuracy=1 - best["majority_errors"].sum() / best["rows"].sum(),
    )


def best_design(summary: pd.DataFrame) -> str:
    """Give the first design with the least held-out error."""
    return str(summary["design"][summary["outer_error"].idxmin()])


def _split(folds: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {str(design): own.reset_index() for design, own in folds.groupby("design", sort=False)}


def _held_out(more_errors: pd.Series, folds: pd.DataFrame, level: float) -> dict[str, float]:
    """Give the corrected resampled t of Nadeau and Bengio, since folds and runs share their rows.

    The variance is at least that of the fewest disagreements that could make such a gap.
    """
    gaps = more_errors / folds["rows"].mean()
    rows = folds["rows"].sum() / folds["run"].nunique()
    tested_for_each_trained = 1 / max(folds["fold"].nunique() - 1, 1)
    variance = gaps.var() * (1 / len(gaps) + tested_for_each_trained)
    return _interval(gaps, np.sqrt(np.maximum(variance, abs(gaps.mean()) / rows)), level)


def _interval(gaps: pd.Series, standard_error: float, level: float) -> dict[str, float]:
    """Give Student's interval. One pair has none."""
    mean = gaps.mean()
    margin = stdtrit(len(gaps) - 1, (1 + level) / 2) * standard_error
    spread = {"standard_error": standard_error, "low": mean - margin, "high": mean + margin}
    return {"pairs": len(gaps), "difference": mean} | spread
