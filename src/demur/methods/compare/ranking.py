"""Comparing methods over many tables by their ranks, as Demšar (2006) advises."""

from dataclasses import dataclass
from math import inf, sqrt

import pandas as pd
from scipy.stats import chi2, studentized_range

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class RankTest:
    mean_ranks: dict[str, float]
    """The best comes first."""
    tables: int
    p_value: float
    """This is Friedman's, for the hypothesis that all methods are alike."""
    critical_difference: float
    """This is Nemenyi's. Two mean ranks that are further apart differ significantly."""

    @classmethod
    def of(cls, losses: pd.DataFrame) -> "RankTest":
        """Rank from tables × methods, where lower is better."""
        ranks = losses.round(12).rank(axis=1)  # the order of a sum must not break a tie
        mean_ranks = ranks.mean().sort_values(kind="stable")
        ordered = dict(zip(mean_ranks.index, map(float, mean_ranks), strict=True))
        return cls(ordered, len(ranks), _friedman_p(ranks), critical_difference(*ranks.shape))

    @property
    def cliques(self) -> list[tuple[float, float]]:
        """Give the lowest and highest rank of each largest group that the tests cannot tell
        apart."""
        ranks = list(self.mean_ranks.values())
        reach = self.critical_difference if self.p_value <= SIGNIFICANCE else inf
        firsts: dict[int, int] = {}
        for first, rank in enumerate(ranks):
            firsts.setdefault(sum(other - rank <= reach for other in ranks) - 1, first)
        return [(ranks[first], ranks[last]) for last, first in firsts.items() if last > first]


def critical_difference(tables: int, methods: int) -> float:
    if methods < 2:
        return 0.0
    q = studentized_range.ppf(1 - SIGNIFICANCE, methods, inf) / sqrt(2)
    return float(q * sqrt(methods * (methods + 1) / (6 * tables)))


def _friedman_p(ranks: pd.DataFrame) -> float:
    """Give Friedman's p-value in the form that allows for ties."""
    methods = ranks.shape[1]
    centred = ranks.to_numpy() - (methods + 1) / 2
    if not centred.any():
        return 1.0
    statistic = (methods - 1) * (centred.sum(axis=0) ** 2).sum() / (centred**2).sum()
    return float(chi2.sf(statistic, methods - 1))
