"""Answers or probabilities that came with the rows: an expert's, a vendor's, a language model's."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from demur._core.arrays import Floats, Ints
from demur._core.serialization import stored
from demur.errors import InputError, listed
from demur.settings.table import FileSettings
from demur.tables.parsing.columns import Column
from demur.tables.parsing.schema import Schema
from demur.tables.parsing.spelling import fold


@stored("given")
@dataclass(frozen=True)
class Given:
    schema: Schema
    """One category whose levels are the classes, or a number for each of `about`."""
    n_classes: int
    about: Ints | None
    """Per column of probabilities, its class. None for a column of answers."""

    @classmethod
    def of(
        cls, cells: pd.DataFrame, table: Schema, classes: Sequence[str], settings: FileSettings
    ) -> "Given | None":
        """From the columns that the `table` has of the kind "given", if it has any."""
        if not (names := [column.name for column in table.columns if column.kind == "given"]):
            return None
        numbers = Schema(tuple(Column(name, "number", "given") for name in names))
        if len(names) == 1:
            answers = Schema((Column(names[0], "category", "given", levels=tuple(classes)),))
            codes = _codes(answers, cells, settings)
            parsed = numbers.parse(cells, settings)
            are_numbers = (parsed.problems == "").all() and (
                parsed.features.iloc[:, 0] % 1 > 0
            ).any()
            if not are_numbers or codes.max() < len(classes):
                _check_answers(names[0], codes, classes)
                return cls(answers, len(classes), None)
        given = cls(numbers, len(classes), _classes_named(names, classes))
        if np.isnan(given.read(cells, settings)[:, 0]).mean() > 0.5:
            raise InputError(
                f"Most rows of the given {listed(names)} hold no probabilities from 0 to 1."
            )
        return given

    def read(self, cells: pd.DataFrame, settings: FileSettings | None) -> Floats:
        """Rows × classes, and NaN in a row that has no usable answer."""
        if self.about is None:
            codes = _codes(self.schema, cells, settings)
            return as_distributions(codes[:, None] == np.arange(self.n_classes))
        values = self.schema.parse(cells, settings).features.to_numpy()
        distributions = np.zeros((len(cells), self.n_classes))
        if unnamed := self.n_classes - len(self.about):  # they share what is left
            distributions += (1 - values.sum(axis=1, keepdims=True)).round(6) / unnamed
        distributions[:, self.about] = values
        return as_distributions(distributions)


def as_distributions(weights: np.ndarray) -> Floats:
    """Each row over its sum, or NaN where that makes no distribution."""
    total = np.where((weights >= 0).all(axis=1), weights.sum(axis=1), 0)
    return weights / np.where(total > 0, total, np.nan)[:, None]


def _codes(answers: Schema, cells: pd.DataFrame, settings: FileSettings | None) -> Ints:
    return answers.parse(cells, settings).features.iloc[:, 0].cat.codes.to_numpy()


def _check_answers(name: str, codes: Ints, classes: Sequence[str]) -> None:
    if (codes >= len(classes)).sum() >= ((codes >= 0) & (codes < len(classes))).sum():
        raise InputError(
            f"The given column {name!r} must hold answers spelled like the classes "
            f"({listed(classes)}), but most of its values are not."
        )


def _classes_named(names: Sequence[str], classes: Sequence[str]) -> Ints:
    """For each column, the class with the longest name that stands in it as a word."""
    about = []
    for name in names:
        words = (rf"(?<![^\W_]){re.escape(_spaced(label))}(?![^\W_])" for label in classes)
        found = [code for code, word in enumerate(words) if re.search(word, _spaced(name))]
        about.append(max(found, key=lambda code: len(classes[code]), default=-1))
    if -1 in about or len(set(about)) < len(about):
        raise InputError(
            f"Each given column of probabilities must have its own class in its name, as in "
            f"{'p_' + classes[0]!r}. The columns are {listed(names)}, "
            f"and the classes {listed(classes)}."
        )
    return np.array(about)


def _spaced(name: str) -> str:
    return fold(name).replace("_", " ")
