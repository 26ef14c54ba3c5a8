"""Rows unlike anything in training go to a person, however sure the model is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from demur._core.arrays import Bools, Floats
from demur._core.serialization import stored
from demur.model.reasons import Reasons
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Split
from demur.tables.given import is_off_scale

_OFTEN = 0.003  # of rows
_WORDING_MARGIN = 0.85
_ENOUGH_KNOWN = 0.7  # so that one new word defers no text where all were from a template
_YEARS = (1900, 2100)


@stored("familiarity", lowest="c", highest="c", may_be_empty="c", often_new="c")
@dataclass(frozen=True)
class Familiarity:
    """This holds what the training rows lead one to expect of each encoded column."""

    lowest: Floats
    highest: Floats
    may_be_empty: Bools
    often_new: Bools
    most_new: int
    """This tells how many of the `often_new` columns one row may have a new level in."""

    @classmethod
    def fit(cls, data: Encoded, splits: Sequence[Split]) -> "Familiarity":
        """`splits` show how often a level is new: to other groups or later rows, where set."""
        new = np.vstack([_new_levels(data, split) for split in splits])
        often_new = new.sum(axis=0) >= max(2, _OFTEN * len(new))
        usual, rare = (_usual_count(flags[:, often_new]) for flags in (new, data.unseen))
        most_new = max(1, rare, min(usual, int(data.categorical.sum()) - 1))
        empty = np.isnan(data.values).any(axis=0) | (data.prescaled & ~data.is_wording)
        lowest, highest = _plausible_ranges(data)
        for column in np.flatnonzero(data.is_wording):
            lowest[column] = _least_known(data.values[:, column])
        return cls(lowest, highest, empty, often_new, most_new)

    def reasons(self, data: Encoded, features: Sequence[str]) -> Reasons:
        """Tell why rows are unfamiliar."""
        new = data.unseen
        too_many = new[:, self.often_new].sum(axis=1) > self.most_new
        outside = (data.values < self.lowest) | (data.values > self.highest)
        findings = {
            "missing_value": np.isnan(data.values) & ~self.may_be_empty,
            "out_of_range": outside & ~data.is_wording,
            "new_wording": outside & data.is_wording,
            "new_category": new & (~self.often_new | too_many[:, None]),
        }
        reasons = Reasons.none(len(data))
        if data.given is not None:
            reasons = reasons.add("no_given_answer", np.isnan(data.given[:, 0]))
            reasons = reasons.add("off_scale", is_off_scale(data.given))
        for code, found in findings.items():
            if not np.count_nonzero(found):
                continue
            rows = found.any(axis=1)
            names = (", ".join(repr(features[n]) for n in data.source[f][:3]) for f in found[rows])
            reasons = reasons.add(code, rows, names)
        return reasons


def _usual_count(flags: Bools) -> int:
    return int(np.quantile(flags.sum(axis=1), 1 - _OFTEN, method="higher"))


def _least_known(shares: Floats) -> float:
    """Well below the share of known wording that all but the oddest training texts have."""
    shares = shares[~np.isnan(shares)]
    oddest = np.quantile(shares, _OFTEN, method="lower") if len(shares) else 0.0
    return min(_WORDING_MARGIN * oddest, _ENOUGH_KNOWN)


def _new_levels(data: Encoded, split: Split) -> Bools:
    train, test = split
    new = np.zeros((len(test), len(data.levels)), bool)
    for column in np.flatnonzero(data.categorical):
        slots = data.slots(column)
        seen = np.bincount(slots[train], minlength=data.levels[column] + 2) > 0
        seen[0] = False  # a level too rare to be stored will be new in service
        seen[-1] = True  # a gap is not a new level
        new[:, column] = ~seen[slots[test]]
    return new


def _plausible_ranges(data: Encoded) -> tuple[Floats, Floats]:
    """The training range, and as much again on either side. Years may be any later year."""
    low = np.fmin.reduce(data.values)
    high = np.fmax.reduce(data.values)
    span = np.where(high > low, high - low, np.maximum(np.abs(high), 1))
    lowest = low - span
    highest = np.where(are_years(data), np.maximum(high + span, _YEARS[1]), high + span)
    unbounded = data.categorical | data.prescaled | np.isnan(low)
    return np.where(unbounded, -np.inf, lowest), np.where(unbounded, np.inf, highest)


def are_years(data: Encoded) -> Bools:
    """For each column, tell whether it holds nothing but years."""
    years = (np.fmin.reduce(data.values) >= _YEARS[0]) & (np.fmax.reduce(data.values) <= _YEARS[1])
    years[years] = np.nansum(data.values[:, years] % 1, axis=0) == 0
    return years & ~data.categorical
