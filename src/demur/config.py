"""The configuration: one typed definition behind validation, defaults and the reference page."""

import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from demur.catalogue import CATALOGUE
from demur.errors import InputError, check_known
from demur.settings.base import Section, check_distinct
from demur.settings.certify import CertifySettings
from demur.settings.compare import CompareSettings
from demur.settings.downloads import Download, is_url
from demur.settings.select import SelectSettings
from demur.settings.service import ServiceSettings
from demur.settings.sources import (
    Entries,
    Query,
    QuerySettings,
    check_fit_for_a_config,
    is_database,
    with_queries,
)
from demur.settings.table import TableSettings

STUDY_NAME = r"\w(?:[\w .-]{0,98}[\w-])?"
RESERVED_NAMES = ("papers", "across-studies", "index.html", "findings.md", "readme.md", "run.log")
ANALYSES = ("compare", "select", "certify")


def name_for(table: str | Query) -> str:
    """Give a file's stem, made safe as the name of a result.

    >>> name_for("exports/May {2}.csv.gz"), name_for("claims.csv.ZIP")
    ('May _2_', 'claims')
    """
    if isinstance(table, Query):
        return table.name
    name = Download.parse(table).name if is_url(table) else Path(table).name
    stem = Path(re.sub(r"(?i)\.(gz|zip)$", "", name)).stem
    return re.sub(r"[^\w .-]+", "_", stem)[:90].strip(" .-") or "table"


class Study(TableSettings):
    """A table, a target column, and up to three analyses."""

    name: str
    """Its folder under `results/`: letters, digits, `_`, and after the first also ` .-`."""
    query: str | None = None
    """With a database's URL as `data`: a table's name, or a SELECT."""
    generate: Literal["roadside"] | None = None
    """In place of `data`: a synthetic table that the workflow makes."""
    synthetic: bool = False
    """Whether a rule or a simulation made `data`. Tables, figures and pages then say so."""
    note: str | None = None
    """A remark about the data, shown in the report."""
    paper: Literal["smirnov", "ruta"] | None = None
    """The paper whose tables and figures this study feeds."""
    compare: CompareSettings | None = None
    """Which method knows best when it is right? Present means on."""
    select: SelectSettings | None = None
    """Which features, classifiers and combiner work best together? Present means on."""
    certify: CertifySettings | None = None
    """Which cases can be decided automatically? Present means on."""
    score: Entries = []
    """Tables or queries of new cases for the model to decide, into `results/NAME/scored/`."""
    score_parts: int | None = Field(None, ge=1)
    """How many jobs share each of those tables. By default, one for every 50 MB."""
    spot_check: Annotated[float, Field(ge=0, le=1)] | Literal["auto"] | None = None
    """The share of those tables' accepted rows to mark for review. `auto` picks it by `volume`."""
    volume: int | None = Field(None, ge=1)
    """The number of cases a month. By default, each table under `score` is a month's."""
    service: ServiceSettings | None = None
    """Audit and renew the model, into `results/NAME/service/`."""

    @property
    def is_synthetic(self) -> bool:
        return self.synthetic or self.generate is not None

    @property
    def sources(self) -> list[str | Query]:
        return self.tables_of(self.data)

    @property
    def scored(self) -> dict[str, str | Query]:
        """These are the tables to score, by the name of their result."""
        pairs = zip(self.score, self.tables_of(self.score), strict=True)
        return {getattr(entry, "name", None) or name_for(table): table for entry, table in pairs}

    @property
    def queries(self) -> list[Query]:
        tables = self.tables_of(self._entries)
        return [table for table in tables if isinstance(table, Query)]

    @property
    def _entries(self) -> list[str | QuerySettings]:
        later = [*self.service.decided, *self.service.outcomes] if self.service else []
        return [*self.data, *self.score, *later]

    def tables_of(self, entries: Sequence[str | QuerySettings]) -> list[str | Query]:
        """What an entry leaves out, its database or its query, is the study's."""
        tables = []
        for entry in entries:
            if isinstance(entry, str):
                tables += with_queries([entry], self.query if is_database(entry) else None)
            else:
                database = entry.data or next(filter(is_database, self.data), "")
                tables += with_queries([database], entry.query)
        return tables

    @property
    def later_columns(self) -> list[str]:
        return self.certify.later_columns if self.certify else []

    @property
    def title(self) -> str:
        """This is the name to show in tables, figures and pages."""
        return f"{self.name} (synthetic)" if self.is_synthetic else self.name

    @property
    def on_record(self) -> dict[str, Any]:
        """These are all settings that a result can depend on, which the split into jobs is not."""
        splits: Any = {"compare": {"folds_per_job"}, "select": {"runs_per_job"}}
        off = {name: False for name in ANALYSES if getattr(self, name) is None}
        return self.model_dump(mode="json", exclude=splits) | off

    @model_validator(mode="before")
    @classmethod
    def _verdict_holds_for_both(cls, study: Any) -> Any:
        """It shapes the promise and the reading of the table, so either may name it."""
        if not isinstance(study, dict) or study.get("certify", False) is False:
            return study
        certify = {} if study["certify"] in (None, True) else study["certify"]
        if not isinstance(certify, dict):
            return study
        if not (verdict := certify.get("verdict") or study.get("verdict")):
            return study
        return study | {"verdict": verdict, "certify": certify | {"verdict": verdict}}

    @field_validator(*ANALYSES, mode="before")
    @classmethod
    def _present_means_on(cls, value: Any) -> Any:
        if value is None or value is True:
            return {}
        return None if value is False else value

    @field_validator("compare")
    @classmethod
    def _given_is_a_base(cls, compare: CompareSettings | None, info: ValidationInfo) -> Any:
        return compare and compare.for_table(bool(info.data.get("given")))

    @field_validator("data", "score")
    @classmethod
    def _urls_have_checksums(cls, sources: list[Any]) -> list[Any]:
        for source in sources:
            if isinstance(source, str) and is_url(check_fit_for_a_config(source)):
                Download.parse(source)
        return sources

    @field_validator("name")
    @classmethod
    def _name_is_a_folder(cls, name: str) -> str:
        if name.casefold() in RESERVED_NAMES:
            raise ValueError(f"{name!r} is taken by Demur's own results. Choose another name.")
        if not re.fullmatch(STUDY_NAME, name):
            raise ValueError(
                f"{name!r} cannot name a folder. Use up to 100 letters, digits, spaces, '_', '-' "
                "and '.', starting with a letter or digit."
            )
        return name

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if bool(self.data) == bool(self.generate):
            raise ValueError("give the table's file as 'data' (and then leave out 'generate').")
        needed = {"smirnov": "compare", "ruta": "select"}.get(self.paper or "")
        if needed and getattr(self, needed) is None:
            raise ValueError(f"'paper: {self.paper}' needs '{needed}: {{}}'.")
        method = CATALOGUE.get(self.certify.method) if self.certify else None
        if method and method.needs_given != bool(self.given):
            fitting = ", ".join(name for name in CATALOGUE if CATALOGUE[name].needs_given)
            raise ValueError(
                f"'given' goes with the methods auto, {fitting}, and all but auto need it. "
                f"The method is {method.name!r}."
            )
        if self.verdict and (self.compare or self.select):
            raise ValueError("'verdict' goes with 'certify', and not with 'compare' or 'select'.")
        for key in ("score", "service"):
            if getattr(self, key) and self.certify is None:
                raise ValueError(f"'{key}' needs a model, so add 'certify: {{}}'.")
        if not self.queries and self.query is not None:
            with_queries(self.data, self.query)
        for name in self.scored:
            if not re.fullmatch(STUDY_NAME, name):
                raise ValueError(f"{name!r} under 'score' cannot name a file.")
        if len(self.scored) < len(self.score):
            raise ValueError(
                "two tables under 'score' have the same name. Rename one, or give a query a 'name'."
            )
        return self


class Config(Section):
    """Everything that the workflow is to do."""

    seed: int = Field(0, ge=0, lt=2**32)
    """Fixes every random choice."""
    scatter_megabytes: float = Field(20, ge=0)
    """From this size of a table as CSV, each fold of `compare` has its own jobs. It changes
    no result."""
    studies: list[Study] = Field(min_length=1)
    """A list of your own replaces the bundled studies whole."""
    by_study: dict[str, dict[str, Any]] = {}
    """Changes to single settings, by the study's name. It is meant for the command line:
    `--config 'by_study={callouts: {certify: {accuracy: 0.9}}}'`."""

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, settings: Any) -> Any:
        return own_settings(settings) if isinstance(settings, dict) else settings

    @field_validator("studies")
    @classmethod
    def _names_differ(cls, studies: list[Study]) -> list[Study]:
        check_distinct((study.name for study in studies), "studies")
        return studies


def own_settings(settings: Mapping[str, Any], is_imported: bool = False) -> dict[str, Any]:
    """Leave out the keys of a workflow that shares the config, and apply `by_study`."""
    for key in settings:
        if key not in Config.model_fields:
            _check_is_foreign(str(key), settings, is_imported)
    own = {key: value for key, value in settings.items() if key in Config.model_fields}
    changes = own.pop("by_study", None)
    if changes and isinstance(own.get("studies"), list):
        own["studies"] = _changed(own["studies"], changes)
    return own


def _check_is_foreign(key: str, settings: Mapping[str, Any], is_imported: bool) -> None:
    """An importer may well have its own `data`, or `seeds` beside Demur's `seed`."""
    alike = [name for name in Config.model_fields if abs(len(name) - len(key)) <= 2]
    for meant in get_close_matches(key.casefold(), alike, n=1, cutoff=0.74):
        fault = f"unknown key {key!r}. Did you mean {meant!r}?"
        if not is_imported:
            raise InputError(fault)
        if meant not in settings:
            raise InputError(f"{fault} If the key is your own, set {meant!r} as well.")
    if not is_imported and key in Study.model_fields | CertifySettings.model_fields:
        raise InputError(f"the key {key!r} belongs within a study. Move it, or use 'by_study'.")


def _changed(studies: list[Any], changes: Any) -> list[Any]:
    if not (isinstance(changes, dict) and all(isinstance(c, dict) for c in changes.values())):
        raise InputError("'by_study' takes settings by name: {NAME: {certify: {accuracy: 0.9}}}.")
    changes = {str(name): change for name, change in changes.items()}
    names = [str(study.get("name")) if isinstance(study, dict) else "" for study in studies]
    for name in changes:
        check_known(name, names, "study")
    return [
        merged(study, changes[name]) if name in changes else study
        for name, study in zip(names, studies, strict=True)
    ]


def merged(settings: Any, changes: Any) -> Any:
    """Mappings merge key by key, as in Snakemake, and any other value is replaced."""
    if not (isinstance(settings, dict) and isinstance(changes, dict)):
        return changes
    return settings | {key: merged(settings.get(key), value) for key, value in changes.items()}
