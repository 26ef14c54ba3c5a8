"""The candidates are the methods that `certify` chooses from. Each base is fitted only once."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from sklearn.base import clone

from demur._core.threads import thread_map
from demur.catalogue import CALIBRATED, CATALOGUE, Kind, Method, Output
from demur.classifiers.base import TableEstimator
from demur.classifiers.fitted.blend import Blend
from demur.classifiers.foreign import learn_probabilities, seeded
from demur.methods.building import build
from demur.race.verifier import VerifierClassifier
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels
from demur.typicalness.base import AssessingClassifier
from demur.typicalness.mct import MCTClassifier

_NEEDS_HOLDOUT = "with groups, it is tried only on a hold-out"


@dataclass(frozen=True)
class Candidates:
    methods: dict[str, Method]
    left_out: dict[str, str]
    """This tells why `auto` does not try these."""
    mondrian: bool
    estimator: Any = None
    """A user's own, which is then the only one."""
    fixed: dict[str, dict[str, Any]] = field(default_factory=dict)
    """For each method, this holds parameters that its fit is not to choose for itself."""

    @classmethod
    def of(cls, method: Any, data: Encoded, labels: Labels, mondrian: bool) -> "Candidates":
        """`method` is `auto`, a method's name, or an estimator."""
        if not isinstance(method, str):
            own = Method(type(method).__name__, kind=_kind_of(method))
            return cls({own.name: own}, {}, mondrian, method)
        if method != "auto":
            return cls({method: CATALOGUE[method]}, {}, mondrian)
        size = len(data), len(data) * data.levels.clip(1).sum(), len(data.levels), labels.n_classes
        is_by_text = _is_by_text(data, labels)
        methods = {}
        left_out = {}
        for name, entry in CATALOGUE.items():
            if not entry.in_auto or entry.needs_given != (data.given is not None):
                continue
            if passed := [limit for limit in entry.limits if not limit.allows(*size, is_by_text)]:
                left_out[name] = passed[0].reason
            else:
                methods[name] = entry
        if data.given is not None:
            methods = _usual_first(methods, data)
        return cls(methods, left_out, mondrian)

    def without_typicalness(self) -> "Candidates":
        kept = {name: each for name, each in self.methods.items() if each.output in CALIBRATED}
        why = {name: _NEEDS_HOLDOUT for name in self.methods if name not in kept}
        return replace(self, methods=kept, left_out=self.left_out | why)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.methods)

    def parts(self, names: Iterable[str]) -> list[Method]:
        return [part for name in names for part in self.methods[name].parts]

    def fit_family(
        self, family: list[Method], data: Encoded, labels: Labels, seed: int
    ) -> dict[str, Any]:
        estimators = {method.name: seeded(self._unfitted(method), seed) for method in family}
        name, first = next(iter(estimators.items()))
        if len(family) > 1:
            bases = first.learn_bases(data, labels)
            return {name: each.learn_meta(bases, data, labels) for name, each in estimators.items()}
        if isinstance(first, TableEstimator):
            return {name: first.learn(data, labels)}
        return {name: learn_probabilities(first, data, labels, seed)}

    def fit(self, names: Iterable[str], data: Encoded, labels: Labels, seed: int) -> dict[str, Any]:
        names = list(names)
        due = families(self.parts(names))
        models: dict[str, Any] = {}
        for fitted in thread_map(lambda family: self.fit_family(family, data, labels, seed), due):
            models |= fitted

        def model_of(method: Method) -> Any:
            is_blend = method.kind == Kind.BLEND
            return Blend(tuple(map(model_of, method.members))) if is_blend else models[method.name]

        return {name: model_of(self.methods[name]) for name in names}

    def _unfitted(self, method: Method) -> Any:
        if self.estimator is not None:
            estimator = self.estimator
        elif method.output == Output.VERIFIER:
            estimator = VerifierClassifier(*map(build, method.members))
        else:
            estimator = build(method, self.mondrian)
        fixed = self.fixed.get(method.name, {})
        # A wrapper passes its inner model on, and chooses by its own rule.
        own = {name: value for name, value in fixed.items() if name in estimator.get_params()}
        return clone(estimator).set_params(**own) if own else estimator


def families(parts: Iterable[Method]) -> list[list[Method]]:
    """List each method once, with the MCT and SST of one base together."""
    found: dict[tuple[str, ...], dict[str, Method]] = {}
    for part in parts:
        key = ("around", part.members[0].name) if part.is_ensemble else (part.name,)
        found.setdefault(key, {})[part.name] = part
    return [list(family.values()) for family in found.values()]


def _is_by_text(data: Encoded, labels: Labels) -> bool:
    """Tell whether a free text alone makes under half the errors that the commonest class does."""
    errors = ((data.values[:, own].argmax(axis=1) != labels.y).sum() for own in data.answers)
    return any(2 * count < len(labels) - labels.counts.max() for count in errors)


def _usual_first(methods: dict[str, Method], data: Encoded) -> dict[str, Method]:
    """The source's own score is the one to beat. Bare answers have none, so a learnt one is."""
    assert data.given is not None
    has_score = (data.given.max(axis=1) < 1).any()
    usual = Kind.BASE if has_score else Kind.VERIFIER
    usable = (m for m in methods.values() if data.values.shape[1] or not m.is_ensemble)
    return {m.name: m for m in sorted(usable, key=lambda method: method.kind != usual)}


def _kind_of(estimator: Any) -> Kind:
    if isinstance(estimator, MCTClassifier):
        return Kind.MCT
    return Kind.TRANSDUCTIVE if isinstance(estimator, AssessingClassifier) else Kind.BASE
