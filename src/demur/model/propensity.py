"""Some new rows are like the past cases that had no class.

Nothing is known of those, so they go to a person.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Ints
from demur._core.serialization import stored
from demur.classifiers.fitted.logistic import Logistic
from demur.model.profile import Profile
from demur.tables.dataset import Dataset
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels
from demur.tables.parsing.schema import Schema
from demur.tables.records import name_hashes

_LEVEL = 0.01
_LEAST_CHANGE = 0.05
_FEWEST_ROWS = 10
_MOST_ROWS = 20_000
_HAS_CLASS = 1
_LEAST_EXPECTED = 1  # rows of a category, on the smaller side


@stored("propensity")
@dataclass(frozen=True)
class Propensity:
    """This is the chance that a row had a class, by the columns in which the others differ."""

    columns: Ints
    model: Logistic
    least: float

    @classmethod
    def fit(
        cls,
        labelled: Encoded,
        unlabelled: Encoded,
        schema: Schema,
        alike: Collection[str],
        odds: float,
        seed: int,
    ) -> "Propensity | None":
        """Give None where the two do not differ. `odds` are those of having a class, in the table.

        The columns that are `alike` are known not to differ.
        """
        from demur.classifiers.logistic import LogisticClassifier  # which needs scikit-learn

        if len(unlabelled) < _FEWEST_ROWS:
            return None
        labelled = labelled.take(slice(None, None, len(labelled) // _MOST_ROWS + 1))
        plain = _plain_answers(labelled)
        profile = Profile.asking(plain, schema).counting(plain, accepted=np.zeros(0, bool))
        changes = profile.changes(_plain_answers(unlabelled), 0)[:-1]
        differ = (changes["chance"] <= _LEVEL) & (changes["change"] >= _LEAST_CHANGE)
        is_alike = np.isin(schema.features, list(alike))[labelled.source]
        differ &= ~is_alike[profile.columns]
        if not differ.any():
            return None
        columns = np.unique(profile.columns[differ])
        known = labelled.columns(columns)
        others = unlabelled.columns(columns)
        both = replace(known, values=np.vstack([others.values, known.values]))
        labels = Labels(np.repeat([0, _HAS_CLASS], [len(others), len(known)]), 2)
        model = LogisticClassifier(seed).learn(both, labels)
        shift = np.log([1, odds * len(others) / len(known)])
        model = replace(model, intercepts=model.intercepts + shift)
        return cls(columns, model, float(model.probabilities(known)[:, _HAS_CLASS].mean() / 2))

    def excludes(self, data: Encoded) -> Bools:
        return self.model.probabilities(data.columns(self.columns))[:, _HAS_CLASS] < self.least


def alike_categories(cases: Dataset, schema: Schema) -> list[str]:
    """The columns of categories that rows with and without a class share, by Pearson's test.

    It reads the cells, since an encoder knows only the categories that had a class often enough.
    """
    from scipy.stats import chi2_contingency

    sizes = [len(cases), len(cases.unlabelled)]
    alike = []
    for name in (column.name for column in schema.columns if column.kind == "category"):
        levels = np.concatenate(
            [name_hashes(each[name]) for each in (cases.cells, cases.unlabelled)]
        )
        codes = pd.factorize(levels)[0] + 1
        is_rare = np.bincount(codes) * min(sizes) / sum(sizes) < _LEAST_EXPECTED
        counts = pd.crosstab(np.where(is_rare[codes], 0, codes), np.repeat([0, 1], sizes))
        if chi2_contingency(counts).pvalue > _LEVEL:
            alike.append(name)
    return alike


def _plain_answers(data: Encoded) -> Encoded:
    """Keep only which class a text speaks for, since its probabilities differ from fold to fold."""
    values = data.values.copy()
    for columns in data.texts:
        has_text = ~np.isnan(values[:, columns[-1:]])
        values[:, columns[:-1]] = (values[:, columns[:-1]] > 0.5) & has_text
    return replace(data, values=values)
