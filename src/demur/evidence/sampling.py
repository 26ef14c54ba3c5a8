"""The sampling tells which rows hang together, and which are a fair sample of all cases.

Where that can be read in several ways, a claim must pass under each. That is an intersection-union
test, and costs no error budget.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Floats, Hashes, Ints
from demur._core.serialization import stored
from demur.rejection.certificate import design_effect
from demur.tables.copies.disputes import disagree_like_noise
from demur.tables.records import Records, draws, numbered

NATURAL = "natural"
COPIES = "copies"
EITHER = "auto"

_FEWEST_OF_A_CLASS = 10  # so that one copy does not swell a class of two rows
_SWOLLEN = 1.5  # times the growth of another class
_TOO_MANY_FOR_COPIES = 15  # rows for each record


@dataclass(frozen=True)
class Reading:
    """A reading is one way to count rows."""

    name: str
    rows: Bools
    groups: Ints | None = None
    """These are set where the rows that it counts are not independent."""
    is_by_case: bool = True
    """This tells whether it counts cases one by one, as they would arrive."""

    def take(self, rows: Ints | Bools) -> "Reading":
        groups = None if self.groups is None else self.groups[rows]
        return replace(self, rows=self.rows[rows], groups=groups)

    def count(self, rows: Bools, hits: Bools) -> tuple[int, int]:
        return int((rows & self.rows).sum()), int((hits & self.rows).sum())

    def effective(self, rows: Bools, hits: Bools) -> tuple[float, float]:
        """The counts of independent rows that would tell as much."""
        effect = self.effect(rows, hits)
        total, found = self.count(rows, hits)
        return total / effect, found / effect

    def effect(self, rows: Bools, hits: Bools, weights: Floats | None = None) -> float:
        """Tell how many of these rows tell as much as one independent row."""
        if self.groups is None:
            return 1.0
        counted = self.rows if weights is None else self.rows * weights
        totals, found = (np.bincount(self.groups, flags * counted) for flags in (rows, hits))
        if weights is None or not totals.any():
            return design_effect(totals, found)
        residuals = counted * (hits - rows * found.sum() / totals.sum())
        return design_effect(totals, found, float(np.sum(residuals**2)))


@stored("sampling")
@dataclass(frozen=True)
class Sampling:
    keys: Hashes
    """For each row, this holds a hash of its own that stays the same as the table grows or is
    reordered."""
    units: Hashes
    """For each row, this holds the hash of its group, or else its key."""
    records: Ints
    is_original: Bools
    """The row is the first of its twins."""
    is_fair: Bools
    has_groups: bool
    repeats: str
    seed: int
    is_clustered: bool = False
    """Twins were drawn together, as spot checks are where cases have no name."""
    cases: Ints | None = None
    """Where there are ids, this is a number that the rows of one id share."""
    is_in_proportion: Bools | None = None
    """Where near copies have swollen some class, these rows are drawn so that their originals
    have the table's shares of the classes."""

    @classmethod
    def of(cls, records: Records, traits: pd.DataFrame, repeats: str, seed: int) -> "Sampling":
        """`traits` may hold each row's `group`, `id` and `sampled_share`, as in `Dataset`."""

        def named(role: str, otherwise: Hashes) -> Hashes:
            return np.where(traits[role], traits[role], otherwise) if role in traits else otherwise

        keys = numbered(named("id", records.contents))
        codes = records.codes
        are_natural = records.twins_by_chance and not _is_multiplied(codes)
        cases = pd.factorize(named("id", keys))[0] if "id" in traits else None
        if cases is not None:  # an id is no proof of being new
            codes = cases if are_natural else _linked(cases, codes)
        elif repeats == EITHER and are_natural:
            repeats = NATURAL
        is_fair = draws(keys, seed, "fair") < np.asarray(traits.get("sampled_share", 1.0))
        units = named("group", keys)
        has_groups = "group" in traits
        originals = _are_first(codes)
        return cls(keys, units, codes, originals, is_fair, has_groups, repeats, seed, cases=cases)

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def has_ids(self) -> bool:
        return self.cases is not None

    @property
    def is_independent(self) -> bool:
        """Tell whether the rows are plain draws from all cases."""
        has_copies = self.repeats == EITHER and not self.is_original.all()
        return bool(self.is_fair.all()) and not self.has_groups and not has_copies

    def take(self, rows: Ints | Bools) -> "Sampling":
        parts = vars(self).values()
        taken: list[Any] = [part[rows] if isinstance(part, np.ndarray) else part for part in parts]
        return Sampling(*taken)

    def draws(self, purpose: str) -> Floats:
        """A random number for each row, which the rows of a group share."""
        return draws(self.units, self.seed, purpose)

    def in_units_of(self, rows: Ints | Bools) -> Bools:
        return pd.Index(self.units).isin(self.units[rows])

    def judged_by(self, y: Ints) -> "Sampling":
        """Twins are natural where they are too many, or their classes differ too often, for copies.

        `y` is negative for the rows whose class is unknown, or must not be looked at.
        """
        if self.repeats != EITHER or self.is_original.all() or _is_multiplied(self.records):
            return self
        are_many = len(self) >= _TOO_MANY_FOR_COPIES * self.is_original.sum()
        is_natural = are_many or disagree_like_noise(self.records[y >= 0], y[y >= 0])
        if not is_natural:
            return self
        if self.cases is None or np.array_equal(_are_first(self.cases), self.is_original):
            return replace(self, repeats=NATURAL)
        # Cases that only look alike are natural, but the rows of one id may still be copies.
        return replace(self, records=self.cases, is_original=_are_first(self.cases)).judged_by(y)

    def in_proportion(self, contents: Hashes, y: Ints) -> "Sampling":
        """A table may have been balanced by near copies because new cases are as balanced.

        Those would be new records, which neither all rows nor the distinct ones stand for.
        """
        is_near_copy = ~self.is_original & _are_first(contents)
        if self.has_groups or not is_near_copy.any():
            return self
        originals = np.bincount(y[self.is_original & (y >= 0)], minlength=y.max() + 1)
        copies = np.bincount(y[is_near_copy & (y >= 0)], minlength=len(originals))
        growth = 1 + copies / originals.clip(_FEWEST_OF_A_CLASS)
        if growth.max() < _SWOLLEN * growth[originals > 0].min():
            return self
        is_drawn = draws(self.keys, self.seed, "proportion") < growth[y] / growth.max()
        return replace(self, is_in_proportion=is_drawn)

    def may_train(self, rows: Ints, tested: Ints) -> Ints:
        """Give those of `rows` that are no copy of an original among `tested`."""
        if self.repeats == NATURAL:
            return rows
        if self.repeats == COPIES:
            return rows[self.is_original[rows]]
        return rows[~np.isin(self.records[rows], self.records[tested[self.is_original[tested]]])]

    def readings(self) -> tuple[Reading, ...]:
        """The last counts only independent rows."""
        groups = pd.factorize(self.units)[0] if self.has_groups else None
        originals = self.is_fair & self.is_original
        tied = self.records if self.is_clustered and groups is None else groups
        readings = [] if self.repeats == COPIES else [Reading("all rows", self.is_fair, tied)]
        if self.repeats == COPIES or (self.repeats == EITHER and (originals != self.is_fair).any()):
            readings.append(Reading("distinct records", originals, groups))
        if self.repeats == EITHER and self.is_in_proportion is not None:
            rows = originals & self.is_in_proportion
            readings.append(Reading("records in the classes' shares", rows, is_by_case=False))
        if groups is not None:
            order = np.flatnonzero(readings[-1].rows)
            order = order[np.argsort(draws(self.keys[order], self.seed, "one of each"))]
            one = np.zeros(len(self), bool)
            one[order[_are_first(groups[order])]] = True
            readings.append(Reading("one row of each group", one, is_by_case=False))
        return tuple(readings)


def _are_first(records: Ints | Hashes) -> Bools:
    return ~pd.Index(records).duplicated()


def _linked(cases: Ints, contents: Ints) -> Ints:
    """A number that rows share if a chain of equal ids or equal contents joins them."""
    if contents.max(initial=-1) + 1 == len(contents):
        return cases
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    rows = len(cases)
    links = coo_array((np.ones(rows), (cases, rows + contents)), (2 * rows, 2 * rows))
    return pd.factorize(connected_components(links, directed=False)[1][cases])[0]


def _is_multiplied(records: Ints) -> bool:
    """Tell whether every record is there a multiple of times, as in a doubled export."""
    sizes = np.unique(records, return_counts=True)[1]
    return len(sizes) >= 10 and np.gcd.reduce(sizes) > 1
