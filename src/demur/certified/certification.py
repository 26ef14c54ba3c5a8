"""From past cases to a certified model, in the steps that the estimator and the rules both run."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from demur import __version__
from demur.arrays import Bools
from demur.certified.candidates import Candidates
from demur.certified.familiarity import Familiarity
from demur.certified.giveaways import find_giveaways
from demur.certified.holdout import Division, set_aside, shortfall
from demur.certified.issuing import issue, twins
from demur.certified.model import CertifiedModel, ClassName, Intake, holds_training_rows
from demur.certified.plan import Plan
from demur.certified.training import Training
from demur.progress import log
from demur.settings.certify import Promise
from demur.settings.table import TableSettings
from demur.tables.encoded import Encoded
from demur.tables.encoder import Encoder
from demur.tables.folds import Labels


@dataclass(frozen=True)
class Certification:
    """Past cases and their division. Only `certify` reads the hold-out."""

    cells: pd.DataFrame
    labels: Labels
    classes: tuple[ClassName, ...]
    target: str
    repeats: Bools
    settings: TableSettings
    holdout: float
    seed: int

    @cached_property
    def division(self) -> Division:
        return set_aside(self.labels, self.repeats, self.holdout, self.seed)

    @cached_property
    def training(self) -> Training:
        rest = self.division.rest
        return Training.of(self.cells.iloc[rest], self.labels.take(rest), self.settings, self.seed)

    def shortfall(self, promise: Promise) -> str | None:
        return shortfall(self.labels, len(self.division.tested), promise)

    def candidates(self, method: Any) -> Candidates:
        return Candidates.of(method, self._encoded, self.training.labels)

    def fit(self, candidates: Candidates, names: Iterable[str]) -> dict[str, Any]:
        log.info("fitting on %s rows", f"{len(self.training):,}")
        return candidates.fit(names, self._encoded, self.training.labels, self.seed)

    def certify(
        self, classifier: Any, plan: Plan, promise: Promise, earlier_attempts: int = 0
    ) -> CertifiedModel:
        """Test `classifier` on the hold-out, by `predict`'s own path."""
        training, tested = self.training, self.division.tested
        familiarity = Familiarity.fit(self._encoded, training.splits())
        facts = {"shortfall": self.shortfall(promise), "earlier_attempts": earlier_attempts}
        untested = CertifiedModel(
            intake=Intake(training.schema, self._encoder, familiarity),
            classifier=classifier,
            classes=self.classes,
            trained=training.trained,
            score=plan.chosen.score,
            thresholds=np.full(len(self.classes), np.inf),
            calibration=np.empty(0),
            certificate=self._background(classifier) | facts | plan.advice,
        )
        judged = untested.judge(self.cells.iloc[tested], self.settings)
        has_twin = twins(judged.data, self._encoded)
        return issue(untested, plan.chosen, promise, judged, self.labels.take(tested), has_twin)

    @cached_property
    def _encoder(self) -> Encoder:
        return self.training.encoder()

    @cached_property
    def _encoded(self) -> Encoded:
        return self._encoder.transform(self.training.features)

    def _background(self, classifier: Any) -> dict[str, Any]:
        training = self.training
        majority = training.trained[training.labels.counts.argmax()]
        is_majority = self.labels.y[self.division.tested] == majority
        return {
            "target": self.target,
            "unit": "rows" if self.labels.groups is None else "groups",
            "majority_class": self.classes[majority],
            "majority_accuracy": float(is_majority.mean()) if len(is_majority) else None,
            "giveaways": find_giveaways(training),
            "training_rows": len(training),
            "repeated_records": int(self.repeats.sum()),
            "holds_training_rows": holds_training_rows(classifier),
            "columns": [
                {"name": column.name, "kind": column.kind, "reason": column.reason}
                for column in training.schema.columns
            ],
            "holdout": self.holdout,
            "seed": self.seed,
            "demur_version": __version__,
        }
