"""This module finds which of a row's cells most hold it back."""

from dataclasses import replace

import numpy as np
import pandas as pd

from demur._core.arrays import Floats, Ints
from demur.certify.explaining.swapping import strongest, swapped
from demur.model.predictor import CertifiedModel, Judgement
from demur.model.scores import SCORES, assess, reliability
from demur.rejection.assessment import Assessment
from demur.tables.encoding.encoded import Encoded

_PLACES = np.linspace(0.05, 0.95, 10)  # of the usual values, among a column's past ones
_LEAST_GAIN = 0.005


def holding_back(model: CertifiedModel, judged: Judgement) -> dict[str, float]:
    """For one judged row, tell how much the support for its answer gains, on average, when a cell
    takes its column's usual values instead. Only the cells that gain, the largest first.
    """
    row = judged.data.take(np.zeros(len(_PLACES), np.int64))
    usual = _usual_rows(model, row)
    names = model.preprocessor.schema.features
    score = model.ranker.score if model.ranker.score in SCORES else "credibility"

    def support(features: Ints) -> float:
        assessment = assess(model.classifier, swapped(row, usual, features))
        answers = model.trained[model.ranker.rank(assessment)[0]]
        own = model.hypothesis(answers, judged.prediction.repeat(len(row)))
        return float(reliability(Assessment.of(model.by_hypothesis(assessment), own), score).mean())

    now = support(np.arange(0))
    gains = strongest(len(names), lambda features: support(features) - now)
    return {names[feature]: gain for feature, gain in gains.items() if gain >= _LEAST_GAIN}


def _usual_rows(model: CertifiedModel, row: Encoded) -> Encoded:
    """Take usual values from the model's profile. It knows nothing usual of a text, date or year:
    those are empty.
    """
    empty = model.preprocessor.transform(pd.DataFrame("", [0], model.preprocessor.columns))[0]
    values = empty.values.repeat(len(row), axis=0)
    for profile in model.profiles[:1]:
        for column in np.intersect1d(profile.columns, np.flatnonzero(~row.prescaled)):
            asked = (profile.columns == column) & ~np.isnan(profile.values)
            if (counts := profile.counts[asked]).any():
                values[:, column] = _spread(profile.values[asked], counts, row.categorical[column])
    return replace(row, values=values)


def _spread(values: Floats, counts: Ints, is_category: bool) -> Floats:
    """`counts` are of the rows that have a category, or have at most a number."""
    if is_category:
        return values[np.searchsorted(counts.cumsum(), _PLACES * counts.sum())]
    return np.interp(_PLACES * counts[-1], counts, values)
