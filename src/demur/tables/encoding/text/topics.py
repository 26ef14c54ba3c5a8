"""Model files of format 1 hold free text as a few dozen latent topics. None is fitted now."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from demur._core.arrays import Floats
from demur._core.serialization import stored
from demur.tables.encoding.text.terms import fragments_of, tallied
from demur.tables.parsing.spelling import Distinct


@stored("topics")
@dataclass(frozen=True)
class Topics:
    """A text is the sum of its fragments' vectors, scaled to length 1; zero if none is known."""

    fragments: tuple[str, ...]
    vectors: np.ndarray
    """These are fragments × dimensions, with each fragment's inverse document frequency multiplied
    in.
    """

    @property
    def width(self) -> int:
        return self.vectors.shape[1]

    def encode(self, column: pd.Series) -> Floats:
        distinct = Distinct.of(column)
        places = self._positions
        unspaced = r"([\p{Han}\p{Hiragana}\p{Katakana}])"
        spaced = pc.replace_substring_regex(distinct.normalised, unspaced, r" \1 ")
        split = pc.split_pattern_regex(spaced, r"[^\pL\pM\pN]+")
        words = split.flatten().dictionary_encode()
        uses = tallied(words.indices, np.diff(split.offsets), len(words.dictionary))
        spelt = map(fragments_of, words.dictionary.to_pylist())
        known = [[places[f] for f in word if f in places] for word in spelt]
        spelling = tallied([n for word in known for n in word], list(map(len, known)), len(places))
        sums = uses @ (spelling @ self.vectors.astype(np.float64))
        lengths = np.sqrt((sums**2).sum(axis=1, keepdims=True))
        return (sums / np.where(lengths > 0, lengths, 1))[distinct.codes]

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {fragment: position for position, fragment in enumerate(self.fragments)}
