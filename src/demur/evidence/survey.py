"""The survey holds what a table shows before anything is fitted, whatever is promised of it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from demur._core.arrays import Hashes
from demur._core.serialization import stored
from demur.catalogue import CALIBRATED, CATALOGUE
from demur.evidence.sampling import COPIES, NATURAL, Sampling
from demur.evidence.situation import Situation
from demur.settings.certify import CertifySettings
from demur.settings.table import TableSettings
from demur.tables.dataset import Dataset
from demur.tables.given import Given
from demur.tables.parsing.answers import numbers_in
from demur.tables.parsing.columns import Column
from demur.tables.parsing.labels import MOST_CODES
from demur.tables.parsing.schema import Schema
from demur.tables.records import Records

_ROWS_TO_LEARN = 1_000
_ROWS_PER_CLASS = 30


@stored("survey")
@dataclass(frozen=True)
class Survey:
    situation: Situation
    sampling: Sampling
    contents: Hashes
    """Identical rows share this hash."""
    given: Given | None
    """The source's columns, as they read with the classes that have had an outcome."""
    time: Column | None = None
    """This date is taken as `time` although it was not named, since its later rows are harder."""

    @classmethod
    def of(
        cls,
        cases: Dataset,
        schema: Schema,
        given: Given | None,
        table: TableSettings,
        settings: CertifySettings,
        seed: int,
        estimator: Any = None,
    ) -> "Survey":
        """The `schema` is that of all cases, and serves only to tell rows apart."""
        records = _records(cases, schema, table, given, settings.repeats)
        sampling = Sampling.of(records, cases.traits, settings.repeats, seed)
        sampling = sampling.in_proportion(records.contents, cases.labels.y)
        counted = sampling.is_fair & (sampling.is_original | (settings.repeats != COPIES))
        situation = Situation(
            rows=len(cases),
            units=len(pd.unique(sampling.units[counted])),
            has_groups=sampling.has_groups,
            has_times=cases.labels.times is not None,
            is_frozen=_is_frozen(cases, schema, given, settings.method, estimator),
            gives_p_values=_gives_p_values(settings.method, estimator),
        )
        return cls(situation, sampling, records.contents, given)


def _is_frozen(
    cases: Dataset, schema: Schema, given: Given | None, method: str, estimator: Any
) -> bool:
    """`auto` keeps a source's own score where the rows are too few to learn a better one."""
    if estimator is not None:
        from sklearn.frozen import FrozenEstimator

        return isinstance(estimator, FrozenEstimator)
    if method == "auto" and schema.free_form and not schema.features:
        return True  # no class and no feature could improve on the source's own order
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
