"""Setting the hold-out aside, by the rows, groups or times alone: never by their classes."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from demur._core.arrays import Bools, Ints
from demur._core.seeds import stream
from demur.rejection.certificate import least_rows
from demur.settings.certify import Promise
from demur.tables.folds import Labels


@dataclass(frozen=True)
class Division:
    rest: Ints
    """The rows that choose and fit the model."""
    tested: Ints
    """The hold-out rows that the certificate counts: with groups, one row of each."""


def set_aside(labels: Labels, repeats: Bools, share: float, seed: int) -> Division:
    """Hold out about `share` of the rows. `repeats` marks copies of a record, which are dropped."""
    random = stream(seed, "holdout")
    rows = np.flatnonzero(~repeats)
    labels = labels.take(rows)
    if labels.times is not None:
        held = _last(labels.times, share)
    else:
        units = np.arange(len(rows)) if labels.groups is None else labels.groups
        distinct, unit = np.unique(units, return_inverse=True)
        held = _last(random.permutation(len(distinct)), share)[unit]
    tested = np.flatnonzero(held)
    if labels.groups is not None:
        tested = tested[~np.isin(labels.groups[held], labels.groups[~held])]
        tested = tested[one_of_each(labels.groups[tested], random)]
    return Division(rows[~held], rows[tested])


def one_of_each(groups: Ints, random: np.random.Generator) -> Ints:
    """The position of one random row of each group, in order."""
    shuffled = random.permutation(len(groups))
    return np.sort(shuffled[np.unique(groups[shuffled], return_index=True)[1]])


def _last(order: Ints, share: float) -> Bools:
    """Those after the cut that holds out nearest to `share`, and leaves two values before it."""
    values, counts = np.unique(order, return_counts=True)
    after = (len(order) - counts.cumsum())[1:]
    if not len(after):
        return np.zeros(len(order), bool)
    return order > values[1 + np.abs(after - share * len(order)).argmin()]


def shortfall(labels: Labels, tested: int, promise: Promise) -> str | None:
    """Why even a flawless model could not be certified on this hold-out, if so."""
    needed = least_rows(promise.accuracy, promise.budget)
    if tested >= needed:
        return None
    unit = "rows" if labels.groups is None else "groups"
    which = (
        " that are new in the latest period"
        if unit == "groups" and labels.times is not None
        else ""
    )
    return (
        f"Too few {unit} to certify: {promise.accuracy:.4g} accuracy at confidence level "
        f"{promise.confidence_level:.4g} takes at least {needed:,} hold-out {unit}{which} "
        f"without an error (a table of {ceil(needed / promise.holdout):,} {unit}), and "
        f"the hold-out has {tested:,}."
    )
