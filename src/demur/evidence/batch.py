"""The scheme for a batch proves claims about the very rows in hand, and assumes nothing of them.

The answers and their order are frozen, and each row is drawn for a check with one chance. The walk
goes from the most reliable row down, and stops just before the error that is one too many. The
errors that it passed unseen are negative binomial. People label all that lies beyond it.

A record is a row with its copies. It is drawn if any of them is, so it is never harder to find than
as many single rows.
"""

from dataclasses import dataclass
from fractions import Fraction
from math import floor

import numpy as np
from scipy.special import betaincinv
from scipy.stats import nbinom

from demur._core.arrays import Bools, Ints
from demur.evidence.claims import Claim
from demur.tables.parsing.spelling import MISSING, UNKNOWN

_FOR_STOPPING_EARLY = 0.05  # of the allowed chance of error


@dataclass(frozen=True)
class Checked:
    """This is what people said of the records. An answer is UNKNOWN where they could not tell."""

    latest: Ints
    """Each record has one, or MISSING."""
    records: Ints
    answers: Ints
    """These two list every answer that was ever given, also any that was taken back."""

    @property
    def is_answered(self) -> Bools:
        return self.latest != MISSING


@dataclass(frozen=True)
class Batch:
    """These are a table's records, and what is claimed of their final labels."""

    claims: tuple[Claim, ...]
    weights: Ints
    """Each record stands for so many rows."""
    budget: float

    @property
    def level(self) -> float:
        """Give each walk's chance of passing too many errors."""
        return (1 - _FOR_STOPPING_EARLY) * self.budget / len(self.claims)

    @property
    def doubtful_class(self) -> int | None:
        """A row on which nobody can tell goes to the first class that must not be missed."""
        return next((claim.missed for claim in self.claims if claim.missed is not None), None)

    def allowance(self, claim: Claim, latest: Ints) -> int:
        """Tell how many unseen errors the claim can bear. A cap goes by the rows found so far."""
        wrong = 1 - Fraction(str(claim.accuracy))
        if claim.missed is None:
            allowed = wrong * int(self.weights.sum())
        else:
            allowed = wrong / (1 - wrong) * self._found(claim, latest)
        return floor(allowed) - self._doubtful(claim, latest)

    def least_rates(self, allowance: int, errors: Ints) -> np.ndarray:
        """Give the chance of a check at which a walk may pass so many errors that it finds."""
        return betaincinv(errors + 1, allowance + 1, 1 - self.level)

    def most_errors(self, allowance: int, rate: float) -> int:
        """Tell how many errors a walk may find and go on, or give -1 if it may not start."""
        if allowance < 0 or not rate:
            return -1
        return int(nbinom.ppf(self.level, allowance + 1, 1 - rate)) - 1

    def supported(self, claim: Claim, latest: Ints, unseen: float) -> float:
        """Give the share without an error, if at most so many errors are `unseen`."""
        errors = unseen + self._doubtful(claim, latest)
        if claim.missed is None:
            return float(1 - errors / self.weights.sum())
        found = self._found(claim, latest)
        return found / (found + errors) if errors else 1.0

    def _found(self, claim: Claim, latest: Ints) -> int:
        return int(self.weights[latest == claim.missed].sum())

    def _doubtful(self, claim: Claim, latest: Ints) -> int:
        if claim.missed is not None and claim.missed == self.doubtful_class:
            return 0
        return int(self.weights[latest == UNKNOWN].sum())


@dataclass(frozen=True)
class Proof:
    """All of this is fixed before any of the drawn records is checked."""

    batch: Batch
    prediction: Ints
    orders: Ints
    """For each claim, this lists the records that the model may keep, the most reliable first."""
    rate: float
    draws: Ints
    """So many of each record's rows were drawn."""

    @property
    def drawn(self) -> Ints:
        return self.orders[0][self.draws[self.orders[0]] > 0]

    def is_sampled(self, checked: Checked) -> bool:
        return bool(checked.is_answered[self.drawn].all())

    def kept(self, checked: Checked) -> Bools:
        """Mark the records that nobody has to read. A check that is still open stops each walk."""
        walks = np.zeros(len(self.prediction), np.int64)
        for claim, order in zip(self.batch.claims, self.orders, strict=True):
            is_drawn = self.draws[order] > 0
            found = (is_drawn & self._errors(claim, checked)[order]).cumsum()
            still_open = (is_drawn & ~checked.is_answered[order]).cumsum()
            most = self.batch.most_errors(self.batch.allowance(claim, checked.latest), self.rate)
            walks[order] += (found <= most) & (still_open == 0)
        return (walks == len(self.orders)) & ~checked.is_answered

    def most_unseen(self, claim: Claim, checked: Checked) -> int:
        """Bound the errors among the rows that nobody has read, whenever the work is stopped."""
        weights = self.batch.weights
        kept = self.kept(checked)
        is_open = ~checked.is_answered
        allowance = max(self.batch.allowance(claim, checked.latest), 0)
        by_walk = min(allowance, weights[kept].sum()) + weights[is_open & ~kept].sum()
        if not self.rate or not self.is_sampled(checked):
            return int(by_walk)
        # The sample also bounds all errors, and each that is put right since lowers that bound.
        pool = self.orders[0]
        found = self.draws[pool][self._errors(claim, checked)[pool]].sum()
        level = _FOR_STOPPING_EARLY * self.batch.budget / len(self.orders)
        in_all = found + nbinom.isf(level, found + 1, self.rate)
        is_wrong = _are_wrong(claim, checked.latest, self.prediction) & (checked.latest >= 0)
        in_pool = max(in_all - weights[pool][is_wrong[pool]].sum(), 0)
        return int(
            min(by_walk, in_pool + weights[is_open].sum() - weights[pool][is_open[pool]].sum())
        )

    def _errors(self, claim: Claim, checked: Checked) -> Bools:
        """Any answer counts, or looking again only at the disagreements would wear them away."""
        is_wrong = _are_wrong(claim, checked.answers, self.prediction[checked.records])
        errors = np.zeros(len(self.prediction), bool)
        errors[checked.records[is_wrong | (checked.answers == UNKNOWN)]] = True
        return errors


def _are_wrong(claim: Claim, truth: Ints, prediction: Ints) -> Bools:
    return claim.counted(truth, prediction, np.zeros_like(truth), np.ones(len(truth), bool))[1]
