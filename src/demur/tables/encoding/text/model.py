"""A text column is encoded as the answers of a linear model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from demur._core.arrays import Floats, softmax
from demur._core.serialization import stored
from demur.tables.encoding.text.sentences import SentenceEncoder
from demur.tables.encoding.text.terms import TermCounts, tallied

_CONSTANT = 0.2  # the input whose weights are the intercepts
_ROWS_PER_BLOCK = 2_000


@stored("text-inputs", rarity="t", centre="d")
@dataclass(frozen=True)
class TextInputs:
    """This is a text's TF-IDF at length 1, any sentence vector at about that length, and a
    constant.
    """

    vocabulary: tuple[str, ...]
    rarity: Floats
    """Per term, this holds its inverse document frequency."""
    sentences: SentenceEncoder | None = None
    centre: Floats | None = None
    spread: float = 1.0

    def transform(self, column: pd.Series, terms: TermCounts) -> Any:
        """The result is sparse, with each row's entries in order, so that no sum depends on the
        other rows.
        """
        from scipy.sparse import csr_array, hstack

        places = self._places.get_indexer(terms.names)
        matrix = terms.counts @ tallied(places[places >= 0], places >= 0, len(self.rarity))
        matrix.sort_indices()
        values = (1 + np.log(matrix.data, dtype=np.float64)) * self.rarity[matrix.indices]
        rows = np.arange(len(column)).repeat(np.diff(matrix.indptr))
        matrix.data = values / np.sqrt(np.bincount(rows, values**2))[rows]
        dense = np.full((len(column), 1), _CONSTANT)
        if self.sentences and self.centre is not None:
            vectors = self.sentences.encode(column, len(self.centre))
            dense = np.hstack([np.nan_to_num(vectors - self.centre) / self.spread, dense])
        return hstack([matrix, csr_array(dense)], format="csr", dtype=np.float32)

    def known_share(self, terms: TermCounts) -> Floats:
        return terms.share((self._places.get_indexer(terms.names) >= 0)[terms.counts.indices])

    @cached_property
    def _places(self) -> pd.Index:
        return pd.Index(self.vocabulary, dtype=object)


@stored("text-model", weights="ik", intercepts="k")
@dataclass(frozen=True)
class TextModel:
    """This gives each class's probability, and last the share of the text's wording that
    is known.
    """

    inputs: TextInputs
    weights: Floats
    """These are inputs × classes. There are no classes if the texts told nothing about them."""
    intercepts: Floats
    explained: float
    """This is the share of the log loss that the text removed, out of fold."""

    @property
    def width(self) -> int:
        return len(self.intercepts) + 1

    def encode(self, column: pd.Series) -> Floats:
        encoded = np.empty((len(column), self.width))
        for start in range(0, len(column), _ROWS_PER_BLOCK):
            rows = slice(start, start + _ROWS_PER_BLOCK)
            terms = TermCounts.of(column.iloc[rows])
            encoded[rows, -1] = self.inputs.known_share(terms)
            if len(self.intercepts):
                encoded[rows, :-1] = self.answers(self.inputs.transform(column.iloc[rows], terms))
        return encoded

    def answers(self, matrix: Any) -> Floats:
        return softmax(matrix @ self._weights + self.intercepts, axis=1)

    @cached_property
    def _weights(self) -> Floats:
        return self.weights.astype(np.float32)
