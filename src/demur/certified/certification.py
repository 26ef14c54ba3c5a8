"""From past cases to a certified model, in the steps that the estimator and the rules both run."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from demur import __version__
from demur._core.arrays import Bools
from demur._core.serialization import parts_of
from demur.certified.choosing.candidates import Candidates
from demur.certified.choosing.costs import Tariff
from demur.certified.choosing.giveaways import find_giveaways
from demur.certified.choosing.plan import Plan, Planner
from demur.certified.choosing.race import Race
from demur.certified.choosing.training import Training
from demur.certified.familiarity import Familiarity
from demur.certified.holdout import Division, set_aside, shortfall
from demur.certified.issuing import issue, twins
from demur.certified.model import CertifiedModel, ClassName
from demur.certified.monitoring.drift import Profile
from demur.classifiers.neighbours.search import Reference
from demur.classifiers.prtools.pfsvc import PseudoFisher
from demur.progress import log
from demur.settings.certify import Promise
from demur.settings.table import TableSettings
from demur.tables.dataset import Cases
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels
from demur.tables.frames import Layout
from demur.tables.preprocessor import Preprocessor


@dataclass(frozen=True)
class Certification:
    """Past cases and their division. Only `certify` reads the hold-out."""

    cells: pd.DataFrame
    labels: Labels
    classes: tuple[ClassName, ...]
    repeats: Bools
    settings: TableSettings
    holdout: float
    mondrian: bool
    seed: int
    caller: Layout | None = None
    """Of the table, if it came through Python."""

    @classmethod
    def of(
        cls, cases: Cases, settings: TableSettings, holdout: float, mondrian: bool, seed: int
    ) -> "Certification":
        named = {role: name for name, role in cases.roles.items() if role in ("target", "group")}
        settings = settings.model_copy(update=named)  # as the table spells them
        return cls(
            cases.cells,
            cases.labels,
            cases.classes,
            cases.repeats,
            settings,
            holdout,
            mondrian,
            seed,
        )

    @cached_property
    def division(self) -> Division:
        return set_aside(self.labels, self.repeats, self.holdout, self.seed)

    @cached_property
    def training(self) -> Training:
        rest, classes = self.division.rest, list(map(str, self.classes))
        cells, labels = self.cells.iloc[rest], self.labels.take(rest)
        return Training.of(cells, labels, classes, self.settings, self.seed, self.caller)

    def shortfall(self, promise: Promise) -> str | None:
        return shortfall(self.labels, len(self.division.tested), promise)

    def candidates(self, method: Any) -> Candidates:
        return Candidates.of(method, self._encoded, self.training.labels, self.mondrian)

    def fit(self, candidates: Candidates, names: Iterable[str]) -> dict[str, Any]:
        log.info("fitting on %s rows", f"{len(self.training):,}")
        return candidates.fit(names, self._encoded, self.training.labels, self.seed)

    def plan(self, race: Race, promise: Promise) -> Plan:
        tariff = None
        if promise.costs:
            tariff = Tariff.of(promise.costs, self.classes).among(self.training.trained)
        return Planner(race, promise, tariff, self.seed).plan(len(self.division.tested))

    def certify(
        self, classifier: Any, plan: Plan, promise: Promise, earlier_attempts: int = 0
    ) -> CertifiedModel:
        """Test `classifier` on the hold-out, by `predict`'s own path."""
        training, tested = self.training, self.division.tested
        familiarity = Familiarity.fit(self._encoded, training.splits())
        facts = {"shortfall": self.shortfall(promise), "earlier_attempts": earlier_attempts}
        untested = CertifiedModel(
            preprocessor=self._preprocessor,
            familiarity=familiarity,
            trained=training.trained,
            classifier=classifier,
            ranker=plan.chosen.ranker,
            classes=self.classes,
            thresholds=np.full(len(self.classes), np.inf),
            certificate=self._background(classifier) | facts | plan.advice,
        )
        judged = untested.judge(self.cells.iloc[tested], self.settings)
        untested = replace(
            untested, profile=Profile.of(self._encoded, judged.data, training.schema)
        )
        has_twin = twins(judged.data, self._encoded)
        return issue(untested, plan.chosen, promise, judged, self.labels.take(tested), has_twin)

    @cached_property
    def _preprocessor(self) -> Preprocessor:
        return self.training.encoder()

    @cached_property
    def _encoded(self) -> Encoded:
        return self.training.encoded(self._preprocessor)

    def _background(self, classifier: Any) -> dict[str, Any]:
        training = self.training
        majority = training.trained[training.labels.counts.argmax()]
        is_majority = self.labels.y[self.division.tested] == majority
        return {
            "target": self.settings.target,
            "group": self.settings.group,
            "given": training.source.schema.features if training.source else (),
            "unit": "rows" if self.labels.groups is None else "groups",
            "majority_class": self.classes[majority],
            "majority_accuracy": float(is_majority.mean()) if len(is_majority) else None,
            "giveaways": find_giveaways(training),
            "training_rows": len(training),
            "repeated_records": int(self.repeats.sum()),
            "holds_training_rows": any(
                isinstance(part, Reference | PseudoFisher) for part in parts_of(classifier)
            ),
            "columns": [
                {"name": column.name, "kind": column.kind, "reason": column.reason}
                for column in training.schema.columns
            ],
            "holdout": self.holdout,
            "mondrian": self.mondrian,
            "seed": self.seed,
            "demur_version": __version__,
        }
