"""The page over many studies: which method ranks best, and when does SST work?"""

from collections.abc import Mapping, Sequence

import pandas as pd

from demur.methods.compare.ranking import SIGNIFICANCE, RankTest
from demur.reports.across.tables import MARK_NOTE, across_blocks
from demur.reports.pages.analysis_sections import pictures
from demur.reports.templates import render
from demur.settings.lineup import methods_named

_FEWEST_FOR_A_CORRELATION = 5


def scope_of(results: pd.DataFrame) -> str:
    synthetic = results.groupby("study")["synthetic"].first()
    tables = f"{len(synthetic)} tables"
    return f"{tables} ({synthetic.sum()} synthetic)" if synthetic.any() else tables


def across_page(
    results: pd.DataFrame,
    ranking: RankTest,
    gains: pd.DataFrame,
    duels: pd.DataFrame,
    figures: Sequence[str],
) -> str:
    ranks, gain = pictures(figures)
    labels = {name: method.label for name, method in methods_named(results["method"]).items()}
    return render(
        "across.html",
        title="Across studies",
        scope=scope_of(results),
        headline=_headline(ranking, labels),
        verdict=_verdict(ranking, labels),
        unranked=[labels[name] for name in labels if name not in ranking.mean_ranks],
        ranks=ranks,
        gain=gain,
        correlations=_correlations(gains, labels),
        duels=_duel_rows(duels, labels),
        mark_note=MARK_NOTE,
        blocks=list(across_blocks(results)),
    )


def _headline(ranking: RankTest, labels: Mapping[str, str]) -> str:
    ranks = ranking.mean_ranks
    if len(ranks) < 2:
        return "These studies share only one method, so there is nothing to rank."
    best = min(ranks.values())
    first = [labels[method] for method in ranks if ranks[method] == best]
    who = f"{first[0]} has" if len(first) == 1 else f"{len(first)} methods share"
    return f"Of {len(ranks)} methods, {who} the best mean rank, {best:.1f}."


def _verdict(ranking: RankTest, labels: Mapping[str, str]) -> str:
    test = f"Friedman's test (p = {ranking.p_value:.2g})"
    if ranking.p_value > SIGNIFICANCE:
        return f"{test} finds no difference among the methods, so their order may be chance."
    reach = min(ranking.mean_ranks.values()) + ranking.critical_difference
    worse = [labels[method] for method, rank in ranking.mean_ranks.items() if rank > reach]
    return (
        f"{test} finds that the methods differ. "
        f"Nemenyi's test tells the best from {', '.join(worse) or 'no other'}."
    )


def _correlations(gains: pd.DataFrame, labels: Mapping[str, str]) -> list[list[str]]:
    def row(name: str, points: pd.DataFrame) -> list[str]:
        ranks = points[["accuracy", "calibration_error", "gain"]].rank()
        rhos = ranks.corr(min_periods=_FEWEST_FOR_A_CORRELATION)["gain"].drop("gain")
        return [name, str(len(points)), *("—" if pd.isna(rho) else f"{rho:+.2f}" for rho in rhos)]

    by_base = gains.groupby("base", sort=False)
    return [
        ["base", "points", "with accuracy", "with calibration error"],
        *(row(labels[str(base)], points) for base, points in by_base),
        row("all together", gains),
    ]


def _duel_rows(duels: pd.DataFrame, labels: Mapping[str, str]) -> list[list[str]]:
    return [
        ["method", "against", "tables", "better on", "worse on", "median gain", "p"],
        *(
            [
                labels[duel["method"]],
                labels[duel["rival"]],
                *(str(duel[count]) for count in ("studies", "better", "worse")),
                f"{duel['median_gain']:+.0%}",
                f"{duel['p_value']:.2g}",
            ]
            for duel in duels.to_dict("records")
        ),
    ]
