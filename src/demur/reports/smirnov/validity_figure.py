"""The observed error of prediction sets against the significance level ε."""

from collections.abc import Mapping
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from demur.methods.names import is_mondrian, parts_of
from demur.reports.labels import legend_label
from demur.reports.smirnov.class_panels import ClassPanels
from demur.reports.smirnov.rejection_curves import Look, looks_of
from demur.reports.style import BLACK
from demur.settings.compare import MONDRIAN

_MONDRIAN_LOOK: Look = {"color": BLACK}  # no base has p-values, so their colour is free
_DASHES = ["-", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1, 1, 1, 1, 1)), (0, (8, 2)), (0, (1, 3))]


def validity_figure(title: str, validity: pd.DataFrame, classes: Mapping[str, int]) -> Figure:
    methods = list(validity["method"].unique())
    looks = _dashed_by_base(looks_of([method for method in methods if not is_mondrian(method)]))
    for twin in filter(is_mondrian, methods):
        looks[twin] = looks[twin.removeprefix(MONDRIAN)] | _MONDRIAN_LOOK
    panels = ClassPanels.of(f"{title}: validity of the p-values", classes, "Significance ε")
    _draw(panels.overall, validity, "error", sum(classes.values()), looks)
    for name, panel in panels.by_class.items():
        _draw(panel, validity, f"error_{name}", classes[name], looks)
    panels.add_legend()
    return panels.figure


def _dashed_by_base(looks: dict[str, Look]) -> dict[str, Look]:
    bases = dict.fromkeys(base for kind, base in map(parts_of, looks) if kind)
    dashes = dict(zip(bases, cycle(_DASHES)))
    return {
        method: look | {"linestyle": dashes.get(parts_of(method)[1], look["linestyle"])}
        for method, look in looks.items()
    }


def _draw(
    panel: Axes, validity: pd.DataFrame, column: str, rows: int, looks: dict[str, Look]
) -> None:
    for place, (method, look) in enumerate(looks.items()):
        observed = validity[validity["method"] == method]
        panel.plot(
            observed["significance"],
            observed[column],
            label=legend_label(method),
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
