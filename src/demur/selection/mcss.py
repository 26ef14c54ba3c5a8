"""This estimator runs Ruta's multidimensional selection."""

from collections import Counter
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import pandas as pd
from threadpoolctl import threadpool_limits

from demur._core.seeds import seed_from
from demur.catalogue import PAPER_CLASSIFIERS
from demur.classifiers.base import ProbabilityClassifier
from demur.errors import InputError, check_known
from demur.progress import Progress
from demur.selection.designs import DESIGNS, Found, Generation, Problem
from demur.selection.system import SystemModel
from demur.settings.select import SearchSettings, SelectSettings
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels


@dataclass(eq=False, repr=False)  # only its constructor, which stores the settings
class MCSSClassifier(ProbabilityClassifier):
    """A multiple classifier system whose features, classifiers and combiner are selected together.

    Parameters
    ----------
    classifiers : list or None
        The pool: names (`klclc`, `loglc`, `ldc`, `qdc`, `pfsvc`, `lmnc`, `c45`, `nb`, `nn`), any
        classifiers, or (name, classifier) pairs. None is the paper's six.
    combiners : list of str or None
        Any of `mean`, `min`, `max`, `product` and `majority`. None is all five.
    population, generations : int
        The number of cubes, and the most generations.
    mutation : float
        The chance that a gene flips.
    patience : int or None
        Stop once the mean fitness has not changed for this many generations.
    layer_crossover, cube_crossover : float
        The chance that a pair of layers, and a pair of cubes, is crossed.
    density : float
        The chance that a gene of the first population is 1.
    archive : bool
        Take the best of all systems tried, and not only of the final population.
    folds : int
        Of the cross-validation that gives the fitness.
    search_rows : int or None
        Beyond this, the fitness is measured on a sample. The chosen system learns from all rows.
    fitness : {"error", "augrc", "accepted"}
        What is sought: the least error, the least AUGRC, or the most rows accepted at `accuracy`.
    accuracy : float
        The target among accepted rows, for the fitness `accepted`.
    dimensions : list of str
        What else each member selects: any of `rows`, `ranges` and `classes`.
    library, library_folds : int
        `greedy` tries each classifier on so many random subsets of features, under so many folds.
    bags, picks : int
        It picks from so many random halves of that library, so many times from each.
    rounds, mutants : int
        So many times, it adds so many mutants of its picks to the library, and picks anew.
    design : {"MCSS-3D", "MCSS-1D", "SB", "no-search", "greedy"}
        The first is the paper's. `greedy` is quicker, and errs less on new rows.
    random_state : int, RandomState or None
        Fixes the folds and the search.

    Attributes
    ----------
    best_error_ : float
        The chosen system's error on the folds that chose it. It is optimistic.
    history_ : DataFrame
        By generation, from 0: the population's `mean` loss, that of its `best_cube` and of its
        `best_system`, and the `best_so_far`.
    combiner_ : str
        That of the chosen system.
    selected_ : DataFrame
        Classifiers × features: whether the chosen system gives the feature to the classifier.
    members_ : DataFrame
        Each member's `classifier`, `weight` and `features`. Under `dimensions` also its
        `rows_left_out` by position, its `ranges`, and the two `sides` into which it splits classes.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> model = MCSSClassifier(["ldc", "qdc"], generations=10, random_state=0).fit(X, y)
    >>> model.best_error_ < 0.05, model.selected_.shape, len(model.history_)
    (True, (2, 4), 11)
    """

    classifiers: Any = None
    combiners: Any = None
    population: int = 10
    generations: int = 100
    mutation: float = 0.1
    _: KW_ONLY
    patience: int | None = None
    layer_crossover: float = 1.0
    cube_crossover: float = 1.0
    density: float = 0.5
    archive: bool = False
    folds: int = 2
    search_rows: int | None = 2000
    fitness: str = "error"
    accuracy: float = 0.95
    dimensions: Any = ()
    library: int = 9
    library_folds: int = 5
    bags: int = 5
    picks: int = 10
    rounds: int = 3
    mutants: int = 20
    design: str = "MCSS-3D"
    random_state: Any = None

    def learn(self, data: Encoded, labels: Labels) -> SystemModel:
        return self._search(data, labels)[0]

    def fit(self, X: Any, y: Any, groups: Any = None, time: Any = None) -> Self:
        """Search for the best system on the rows of `X` and their classes `y`, and train it."""
        self.model_, found, problem = self._search(*self._learning(X, y, groups, time))
        self.best_error_ = found.error
        self.combiner_ = found.system.combiner
        self.history_ = pd.DataFrame(found.history, columns=Generation._fields)
        self.history_.index.name = "generation"
        features = list(getattr(self, "feature_names_in_", range(self.n_features_in_)))
        self.selected_ = pd.DataFrame(False, index=problem.pool.names, columns=features)
        for member in found.system.members:
            self.selected_.iloc[member[0], problem.pool.genome.features_of(member)] = True
        members = problem.described(found.system, features, self.classes_.tolist())
        self.members_ = pd.DataFrame(members)
        return self

    def _search(self, data: Encoded, labels: Labels) -> tuple[SystemModel, Found, Problem]:
        check_known(self.design, DESIGNS, "design")
        settings = self._settings()
        seed = seed_from(self.random_state)
        progress = Progress("generations", settings.generations + 1)
        # Threads within BLAS would change the rounding, and with it lmnc's path.
        with threadpool_limits(1, "blas"):
            problem = Problem(self._pool(), data, labels, settings, seed, progress)
            found = DESIGNS[self.design](problem)
            return problem.learn(found.system), found, problem

    def _settings(self) -> SearchSettings:
        settings = {name: getattr(self, name) for name in SearchSettings.model_fields}
        if self.combiners is None:
            del settings["combiners"]
        return SearchSettings.parse(settings)

    def _pool(self) -> list[tuple[str, Any]]:
        members = PAPER_CLASSIFIERS if self.classifiers is None else self.classifiers
        if not isinstance(members, list | tuple) or not members:
            raise InputError(f"classifiers is {members!r}. Give a list of names or classifiers.")
        pool = []
        uses = Counter[str]()
        for name, estimator in map(_named, members):
            uses[name] += 1
            pool.append((name if uses[name] == 1 else f"{name}-{uses[name]}", estimator))
        return pool


def _named(member: Any) -> tuple[str, Any]:
    if isinstance(member, str):
        return member, SelectSettings().estimator(member)
    name, estimator = member if isinstance(member, tuple) else (type(member).__name__, member)
    if isinstance(estimator, type) or not hasattr(estimator, "fit"):
        raise InputError(f"{member!r} cannot join the pool. Give a name, or a classifier object.")
    return name, estimator
