"""Accuracy/rejection and TPr/rejection graphs: Figures 2 to 4 of Smirnov et al."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from demur.catalogue import Kind, Method
from demur.reports.smirnov.class_panels import ClassPanels
from demur.reports.smirnov.majority import footnote, marked_label
from demur.reports.style import BLACK, BLUE, GREEN, GREY, ORANGE, PURPLE, SKY, VERMILION
from demur.settings.lineup import SST_ALL, TCMNN, base_of, methods_named

Look = dict[str, Any]

_LOOKS: dict[str | Kind, Look] = {
    Kind.BASE: {"color": BLACK, "linestyle": (0, (1, 1)), "marker": "o"},
    Kind.MCT: {"color": ORANGE, "linestyle": (0, (4, 1.5)), "marker": "^"},
    Kind.SST: {"color": BLUE, "linestyle": "-", "marker": "s"},
    TCMNN: {"color": GREEN, "linestyle": (0, (5, 1.2, 1, 1.2)), "marker": "D"},
    SST_ALL: {"color": VERMILION, "linestyle": (0, (8, 1.5)), "marker": "h"},
}
_LINE: Look = {"linewidth": 1.2, "markersize": 3.6, "markeredgewidth": 0, "clip_on": False}
_BEST_LOOK: Look = {"color": "#C8C8C8", "linewidth": 3.2, "zorder": 1}


def looks_of(methods: Mapping[str, Method]) -> dict[str, Look]:
    """A colour, dash and marker for each kind of method, the same in every figure."""
    colours = cycle([PURPLE, SKY, GREY])
    markers = cycle("vPX*")
    return {
        name: _LOOKS.get(name)
        or _LOOKS.get(method.kind)
        or {"color": next(colours), "linestyle": (0, (2, 1)), "marker": next(markers)}
        for name, method in methods.items()
    }


def rejection_curves(
    title: str,
    sweeps: pd.DataFrame,
    summary: pd.DataFrame,
    base: str,
    classes: Mapping[str, int],
    best_possible: pd.DataFrame | None = None,
) -> Figure:
    """A base, its MCT and SST, `sst-all`, and the methods that need no base."""
    methods = methods_named(sweeps["method"].unique())
    looks = looks_of(methods)
    shown = {name: each for name, each in methods.items() if base_of(each) in (base, None)}
    curves = [
        (sweeps[sweeps["method"] == name], looks[name] | {"label": marked_label(each, summary)})
        for name, each in shown.items()
    ]
    if best_possible is not None:
        curves.append((best_possible, _BEST_LOOK | {"label": "Best possible"}))

    panels = ClassPanels.of(
        f"{title}: {methods[base].label} as the base", classes, "Rejection rate"
    )
    _draw(panels.overall, curves, "rejection", "accuracy", "Accuracy")
    for name, panel in panels.by_class.items():
        _draw(panel, curves, f"rejection_{name}", f"tpr_{name}", "TPr")
    panels.add_legend(footnote(shown, summary))
    return panels.figure


def _draw(panel: Axes, curves: list[tuple[pd.DataFrame, Look]], x: str, y: str, label: str) -> None:
    for place, (sweep, look) in enumerate(curves):
        points = sweep[[x, y]].dropna().drop_duplicates().to_numpy()
        # A marker is always on a threshold, so a curve of a single point shows too.
        spots = [(step + place / len(curves)) / 5 for step in range(5)]
        marked = sorted({int(abs(points[:, 0] - spot).argmin()) for spot in spots})
        panel.plot(*points.T, markevery=marked, **(_LINE | look))
    lowest = min(0.95, *(sweep[y].min() for sweep, _ in curves))
    margin = 0.03 * (1 - lowest)
    panel.set(ylabel=label, ylim=(lowest - margin, 1 + margin))
    panel.grid(color="#EEEEEE", linewidth=0.6)
