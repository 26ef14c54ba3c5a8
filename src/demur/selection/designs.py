"""Ways to choose a system. A design is a function from a `Problem` to what it `Found`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from demur.arrays import Bools, Floats
from demur.classifiers.caps import stratified_rows
from demur.progress import Progress
from demur.seeds import stream
from demur.selection.cube import System, systems_of
from demur.selection.fitness import EXCLUDED, Fitness, Loss, error_rate
from demur.selection.members import Pool
from demur.selection.outputs import OutOfFold
from demur.selection.search import Population, evolve
from demur.selection.system import SystemModel
from demur.settings.select import SearchSettings
from demur.tables.encoded import Encoded
from demur.tables.folds import Labels, make_splits


class Problem:
    """Training rows and a pool. All designs of one problem share its folds and its caches."""

    def __init__(
        self,
        classifiers: Sequence[tuple[str, Any]],
        data: Encoded,
        labels: Labels,
        settings: SearchSettings,
        seed: int,
        progress: Progress,
        loss: Loss = error_rate,
    ) -> None:
        self.data, self.labels, self.settings = data, labels, settings
        self.seed, self.progress = seed, progress
        self.pool = Pool(classifiers, data, seed)
        rows = stratified_rows(labels.y, settings.search_rows, stream(seed, "search rows"))
        sample = labels.take(rows)
        splits = make_splits(sample, settings.folds, seed)
        self.fitness = Fitness(OutOfFold(self.pool, data.take(rows), sample, splits), loss)

    def learn(self, system: System) -> SystemModel:
        """The system, trained on all of the rows."""
        members = (self.pool.learn(member, self.data, self.labels) for member in system.members)
        return SystemModel(system.combiner, tuple(members))


class Generation(NamedTuple):
    """The errors of a population."""

    mean: float
    best_cube: float
    best_system: float
    best_so_far: float
    """Of all systems tried, whether or not their cubes survived."""


@dataclass(frozen=True)
class Found:
    system: System
    error: float
    """By the folds that chose it, and so optimistic."""
    history: list[Generation] = field(default_factory=list)
    population: Population | None = None


def single_best(problem: Problem) -> Found:
    """SB: the best classifier on all features."""
    pool = problem.pool
    return _best(problem, [System("mean", (pool.whole(c),)) for c in range(len(pool.names))])


def no_search(problem: Problem) -> Found:
    """The mean of all classifiers on all features."""
    pool = problem.pool
    return _best(problem, [System("mean", tuple(map(pool.whole, range(len(pool.names)))))])


def classifiers_alone(problem: Problem) -> Found:
    """MCSS-1D: the genetic search, with one gene that stands for all features."""
    return _genetic(problem, 1)


def whole_cube(problem: Problem) -> Found:
    """MCSS-3D: the genetic search over features, classifiers and combiners."""
    return _genetic(problem, problem.pool.n_genes)


DESIGNS: dict[str, Callable[[Problem], Found]] = {
    "SB": single_best,
    "MCSS-1D": classifiers_alone,
    "MCSS-3D": whole_cube,
    "no-search": no_search,
}


def _genetic(problem: Problem, n_genes: int) -> Found:
    settings, pool = problem.settings, problem.pool
    layers = (len(settings.combiners), len(pool.names))
    leader: list[System] = []
    least = EXCLUDED

    def in_full(cubes: Bools) -> Bools:
        return np.broadcast_to(cubes, (len(cubes), *layers, pool.n_genes))

    def losses_of(cubes: Bools) -> Floats:
        nonlocal least
        systems = systems_of(in_full(cubes), settings.combiners)
        losses = problem.fitness(systems)
        if losses.min() < least:
            leader[:], least = [systems[losses.argmin()]], float(losses.min())
        return losses.reshape(len(cubes), -1)

    history = []
    for population in evolve(losses_of, (*layers, n_genes), settings, stream(problem.seed, "GA")):
        cubes, losses = population
        best_cube, best_system = float(losses[0].mean()), float(losses.min())
        history.append(Generation(population.mean_fitness, best_cube, best_system, least))
        problem.progress.advance()
    problem.progress.advance(settings.generations + 1 - len(history))
    systems = systems_of(in_full(cubes), settings.combiners) + (leader if settings.archive else [])
    systems = [system for system in systems if system.members]
    best = _best(problem, systems) if systems else no_search(problem)
    return Found(best.system, best.error, history, Population(in_full(cubes), losses))


def _best(problem: Problem, systems: list[System]) -> Found:
    """The first system with the least loss."""
    losses = problem.fitness(systems)
    return Found(systems[losses.argmin()], float(losses.min()))
