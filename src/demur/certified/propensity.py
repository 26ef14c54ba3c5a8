"""Rows like the past cases that had no class. Nothing is known of those, so they go to a person."""

from dataclasses import dataclass, replace

import numpy as np

from demur._core.arrays import Bools, Ints
from demur._core.serialization import stored
from demur.certified.monitoring.drift import Profile
from demur.classifiers.fitted.logistic import Logistic
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels
from demur.tables.parsing.schema import Schema

_LEVEL, _LEAST_CHANGE = 0.01, 0.05
_FEWEST_ROWS, _MOST_ROWS = 10, 20_000
_HAS_CLASS = 1


@stored("propensity")
@dataclass(frozen=True)
class Propensity:
    """The chance that a row had a class, by the columns in which those without one differ."""

    columns: Ints
    model: Logistic
    least: float

    @classmethod
    def fit(
        cls, labelled: Encoded, unlabelled: Encoded, schema: Schema, odds: float, seed: int
    ) -> "Propensity | None":
        """None where the two do not differ. `odds` are those of having a class, in the table."""
        from demur.classifiers.logistic import LogisticClassifier  # which needs scikit-learn

        if len(unlabelled) < _FEWEST_ROWS:
            return None
        labelled = labelled.take(slice(None, None, len(labelled) // _MOST_ROWS + 1))
        profile = Profile.of(plain := _plain_answers(labelled), schema, plain, np.zeros(0, bool))
        changes = profile.changes(_plain_answers(unlabelled), 0)[:-1]
        differ = (changes["chance"] <= _LEVEL) & (changes["change"] >= _LEAST_CHANGE)
        if not differ.any():
            return None
        columns = np.unique(profile.columns[differ])
        known, others = labelled.columns(columns), unlabelled.columns(columns)
        both = replace(known, values=np.vstack([others.values, known.values]))
        labels = Labels(np.repeat([0, _HAS_CLASS], [len(others), len(known)]), 2)
        model = LogisticClassifier(seed).learn(both, labels)
        shift = np.log([1, odds * len(others) / len(known)])
        model = replace(model, intercepts=model.intercepts + shift)
        return cls(columns, model, float(model.probabilities(known)[:, _HAS_CLASS].mean() / 2))

    def excludes(self, data: Encoded) -> Bools:
        return self.model.probabilities(data.columns(self.columns))[:, _HAS_CLASS] < self.least


def _plain_answers(data: Encoded) -> Encoded:
    """Only which class a text speaks for: its probabilities differ from fold to fold."""
    values = data.values.copy()
    for columns in data.texts:
        has_text = ~np.isnan(values[:, columns[-1:]])
        values[:, columns[:-1]] = (values[:, columns[:-1]] > 0.5) & has_text
    return replace(data, values=values)
