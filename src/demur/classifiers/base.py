"""Demur's estimators share scikit-learn's interface around a pure `learn`."""

from collections.abc import Iterator
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.frozen import FrozenEstimator
from sklearn.utils import Tags, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from demur._core.arrays import Floats, Ints
from demur.errors import InputError, counted, listed
from demur.settings.table import TableSettings
from demur.tables.dataset import group_codes, times_of
from demur.tables.encoding.encoded import Encoded
from demur.tables.encoding.encoder import Encoder
from demur.tables.folds import Labels
from demur.tables.frames import Layout, Table, as_series, as_table, is_series
from demur.tables.preprocessor import Features, Preprocessor


class TableEstimator(ClassifierMixin, BaseEstimator):
    """An estimator for arrays and data frames with text and missing values."""

    preprocessor_: Preprocessor
    # Under scikit-learn's metadata routing, groups meant for a splitter would else be an error.
    __metadata_request__fit: ClassVar = {"groups": True, "time": True}

    def learn(self, data: Encoded, labels: Labels) -> Any:
        """Give the model of these rows. The estimator is left as it is, so threads can share it.

        This is the step that `fit`, the ensembles and the workflow's rules all run.
        """
        raise NotImplementedError

    def fit(self, X: Any, y: Any, groups: Any = None, time: Any = None) -> Self:
        """Learn from the rows of `X`, an array or a data frame, and their classes `y`.

        In tuning and stacking, none of the `groups` straddles a split, and `time` runs forward.
        """
        self.model_ = self.learn(*self._learning(X, y, groups, time))
        return self

    @property
    def encoder_(self) -> Encoder:
        return self.preprocessor_.encoder

    def _learning(self, X: Any, y: Any, groups: Any, time: Any) -> tuple[Encoded, Labels]:
        """Fit `preprocessor_`, and give what `learn` takes."""
        table, layout, labels = self._training_rows(X, y, groups, time)
        features = Features.as_typed(_array_or_cells(table, layout), layout)
        self.preprocessor_, data = features.fit(labels)
        return data, labels

    def _training_rows(
        self, X: Any, y: Any, groups: Any, time: Any, allow_unlabelled: bool = False
    ) -> tuple[Any, Layout, Labels]:
        """Give the table, its layout and its classes, and set `classes_` and the features'
        names."""
        outside = list(outside_estimators(self))
        table = as_table(X, accept_sparse=bool(outside))
        if 0 in table.shape:
            check_array(np.empty(table.shape), input_name="X")
        layout = Layout.of(X, table)
        validate_data(self, np.empty((0, layout.width)), y, skip_check_array=True)
        self._name_features(layout)
        codes, distinct = _distinct_classes(y, allow_unlabelled)
        check_consistent_length(table, codes, groups, time)
        frozen = [_frozen_classes(e, distinct) for e in outside if isinstance(e, FrozenEstimator)]
        self.classes_, order = np.unique(np.concatenate([distinct, *frozen]), return_inverse=True)
        codes = np.where(codes < 0, -1, order[codes])
        ties = None if groups is None else group_codes(as_series(groups)), read_times(time)[0]
        labels = Labels(codes, len(self.classes_), *ties, self.classes_, bool(frozen))
        return table, layout, labels

    def _name_features(self, layout: Layout) -> None:
        self.n_features_in_ = layout.width
        if not layout.flat and all(isinstance(label, str) for label in layout.labels):
            self.feature_names_in_ = np.array(layout.labels, object)

    def _checked(self, X: Any, layout: Layout) -> Any:
        """Give `X` as a table, with as many columns as in training unless they go by name."""
        table = as_table(X, accept_sparse=layout.library == "scipy")
        if not (layout.goes_by_name(table) or (layout.flat and table.shape[1] == 1)):
            validate_data(self, table, reset=False, skip_check_array=True)
        return table

    def _encode(self, X: Any) -> Encoded:
        check_is_fitted(self)
        layout = self.preprocessor_.layout
        table = self._checked(X, layout)
        if not table.shape[0]:
            check_array(np.empty(table.shape), input_name="X")
        cells = _array_or_cells(table, layout)
        return self.preprocessor_.encode(layout.arranged(cells), cells)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        tags.input_tags.sparse = any(True for _ in outside_estimators(self))
        return tags


class ProbabilityClassifier(TableEstimator):
    """An estimator whose `learn` gives a `ProbabilityModel`."""

    def predict_proba(self, X: Any) -> Floats:
        """Give the class probabilities, rows × `classes_`."""
        data = self._encode(X)
        return self.model_.probabilities(data)

    def predict(self, X: Any) -> np.ndarray:
        """Give the most probable class of each row, or the first of several."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]


def outside_estimators(setting: Any) -> Iterator[Any]:
    """Give the estimators of other libraries that one of Demur's wraps."""
    if isinstance(setting, TableEstimator):
        setting = [value for name, value in vars(setting).items() if not name.endswith("_")]
    if isinstance(setting, list | tuple):
        for part in setting:
            yield from outside_estimators(part)
    elif hasattr(setting, "fit"):
        yield setting


def _array_or_cells(table: Any, layout: Layout) -> Table:
    is_array = isinstance(table, np.ndarray) and layout.library != "scipy"
    return table if is_array else layout.cells(table)


def _distinct_classes(y: Any, allow_unlabelled: bool) -> tuple[np.ndarray, np.ndarray]:
    """Give each row's position among the classes, and those in the plain type that they have."""
    codes, distinct = pd.factorize(as_series(y) if is_series(y) else column_or_1d(y, warn=True))
    if (missing := (codes < 0).sum()) and not (allow_unlabelled and len(distinct)):
        raise ValueError(
            f"Input y contains NaN. Drop the {counted(missing, 'row')} without a class."
        )
    distinct = np.asarray(distinct)
    if distinct.dtype == object:
        distinct = pd.Series(distinct).infer_objects().to_numpy()
    # Each label twice, or scikit-learn takes so many distinct ones for a regression target.
    check_classification_targets(distinct.repeat(2))
    return codes, distinct


def read_times(time: Any) -> tuple[Ints | None, Floats | None]:
    """Give the rows' ranks in time, and their dates if they have any."""
    if time is None:
        return None, None
    column = as_series(time).rename("time").reset_index(drop=True)
    ranks, dates = times_of(column, np.ones(len(column), bool), TableSettings(target="class"))
    if missing := (ranks < 0).sum():
        raise InputError(f"There is no time in {counted(missing, 'row')}. Drop those, or give one.")
    return ranks, dates


def _frozen_classes(frozen: FrozenEstimator, classes: np.ndarray) -> np.ndarray:
    """Give the classes that it knows beside `classes`."""
    known = np.asarray(getattr(frozen, "classes_", classes)).tolist()
    here = set(classes.tolist())
    others = [label for label in known if label not in here]
    if len(others) == len(known):
        raise InputError(
            f"The frozen estimator answers {listed(known)}, but y holds {listed(classes.tolist())}."
        )
    return np.array(others, classes.dtype if not others or classes.dtype == object else None)
