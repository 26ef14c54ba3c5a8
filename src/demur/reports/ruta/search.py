"""Figures 3 and 4: the search's course, and its final population."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import MaxNLocator

from demur.reports.labels import shortened
from demur.reports.ruta.study import DESIGN, StudyResults
from demur.reports.style import BLACK, BLUE, GREEN, ORANGE, VERMILION, new_figure

MOST_LABELLED_CUBES = 20


def evolution_figure(studies: Sequence[StudyResults]) -> Figure:
    figure, panels = panels_for(len(studies), 3.0)
    for axes, study in zip(panels, studies, strict=True):
        _draw_evolution(axes, study)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def population_figure(studies: Sequence[StudyResults]) -> Figure:
    cubes = max(study.results.population.cube.max() + 1 for study in studies)
    figure, panels = panels_for(len(studies), 1.3 + 0.22 * np.clip(cubes, 6, MOST_LABELLED_CUBES))
    for axes, study in zip(panels, studies, strict=True):
        _draw_population(axes, study)
    marks = [
        Patch(fill=False, color=BLACK, lw=2, label="best combiner on average"),
        Patch(fill=False, color=VERMILION, lw=1.6, ls="--", label="best system"),
    ]
    figure.legend(handles=marks, loc="outside lower center", ncols=2)
    return figure


def panels_for(count: int, height: float) -> tuple[Figure, list[Axes]]:
    columns = min(count, 2)
    rows = (count + 1) // 2
    figure = new_figure(height=height * rows + 0.4)
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def _draw_evolution(axes: Axes, study: StudyResults) -> None:
    history = study.results.history
    for place, (_, run) in enumerate(history[history.design == DESIGN].groupby("run")):
        label = None if place else "population mean, each run"
        axes.step(run.generation, 100 * run["mean"], c="#CCCCCC", where="post", lw=0.7, label=label)
    shown = study.shown(history)
    for column, label, colour, dashes in (
        ("mean", "population mean (fitness)", BLUE, "-"),
        ("best_cube", "best cube", GREEN, "--"),
        ("best_so_far", "best system tried so far", ORANGE, "-."),
        ("best_system", "best system in the population", VERMILION, "-"),
    ):
        style: dict[str, Any] = {
            "c": colour,
            "ls": dashes,
            "marker": "o" if len(shown) == 1 else None,
        }
        axes.step(shown.generation, 100 * shown[column], where="post", label=label, **style)
    axes.axhline(100 * study.held_out_loss, c=BLACK, ls=":", label="held out, mean of runs")
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    axes.set(title=study.heading, xlabel="Generation", ylabel=f"{study.loss} (%)")


def _draw_population(axes: Axes, study: StudyResults) -> None:
    combiners = study.space["combiners"]
    errors = 100 * study.shown(study.results.population).error.to_numpy().reshape(
        -1, len(combiners)
    )
    best = errors.min()
    # An excluded combiner counts as 100%, which would leave no contrast among the others.
    worst = max(errors.max(where=errors < 100, initial=best), best + 0.1)
    margin = 0.05 * (worst - best)
    mesh = axes.pcolormesh(errors, cmap="Blues", vmin=best - margin, vmax=worst)
    axes.figure.colorbar(mesh, ax=axes, label=f"{study.loss} (%),\nin the search")
    if len(errors) <= MOST_LABELLED_CUBES:
        for (cube, layer), error in np.ndenumerate(errors):
            ink = "white" if error > best + 0.55 * (worst - best) else BLACK
            axes.text(
                layer + 0.5, cube + 0.5, f"{error:.1f}", c=ink, ha="center", va="center", size=7.5
            )
    frame: dict[str, Any] = {"fill": False, "clip_on": False}
    column = errors.mean(axis=0).argmin()
    axes.add_patch(Rectangle((column, 0), 1, len(errors), color=BLACK, lw=2, **frame))
    cube, layer = divmod(int(errors.argmin()), len(combiners))
    axes.add_patch(
        Rectangle((layer + 0.08, cube + 0.1), 0.84, 0.8, color=VERMILION, lw=1.4, ls="--", **frame)
    )
    step = -(-len(errors) // MOST_LABELLED_CUBES)
    label_grid(axes, combiners, [str(c) if c % step == 0 else "" for c in range(len(errors))])
    axes.set(title=f"{study.heading}\nbest system here: {best:.2f}%", ylabel="Cube, fittest first")


def label_grid(axes: Axes, columns: Sequence[str], rows: Sequence[str]) -> None:
    labels = [shortened(name, 18) for name in columns]
    axes.set_xticks(
        np.arange(len(columns)) + 0.5, labels, rotation=40, ha="right", rotation_mode="anchor"
    )
    axes.set_yticks(np.arange(len(rows)) + 0.5, rows)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.invert_yaxis()
