"""The figures over many studies: mean ranks, and SST's gain against its base's qualities."""

from itertools import cycle
from math import ceil

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from demur.methods.compare.ranking import RankTest
from demur.reports.labels import legend_label, shortened
from demur.reports.smirnov.class_panels import set_title
from demur.reports.smirnov.looks import looks_of
from demur.reports.style import BLACK, BLUE, GREEN, GREY, ORANGE, PURPLE, SKY, VERMILION, new_figure
from demur.settings.lineup import methods_named

_CLIQUE_SPACING = 0.45
_QUALITIES = {"accuracy": "The base's accuracy", "calibration_error": "Its calibration error"}


def rank_figure(scope: str, ranking: RankTest) -> Figure:
    """A critical-difference diagram. Heights count lines of text down from the axis."""
    ranks = ranking.mean_ranks
    cliques = ranking.cliques
    worst = max(len(ranks), 2)
    on_the_left = ceil(len(ranks) / 2)
    first_line = 1.2 + _CLIQUE_SPACING * len(cliques)
    figure = new_figure(height=1.5 + 0.21 * (first_line + on_the_left))
    set_title(figure, f"Mean rank by AUGRC over {scope}")
    panel = figure.subplots()
    panel.set(xlim=(1, worst), ylim=(first_line + on_the_left - 0.5, 0), yticks=[])
    panel.set_xticks(range(1, worst + 1, ceil(worst / 16)))
    panel.xaxis.tick_top()
    panel.spines[["left", "bottom"]].set_visible(False)
    panel.spines["top"].set_visible(True)
    methods = methods_named(ranks)
    looks = looks_of(methods)
    for place, (method, rank) in enumerate(ranks.items()):
        is_left = place < on_the_left
        line = first_line + (place if is_left else len(ranks) - 1 - place)
        end = 1 if is_left else worst
        colour = looks[method]["color"]
        panel.plot([rank, rank, end], [0, line, line], color=colour, linewidth=0.9, clip_on=False)
        name = shortened(legend_label(methods[method]), 26)
        _name(panel, f"{name}  {rank:.1f}" if is_left else f"{rank:.1f}  {name}", end, line)
    for place, clique in enumerate(cliques):
        height = 0.6 + _CLIQUE_SPACING * place
        panel.plot(clique, [height, height], color=BLACK, linewidth=2.6, clip_on=False)
    figure.supxlabel(
        f"Friedman's p = {ranking.p_value:.2g}. Bars join methods that do not differ at 5% "
        f"(Nemenyi's critical difference: {ranking.critical_difference:.1f}).",
        fontsize=8,
    )
    return figure


def _name(panel: Axes, text: str, end: int, line: float) -> None:
    offset, side = (-4, "right") if end == 1 else (4, "left")
    panel.annotate(
        text, (end, line), (offset, 0), textcoords="offset points", ha=side, va="center", size=8.5
    )


def gain_figure(scope: str, gains: pd.DataFrame) -> Figure:
    """A point for each study and base."""
    points = gains.assign(base=gains["base"].map(methods_named(gains["base"])).map(legend_label))
    bases = list(points["base"].unique())
    colours = dict(zip(bases, cycle([BLUE, ORANGE, GREEN, PURPLE, VERMILION, SKY, BLACK])))
    markers = dict(zip(bases, cycle("os^DvPX*")))
    figure = new_figure(height=3.7)
    set_title(figure, f"SST's gain over its base, on {scope}")
    panels = figure.subplots(1, 2, sharey=True)
    for panel, (quality, label) in zip(panels, _QUALITIES.items(), strict=True):
        panel.axhline(0, color=GREY, linewidth=0.8, zorder=0)
        looks = {"hue": "base", "palette": colours, "style": "base", "markers": markers, "s": 30}
        sns.scatterplot(points, x=quality, y="gain", ax=panel, **looks)
        panel.get_legend().remove()
        if len(ringed := points[points["synthetic"]]):
            ring = {"s": 110, "facecolor": "none", "edgecolor": GREY, "label": "Synthetic table"}
            panel.scatter(ringed[quality], ringed["gain"], **ring)
        panel.set(xlabel=label, ylabel="Gain in AUGRC (above 0: SST is better)")
    handles, labels = panels[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=min(len(labels), 5))
    return figure
