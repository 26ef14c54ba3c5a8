"""This module tells the rules of `certify` what they need to know of a study."""

import json
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from demur._core.checksums import file_checksum
from demur._core.serialization import digest
from demur.catalogue import CATALOGUE, Kind
from demur.certify.attempts import AttemptKey, attempt_key, menu_key
from demur.certify.publishing import restorations
from demur.evidence.schemes import Scheme
from demur.evidence.situation import Situation
from demur.methods.fingerprint import method_checksum
from demur.runner.graph.project import Project, Wildcards, code
from demur.runner.graph.resources import (
    NEIGHBOURS,
    Cost,
    Request,
    Requests,
    Size,
    speed_up,
    time_request,
)
from demur.runner.graph.tables import table_settings
from demur.settings.certify import CertifySettings
from demur.settings.effort import EFFORTS
from demur.tables.encoding.text.files import folder_checksum

RACE = Cost(megabytes=42, seconds=2.1)
STAGE = Cost(megabytes=19, seconds=0.8)


def finalists_at_once(wildcards: Wildcards, threads: int) -> int:
    return min(threads, 3)


def study_folder(wildcards: Wildcards) -> str:
    """Name the folder on this disk, where a study's models are kept even under object storage."""
    return f"results/{wildcards.study}"


@dataclass
class Certify:
    project: Project
    requests: Requests
    checkpoints: Any
    _restorations: dict[str, int] = field(init=False)

    def __post_init__(self) -> None:
        # Snakemake deletes a job's outputs and then asks for its parameters, so these come first.
        folders = {name: Path("results", name) for name in self.project.studies_with("certify")}
        self._restorations = {
            name: restorations(folder / "certify" / "publication.json", folder)
            for name, folder in folders.items()
        }

    @property
    def race_parameters(self) -> dict[str, Any]:
        return {
            "settings": lambda wildcards: self._settings(wildcards).for_race,
            "key": self._race_key,
            "seed": self.project.config.seed,
        }

    @property
    def promise_parameters(self) -> dict[str, Any]:
        promise = {"settings": lambda wildcards: self._settings(wildcards).for_certificate}
        return self.race_parameters | promise

    def attempt(self, wildcards: Wildcards) -> AttemptKey:
        return attempt_key(self.project.study(wildcards), self.project.config.seed)

    def menu(self, wildcards: Wildcards) -> AttemptKey:
        return menu_key(self.project.study(wildcards), self.project.config.seed)

    def restorations(self, wildcards: Wildcards) -> int:
        return self._restorations[wildcards.study]

    def published_checksum(self, wildcards: Wildcards) -> str | None:
        """Tell what lies there now, which a user may have replaced with an earlier model."""
        model = Path(study_folder(wildcards), "model.demur")
        is_watched = model.is_file() and not self.project.files.in_storage
        return file_checksum(model) if is_watched else None

    def encoder(self, wildcards: Wildcards) -> list[str]:
        """An encoder from the Hub has no folder to declare."""
        encoder = self._settings(wildcards).encoder
        return self.project.files.inputs([encoder] if encoder and Path(encoder).is_dir() else [])

    def race(self, wildcards: Wildcards) -> str:
        return f"results/{wildcards.study}/certify/{self._scheme(wildcards).name}/race.zip"

    def finalists(self, wildcards: Wildcards) -> str:
        return f"results/{wildcards.study}/certify/{self._scheme(wildcards).name}/finalists.zip"

    def race_for_menu(self, wildcards: Wildcards) -> dict[str, str]:
        """Where every row is tested as it is, a race would open the test."""
        return {"race": self.race(wildcards)} if self._scheme(wildcards).learns else {}

    def minutes(self, cost: Cost, size: Size | None = None) -> Request:
        def amount(wildcards: Wildcards, threads: int, attempt: int) -> int:
            settings = self._settings(wildcards)
            megabytes = (size or self.requests.table_megabytes)(wildcards)
            folds = EFFORTS[settings.effort].least_folds / EFFORTS["normal"].least_folds
            seconds = cost.seconds_for(megabytes) * folds
            if _searches_neighbours(settings):
                seconds += NEIGHBOURS.seconds_for(megabytes) / speed_up(threads)
            return time_request(seconds, attempt)

        return amount

    def _settings(self, wildcards: Wildcards) -> CertifySettings:
        settings = self.project.study(wildcards).certify
        assert settings is not None
        return settings

    def _scheme(self, wildcards: Wildcards) -> Scheme:
        with self.checkpoints.divide.get(study=wildcards.study).output.situation.open() as file:
            return Situation(**json.load(file)).scheme_for(self._settings(wildcards))

    def _race_key(self, wildcards: Wildcards) -> str:
        """Sum up what a race depends on but its scheme, since a restore levels the file times."""
        study = self.project.study(wildcards)
        settings = self._settings(wildcards)
        checksums = sorted(filter(None, map(self.project.files.checksum, study.sources)))
        table = [checksums, study.generate, table_settings(study)]
        methods = [settings.for_race, folder_checksum(settings.encoder), self.project.config.seed]
        return digest([table, methods, _race_code()])[:16]


@cache
def _race_code() -> tuple[dict[str, str], str]:
    """Snakemake asks for a job's parameters many times, and this follows hundreds of imports."""
    return code("prepare", "divide", "race"), method_checksum(CATALOGUE.values())


def _searches_neighbours(settings: CertifySettings) -> bool:
    """A method that the study names searches in all rows. `auto` tries those on samples."""
    method = CATALOGUE.get(settings.method)
    if method is None:
        return False
    return method.name == "nn" or method.is_ensemble or method.kind == Kind.TRANSDUCTIVE
