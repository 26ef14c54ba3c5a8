"""What the rules of `score` and `service` know of a study's model and later tables."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from demur.config import STUDY_NAME, Study
from demur.runner.graph.project import Project, Wildcards
from demur.runner.graph.resources import Cost
from demur.runner.graph.user_files import megabytes_of, path_of, paths_in_job
from demur.runner.preflight import ledger_state
from demur.settings.service import ServiceSettings, matching
from demur.settings.sources import Query
from demur.settings.table import FileSettings

AUDIT = Cost(megabytes=7, seconds=0.2)
SCORE_PATTERNS = {"table": STUDY_NAME, "part": r"\d+"}
_PART_MEGABYTES = 50


def file_settings(study: Study) -> dict[str, Any]:
    return study.model_dump(include=set(FileSettings.model_fields))


def spot_checking(study: Study) -> dict[str, Any]:
    return {"rate": study.spot_check, "volume": study.volume}


@dataclass(frozen=True)
class InForce:
    """The model that decides: the one that `service.in_force` names, or else the study's own."""

    project: Project

    @property
    def copy(self) -> str:
        """Snakemake deletes what it knows as an output, so jobs read a copy of `model.demur`.

        Under object storage, that copy is how the model gets there.
        """
        name = "model.demur" if self.project.files.in_storage else ".in-force.demur"
        return f"results/{{study}}/{name}"

    def inputs(self, wildcards: Wildcards) -> list[str]:
        if named := self._named(wildcards):
            return self.project.files.inputs(named)
        return [self.copy.format(study=wildcards.study)]

    def path(self, wildcards: Wildcards, input: Any) -> str:
        return (paths_in_job(self._named(wildcards), input.model) or input.model)[0]

    def checksums(self, wildcards: Wildcards) -> list[str | None]:
        return list(map(self.project.files.checksum, self._named(wildcards)))

    def _named(self, wildcards: Wildcards) -> list[str]:
        service = self.project.study(wildcards).service
        return [service.in_force] if service and service.in_force else []


@dataclass(frozen=True)
class Score:
    project: Project

    def results(self) -> list[str]:
        studies = self.project.config.studies
        return [f"results/{s.name}/scored/{table}.csv" for s in studies for table in s.scored]

    def inputs(self, wildcards: Wildcards) -> list[str]:
        return self.project.files.inputs([self._source(wildcards)])

    def path(self, wildcards: Wildcards, input: Any) -> str:
        return paths_in_job([self._source(wildcards)], input.table)[0]

    def checksum(self, wildcards: Wildcards) -> str | None:
        return self.project.files.checksum(self._source(wildcards))

    def megabytes(self, wildcards: Wildcards) -> float:
        return megabytes_of([self._source(wildcards)])

    def part_megabytes(self, wildcards: Wildcards) -> float:
        return self.megabytes(wildcards) / self.part_count(wildcards)

    def part_count(self, wildcards: Wildcards) -> int:
        size = self.project.files.settled_megabytes([self._source(wildcards)])
        return self.project.study(wildcards).score_parts or 1 + int(size / _PART_MEGABYTES)

    def parts(self, wildcards: Wildcards) -> list[str]:
        stem = f"results/{wildcards.study}/scored/.{wildcards.table}"
        return [f"{stem}.part-{part}.zip" for part in range(self.part_count(wildcards))]

    def _source(self, wildcards: Wildcards) -> str | Query:
        return self.project.study(wildcards).scored[wildcards.table]


@dataclass
class Service:
    project: Project
    _files: dict[str, dict[str, list[str | Query]]] = field(init=False)
    """These are each study's `decided` files and `outcomes`, as they are when the run starts."""
    _states: dict[str, list[int]] = field(init=False)

    def __post_init__(self) -> None:
        self._files = {
            study.name: {
                "decided": matching(study.tables_of(own.decided)),
                "outcomes": matching(study.tables_of(own.outcomes)),
            }
            for study in self.project.config.studies
            if (own := study.service)
        }
        self._states = {
            name: ledger_state(
                self._settings(name), list(map(path_of, files["decided"] + files["outcomes"]))
            )
            for name, files in self._files.items()
        }

    def results(self) -> list[str]:
        results = []
        for name in filter(self.has_begun, self._files):
            results.append(f"results/{name}/service/audit.html")
            if self._settings(name).renew:
                results.append(f"results/{name}/service/renewal.json")
        return results

    def has_begun(self, name: str) -> bool:
        return name in self._files and bool(self._files[name]["decided"] or any(self._states[name]))

    def inputs(self, wildcards: Wildcards) -> dict[str, list[str]]:
        files = self._files[wildcards.study]
        ledger = self._settings(wildcards.study).ledger
        files = files | {"ledger": [ledger] if ledger and Path(ledger).is_file() else []}
        return {kind: self.project.files.inputs(files[kind]) for kind in files}

    def parameters(self, wildcards: Wildcards) -> dict[str, Any]:
        files = self._files[wildcards.study]
        return {
            **self._settings(wildcards.study).model_dump(exclude={"in_force", "renew"}),
            **{
                kind: [path_of(t) if isinstance(t, Query) else t for t in files[kind]]
                for kind in files
            },
            "id": self.project.study(wildcards).id if files["outcomes"] else None,
            "checksums": list(map(self.project.files.checksum, self._both(wildcards))),
            "state": self._states[wildcards.study],
        }

    def paths(self, wildcards: Wildcards, input: Any) -> dict[str, list[str]]:
        files = self._files[wildcards.study]
        return {kind: paths_in_job(files[kind], input.get(kind, [])) for kind in files}

    def megabytes(self, wildcards: Wildcards) -> float:
        return megabytes_of(self._both(wildcards))

    def renewal_megabytes(self, wildcards: Wildcards) -> float:
        return megabytes_of([*self.project.study(wildcards).sources, *self._both(wildcards)])

    def _settings(self, name: str) -> ServiceSettings:
        settings = self.project.studies[name].service
        assert settings is not None
        return settings

    def _both(self, wildcards: Wildcards) -> list[str | Query]:
        files = self._files[wildcards.study]
        return files["decided"] + files["outcomes"]
