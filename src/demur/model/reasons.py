"""The reason why a row is deferred has a stable code, and prose for people."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from demur._core.arrays import Bools, Ints

ASK_NEXT = "ask_next"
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
    "no_value": "no amount of 0 or more in {}",
    "high_value": "too dear to vouch for: {}",
    ASK_NEXT: "ask the next source: {}",
}
MEANINGS = {
    "low_reliability": "The reliability is not above the threshold.",
    "nothing_certified": "No threshold passed the test.",
    "class_not_certified": "No threshold passed the test for this answer.",
    "segment_not_certified": "No threshold passed the test for this segment, or it is a new one.",
    "never_accepted": "The answer is under `never`, or has no accuracy.",
    "no_given_answer": "The `given` column holds no answer, or one that names no class.",
    "unreadable": "A value is not of its column's kind.",
    "new_category": "The column seldom gets a new category, or unusually many columns have one.",
    "out_of_range": "A number, but no date or later year, is far outside the training range.",
    "missing_value": "The column had a value in every training row.",
    "like_unlabelled": "The case has under half the usual chance of having a class.",
    "new_wording": "Too few of the text's words and fragments are known.",
    "off_scale": "The source's score is not on the scale of the checked rows.",
    "no_value": "The `value` column is empty, negative or unreadable.",
    "high_value": "The `value` column is above the limit that was certified.",
    ASK_NEXT: "The case waits for the answer of a source under `then`, and needs no person yet.",
}
"""The reference page shows these beside the codes."""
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

    def are(self, code: str) -> Bools:
        return self.positions == list(PROSE).index(code)

    def add(self, code: str, rows: Bools, details: Any = None) -> "Reasons":
        """`details` fill the prose's gap, one for each of the rows."""
        if not np.count_nonzero(rows):
            return self
        prose = self.prose.copy()
        prose[rows] = PROSE[code] if details is None else list(map(PROSE[code].format, details))
        return Reasons(np.where(rows, list(PROSE).index(code), self.positions), prose)
