"""Copies with lightly edited text are found by MinHash signatures of runs of four bytes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from demur._core.arrays import Floats, Ints
from demur._core.seeds import stream
from demur.tables.copies.fields import NO_PAIRS, Field, connected, pairs_of, probe_count, total
from demur.tables.copies.gaps import MOST_COPIES, Gaps

_BANDS = 16
_BAND = 3
_FEWEST_TEXTS = 30
_MOST_CHARACTERS = 400
_TEXTS_AT_ONCE = 2_000
_MOST_CHANGED = 0.33  # of a signature
_SMALL_RATIO = 1 / 3
_LEAST_SHARE = 0.08  # texts from templates, and paraphrases, show such a gap less often


def edited_pairs(fields: Sequence[Field]) -> Ints:
    """Give pairs of rows that share most of the most varied text, and the other columns."""
    written = [field for field in fields if field.texts is not None]
    if not written:
        return NO_PAIRS
    text = max(written, key=lambda field: len(pd.unique(field.hashes)))
    codes, texts = pd.factorize(np.asarray(text.texts))
    if len(texts) < _FEWEST_TEXTS:
        return NO_PAIRS
    blocks = np.array_split(texts, len(texts) // _TEXTS_AT_ONCE + 1)
    signatures = np.hstack([_signatures(block) for block in blocks])
    gaps = Gaps(np.array([_nearest(signatures, n) for n in range(probe_count(len(texts)))]))
    if gaps.count(0, _SMALL_RATIO) < max(_LEAST_SHARE * len(gaps.distances), 10):
        return NO_PAIRS
    sets = connected(_similar(signatures), len(texts))
    others = [field.hashes for field in fields if field is not text]
    return pairs_of(total([pd.util.hash_array(sets[codes]), *others]))


def _signatures(texts: np.ndarray) -> np.ndarray:
    """Two texts agree in about the same share of these rows as of their runs."""
    padded = [f" {text[:_MOST_CHARACTERS]}   ".encode() for text in texts]
    starts = np.cumsum([0, *map(len, padded[:-1])])
    joined = b"".join(padded) + b"   "
    runs = np.ndarray(len(joined) - 3, "<u4", joined, strides=1)
    hashes = pd.util.hash_array(runs.astype(np.uint64)).astype(np.uint32)
    factors = stream(0, "runs").integers(2**32, size=_BANDS * _BAND, dtype=np.uint32) | 1
    return np.array([np.minimum.reduceat(hashes * factor, starts) for factor in factors])


def _nearest(signatures: np.ndarray, text: int) -> Floats:
    """One is added to each distance, since texts differ even where their signatures do not."""
    changed = (signatures != signatures[:, [text]]).sum(axis=0, dtype=np.uint8)
    return np.sort(changed, kind="stable")[1 : MOST_COPIES + 2] + 1.0


def _similar(signatures: np.ndarray) -> Ints:
    """Similar texts agree in some whole band, and so come together when sorted by it."""
    pairs = []
    for band in np.split(signatures, _BANDS):
        order = np.lexsort(band)
        ordered = signatures[:, order]
        is_similar = (ordered[:, 1:] != ordered[:, :-1]).mean(axis=0) <= _MOST_CHANGED
        pairs.append(np.column_stack([order[:-1], order[1:]])[is_similar])
    return np.vstack(pairs)
