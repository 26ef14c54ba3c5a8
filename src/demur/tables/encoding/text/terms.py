"""The terms of a text are its words, their fragments, and its pairs of neighbouring words."""

from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from demur._core.arrays import Bools, Floats
from demur.tables.parsing.spelling import Distinct

MOST_CHARACTERS = 5_000
_LONGEST_WORD = 40
# Each of these is a word. Other scripts without spaces, such as Thai, are read by their fragments.
_ALONE = r"((?:[\p{Han}\p{Hiragana}\p{Katakana}\p{Sc}\p{So}?!])\pM*)"
_BETWEEN_WORDS = r"[^\pL\pM\pN\p{Sc}\p{So}?!]+"


@dataclass(frozen=True)
class TermCounts:
    """This tells how often each row has each of the terms that occur in a column.

    >>> TermCounts.of(pd.Series(["Go on"])).names.tolist()
    [' go ', ' go', 'go ', ' on ', ' on', 'on ', 'go on']
    """

    counts: Any
    """This is a sparse matrix of rows × terms."""
    names: np.ndarray
    is_pair: Bools

    @classmethod
    def of(cls, column: pd.Series) -> "TermCounts":
        from scipy.sparse import hstack

        distinct = Distinct.of(column)
        words, text_of_word = _words(distinct.normalised)
        goes_on = text_of_word[1:] == text_of_word[:-1]
        pairs = pc.binary_join_element_wise(words[:-1], words[1:], pa.scalar(" ", words.type))
        uses, vocabulary = _uses(words, text_of_word, len(distinct.texts))
        pair_uses, pair_names = _uses(
            pairs.filter(goes_on), text_of_word[1:][goes_on], uses.shape[0]
        )
        spelt = list(map(fragments_of, vocabulary))
        codes, fragments = pd.factorize(np.array(list(chain.from_iterable(spelt)), object))
        spelling = tallied(codes, list(map(len, spelt)), len(fragments))
        counts = hstack([uses @ spelling, pair_uses], format="csr")
        names = np.append(fragments, pair_names)
        return cls(counts[distinct.codes], names, np.arange(len(names)) >= len(fragments))

    def share(self, is_known: Bools) -> Floats:
        """Give, per row, the share of its words and fragments that are known; NaN if it has none.

        `is_known` has a flag for each stored entry of `counts`.
        """
        counts = self.counts
        rows = np.arange(counts.shape[0]).repeat(np.diff(counts.indptr))
        weights = counts.data * ~self.is_pair[counts.indices]
        known, total = (
            np.bincount(rows, w, counts.shape[0]) for w in (weights * is_known, weights)
        )
        return known / np.where(total > 0, total, np.nan)


def fragments_of(word: str) -> list[str]:
    """Give the word, and its runs of three and four letters, which survive typing errors."""
    padded = f" {word[:_LONGEST_WORD]} "
    runs = [padded[start : start + n] for n in (3, 4) for start in range(len(padded) - n + 1)]
    return list(dict.fromkeys([padded, *runs])) if word else []


def tallied(columns: Any, lengths: Any, width: int) -> Any:
    """Give a sparse matrix of ones, whose rows take `lengths` of the `columns` in turn."""
    from scipy.sparse import csr_array

    starts = np.append(0, np.cumsum(lengths, dtype=np.int64))
    entries = np.ones(len(columns), np.float32), np.array(columns, np.int64), starts
    return csr_array(entries, shape=(len(lengths), width))


def _words(texts: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """Give all words in a row, and the text that each is from."""
    texts = pc.utf8_slice_codeunits(texts, 0, MOST_CHARACTERS)
    texts = pc.replace_substring_regex(texts, _ALONE, r" \1 ")
    texts = pc.replace_substring_regex(texts, rf"(\S{{{_LONGEST_WORD}}})", r"\1 ")
    split = pc.split_pattern_regex(texts, _BETWEEN_WORDS)
    filled = pc.not_equal(split.flatten(), "")
    return split.flatten().filter(filled), pc.list_parent_indices(split).filter(filled).to_numpy()


def _uses(terms: pa.Array, text_of_term: np.ndarray, texts: int) -> tuple[Any, np.ndarray]:
    """Give texts × distinct terms, and those terms."""
    coded = terms.dictionary_encode()
    uses = tallied(coded.indices, np.bincount(text_of_term, minlength=texts), len(coded.dictionary))
    uses.sum_duplicates()
    return uses, coded.dictionary.to_numpy(zero_copy_only=False)
