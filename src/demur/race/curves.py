"""These functions give the chosen method's cross-validated curves."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from demur.catalogue import CALIBRATED, Output
from demur.evidence.evidence import Evidence
from demur.model.scores import Calibration
from demur.race.race import Race
from demur.rejection.planning import Curve
from demur.rejection.validity import SIGNIFICANCES, observed_error, p_of_truth
from demur.typicalness.fitted import CORRECT, INCORRECT

_FEWEST_ROWS = 20  # below which a rate is mostly noise


def accuracy_curve(evidence: Evidence) -> tuple[tuple[float, float], ...]:
    counted = evidence.readings[-1].rows
    eligible = evidence.reliability > -np.inf
    curve = Curve.of(evidence.reliability, evidence.correct, counted, eligible)
    right = curve.right.cumsum()
    accepted = (curve.right + curve.wrong).cumsum()
    rejection = (1 - accepted / max(counted.sum(), 1)).clip(0)
    points = np.column_stack([rejection, right / accepted]).round(5)
    points = points[accepted >= min(_FEWEST_ROWS, accepted.max(initial=0))]
    return tuple(map(tuple, points[::-1].tolist()))


def validity(race: Race, method: str, classes: Sequence[object], mondrian: bool) -> pd.DataFrame:
    """Tell how often the truth had p ≤ ε, overall and by class, the most frequent first."""
    assessment = race.finalists[method]
    output = race.outputs[method]
    p_values = assessment.p_values.copy()
    truth = race.truth
    if output == Output.CORRECTNESS:
        truth = np.where(assessment.prediction == race.truth, CORRECT, INCORRECT)
    for fold in np.unique(race.folds) if output in CALIBRATED else ():
        held = race.folds == fold
        calibration = Calibration.of(assessment.p_values[~held], truth[~held], mondrian)
        p_values[held] = calibration.p_values(assessment.p_values[held])
    p = p_of_truth(p_values, truth)
    counts = np.bincount(race.truth)
    frequent = np.argsort(-counts, kind="stable")[: (counts >= _FEWEST_ROWS).sum()]
    by_class = {
        f"error_{classes[code]}": observed_error(p[race.truth == code]) for code in frequent
    }
    return pd.DataFrame({"significance": SIGNIFICANCES, "error": observed_error(p), **by_class})
