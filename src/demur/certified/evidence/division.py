"""Which rows train and which are tested: by the rows, groups or times alone, never by classes."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Ints
from demur.certified.evidence.evidence import cross_effect
from demur.certified.evidence.sampling import COPIES, NATURAL, Sampling
from demur.certified.scores import CALIBRATED
from demur.methods.catalogue import CATALOGUE
from demur.rejection.certificate import least_rows
from demur.settings.certify import CertifySettings, Promise
from demur.settings.table import TableSettings
from demur.tables.dataset import Dataset
from demur.tables.given import Given
from demur.tables.parsing.answers import numbers_in
from demur.tables.parsing.labels import MOST_CODES
from demur.tables.parsing.schema import Schema
from demur.tables.records import Records

USUAL_HOLDOUT = 0.3
MOST_CROSS_VALIDATED = 100_000
_FEW_ERRORS = 100
_ROWS_TO_LEARN, _ROWS_PER_CLASS = 1_000, 30


class Source(StrEnum):
    HOLDOUT = "holdout"
    CROSS = "cross"
    """Every row trains the model, and is tested by one that was trained on the other folds."""
    FROZEN = "frozen"
    """The model learns nothing from the rows, so all of them are its hold-out."""


@dataclass(frozen=True)
class Division:
    source: Source
    rest: Ints
    """The rows that choose and fit the model."""
    tested: Ints
    share: float
    """Of the rows, about how many are tested."""
    sampling: Sampling
    """Of all rows."""
    is_by_time: bool
    is_frozen: bool
    """The source is taken as it is, even where times or the settings ask for a hold-out."""
    is_of_service: bool = False
    is_cross_unsafe: bool = False
    """Where a group's rows are near copies, a typicalness method's p-values change their scale
    from fit to fit, so a threshold from the folds does not suit the saved model."""

    @classmethod
    def of(
        cls,
        cases: Dataset,
        schema: Schema,
        table: TableSettings,
        promise: CertifySettings,
        seed: int,
        estimator: Any = None,
    ) -> "Division":
        """Without times, each row or group is placed by its own hash, and so keeps its side as
        the table grows.
        """
        labels, share = cases.labels, promise.holdout or USUAL_HOLDOUT
        given = Given.of(cases.cells, schema, list(map(str, cases.classes)), table)
        is_frozen = _is_frozen(cases, given, promise.method, estimator)
        records = _records(cases, schema, table, given, promise.repeats)
        sampling = Sampling.of(records, cases.traits, promise.repeats, seed)
        is_by_time, every = labels.times is not None, np.arange(len(cases))
        if "is_fresh" in cases.traits:
            return replace(cls._of_service(cases, sampling, is_frozen), is_of_service=True)
        is_unsafe = sampling.has_groups and _gives_p_values(promise.method, estimator)
        source = _source(sampling, promise, is_by_time or is_unsafe, is_frozen)
        if source != Source.HOLDOUT:
            sampling = sampling.judged_by(labels.y)
            rest = sampling.may_train(every, every[:0])
            return cls(source, rest, every[sampling.is_fair], 1.0, sampling, is_by_time, is_frozen)
        if labels.times is not None:
            held = _latest(labels.times, share)
        else:
            held = sampling.draws("holdout") < share
            held &= sampling.in_units_of(sampling.is_fair)
        if len(pd.unique(sampling.units[~held & sampling.is_original])) < 2:
            held[:] = False  # a model is still due, uncertified
        sampling = sampling.judged_by(np.where(held, -1, labels.y))
        is_new = ~sampling.in_units_of(~held)
        tested = every[held & is_new & sampling.is_fair]
        rest = sampling.may_train(every[~held], tested)
        division = cls(source, rest, tested, share, sampling, is_by_time, is_frozen)
        return replace(division, is_cross_unsafe=is_unsafe)

    @classmethod
    def _of_service(cls, cases: Dataset, sampling: Sampling, is_frozen: bool) -> "Division":
        """The fair sample of the fresh rows is tested: with times, that of their later half."""
        y, times, every = cases.labels.y, cases.labels.times, np.arange(len(cases))
        fresh = cases.traits["is_fresh"].to_numpy()
        later = np.zeros(len(cases), bool)
        if times is not None:
            later[fresh] = _latest(times[fresh], 0.5)
        tested = every[(later if later.any() else fresh) & sampling.is_fair]
        held = later | sampling.in_units_of(tested)
        is_clustered = "id" not in cases.traits and not sampling.is_original[tested].all()
        sampling = replace(sampling.judged_by(np.where(held, -1, y)), is_clustered=is_clustered)
        rest = sampling.may_train(every[~held & (y >= 0)], tested)
        share = max(len(tested), 1) / len(cases)
        return cls(Source.HOLDOUT, rest, tested, share, sampling, bool(later.any()), is_frozen)

    @cached_property
    def independent_rows(self) -> int:
        return int(self.sampling.take(self.tested).readings()[-1].rows.sum())

    @property
    def unit(self) -> str:
        return "groups" if self.sampling.has_groups else "rows"

    def serves(self, promise: Promise) -> bool:
        """Whether that promise would be tested on the same kind of evidence."""
        needs_holdout = self.is_by_time or self.is_cross_unsafe
        source = _source(self.sampling, promise, needs_holdout, self.is_frozen)
        return self.is_of_service or source == self.source

    def assumptions(self) -> tuple[str, ...]:
        sampling, is_held = self.sampling, self.source == Source.HOLDOUT
        past = "Hold-out" if is_held else "Past"
        source = f"{past} and future cases are independent draws from one source."
        if sampling.has_groups:
            source = (
                "Groups are independent draws from one source. The promise holds for the cases of "
                "new groups counted one by one, and for a case of a typical new group."
            )
        time = "The hold-out is the latest period" if is_held else "Tests ran forward in time"
        learning = {
            Source.CROSS: "The model trained on all rows is as good as those trained on most.",
            Source.FROZEN: "Whoever gave the answers never saw the outcomes of these rows.",
        }
        repeats = {
            NATURAL: "Identical rows will recur in service as they do in the table.",
            COPIES: "Identical rows are copies, and count once.",
        }
        lines = {
            source: True,
            f"{time}, and nothing drifts later.": self.is_by_time,
            learning.get(self.source, ""): True,
            repeats.get(sampling.repeats, ""): not sampling.is_original.all(),
        }
        return tuple(line for line, applies in lines.items() if line and applies)

    def shortfall(self, promise: Promise) -> str | None:
        """Why even a flawless model could not be certified on these rows, if so."""
        accuracy, unit = promise.accuracies[0], self.unit
        effect = cross_effect(accuracy) if self.source == Source.CROSS else 1
        needed = least_rows(accuracy, promise.budget, effect)
        if (tested := self.independent_rows) >= needed:
            return None
        counts = f"{unit} without an error, and there are {tested:,} to test"
        if self.source == Source.HOLDOUT:
            which = " that are new in the latest period" * (unit == "groups" and self.is_by_time)
            counts = (
                f"hold-out {unit}{which} without an error (a table of about "
                f"{ceil(needed / self.share):,} {unit}), and the hold-out has {tested:,}"
            )
        unfair = (
            " Of rows that Demur decided, only the spot checks (predict --spot-check) and the same "
            "share of the deferred rows are a fair sample."
        )
        return (
            f"Too few {unit} to certify: {accuracy:.4g} accuracy at confidence level "
            f"{promise.confidence_level:.4g} takes at least {needed:,} {counts}."
        ) + unfair * (not self.sampling.is_fair.all())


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


def _source(sampling: Sampling, promise: Promise, needs_holdout: bool, is_frozen: bool) -> Source:
    if promise.holdout is not None or (needs_holdout and promise.evidence != "cross"):
        return Source.HOLDOUT
    if is_frozen:
        return Source.FROZEN
    if promise.evidence != "auto":
        return Source(promise.evidence)
    counted = sampling.is_fair & (sampling.is_original | (promise.repeats != COPIES))
    errors = len(pd.unique(sampling.units[counted])) * USUAL_HOLDOUT * (1 - promise.accuracies[-1])
    is_small = round(errors) <= _FEW_ERRORS and len(sampling) <= MOST_CROSS_VALIDATED
    return Source.CROSS if is_small else Source.HOLDOUT


def _latest(times: Ints, share: float) -> Bools:
    """Those after the cut that holds out nearest to `share`, and leaves two times before it."""
    values, counts = np.unique(times, return_counts=True)
    after = (len(times) - counts.cumsum())[1:]
    if not len(after):
        return np.zeros(len(times), bool)
    return times > values[1 + np.abs(after - share * len(times)).argmin()]
