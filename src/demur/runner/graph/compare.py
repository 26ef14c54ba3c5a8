"""The rules of `compare` learn a study's methods and jobs here.

A `repeat` is `compare`, or a folder within it for each further seed. A `place` is a repeat, or a
folder within it for each job where the folds are split.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from demur.catalogue import Kind, Method
from demur.methods.fingerprint import method_checksum
from demur.runner.graph.project import Project, Wildcards, one_of, plugin_files, plugin_parameter
from demur.runner.graph.resources import NEIGHBOURS, Cost, Requests, speed_up
from demur.runner.graph.user_files import megabytes_of, paths_in_job
from demur.settings.compare import CompareSettings, ScorePlugin
from demur.settings.lineup import base_of
from demur.settings.plugin import Plugin

FEWEST_TO_GATHER = 3
_METHOD_WILDCARDS = ("base", "machine", "ensemble", "stacked", "scored", "imported")
JOIN = Cost(megabytes=9, seconds=0.1)
# These are for one fold with five inner folds.
_TREES = Cost(megabytes=58, seconds=5)
_QUICK_BASE = Cost(megabytes=31, seconds=0.9)
_BASE_COSTS = {"nb": _QUICK_BASE, "logistic": _QUICK_BASE, "c45": _QUICK_BASE, "nn": NEIGHBOURS}
_PLUGIN = Cost(megabytes=58, seconds=0.75, power=2)


@dataclass(frozen=True)
class Compare:
    project: Project
    requests: Requests

    @cached_property
    def studies(self) -> dict[str, CompareSettings]:
        return {study.name: study.compare for study in self.project.config.studies if study.compare}

    @cached_property
    def patterns(self) -> dict[str, str]:
        """Say what each wildcard may match."""
        methods = [method for lineup in self._lineups.values() for method in lineup.values()]
        return {
            "repeat": r"compare(?:/seed-\d+)?",
            "place": r"compare(?:/seed-\d+)?(?:/folds-\d+-\d+)?",
        } | {
            wildcard: one_of(method.name for method in methods if _wildcard_of(method) == wildcard)
            for wildcard in _METHOD_WILDCARDS
        }

    def setting(self, name: str) -> Callable[[Wildcards], Any]:
        return lambda wildcards: getattr(self.studies[wildcards.study], name)

    def may_be_split(self) -> str:
        """Match the studies whose folds are split, or would be unless a rule makes their table."""
        sizes = {name: megabytes_of(self.project.studies[name].sources) for name in self.studies}
        if self.project.files.in_storage:
            sizes = dict.fromkeys(sizes, 0)
        return one_of(name for name in sizes if len(self._shares(name, sizes[name])) > 1)

    def seed(self, wildcards: Wildcards) -> int:
        return self._repeats(wildcards.study)[_repeat(wildcards)]

    def folds(self, wildcards: Wildcards) -> list[int]:
        if share := re.search(r"folds-(\d+)-(\d+)$", wildcards.place):
            return list(range(int(share[1]), int(share[2]) + 1))
        return list(range(self.studies[wildcards.study].folds))

    def fold_inputs(self, wildcards: Wildcards) -> dict[str, Any]:
        return {
            "cases": f"results/{wildcards.study}/prepared/cases.parquet",
            "table": f"results/{wildcards.study}/prepared/table.json",
            "folds": f"results/{wildcards.study}/{_repeat(wildcards)}/folds.parquet",
            "plugin": self.project.files.inputs(plugin_files(self._plugins(wildcards))),
        }

    def of_its_bases(self, folder: str) -> Callable[[Wildcards], list[str]]:
        return lambda wildcards: [
            f"results/{wildcards.study}/{wildcards.place}/{folder}/{base.name}.parquet"
            for base in self._method(wildcards).members
        ]

    def imported_file(self, wildcards: Wildcards) -> list[str]:
        return self.project.files.inputs([self._imported(wildcards)])

    def imported_path(self, wildcards: Wildcards, input: Any) -> str:
        return paths_in_job([self._imported(wildcards)], input.scores)[0]

    def imported_checksum(self, wildcards: Wildcards) -> str | None:
        return self.project.files.checksum(self._imported(wildcards))

    def weights(self, wildcards: Wildcards) -> list[float] | None:
        is_sst = self._method(wildcards).kind == Kind.SST
        return self.studies[wildcards.study].weight if is_sst else None

    def is_mondrian(self, wildcards: Wildcards) -> bool:
        return bool(self._method(wildcards).mondrian_of)

    def plugin(self, wildcards: Wildcards) -> dict[str, Any] | None:
        return next(map(plugin_parameter, self._plugins(wildcards)), None)

    def method_code(self, wildcards: Wildcards) -> str:
        return method_checksum([self._method(wildcards)])

    def neighbours(self, wildcards: Wildcards) -> list[int] | None:
        return None if self._plugins(wildcards) else self.studies[wildcards.study].n_neighbors

    def threads(self, wildcards: Wildcards) -> int:
        """A user's code need not be safe for threads."""
        return 1 if self._plugins(wildcards) else self.requests.threads(1)(wildcards)

    def fold_count(self, wildcards: Wildcards, threads: int) -> int:
        return len(self.folds(wildcards))

    def folds_at_once(self, wildcards: Wildcards, threads: int) -> int:
        return min(threads, len(self.folds(wildcards)))

    def folds_in_turn(self, wildcards: Wildcards, threads: int) -> float:
        return len(self.folds(wildcards)) / speed_up(threads)

    def method_share(self, wildcards: Wildcards, threads: int) -> float:
        """The sweep was measured on four methods."""
        return len(self._lineups[wildcards.study]) / 4

    def base_memory(self, wildcards: Wildcards, threads: int, attempt: int) -> int:
        request = self.requests.memory(self._base_cost(wildcards), times=self.folds_at_once)
        return request(wildcards, threads, attempt)

    def base_minutes(self, wildcards: Wildcards, threads: int, attempt: int) -> int:
        fits = (1 + self.studies[wildcards.study].inner_folds) / 6
        times = fits * self.folds_in_turn(wildcards, threads)
        request = self.requests.minutes(self._base_cost(wildcards), times=lambda *_: times)
        return request(wildcards, threads, attempt)

    def parts_to_join(self, folder: str) -> Callable[[Wildcards], list[str]]:
        def parts(wildcards: Wildcards) -> list[str]:
            size = self.project.files.settled_megabytes(self.project.study(wildcards).sources)
            shares = self._shares(wildcards.study, size)
            if len(shares) == 1:  # the error tells Snakemake to use the rule that makes it whole
                raise ValueError(f"The folds of study {wildcards.study!r} share one job.")
            repeat = f"results/{wildcards.study}/{wildcards.repeat}"
            return [
                f"{repeat}/folds-{share[0]}-{share[-1]}/{folder}/{wildcards.method}.parquet"
                for share in shares
            ]

        return parts

    def of_each_method(self, folder: str) -> Callable[[Wildcards], list[str]]:
        return lambda wildcards: [
            f"results/{wildcards.study}/{wildcards.repeat}/{folder}/{method}.parquet"
            for method in self.studies[wildcards.study].methods
        ]

    def of_each_repeat(self, file: str) -> list[str]:
        return [
            f"results/{study}/{repeat}/{file}"
            for study in self.studies
            for repeat in self._repeats(study)
        ]

    def named_repeats(self) -> list[dict[str, Any]]:
        """These are in the order of `of_each_repeat`."""
        return [
            {"study": study, "synthetic": self.project.studies[study].is_synthetic, "seed": seed}
            for study in self.studies
            for seed in self._repeats(study).values()
        ]

    @cached_property
    def _lineups(self) -> dict[str, dict[str, Method]]:
        return {name: {m.name: m for m in study.lineup} for name, study in self.studies.items()}

    def _repeats(self, study: str) -> dict[str, int]:
        first, *further = self.studies[study].seeds or [self.project.config.seed]
        return {"compare": first} | {f"compare/seed-{seed}": seed for seed in further}

    def _shares(self, study: str, megabytes: float) -> list[range]:
        """List the folds of each job of a stage."""
        settings = self.studies[study]
        is_large = megabytes >= self.project.config.scatter_megabytes
        size = settings.folds_per_job or (1 if is_large else settings.folds)
        folds = range(settings.folds)
        return [folds[start : start + size] for start in folds[::size]]

    def _method(self, wildcards: Wildcards) -> Method:
        """One study may give a base the name that another gives a strangeness function.

        The error then tells Snakemake to use the other rule.
        """
        (wildcard,) = set(_METHOD_WILDCARDS) & set(wildcards.keys())
        name = wildcards[wildcard]
        method = self._lineups[wildcards.study].get(name)
        if method is None or _wildcard_of(method) != wildcard:
            raise ValueError(f"Study {wildcards.study!r} has no {wildcard} {name!r}.")
        return method

    def _plugins(self, wildcards: Wildcards) -> list[Plugin]:
        """List the plug-in that a job runs, or none for a built-in method."""
        method = self._method(wildcards)
        is_score = method.kind == Kind.SCORE
        return [
            # A score's job must not run again when the score is put on a further base.
            plugin.model_copy(update={"bases": []}) if is_score else plugin
            for plugin in self.studies[wildcards.study].plugins
            if plugin.name == method.name.partition("-")[0]
            and isinstance(plugin, ScorePlugin) == is_score
            and not (method.is_ensemble or method.mondrian_of)
        ]

    def _imported(self, wildcards: Wildcards) -> str:
        name = self._method(wildcards).name
        return next(
            each.file for each in self.studies[wildcards.study].imports if each.name == name
        )

    def _base_cost(self, wildcards: Wildcards) -> Cost:
        return _PLUGIN if self._plugins(wildcards) else _BASE_COSTS.get(wildcards.base, _TREES)


def _repeat(wildcards: Wildcards) -> str:
    return wildcards.get("repeat") or re.sub(r"\Wfolds-.*", "", wildcards.place)


def _wildcard_of(method: Method) -> str:
    """An `ensemble` is submitted together with its one base, and a `stacked` one by itself."""
    if method.is_ensemble:
        return "stacked" if method.mondrian_of or not base_of(method) else "ensemble"
    wildcards = {Kind.BASE: "base", Kind.SCORE: "scored", Kind.IMPORTED: "imported"}
    return wildcards.get(method.kind, "machine")
