"""What all of Demur's estimators share: scikit-learn's interface around a pure `learn`."""

from typing import Any, Protocol, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from demur._core.arrays import Floats, Ints
from demur.tables.encoding.encoded import Encoded
from demur.tables.encoding.encoder import Encoder
from demur.tables.folds import Labels


class ProbabilityModel(Protocol):
    def probabilities(self, data: Encoded) -> Floats:
        """Rows × classes, with a column too for a class that had no training row."""


class TableEstimator(ClassifierMixin, BaseEstimator):
    """An estimator for arrays and data frames with text and missing values."""

    def learn(self, data: Encoded, labels: Labels) -> Any:
        """The model of these rows. The estimator is left as it is, so threads can share it.

        This is the step that `fit`, the ensembles and the workflow's rules all run.
        """
        raise NotImplementedError

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the rows of `X`, an array or a data frame, and their classes `y`."""
        table, codes = self._training_rows(X, y)
        self.encoder_ = Encoder.fit(table)
        self.model_ = self.learn(self.encoder_.transform(table), Labels(codes, len(self.classes_)))
        return self

    def _training_rows(self, X: Any, y: Any) -> tuple[Any, Ints]:
        """The checked table and the class codes. Sets `classes_` and the features' names."""
        table = checked_table(X)
        validate_data(self, table, y, skip_check_array=True)
        codes, distinct = pd.factorize(
            y if isinstance(y, pd.Series) else column_or_1d(y, warn=True)
        )
        check_consistent_length(table, codes)
        if missing := (codes < 0).sum():
            raise ValueError(f"Input y contains NaN: {missing} row(s) have no class. Drop them.")
        distinct = column_or_1d(distinct)
        # Each label twice, or scikit-learn takes so many distinct ones for a regression target.
        check_classification_targets(distinct.repeat(2))
        self.classes_, order = np.unique(distinct, return_inverse=True)
        return table, order[codes]

    def _encode(self, X: Any) -> Encoded:
        check_is_fitted(self)
        table = checked_table(X)
        validate_data(self, table, reset=False, skip_check_array=True)
        return self.encoder_.transform(table)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags


class ProbabilityClassifier(TableEstimator):
    """An estimator whose `learn` gives a `ProbabilityModel`."""

    def predict_proba(self, X: Any) -> Floats:
        """Class probabilities, rows × `classes_`."""
        data = self._encode(X)
        return self.model_.probabilities(data)

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each row; the first of several."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]


def checked_table(X: Any) -> pd.DataFrame | np.ndarray:
    """A data frame as it is, or a two-dimensional array."""
    if isinstance(X, pd.DataFrame) and X.size:
        return X
    if isinstance(X, list | tuple):
        X = np.array(X, dtype=object)  # else one text cell would turn every number into text
    return check_array(X, dtype=None, ensure_all_finite=False, input_name="X")
