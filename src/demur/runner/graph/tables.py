"""This module tells the rules that fetch and prepare a table what they need to know of it."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from demur.config import Study
from demur.runner.graph.project import Project, Wildcards
from demur.runner.graph.user_files import path_of, paths_in_job
from demur.settings.downloads import Download, is_url
from demur.settings.sources import Query
from demur.settings.table import TableSettings


def table_settings(study: Study) -> dict[str, Any]:
    return study.model_dump(include=set(TableSettings.model_fields) - {"data"})


def kept_value(study: Study) -> str | None:
    """Name the value column, where it may be ignored and so would be missing from the cases."""
    return study.certify.value if study.certify and study.ignore else None


@dataclass(frozen=True)
class Tables:
    project: Project

    def inputs(self, wildcards: Wildcards) -> list[str]:
        study = self.project.study(wildcards)
        if study.generate:
            return [f"results/{study.name}/synthetic/table.csv"]
        return self.project.files.inputs(study.sources)

    def paths(self, wildcards: Wildcards, input: Any) -> list[str]:
        """Snakemake does not track a parameter made from `input`, so a table is free to move."""
        study = self.project.study(wildcards)
        return list(input.tables) if study.generate else paths_in_job(study.sources, input.tables)

    def checksums(self, wildcards: Wildcards) -> list[str | None]:
        return list(map(self.project.files.checksum, self.project.study(wildcards).sources))

    def names(self, wildcards: Wildcards) -> list[str]:
        return [Path(path_of(source)).name for source in self.project.study(wildcards).sources]

    def download(self, wildcards: Wildcards, output: Any) -> dict[str, str]:
        """Being made from `output`, it is not tracked: any URL with this checksum will do."""
        studies = self.project.config.studies
        sources = (source for study in studies for source in (*study.data, *study.score))
        downloads = (Download.parse(s) for s in sources if isinstance(s, str) and is_url(s))
        return next(asdict(each) for each in downloads if each.key == wildcards.key)


@dataclass(frozen=True)
class Snapshots:
    project: Project

    def inputs(self, wildcards: Wildcards) -> list[str]:
        return self.project.files.inputs(filter(None, [self._query(wildcards).file]))

    def query(self, wildcards: Wildcards) -> dict[str, str]:
        return asdict(self._query(wildcards))

    def rows_checksum(self, wildcards: Wildcards) -> str | None:
        return self.project.rows_checksums.get(self._query(wildcards))

    def _query(self, wildcards: Wildcards) -> Query:
        queries = (query for study in self.project.config.studies for query in study.queries)
        return next(query for query in queries if Path(query.snapshot).parent.name == wildcards.key)
