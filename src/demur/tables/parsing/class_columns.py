"""This module tells which class a column of probabilities is about.

A number beside an answer is one class's probability if the column names that class, that answer
mostly has the higher numbers, and the other answers mostly lie in the lower half of the scale.
Under any other name, the numbers must also all but separate the source's only two answers.
"""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Floats, Ints
from demur.tables.parsing.spelling import fold

_JOINTS = re.compile(r"(?<=[^\W\d_])(?=\d)|(?<=\d)(?=[^\W\d_])|(?<=[a-z])(?=[A-Z])")
_FEWEST_OF_AN_ANSWER = 5


def classes_named(names: Sequence[str], classes: Sequence[str]) -> Ints | None:
    """Give each column's class, or -1 if no row has it. Give None unless each has a class of its
    own.

    >>> [classes_named(names, ["0", "1"]).tolist() for names in (["p_1", "p_0"], ["p0", "p1"])]
    [[1, 0], [0, 1]]
    """
    for match in (_as_words, _beside_one_stem, _at_joints):
        about = match(names, classes)
        if len(set(about) - {-1}) == min(len(names), len(classes)):
            return about
    return None


def class_scored(answers: Ints, shares: Floats, named: Ints | None) -> int | None:
    """Give the class that a score is the probability of. Its other answers then have low scores.

    A class that the column has `named` needs some sign of that too: `top1` may be a confidence.
    """
    is_usable = (answers >= 0) & ~np.isnan(shares)
    answers = answers[is_usable]
    shares = shares[is_usable]
    answered, counts = np.unique(answers, return_counts=True)
    if named is not None:
        candidates = named
        least_chance = 0.75
    elif len(answered) == 2 and counts.min() >= _FEWEST_OF_AN_ANSWER:
        candidates = answered
        least_chance = 0.99
    else:
        return None
    for code in candidates.tolist():
        is_own = answers == code
        others_are_low = 2 * (shares[~is_own] < 0.5).sum() >= (~is_own).sum()
        if others_are_low and _chance_of_leading(shares, is_own) > least_chance:
            return code
    return None


def _as_words(names: Sequence[str], classes: Sequence[str]) -> Ints:
    """Give, for each column, the class with the longest name that stands in it as a word, or -1."""
    words = [re.compile(rf"(?<![^\W_]){re.escape(_spaced(name))}(?![^\W_])") for name in classes]
    about = np.full(len(names), -1)
    for column, name in enumerate(map(_spaced, names)):
        found = (code for code, word in enumerate(words) if word.search(name))
        about[column] = max(found, key=lambda code: len(classes[code]), default=-1)
    if len(set(about) - {-1}) == len(classes):  # the others are of classes that no row has
        order = np.argsort([len(name) for name in names], kind="stable")
        about[order[pd.Index(about[order]).duplicated()]] = -1
    return about


def _beside_one_stem(names: Sequence[str], classes: Sequence[str]) -> Ints:
    """Match names that are alike but for their classes, as `pyes` and `pno` are."""
    spaced = list(map(_spaced, classes))
    by_stem = [
        {
            (name[: found.start()], name[found.end() :]): code
            for code, own in enumerate(spaced)
            if own in name
            for found in re.finditer(re.escape(own), name)
        }
        for name in map(_spaced, names)
    ]
    uses = Counter(stem for stems in by_stem for stem in stems)
    shared = max((stem for stem in uses if uses[stem] > 1), key=uses.__getitem__, default=("", ""))
    return np.array([stems.get(shared, -1) for stems in by_stem])


def _at_joints(names: Sequence[str], classes: Sequence[str]) -> Ints:
    """Match names such as `p1` and `probFraud`."""
    return _as_words([_JOINTS.sub(" ", name) for name in names], classes)


def _spaced(name: str) -> str:
    return fold(name).replace("_", " ")


def _chance_of_leading(scores: Floats, is_own: Bools) -> float:
    """Give the chance that an own score is above another one, which is the area under the ROC
    curve.
    """
    own = is_own.sum()
    others = (~is_own).sum()
    if not own or not others:
        return 1.0
    return (pd.Series(scores).rank()[is_own].mean() - (own + 1) / 2) / others
