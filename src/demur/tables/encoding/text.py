"""Free text as a few dozen numbers: latent semantic analysis of words and their fragments."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from demur._core.arrays import Floats, Ints
from demur._core.serialization import stored
from demur.tables.parsing.spelling import Distinct

DIMENSIONS = 30
MOST_FRAGMENTS = 6_000
MOST_TEXTS = 10_000  # that the vocabulary is learnt from


@stored("topics")
@dataclass(frozen=True)
class Topics:
    """A text is the sum of its fragments' vectors, scaled to length 1; zero if none is known."""

    fragments: tuple[str, ...]
    vectors: np.ndarray
    """Fragments × dimensions, with each fragment's inverse document frequency multiplied in."""

    @classmethod
    def fit(cls, column: pd.Series, fewest_rows: int = 1) -> "Topics":
        distinct = Distinct.of(column)
        texts = distinct.normalised.unique().sort()
        texts = texts.take(np.arange(0, len(texts), len(texts) // MOST_TEXTS + 1))
        uses, words = _words(texts)
        ranked = _recurring(words, np.bincount(uses.indices, minlength=len(words)))
        if ranked and fewest_rows > 1:
            places = pc.index_in(distinct.normalised, texts).fill_null(len(texts)).to_numpy()
            rows = np.bincount(places, distinct.counts, len(texts) + 1)[:-1]
            has = uses @ _spelling(words, {fragment: n for n, fragment in enumerate(ranked)}) > 0
            ranked = list(compress(ranked, rows @ has >= fewest_rows))
        fragments = tuple(ranked[:MOST_FRAGMENTS])
        if not fragments:
            return cls((), np.zeros((0, 1), np.float32))
        counts = uses @ _spelling(words, {fragment: n for n, fragment in enumerate(fragments)})
        return cls(fragments, _latent_vectors(counts).astype(np.float32))

    @property
    def width(self) -> int:
        return self.vectors.shape[1]

    def encode(self, column: pd.Series) -> Floats:
        distinct = Distinct.of(column)
        uses, words = _words(distinct.normalised)
        sums = uses @ (_spelling(words, self._positions) @ self.vectors.astype(np.float64))
        lengths = np.sqrt((sums**2).sum(axis=1, keepdims=True))
        return (sums / np.where(lengths > 0, lengths, 1))[distinct.codes]

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {fragment: position for position, fragment in enumerate(self.fragments)}


def _fragments(word: str) -> list[str]:
    """The word, and its runs of three and four letters, which survive typing errors."""
    padded = f" {word[:40]} "
    runs = [padded[start : start + n] for n in (3, 4) for start in range(len(padded) - n + 1)]
    return list(dict.fromkeys([padded, *runs])) if word else []


def _words(texts: pa.Array) -> tuple[Any, list[str]]:
    """Texts × words, and the words. In scripts without spaces, each character is a word."""
    spaced = pc.replace_substring_regex(texts, r"([\p{Han}\p{Hiragana}\p{Katakana}])", r" \1 ")
    split = pc.split_pattern_regex(spaced, r"[^\pL\pM\pN]+")
    words = split.flatten().dictionary_encode()
    uses = _counts(words.indices.to_numpy(), split.offsets.to_numpy(), len(words.dictionary))
    return uses, words.dictionary.to_pylist()


def _spelling(words: list[str], positions: dict[str, int]) -> Any:
    """Words × fragments."""
    known = [[positions[f] for f in _fragments(word) if f in positions] for word in words]
    starts = np.cumsum([0, *map(len, known)])
    return _counts([position for word in known for position in word], starts, len(positions))


def _counts(columns: Sequence[int], starts: Ints, width: int) -> Any:
    """Entries stay in the order of the text, so that no sum depends on the other rows."""
    from scipy.sparse import csr_array

    entries = (np.ones(len(columns)), np.array(columns, np.int64), np.array(starts, np.int64))
    return csr_array(entries, shape=(len(starts) - 1, width))


def _recurring(words: list[str], uses: Ints) -> list[str]:
    """Fragments, the commonest first. One that occurs once links no rows."""
    counts: Counter[str] = Counter()
    for word, count in zip(words, uses.tolist(), strict=True):
        for fragment in _fragments(word):
            counts[fragment] += count
    recurring = (fragment for fragment, count in counts.items() if count > 1)
    return sorted(recurring, key=lambda f: (-counts[f], f))


def _latent_vectors(counts: Any) -> Floats:
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd
    from threadpoolctl import threadpool_limits

    rarity = 1 + np.log((1 + counts.shape[0]) / (1 + (counts > 0).sum(axis=0)))
    weighted = normalize(counts.multiply(rarity).tocsr())
    with threadpool_limits(1):
        _, strengths, directions = randomized_svd(weighted, DIMENSIONS, n_iter=3, random_state=0)
    return directions[strengths > 1e-8 * strengths[0]].T * rarity[:, None]
