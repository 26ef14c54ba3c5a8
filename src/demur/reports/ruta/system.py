"""Figure 5: what the chosen system gives to each classifier."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from demur.reports.labels import shortened
from demur.reports.ruta.search import label_grid, panels_for
from demur.reports.ruta.study import StudyResults
from demur.reports.style import BLACK, BLUE

MOST_FEATURES = 80
MOST_CLASSES = 20
UNSELECTED = "#E8E8E8"
LIGHTEST = "#BFDDF0"
SHADES = LinearSegmentedColormap.from_list("weight", [LIGHTEST, BLUE]).with_extremes(bad=UNSELECTED)
LIMITS = {"limited below": "v", "limited above": "^"}
MARK: dict[str, Any] = {"ls": "", "ms": 5, "mfc": "white", "mec": BLACK, "mew": 0.6}


def system_figure(studies: Sequence[StudyResults]) -> Figure:
    grids = list(map(_Grid, studies))
    lines = max(len(grid.weights) for grid in grids)
    figure, panels = panels_for(len(studies), 1.6 + 0.14 * max(lines, 8))
    for axes, grid in zip(panels, grids, strict=True):
        grid.draw(axes, name_length=40 if len(studies) == 1 else 22)
    marks: list[Any] = [Patch(color=BLUE, label="selected")]
    if any(len({member["weight"] for member in grid.members}) > 1 for grid in grids):
        marks.append(Patch(color=LIGHTEST, label="with less weight"))
    marks.append(Patch(color=UNSELECTED, label="left out"))
    if any("ranges" in study.space["dimensions"] for study in studies):
        marks += [Line2D([], [], marker=m, label=label, **MARK) for label, m in LIMITS.items()]
    figure.legend(handles=marks, loc="outside lower center", ncols=len(marks), columnspacing=1)
    return figure


class _Grid:
    """A column for each classifier. Lines for features, classes set apart, and rows left out."""

    def __init__(self, study: StudyResults) -> None:
        self.study = study
        self.members = study.system["members"]
        space = study.space
        self.classifiers = space["classifiers"]
        features = self._weights(space["features"], [m["features"] for m in self.members])
        lesser_sides = [(member.get("sides") or [[]])[0] for member in self.members]
        classes = self._weights(space["classes"], lesser_sides)
        parts = {
            "feature": _heaviest(features, MOST_FEATURES),
            "class": _heaviest(classes[classes.any(axis=1)], MOST_CLASSES),
        }
        if "rows" in space["dimensions"]:
            edits = [["rows"] if member["rows_left_out"] else [] for member in self.members]
            parts["rows"] = self._weights(["rows"], edits)
        self.weights = pd.concat(parts)

    def _weights(self, names: list[str], chosen: list[list[str]]) -> pd.DataFrame:
        """Names × classifiers: the weight of the members that chose each."""
        weights = np.zeros((len(names), len(self.classifiers)))
        for member, own in zip(self.members, chosen, strict=True):
            weights[np.isin(names, own), self._column(member)] += member["weight"]
        return pd.DataFrame(weights)

    def _column(self, member: dict[str, Any]) -> int:
        return self.classifiers.index(member["classifier"])

    def draw(self, axes: Axes, name_length: int) -> None:
        study = self.study
        system = self.study.system
        weights = self.weights.to_numpy()
        shades = np.ma.masked_equal(weights / weights.max(), 0)
        axes.pcolormesh(shades.filled(np.nan), cmap=SHADES, vmin=0, vmax=1, lw=0)
        axes.hlines(range(len(weights) + 1), 0, weights.shape[1], "white", lw=1)
        axes.vlines(range(weights.shape[1] + 1), 0, len(weights), "white", lw=1)
        self._mark_ranges(axes)
        if "rows" in study.space["dimensions"]:
            self._count_rows(axes, shades[-1].filled(0))
        labels = [self._label(kind, place, name_length) for kind, place in self.weights.index]
        label_grid(axes, self.classifiers, labels)
        error = f"search error {system['search_error']:.2%}"
        axes.set_title(f"{study.heading}\n{study.design}: {system['combiner']}\n{error}")
        if (width := len(study.space["features"])) > MOST_FEATURES:
            axes.set_ylabel(f"The {MOST_FEATURES} most selected of {width:,} features")

    def _label(self, kind: str, place: int, length: int) -> str:
        if kind == "rows":
            return "most rows left out"
        if kind == "class":
            return f"{shortened(self.study.space['classes'][place], length - 6)} set apart"
        # Each name has its number, for those that are cut short or that the font cannot show.
        return f"{shortened(self.study.space['features'][place], length)} [{place}]"

    def _mark_ranges(self, axes: Axes) -> None:
        names = self.study.space["features"]
        lines = {names[place]: line for line, place in enumerate(self.weights.loc["feature"].index)}
        for end, marker in enumerate(LIMITS.values()):
            cells = {
                (self._column(member) + 0.35 + 0.3 * end, lines[name] + 0.5)
                for member in self.members
                for name, limits in member.get("ranges", {}).items()
                if name in lines and limits[end] is not None
            }
            if cells:
                axes.plot(*zip(*sorted(cells), strict=True), marker=marker, **MARK)

    def _count_rows(self, axes: Axes, shades: np.ndarray) -> None:
        for column in np.flatnonzero(shades):
            most = max(len(m["rows_left_out"]) for m in self.members if self._column(m) == column)
            spot = column + 0.5, len(self.weights) - 0.5
            ink = "white" if shades[column] > 0.6 else BLACK
            axes.text(*spot, f"{most:,}", c=ink, ha="center", va="center_baseline", size=7)


def _heaviest(weights: pd.DataFrame, most: int) -> pd.DataFrame:
    return weights.loc[weights.sum(axis=1).nlargest(most).index].sort_index()
