"""Two methods are compared in pairs of answers on the same rows."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import NormalDist

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Floats, Ints
from demur.rejection.metrics import augrc, augrc_influence, margin_of_error, standard_error
from demur.rejection.risk_coverage import aurc, aurc_influence

COLUMNS = ["method", "rival", "measure", "difference", "low", "high", "p_value"]
Ranked = tuple[Floats, Bools]
"""These are a method's reliabilities, and whether its answers are right."""


def pairs_table(
    pairs: Iterable[Sequence[str]], ranked: Mapping[str, Ranked], groups: Ints | None
) -> pd.DataFrame:
    """Give each measure of the method less the rival's, with a 95% interval and a p-value."""
    distinct = list(dict.fromkeys(map(tuple, pairs)))
    measures = {name: _measures(*ranked[name]) for name in set().union(*distinct)}
    rows = []
    for method, rival in distinct:
        for measure, (value, influence) in measures[method].items():
            rival_value, rival_influence = measures[rival][measure]
            difference = value - rival_value
            paired = influence - rival_influence
            margin = margin_of_error(paired, groups)
            interval = difference - margin, difference + margin
            p_value = _p_value(difference, standard_error(paired, groups))
            rows.append((method, rival, measure, difference, *interval, p_value))
    return pd.DataFrame(rows, columns=COLUMNS)


def _measures(reliability: Floats, correct: Bools) -> dict[str, tuple[float, Floats]]:
    """Give each measure's value, and each row's influence on it."""
    return {
        "accuracy": (correct.mean(), correct - correct.mean()),
        "augrc": (augrc(reliability, correct), augrc_influence(reliability, correct)),
        "aurc": (aurc(reliability, correct), aurc_influence(reliability, correct)),
    }


def _p_value(difference: float, error: float) -> float:
    if np.isnan(error):
        return np.nan
    if error == 0:
        return float(difference == 0)
    return 2 * NormalDist().cdf(-abs(difference) / error)
