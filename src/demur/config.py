"""The configuration: one typed definition behind validation, defaults and the reference page."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from demur.catalogue import CATALOGUE
from demur.settings.base import Section, check_distinct
from demur.settings.certify import CertifySettings
from demur.settings.compare import CompareSettings
from demur.settings.select import SelectSettings
from demur.settings.service import ServiceSettings
from demur.settings.table import Names, TableSettings

STUDY_NAME = r"\w(?:[\w .-]{0,98}[\w-])?"
RESERVED_NAMES = ("papers", "across-studies", "index.html", "readme.md", "run.log")
ANALYSES = ("compare", "select", "certify")


def name_for(table: str) -> str:
    """A file's stem, made safe as the name of a result.

    >>> name_for("exports/May {2}.csv.gz"), name_for("claims.csv.ZIP")
    ('May _2_', 'claims')
    """
    stem = Path(re.sub(r"(?i)\.(gz|zip)$", "", Path(table).name)).stem
    return re.sub(r"[^\w .-]+", "_", stem)[:90].strip(" .-") or "table"


class Study(TableSettings):
    """A table, a target column, and up to three analyses."""

    name: str
    """Its folder under `results/`: letters, digits, `_`, and after the first also ` .-`."""
    generate: Literal["roadside"] | None = None
    """In place of `data`: a synthetic table that the workflow makes."""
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
    score: Names = []
    """Tables of new cases for the certified model to decide, into `results/NAME/scored/`."""
    score_parts: int | None = Field(None, ge=1)
    """How many jobs share each of those tables. By default, one for every 50 MB."""
    spot_check: Annotated[float, Field(ge=0, le=1)] | Literal["auto"] | None = None
    """The share of those tables' accepted rows to mark for review. `auto` picks it by `volume`."""
    volume: int | None = Field(None, ge=1)
    """The number of cases a month. By default, each table under `score` is a month's."""
    service: ServiceSettings | None = None
    """Audit and renew the model, into `results/NAME/service/`."""

    @property
    def synthetic(self) -> bool:
        return self.generate is not None

    @property
    def scored(self) -> dict[str, str]:
        """The tables to score, by the name of their result."""
        return {name_for(file): file for file in self.score}

    @property
    def title(self) -> str:
        """The name to show in tables, figures and pages."""
        return f"{self.name} (synthetic)" if self.synthetic else self.name

    @property
    def on_record(self) -> dict[str, Any]:
        """All settings that a result can depend on, which the split into jobs is not."""
        splits: Any = {"compare": {"folds_per_job"}, "select": {"runs_per_job"}}
        off = {name: False for name in ANALYSES if getattr(self, name) is None}
        return self.model_dump(mode="json", exclude=splits) | off

    @field_validator(*ANALYSES, mode="before")
    @classmethod
    def _present_means_on(cls, given: Any) -> Any:
        if given is None or given is True:
            return {}
        return None if given is False else given

    @field_validator("compare")
    @classmethod
    def _given_is_a_base(cls, compare: CompareSettings | None, info: ValidationInfo) -> Any:
        return compare and compare.for_table(bool(info.data.get("given")))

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
        if bool(self.data) == self.synthetic:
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
        for key in ("score", "service"):
            if getattr(self, key) and self.certify is None:
                raise ValueError(f"'{key}' needs a model, so add 'certify: {{}}'.")
        if self.service and self.service.outcomes and not self.id:
            raise ValueError("'outcomes' are joined by a case's name, so set 'id'.")
        if len(self.scored) < len(self.score):
            raise ValueError("two tables under 'score' have the same name. Rename one.")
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

    @field_validator("studies")
    @classmethod
    def _names_differ(cls, studies: list[Study]) -> list[Study]:
        check_distinct((study.name for study in studies), "studies")
        return studies
