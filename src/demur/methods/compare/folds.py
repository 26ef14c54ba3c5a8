"""This stage fixes the outer and inner folds, which all methods of a study share."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from demur._core.arrays import Ints
from demur.errors import InputError
from demur.methods.prepare import Prepared
from demur.progress import log
from demur.tables.folds import NEVER_TESTED, Labels, Split, assign_folds, splits_of


@dataclass(frozen=True)
class Fold:
    number: int
    train: Ints
    test: Ints
    inner: list[Split]
    """These hold positions within `train`."""


def plan_folds(prepared: Prepared, n_folds: int, n_inner: int, seed: int) -> pd.DataFrame:
    """Give each row's `fold`, and its `inner_<fold>` wherever it trains, or -1 if it is not
    tested."""
    labels = prepared.labels
    outer = assign_folds(labels, n_folds, seed)
    plan = pd.DataFrame({"row": prepared.rows, "fold": outer})
    for train, test in splits_of(outer, labels):
        number = outer[test[0]]
        training = labels.take(train)
        inner = assign_folds(training, n_inner, seed)
        if _can_split(inner, training):
            column = pd.Series(inner, train).reindex(plan.index, fill_value=NEVER_TESTED)
            plan = plan.join(column.rename(f"inner_{number}"))
        else:
            log.info("fold %d is left out, as its training rows cannot be split again", number)
    if len(plan.columns) == 2:
        raise InputError(
            "compare cross-validates within each training fold, which takes three or more rows, "
            "groups or times."
        )
    return plan


def folds_of(plan: pd.DataFrame, labels: Labels, numbers: Collection[int]) -> list[Fold]:
    """Give those of the folds with these numbers that the plan has."""
    outer = plan["fold"].to_numpy()
    folds = []
    for train, test in splits_of(outer, labels):
        number = int(outer[test[0]])
        if number in numbers and f"inner_{number}" in plan:
            inner = splits_of(plan[f"inner_{number}"].to_numpy()[train], labels.take(train))
            folds.append(Fold(number, train, test, inner))
    return folds


def exported_folds(prepared: Prepared, folds: Sequence[Fold]) -> pd.DataFrame:
    """Give each case's `row` and `truth`, the `fold` that tests it or -1, and `train_<fold>`, which
    is 1 where that fold may learn from it."""
    cases = np.arange(len(prepared.rows))
    tested_in = np.full(len(cases), NEVER_TESTED)
    for fold in folds:
        tested_in[fold.test] = fold.number
    truth = np.array(prepared.classes, dtype=object)[prepared.labels.y]
    trains = {f"train_{fold.number}": np.isin(cases, fold.train).astype(np.int8) for fold in folds}
    return pd.DataFrame({"row": prepared.rows, "truth": truth, "fold": tested_in, **trains})


def _can_split(folds: Ints, labels: Labels) -> bool:
    try:
        splits_of(folds, labels)
    except InputError:
        return False
    return True
