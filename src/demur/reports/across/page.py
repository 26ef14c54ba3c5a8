"""The pages over many studies: which method or design ranks best, and which pairs differ?"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from demur.methods.across.duels import SIGNIFICANCE
from demur.reports.across.tables import (
    DUELS_NOTE,
    MEASURES,
    RANKS_NOTE,
    STUDIES_NOTE,
    Overview,
)
from demur.reports.pages.analysis_sections import pictures
from demur.reports.templates import render

_FEWEST_FOR_A_CORRELATION = 5
_MOST_NAMED = 6


def methods_page(
    overview: Overview, gains: pd.DataFrame, times: pd.DataFrame, files: Sequence[str]
) -> str:
    """`files` are those beside the page, among which are its two figures."""
    ranks, gain = pictures(files)
    seconds = dict(zip(times["method"], times["total_seconds"], strict=True))
    return render(
        "across.html",
        **_shared(overview, "methods", files),
        title="Methods across studies",
        figure=ranks,
        ranks=[overview.ranks(measure, seconds) for measure in overview.gathered.rankings],
        ranks_note=f"{RANKS_NOTE} The time is for all folds of a table, with the method's bases.",
        sst={"figure": gain, "correlations": correlations(gains, overview.labels)},
    )


def designs_page(overview: Overview, files: Sequence[str]) -> str:
    return render(
        "across.html",
        **_shared(overview, "designs", files),
        title="Designs across studies",
        figure=pictures(files)[0],
        ranks=list(map(overview.ranks, overview.gathered.rankings)),
        ranks_note=f"{RANKS_NOTE} The search error is optimistic, so judge by the held-out error.",
        sst=None,
    )


def correlations(gains: pd.DataFrame, labels: Mapping[str, str]) -> list[list[str]]:
    """Give a header, and for each base Spearman's correlations of its SST's gain."""

    def row(name: str, points: pd.DataFrame) -> list[str]:
        ranks = points[["accuracy", "calibration_error", "gain"]].rank()
        rhos = ranks.corr(min_periods=_FEWEST_FOR_A_CORRELATION)["gain"].drop("gain")
        return [name, str(len(points)), *("—" if pd.isna(rho) else f"{rho:+.2f}" for rho in rhos)]

    by_base = gains.groupby("base", sort=False)
    return [
        ["Base", "Points", "With accuracy", "With calibration error"],
        *(row(labels[str(base)], points) for base, points in by_base),
        row("All together", gains),
    ]


def _shared(overview: Overview, what: str, files: Sequence[str]) -> dict[str, Any]:
    ranked = overview.ranking.mean_ranks
    return {
        "scope": overview.scope,
        "headline": _headline(overview, what),
        "verdict": _verdict(overview),
        "unranked": [label for name, label in overview.labels.items() if name not in ranked],
        "duels": list(map(overview.duels, overview.gathered.duels)),
        "duels_note": DUELS_NOTE,
        "studies": list(overview.studies()),
        "studies_note": STUDIES_NOTE,
        "files": [Path(file).name for file in files if not file.endswith(".png")],
    }


def _headline(overview: Overview, what: str) -> str:
    ranks = overview.ranking.mean_ranks
    if len(ranks) < 2:
        return "These studies share only one method, so there is nothing to rank."
    best = min(ranks.values())
    first = [overview.labels[method] for method in ranks if ranks[method] == best]
    who = f"{first[0]} has" if len(first) == 1 else f"{len(first)} share"
    measure = MEASURES[next(iter(overview.gathered.rankings))]
    return f"Of {len(ranks)} {what}, {who} the best mean rank by {measure}, {best:.1f}."


def _verdict(overview: Overview) -> str:
    ranking = overview.ranking
    test = f"Friedman's test (p = {ranking.p_value:.2g})"
    if ranking.p_value > SIGNIFICANCE:
        return f"{test} finds no difference among them, so their order may be chance."
    tied = [overview.labels[method] for method in ranking.tied[1:]]
    if not tied:
        return f"{test} finds that they differ, and Wilcoxon's tells the first from every other."
    named = ", ".join(tied) if len(tied) <= _MOST_NAMED else f"{len(tied)} others"
    return f"{test} finds that they differ, but Wilcoxon's cannot tell the first from {named}."
