"""A date that was not named as `time` is taken as such if the later rows are harder.

Rows drawn at random would then test the past, and say little of the cases to come.

The check uses only the rows outside a random hold-out.
"""

from collections.abc import Collection
from dataclasses import replace
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Floats, Ints
from demur._core.seeds import stream
from demur.classifiers.blend import BlendClassifier
from demur.classifiers.logistic import LogisticClassifier
from demur.classifiers.trees.forest import ForestClassifier
from demur.model.scores import assess
from demur.race.candidates import Candidates
from demur.race.training import Training
from demur.rejection.assessment import Assessment
from demur.rejection.metrics import margin_of_error
from demur.settings.table import TableSettings
from demur.tables.dataset import Dataset
from demur.tables.encoding.encoder import typed_frame
from demur.tables.parsing.columns import Column

_LATEST = (0.3, 0.1)  # of the rows: for a slow drift, and for a recent fall
_FEWEST_ROWS = 150
_MOST_ROWS = 10_000
_MOST_UNDATED = 0.1
_FOLDS = 3
_TREES = 30
_LEVEL = 0.01
_LEAST_RISE = 1.1  # times the earlier rows' loss
_MODEL_NOISE = 1.3  # two sets of models also differ by their training rows' luck


def drifting_date(training: Training, others: Collection[str], frozen: Any = None) -> Column | None:
    """The date by which the later rows are most clearly harder, but none of the `others`.

    A small blend judges the rows, unless a `frozen` method or estimator is to be certified.
    """
    dates = [column for column in training.schema.columns if column.kind == "date"]
    dates = [date for date in dates if date.name not in others]
    if not dates or len(training) < _FEWEST_ROWS:
        return None
    rows = stream(training.seed, "dates").permutation(len(training))[:_MOST_ROWS]
    training = training.take(np.sort(rows))
    scores = {date.name: _standard_score(training, date.name, frozen) for date in dates}
    clearest = max(dates, key=lambda date: scores[date.name])
    needed = NormalDist().inv_cdf(1 - _LEVEL / len(dates) / len(_LATEST))
    return clearest if scores[clearest.name] > needed else None


def with_time(cases: Dataset, date: Column, table: TableSettings, stays: bool) -> Dataset:
    """The cases as if that column had been named as `time`. It `stays` a feature if asked."""
    values = date.read(cases.cells[date.name], table, cases.conventions or {}).values
    times = pd.factorize(values, sort=True)[0]
    dropped = [] if stays else [date.name]
    timed = replace(
        cases,
        cells=cases.cells.drop(columns=dropped),
        unlabelled=cases.unlabelled.drop(columns=dropped),
        labels=replace(cases.labels, times=times),
        traits=cases.traits.assign(date=values),
        roles=cases.roles | {date.name: "time"},
    )
    return timed.take(times >= 0)


def _standard_score(training: Training, name: str, frozen: Any) -> float:
    """Tell how clearly the models of the earlier half do worse on the latest rows.

    They are compared with themselves on other early rows. That has little power, so where it shows
    a rise at all, it is enough that models of the later half do clearly better on the same rows.
    """
    dates = typed_frame(training.table.typed)[name]
    ranks = dates.rank(pct=True).to_numpy()
    earlier = np.flatnonzero(ranks <= 0.5)
    later = np.flatnonzero(ranks > 0.5)
    if dates.isna().mean() > _MOST_UNDATED or min(len(earlier), len(later)) < _FEWEST_ROWS / 5:
        return 0.0
    losses = _losses(training, earlier, later, frozen)
    groups = training.labels.groups
    before, error_before = _mean(losses, groups, ranks <= 0.5)
    windows = [ranks > 1 - share for share in _LATEST]
    harder = [rows for rows in windows if _mean(losses, groups, rows)[0] > _LEAST_RISE * before]
    if not harder:
        return 0.0
    regrets = losses - _losses(training, later, later[:0], frozen)
    scores = [0.0]
    for rows in harder:
        after, error_after = _mean(losses, groups, rows)
        regret, error = _mean(regrets, groups, rows)
        scores.append((after - before) / np.hypot(error_before, error_after))
        if regret > (_LEAST_RISE - 1) * before:
            scores.append(regret / error / _MODEL_NOISE)
    return float(np.nanmax(scores))


def _losses(training: Training, own: Ints, others: Ints, frozen: Any) -> Floats:
    """Cross-validate on the `own` rows, and let each fold judge a part of the `others` too.

    The loss is the squared error of the answer's probability. Rows that are not judged have NaN.
    """
    losses = np.full(len(training), np.nan)
    splits = training.take(own).splits(_FOLDS)
    for fold, (train, test) in enumerate(splits):
        tested = np.append(own[test], others[fold :: len(splits)])
        assessment = _assess(training, own[train], tested, frozen)
        is_right = assessment.prediction == training.labels.y[tested]
        losses[tested] = (is_right - assessment.credibility) ** 2
    return losses


def _assess(training: Training, train: Ints, test: Ints, frozen: Any) -> Assessment:
    data = training.fit(train)[1]
    method = frozen
    if method is None and data.given is not None:
        method = "given"
    elif method is None:  # without dates, whose later values no model has seen
        kinds = {column.name: column.kind for column in training.schema.columns}
        is_date = np.array([kinds[name] == "date" for name in training.schema.features])
        if not is_date.all():
            data = data.columns(~is_date[data.source])
        method = BlendClassifier([ForestClassifier(_TREES), LogisticClassifier()])
    labels = training.labels.take(train)
    candidates = Candidates.of(method, data, labels, mondrian=False)
    (model,) = candidates.fit(candidates.names, data.take(train), labels, training.seed).values()
    return assess(model, data.take(test))


def _mean(values: Floats, groups: Ints | None, rows: Bools) -> tuple[float, float]:
    """Give the mean over those of the rows that have a value, and its standard error."""
    rows = rows & ~np.isnan(values)
    if not rows.any():
        return np.nan, np.nan
    mean = values[rows].mean()
    one_error = 2 * NormalDist().cdf(1) - 1
    error = margin_of_error(
        values[rows] - mean, None if groups is None else groups[rows], one_error
    )
    return mean, max(error, 1e-12)
