"""These are the settings of the `compare` analysis."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, JsonValue, field_validator, model_validator

from demur.catalogue import SCORES, Method, names_for
from demur.errors import check_known
from demur.settings.base import OneOrMore, Section, as_list, check_distinct
from demur.settings.lineup import ENSEMBLE_KINDS, TCMNN, lineup
from demur.settings.plugin import NAME_PATTERN, Plugin

PAPER_BASES = ("nb", "nn", "c45")
GIVEN = "given"
_RESERVED_NAMES = (TCMNN, GIVEN, "all")
_BASES = ", ".join(f"`{name}`" for name in names_for("compare") if name != GIVEN)
_SCORES = ", ".join(f"`{name}`" for name in SCORES)

Candidates = Annotated[list[JsonValue], OneOrMore, Field(min_length=1)]
Counts = Annotated[list[Annotated[int, Field(ge=1)]], OneOrMore, Field(min_length=1)]
Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Weights = Annotated[list[Weight], OneOrMore, Field(min_length=1)]
Pair = Annotated[list[str], Field(min_length=2, max_length=2)]
Seeds = Annotated[list[Annotated[int, Field(ge=0, lt=2**32)]], OneOrMore, Field(min_length=1)]


class BasePlugin(Plugin):
    """A scikit-learn classifier of your own: its class, a function that makes it, or an object."""

    tune: dict[str, Candidates] = {}
    """Parameters and their candidate values, chosen inside each training fold."""


class StrangenessPlugin(Plugin):
    """Your own function `strangeness(X, y)` gives one value per row of a bag."""

    max_rows: int | None = Field(None, ge=1)
    """Keep only a random sample of this many training rows in the bag, to make each call cheap."""

    def function(self) -> Any:
        return self.as_function("strangeness", "X", "y")


class ScorePlugin(Plugin):
    """Your own function `score(train, test)` gives one value per test row."""

    bases: Annotated[list[str], OneOrMore] = []
    """The bases whose answers it ranks. By default all."""

    def function(self) -> Any:
        return self.as_function("score", "train", "test")


class ImportedScores(Section):
    """These answers of a method were computed elsewhere, on the folds of `folds.csv`."""

    name: str = Field(pattern=NAME_PATTERN)
    """Its name in files, tables and figures: letters, digits and `_`."""
    file: str
    """A CSV or Parquet file with the columns `row`, `fold`, `prediction` and `reliability`."""


class CompareSettings(Section):
    """The defaults are the paper's protocol."""

    bases: list[str | BasePlugin] = Field(
        list(PAPER_BASES),
        min_length=1,
        description=f"The classifiers. Each is a plug-in, or one of {_BASES}. A study with `given` "
        "also gets that base.",
    )
    ensembles: Annotated[list[str], OneOrMore] = list(ENSEMBLE_KINDS)
    """Which of MCT and SST to put on every base. An entry such as `sst-nb` is for one base."""
    scores: list[str | ScorePlugin | ImportedScores] = Field(
        [],
        description=f"Confidence scores to put on every base: plug-ins, or any of {_SCORES}. An "
        "entry such as `margin-nb` is for one base. An entry with a `file` imports a method.",
    )
    pairs: list[Pair] = []
    """Methods to test against each other, as in `[[sst-nb, tcmnn]]`. Each method also meets the
    one that it builds on."""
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
    """Candidates for TCMNN's k, alone and as the meta classifier. By default they grow with the
    table."""
    weight: Weights | None = None
    """Candidates for the weight of the base's distribution in SST. By default they grow with the
    table."""
    folds_per_job: int | None = Field(None, ge=1)
    """Split fitting and scoring into jobs of this many folds. The results stay the same. By default
    all share a job, until the table reaches `scatter_megabytes`."""

    @property
    def plugins(self) -> list[Plugin]:
        entries = [*self.bases, *self.strangeness, *self.scores]
        return [entry for entry in entries if isinstance(entry, Plugin)]

    @property
    def imports(self) -> list[ImportedScores]:
        return [score for score in self.scores if isinstance(score, ImportedScores)]

    @property
    def base_names(self) -> list[str]:
        return [base if isinstance(base, str) else base.name for base in self.bases]

    @property
    def lineup(self) -> list[Method]:
        return lineup(
            self.base_names,
            strangeness=[plugin.name for plugin in self.strangeness],
            ensembles=self.ensembles,
            scores=self._score_entries(),
            imported=[scores.name for scores in self.imports],
            sst_all=self.sst_all,
            mondrian=self.mondrian,
        )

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
        for entry in [*settings.ensembles, *settings._score_entries()]:
            if "-" in entry:
                check_known(entry.partition("-")[2], settings.base_names, "base")
        for method, rival in settings.pairs:
            check_known(method, settings.methods, "method")
            check_known(rival, settings.methods, "method")
            if method == rival:
                raise ValueError(f"{method!r} is paired with itself.")
        return settings

    def _score_entries(self) -> list[str]:
        entries = []
        for score in self.scores:
            if isinstance(score, ScorePlugin):
                entries += [f"{score.name}-{base}" for base in score.bases] or [score.name]
            elif isinstance(score, str):
                entries.append(score)
        return entries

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

    @field_validator("ensembles")
    @classmethod
    def _ensembles_are_known(cls, ensembles: list[str]) -> list[str]:
        for entry in ensembles:
            check_known(entry.partition("-")[0], ENSEMBLE_KINDS, "ensemble")
        return ensembles

    @field_validator("scores", mode="before")
    @classmethod
    def _scores_are_known(cls, scores: Any) -> Any:
        return [_known_score(score) for score in as_list(scores)]

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        own: list[Plugin | ImportedScores] = [*self.plugins, *self.imports]
        for entry in own:
            prefixes = [*SCORES, *ENSEMBLE_KINDS, "mondrian"] if type(entry) is ScorePlugin else []
            if entry.name.casefold() in [*_RESERVED_NAMES, *prefixes]:
                raise ValueError(f"the name {entry.name!r} is taken. Give the plug-in another.")
        check_distinct((entry.name for entry in own), "plug-ins")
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


def _known_score(score: Any) -> str | ScorePlugin | ImportedScores:
    if isinstance(score, ImportedScores) or (isinstance(score, dict) and "file" in score):
        return ImportedScores.model_validate(score)
    if not isinstance(score, str):
        return ScorePlugin.model_validate(score)
    if "." in score:
        raise ValueError(f"a plug-in needs a name. Write {{name: mine, path: {score}}}.")
    check_known(score.partition("-")[0], SCORES, "score")
    return score
