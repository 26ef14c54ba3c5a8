"""The rules of `select` learn a study's jobs here."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from snakemake.io import report

from demur._core.checksums import first_checksum
from demur.catalogue import CATALOGUE
from demur.config import Study
from demur.methods.fingerprint import method_checksum
from demur.runner.bundle import HOME
from demur.runner.graph.project import Project, Wildcards, plugin_files, plugin_parameter
from demur.runner.graph.resources import Cost, Requests, time_request
from demur.settings.select import SelectSettings

SELECT_FIGURES = ("evolution", "population", "system")
SEARCH = Cost(megabytes=26)
# A search of 1,000 cubes works on a sample, and so takes this long on a table of any size.
_SEARCH_SECONDS = 26
_RESULTS = (
    *("summary.csv", "differences.csv", "runs.csv", "folds.csv", "history.csv", "population.csv"),
    *("space.json", "systems.json"),
)
_RUTAS_TARGETS = {"iris": "species", "liver": "selector"}


def select_results(studies: Iterable[str]) -> list[str]:
    return [f"results/{study}/select/{file}" for study in studies for file in _RESULTS]


def select_figures(study: str, figure: str) -> list[str]:
    return [f"results/{study}/select/figures/{figure}.{kind}" for kind in ("png", "pdf")]


def selected_model(study: Study) -> list[str]:
    """A model file holds plain data, and so no plug-in."""
    has_model = study.select and not study.select.plugins
    return [f"results/{study.name}/select/model.demur"] if has_model else []


def select_output(files: str | list[str], caption: str) -> Any:
    caption = f"../report/select_{caption}.rst"
    return report(files, caption=caption, category="{study}", subcategory="select")


def ruta_output(file: str, caption: str) -> Any:
    caption = f"../report/select_{caption}.rst"
    return report(f"results/papers/ruta/{file}", caption=caption, category="Ruta's paper")


@dataclass(frozen=True)
class Select:
    project: Project
    requests: Requests

    def settings(self, wildcards: Wildcards) -> dict[str, Any]:
        """Leave out the number and split of runs, so that more runs leave finished jobs alone."""
        return self._settings(wildcards).model_dump(exclude={"runs", "runs_per_job"})

    def plugins(self, wildcards: Wildcards) -> list[dict[str, Any]]:
        return list(map(plugin_parameter, self._settings(wildcards).plugins))

    def plugin_files(self, wildcards: Wildcards) -> list[str]:
        return self.project.files.inputs(plugin_files(self._settings(wildcards).plugins))

    def pool_code(self, wildcards: Wildcards) -> str:
        pool = self._settings(wildcards).classifiers
        return method_checksum(method for method in CATALOGUE.values() if method.name in pool)

    def parts(self, wildcards: Wildcards) -> list[str]:
        settings = self._settings(wildcards)
        runs = range(settings.runs)
        shares = (runs[first:][: settings.runs_per_job] for first in runs[:: settings.runs_per_job])
        folder = f"results/{wildcards.study}/select/parts"
        return [f"{folder}/runs-{share[0]}-{share[-1]}.json" for share in shares]

    def threads(self, wildcards: Wildcards) -> int:
        """Whole runs use the cores best. Threads are for a few runs whose members train slowly."""
        is_large = self.requests.table_megabytes(wildcards) > 0.05
        is_slow = is_large or self.project.study(wildcards).generate
        return self.requests.usable(4) if is_slow and len(self.parts(wildcards)) < 4 else 1

    def minutes_of_runs(self, wildcards: Wildcards, attempt: int) -> int:
        runs = int(wildcards.last) - int(wildcards.first) + 1
        searches = runs * (1 + self._settings(wildcards).outer_folds)
        return time_request(searches * self._search_seconds(wildcards), attempt)

    def minutes_of_search(self, wildcards: Wildcards, attempt: int) -> int:
        return time_request(self._search_seconds(wildcards), attempt)

    def ruta_studies(self, wildcards: Wildcards) -> list[dict[str, Any]]:
        studies = (self.project.studies[name] for name in self.project.studies_of("ruta"))
        return [{"title": s.title, "published_as": self._published_as(s)} for s in studies]

    def _settings(self, wildcards: Wildcards) -> SelectSettings:
        settings = self.project.study(wildcards).select
        assert settings is not None
        return settings

    def _search_seconds(self, wildcards: Wildcards) -> float:
        settings = self._settings(wildcards)
        return _SEARCH_SECONDS * max(1, settings.population * settings.generations / 1000)

    def _published_as(self, study: Study) -> str | None:
        """Tell which of the paper's tables a study is by its contents, whatever its name."""
        checksums = list(map(self.project.files.checksum, study.sources))
        for name, target in _RUTAS_TARGETS.items():
            if study.target == target and checksums == [first_checksum(HOME / f"data/{name}.csv")]:
                return name
        return None
