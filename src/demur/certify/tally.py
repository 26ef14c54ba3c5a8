"""This module counts what a model did with the evidence, and what its one figure hides."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Floats
from demur.evidence.evidence import Evidence
from demur.model.costs import CostMatrix
from demur.model.tally import ClassCounts, ClassName, Counts, ReadingCounts, Tally, ValueTally
from demur.model.valuation import Valuation
from demur.rejection.certificate import interval


def tally_of(
    evidence: Evidence,
    thresholds: Floats,
    classes: Sequence[ClassName],
    costs: CostMatrix | None,
    confidence_level: float,
    majority: int,
    has_twin: Bools,
    valuation: Valuation | None,
) -> Tally:
    accepted = evidence.accepted(thresholds)
    readings = tuple(
        ReadingCounts(*_counts(each.rows, accepted, evidence.correct), each.name)
        for each in evidence.readings
    )
    reading = evidence.by_case(accepted)
    spread = share_interval(evidence, accepted, confidence_level)
    evidence = evidence.take(reading.rows)
    accepted = accepted[reading.rows]
    has_twin = has_twin[reading.rows]
    truth = evidence.truth
    prediction = evidence.prediction
    correct = evidence.correct
    least = thresholds.min(axis=0)
    by_class = (
        ClassCounts(
            *_counts(truth == code, accepted, correct),
            name=name,
            answered=int((accepted & (prediction == code)).sum()),
            threshold=float(least[code]) if np.isfinite(least[code]) else None,
        )
        for code, name in enumerate(classes)
    )
    value = _value_tally(evidence, accepted, valuation) if valuation else None
    too_dear = value.rows_above_limit if value else 0
    return Tally(
        holdout_rows=len(evidence),
        accepted=int(accepted.sum()),
        errors=int((accepted & ~correct).sum()),
        accepted_share=_share(accepted) or 0.0,
        accepted_share_interval=spread if np.isfinite(thresholds).any() else (0.0, 0.0),
        accepted_accuracy=_share(correct[accepted]),
        overall_accuracy=_share(correct),
        majority_class=classes[majority],
        majority_accuracy=_share(truth == majority),
        unfamiliar=int(np.isneginf(evidence.reliability).sum()) - too_dear,
        classes=tuple(by_class),
        with_twin=Counts(*_counts(has_twin, accepted, correct)),
        without_twin=Counts(*_counts(~has_twin, accepted, correct)),
        cost_per_case=costs.per_case(truth, prediction, accepted) if costs else None,
        readings=readings,
        value=value,
    )


def share_interval(evidence: Evidence, accepted: Bools, level: float) -> tuple[float, float]:
    """Give an interval for the share of new cases that the saved model accepts.

    Where the folds' models judged the rows, the saved one is another like them. The interval is
    then widened to Student's for one more fold.
    """
    from scipy.special import stdtrit

    reading = evidence.by_case(accepted)
    low, high = interval(*reading.effective(reading.rows, accepted), level)
    if evidence.folds is None:
        return low, high
    counted = pd.Series(accepted[reading.rows])
    shares = counted.groupby(evidence.folds[reading.rows]).mean()
    if len(shares) < 2:
        return 0.0, 1.0
    spread = shares.std() * np.sqrt(1 + 1 / len(shares))
    margin = stdtrit(len(shares) - 1, (1 + level) / 2) * spread
    ends = np.clip([counted.mean() - margin, counted.mean() + margin], 0, 1)
    return min(low, float(ends[0])), max(high, float(ends[1]))


def _value_tally(evidence: Evidence, accepted: Bools, valuation: Valuation) -> ValueTally:
    is_dear = valuation.exceeds(np.asarray(evidence.values), evidence.segments)
    total = evidence.value_of(np.ones(len(evidence), bool))
    automated = evidence.value_of(accepted)
    errors = evidence.value_of(accepted & ~evidence.correct)
    return ValueTally(
        column=valuation.column,
        limits=valuation.limits,
        total=total,
        accepted=automated,
        errors=errors,
        accepted_share=automated / total if total else 0.0,
        accepted_accuracy=1 - errors / automated if automated else None,
        above_limit=evidence.value_of(is_dear),
        rows_above_limit=int(is_dear.sum()),
    )


def _counts(rows: Bools, accepted: Bools, correct: Bools) -> tuple[int, int, int]:
    """Give the fields of `Counts` for these rows."""
    return int(rows.sum()), int((rows & accepted).sum()), int((rows & accepted & correct).sum())


def _share(flags: Bools) -> float | None:
    return float(flags.mean()) if len(flags) else None
