"""From past cases to a certified model, in the steps that the estimator and the rules both run."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Floats
from demur.catalogue import CALIBRATED, Output
from demur.certify.findings import findings_of
from demur.certify.provenance import provenance_of
from demur.certify.tally import tally_of
from demur.certify.usual import OwnRows, allowing_for_refit
from demur.classifiers.fitted.given import with_score
from demur.evidence.class_list import self_made_answers, with_answers_as_classes
from demur.evidence.evidence import Evidence
from demur.evidence.schemes import Division, Scheme
from demur.evidence.situation import Situation
from demur.model.certificate import Advice, Certificate, Row, thresholds_of
from demur.model.familiarity import Familiarity
from demur.model.predictor import CertifiedModel, Predictor
from demur.model.profile import Profile
from demur.model.propensity import Propensity, alike_categories
from demur.model.scores import Calibration
from demur.model.segments import OTHER
from demur.progress import log
from demur.race.candidates import Candidates
from demur.race.dating import drifting_date, with_time
from demur.race.giveaways import find_giveaways, leak_notice
from demur.race.plan import Plan, Planner
from demur.race.race import Course, Race
from demur.race.scopes import Terms
from demur.race.training import Training
from demur.rejection.assessment import Assessment
from demur.settings.certify import CertifySettings
from demur.settings.effort import EFFORTS
from demur.settings.table import TableSettings
from demur.tables.dataset import Dataset
from demur.tables.encoding.encoded import Encoded
from demur.tables.encoding.text.sentences import SentenceEncoder
from demur.tables.frames import Layout, without_sparse_rows
from demur.tables.given import Given
from demur.tables.parsing.columns import Column
from demur.tables.parsing.schema import Schema
from demur.tables.parsing.spelling import find_column
from demur.tables.preprocessor import Preprocessor
from demur.tables.records import Records


@dataclass(frozen=True)
class Certification:
    """Past cases and their division. Only `certify` reads a hold-out's classes."""

    cases: Dataset
    table: TableSettings
    settings: CertifySettings
    seed: int
    caller: Layout | None = None
    """Of the table, if it came through Python."""
    estimator: Any = None
    """The caller's own, in place of the settings' method."""
    recalled: SentenceEncoder | None = None
    """The settings' encoder, as an earlier job left it."""
    imposed: Scheme | None = None
    """In place of the one that the table and the promise call for."""
    found_time: str | None = None
    """A date that is taken as `time`, since the later rows are harder."""

    def completed(self) -> "Certification":
        """With what the table shows and the settings do not say: more classes, and its time."""
        work = self
        if self.table.given:
            given = Given.of(
                self.cases.cells, self._schema, list(map(str, self.cases.classes)), self.table
            )
            assert given is not None
            work = replace(self, cases=with_answers_as_classes(self.cases, given))
        if self.imposed or not any(column.kind == "date" for column in self._schema.columns):
            return work
        frozen = self.estimator if work.situation.is_frozen else None
        date = drifting_date(work.training, self._columns("not_time"), frozen)
        if date is None:
            return work
        # An outside estimator may look for the column, and a model needs some feature.
        stays = self.estimator is not None or work.training.schema.features == (date.name,)
        cases = with_time(work.cases, date, self.table, stays)
        return replace(work, cases=cases, found_time=date.name, recalled=work.sentences)

    def _columns(self, setting: str) -> list[str]:
        """Those that a setting lists, as the table names them."""
        columns = pd.DataFrame(columns=[*self.cases.cells, *filter(None, [self.found_time])])
        return [find_column(name, columns, setting) for name in getattr(self.settings, setting)]

    @cached_property
    def giveaways(self) -> list[Row]:
        if self.table.given and self.situation.is_frozen:
            return []
        return find_giveaways(self.training, self._columns("known_in_advance"))

    def leak(self) -> str | None:
        """Why the commands must stop, if a column gives the target away."""
        return leak_notice(self.giveaways, [*self.training.schema.features, *self.table.given])

    @cached_property
    def terms(self) -> Terms:
        return Terms.of(self.settings, self.cases)

    @cached_property
    def situation(self) -> Situation:
        found = Situation.of(
            self.cases, self._schema, self.table, self.settings, self.seed, self.estimator
        )
        return replace(found, imposed=self.imposed)

    @property
    def records(self) -> Records:
        return self.situation.records

    @cached_property
    def scheme(self) -> Scheme:
        return self.situation.scheme_for(self.settings)

    @cached_property
    def division(self) -> Division:
        return self.scheme.divide(self.situation.sampling, self.cases.labels)

    @cached_property
    def sentences(self) -> SentenceEncoder | None:
        source = self.settings.encoder
        return self.recalled or (None if source is None else SentenceEncoder.open(source))

    @cached_property
    def training(self) -> Training:
        rest, sampling = self.division.rest, self.division.sampling
        return Training.of(self.cases, rest, sampling, self.table, self.caller, self.sentences)

    @cached_property
    def candidates(self) -> Candidates:
        name = "given" if self.situation.is_frozen else self.settings.method
        method = name if self.estimator is None else self.estimator
        found = Candidates.of(method, self.encoded, self.training.labels, self.settings.mondrian)
        is_safe = self.scheme.is_exact or self.situation.can_cross_fit_p_values
        return found if is_safe or method != "auto" else found.without_typicalness()

    def check(self) -> str | None:
        """Raise for claims that do not fit the table, and say if it is too small for them."""
        _ = self.terms, self.sentences, self._columns("known_in_advance"), self._columns("not_time")
        return self.scheme.shortfall(self.division, self.settings)

    def unknown_answers(self) -> str | None:
        given = self.training.table.source
        return given.notice(self.cases.cells, self.cases.unlabelled) if given else None

    def course(self) -> Course:
        effort = EFFORTS[self.settings.effort]
        for reason in dict.fromkeys((left_out := self.candidates.left_out).values()):
            log.info(
                "left out %s: %s", ", ".join(n for n in left_out if left_out[n] == reason), reason
            )
        course = Course.of(self.training, self.candidates, effort, self.scheme)
        if self.scheme.learns:
            return course
        # These rows are tested as they are, so no fold's rule applies to them.
        data = self.encoded.take(np.searchsorted(self.division.rest, course.start.rows))
        objections = self._familiarity.reasons(data, self.training.schema.features)
        return replace(course, start=replace(course.start, familiar=~objections.given))

    def race(self) -> Race:
        return self.course().finish()

    def fit(self, names: Iterable[str], race: Race) -> dict[str, Any]:
        log.info("fitting on %s rows", f"{len(self.training):,}")
        candidates = replace(self.candidates, fixed=race.choices)
        return candidates.fit(names, self.encoded, self.training.labels, self.seed)

    def planner(self, race: Race) -> Planner:
        cells, terms = self.cases.cells.iloc[race.rows], self.terms
        segments = terms.segments.codes(cells) if terms.segments else np.zeros(len(cells), np.int64)
        excluded = (segments == OTHER) | self._self_made[race.rows]
        if not self.scheme.has_holdout:  # as `predict` would defer them
            _, problems = self.preprocessor.transform(cells, self.table)
            data = self.encoded.take(np.searchsorted(self.division.rest, race.rows))
            excluded |= problems != ""
            excluded |= self._propensity.excludes(with_score(data)) if self._propensity else False
        trained = self.training.trained
        return Planner(
            race, self.situation, self.division, self.settings, terms, trained, segments, excluded
        )

    def run(self) -> CertifiedModel:
        planner = self.planner(self.race())
        plan, advice = planner.plan()
        return self.certify(
            self.fit([plan.method], planner.race)[plan.method], planner, plan, advice
        )

    def certify(
        self, classifier: Any, planner: Planner, plan: Plan, advice: Advice, **history: Any
    ) -> CertifiedModel:
        """Test the plan's claims. `history` is what the provenance says of earlier attempts."""
        cases, training, terms = self.cases, self.training, self.terms
        predictor = Predictor(
            self.preprocessor,
            self._familiarity,
            self._propensity,
            training.trained,
            classifier,
            plan.ranker,
            cases.classes,
            terms.segments,
        )
        data, said, evidence = self.tested(predictor, planner, plan)
        findings = findings_of(evidence, planner, plan, len(cases))
        thresholds = thresholds_of(findings, len(cases.classes))
        majority = training.trained[training.labels.counts.argmax()]
        level, twins = self.settings.confidence_level, self._have_twins(planner.race)
        certificate = Certificate(
            self.settings.for_certificate,
            findings,
            self.scheme.assumptions(self.division),
            tally_of(evidence, thresholds, cases.classes, terms.costs, level, majority, twins),
            advice,
            provenance_of(self, predictor, plan, history),
        )
        return CertifiedModel(
            **vars(predictor),
            thresholds=thresholds,
            certificate=certificate,
            calibration=self._calibration(predictor, said, evidence),
            profiles=self._profiles(predictor, thresholds, data, evidence, planner.race),
        )

    def tested(
        self, predictor: Predictor, planner: Planner, plan: Plan
    ) -> tuple[Encoded, Assessment, Evidence]:
        """Rows that the predictor never saw go down `predict`'s own path."""
        cases, division = self.cases, self.division
        if not self.scheme.is_exact:
            data = self.encoded.take(np.searchsorted(division.rest, planner.race.rows))
            evidence = planner.evidence(plan.method, plan.ranker)
            return data, planner.race.finalists[plan.method], evidence
        judged = predictor.judge(cases.cells.iloc[division.tested], self.table)
        truth, sampling = cases.labels.y[division.tested], division.sampling.take(division.tested)
        evidence = judged.evidence(truth, sampling).deferring(self._self_made[division.tested])
        return judged.data, judged.said, evidence

    @cached_property
    def _self_made(self) -> Bools:
        given, cases = self.training.table.source, self.cases
        if given is None:
            return np.zeros(len(cases), bool)
        return self_made_answers(cases, given, self.division.sampling)

    @cached_property
    def _fitted(self) -> tuple[Preprocessor, Encoded]:
        return self.training.fit()

    @property
    def preprocessor(self) -> Preprocessor:
        return self._fitted[0]

    @property
    def encoded(self) -> Encoded:
        return self._fitted[1]

    @cached_property
    def _propensity(self) -> Propensity | None:
        cases = self.cases
        if not cases.unlabelled_rows:
            return None
        rows = with_score(self.encoded), with_score(self._unlabelled)
        odds = len(cases) / cases.unlabelled_rows
        alike = alike_categories(cases, self.training.schema)
        return Propensity.fit(*rows, self.schema_with_score, alike, odds, self.seed)

    @property
    def schema_with_score(self) -> Schema:
        """The features, and then any source's score under the name of its last column."""
        given, schema = self.preprocessor.given, self.training.schema
        score = [Column(given.schema.features[-1], "number", "given")] if given else []
        return Schema((*schema.columns, *score))

    @cached_property
    def _schema(self) -> Schema:
        """Of all cases, by which rows are told apart."""
        return Schema.infer(without_sparse_rows(self.cases.cells), self.table)

    @cached_property
    def _unlabelled(self) -> Encoded:
        return self.preprocessor.transform(self.cases.unlabelled, self.table)[0]

    @cached_property
    def _familiarity(self) -> Familiarity:
        """A frozen source did not learn from the checked rows, so the others count as much."""
        data, splits = self.encoded, self.training.splits()
        if self.situation.is_frozen and self.cases.unlabelled_rows:
            values = np.vstack([data.values, self._unlabelled.values])
            splits.append((np.arange(len(data)), np.arange(len(data), len(values))))
            data = replace(data, values=values, origin=None, given=None)
        return Familiarity.fit(data, splits)

    def _have_twins(self, race: Race) -> Bools:
        """Which tested rows have the very features of some other training row."""
        contents, division = self.records.contents, self.division
        tested = division.tested if self.scheme.is_exact else race.rows
        training = pd.Index(contents[division.rest])
        is_apart = self.scheme.has_holdout
        return np.isin(contents[tested], training if is_apart else training[training.duplicated()])

    def _calibration(
        self, predictor: Predictor, said: Assessment, evidence: Evidence
    ) -> Calibration | None:
        """A typicalness method's own p-values hold only where its training rows are independent.

        A text's answers, which were learnt from the other rows' classes, tie them together.
        """
        sampling, output = self.division.sampling, predictor.ranker.output
        is_independent = sampling.is_independent and not self.encoded.answers
        if output not in CALIBRATED and is_independent and not self.division.is_by_time:
            return None
        rows = [reading for reading in evidence.readings if reading.is_by_case][-1].rows
        rows = rows & (evidence.truth >= 0)
        truth = predictor.hypothesis(evidence.prediction, evidence.truth)
        mondrian = self.settings.mondrian and output != Output.CORRECTNESS
        scores = predictor.by_hypothesis(predictor.ranker.floored(said))
        return Calibration.of(scores[rows], truth[rows], mondrian)

    def _profiles(
        self,
        predictor: Predictor,
        thresholds: Floats,
        data: Encoded,
        evidence: Evidence,
        race: Race,
    ) -> tuple[Profile, ...]:
        accepted = evidence.accepted(thresholds)
        training, data = with_score(self.encoded), with_score(data)
        own = OwnRows.of(self.cases, self.table, predictor, thresholds, self.seed)
        first, *others = evidence.readings
        profiles = []
        for rows in (reading.rows for reading in (first, *others[-1:])):
            profile = Profile.of(training, self.schema_with_score, data.take(rows), accepted[rows])
            if not self.scheme.has_holdout:
                profile = profile.cross_fitted(data, race.new_levels)
            if not self.scheme.is_exact:
                profile = allowing_for_refit(profile, data, evidence, accepted)
            profiles.append(own.allowed_by(profile) if self.scheme.learns else profile)
        return tuple(profiles)
