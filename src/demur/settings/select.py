"""These are the settings of the `select` analysis."""

from typing import Annotated, Any, Literal

from pydantic import Discriminator, Field, Tag, ValidationInfo, field_validator

from demur.catalogue import CATALOGUE, PAPER_CLASSIFIERS, names_for
from demur.errors import InputError, check_known
from demur.settings.base import Section, check_distinct
from demur.settings.plugin import Plugin

COMBINERS = ("mean", "min", "max", "product", "majority")
DIMENSIONS = ("rows", "ranges", "classes")
_OTHERS = ", ".join(f"`{name}`" for name in sorted({*names_for("select")} - {*PAPER_CLASSIFIERS}))


def _kind_of_member(member: Any) -> str:
    return "name" if isinstance(member, str) else "plugin"


PoolMember = Annotated[
    Annotated[str, Tag("name")] | Annotated[Plugin, Tag("plugin")], Discriminator(_kind_of_member)
]


MaxRows = Annotated[int | None, Field(ge=2, description="Beyond this, a stratified sample.")]
MaxColumns = Annotated[
    int | None, Field(ge=1, description="Beyond this, those that separate the class means best.")
]
MaxClasses = Annotated[
    int | None, Field(ge=2, description="Beyond this, the rarest classes are learnt as one.")
]


class LoglcCaps(Section):
    """These caps limit what `loglc` learns from. Null lifts a cap."""

    max_rows: MaxRows = 3000
    max_columns: MaxColumns = 30
    max_classes: MaxClasses = 50


class PfsvcCaps(Section):
    """These caps limit what `pfsvc` learns from. Null lifts a cap."""

    max_rows: MaxRows = 400
    max_columns: MaxColumns = 30
    max_classes: MaxClasses = 50


class LmncCaps(Section):
    """These caps limit what `lmnc` learns from. Null lifts a cap."""

    max_rows: MaxRows = 400
    max_columns: MaxColumns = 12
    max_classes: MaxClasses = 8
    max_sampled_epochs: int | None = Field(20, ge=1)
    """The most epochs, once there are `max_rows` training rows or more."""


class SearchSettings(Section):
    """These keys describe one search. The defaults are the paper's, where it gives a number."""

    combiners: list[str] = Field(list(COMBINERS), min_length=1)
    """The layers of the cube: any of `mean`, `min`, `max`, `product` and `majority`."""
    population: int = Field(10, ge=1)
    """The number of cubes."""
    generations: int = Field(100, ge=0)
    """The search stops after this many."""
    patience: int | None = Field(None, ge=1)
    """It also stops once the mean fitness has not changed for this many generations."""
    mutation: float = Field(0.1, ge=0, le=1)
    """The chance that a gene flips."""
    layer_crossover: float = Field(1.0, ge=0, le=1)
    """The chance that a pair of layers within a cube exchanges genes."""
    cube_crossover: float = Field(1.0, ge=0, le=1)
    """The chance that a pair of cubes swaps the parts on one side of a plane."""
    density: float = Field(0.5, gt=0, le=1)
    """The chance that a gene of the first population is 1."""
    archive: bool = False
    """Take the best of all systems tried. The paper takes the best of the final population."""
    folds: int = Field(2, ge=2)
    """Folds of the cross-validation that gives the fitness."""
    search_rows: int | None = Field(2000, ge=10)
    """Beyond this, the fitness is measured on a stratified sample of the rows."""
    fitness: Literal["error", "augrc", "accepted"] = "error"
    """What is sought: the least error, the least AUGRC, or the most rows accepted at `accuracy`."""
    accuracy: float = Field(0.95, gt=0, le=1)
    """The target among accepted rows."""
    dimensions: list[str] = []
    """What else each member selects: any of `rows`, `ranges` and `classes`."""
    library: int = Field(9, ge=0)
    """`greedy` starts with each classifier on all features, and on this many random subsets."""
    library_folds: int = Field(5, ge=2)
    """Folds of the cross-validation by which it picks among them."""
    bags: int = Field(5, ge=1)
    """It picks from this many random halves of the library."""
    picks: int = Field(10, ge=1)
    """How many it picks from each. A member that is picked again weighs more."""
    rounds: int = Field(3, ge=0)
    """How many times it adds mutants of its picks to the library, and picks anew."""
    mutants: int = Field(20, ge=1)
    """How many it adds each time."""

    @field_validator("combiners", "dimensions")
    @classmethod
    def _names_are_known(cls, names: list[str], about: ValidationInfo) -> list[str]:
        what = str(about.field_name).removesuffix("s")
        for name in names:
            check_known(name, COMBINERS if what == "combiner" else DIMENSIONS, what)
        check_distinct(names, f"{what}s")
        return names


class SelectSettings(SearchSettings):
    """The defaults are the paper's protocol."""

    classifiers: list[PoolMember] = Field(
        list(PAPER_CLASSIFIERS),
        min_length=1,
        description=f"The pool: the paper's six, {_OTHERS}, or any classifier as a plug-in.",
    )
    greedy: bool = True
    """Whether the `greedy` design runs beside the paper's."""
    runs: int = Field(10, ge=1)
    """Independent runs, each with its own seed and folds."""
    runs_per_job: int = Field(1, ge=1)
    """How the runs are split over jobs. It changes no result."""
    outer_folds: int = Field(5, ge=2)
    """Folds that give the held-out error. Each takes a search of its own."""
    outer_runs: Annotated[int, Field(ge=1)] | Literal["auto"] = "auto"
    """So many of the first runs have outer folds. `auto`: enough to test 4,000 rows, from 2."""
    loglc: LoglcCaps = LoglcCaps()
    """Caps on the pool's `loglc`."""
    pfsvc: PfsvcCaps = PfsvcCaps()
    """Caps on the pool's `pfsvc`."""
    lmnc: LmncCaps = LmncCaps()
    """Caps on the pool's `lmnc`."""

    @property
    def plugins(self) -> list[Plugin]:
        return [member for member in self.classifiers if isinstance(member, Plugin)]

    def estimator(self, name: str) -> Any:
        """Make the catalogue's classifier for a pool, under its caps if it has any."""
        check_known(name, names_for("select"), "classifier")
        method = CATALOGUE[name]
        caps = {"loglc": self.loglc, "pfsvc": self.pfsvc, "lmnc": self.lmnc}
        return method.untuned(**method.in_pool, **dict(caps.get(name, {})))

    @field_validator("classifiers")
    @classmethod
    def _classifiers_are_known(cls, members: list[str | Plugin]) -> list[str | Plugin]:
        known = names_for("select")
        for member in members:
            if isinstance(member, str):
                check_known(member, known, "classifier")
            elif member.name in known:
                raise InputError(f"{member.name!r} is a built-in classifier. Rename the plug-in.")
        check_distinct((m if isinstance(m, str) else m.name for m in members), "classifiers")
        return members
