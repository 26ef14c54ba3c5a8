"""In the stage `test`, the plan's claims meet the evidence, once."""

from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Floats
from demur.catalogue import CALIBRATED, Output
from demur.certify.certification import Certification
from demur.certify.findings import findings_of
from demur.certify.plan import planner_of
from demur.certify.provenance import Origin, provenance_of
from demur.certify.race import Learnt
from demur.certify.stages import cascade_of, self_made_later, stage_counts
from demur.certify.tally import tally_of
from demur.certify.usual import OwnRows, allowing_for_refit
from demur.classifiers.fitted.given import with_score
from demur.evidence.evidence import Evidence
from demur.model.advice import Advice
from demur.model.cascade import Routed
from demur.model.certificate import Certificate, thresholds_of
from demur.model.predictor import CertifiedModel, Predictor
from demur.model.profile import Profile
from demur.model.scores import Calibration
from demur.race.plan import Plan
from demur.rejection.assessment import Assessment
from demur.tables.encoding.encoded import Encoded


@dataclass(frozen=True)
class JudgedRows:
    data: Encoded
    assessment: Assessment
    evidence: Evidence
    routed: Routed | None


def certified_model(
    work: Certification,
    learnt: Learnt,
    classifier: Any,
    plan: Plan,
    advice: Advice,
    **origin: Unpack[Origin],
) -> CertifiedModel:
    """Test the plan's claims. `origin` goes into the provenance."""
    cases = work.cases
    valuation = work.valuation
    predictor = Predictor(
        replace(learnt.preprocessor, others=valuation.schema.columns if valuation else ()),
        learnt.familiarity,
        learnt.propensity,
        learnt.trained,
        classifier,
        plan.ranker,
        cases.classes,
        work.targets.segments,
        valuation=replace(valuation, limits=plan.value_limits) if valuation else None,
    )
    predictor = replace(predictor, cascade=cascade_of(work, predictor, plan))
    judged = judged_rows(work, learnt, predictor, plan)
    findings = findings_of(judged.evidence, planner_of(work, learnt), plan, len(cases))
    thresholds = thresholds_of(findings, len(cases.classes))
    tally = tally_of(
        judged.evidence,
        thresholds,
        cases.classes,
        work.targets.costs,
        work.settings.confidence_level,
        majority=int(cases.labels.take(work.division.rest).counts.argmax()),
        has_twin=_have_twins(work, learnt),
        valuation=predictor.valuation,
    )
    certificate = Certificate(
        work.settings.model_copy(update={"least_share": None}),  # which only publishing reads
        findings,
        work.scheme.assumptions(work.division),
        tally,
        advice,
        provenance_of(work, learnt, predictor, plan, origin),
        stage_counts(predictor, judged.evidence, judged.routed, thresholds),
    )
    return CertifiedModel(
        **vars(predictor),
        thresholds=thresholds,
        certificate=certificate,
        calibration=_calibration(work, predictor, judged),
        profiles=_profiles(work, learnt, predictor, thresholds, judged),
    )


def judged_rows(
    work: Certification, learnt: Learnt, predictor: Predictor, plan: Plan
) -> JudgedRows:
    """Rows that the predictor never saw go down `predict`'s own path. The folds judged others."""
    if learnt.folded is not None:
        planner = planner_of(work, learnt)
        accuracy = work.targets.strictest
        evidence = planner.evidence(plan, accuracy)
        is_dear = evidence.beyond_limits(trial.claim for trial in plan.trials)
        routed = None
        if gating := planner.gating(plan.method, plan.ranker):
            gates = gating.tested_gates(accuracy)
            routed = replace(gating, is_barred=gating.is_barred | is_dear).routed(gates)
        evidence = evidence.deferring(is_dear | self_made_later(work, learnt.race.rows, routed))
        return JudgedRows(learnt.folded, learnt.race.finalists[plan.method], evidence, routed)
    rows = work.division.tested
    judged = predictor.judge(work.cases.arriving.iloc[rows], work.table, work.cases.conventions)
    evidence = judged.evidence(work.cases.labels.y[rows], work.division.sampling.take(rows))
    excluded = learnt.excluded[rows] | self_made_later(work, rows, judged.routed)
    return JudgedRows(judged.data, judged.assessment, evidence.deferring(excluded), judged.routed)


def _have_twins(work: Certification, learnt: Learnt) -> Bools:
    """Tell which tested rows have the very features of some other training row."""
    contents = work.survey.contents
    tested = work.division.tested if work.scheme.is_exact else learnt.race.rows
    training = pd.Index(contents[work.division.rest])
    others = training if work.scheme.has_holdout else training[training.duplicated()]
    return np.isin(contents[tested], others)


def _calibration(
    work: Certification, predictor: Predictor, judged: JudgedRows
) -> Calibration | None:
    """A typicalness method's own p-values hold only where its training rows are independent.

    A text's answers, which were learnt from the other rows' classes, tie them together.
    """
    evidence = judged.evidence
    output = predictor.ranker.output
    is_independent = work.division.sampling.is_independent and not judged.data.answers
    if output not in CALIBRATED and is_independent and not work.division.is_by_time:
        return None
    rows = [reading for reading in evidence.readings if reading.is_by_case][-1].rows
    rows = rows & (evidence.truth >= 0)
    truth = predictor.hypothesis(predictor.own_answers(judged.assessment), evidence.truth)
    mondrian = work.settings.mondrian and output != Output.CORRECTNESS
    scores = predictor.by_hypothesis(predictor.ranker.floored(judged.assessment))
    return Calibration.of(scores[rows], truth[rows], mondrian)


def _profiles(
    work: Certification,
    learnt: Learnt,
    predictor: Predictor,
    thresholds: Floats,
    judged: JudgedRows,
) -> tuple[Profile, ...]:
    """Count the evidence under its first reading and its last, for audits."""
    evidence = judged.evidence
    accepted = evidence.accepted(thresholds)
    data = with_score(judged.data)
    first, *others = evidence.readings
    profiles = [
        learnt.questions.counting(data.take(reading.rows), accepted[reading.rows])
        for reading in (first, *others[-1:])
    ]
    if not work.scheme.has_holdout:
        profiles = [each.cross_fitted(data, learnt.race.new_levels) for each in profiles]
    if not work.scheme.is_exact:
        profiles = [allowing_for_refit(each, data, evidence, accepted) for each in profiles]
    if work.scheme.learns:
        own = OwnRows.of(work.cases, work.table, predictor, thresholds, work.seed)
        profiles = [own.allowed_by(each) for each in profiles]
    return tuple(profiles)
