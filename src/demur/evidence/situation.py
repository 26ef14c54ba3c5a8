"""What a table and a method allow, and so which scheme a promise is tested by."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from demur.catalogue import CALIBRATED, CATALOGUE
from demur.evidence.sampling import COPIES, NATURAL, Sampling
from demur.evidence.schemes import USUAL_HOLDOUT, CrossFitted, Frozen, HoldOut, Scheme
from demur.settings.certify import CertifySettings, Promise
from demur.settings.table import TableSettings
from demur.tables.dataset import Dataset
from demur.tables.given import Given
from demur.tables.parsing.answers import numbers_in
from demur.tables.parsing.labels import MOST_CODES
from demur.tables.parsing.schema import Schema
from demur.tables.records import Records

MOST_CROSS_VALIDATED = 100_000
_FEW_ERRORS = 100
_ROWS_TO_LEARN, _ROWS_PER_CLASS = 1_000, 30


@dataclass(frozen=True)
class Situation:
    records: Records
    sampling: Sampling
    has_times: bool
    is_frozen: bool
    """The source is taken as it is, even where times or the settings ask for a hold-out."""
    gives_p_values: bool
    imposed: Scheme | None = None
    """The caller's, whatever the promise."""

    @classmethod
    def of(
        cls,
        cases: Dataset,
        schema: Schema,
        table: TableSettings,
        settings: CertifySettings,
        seed: int,
        estimator: Any = None,
    ) -> "Situation":
        given = Given.of(cases.cells, schema, list(map(str, cases.classes)), table)
        records = _records(cases, schema, table, given, settings.repeats)
        return cls(
            records,
            Sampling.of(records, cases.traits, settings.repeats, seed),
            cases.labels.times is not None,
            _is_frozen(cases, given, settings.method, estimator),
            _gives_p_values(settings.method, estimator),
        )

    @property
    def can_cross_fit_p_values(self) -> bool:
        """Where a group's rows are near copies, a typicalness method's p-values change their scale
        from fit to fit, so a threshold from the folds does not suit the saved model.
        """
        return not self.sampling.has_groups

    def scheme_for(self, promise: Promise) -> Scheme:
        if self.imposed:
            return self.imposed
        holdout = HoldOut(promise.holdout or USUAL_HOLDOUT)
        needs_holdout = self.has_times or (self.gives_p_values and not self.can_cross_fit_p_values)
        if promise.holdout is not None or (needs_holdout and promise.evidence != "cross"):
            return holdout
        if self.is_frozen:
            return Frozen()
        if promise.evidence == "cross" or (promise.evidence == "auto" and self._is_small(promise)):
            return CrossFitted()
        return holdout

    def _is_small(self, promise: Promise) -> bool:
        """Whether a hold-out could carry too few errors to show a narrow margin."""
        sampling = self.sampling
        counted = sampling.is_fair & (sampling.is_original | (promise.repeats != COPIES))
        held = len(pd.unique(sampling.units[counted])) * USUAL_HOLDOUT
        errors = held * (1 - promise.accuracies[-1])
        return round(errors) <= _FEW_ERRORS and len(sampling) <= MOST_CROSS_VALIDATED


def _is_frozen(cases: Dataset, given: Given | None, method: str, estimator: Any) -> bool:
    """`auto` keeps a source's own score where the rows are too few to learn a better one."""
    if estimator is not None:
        from sklearn.frozen import FrozenEstimator

        return isinstance(estimator, FrozenEstimator)
    if method != "auto" or given is None or not given.has_score:
        return method == "given"
    groups = cases.labels.groups
    units = len(cases) if groups is None else len(np.unique(groups))
    return units < max(_ROWS_TO_LEARN, _ROWS_PER_CLASS * len(cases.classes))


def _gives_p_values(method: str, estimator: Any) -> bool:
    if estimator is not None:
        return hasattr(estimator, "assess")
    return method != "auto" and CATALOGUE[method].output not in CALIBRATED


def _records(
    cases: Dataset, schema: Schema, table: TableSettings, given: Given | None, repeats: str
) -> Records:
    """A source's columns of few values agree by design, so they are no sign of copied rows."""
    records = cases.records(table, schema, near_copies=repeats != NATURAL)
    if given is None or records.twins_by_chance or records.codes.max() == len(cases) - 1:
        return records
    values = {name: np.unique(numbers_in(cases.cells[name])[0]) for name in given.schema.features}
    coarse = [name for name in given.schema.features[1:] if len(values[name]) <= MOST_CODES]
    others = Schema(tuple(column for column in schema.columns if column.name not in coarse))
    return replace(records, twins_by_chance=cases.records(table, others).twins_by_chance)
