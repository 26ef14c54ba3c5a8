"""From a model's assessment to the one number that is held against the threshold."""

from typing import Any

import numpy as np

from demur.arrays import Floats
from demur.rejection.assessment import Assessment
from demur.tables.encoded import Encoded

# The second score only breaks ties: p-values of under a billion rows lie further apart than this.
_TIE_BREAK = 1e-9

# For a probability model, credibility is the top probability, and confidence one minus the second.
SCORES = {"credibility": _TIE_BREAK, "margin": 0.5, "confidence": 1 - _TIE_BREAK}


def reliability(assessment: Assessment, score: str) -> Floats:
    """From 0 to 1: a mix of credibility and confidence in the proportion that `score` names."""
    return (1 - SCORES[score]) * assessment.credibility + SCORES[score] * assessment.confidence


def gives_probabilities(model: Any) -> bool:
    return hasattr(model, "probabilities")


def assess(model: Any, data: Encoded) -> Assessment:
    if gives_probabilities(model):
        return Assessment.of(model.probabilities(data))
    return model.assess(data)


def conformal_p_values(probabilities: Floats, calibration: Floats) -> Floats:
    """Split-conformal, with strangeness 1 - probability.

    `calibration` holds, sorted, the probability that other rows got for their true class.
    """
    as_strange = np.searchsorted(calibration, probabilities, side="right")
    return (as_strange + 1) / (len(calibration) + 1)
