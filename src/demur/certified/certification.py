"""From past cases to a certified model, in the steps that the estimator and the rules both run."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from demur import __version__
from demur._core.arrays import Bools
from demur._core.serialization import parts_of
from demur.certified.certificate import Advice, Certificate, Provenance, thresholds_of
from demur.certified.choosing.candidates import Candidates
from demur.certified.choosing.costs import CostMatrix
from demur.certified.choosing.giveaways import find_giveaways
from demur.certified.choosing.plan import Plan, Planner
from demur.certified.choosing.race import Race
from demur.certified.choosing.training import Training
from demur.certified.claims import Claim
from demur.certified.evidence.evidence import Evidence
from demur.certified.evidence.holdout import Division
from demur.certified.evidence.tally import tally_of
from demur.certified.familiarity import Familiarity
from demur.certified.model import CertifiedModel, Judgement, Predictor
from demur.certified.monitoring.drift import Profile
from demur.certified.propensity import Propensity
from demur.certified.scores import CALIBRATED, Calibration
from demur.classifiers.neighbours.search import Reference
from demur.classifiers.prtools.pfsvc import PseudoFisher
from demur.methods.catalogue import Output
from demur.progress import log
from demur.settings.certify import CertifySettings
from demur.settings.table import TableSettings
from demur.tables.dataset import Dataset
from demur.tables.encoding.encoded import Encoded
from demur.tables.frames import Layout
from demur.tables.preprocessor import Preprocessor
from demur.tables.records import Records


@dataclass(frozen=True)
class Certification:
    """Past cases and their division. Only `certify` reads the hold-out's classes."""

    cases: Dataset
    table: TableSettings
    settings: CertifySettings
    seed: int
    caller: Layout | None = None
    """Of the table, if it came through Python."""

    @cached_property
    def records(self) -> Records:
        return self.cases.records(self.table)

    @cached_property
    def division(self) -> Division:
        return Division.of(self.cases, self.records, self.settings, self.seed)

    @cached_property
    def training(self) -> Training:
        division = self.division
        return Training.of(self.cases, division.rest, division.sampling, self.table, self.caller)

    def candidates(self, estimator: Any = None) -> Candidates:
        method = self.settings.method if estimator is None else estimator
        return Candidates.of(method, self._encoded, self.training.labels, self.settings.mondrian)

    def fit(self, candidates: Candidates, names: Iterable[str]) -> dict[str, Any]:
        log.info("fitting on %s rows", f"{len(self.training):,}")
        return candidates.fit(names, self._encoded, self.training.labels, self.seed)

    def planner(self, race: Race) -> Planner:
        asked = self.settings.costs
        costs = asked and CostMatrix.of(asked, self.cases.classes).among(self.training.trained)
        return Planner(race, self.division, self.settings, costs or None)

    def certify(
        self, classifier: Any, plan: Plan, advice: Advice, **history: Any
    ) -> CertifiedModel:
        """Test `classifier` on the hold-out, by `predict`'s own path.

        `history` is what the provenance says of earlier attempts.
        """
        cases, training, tested = self.cases, self.training, self.division.tested
        predictor = Predictor(
            self._preprocessor,
            Familiarity.fit(self._encoded, training.splits()),
            self._propensity(),
            training.trained,
            classifier,
            plan.ranker,
            cases.classes,
        )
        judged = predictor.judge(cases.cells.iloc[tested], self.table)
        evidence = judged.evidence(cases.labels.y[tested], self.division.sampling.take(tested))
        answers = training.trained.tolist() if self.settings.per_class else [None]
        claims = [Claim(self.settings.accuracy, answer) for answer in answers]
        findings = tuple(map(evidence.test, claims, plan.walks))
        thresholds = thresholds_of(findings, len(cases.classes))
        majority = training.trained[training.labels.counts.argmax()]
        has_twin = _have_twins(judged.data, self._encoded)
        certificate = Certificate(
            self.settings.for_certificate,
            findings,
            self.division.assumptions(),
            tally_of(evidence, thresholds, cases.classes, self.settings, majority, has_twin),
            advice,
            self._provenance(predictor, plan, history),
        )
        return CertifiedModel(
            **vars(predictor),
            thresholds=thresholds,
            certificate=certificate,
            calibration=self._calibration(predictor, judged, evidence),
            profiles=self._profiles(judged.data, evidence, evidence.accepted(thresholds)),
        )

    @cached_property
    def _preprocessor(self) -> Preprocessor:
        return self.training.preprocessor()

    @cached_property
    def _encoded(self) -> Encoded:
        return self.training.encoded(self._preprocessor)

    def _propensity(self) -> Propensity | None:
        cases = self.cases
        if not cases.unlabelled_rows:
            return None
        unlabelled, _ = self._preprocessor.transform(cases.unlabelled, self.table)
        odds = len(cases) / cases.unlabelled_rows
        return Propensity.fit(self._encoded, unlabelled, self.training.schema, odds, self.seed)

    def _calibration(
        self, predictor: Predictor, judged: Judgement, evidence: Evidence
    ) -> Calibration | None:
        """A typicalness method's own p-values hold only where its training rows are independent."""
        sampling, output = self.division.sampling, predictor.ranker.output
        if output not in CALIBRATED and sampling.is_independent and not self.division.is_by_time:
            return None
        rows = [reading for reading in evidence.readings if reading.is_by_case][-1].rows
        truth = predictor.hypothesis(evidence.prediction, evidence.truth)
        mondrian = self.settings.mondrian and output != Output.CORRECTNESS
        return Calibration.of(predictor.by_hypothesis(judged.said)[rows], truth[rows], mondrian)

    def _profiles(self, data: Encoded, evidence: Evidence, accepted: Bools) -> tuple[Profile, ...]:
        first, *others = evidence.readings
        return tuple(
            Profile.of(self._encoded, self.training.schema, data.take(rows), accepted[rows])
            for rows in (reading.rows for reading in (first, *others[-1:]))
        )

    def _provenance(self, predictor: Predictor, plan: Plan, history: Any) -> Provenance:
        cases, training, sampling = self.cases, self.training, self.division.sampling
        given, unlabelled = self._preprocessor.given, None
        if propensity := predictor.propensity:
            sources = np.unique(self._encoded.source[propensity.columns])
            columns = [training.schema.features[source] for source in sources]
            unlabelled = {"rows": cases.unlabelled_rows, "columns": columns}
        return Provenance(
            method=plan.method,
            score=plan.ranker.score,
            target=cases.column("target") or self.table.target,
            group=cases.column("group") or self.table.group,
            id=cases.column("id"),
            given=given.schema.features if given else (),
            columns=tuple(
                {"name": column.name, "kind": column.kind, "reason": column.reason}
                for column in training.schema.columns
            ),
            giveaways=tuple(find_giveaways(training)),
            unit=self.division.unit,
            training_rows=len(training),
            repeated_records=int((~sampling.is_original).sum()),
            repeats=sampling.repeats,
            unlabelled=unlabelled,
            holds_training_rows=any(
                isinstance(part, Reference | PseudoFisher)
                for part in parts_of(predictor.classifier)
            ),
            shortfall=self.division.shortfall(self.settings),
            seed=self.seed,
            demur_version=__version__,
            **history,
        )


def _have_twins(rows: Encoded, training: Encoded) -> Bools:
    """Which rows have the very features of some training row."""
    frames = (pd.DataFrame(data.values) for data in (rows, training))
    return np.isin(*(pd.util.hash_pandas_object(frame, index=False) for frame in frames))
