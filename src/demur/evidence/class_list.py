"""A source's answers complete the list of classes where too few rows were checked to show all.

An answer that names no known class is deferred. So a right answer that only its own outcome makes
known would count as evidence, while a wrong one like it would not.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from demur._core.arrays import Bools
from demur.evidence.sampling import NATURAL, Sampling
from demur.tables.dataset import Dataset
from demur.tables.given import Given
from demur.tables.limits import MOST_CLASSES
from demur.tables.parsing.answers import Answers
from demur.tables.parsing.spelling import UNKNOWN, spelled
from demur.tables.privacy import FEWEST_ROWS

_FEWEST_LONE_CLASSES = 5
_LEAST_UNSEEN = 0.01  # of new cases, by Good and Turing's estimate


def with_answers_as_classes(cases: Dataset, given: Given) -> Dataset:
    """Where many classes have had no outcome yet, the answers that recur are classes too.

    Otherwise an answer that is no row's class is taken for a refusal or a slip.
    """
    lone = np.count_nonzero(cases.labels.counts == 1)
    if lone < max(_FEWEST_LONE_CLASSES, _LEAST_UNSEEN * len(cases)):
        return cases
    answers = given.answers_in(pd.concat([cases.cells, cases.unlabelled]))
    new = _recurring(answers, cases.classes)[: max(MOST_CLASSES - len(cases.classes), 0)]
    classes = sorted([*cases.classes, *new])
    codes = Answers(list(map(str, classes))).codes(answers)
    is_named = np.bincount(codes[codes >= 0], minlength=len(classes)) > FEWEST_ROWS
    labels = cases.labels
    y = np.where(labels.y < 0, labels.y, pd.Index(classes).get_indexer(cases.classes)[labels.y])
    names = None if labels.names is None else np.array(classes)
    labels = replace(labels, y=y, n_classes=len(classes), names=names)
    return replace(cases, labels=labels, classes=tuple(classes), named_by_answers=is_named)


def self_made_answers(cases: Dataset, given: Given, sampling: Sampling) -> Bools:
    """Find the rows whose answer would be no known class without them, or their group."""
    units: np.ndarray = sampling.units
    if not sampling.has_groups and sampling.repeats != NATURAL:
        units = sampling.records
    y = cases.labels.y
    outcomes = pd.DataFrame({"class": y, "unit": units})[y >= 0].drop_duplicates()
    witnesses = np.bincount(outcomes["class"], minlength=len(cases.classes))
    if cases.named_by_answers is not None:
        witnesses[cases.named_by_answers] += 2
    if (witnesses > 1).all():
        return np.zeros(len(cases), bool)
    answers = given.read(cases.cells).argmax(axis=1)
    is_own = pd.MultiIndex.from_arrays([answers, units]).isin(pd.MultiIndex.from_frame(outcomes))
    return witnesses[answers] == is_own


def _recurring(answers: pd.Series, classes: tuple[Any, ...]) -> list[Any]:
    """The answers that name none of the classes, commonest first, in the type that those have."""
    unknown = answers[Answers(list(map(str, classes))).codes(answers) == UNKNOWN]
    counts = unknown.map(spelled).value_counts()
    found: list[Any] = Answers.distinct(counts.index[counts >= FEWEST_ROWS])
    if isinstance(classes[0], str):
        return found
    numbers = pd.to_numeric(pd.Series(found), errors="coerce").dropna()
    return [kind(number) for number in numbers if (kind := type(classes[0]))(number) == number]
