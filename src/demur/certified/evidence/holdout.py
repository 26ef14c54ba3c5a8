"""Setting the hold-out aside, by the rows, groups or times alone: never by their classes."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from demur._core.arrays import Bools, Ints
from demur.certified.evidence.sampling import COPIES, NATURAL, Sampling
from demur.rejection.certificate import least_rows
from demur.settings.certify import Promise
from demur.tables.dataset import Dataset
from demur.tables.records import Records


@dataclass(frozen=True)
class Division:
    rest: Ints
    """The rows that choose and fit the model."""
    tested: Ints
    sampling: Sampling
    """Of all rows."""
    is_by_time: bool

    @classmethod
    def of(cls, cases: Dataset, records: Records, promise: Promise, seed: int) -> "Division":
        """Without times, each row or group is placed by its own hash, and so keeps its side as
        the table grows.
        """
        labels, share = cases.labels, promise.holdout
        sampling = Sampling.of(records, cases.traits, promise.repeats, seed)
        if labels.times is not None:
            held = _latest(labels.times, share)
        else:
            held = sampling.draws("holdout") < share
            held &= np.isin(sampling.units, sampling.units[sampling.is_fair])
        if len(np.unique(sampling.units[~held & sampling.is_original])) < 2:
            held[:] = False  # a model is still due, uncertified
        sampling = sampling.judged_by(np.where(held, -1, labels.y))
        is_new = ~np.isin(sampling.units, sampling.units[~held])
        tested = np.flatnonzero(held & is_new & sampling.is_fair)
        rest = sampling.may_train(np.flatnonzero(~held), tested)
        return cls(rest, tested, sampling, labels.times is not None)

    @property
    def independent_rows(self) -> int:
        return int(self.sampling.take(self.tested).readings()[-1].rows.sum())

    @property
    def unit(self) -> str:
        return "groups" if self.sampling.has_groups else "rows"

    def assumptions(self) -> tuple[str, ...]:
        sampling = self.sampling
        source = "Hold-out and future cases are independent draws from one source."
        if sampling.has_groups:
            source = (
                "Groups are independent draws from one source. The promise holds for the cases of "
                "new groups counted one by one, and for a case of a typical new group."
            )
        repeats = {
            NATURAL: "Identical rows will recur in service as they do in the table.",
            COPIES: "Identical rows are copies, and count once.",
        }
        lines = {
            source: True,
            "The hold-out is the latest period, and nothing drifts after it.": self.is_by_time,
            repeats.get(sampling.repeats, ""): not sampling.is_original.all(),
        }
        return tuple(line for line, applies in lines.items() if line and applies)

    def shortfall(self, promise: Promise) -> str | None:
        """Why even a flawless model could not be certified on this hold-out, if so."""
        needed, unit = least_rows(promise.accuracy, promise.budget), self.unit
        if (tested := self.independent_rows) >= needed:
            return None
        which = " that are new in the latest period" * (unit == "groups" and self.is_by_time)
        unfair = (
            " Of rows that Demur decided, only the spot checks (predict --spot-check) and the same "
            "share of the deferred rows are a fair sample."
        )
        return (
            f"Too few {unit} to certify: {promise.accuracy:.4g} accuracy at confidence level "
            f"{promise.confidence_level:.4g} takes at least {needed:,} hold-out {unit}{which} "
            f"without an error (a table of about {ceil(needed / promise.holdout):,} {unit}), and "
            f"the hold-out has {tested:,}." + unfair * (not self.sampling.is_fair.all())
        )


def _latest(times: Ints, share: float) -> Bools:
    """Those after the cut that holds out nearest to `share`, and leaves two times before it."""
    values, counts = np.unique(times, return_counts=True)
    after = (len(times) - counts.cumsum())[1:]
    if not len(after):
        return np.zeros(len(times), bool)
    return times > values[1 + np.abs(after - share * len(times)).argmin()]
