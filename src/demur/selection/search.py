"""This is the paper's genetic algorithm.

It knows cubes and their layers' losses, and nothing of rows.

The paper's last step returns to mutation, not to a new population. It gives no number for the
density or the crossovers. Cubes survive by their mean, so a good system can die with its cube.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from demur._core.arrays import Bools, Floats
from demur.selection.genes.operators import cross_cubes, cross_layers, mutate
from demur.settings.select import SearchSettings


class Population(NamedTuple):
    """The cubes come fittest first, with the loss of each of their layers."""

    cubes: Bools
    losses: Floats
    mean_fitness: float


def evolve(
    losses_of: Callable[[Bools], Floats],
    shape: tuple[int, int, int],
    settings: SearchSettings,
    random: np.random.Generator,
) -> Iterator[Population]:
    """Give the first population, and then each generation's. `losses_of` gives cubes × layers."""
    cubes = random.random((settings.population, *shape)) < settings.density
    parents = _fittest(cubes, losses_of(cubes), len(cubes))
    yield parents
    unchanged = 0
    for _ in range(settings.generations):
        cubes = mutate(parents.cubes, settings.mutation, random)
        cubes = cross_layers(cubes, settings.layer_crossover, random)
        cubes = cross_cubes(cubes, settings.cube_crossover, random)
        losses = np.concatenate([parents.losses, losses_of(cubes)])
        survivors = _fittest(np.concatenate([parents.cubes, cubes]), losses, len(cubes))
        unchanged = 0 if survivors.mean_fitness < parents.mean_fitness else unchanged + 1
        yield (parents := survivors)
        if unchanged == settings.patience:
            return


def _fittest(cubes: Bools, losses: Floats, count: int) -> Population:
    """Keep those with the least mean loss over their layers. Of equals, the older survive."""
    fitness = losses.mean(axis=1)
    order = fitness.argsort(kind="stable")[:count]
    return Population(cubes[order], losses[order], float(fitness[order].mean()))
