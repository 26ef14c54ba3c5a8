"""A plan's claims are tested on the evidence once, and each gives a finding."""

from dataclasses import replace

import numpy as np

from demur.evidence.claims import Claim
from demur.evidence.evidence import Evidence
from demur.model.certificate import Finding, thresholds_of
from demur.race.plan import Plan, Planner
from demur.rejection.certificate import least_rows
from demur.rejection.walks import ACCEPT_ALL

_MOST_ADVISED = 30  # failed claims, as each takes several power analyses
_ROOM_FOR_MISSES = 3  # times the rows that would do without any


def findings_of(
    evidence: Evidence, planner: Planner, plan: Plan, table_rows: int
) -> tuple[Finding, ...]:
    """Give the findings on accuracy, and then the caps on missed cases."""
    targets = replace(planner.targets, value_limits=plan.value_limits)
    kept = {trial.claim: trial.threshold(evidence) for trial in plan.trials}
    kept |= dict.fromkeys(targets.missed_claims(), ACCEPT_ALL)
    for trial in plan.trials:
        if targets.is_by_answer:
            kept[trial.claim] = max([kept[trial.claim], *dict(trial.floors).values()])
        else:
            kept |= {replace(cap, answers=None): floor for cap, floor in trial.floors}
    thresholds = thresholds_of([Finding(*each, 0, 0) for each in kept.items()], targets.n_classes)
    accepted = evidence.accepted(thresholds)
    answers = np.arange(targets.n_classes)
    reading = evidence.by_case(accepted)
    findings = []
    failed = [
        claim
        for claim in kept
        if np.isinf(thresholds[claim.segment, claim.covers(answers, claim.segment)]).all()
    ]

    def growth_for(claim: Claim, rows: int) -> float | None:
        if claim.missed is None:
            return planner.growth_for(plan, claim)
        least = least_rows(claim.accuracy, planner.promise.budget, evidence.effect(claim))
        worth: float = rows
        if (weights := claim.weights(evidence.values)) is not None:
            worth = weights[evidence.counted(claim, accepted)[0] & reading.rows].sum()
        return _ROOM_FOR_MISSES * least / worth if 0 < worth < _ROOM_FOR_MISSES * least else None

    for claim, threshold in kept.items():
        counted = evidence.counted(claim, accepted)
        rows, errors = reading.count(*counted)
        values = [evidence.value_of(flags & reading.rows) for flags in counted if claim.value_limit]
        growth = claim in failed[:_MOST_ADVISED] and growth_for(claim, rows)
        needed = int(float(f"{growth * table_rows:.2g}")) if growth else None
        certified = None if claim in failed else threshold
        findings.append(Finding(claim, certified, rows, errors, needed, *values))
    return tuple(findings)
