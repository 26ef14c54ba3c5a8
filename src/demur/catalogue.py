"""The catalogue lists every built-in method. To add one, add its entry to `CATALOGUE`.

Entries are plain data, and name their estimators by path: the command line and the config's
validation load no estimator, and editing one puts only its own results out of date.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, StrEnum, auto
from math import inf
from pkgutil import resolve_name
from typing import Any, Literal

Analysis = Literal["compare", "select", "certify"]


class Kind(Enum):
    BASE = auto()
    """This is a classifier with probabilities."""
    BLEND = auto()
    """It gives the mean of its members' probabilities."""
    TRANSDUCTIVE = auto()
    """It gives p-values without a base."""
    MCT = auto()
    SST = auto()
    VERIFIER = auto()
    """Its member judges the given answer."""
    SCORE = auto()
    """It is a confidence score for its member's answers."""
    IMPORTED = auto()
    """Its answers were computed elsewhere."""


class Output(StrEnum):
    """This tells what the numbers beside a method's answer are."""

    PROBABILITIES = "probabilities"
    VERIFIER = "verifier"
    """They are probabilities, beside an answer that they may not change."""
    P_VALUES = "p-values"
    CORRECTNESS = "correctness"
    """They are MCT's p-values for the answer's being correct and incorrect."""


CALIBRATED = (Output.PROBABILITIES, Output.VERIFIER)
"""These outputs get their p-values from the evidence."""


@dataclass(frozen=True)
class Limit:
    """A limit is the largest training table on which `auto` tries a method."""

    reason: str
    rows: float = inf
    cells: float = inf
    columns: float = inf
    classes: float = inf
    classes_by_text: float = inf
    """This limits the classes where a free text does most to tell them apart."""

    def allows(self, rows: int, cells: int, columns: int, classes: int, is_by_text: bool) -> bool:
        most_classes = min(self.classes, self.classes_by_text if is_by_text else inf)
        is_small = rows <= self.rows and cells <= self.cells and columns <= self.columns
        return is_small and classes <= most_classes


@dataclass(frozen=True)
class Method:
    name: str
    """This names it in configs, file names and tables."""
    estimator: str = ""
    """This is its class, as `package.module.Name`. It is empty for a user's own estimator, and for
    a method that only combines its `members`."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    grid: Sequence[Mapping[str, Sequence[Any]]] = ()
    """It chooses among these settings by cross-validation, as for `GridSearchCV`."""
    further: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """These values lie beyond the grid's ends, as for `TunedClassifier`."""
    in_pool: Mapping[str, Any] = field(default_factory=dict)
    """These replace its `settings` in the pool of a search, where nothing is tuned."""
    notation: str = ""
    """The papers call it so, if that is not its name."""
    kind: Kind = Kind.BASE
    members: tuple["Method", ...] = ()
    """It blends, wraps or selects among these."""
    analyses: tuple[Analysis, ...] = ("compare", "certify")
    """These analyses may name it: as a base, in the pool, or as the method."""
    needs_given: bool = False
    """This tells whether it is for tables with given answers. Such tables take no other in
    `certify`."""
    in_auto: Literal["finalist", "screened"] | None = None
    """This tells whether `auto` cross-validates it in any case, only if it comes close to those, or
    never."""
    wrapped_in_auto: tuple[Kind, ...] = ()
    """This tells which of its MCT and SST `auto` screens."""
    limits: tuple[Limit, ...] = ()
    mondrian_of: str | None = None
    """This is the method of which it is the class-conditional form."""

    @property
    def label(self) -> str:
        return self.notation or self.name

    @property
    def is_ensemble(self) -> bool:
        return self.kind in (Kind.MCT, Kind.SST)

    @property
    def output(self) -> Output:
        if self.kind == Kind.MCT:
            return Output.CORRECTNESS
        if self.kind in (Kind.SST, Kind.TRANSDUCTIVE):
            return Output.P_VALUES
        return Output.VERIFIER if self.needs_given else Output.PROBABILITIES

    @property
    def parts(self) -> list["Method"]:
        """Give what has to be fitted for it. A blend is its members."""
        if self.kind != Kind.BLEND:
            return [self]
        return [part for member in self.members for part in member.parts]

    @property
    def modules(self) -> set[str]:
        """Name the modules that define its estimators."""
        own = {self.estimator.rpartition(".")[0]} if self.estimator else set()
        return own.union(*(member.modules for member in self.members))

    def untuned(self, **settings: Any) -> Any:
        """Make its estimator, with these settings in place of its own."""
        return resolve_name(self.estimator)(**{**self.settings, **settings})


_QUADRATIC = Limit("quadratic, so not tried above 50,000 training rows", rows=50_000)
_RELEARNS = Limit("slow to relearn what the text says of over 20 classes", classes_by_text=20)
_WIDE = Limit("slow and seldom the best above 500 columns or 50 classes", columns=500, classes=50)
ENSEMBLES = (Kind.SST, Kind.MCT)


def ensemble(kind: Kind, base: Method) -> Method:
    """Put MCT or SST around a base.

    >>> method = ensemble(Kind.SST, CATALOGUE["c45"])
    >>> method.name, method.label
    ('sst-c45', 'SST(C4.5:TCMNN)')
    """
    return Method(
        f"{kind.name.lower()}-{base.name}",
        notation=f"{kind.name}({base.label}:TCMNN)",
        kind=kind,
        members=(base,),
        analyses=("certify",) if "certify" in base.analyses else (),
        needs_given=base.needs_given,
        in_auto="screened" if kind in base.wrapped_in_auto else None,
        limits=(_QUADRATIC, *base.limits, *([] if base.needs_given else [_WIDE])),
    )


def scored(score: str, base: Method) -> Method:
    """Put a confidence score, built in or a plug-in, on a base.

    >>> method = scored("margin", CATALOGUE["c45"])
    >>> method.name, method.label
    ('margin-c45', 'Margin(C4.5)')
    """
    entry = SCORES.get(score) or Method(score, kind=Kind.SCORE)
    notation = f"{entry.label}({base.label})"
    return replace(entry, name=f"{score}-{base.name}", notation=notation, members=(base,))


def names_for(analysis: Analysis) -> list[str]:
    return [name for name, method in CATALOGUE.items() if analysis in method.analyses]


def with_ensembles(*entries: Method) -> Iterator[tuple[str, Method]]:
    """Yield each entry by name, and its SST and MCT where an analysis can wrap it."""
    for entry in entries:
        yield entry.name, entry
        if entry.kind not in (Kind.BASE, Kind.BLEND) or entry.analyses == ("select",):
            continue
        for kind in ENSEMBLES:
            wrapped = ensemble(kind, entry)
            yield wrapped.name, wrapped


def _blend(name: str, *members: Method) -> Method:
    return Method(
        name,
        kind=Kind.BLEND,
        members=members,
        analyses=("certify",),
        in_auto="finalist",
        limits=tuple(limit for member in members for limit in member.limits),
    )


def _of_prtools(name: str) -> Method:
    estimator = f"demur.classifiers.prtools.{name}.{name.upper()}Classifier"
    return Method(name, estimator, analyses=("select",))


PAPER_CLASSIFIERS = ("klclc", "loglc", "ldc", "qdc", "pfsvc", "lmnc")
"""These make up the pool in Ruta's paper."""
_PAPER_POOL = tuple(map(_of_prtools, PAPER_CLASSIFIERS))
_NEIGHBOURS = {"n_neighbors": "auto"}
_BOOSTING = Method(
    "boosting",
    "demur.classifiers.trees.boosting.BoostingClassifier",
    in_auto="finalist",
    limits=(_RELEARNS,),
)
_FOREST = Method("forest", "demur.classifiers.trees.forest.ForestClassifier", in_auto="finalist")
_LOGISTIC = Method("logistic", "demur.classifiers.logistic.LogisticClassifier", in_auto="finalist")
_BLEND = _blend("blend", _BOOSTING, _FOREST, _LOGISTIC)
_EVERYWHERE: tuple[Analysis, ...] = ("compare", "select", "certify")

# Of methods that do equally well, `auto` takes the earlier.
_ENTRIES = (
    _BLEND,
    _blend("boosting+forest", _BOOSTING, _FOREST),
    _blend("boosting+logistic", _BOOSTING, _LOGISTIC),
    _blend("forest+logistic", _FOREST, _LOGISTIC),
    _BOOSTING,
    _FOREST,
    _LOGISTIC,
    Method(
        "tcmnn",
        "demur.typicalness.tcmnn.TCMNNClassifier",
        _NEIGHBOURS,
        notation="TCMNN",
        kind=Kind.TRANSDUCTIVE,
        analyses=("certify",),
        in_auto="screened",
        limits=(_QUADRATIC, _RELEARNS, _WIDE),
    ),
    Method(
        "nb",
        "demur.classifiers.naive_bayes.NaiveBayesClassifier",
        grid=[{"alpha": [1.0, 0.1, 10.0]}],
        further={"alpha": [0.0001, 0.001, 0.01, 100.0, 1000.0, 10_000.0]},
        notation="NB",
        analyses=_EVERYWHERE,
        wrapped_in_auto=ENSEMBLES,
        limits=(_RELEARNS,),
    ),
    Method(
        "nn",
        "demur.classifiers.neighbours.classifier.NeighboursClassifier",
        _NEIGHBOURS,
        in_pool={"n_neighbors": 5},
        notation="NN",
        analyses=_EVERYWHERE,
        limits=(_RELEARNS,),
    ),
    Method(
        "c45",
        "demur.classifiers.c45.classifier.C45Classifier",
        grid=[
            {"confidence_factor": [0.25], "min_samples_leaf": [2], "laplace": [False]},
            {"confidence_factor": [0.25, 0.5], "min_samples_leaf": [2, 10], "laplace": [True]},
        ],
        further={"min_samples_leaf": [50, 250, 1250, 6250]},
        notation="C4.5",
        analyses=_EVERYWHERE,
        wrapped_in_auto=(Kind.SST,),
        limits=(_RELEARNS,),
    ),
    Method(
        "mcss",
        "demur.selection.mcss.MCSSClassifier",
        {"design": "greedy"},
        members=_PAPER_POOL,
        analyses=("certify",),
        in_auto="screened",
        limits=(
            Limit(
                "its search would take too long on a table of this size", cells=20_000, classes=10
            ),
        ),
    ),
    Method(
        "given",
        "demur.classifiers.given.GivenClassifier",
        needs_given=True,
        in_auto="screened",
        wrapped_in_auto=(Kind.MCT,),
    ),
    Method(
        "vet-given",
        kind=Kind.VERIFIER,
        members=(_BLEND,),
        analyses=("certify",),
        needs_given=True,
        in_auto="screened",
    ),
    *_PAPER_POOL,
)
CATALOGUE = dict(with_ensembles(*_ENTRIES))


def _score(name: str, module: str, notation: str) -> Method:
    function = f"demur.confidence.{module}.{name}"
    return Method(name, function, notation=notation, kind=Kind.SCORE, analyses=("compare",))


_SCORES = (
    _score("margin", "probabilities", "Margin"),
    _score("entropy", "probabilities", "Entropy"),
    _score("temperature", "temperature", "Temperature"),
    _score("trust", "trust", "Trust"),
    _score("variance", "probabilities", "Variance"),
    _score("lac", "conformal", "LAC"),
    _score("aps", "conformal", "APS"),
)
SCORES = {score.name: score for score in _SCORES}
"""These are the confidence scores. The `estimator` of each is its function."""
