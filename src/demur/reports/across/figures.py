"""The figures over many studies: mean ranks, and SST's gain against its base's qualities."""

from collections.abc import Mapping
from itertools import cycle

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from demur.methods.across.ranking import RankTest
from demur.reports.across.tables import MEASURES, Overview
from demur.reports.style import BLACK, BLUE, GREEN, GREY, ORANGE, PURPLE, SKY, VERMILION, new_figure

_QUALITIES = {"accuracy": "The base's accuracy", "calibration_error": "Its calibration error"}
_STANDINGS: dict[bool, dict] = {
    True: {"color": BLUE, "label": "The best, or not clearly behind it"},
    False: {"color": GREY, "mfc": "white", "label": "Behind it (Wilcoxon and Holm, 5%)"},
}


def rank_figure(overview: Overview) -> Figure:
    """A panel for each measure, with the methods in the order of the first."""
    rankings = overview.gathered.rankings
    lines = {method: line for line, method in enumerate(overview.ranking.mean_ranks)}
    figure = new_figure(height=1.5 + 0.19 * len(lines))
    figure.suptitle(f"Mean ranks over {overview.scope}, with 95% intervals")
    panels = figure.subplots(1, len(rankings), sharey=True)
    for panel, (measure, ranking) in zip(panels, rankings.items(), strict=True):
        _draw_ranks(panel, ranking, lines)
        panel.set_xlabel(f"By {MEASURES[measure]} (1 is best)")
    panels[0].set_yticks(range(len(lines)), [overview.labels[method] for method in lines])
    panels[0].set_ylim(len(lines) - 0.5, -0.5)
    marks = [Line2D([], [], marker="o", **looks) for looks in _STANDINGS.values()]
    figure.legend(handles=marks, loc="outside lower center", ncols=2)
    return figure


def _draw_ranks(panel: Axes, ranking: RankTest, lines: Mapping[str, int]) -> None:
    for method, rank in ranking.mean_ranks.items():
        looks = _STANDINGS[method in ranking.tied]
        panel.plot(ranking.intervals[method], [lines[method]] * 2, color=looks["color"])
        panel.plot(rank, lines[method], marker="o", **looks)
    panel.set_xlim(0.7, len(ranking.mean_ranks) + 0.3)
    panel.xaxis.set_major_locator(MaxNLocator(7, integer=True, min_n_ticks=1))
    panel.grid(axis="y", color="#EEEEEE")


def gain_figure(overview: Overview, gains: pd.DataFrame) -> Figure:
    """A point for each study and base."""
    points = gains.assign(base=gains["base"].map(overview.labels))
    bases = list(points["base"].unique())
    colours = dict(zip(bases, cycle([BLUE, ORANGE, GREEN, PURPLE, VERMILION, SKY, BLACK])))
    markers = dict(zip(bases, cycle("os^DvPX*")))
    figure = new_figure(height=3.7)
    figure.suptitle(f"SST's gain over its base, on {overview.scope}")
    if points.empty:
        figure.text(0.5, 0.5, "These studies have no SST.", ha="center")
        return figure
    panels = figure.subplots(1, 2, sharey=True)
    for panel, (quality, label) in zip(panels, _QUALITIES.items(), strict=True):
        panel.axhline(0, color=GREY, linewidth=0.8, zorder=0)
        looks = {"hue": "base", "palette": colours, "style": "base", "markers": markers, "s": 22}
        sns.scatterplot(points, x=quality, y="gain", ax=panel, **looks)
        panel.get_legend().remove()
        if len(ringed := points[points["synthetic"]]):
            ring = {"s": 110, "facecolor": "none", "edgecolor": GREY, "label": "Synthetic table"}
            panel.scatter(ringed[quality], ringed["gain"], **ring)
        panel.set(xlabel=label, ylabel="Gain in AUGRC (above 0: SST is better)")
    handles, labels = panels[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=min(len(labels), 6))
    return figure
