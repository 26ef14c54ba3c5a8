"""All searches run on a table's distinct rows, in an order that depends on their values.

The classes only decide whether a finding stands. They put no row on either side of a hold-out.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from demur._core.arrays import Hashes, Ints
from demur.tables.copies.clumps import clumped_class
from demur.tables.copies.disputes import disagree_like_noise
from demur.tables.copies.edits import edited_pairs
from demur.tables.copies.fields import Field, connected
from demur.tables.copies.interpolation import Interpolation, find_interpolation
from demur.tables.copies.jitter import jittered_pairs
from demur.tables.copies.stamps import restamped_pairs

_FEWEST_ROWS = 30
_SMALLEST_CLUSTER = 8
_CLUSTERS_PER_CLASS = 12


@dataclass(frozen=True)
class Search:
    fields: tuple[Field, ...]
    """These hold the distinct rows, in the order of their hashes."""
    classes: Ints
    """Each distinct row has one, which is negative where it has none or its twins disagree."""
    firsts: Ints
    """Per distinct row, this tells where the table first has it."""
    positions: Ints
    """Per row of the table, this holds its distinct row."""

    @classmethod
    def of(cls, fields: Sequence[Field], contents: Hashes, y: Ints) -> "Search":
        _, firsts, positions = np.unique(contents, return_index=True, return_inverse=True)
        used = [field for field in fields if field.kind not in ("constant", "empty")]
        used.sort(key=lambda field: field.name)
        classes = y[firsts]
        classes[positions[y != classes[positions]]] = -1
        return cls(tuple(field.take(firsts) for field in used), classes, firsts, positions)

    def near_copies(self) -> Ints | None:
        """Give, per row of the table, a number that it shares with its near copies, if any
        has one.
        """
        if len(self.firsts) < _FEWEST_ROWS:
            return None
        undated = [field for field in self.fields if field.kind != "date"]
        found = [restamped_pairs(self.fields), jittered_pairs(self.fields), edited_pairs(undated)]
        if len(undated) < len(self.fields):  # a copy's dates may all be fresh
            found += [restamped_pairs(self.fields, by_dates=True), jittered_pairs(undated)]
        copies = [pairs for pairs in found if len(pairs) and self._agree(pairs)]
        return self._sets(np.vstack(copies))[self.positions] if copies else None

    def interpolation(self, groups: Ints | None = None) -> Interpolation | None:
        """The example counts the rows of the table."""
        if len(self.firsts) < _FEWEST_ROWS:
            return None
        groups = None if groups is None else groups[self.firsts]
        found = find_interpolation(self.fields, self.classes, groups)
        return found and replace(found, example=tuple(self.firsts[list(found.example)].tolist()))

    def clumped_row(self, sets: Ints | None) -> int | None:
        """Give a row of the class that lies in clumps, even with one row for each of the `sets`."""
        fields = self.fields
        classes = self.classes
        if sets is not None:
            kept = np.sort(np.unique(sets[self.firsts], return_index=True)[1])
            fields = tuple(field.take(kept) for field in fields)
            classes = classes[kept]
        found = clumped_class(fields, classes)
        return None if found is None else int(self.firsts[self.classes == found].min())

    def _agree(self, pairs: Ints) -> bool:
        known = self.classes >= 0
        return not disagree_like_noise(self._sets(pairs)[known], self.classes[known])

    def _sets(self, pairs: Ints) -> Ints:
        """A set that holds much of its class is a kind of case, which will come again."""
        rows = len(self.firsts)
        sets = connected(pairs, rows)
        sizes = np.bincount(sets)[sets]
        of_class = np.bincount(self.classes + 1)[self.classes + 1]
        is_much = sizes >= np.clip(of_class / 2, 1, _SMALLEST_CLUSTER)
        is_much &= _CLUSTERS_PER_CLASS * sizes >= of_class
        is_cluster = np.bincount(sets, is_much) > np.bincount(sets) / 2
        return np.where(is_cluster[sets], rows + np.arange(rows), sets)
