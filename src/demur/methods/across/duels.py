"""Two methods are compared over many tables by Wilcoxon's test, with Holm's correction."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.stats import wilcoxon

from demur._core.arrays import Floats

SIGNIFICANCE = 0.05
_COLUMNS = ["method", "rival", "studies", "better", "worse", "median_gain", "p_value"]


def duels(losses: pd.DataFrame, pairs: Iterable[tuple[str, str]]) -> pd.DataFrame:
    """Test each pair of columns on the tables that have both. `p_holm` allows for all the pairs."""
    rows = []
    for method, rival in dict.fromkeys(pairs):
        both = losses[[method, rival]].dropna()
        if len(both):
            gains = gain(both[method], both[rival])
            counts = len(both), int((gains > 0).sum()), int((gains < 0).sum())
            p_value = wilcoxon_p((both[method] - both[rival]).to_numpy())
            rows.append((method, rival, *counts, gains.median(), p_value))
    table = pd.DataFrame(rows, columns=_COLUMNS)
    return table.assign(p_holm=holm(table["p_value"].to_numpy(float)))


def gain(loss: pd.Series, rival: pd.Series) -> pd.Series:
    """Tell how far a loss is below a rival's, as a share of the larger: from -1 to 1, on any table.

    >>> gain(pd.Series([0.01, 0.04, 0.0]), pd.Series([0.04, 0.02, 0.0])).tolist()
    [0.75, -0.5, 0.0]
    """
    larger = loss.where(loss > rival, rival)
    return ((rival - loss).round(12) / larger.where(larger > 0, 1)).round(6)


def wilcoxon_p(differences: Floats) -> float:
    """Give the two-sided p-value. Tables on which the methods tie are left out."""
    rounded = differences.round(12)  # the order of a sum must not break a tie
    return float(wilcoxon(rounded[rounded != 0]).pvalue) if rounded.any() else 1.0


def holm(p_values: Floats) -> Floats:
    """Adjust p-values, so that the chance of any false finding among them is at most the level.

    >>> holm(np.array([0.04, 0.01, 0.03])).tolist()
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p_values)
    rising = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(rising, 1)[np.argsort(order)]
