"""The reason why a row is deferred has a stable code, and prose for people."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from demur._core.arrays import Bools, Ints

PROSE = {
    "": "",
    "low_reliability": "low reliability",
    "nothing_certified": "nothing certified",
    "class_not_certified": "class not certified",
    "segment_not_certified": "segment not certified",
    "never_accepted": "this answer always goes to a person",
    "no_given_answer": "no given answer",
    "unreadable": "unreadable: {}",
    "new_category": "unfamiliar: new category in {}",
    "out_of_range": "unfamiliar: value far out of range in {}",
    "missing_value": "unfamiliar: no value in {}, which always had one",
    "like_unlabelled": "unfamiliar: like the past cases that had no class",
    "new_wording": "unfamiliar: text unlike any in training in {}",
    "off_scale": "unfamiliar: given score outside the scale that was certified",
}
_CODES = np.array(list(PROSE), object)


@dataclass(frozen=True)
class Reasons:
    """A row has at most one reason. A later reason replaces an earlier one."""

    positions: Ints
    prose: np.ndarray

    @classmethod
    def none(cls, rows: int) -> "Reasons":
        return cls(np.zeros(rows, np.int64), np.full(rows, "", object))

    @property
    def codes(self) -> np.ndarray:
        return _CODES[self.positions]

    @property
    def any(self) -> Bools:
        """Tell which rows have one."""
        return self.positions > 0

    def add(self, code: str, rows: Bools, details: Any = None) -> "Reasons":
        """`details` fill the prose's gap, one for each of the rows."""
        if not np.count_nonzero(rows):
            return self
        prose = self.prose.copy()
        prose[rows] = PROSE[code] if details is None else list(map(PROSE[code].format, details))
        return Reasons(np.where(rows, list(PROSE).index(code), self.positions), prose)
