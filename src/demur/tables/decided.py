"""What Demur wrote beside a table's rows, when the table comes back with outcomes."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Floats
from demur.settings.table import FileSettings
from demur.tables.io.writing import FAIR_SAMPLE, LABELLED_BY, decision_columns
from demur.tables.parsing.conventions import (
    Conventions,
    conventions_of,
)
from demur.tables.parsing.kinds import Inference
from demur.tables.parsing.spelling import Distinct, as_text, fold, truth_values

BY_MODEL = "(model)"
BY_SOURCE = "(given)"


@dataclass(frozen=True)
class Decided:
    """Only deferred rows and spot checks are known to have met a person. The outcome of another
    accepted row may be just the decision.
    """

    accepted: Bools
    deferred: Bools
    """A row that is neither was never decided by Demur, as in a table of past cases."""
    spot_checks: Bools
    rates: Floats
    """Per row, this holds the share of accepted rows that were marked for a spot check."""

    @classmethod
    def of(cls, cells: pd.DataFrame, conventions: Conventions | None = None) -> "Decided | None":
        """Give None for a table that Demur has neither decided nor labelled."""
        if "accepted" not in (names := decision_columns([str(name) for name in cells])):
            return cls._of_labelling({fold(str(name)): own for name, own in cells.items()})
        own = {plain: cells[name] for plain, name in names.items()}
        accepted = truth_values(own["accepted"])
        deferred = _are_filled(own["accepted"]) & ~accepted
        if "spot_check" not in own:
            return cls(accepted, deferred, accepted & False, np.zeros(len(cells)))
        marked = truth_values(own["spot_check"]) & accepted
        had_checks = _are_filled(own["spot_check"])
        rates = had_checks * marked.sum() / max((accepted & had_checks).sum(), 1)
        if "spot_check_rate" in own:
            conventions = conventions_of(cells, conventions)
            stated = Inference(own["spot_check_rate"], FileSettings(), conventions).numbers.values
            rates = np.where((stated >= 0) & (stated <= 1), stated, rates)
        return cls(accepted, deferred, marked, rates)

    @classmethod
    def _of_labelling(cls, columns: dict[str, pd.Series]) -> "Decided | None":
        """People read most rows for being hard, so those are as deferred rows that never test."""
        if LABELLED_BY not in columns and FAIR_SAMPLE not in columns:
            return None
        marks = columns.get(FAIR_SAMPLE)
        is_fair = np.False_ if marks is None else truth_values(marks)
        if (people := columns.get(LABELLED_BY)) is None:
            is_unread = _are_filled(columns[FAIR_SAMPLE]) & ~is_fair
            return replace(cls.none(len(is_unread)), accepted=is_unread)
        is_unread = as_text(people).str.strip().isin([BY_MODEL, BY_SOURCE]).to_numpy()
        is_picked = _are_filled(people) & ~is_unread & ~is_fair
        return replace(cls.none(len(people)), accepted=is_unread, deferred=is_picked)

    @classmethod
    def none(cls, rows: int) -> "Decided":
        never = np.zeros(rows, bool)
        return cls(never, never, never, np.zeros(rows))

    @property
    def unchecked(self) -> Bools:
        return self.accepted & ~self.spot_checks

    @property
    def sampled_share(self) -> Floats:
        """Give, per row, the chance that it belongs to a fair sample of all cases.

        The spot checks do, together with the same share of the deferred rows.
        """
        return np.where(self.deferred, self.rates, ~self.unchecked)


def _are_filled(column: pd.Series) -> Bools:
    distinct = Distinct.of(column)
    return ~distinct.gaps[distinct.codes]
