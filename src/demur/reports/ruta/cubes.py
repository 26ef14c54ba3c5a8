"""Figures 1 and 2: the incidence cube, and the operators at work on cubes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from demur._core.arrays import Bools, Floats, Ints
from demur._core.seeds import stream
from demur.reports.labels import shortened
from demur.reports.ruta.search import panels_for
from demur.reports.ruta.study import StudyResults
from demur.reports.style import BLACK, BLUE, new_figure
from demur.selection.genes.operators import cross_cubes, cross_layers, mutate
from demur.settings.select import SearchSettings

# A layer is one unit wide, and recedes up and to the right.
SLANT = 0.45
DEPTH = 0.3
THICKNESS = 0.04
PITCH = 0.37
# By parent, then by gene. As in the paper, a set gene is light.
COLOURS = np.array([[to_rgb(BLUE), to_rgb("#D5EAF7")], [to_rgb("#A85400"), to_rgb("#FCE7BE")]])
EXAMPLE_SHAPE = (4, 4, 5)


def cube_figure(studies: Sequence[StudyResults]) -> Figure:
    """Draw each study's fittest final cube, with its layers drawn apart."""
    figure, panels = panels_for(len(studies), 4.0)
    for axes, study in zip(panels, studies, strict=True):
        cube = study.fittest_cube
        _draw_cube(axes, cube, np.zeros(cube.shape, np.int64))
        _label_cube(axes, study)
    marks = [
        Patch(
            fc=COLOURS[0, 1],
            ec=BLUE,
            label="1: the classifier sees the feature, under this combiner",
        ),
        Patch(fc=COLOURS[0, 0], ec=BLUE, label="0: it does not"),
    ]
    figure.legend(handles=marks, loc="outside lower center", ncols=2)
    return figure


def operator_steps(seed: int) -> list[tuple[str, Bools, Ints]]:
    """Two random cubes through one generation: each step's genes, and the cell each began in."""
    settings = SearchSettings()
    random = stream(seed, "operators")
    genes = random.random((2, *EXAMPLE_SHAPE)) < settings.density
    homes = np.arange(genes.size).reshape(genes.shape)
    mutated = mutate(genes, settings.mutation, random)
    within = cross_layers(homes, settings.layer_crossover, random)
    between = cross_cubes(within, settings.cube_crossover, random)
    return [
        ("Parents A and B", genes, homes),
        ("Mutation", mutated, homes),
        ("Crossover of layers", mutated.ravel()[within], within),
        ("Crossover of cubes", mutated.ravel()[between], between),
    ]


def operators_figure(seed: int) -> Figure:
    figure = new_figure(height=4.2)
    steps = operator_steps(seed)
    grid = figure.subplots(2, len(steps))
    _, last_genes, last_homes = steps[0]
    for column, (title, genes, homes) in zip(grid.T, steps, strict=True):
        touched = (genes != last_genes) | (homes != last_homes)
        for axes, *cube in zip(column, genes, homes // genes[0].size, touched, strict=True):
            _draw_cube(axes, *cube)
        column[0].set_title(title)
        last_genes = genes
        last_homes = homes
    marks = [
        Patch(fc=COLOURS[parent, gene], ec=COLOURS[parent, 0], label=f"{gene}, from {name}")
        for parent, name in enumerate("AB")
        for gene in (1, 0)
    ]
    dot = Line2D([], [], ls="", marker="o", ms=4, mfc=BLACK, mec="white", label="flipped or moved")
    figure.legend(handles=[*marks, dot], loc="outside lower center", ncols=5, columnspacing=1)
    return figure


def _position(shape: tuple[int, ...], layer: Any, classifier: Any, feature: Any) -> Floats:
    depth = classifier / shape[1]
    return np.stack([feature / shape[2] + SLANT * depth, DEPTH * depth - PITCH * layer], axis=-1)


def _draw_cube(axes: Axes, genes: Bools, parents: Ints, touched: Bools | None = None) -> None:
    layer, classifier, feature = np.indices(genes.shape).reshape(3, -1)
    a, b, c, d = (
        _position(genes.shape, layer, classifier + back, feature + right)
        for back, right in ((0, 0), (0, 1), (1, 1), (1, 0))
    )
    colours = COLOURS[parents.ravel(), genes.ravel().astype(np.int64)]
    down = [0, THICKNESS]
    for corners, seen, light in (
        ((a, b, c, d), slice(None), 1.0),
        ((a, b, b - down, a - down), classifier == 0, 0.85),
        ((b, c, c - down, b - down), feature == genes.shape[2] - 1, 0.7),
    ):
        faces = np.stack(corners, axis=1)[seen]
        width = min(0.4, 5 / genes.shape[2])
        axes.add_collection(
            PolyCollection(list(faces), fc=colours[seen] * light, ec="#444444", lw=width)
        )
    if touched is not None:
        across, up = ((a + c) / 2)[touched.ravel()].T
        axes.scatter(across, up, s=8, c=BLACK, edgecolors="white", linewidths=0.5)
    axes.autoscale_view()
    axes.set_axis_off()


def _label_cube(axes: Axes, study: StudyResults) -> None:
    combiners = study.space["combiners"]
    classifiers = study.space["classifiers"]
    features = study.space["features"]
    bottom = -PITCH * (len(combiners) - 1) - THICKNESS
    for layer, name in enumerate(combiners):
        axes.text(-0.03, -PITCH * layer, name, ha="right", va="center")
    if len(classifiers) <= 8:
        for place, name in enumerate(classifiers):
            depth = (place + 0.5) / len(classifiers)
            spot = 1.07 + SLANT * depth, bottom + DEPTH * depth
            axes.text(*spot, shortened(name, 12), va="center", size=6)
    step = -(-len(features) // 10)
    for place in range(0, len(features), step):
        name = shortened(features[place], 14) if step == 1 else str(place)
        spot = (place + 0.5) / len(features), bottom - 0.03
        axes.text(*spot, name, ha="right", va="top", rotation=40, rotation_mode="anchor", size=7)
    sizes = (
        f"{len(features)} features × {len(classifiers)} classifiers × {len(combiners)} combiners"
    )
    axes.set(
        title=f"{study.heading}\n{sizes}", xlim=(-0.45, 1.8), ylim=(bottom - 0.05, DEPTH + 0.03)
    )
