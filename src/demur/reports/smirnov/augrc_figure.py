"""Each method's AUGRC, and its paired difference from the method that it builds on."""

from collections.abc import Collection, Mapping

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from demur.reports.labels import legend_label, shortened
from demur.reports.smirnov.class_panels import set_title
from demur.reports.smirnov.looks import Look, looks_of
from demur.reports.smirnov.majority import footnote, marked_label
from demur.reports.style import GREY, new_figure
from demur.settings.lineup import methods_named


def augrc_figure(
    title: str, intervals: pd.DataFrame, summary: pd.DataFrame, bases: Collection[str] = ()
) -> Figure:
    figure = new_figure(height=1.3 + 0.24 * len(intervals))
    set_title(figure, f"{title}: AUGRC, with 95% intervals")
    methods = methods_named(intervals["method"], bases)
    looks = looks_of(methods)
    own, paired = figure.subplots(1, 2, sharey=True)
    _draw(own, intervals, looks, "augrc", "AUGRC (lower is better)")
    _draw(paired, intervals, looks, "difference", "Paired difference")
    own.set_yticks(
        range(len(intervals)), [marked_label(each, summary) for each in methods.values()]
    )
    own.set(xlim=(0, None), ylim=(len(intervals) - 0.5, -0.5))
    paired.axvline(0, color=GREY, linewidth=0.8, zorder=1)
    paired.tick_params(left=False)
    paired.spines["left"].set_visible(False)
    for place, baseline in intervals["baseline"].dropna().items():
        paired.text(
            1.02,
            place,
            f"from {shortened(legend_label(methods[baseline]), 14)}",
            transform=paired.get_yaxis_transform(),
            va="center",
            fontsize=8,
        )
    if note := footnote(methods, summary):
        figure.supxlabel(note, fontsize=8)
    return figure


def _draw(
    panel: Axes, intervals: pd.DataFrame, looks: Mapping[str, Look], column: str, label: str
) -> None:
    for place, row in intervals.dropna(subset=column).iterrows():
        colour = looks[row["method"]]["color"]
        marker = looks[row["method"]]["marker"]
        panel.plot([row[f"{column}_low"], row[f"{column}_high"]], [place, place], color=colour)
        panel.plot(row[column], place, color=colour, marker=marker, markersize=4.5)
    panel.set_xlabel(label)
    panel.locator_params(axis="x", nbins=4)
    panel.grid(axis="y", color="#EEEEEE", linewidth=0.6)
