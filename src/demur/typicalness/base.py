"""The typicalness estimators share the way from a model's p-values to answers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Floats
from demur.classifiers.base import TableEstimator
from demur.errors import InputError
from demur.rejection.assessment import Assessment


class AssessingClassifier(TableEstimator):
    """Such an estimator's `learn` gives a `TypicalnessModel`."""

    def predict(self, X: Any) -> np.ndarray:
        """Give a class for every row, however unreliable."""
        prediction = self._assessment(X).prediction
        return self.classes_[prediction]

    def assess(self, X: Any) -> pd.DataFrame:
        """Give each row's prediction, credibility, confidence and p-values, on a frame's index."""
        assessment = self._assessment(X)
        columns = {
            "prediction": self.classes_[assessment.prediction],
            "credibility": assessment.credibility,
            "confidence": assessment.confidence,
        }
        for name, p_values in zip(self._hypotheses(), assessment.p_values.T, strict=True):
            columns[f"p_{name}"] = p_values
        return pd.DataFrame(columns, index=X.index if isinstance(X, pd.DataFrame) else None)

    def _assessment(self, X: Any) -> Assessment:
        data = self._encode(X)
        return self.model_.assess(data)

    def _hypotheses(self) -> Sequence[Any]:
        """Tell what the p-values are of."""
        return list(self.classes_)


class TypicalnessClassifier(AssessingClassifier):
    """Such an estimator has a p-value for every class."""

    def predict_p(self, X: Any) -> Floats:
        """Tell how typical each row would be of each class, in p-values of rows × `classes_`."""
        return self._assessment(X).p_values

    def predict_set(self, X: Any, significance: float = 0.1) -> Bools:
        """Tell, as rows × `classes_`, whether the p-value is above `significance`."""
        if not 0 <= significance <= 1:
            raise InputError(f"significance is {significance!r}, but must be from 0 to 1.")
        return self.predict_p(X) > significance
