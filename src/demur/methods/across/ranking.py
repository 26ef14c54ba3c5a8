"""Many methods are compared over many tables by their ranks."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import chi2, t

from demur.methods.across.duels import SIGNIFICANCE, holm, wilcoxon_p


@dataclass(frozen=True)
class RankTest:
    mean_ranks: dict[str, float]
    """The best comes first."""
    intervals: dict[str, list[float]]
    """These are Student's 95% intervals of the mean ranks, over the tables."""
    against_best: dict[str, float]
    """These are Wilcoxon's p-values. The best is known only afterwards, so Holm's correction is
    for all pairs of methods."""
    tables: int
    p_value: float
    """This is Friedman's, for the hypothesis that all methods are alike."""

    @classmethod
    def of(cls, losses: pd.DataFrame) -> "RankTest":
        """Rank from tables × methods, where lower is better. A method with a gap is left out."""
        losses = losses.dropna(axis=1)
        ranks = losses.round(12).rank(axis=1)  # the order of a sum must not break a tie
        means = ranks.mean().sort_values(kind="stable")
        margins = t.ppf(1 - SIGNIFICANCE / 2, len(ranks) - 1) * ranks.sem()
        ends = pd.concat([means - margins, means + margins], axis=1).clip(1, len(means))
        return cls(
            {str(method): float(rank) for method, rank in means.items()},
            {method: ends.loc[method].tolist() for method in means.index},
            _against_first(losses[means.index]),
            len(ranks),
            _friedman_p(ranks),
        )

    @property
    def tied(self) -> list[str]:
        """Name the best method, and those that the test cannot tell from it."""
        return [name for name in self.mean_ranks if self.against_best.get(name, 1) > SIGNIFICANCE]


def _against_first(losses: pd.DataFrame) -> dict[str, float]:
    p_values = [wilcoxon_p(a - b) for a, b in combinations(losses.to_numpy().T, 2)]
    return dict(zip(losses.columns[1:], holm(np.array(p_values)).tolist(), strict=False))


def _friedman_p(ranks: pd.DataFrame) -> float:
    """Give Friedman's p-value in the form that allows for ties."""
    methods = ranks.shape[1]
    centred = ranks.to_numpy() - (methods + 1) / 2
    if not centred.any():
        return 1.0
    statistic = (methods - 1) * (centred.sum(axis=0) ** 2).sum() / (centred**2).sum()
    return float(chi2.sf(statistic, methods - 1))
