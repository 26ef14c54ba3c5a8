"""What Demur wrote beside a table's rows, when the table comes back with outcomes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Floats
from demur.settings.table import FileSettings
from demur.tables.io.writing import decision_columns
from demur.tables.parsing.columns import Column
from demur.tables.parsing.conventions import (
    Conventions,
    conventions_of,
)
from demur.tables.parsing.spelling import Distinct, truth_values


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
        """Give None for a table without Demur's column `accepted`."""
        if "accepted" not in (names := decision_columns([str(name) for name in cells])):
            return None
        own = {plain: cells[name] for plain, name in names.items()}
        accepted = truth_values(own["accepted"])
        deferred = _are_filled(own["accepted"]) & ~accepted
        if "spot_check" not in own:
            return cls(accepted, deferred, accepted & False, np.zeros(len(cells)))
        marked = truth_values(own["spot_check"]) & accepted
        had_checks = _are_filled(own["spot_check"])
        rates = had_checks * marked.sum() / max((accepted & had_checks).sum(), 1)
        if "spot_check_rate" in own:
            column = Column("spot_check_rate", "number", "")
            conventions = conventions_of(cells, conventions)
            stated = column.read(own["spot_check_rate"], FileSettings(), conventions).values
            rates = np.where((stated >= 0) & (stated <= 1), stated, rates)
        return cls(accepted, deferred, marked, rates)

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
