"""The tables over many studies are written here as text. Every measure is in per cent."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import pandas as pd

from demur._core.files import PathLike
from demur.methods.across.gathered import COMPARE_MEASURES, SELECT_MEASURES, Gathered
from demur.methods.across.gathering import by_study, methods_in
from demur.methods.across.ranking import RankTest
from demur.reports.labels import legend_label, shortened
from demur.reports.latex import Block, Bold, latex_pages
from demur.reports.smirnov.majority import MARK, MEANING

MEASURES = {
    "augrc": "AUGRC",
    "aurc": "AURC",
    "accuracy": "accuracy",
    "outer_error": "held-out error",
    "search_error": "search error",
}
RANKS_NOTE = (
    "Mean ranks over the tables (1 is best), with 95% intervals, and each measure's mean. p is "
    "Wilcoxon's against the best, with Holm's correction for all pairs."
)
DUELS_NOTE = (
    "The tables on which a method is better and worse than its rival. A gain is how far it lies "
    "below the rival, as a share of the larger of the two. p is Wilcoxon's, with Holm's "
    "correction for these pairs."
)
STUDIES_NOTE = (
    "Each method on each table: the mean, and with several seeds the standard deviation over them. "
    f"A dash marks a method that was not run. {MEANING}, with one seed or more."
)


@dataclass(frozen=True)
class Overview:
    """This holds gathered studies, their methods' labels, and the measures to list by study."""

    gathered: Gathered
    labels: Mapping[str, str]
    listed: Sequence[str]

    @classmethod
    def of_methods(cls, gathered: Gathered) -> Self:
        labels = {name: legend_label(each) for name, each in methods_in(gathered.results).items()}
        return cls(gathered, labels, (*COMPARE_MEASURES, "accuracy"))

    @classmethod
    def of_designs(cls, gathered: Gathered) -> Self:
        return cls(gathered, {name: name for name in gathered.results["method"]}, SELECT_MEASURES)

    @classmethod
    def read_methods(cls, folder: PathLike) -> Self:
        return cls.of_methods(Gathered.read(folder, COMPARE_MEASURES))

    @classmethod
    def read_designs(cls, folder: PathLike) -> Self:
        return cls.of_designs(Gathered.read(folder, SELECT_MEASURES))

    @property
    def ranking(self) -> RankTest:
        """This is the one by the main measure."""
        return next(iter(self.gathered.rankings.values()))

    @property
    def scope(self) -> str:
        synthetic = self._synthetic
        tables = f"{len(synthetic)} tables"
        return f"{tables} ({synthetic.sum()} synthetic)" if synthetic.any() else tables

    def ranks(self, measure: str, seconds: Mapping[str, float] | None = None) -> Block:
        ranking = self.gathered.rankings[measure]
        means = by_study(self.gathered.results, measure).mean()
        header = ["Method", "Mean rank", "Interval", "Mean (%)", "p"]
        rows = [
            [
                self.labels[method],
                f"{rank:.1f}",
                "{:.1f} to {:.1f}".format(*ranking.intervals[method]),
                f"{100 * means[method]:.2f}",
                p_text(ranking.against_best.get(method)),
            ]
            for method, rank in ranking.mean_ranks.items()
        ]
        if seconds is not None:
            header.append("CPU seconds")
            for row, method in zip(rows, ranking.mean_ranks, strict=True):
                row.append("—" if pd.isna(seconds.get(method)) else f"{seconds[method]:.2f}")
        return Block(f"Ranks by {MEASURES[measure]}", header, rows)

    def duels(self, measure: str) -> Block:
        rows = [
            [
                f"{self.labels[duel['method']]} against {self.labels[duel['rival']]}",
                str(duel["better"]),
                str(duel["worse"]),
                f"{100 * duel['median_gain']:+z.0f}".replace("-", "−"),
                p_text(duel["p_holm"]),
            ]
            for duel in self.gathered.duels[measure].to_dict("records")
        ]
        header = ["Pair", "Better", "Worse", "Median gain (%)", "p"]
        return Block(f"Pairs by {MEASURES[measure]}", header, rows)

    def studies(self) -> Iterator[Block]:
        """Give studies × methods for each measure, with each study's best in bold."""
        results = self.gathered.results
        is_marked = by_study(results, "beats_majority", "min").eq(False)
        for measure in self.listed:
            means = 100 * by_study(results, measure)
            spreads = 100 * by_study(results, measure, "std")
            bests = means.max(axis=1) if measure == "accuracy" else means.min(axis=1)
            rows = []
            for study in means.index:
                parts = zip(means.loc[study], spreads.loc[study], is_marked.loc[study], strict=True)
                mark = " (synthetic)" if self._synthetic[study] else ""
                rows.append(
                    [shortened(study, 30) + mark, *(_cell(*p, bests[study]) for p in parts)]
                )
            header = ["Table", *(self.labels[method] for method in means.columns)]
            yield Block(f"By table: {MEASURES[measure]} (%)", header, rows)

    def latex(self, label: str) -> str:
        measures = self.gathered.rankings
        duels = [block for block in map(self.duels, measures) if block.rows]
        parts = (
            latex_pages(map(self.ranks, measures), RANKS_NOTE, f"{label}-ranks"),
            latex_pages(duels, DUELS_NOTE, f"{label}-pairs") if duels else "",
            latex_pages(self.studies(), f"{STUDIES_NOTE} A table's best is bold.", label),
        )
        return "\n".join(parts)

    @property
    def _synthetic(self) -> pd.Series:
        return self.gathered.results.groupby("study")["synthetic"].first()


def p_text(p_value: float | None) -> str:
    """Write a p-value with three decimals.

    >>> [p_text(p) for p in (0.0312, 0.00004, None)]
    ['0.031', '<0.001', '—']
    """
    if p_value is None:
        return "—"
    return "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def _cell(mean: float, spread: float, is_marked: bool, best: float) -> str:
    if pd.isna(mean):
        return "—"
    text = f"{mean:.2f}" if pd.isna(spread) else f"{mean:.2f} ± {spread:.2f}"
    if is_marked:
        text += MARK
    return Bold(text) if abs(mean - best) < 1e-9 else text
