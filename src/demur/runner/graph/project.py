"""A project is a checked config within its workflow, and gives the parameters of all rules."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from demur.config import Config, Study
from demur.runner.bundle import HOME, SCRIPTS
from demur.runner.fingerprint import code_checksum, plugin_checksum, versions
from demur.runner.graph.user_files import UserFiles
from demur.settings.plugin import Plugin
from demur.settings.sources import Query

Wildcards = Any
Value = TypeVar("Value")

# Snakemake reads this path as a template, in which a brace must be doubled.
ENVIRONMENT = re.sub(r"[{}]", r"\g<0>\g<0>", str(HOME / "envs" / "demur.yaml"))
RECORDS = ".snakemake/demur/records"


def code(*scripts: str) -> dict[str, str]:
    """Make a parameter that changes with the scripts, what they import, and the libraries.

    Every rule of Demur's has it as `code`, by which `patches.is_ours` knows them.
    """
    parameter = {"demur": "any"}
    for script in scripts:
        file = SCRIPTS / f"{script}.py"
        parameter |= {f"{script}.py": code_checksum(file), **versions(file)}
    return parameter


def one_of(names: Iterable[str]) -> str:
    """Make a wildcard's pattern. Without names, it matches nothing."""
    return "|".join(map(re.escape, sorted(set(names)))) or "(?!)"


def plugin_parameter(plugin: Plugin) -> dict[str, Any]:
    return {"plugin": plugin.model_dump(), "checksum": plugin_checksum(plugin.location[0])}


def plugin_files(plugins: Iterable[Plugin]) -> list[str]:
    """A plug-in that is named as a module belongs to the software, and has no file here."""
    modules = (plugin.location[0] for plugin in plugins)
    return [module for module in modules if module.endswith(".py") and Path(module).is_file()]


@dataclass(frozen=True)
class Project:
    config: Config
    files: UserFiles
    rows_checksums: Mapping[Query, str | None] = field(default_factory=dict)
    """These are of each query's rows as the run starts. A cluster's job asks no database."""

    @cached_property
    def studies(self) -> dict[str, Study]:
        return {study.name: study for study in self.config.studies}

    def study(self, wildcards: Wildcards) -> Study:
        return self.studies[wildcards.study]

    def studies_with(self, analysis: str) -> list[str]:
        return [name for name, study in self.studies.items() if getattr(study, analysis)]

    def studies_of(self, paper: str) -> list[str]:
        return [name for name, study in self.studies.items() if study.paper == paper]

    def group(self, name: str) -> str | None:
        """Under object storage a job that needs this disk runs here, which a group cannot do."""
        return None if self.files.in_storage else name

    def from_study(self, read: Callable[[Study], Value]) -> Callable[[Wildcards], Value]:
        """Make a function of a job's study. As a parameter, it must give plain dicts and lists."""
        return lambda wildcards: read(self.study(wildcards))
