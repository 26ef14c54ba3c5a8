"""Dates that were not named as `time`, although the later rows are harder.

Rows drawn at random would then test the past, and say little of the cases to come.
"""

from collections.abc import Collection
from dataclasses import replace
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Floats, Ints
from demur._core.seeds import stream
from demur.classifiers.trees.forest import ForestClassifier
from demur.model.scores import assess
from demur.race.candidates import Candidates
from demur.race.training import Training
from demur.rejection.assessment import Assessment
from demur.rejection.metrics import augrc, augrc_influence, margin_of_error
from demur.settings.table import TableSettings
from demur.tables.dataset import Dataset
from demur.tables.encoding.encoder import typed_frame
from demur.tables.parsing.columns import Column
from demur.tables.parsing.values import habits_of

_LATEST = (0.3, 0.1)  # of the rows: for a slow drift, and for a recent fall
_FEWEST_ROWS = 150
_MOST_ROWS = 10_000
_MOST_UNDATED = 0.1
_FOLDS = 3
_TREES = 30
_LEVEL = 0.01
_LEAST_RISE = 1.1  # times the earlier rows' AUGRC


def drifting_date(training: Training, others: Collection[str], frozen: Any = None) -> Column | None:
    """The date by which the later rows are most clearly harder, but none of the `others`.

    A small forest judges the rows, unless a `frozen` method or estimator is to be certified.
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
    values = date.read(cases.cells[date.name], table, habits_of(cases.cells)).values
    times = pd.factorize(values, sort=True)[0]
    dropped = [] if stays else [date.name]
    timed = replace(
        cases,
        cells=cases.cells.drop(columns=dropped),
        unlabelled=cases.unlabelled.drop(columns=dropped),
        labels=replace(cases.labels, times=times),
        roles=cases.roles | {date.name: "time"},
    )
    return timed.take(times >= 0)


def _standard_score(training: Training, name: str, frozen: Any) -> float:
    """Tell how much worse models of the earlier rows do on later rows than on other
    earlier ones.
    """
    dates = typed_frame(training.table.typed)[name]
    if dates.isna().mean() > _MOST_UNDATED:
        return 0.0
    ranks = dates.rank(pct=True).to_numpy()
    is_late = ranks > 1 - _LATEST[0]
    earlier = np.flatnonzero(ranks <= 1 - _LATEST[0])
    later = np.flatnonzero(is_late)
    if min(len(earlier), len(later)) < _FEWEST_ROWS / 5:
        return 0.0
    splits = training.take(earlier).splits(_FOLDS)
    tested = []
    assessments = []
    for fold, (train, test) in enumerate(splits):
        tested.append(np.append(earlier[test], later[fold :: len(splits)]))
        assessments.append(_assess(training, earlier[train], tested[-1], frozen))
    rows = np.concatenate(tested)
    assessment = Assessment.joined(assessments)
    labels = training.labels.take(rows)
    judged = assessment.credibility, assessment.prediction == labels.y, labels.groups
    before, error_before = _risk(*judged, ~is_late[rows])
    scores = [0.0]
    for share in _LATEST:
        after, error_after = _risk(*judged, ranks[rows] > 1 - share)
        if after > _LEAST_RISE * before:
            scores.append((after - before) / np.hypot(error_before, error_after))
    return float(np.nanmax(scores))


def _assess(training: Training, train: Ints, test: Ints, frozen: Any) -> Assessment:
    data = training.fit(train)[1]
    method = frozen
    if method is None and data.given is not None:
        method = "given"
    elif method is None:  # without dates, whose later values no tree has seen
        kinds = {column.name: column.kind for column in training.schema.columns}
        is_date = np.array([kinds[name] == "date" for name in training.schema.features])
        data = data if is_date.all() else data.columns(~is_date[data.source])
        method = ForestClassifier(_TREES)
    labels = training.labels.take(train)
    candidates = Candidates.of(method, data, labels, mondrian=False)
    (model,) = candidates.fit(candidates.names, data.take(train), labels, training.seed).values()
    return assess(model, data.take(test))


def _risk(
    reliability: Floats, correct: Bools, groups: Ints | None, rows: Bools
) -> tuple[float, float]:
    """The AUGRC of these rows, and its standard error."""
    if not rows.any():
        return np.nan, np.nan
    influence = augrc_influence(reliability[rows], correct[rows])
    one_error = 2 * NormalDist().cdf(1) - 1
    error = margin_of_error(influence, None if groups is None else groups[rows], one_error)
    return augrc(reliability[rows], correct[rows]), error
