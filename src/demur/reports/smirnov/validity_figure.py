"""The observed error of prediction sets against the significance level ε."""

from collections.abc import Collection, Mapping
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from demur.catalogue import Method
from demur.reports.labels import legend_label
from demur.reports.smirnov.class_panels import ClassPanels
from demur.reports.smirnov.looks import Look, looks_of
from demur.reports.style import BLACK
from demur.settings.lineup import base_of, methods_named

_MONDRIAN_LOOK: Look = {"color": BLACK}  # no base has p-values, so their colour is free
_DASHES = ["-", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1, 1, 1, 1, 1)), (0, (8, 2)), (0, (1, 3))]


def validity_figure(
    title: str, validity: pd.DataFrame, classes: Mapping[str, int], bases: Collection[str]
) -> Figure:
    looks = _looks(methods_named(validity["method"].unique(), bases))
    panels = ClassPanels.of(f"{title}: validity of the p-values", classes, "Significance ε")
    _draw(panels.overall, validity, "error", sum(classes.values()), looks)
    for name, panel in panels.by_class.items():
        _draw(panel, validity, f"error_{name}", classes[name], looks)
    panels.add_legend()
    return panels.figure


def _looks(methods: Mapping[str, Method]) -> dict[str, Look]:
    """The colours are those of the other figures, with a dash for each base."""
    plain = {name: method for name, method in methods.items() if not method.mondrian_of}
    stacked = {name: base_of(method) for name, method in plain.items() if method.members}
    dashes = dict(zip(dict.fromkeys(stacked.values()), cycle(_DASHES)))
    looks = looks_of(plain)
    for name, base in stacked.items():
        looks[name] = looks[name] | {"linestyle": dashes[base]}
    for name, method in methods.items():
        look = looks[method.mondrian_of] | _MONDRIAN_LOOK if method.mondrian_of else looks[name]
        looks[name] = look | {"label": legend_label(method)}
    return looks


def _draw(
    panel: Axes, validity: pd.DataFrame, column: str, rows: int, looks: dict[str, Look]
) -> None:
    for place, (method, look) in enumerate(looks.items()):
        observed = validity[validity["method"] == method]
        panel.plot(
            observed["significance"],
            observed[column],
            linewidth=1,
            markevery=(4 + place * 25 // len(looks), 25),
            markersize=3.4,
            markeredgewidth=0,
            **look,
        )
    exact = np.linspace(0, 1, 101)
    margin = 1.96 * np.sqrt(exact * (1 - exact) / rows)
    panel.fill_between(
        exact, exact - margin, exact + margin, color="#D4D4D4", label="Error = ε, 95% band"
    )
    panel.set(ylabel="Observed error", ylim=(-0.02, 1.02))
