"""A scheme gets evidence. It says which rows train, which test, and what is assumed.

A scheme goes by the rows, groups and times alone, and never by a tested row's class.
"""

from dataclasses import dataclass, field, replace
from math import ceil
from typing import ClassVar

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Ints
from demur.evidence.sampling import COPIES, NATURAL, Sampling
from demur.rejection.certificate import least_rows
from demur.settings.certify import Promise
from demur.tables.folds import Labels

USUAL_HOLDOUT = 0.3
_REPEATS = {
    NATURAL: "Identical rows will recur in service as they do in the table.",
    COPIES: "Identical rows are copies, and count once.",
}
_GROUPS = (
    "Groups are independent draws from one source. The promise holds for the cases of new groups "
    "counted one by one, and for a case of a typical new group."
)
_UNFAIR = (
    "Of rows that Demur decided, only the spot checks (predict --spot-check) and the same share of "
    "the deferred rows are a fair sample. Of a table that it labelled, only demur_fair_sample is."
)


@dataclass(frozen=True)
class Division:
    """A division holds the rows of one table as a scheme divides them."""

    rest: Ints
    """The rows that choose and fit the model."""
    tested: Ints
    sampling: Sampling
    """This covers all rows."""
    share: float
    """The saved model does not learn from about this share of the rows."""
    is_by_time: bool

    @property
    def independent_rows(self) -> int:
        """Tell how many of the tested rows count under the strictest reading."""
        return int(self.sampling.take(self.tested).readings()[-1].rows.sum())

    @property
    def unit(self) -> str:
        return "groups" if self.sampling.has_groups else "rows"


@dataclass(frozen=True)
class Scheme:
    name: ClassVar[str]
    evidence: ClassVar[str] = "holdout"
    """The setting `evidence` and the certificate call its kind so."""
    has_holdout: ClassVar[bool] = True
    """This tells whether the tested rows are apart from those that choose the method and plan
    the test."""
    is_exact: ClassVar[bool] = True
    """This tells whether the saved model itself judges the tested rows."""
    learns: ClassVar[bool] = True
    """This tells whether any row is left to learn from, or to forecast by, without opening the
    test."""

    def divide(self, sampling: Sampling, labels: Labels) -> Division:
        raise NotImplementedError

    def effect(self, accuracy: float) -> float:
        """Tell how many of its rows tell as much as one independent row."""
        return 1.0

    def assumptions(self, division: Division) -> tuple[str, ...]:
        sampling = division.sampling
        past = "Hold-out" if self.has_holdout else "Past"
        draws = f"{past} and future cases are independent draws from one source."
        lines = [_GROUPS if sampling.has_groups else draws, *self._own_assumptions(division)]
        if sampling.repeats in _REPEATS and not sampling.is_original.all():
            lines.append(_REPEATS[sampling.repeats])
        return tuple(lines)

    def shortfall(self, division: Division, promise: Promise) -> str | None:
        """Tell why even a flawless model could not be certified on these rows, if so."""
        accuracy = promise.accuracies[0]
        needed = least_rows(accuracy, promise.budget, self.effect(accuracy))
        if division.independent_rows >= needed:
            return None
        words = (
            f"Too few {division.unit} to certify: {accuracy:.4g} accuracy at confidence level "
            f"{promise.confidence_level:.4g} takes at least {self._need(division, needed)}."
        )
        return words if division.sampling.is_fair.all() else f"{words} {_UNFAIR}"

    def _own_assumptions(self, division: Division) -> list[str]:
        latest = "The hold-out is the latest period, and nothing drifts later."
        return [latest] if division.is_by_time else []

    def _need(self, division: Division, needed: int) -> str:
        tested = division.independent_rows
        return f"{needed:,} {division.unit} without an error, and there are {tested:,} to test"


@dataclass(frozen=True)
class HoldOut(Scheme):
    """The latest rows are tested, or else a random share.

    Each row or group is placed by its own hash, and so keeps its side as the table grows.
    """

    name = "holdout"
    share: float = USUAL_HOLDOUT

    def divide(self, sampling: Sampling, labels: Labels) -> Division:
        if labels.times is not None:
            held = _latest(labels.times, self.share)
        else:
            held = sampling.draws("holdout") < self.share
            held &= sampling.in_units_of(sampling.is_fair)
        if len(pd.unique(sampling.units[~held & sampling.is_original])) < 2:
            held[:] = False  # a model is still due, uncertified
        sampling = sampling.judged_by(np.where(held, -1, labels.y))
        is_new = ~sampling.in_units_of(~held)
        tested = np.flatnonzero(held & is_new & sampling.is_fair)
        rest = sampling.may_train(np.flatnonzero(~held), tested)
        return Division(rest, tested, sampling, self.share, labels.times is not None)

    def _need(self, division: Division, needed: int) -> str:
        unit = which = division.unit
        if division.sampling.has_groups and division.is_by_time:
            which = "groups that are new in the latest period"
        return (
            f"{needed:,} hold-out {which} without an error (a table of about "
            f"{ceil(needed / self.share):,} {unit}), and the hold-out has "
            f"{division.independent_rows:,}"
        )


@dataclass(frozen=True)
class CrossFitted(Scheme):
    """Every row trains the model, and is tested by one that was trained on the other folds."""

    name = "cross"
    evidence = "cross"
    has_holdout = False
    is_exact = False

    def divide(self, sampling: Sampling, labels: Labels) -> Division:
        return _all_rows(sampling, labels, share=0.0)

    def effect(self, accuracy: float) -> float:
        """Each row's class helps to predict the others, so their errors are correlated.

        That is worst where the answers are nearly noise, which a high accuracy rules out.
        """
        return 1.1 + 4 * min(1 - accuracy, 0.5) ** 2

    def _own_assumptions(self, division: Division) -> list[str]:
        alike = "The model trained on all rows is as good as those trained on most."
        forward = "Tests ran forward in time, and nothing drifts later."
        return [forward, alike] if division.is_by_time else [alike]


@dataclass(frozen=True)
class Frozen(Scheme):
    """The model learns nothing from the rows, so all of them test it."""

    name = "frozen"
    has_holdout = False
    learns = False

    def divide(self, sampling: Sampling, labels: Labels) -> Division:
        return _all_rows(sampling, labels, share=1.0)

    def _own_assumptions(self, division: Division) -> list[str]:
        unseen = "Whoever gave the answers never saw the outcomes of these rows."
        return ["Nothing drifts after these rows.", unseen] if division.is_by_time else [unseen]


@dataclass(frozen=True)
class Service(Scheme):
    """The fair sample of the fresh rows from service is tested: with times, of their later half."""

    name = "service"
    is_fresh: Bools = field(compare=False)
    """For each row, this tells whether it came from service after any alarm, and no renewal has
    used it."""

    def divide(self, sampling: Sampling, labels: Labels) -> Division:
        later = np.zeros(len(labels), bool)
        if labels.times is not None:
            later[self.is_fresh] = _latest(labels.times[self.is_fresh], 0.5)
        tested = np.flatnonzero((later if later.any() else self.is_fresh) & sampling.is_fair)
        held = later | sampling.in_units_of(tested)
        is_clustered = not sampling.has_ids and not sampling.is_original[tested].all()
        sampling = sampling.judged_by(np.where(held, -1, labels.y))
        sampling = replace(sampling, is_clustered=is_clustered)
        rest = sampling.may_train(np.flatnonzero(~held & (labels.y >= 0)), tested)
        share = max(len(tested), 1) / len(labels)
        return Division(rest, tested, sampling, share, bool(later.any()))


@dataclass(frozen=True)
class Untested(Scheme):
    """The model was chosen on every row, so none can test it, and nothing is certified."""

    name = "untested"
    why: str

    def divide(self, sampling: Sampling, labels: Labels) -> Division:
        division = _all_rows(sampling, labels, share=0.0)
        return replace(division, tested=division.tested[:0])

    def assumptions(self, division: Division) -> tuple[str, ...]:
        return ()

    def shortfall(self, division: Division, promise: Promise) -> str:
        return self.why


def _all_rows(sampling: Sampling, labels: Labels, share: float) -> Division:
    sampling = sampling.judged_by(labels.y)
    every = np.arange(len(labels))
    rest = sampling.may_train(every, every[:0])
    return Division(rest, every[sampling.is_fair], sampling, share, labels.times is not None)


def _latest(times: Ints, share: float) -> Bools:
    """Give those after the cut that holds out nearest to `share`, and leaves two
    times before it.
    """
    values, counts = np.unique(times, return_counts=True)
    after = (len(times) - counts.cumsum())[1:]
    if not len(after):
        return np.zeros(len(times), bool)
    return times > values[1 + np.abs(after - share * len(times)).argmin()]
