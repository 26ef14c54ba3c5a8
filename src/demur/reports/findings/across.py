"""These tables hold the findings over many studies."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from demur.catalogue import CATALOGUE
from demur.methods.across.gathering import by_study, methods_in
from demur.reports.across.page import correlations
from demur.reports.across.tables import MEASURES, Overview, p_text
from demur.reports.latex import Block
from demur.settings.lineup import base_of


def of_methods(overview: Overview, gains: pd.DataFrame, times: pd.DataFrame) -> Iterator[Block]:
    """Give the ranking, in which each method also meets its base, and then the other pairs."""
    methods = methods_in(overview.gathered.results)
    duels = _duels(overview)
    seconds = times.set_index("method")["total_seconds"]
    by_aurc = overview.gathered.rankings["aurc"].mean_ranks
    rows = [
        [
            overview.labels[name],
            *_standing(overview, name),
            f"{by_aurc[name]:.1f}",
            "—" if pd.isna(seconds[name]) else f"{seconds[name]:.2f}",
            duels.get((name, base_of(methods[name]) or ""), [""])[0],
        ]
        for name in overview.ranking.mean_ranks
    ]
    header = ["Method", "Rank by AUGRC", "p", "Rank by AURC", "CPU seconds", "Against its base"]
    yield Block("Methods", header, rows)
    others = {pair: cells for pair, cells in duels.items() if pair[1] != base_of(methods[pair[0]])}
    if others:
        yield _pairs("Pairs of methods", overview, others)
    header, *rows = correlations(gains, overview.labels)
    yield Block("Correlations of SST's gain", header, rows)


def of_designs(overview: Overview) -> Iterator[Block]:
    results = overview.gathered.results
    errors = [
        100 * by_study(results, measure).mean() for measure in ("search_error", "outer_error")
    ]
    rows = [
        [name, *(f"{error[name]:.2f}" for error in errors), *_standing(overview, name)]
        for name in overview.ranking.mean_ranks
    ]
    yield Block("Designs", ["Design", "Search (%)", "Held out (%)", "Held-out rank", "p"], rows)
    yield _pairs("Pairs of designs", overview, _duels(overview))


def of_races(certificates: Sequence[Mapping[str, Any]]) -> Block:
    """Count the tables on which each of `auto`'s candidates ran all folds, led, and was picked."""
    areas = pd.DataFrame(
        {finalist["method"]: finalist["augrc"] for finalist in certificate["ranking"]}
        for certificate in certificates
    )
    names = [name for name in CATALOGUE if name in areas]
    leaders = list(areas[names].round(12).idxmin(axis=1))  # of equals, `auto` takes the earlier
    picks = [certificate["method"] for certificate in certificates]
    rows = [
        [name, *map(str, (areas[name].count(), leaders.count(name), picks.count(name)))]
        for name in names
    ]
    return Block("The race", ["Candidate", "Ran", "Least AUGRC", "Picked"], rows)


def _standing(overview: Overview, name: str) -> list[str]:
    ranking = overview.ranking
    low, high = ranking.intervals[name]
    rank = f"{ranking.mean_ranks[name]:.1f} ({low:.1f}–{high:.1f})"
    return [rank, p_text(ranking.against_best.get(name))]


def _duels(overview: Overview) -> dict[tuple[str, str], list[str]]:
    """Give each pair a cell for each measure that it was tested by."""
    cells: dict[tuple[str, str], list[str]] = {}
    for duels in overview.gathered.duels.values():
        for duel in duels.to_dict("records"):
            gain = f"{duel['median_gain']:+z.0%}".replace("-", "−")
            text = f"{duel['better']}:{duel['worse']}, {gain}, {p_text(duel['p_holm'])}"
            cells.setdefault((duel["method"], duel["rival"]), []).append(text)
    return cells


def _pairs(title: str, overview: Overview, duels: Mapping[tuple[str, str], list[str]]) -> Block:
    header = ["Method", "Rival", *(f"By {MEASURES[name]}" for name in overview.gathered.duels)]
    rows = [
        [*map(overview.labels.__getitem__, pair), *cells, ""][: len(header)]
        for pair, cells in duels.items()
    ]
    return Block(title, header, rows)
