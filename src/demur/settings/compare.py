"""Settings of the `compare` analysis."""

from collections import Counter
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, JsonValue, field_validator, model_validator

from demur.errors import did_you_mean
from demur.settings.base import Section
from demur.settings.plugin import Plugin

PAPER_BASES = ("nb", "nn", "c45")
BUILTIN_BASES = (*PAPER_BASES, "forest", "boosting", "logistic")
TCMNN = "tcmnn"
ENSEMBLES = ("mct", "sst")
_RESERVED_NAMES = (TCMNN, "all")


def _one_or_more(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else [given]


OneOrMore = BeforeValidator(_one_or_more)
Candidates = Annotated[list[JsonValue], OneOrMore, Field(min_length=1)]
Counts = Annotated[list[Annotated[int, Field(ge=1)]], OneOrMore, Field(min_length=1)]
Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Weights = Annotated[list[Weight], OneOrMore, Field(min_length=1)]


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

    bases: list[str | BasePlugin] = Field(list(PAPER_BASES), min_length=1)
    """Each gives three methods: itself, its MCT and its SST. A plug-in, or one of `nb`, `nn`,
    `c45`, `forest`, `boosting` and `logistic`."""
    strangeness: Annotated[list[StrangenessPlugin], OneOrMore] = []
    """Each gives one more transductive method beside TCMNN."""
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
    """Split fitting and scoring into jobs of this many folds. The results stay the same."""

    @property
    def plugins(self) -> list[Plugin]:
        return [*(base for base in self.bases if isinstance(base, Plugin)), *self.strangeness]

    @property
    def base_names(self) -> list[str]:
        return [base if isinstance(base, str) else base.name for base in self.bases]

    @property
    def transductive_names(self) -> list[str]:
        """The methods that need no base."""
        return [TCMNN, *(plugin.name for plugin in self.strangeness)]

    @property
    def methods(self) -> list[str]:
        """In the order of the paper's Table 1."""
        ensembles = [f"{kind}-{base}" for kind in ENSEMBLES for base in self.base_names]
        return [*self.base_names, *self.transductive_names, *ensembles]

    @field_validator("bases", mode="before")
    @classmethod
    def _bases_are_known(cls, given: Any) -> Any:
        return [_known_base(base) for base in _one_or_more(given)]

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        for plugin in self.plugins:
            if plugin.name.casefold() in _RESERVED_NAMES:
                raise ValueError(f"the name {plugin.name!r} is taken. Give the plug-in another.")
        name, uses = Counter(method.casefold() for method in self.methods).most_common(1)[0]
        if uses > 1:
            raise ValueError(f"{uses} methods are named {name!r}. Give each its own name.")
        return self


def _known_base(base: Any) -> str | BasePlugin:
    """Checked here, since a fault within a union would be reported for each of its members."""
    if not isinstance(base, str):
        return BasePlugin.model_validate(base)
    if "." in base and base.casefold() != "c4.5":
        raise ValueError(f"a plug-in needs a name. Write {{name: mine, path: {base}}}.")
    if base not in BUILTIN_BASES:
        raise ValueError(f"unknown base {base!r}.{did_you_mean(base, BUILTIN_BASES)}")
    return base
