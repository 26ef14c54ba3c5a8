"""Settings of the `compare` analysis."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, JsonValue, field_validator, model_validator

from demur.catalogue import Method, names_for
from demur.errors import check_known
from demur.settings.base import OneOrMore, Section, as_list, check_distinct
from demur.settings.lineup import TCMNN, lineup
from demur.settings.plugin import Plugin

PAPER_BASES = ("nb", "nn", "c45")
GIVEN = "given"
_RESERVED_NAMES = (TCMNN, GIVEN, "all")
_BASES = ", ".join(f"`{name}`" for name in names_for("compare") if name != GIVEN)

Candidates = Annotated[list[JsonValue], OneOrMore, Field(min_length=1)]
Counts = Annotated[list[Annotated[int, Field(ge=1)]], OneOrMore, Field(min_length=1)]
Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Weights = Annotated[list[Weight], OneOrMore, Field(min_length=1)]
Seeds = Annotated[list[Annotated[int, Field(ge=0, lt=2**32)]], OneOrMore, Field(min_length=1)]


class BasePlugin(Plugin):
    """A scikit-learn classifier of your own: its class, a function that makes it, or an object."""

    tune: dict[str, Candidates] = {}
    """Parameters and their candidate values, chosen inside each training fold."""


class StrangenessPlugin(Plugin):
    """A function `strangeness(X, y)` of your own, with one value per row of a bag."""

    max_rows: int | None = Field(None, ge=1)
    """Keep only a random sample of this many training rows in the bag, to make each call cheap."""


class CompareSettings(Section):
    """The defaults are the paper's protocol."""

    bases: list[str | BasePlugin] = Field(
        list(PAPER_BASES),
        min_length=1,
        description="Each gives three methods: itself, its MCT and its SST. A plug-in, or one of "
        f"{_BASES}. A study with `given` also gets that base.",
    )
    strangeness: Annotated[list[StrangenessPlugin], OneOrMore] = []
    """Each gives one more transductive method beside TCMNN."""
    sst_all: bool = False
    """Add the method `sst-all`: one SST over the distributions of all bases."""
    mondrian: bool = False
    """Also measure the validity of TCMNN and each SST with p-values conditional on the class."""
    seeds: Seeds | None = None
    """Repeat the comparison with each of these, in place of the config's `seed`. The study's own
    tables and figures are those of the first."""
    folds: int = Field(10, ge=2)
    """Folds of the cross-validation that measures the methods."""
    inner_folds: int = Field(5, ge=2)
    """Folds within each training fold, which tune the bases and make the meta data."""
    reliability: Literal["credibility", "confidence"] = "credibility"
    """What ranks a typicalness method's answers. A base's are ranked by its top probability."""
    n_neighbors: Counts | None = None
    """Candidates for TCMNN's k, alone and as the meta classifier. By default the estimator's."""
    weight: Weights | None = None
    """Candidates for the weight of the base's distribution in SST. By default the estimator's."""
    folds_per_job: int | None = Field(None, ge=1)
    """Split fitting and scoring into jobs of this many folds. The results stay the same. By default
    all share a job, until the table reaches `scatter_megabytes`."""

    @property
    def plugins(self) -> list[Plugin]:
        return [*(base for base in self.bases if isinstance(base, Plugin)), *self.strangeness]

    @property
    def base_names(self) -> list[str]:
        return [base if isinstance(base, str) else base.name for base in self.bases]

    @property
    def lineup(self) -> list[Method]:
        strangeness = [plugin.name for plugin in self.strangeness]
        return lineup(self.base_names, strangeness, self.sst_all, self.mondrian)

    @property
    def methods(self) -> list[str]:
        return [method.name for method in self.lineup]

    def for_table(self, has_given: bool) -> Self:
        """Add the base `given` where the table has such answers."""
        if GIVEN in self.bases and not has_given:
            raise ValueError("the base 'given' needs its column. Add 'given: COLUMN' to the study.")
        lacking = has_given and GIVEN not in self.bases
        settings = self.model_copy(update={"bases": [*self.bases, GIVEN]}) if lacking else self
        if settings.sst_all and len(settings.bases) < 2:
            raise ValueError("'sst_all' stacks two or more bases, but there is one.")
        return settings

    @field_validator("seeds")
    @classmethod
    def _seeds_differ(cls, seeds: list[int] | None) -> list[int] | None:
        if seeds and len(set(seeds)) < len(seeds):
            raise ValueError(f"{seeds} has a seed twice, which would only repeat its results.")
        return seeds

    @field_validator("bases", mode="before")
    @classmethod
    def _bases_are_known(cls, bases: Any) -> Any:
        return [_known_base(base) for base in as_list(bases)]

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        for plugin in self.plugins:
            if plugin.name.casefold() in _RESERVED_NAMES:
                raise ValueError(f"the name {plugin.name!r} is taken. Give the plug-in another.")
        check_distinct(self.methods, "methods")
        return self


def _known_base(base: Any) -> str | BasePlugin:
    """Check a base here, since a fault within a union would be reported for each of its members."""
    if not isinstance(base, str):
        return BasePlugin.model_validate(base)
    if "." in base and base.casefold() != "c4.5":
        raise ValueError(f"a plug-in needs a name. Write {{name: mine, path: {base}}}.")
    check_known(base, names_for("compare"), "base")
    return base
