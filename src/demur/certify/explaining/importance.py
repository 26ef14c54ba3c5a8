"""Permutation importance is measured on training rows alone.

The saved model has seen all of those, so on them a column that it memorised would look useful. A
stand-in of the same method therefore learns from some, and is scored on others.
"""

from collections.abc import Sequence

import numpy as np

from demur._core.arrays import Bools, Floats, Ints
from demur._core.seeds import stream
from demur.certify.explaining.swapping import strongest, swapped
from demur.model.certificate import Row
from demur.model.scores import assess
from demur.race.candidates import Candidates
from demur.race.plan import Plan
from demur.race.training import Training
from demur.rejection.metrics import augrc, augrc_influence, margin_of_error

# A race fits each finalist five times over, so this share of the rows adds under a tenth.
_SHARE_TO_FIT = 0.3
_FEWEST_TO_FIT = 300
_MOST_TO_FIT = 20_000
_FEWEST_SCORED = 200
_MOST_SCORED = 1_000
_CELLS_SCORED = 25_000
_LEAST_SHARE = 0.02  # of the largest importance


def importance(training: Training, candidates: Candidates, plan: Plan) -> Row:
    """The `columns` whose shuffling raises AUGRC beyond doubt, and the rows that this took."""
    random = stream(training.seed, "importance")
    names = _names(training)
    train, test = training.splits()[-1]  # by groups and forward in time, where those are set
    to_fit = np.clip(round(_SHARE_TO_FIT * len(training)), _FEWEST_TO_FIT, _MOST_TO_FIT)
    to_score = np.clip(_CELLS_SCORED // len(names), _FEWEST_SCORED, _MOST_SCORED)
    train = np.sort(random.permutation(train)[:to_fit])
    test = random.permutation(test)[:to_score]
    part = training.take(np.append(train, test))
    fitted = np.arange(len(train))
    data = part.fit(fitted)[1]
    labels = training.labels.take(train)
    model = candidates.fit([plan.method], data.take(fitted), labels, training.seed)[plan.method]
    data = data.take(slice(len(train), None))
    truth = training.labels.y[test]
    donor = data.take(np.roll(np.arange(len(test)), 1))  # the rows are in random order

    def ranked(features: Sequence[int] | Ints) -> tuple[Floats, Bools]:
        shuffled = swapped(data, donor, np.asarray(features))
        prediction, reliability = plan.ranker.rank(assess(model, shuffled))
        return reliability, prediction == truth

    whole = ranked([])
    columns = []
    level = max(0.9, 1 - 0.5 / len(names))  # among many columns, some seem to help by chance
    rises = strongest(len(names), lambda features: augrc(*ranked(features)) - augrc(*whole))
    for feature, rise in rises.items():
        without = ranked([feature])
        doubt = margin_of_error(augrc_influence(*without) - augrc_influence(*whole), level=level)
        if rise > doubt and rise >= _LEAST_SHARE * max(rises.values()):
            columns.append({"column": names[feature], "rise": rise, "accuracy": without[1].mean()})
    rows = {"fitted_rows": len(train), "scored_rows": len(test)}
    return {"columns": columns, "accuracy": whole[1].mean(), **rows}


def _names(training: Training) -> list[str]:
    source = training.table.source
    return [*training.schema.features, *([", ".join(source.schema.features)] if source else [])]
