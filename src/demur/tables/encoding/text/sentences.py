"""A model file names its pretrained sentence encoder, and does not hold it."""

import os
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from demur._core.arrays import Floats
from demur._core.serialization import stored
from demur._core.threads import thread_map
from demur.errors import InputError
from demur.tables.encoding.text.files import (
    CARD,
    EARLIER_FILES,
    FILES,
    EncoderNotFoundError,
    checksum_of,
    checksum_of_only,
    locate,
)
from demur.tables.encoding.text.network import OnnxModel, blaming
from demur.tables.encoding.text.terms import MOST_CHARACTERS
from demur.tables.encoding.text.usage import Usage, earlier_usage_of, original_of, usage_of
from demur.tables.parsing.spelling import Distinct, matches

_ELSEWHERE = "DEMUR_ENCODER"

Memory = tuple[np.ndarray, Floats]
"""This holds hashes of texts, and their vectors."""


@stored("sentence-encoder")
@dataclass(frozen=True)
class SentenceEncoder:
    """Its files are looked for when the first text is encoded, and must have the checksum."""

    source: str
    """This is a name on the Hugging Face Hub, or a folder. DEMUR_ENCODER can name another place."""
    revision: str | None
    """This is the Hub's commit. A folder has none."""
    checksum: str
    usage: Usage | None = None
    """This is None in a model of version 0.2.0, which knew no prompts and checked fewer files."""

    @classmethod
    def open(cls, location: str) -> "SentenceEncoder":
        """Give an encoder that has been tried on a text, or raise an `InputError`."""
        folder, revision = locate(location, (*FILES, CARD))
        location = location if revision else str(folder)
        with blaming(folder):
            usage = usage_of(folder, original_of(folder) if revision else folder, location)
            encoder = cls(location, revision, checksum_of(folder), usage)
            vars(encoder)["_network"] = OnnxModel(folder, usage)
        return encoder

    def encode(self, column: pd.Series, width: int) -> Floats:
        """Give vectors of length 1, or NaN for no sentence. `width` counts where no row has one."""
        distinct = Distinct.of(column)
        vectors = self._vectors(distinct)
        gap = np.full(len(next(iter(vectors.values()))) if vectors else width, np.nan, np.float32)
        rows = [vectors.get(key, gap) for key in _keys(distinct)]
        return np.array(rows, np.float64).reshape(-1, len(gap))[distinct.codes]

    def remember(self, column: pd.Series) -> None:
        """Encode these texts now, for all the folds that will ask for them."""
        self._known.update(self._vectors(Distinct.of(column)))

    @property
    def memory(self) -> Memory:
        return np.array(list(self._known), np.uint64), np.array(list(self._known.values()))

    def recalling(self, memory: Memory) -> "SentenceEncoder":
        """Add what another process remembered."""
        self._known.update(zip(memory[0].tolist(), memory[1], strict=True))
        return self

    def __getstate__(self) -> dict[str, Any]:
        """A pickle gets neither the network nor the vectors of training texts."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def _vectors(self, distinct: Distinct) -> dict[int, Floats]:
        is_sentence = matches(distinct.texts, r"[^\d\s]")
        texts = dict(zip(_keys(distinct), distinct.texts.to_pylist(), strict=True))
        vectors: dict[int, Any] = {
            key: self._known.get(key)
            for key, is_kept in zip(texts, is_sentence, strict=True)
            if is_kept
        }
        if new := [key for key, vector in vectors.items() if vector is None]:
            beginnings = (texts[key][: 10 * MOST_CHARACTERS] for key in new)
            vectors.update(zip(new, thread_map(self._network.encode, beginnings), strict=True))
        return vectors

    @cached_property
    def _known(self) -> dict[int, Floats]:
        return {}

    @cached_property
    def _network(self) -> OnnxModel:
        location = os.environ.get(_ELSEWHERE) or self.source
        advice = f"Set {_ELSEWHERE} to a folder that holds the encoder of this model."
        try:
            folder, _ = locate(location, FILES if self.usage else EARLIER_FILES, self.revision)
        except EncoderNotFoundError as error:
            raise InputError(f"{error} {advice}") from None
        found = checksum_of(folder) if self.usage else checksum_of_only(folder, EARLIER_FILES)
        if found != self.checksum:
            raise InputError(
                f"The encoder {location!r} is not the one that the model was fitted with, whose "
                f"checksum begins with {self.checksum[:12]}. {advice}"
            )
        with blaming(folder):
            return OnnxModel(folder, self.usage or earlier_usage_of(folder))


def _keys(distinct: Distinct) -> list[int]:
    texts = distinct.texts.to_numpy(zero_copy_only=False)
    return pd.util.hash_array(texts, categorize=False).tolist()
