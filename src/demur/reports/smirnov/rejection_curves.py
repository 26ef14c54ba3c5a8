"""Accuracy/rejection and TPr/rejection graphs: Figures 2 to 4 of Smirnov et al."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from demur._core.arrays import Floats
from demur.catalogue import Kind, Method
from demur.reports.smirnov.class_panels import ClassPanels
from demur.reports.smirnov.looks import Look, looks_of
from demur.reports.smirnov.majority import footnote, marked_label
from demur.settings.lineup import base_of, methods_named

_LINE: Look = {"linewidth": 1.2, "markersize": 3.6, "markeredgewidth": 0, "clip_on": False}
_BEST = "Best possible"
_BEST_LOOK: Look = {"color": "#B4B4B4", "linewidth": 2.6, "zorder": 1, "label": _BEST}
_MOST_BANDS = 6  # more would hide one another, so then only the base has one
_Z = 1.96


class Curve(NamedTuple):
    rejection: Floats
    rate: Floats
    low: Floats
    high: Floats

    @classmethod
    def of(cls, points: pd.DataFrame, rows: int) -> "Curve":
        """Give a sweep's rejection and rate as far as enough of its rows are accepted, with
        Wilson's 95% interval at each point."""
        rejection, rate = points.dropna().drop_duplicates().to_numpy().T
        accepted = np.rint(rows * (1 - rejection))
        spread = _Z * np.sqrt(accepted * rate * (1 - rate) + _Z**2 / 4)
        centre = accepted * rate + _Z**2 / 2
        low, high = ((centre + sign * spread) / (accepted + _Z**2) for sign in (-1, 1))
        is_kept = accepted >= fewest_accepted(rows)
        return cls(rejection[is_kept], rate[is_kept], low[is_kept], high[is_kept])


def fewest_accepted(rows: int) -> float:
    """Tell where a curve stops, since a rate among fewer rows is mostly noise.

    >>> [fewest_accepted(rows) for rows in (40, 500, 6000)]
    [20.0, 50, 300.0]
    """
    return max(min(50, rows / 2), rows / 20)


def rejection_curves(
    title: str,
    sweeps: pd.DataFrame,
    summary: pd.DataFrame,
    base: str,
    classes: Mapping[str, int],
    best_possible: pd.DataFrame | None = None,
    *,
    bases: Collection[str] = (),
    of_scores: bool = False,
) -> Figure:
    """Draw a base with its MCT, its SST and the methods without one base, or with its scores."""
    methods = methods_named(summary["method"], bases)
    looks = looks_of(methods)
    shown = [name for name in methods if _is_shown(methods[name], base, of_scores)]
    banded = shown if len(shown) <= _MOST_BANDS else [base]
    by_method = {name: sweeps[sweeps["method"] == name] for name in shown}
    for name in shown:
        looks[name] = looks[name] | {"label": marked_label(methods[name], summary)}
    looks[base]["zorder"] = 3  # many scores rank almost as it does

    subject = "scores on {}" if of_scores else "{} as the base"
    heading = f"{title}: {subject.format(methods[base].label)}"
    panels = ClassPanels.of(heading, classes, "Rejection rate")

    def curves(columns: list[str], rows: int) -> dict[str, Curve]:
        return {name: Curve.of(sweep[columns], rows) for name, sweep in by_method.items()}

    for name, panel in panels.by_class.items():
        _draw(panel, curves([f"rejection_{name}", f"tpr_{name}"], classes[name]), looks, banded)
        panel.set_ylabel("TPr")
    if best_possible is not None:
        # It bounds no single class, which a method may favour at the others' cost.
        by_method[_BEST] = best_possible
        looks[_BEST] = _BEST_LOOK
    _draw(panels.overall, curves(["rejection", "accuracy"], sum(classes.values())), looks, banded)
    panels.overall.set_ylabel("Accuracy")
    bands = "Bands are" if banded == shown else f"The band of {methods[base].label} is"
    note = f"{bands} 95% at each point. A curve stops where few rows are left."
    panels.add_legend("\n".join(filter(None, [note, footnote(shown, summary)])))
    return panels.figure


def _is_shown(method: Method, base: str, of_scores: bool) -> bool:
    if method.kind == Kind.SCORE:
        return of_scores and base_of(method) == base
    return method.name == base or (not of_scores and base_of(method) in (base, None))


def _draw(
    panel: Axes, curves: Mapping[str, Curve], looks: Mapping[str, Look], banded: Collection[str]
) -> None:
    for place, (name, curve) in enumerate(curves.items()):
        # A marker is always on a threshold, so a curve of a single point shows too.
        spots = [(step + place / len(curves)) / 5 for step in range(5)]
        marked = sorted({int(abs(curve.rejection - spot).argmin()) for spot in spots})
        panel.plot(curve.rejection, curve.rate, markevery=marked, **(_LINE | looks[name]))
        if name in banded:
            shade: Look = {"color": looks[name]["color"], "alpha": 0.12, "linewidth": 0}
            panel.fill_between(curve.rejection, curve.low, curve.high, **shade)
    # A band widens towards its end, where it may leave the panel.
    lowest = min(min(curve.rate.min(), curve.low[0]) for curve in curves.values())
    highest = max(max(curve.rate.max(), curve.high[0]) for curve in curves.values())
    margin = 0.04 * (highest - lowest)
    panel.set_ylim(lowest - margin, highest + margin)
    panel.grid(color="#EEEEEE", linewidth=0.6)
