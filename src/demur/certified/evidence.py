"""The chosen method's cross-validated curves, as tables for the report."""

import numpy as np
import pandas as pd

from demur.certified.plan import Outlook
from demur.certified.race import Race
from demur.certified.scores import conformal_p_values, reliability
from demur.rejection.planning import Curve
from demur.rejection.validity import SIGNIFICANCES, observed_error, p_of_truth
from demur.typicalness.mct import CORRECT, INCORRECT

_FEWEST_ROWS = 20  # below which an accuracy is mostly noise


def accuracy_curve(race: Race, chosen: Outlook) -> pd.DataFrame:
    said = race.finalists[chosen.method]
    correct = said.prediction == race.truth
    curve = Curve.of(reliability(said, chosen.score), correct, race.weights, race.familiar)
    right, accepted = curve.right.cumsum(), (curve.right + curve.wrong).cumsum()
    rejection = (1 - accepted / race.weights.sum()).clip(0)
    table = pd.DataFrame(
        {"threshold": curve.thresholds, "rejection": rejection, "accuracy": right / accepted}
    )
    return table[accepted >= min(_FEWEST_ROWS, accepted.max(initial=0))][::-1]


def validity(race: Race, method: str) -> pd.DataFrame:
    """How often the truth had p ≤ ε. Probabilities are calibrated on the other folds."""
    said = race.finalists[method]
    is_mct = method.startswith("mct-")
    truth = np.where(said.prediction == race.truth, CORRECT, INCORRECT) if is_mct else race.truth
    p = p_of_truth(said.p_values, truth)
    if method in race.probabilistic:
        held_out = (race.folds == fold for fold in np.unique(race.folds))
        p = np.concatenate([conformal_p_values(p[held], np.sort(p[~held])) for held in held_out])
    return pd.DataFrame({"significance": SIGNIFICANCES, "error": observed_error(p)})
