"""This synthetic table has the shape of the private RAC table of Smirnov et al.

Only its sizes come from the paper. The rest is a guess at what is plausible: the primary fault says
most about the outcome, the secondary fault less, the car little, and some models have a weak spot.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from demur._core.arrays import Floats, Ints
from demur._core.seeds import stream

TARGET = "Status"
CLASS_COUNTS = {"Fixed": 3366, "Required tow": 1077, "Other": 1477}
ROWS = sum(CLASS_COUNTS.values())
BRANDS = 40
MODELS = 229
SECONDARY_FAULTS = 80

# Log-odds that a kind of fault adds to each class, in the order of CLASS_COUNTS.
_MINOR = (2.5, -1, 0)
_UNCLEAR = (0, 0, 0)
_DRIVABLE = (-0.5, -1, 1.5)
_SEVERE = (-1.5, 2, 0)

# From the most to the least frequent.
PRIMARY_FAULTS = {
    "Flat battery": _MINOR,
    "Will not start": _UNCLEAR,
    "Puncture": _MINOR,
    "Engine cut out": _UNCLEAR,
    "Warning light": _DRIVABLE,
    "Locked out": _MINOR,
    "Clutch": _SEVERE,
    "Overheating": _UNCLEAR,
    "Loss of power": _DRIVABLE,
    "Alternator": _DRIVABLE,
    "Out of fuel": _MINOR,
    "Starter motor": _UNCLEAR,
    "Gearbox": _SEVERE,
    "Immobiliser": _UNCLEAR,
    "Coolant leak": _DRIVABLE,
    "Brakes": _UNCLEAR,
    "Misfire": _DRIVABLE,
    "Lights": _MINOR,
    "Exhaust": _DRIVABLE,
    "Timing belt": _SEVERE,
    "Wrong fuel": _SEVERE,
    "Drive belt": _UNCLEAR,
    "Steering": _SEVERE,
    "Oil leak": _UNCLEAR,
    "Alarm": _MINOR,
    "Suspension": _SEVERE,
    "Wipers": _MINOR,
    "Fuel leak": _UNCLEAR,
    "Window stuck": _DRIVABLE,
    "Handbrake stuck": _MINOR,
    "Drive shaft": _SEVERE,
    "Throttle": _UNCLEAR,
    "Door lock": _MINOR,
    "Turbocharger": _DRIVABLE,
    "Engine seized": _SEVERE,
}

# Standard deviations of the log-odds that each value adds.
_PRIMARY_SPREAD = 0.5
_SECONDARY_SPREAD = 0.8
_BRAND_SPREAD = 0.25
_MODEL_SPREAD = 0.25
_WEAK_SPOT_SPREAD = 1.5
_WEAK_SPOT_SHARE = 0.1
_UNRELATED_SECONDARY_SHARE = 0.25


@dataclass(frozen=True)
class Roadside:
    table: pd.DataFrame
    probabilities: pd.DataFrame
    """For each row of the table, this holds the true probability of each class."""


def generate_roadside() -> Roadside:
    """Generate the same table every time, whatever a study's seed."""
    random = stream(0, "roadside")
    brand, model = _nested(random, BRANDS, MODELS, unrelated=0)
    primary, secondary = _nested(
        random, len(PRIMARY_FAULTS), SECONDARY_FAULTS, _UNRELATED_SECONDARY_SHARE
    )
    probabilities = _with_expected_counts(_log_odds(random, brand, model, primary, secondary))
    table = {
        "Brand": [f"Brand {code + 1:02}" for code in brand],
        "Model": [f"Model {code + 1:03}" for code in model],
        "Primary Fault": np.array(list(PRIMARY_FAULTS))[primary],
        "Secondary Fault": [f"Symptom {code + 1:02}" for code in secondary],
        TARGET: np.array(list(CLASS_COUNTS))[_draw_exact_counts(random, probabilities)],
    }
    return Roadside(pd.DataFrame(table), pd.DataFrame(probabilities, columns=list(CLASS_COUNTS)))


def _zipf(values: int, exponent: float = 1.0) -> Floats:
    weights = np.arange(1.0, values + 1) ** -exponent
    return weights / weights.sum()


def _nested(
    random: np.random.Generator, parents: int, children: int, unrelated: float
) -> tuple[Ints, Ints]:
    """Draw two skewed columns in which every value occurs, and each child belongs to one parent.

    A share `unrelated` of the rows takes any child instead of one of its parent's.
    """
    family_sizes = 1 + random.multinomial(children - parents, _zipf(parents, 0.5))
    parent_of = np.repeat(np.arange(parents), family_sizes)
    shares = _zipf(parents)[parent_of] * np.concatenate([_zipf(size) for size in family_sizes])
    drawn = random.choice(children, ROWS - children, p=shares)
    strays = random.choice(children, len(drawn), p=shares)
    reported = np.where(random.random(len(drawn)) < unrelated, strays, drawn)
    each_once = np.arange(children)
    order = random.permutation(ROWS)
    return parent_of[np.append(each_once, drawn)][order], np.append(each_once, reported)[order]


def _log_odds(
    random: np.random.Generator, brand: Ints, model: Ints, primary: Ints, secondary: Ints
) -> Floats:
    def effects(spread: float, *values: int) -> Floats:
        return random.normal(0, spread, (*values, len(CLASS_COUNTS)))

    faults = len(PRIMARY_FAULTS)
    is_weak_spot = random.random((MODELS, faults, 1)) < _WEAK_SPOT_SHARE
    return (
        (np.array(list(PRIMARY_FAULTS.values())) + effects(_PRIMARY_SPREAD, faults))[primary]
        + effects(_SECONDARY_SPREAD, SECONDARY_FAULTS)[secondary]
        + effects(_BRAND_SPREAD, BRANDS)[brand]
        + effects(_MODEL_SPREAD, MODELS)[model]
        + (is_weak_spot * effects(_WEAK_SPOT_SPREAD, MODELS, faults))[model, primary]
    )


def _with_expected_counts(log_odds: Floats) -> Floats:
    """Give probabilities, with each class's odds scaled until its expected count is the paper's."""
    probabilities = np.exp(log_odds)
    for _ in range(200):
        probabilities *= list(CLASS_COUNTS.values()) / probabilities.sum(axis=0)
        probabilities /= probabilities.sum(axis=1, keepdims=True)
    return probabilities


def _draw_exact_counts(random: np.random.Generator, probabilities: Floats) -> Ints:
    """Draw all classes again until the totals are the paper's, so that no row is relabelled."""
    first, second, _ = probabilities.cumsum(axis=1).T.copy()
    while True:
        chance = random.random(ROWS)
        status = (chance >= first).astype(np.int64) + (chance >= second)
        if np.bincount(status).tolist() == list(CLASS_COUNTS.values()):
            return status
