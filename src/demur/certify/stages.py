"""A cascade meets the tested rows, and each stage's part is counted."""

import numpy as np

from demur._core.arrays import Bools, Floats, Ints
from demur.certify.certification import Certification
from demur.evidence.class_list import self_made_answers
from demur.evidence.evidence import Evidence
from demur.model.cascade import Cascade, Routed, StageCounts
from demur.model.predictor import Predictor
from demur.race.gates import lowered
from demur.race.plan import Plan
from demur.tables.later import LaterAnswers


def cascade_of(work: Certification, first: Predictor, plan: Plan) -> Cascade | None:
    """This looks at which answers a hold-out has, and never at its classes."""
    if plan.gates is None:
        return None
    cells = work.cases.arriving.iloc[work.division.tested]
    later = LaterAnswers.read(work.later, cells)
    if not (work.scheme.has_holdout and later.is_unasked.any()):
        return Cascade(work.later, plan.gates)
    judged = first.judge(cells, work.table, work.cases.conventions)
    scores = np.where(judged.objections.any, -np.inf, judged.reliability)
    return Cascade(work.later, lowered(plan.gates, scores, later, work.targets.strictest))


def self_made_later(work: Certification, rows: Ints, routed: Routed | None) -> Bools:
    """Mark the rows whose later answer is a known class only by their own outcome."""
    marked = np.zeros(len(rows), bool)
    if routed is None:
        return marked
    for stage, source in enumerate(work.later, start=1):
        own = self_made_answers(work.cases, source, work.division.sampling)[rows]
        marked |= own & (routed.stages == stage) & ~routed.is_waiting
    return marked


def stage_counts(
    predictor: Predictor, evidence: Evidence, routed: Routed | None, thresholds: Floats
) -> tuple[StageCounts, ...]:
    if routed is None or predictor.cascade is None:
        return ()
    accepted = evidence.accepted(thresholds)
    counted = evidence.by_case(accepted).rows
    last = routed.were_needed(thresholds, evidence.segments)
    sources = predictor.preprocessor.given, *predictor.cascade.sources
    return tuple(
        StageCounts(
            source.schema.features if source else (),
            asked=int((counted & (last >= stage)).sum()),
            accepted=int((own & accepted).sum()),
            right=int((own & accepted & evidence.correct).sum()),
            unanswered=int((own & routed.is_waiting).sum()),
        )
        for stage, source in enumerate(sources)
        for own in [counted & (routed.stages == stage)]
    )
