"""The `select` stage's independent runs: every design, on all rows and on outer folds."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from demur._core.arrays import Ints
from demur._core.seeds import child_seed
from demur.methods.building import plugin_base
from demur.methods.prepare import Prepared
from demur.progress import Progress, log
from demur.rejection.metrics import augrc
from demur.selection.designs import DESIGNS, Found, Problem
from demur.selection.genes.cube import systems_of
from demur.selection.losses import accepted_share
from demur.selection.outputs import WORK_WORTH_THREADS, work_of
from demur.selection.system import SystemModel
from demur.settings.compare import BasePlugin
from demur.settings.plugin import Plugin
from demur.settings.select import SelectSettings
from demur.tables.folds import make_splits

GENETIC_DESIGNS = 2
# Further rounds of cross-validation test the same rows again, and narrow an interval little.
TESTED_ROWS = 4000
LEAST_OUTER_RUNS = 2


def select_runs(
    prepared: Prepared, settings: SelectSettings, seed: int, runs: Sequence[int]
) -> dict[str, Any]:
    """Give the record of these runs, as plain data.

    A run depends on the seed and its number alone.
    """
    tested = range(_outer_runs(settings, len(prepared.labels)))
    searches = sum(1 + settings.outer_folds * (n in tested) for n in runs) * GENETIC_DESIGNS
    if runs[0] == 0 and _is_long(prepared):
        log.info(
            "a run searches up to %d times, which can take minutes. Fewer select.runs, generations "
            "or search_rows end sooner.",
            1 + settings.outer_folds,
        )
    about = f"run {' to '.join(map(str, sorted({runs[0], runs[-1]})))}, generations"
    runner = _Runner(prepared, settings, Progress(about, searches * (settings.generations + 1)))
    space = {
        "rows": len(prepared.labels),
        "classes": list(prepared.classes),
        "features": runner.features,
        "classifiers": [name for name, _ in runner.classifiers],
        "combiners": settings.combiners,
        "dimensions": settings.dimensions,
        "fitness": settings.fitness,
        "accuracy": settings.accuracy,
    }
    records = [runner.run(n, child_seed(seed, "select", n), n in tested) for n in runs]
    return {"space": space, "runs": records}


def first_system(
    prepared: Prepared, settings: SelectSettings, seed: int, design: str
) -> SystemModel:
    """Find again what the design chose in the first run, and train it on all rows."""
    runner = _Runner(prepared, settings, Progress("generations", settings.generations + 1))
    problem = runner.on_all_rows(child_seed(seed, "select", 0))
    return problem.learn(DESIGNS[design](problem).system)


def _outer_runs(settings: SelectSettings, rows: int) -> int:
    enough = max(LEAST_OUTER_RUNS, math.ceil(TESTED_ROWS / rows))
    return enough if settings.outer_runs == "auto" else settings.outer_runs


def _is_long(prepared: Prepared) -> bool:
    data = prepared.encoded(np.arange(len(prepared.labels)))
    return work_of(data, prepared.labels) >= WORK_WORTH_THREADS


class _Runner:
    def __init__(self, prepared: Prepared, settings: SelectSettings, progress: Progress) -> None:
        self.prepared = prepared
        self.settings = settings
        self.progress = progress
        self.classifiers = [_named(member, settings) for member in settings.classifiers]
        self.features = [str(name) for name in prepared.features.columns]
        self.designs = {n: d for n, d in DESIGNS.items() if settings.greedy or n != "greedy"}

    def run(self, number: int, seed: int, is_tested: bool) -> dict[str, Any]:
        designs = self._search_all_rows(seed)
        splits = make_splits(
            self.prepared.labels, self.settings.outer_folds, child_seed(seed, "outer")
        )
        folds = [
            self._outer_fold(train, test, child_seed(seed, "outer", fold))
            for fold, (train, test) in enumerate(splits if is_tested else [])
        ]
        for name, record in designs.items():
            record["outer_folds"] = [fold[name] for fold in folds]
        return {"run": number, "seed": seed, "designs": designs}

    def on_all_rows(self, seed: int) -> Problem:
        rows = np.arange(len(self.prepared.labels))
        data = self.prepared.encoded(rows)
        labels = self.prepared.labels
        return Problem(self.classifiers, data, labels, self.settings, seed, self.progress)

    def _search_all_rows(self, seed: int) -> dict[str, dict[str, Any]]:
        problem = self.on_all_rows(seed)
        return {
            name: self._record(design(problem), problem) for name, design in self.designs.items()
        }

    def _record(self, found: Found, problem: Problem) -> dict[str, Any]:
        members = problem.described(found.system, self.features, self.prepared.classes)
        for member in members:
            if "rows_left_out" in member:
                member["rows_left_out"] = self.prepared.rows[member["rows_left_out"]].tolist()
        return {
            "error": found.error,
            "combiner": found.system.combiner,
            "members": members,
            "history": [generation._asdict() for generation in found.history],
            "population": _layers(found, problem),
        }

    def _outer_fold(self, train: Ints, test: Ints, seed: int) -> dict[str, dict[str, Any]]:
        """Each design chooses and trains its system on the training rows, and then is tested."""
        data = self.prepared.encoded(train)
        labels = self.prepared.labels
        problem = Problem(
            self.classifiers,
            data.take(train),
            labels.take(train),
            self.settings,
            seed,
            self.progress,
        )
        outcomes = {}
        majority = labels.take(train).counts.argmax()
        for name, design in self.designs.items():
            found = design(problem)
            probabilities = problem.learn(found.system).probabilities(data.take(test))
            answers = probabilities.max(axis=1), probabilities.argmax(axis=1) == labels.y[test]
            outcomes[name] = {
                "search_error": found.error,
                "rows": len(test),
                "errors": int(np.count_nonzero(~answers[1])),
                "augrc": augrc(*answers),
                "accepted": accepted_share(*answers, self.settings.accuracy),
                "majority_errors": int(np.count_nonzero(labels.y[test] != majority)),
            }
        return outcomes


def _named(member: str | Plugin, settings: SelectSettings) -> tuple[str, Any]:
    if isinstance(member, Plugin):
        return member.name, plugin_base(BasePlugin(**member.model_dump()))
    return member, settings.estimator(member)


def _layers(found: Found, problem: Problem) -> list[dict[str, Any]]:
    if found.population is None:
        return []
    cubes, losses, _ = found.population
    pool = problem.pool
    systems = systems_of(cubes, problem.settings.combiners)
    return [
        {
            "combiner": system.combiner,
            "error": loss,
            "members": [[pool.names[m[0]], pool.genome.features_of(m)] for m in system.members],
        }
        for system, loss in zip(systems, losses.ravel().tolist(), strict=True)
    ]
