"""The methods that `certify` can choose from, fitted so that each base is fitted once."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from demur._core.threads import thread_map
from demur.certified.scores import Output
from demur.certified.vetting import Vetted, VettingClassifier
from demur.classifiers.base import TableEstimator
from demur.classifiers.blend import Blend, BlendClassifier
from demur.classifiers.foreign import learn_probabilities, seeded
from demur.methods.bases import builtin_base
from demur.selection.mcss import MCSSClassifier
from demur.settings.certify import BLENDS, MODERN_BASES
from demur.settings.compare import ENSEMBLES, PAPER_BASES
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels
from demur.typicalness.mct import MCTModel, learn_mct_meta
from demur.typicalness.sst import SSTModel, learn_sst_meta
from demur.typicalness.stacking import learn_bases
from demur.typicalness.tcmnn import NEIGHBOUR_GRID, TCMNNClassifier

FAVOURITES = (*BLENDS, *MODERN_BASES)
_BY_NEIGHBOURS = ("tcmnn", *(f"{kind}-{base}" for base in PAPER_BASES for kind in ("sst", "mct")))
_KEEPING_ANSWERS = ("given", "mct-given", "vet-given")
_MOST_ROWS_FOR_NEIGHBOURS = 50_000
_MOST_CELLS_FOR_SELECTION = 20_000
_MOST_CLASSES_FOR_SELECTION = 10
_INNER_FOLDS = 5


@dataclass(frozen=True)
class Candidates:
    names: tuple[str, ...]
    left_out: dict[str, str]
    """Why `auto` does not try these."""
    mondrian: bool
    estimator: Any = None
    """A user's own, which is then the only one."""

    @classmethod
    def of(cls, method: Any, data: Encoded, labels: Labels, mondrian: bool) -> "Candidates":
        """`method` is `auto`, a method's name, or an estimator."""
        if not isinstance(method, str):
            return cls((type(method).__name__,), {}, mondrian, method)
        if method != "auto":
            return cls((method,), {}, mondrian)
        left_out: dict[str, str] = {}
        if len(data) > _MOST_ROWS_FOR_NEIGHBOURS:
            reason = f"quadratic, so not tried above {_MOST_ROWS_FOR_NEIGHBOURS:,} training rows"
            left_out |= dict.fromkeys([*_BY_NEIGHBOURS, "mct-given"], reason)
        cells = len(data) * data.levels.clip(1).sum()
        if cells > _MOST_CELLS_FOR_SELECTION or labels.n_classes > _MOST_CLASSES_FOR_SELECTION:
            left_out["mcss"] = "its search would take too long on a table of this size"
        names = (*FAVOURITES, *_BY_NEIGHBOURS, "mcss") if data.given is None else _KEEPING_ANSWERS
        left_out = {name: reason for name, reason in left_out.items() if name in names}
        return cls(tuple(name for name in names if name not in left_out), left_out, mondrian)

    def families(self, names: Iterable[str]) -> list[list[str]]:
        """The methods to fit, with the MCT and SST of one base together. A blend is its members."""
        families: dict[str, list[str]] = {}
        for part in dict.fromkeys(part for name in names for part in BLENDS.get(name, [name])):
            families.setdefault(part.replace("sst-", "mct-"), []).append(part)
        return list(families.values())

    def fit_family(
        self, names: list[str], data: Encoded, labels: Labels, seed: int
    ) -> dict[str, Any]:
        kind, _, base = names[0].partition("-")
        if kind not in ENSEMBLES:
            estimator = self._alone(names[0])
            if isinstance(estimator, TableEstimator):
                return {names[0]: seeded(estimator, seed).learn(data, labels)}
            return {names[0]: learn_probabilities(estimator, data, labels, seed)}
        (model,), stacked = learn_bases([_built_in(base)], data, labels, _INNER_FOLDS, seed)
        around = {
            "mct": lambda: MCTModel(model, learn_mct_meta(data, stacked, labels)),
            "sst": lambda: SSTModel(
                (model,), learn_sst_meta(data, stacked, labels, mondrian=self.mondrian)
            ),
        }
        return {name: around[name.partition("-")[0]]() for name in names}

    def fit(self, names: Iterable[str], data: Encoded, labels: Labels, seed: int) -> dict[str, Any]:
        names = list(names)
        families = self.families(names)
        fitted = thread_map(lambda family: self.fit_family(family, data, labels, seed), families)
        models = {name: model for family in fitted for name, model in family.items()}
        return {
            name: Blend(tuple(models[member] for member in BLENDS[name]))
            if name in BLENDS
            else models[name]
            for name in names
        }

    def _alone(self, name: str) -> Any:
        if self.estimator is not None:
            return self.estimator
        if name == "tcmnn":
            return TCMNNClassifier(NEIGHBOUR_GRID, mondrian=self.mondrian)
        if name in ("given", "vet-given"):
            return VettingClassifier(None if name == "given" else _built_in("blend"))
        return _built_in(name)


def output_of(model: Any) -> Output:
    if isinstance(model, MCTModel):
        return Output.CORRECTNESS
    if isinstance(model, Vetted):
        return Output.VETTING
    return Output.P_VALUES if hasattr(model, "assess") else Output.PROBABILITIES


def _built_in(base: str) -> Any:
    if base in BLENDS:
        return BlendClassifier([builtin_base(member) for member in BLENDS[base]])
    if base == "mcss":
        return MCSSClassifier(design="greedy")
    return builtin_base(base)
