"""A giveaway all but settles the target, as a column filled in after the decision does."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import combinations

import numpy as np

from demur._core.seeds import stream
from demur.classifiers.c45.classifier import C45Classifier
from demur.errors import listed
from demur.model.provenance import Giveaway
from demur.race.training import Training
from demur.tables.encoding.encoded import Encoded

Features = tuple[int, ...]

_USUAL_ROWS = 5_000
_MOST_ROWS = 50_000
_ENOUGH_ERRORS = 100  # for which more rows are taken where a class is rare
_FEWEST_ERRORS = 15  # of the majority class: removing fewer proves nothing
# Of those errors, how many may be left. Two honest columns often do well, so a pair must do better.
_LEFT_BY_ONE = 0.07
_LEFT_BY_TWO = 0.02
_MOST_PAIRED = 12
_LEFT_BY_A_LEAK = 0.01


def find_giveaways(training: Training, known: Collection[str] = ()) -> list[Giveaway]:
    """Find each such column, or else pair, apart from those that are `known` in advance."""
    minority = max(len(training) - training.labels.counts.max(), 1) / len(training)
    size = int(np.clip(_ENOUGH_ERRORS / minority, _USUAL_ROWS, _MOST_ROWS))
    rows = stream(training.seed, "giveaways").permutation(len(training))[:size]
    training = training.take(rows)
    data = _gaps_as_values(training.fit()[1])
    labels = training.labels
    splits = training.splits()
    names = training.schema.features
    truth = labels.y[np.concatenate([test for _, test in splits])]
    majority_errors = len(truth) - np.bincount(truth).max()
    if majority_errors < _FEWEST_ERRORS:
        return []

    def errors(features: Features, most: float) -> int:
        """Counted fold by fold, until they pass `most`."""
        alone = data.columns(np.isin(data.source, features))
        count = 0
        for train, test in splits:
            tree = C45Classifier(min_samples_leaf=1).learn(alone.take(train), labels.take(train))
            count += (tree.probabilities(alone.take(test)).argmax(axis=1) != labels.y[test]).sum()
            if count > most:
                break
        return count

    def among(candidates: Iterable[Features], left: float) -> list[Giveaway]:
        counts = {features: errors(features, left * majority_errors) for features in candidates}
        return [
            Giveaway(
                columns=tuple(names[n] for n in features),
                accuracy=float(1 - count / len(truth)),
                removed=float(1 - count / majority_errors),
            )
            for features, count in sorted(counts.items(), key=lambda item: item[1])
            if count <= left * majority_errors
        ]

    suspects = [n for n, name in enumerate(names) if name not in known]
    if found := among(combinations(suspects, 1), _LEFT_BY_ONE):
        return found
    # Each half of a leak tells something by itself.
    telling = sorted(suspects, key=lambda n: errors((n,), most=-1))[:_MOST_PAIRED]
    return among(combinations(sorted(telling), 2), _LEFT_BY_TWO)[:3]


def leak_notice(giveaways: Iterable[Giveaway], features: Collection[str]) -> str | None:
    """Tell what to say of the columns that alone leave next to no error.

    The only feature is what the user means to decide by, and a pair may well be honest.
    """
    clear = (each for each in giveaways if each.removed >= 1 - _LEFT_BY_A_LEAK)
    names = [each.columns[0] for each in clear if len(each.columns) == 1]
    if not names or len(features) == 1:
        return None
    which = f"The column {names[0]!r}" if len(names) == 1 else f"Each of {listed(names)}"
    return (
        f"{which} gives the target away: alone it removes 99% of the errors or more. If it is "
        "filled in after a case is decided, leave it out with ignore (--ignore). If it is known "
        "before, list it under known_in_advance (--known-in-advance)."
    )


def _gaps_as_values(data: Encoded) -> Encoded:
    """A column can give the target away just by being empty."""
    beyond = np.where(data.categorical, data.levels, np.nan_to_num(np.fmax.reduce(data.values)) + 1)
    values = np.where(np.isnan(data.values), beyond, data.values)
    return replace(data, values=values, levels=data.levels + data.categorical)
