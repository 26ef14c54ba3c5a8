"""A design is a way to choose a system.

A design is a function from a `Problem` to what it `Found`.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from demur._core.arrays import Bools, Floats
from demur._core.seeds import stream
from demur.classifiers.prtools.caps import stratified_rows
from demur.progress import Progress
from demur.selection.fitness import EXCLUDED, Fitness
from demur.selection.genes.cube import System, genes_of, systems_of
from demur.selection.genes.genome import Genome
from demur.selection.genes.training_sets import TrainingPart
from demur.selection.greedy import Picker
from demur.selection.losses import Loss, brier_score, error_rate, loss_of
from demur.selection.members import Pool
from demur.selection.outputs import OutOfFold
from demur.selection.search import Population, evolve
from demur.selection.system import SystemModel
from demur.settings.select import SearchSettings
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels, make_splits


class Problem:
    """A problem consists of training rows and a pool.

    All designs of one problem share its folds and its caches.
    """

    def __init__(
        self,
        classifiers: Sequence[tuple[str, Any]],
        data: Encoded,
        labels: Labels,
        settings: SearchSettings,
        seed: int,
        progress: Progress,
        loss: Loss | None = None,
    ) -> None:
        self.part = TrainingPart(data, labels)
        self.settings = settings
        self.seed = seed
        self.progress = progress
        self.pool = Pool(classifiers, Genome(self.part, settings.dimensions), seed)
        rows = stratified_rows(labels.y, settings.search_rows, stream(seed, "search rows"))
        self.sample = data.take(rows), labels.take(rows)
        self.fitness = Fitness(self.out_of_fold(settings.folds), loss or loss_of(settings))

    def out_of_fold(self, folds: int) -> OutOfFold:
        data, labels = self.sample
        return OutOfFold(self.pool, data, labels, make_splits(labels, folds, self.seed))

    def learn(self, system: System) -> SystemModel:
        """Train the system on all of the rows."""
        uses = Counter(system.members)
        members = tuple(self.pool.learn(member, self.part) for member in uses)
        return SystemModel(system.combiner, members, tuple(uses.values()))

    def described(
        self, system: System, features: Sequence[Any], classes: Sequence[Any]
    ) -> list[dict[str, Any]]:
        """Describe each member, as lists and numbers under the features' and classes' names."""
        return [
            {"classifier": self.pool.names[member[0]], "weight": uses / len(system.members)}
            | self.pool.genome.described(member, self.part, features, classes)
            for member, uses in Counter(system.members).items()
        ]


class Generation(NamedTuple):
    """A population's losses are its errors, unless the fitness is another."""

    mean: float
    best_cube: float
    best_system: float
    best_so_far: float
    """This is the best of all systems tried, whether or not their cubes survived."""


@dataclass(frozen=True)
class Found:
    system: System
    error: float
    """This comes from the folds that chose it, and so is optimistic."""
    loss: float
    """This is optimistic too. It is the error, unless the fitness is another."""
    history: list[Generation] = field(default_factory=list)
    population: Population | None = None


def single_best(problem: Problem) -> Found:
    """The design SB takes the best classifier on all features."""
    return _best(problem.fitness, [System("mean", (member,)) for member in problem.pool.whole])


def no_search(problem: Problem) -> Found:
    """Take the mean of all classifiers on all features."""
    return _best(problem.fitness, [System("mean", tuple(problem.pool.whole))])


def classifiers_alone(problem: Problem) -> Found:
    """The design MCSS-1D is the genetic search, with one gene that stands for all features."""
    whole = genes_of(problem.pool.whole[0])
    return _genetic(problem, 1, lambda cubes: cubes & whole)


def whole_cube(problem: Problem) -> Found:
    """The design MCSS-3D is the genetic search over features, classifiers, combiners and
    `dimensions`."""
    genome = problem.pool.genome
    return _genetic(problem, genome.n_genes, genome.expressed)


def greedy(problem: Problem) -> Found:
    """Build up a weighted mean from a library of members. It has folds of its own."""
    settings = problem.settings
    loss = problem.fitness.loss
    outputs = problem.out_of_fold(settings.library_folds)
    random = stream(problem.seed, "library")
    # The error moves in steps, and picking by it fits the folds' luck.
    guide = brier_score if loss is error_rate else loss
    members = Picker(problem.pool, outputs, guide, settings, random).members(*problem.sample)
    return _best(Fitness(outputs, loss), [System("mean", members)])


DESIGNS: dict[str, Callable[[Problem], Found]] = {
    "SB": single_best,
    "MCSS-1D": classifiers_alone,
    "MCSS-3D": whole_cube,
    "no-search": no_search,
    "greedy": greedy,
}


def _genetic(problem: Problem, n_genes: int, in_full: Callable[[Bools], Bools]) -> Found:
    settings = problem.settings
    pool = problem.pool
    layers = (len(settings.combiners), len(pool.names))
    leader: list[System] = []
    least = EXCLUDED

    def losses_of(cubes: Bools) -> Floats:
        nonlocal least
        systems = systems_of(in_full(cubes), settings.combiners)
        losses = problem.fitness(systems)
        if losses.min() < least:
            leader[:] = [systems[losses.argmin()]]
            least = float(losses.min())
        return losses.reshape(len(cubes), -1)

    history = []
    for population in evolve(losses_of, (*layers, n_genes), settings, stream(problem.seed, "GA")):
        cubes, losses, mean = population
        best_cube = float(losses[0].mean())
        best_system = float(losses.min())
        history.append(Generation(mean, best_cube, best_system, least))
        problem.progress.advance()
    problem.progress.advance(settings.generations + 1 - len(history))
    systems = systems_of(in_full(cubes), settings.combiners) + (leader if settings.archive else [])
    systems = [system for system in systems if system.members]
    best = _best(problem.fitness, systems) if systems else no_search(problem)
    return replace(best, history=history, population=Population(in_full(cubes), losses, mean))


def _best(fitness: Fitness, systems: list[System]) -> Found:
    """Give the first system with the least loss."""
    losses = fitness(systems)
    best = systems[losses.argmin()]
    return Found(best, float(Fitness(fitness.outputs)([best])[0]), float(losses.min()))
