"""Given answers or probabilities came with the rows, from an expert, a vendor or a model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Floats, Ints
from demur._core.serialization import stored
from demur.errors import InputError, listed
from demur.tables.frames import Layout
from demur.tables.parsing.answers import (
    SCORE_NAME,
    Answers,
    are_named_alike,
    numbers_in,
    numbers_in_table,
)
from demur.tables.parsing.class_columns import class_scored, classes_named
from demur.tables.parsing.columns import Column
from demur.tables.parsing.free_form import agreement, free_answers_and_scores
from demur.tables.parsing.scales import SUM_ROUNDING, Scale
from demur.tables.parsing.schema import Schema
from demur.tables.parsing.spelling import MISSING, UNKNOWN, fold, spelled
from demur.tables.parsing.verdicts import RIGHT, VERDICT_HINT, match_verdicts

_LEAST = 1e-12  # so that an answer leads, however unsure
_OFF_SCALE = _LEAST / 2  # marks an answer whose score is not on the certified scale
_NEARLY = 1 - 1e-9


@stored("given")
@dataclass(frozen=True)
class Given:
    schema: Schema
    """This has a category for each answer, whose levels are the classes, and then any numbers."""
    n_classes: int
    about: Ints | None
    """Per column of probabilities, this holds its class, or -1 if no row has it. For answers it is
    None.
    """
    scale: Scale | None = None
    """This is the scale of the numbers, if there are any."""
    spelling: Literal["as classes", "free"] = "as classes"
    score_about: int | None = None
    """This is the class whose probability stands beside the answer. For a confidence in the answer
    it is None.
    """
    may_have_gaps: bool = False
    """This tells whether a row of probabilities may leave some empty."""
    is_free_form: bool = False
    """The answers are any text, and the classes are verdicts on the first. The source then always
    claims the first class, which is to be right.
    """

    @classmethod
    def of(cls, cells: pd.DataFrame, table: Schema, classes: Sequence[str]) -> "Given | None":
        """Describe the `table`'s columns of the kind "given", if it has any."""
        if not (names := [column.name for column in table.columns if column.kind == "given"]):
            return None
        is_free_form = bool(table.free_form)
        columns = _columns(table.free_form or names, cells)
        if is_free_form:
            answers, scores = free_answers_and_scores(columns)
        else:
            answers, scores = _answers_and_scores(columns, classes)
        if not answers:
            return cls._of_probabilities(columns, classes)
        if scores and len(names) > 2:
            raise InputError(
                f"The given columns hold answers ({listed(answers)}) and numbers "
                f"({listed(scores)}). Give one answer with one confidence, or several answers, or "
                "probabilities alone."
            )
        schema = _schema(answers, scores, () if is_free_form else classes)
        given = cls(schema, len(classes), None, spelling="free", is_free_form=is_free_form)
        if not scores:
            return given
        numbers = numbers_in(columns[scores[0]])
        scale = Scale.of_scores(numbers, scores[0])
        if is_free_form:
            return replace(given, scale=scale)
        named = classes_named(scores, classes)
        about = class_scored(given._codes(columns)[:, 0], scale.read(numbers).shares, named)
        return replace(given, scale=scale, score_about=about)

    @classmethod
    def _of_probabilities(cls, columns: pd.DataFrame, classes: Sequence[str]) -> "Given":
        names = list(columns)
        if (about := classes_named(names, classes)) is None:
            raise InputError(
                f"Each given column of probabilities must have its own class in its name, as in "
                f"{'p_' + classes[0]!r}, and a confidence needs the column of its answers beside "
                f"it. The columns are {listed(names)}, and the classes {listed(classes)}."
                + _verdict_hint(classes)
            )
        scale = Scale.of_probabilities(numbers_in_table(columns), len(names) >= len(classes))
        given = cls(_schema([], names, classes), len(classes), about, scale, may_have_gaps=True)
        read = given.read(columns)
        if (np.isnan(read[:, 0]) | is_off_scale(read)).mean() > 0.5:
            raise InputError(
                f"Most rows of the given {listed(names)} hold no probabilities from 0 to 1."
            )
        return given

    @property
    def has_score(self) -> bool:
        return self.about is not None or len(self.schema.columns) > 1

    def read(self, cells: pd.DataFrame) -> Floats:
        """Give rows × classes, and NaN in a row that has no usable answer.

        The largest is the answer's. Where a row sums to less than 1, the source did not say which
        classes have the rest.
        """
        columns = _columns(self.schema.features, cells)
        if self.about is not None:
            return self._distributions(columns)
        if self.is_free_form:
            return self._claims_to_be_right(columns)
        codes = self._codes(columns)
        return self._votes(codes) * self._confidences(columns, codes[:, 0])[:, None]

    def answers_in(self, cells: pd.DataFrame) -> pd.Series:
        """Give the first answer of each row, as it is written. Probabilities have none."""
        if self.about is not None:
            return pd.Series([], dtype="str")
        return _columns(self.schema.features[:1], cells).iloc[:, 0]

    def notice(self, *tables: pd.DataFrame) -> str | None:
        """Tell which answers, commonest first, name none of the classes."""
        if self.is_free_form:
            return None
        if self.about is not None:
            unknown = np.array(self.schema.features)[self.about < 0].tolist()
        else:
            columns = _columns(self.schema.features, pd.concat(tables))
            codes = self._codes(columns)
            answers = pd.Series(columns.to_numpy()[:, : codes.shape[1]][codes == UNKNOWN])
            unknown = [spelled(answer)[:40] for answer in answers.value_counts().index]
        words = "These given answers name no class that a row has, and count as no answer"
        return f"{words}: {listed(unknown, 5)}." if unknown else None

    @cached_property
    def _answers(self) -> Answers:
        return Answers(self.schema.columns[0].levels, self.spelling == "free")

    def _codes(self, columns: pd.DataFrame) -> Ints:
        answers = (column.name for column in self.schema.columns if column.kind == "category")
        return np.column_stack([self._answers.codes(columns[name]) for name in answers])

    def _votes(self, codes: Ints) -> Floats:
        """Give each class's share of the answers. Of those that tie, the one said first leads."""
        votes = np.zeros((len(codes), self.n_classes + 1))
        rows = np.arange(len(codes))
        codes = codes.clip(MISSING)  # into the spare last column
        for answers in codes.T:
            votes[rows, answers] += 1
        votes[:, MISSING] = 0
        leader = codes[rows, votes[rows[:, None], codes].argmax(axis=1)]
        shares = votes * _NEARLY
        shares[rows, leader] = votes[rows, leader]
        return np.where(votes.any(axis=1, keepdims=True), shares[:, :-1] / codes.shape[1], np.nan)

    def _claims_to_be_right(self, columns: pd.DataFrame) -> Floats:
        answers = [column.name for column in self.schema.columns if column.kind == "category"]
        codes = np.full(len(columns), RIGHT)
        support = agreement(columns[answers]) * self._confidences(columns, codes)
        return support[:, None] * (np.arange(self.n_classes) == RIGHT)

    def _confidences(self, columns: pd.DataFrame, answers: Ints) -> Floats:
        if self.scale is None:
            return np.ones(len(columns))
        shares, is_off = self.scale.read(numbers_in(columns.iloc[:, -1]))
        if self.score_about is not None:
            shares = np.where(answers == self.score_about, shares, 1 - shares)
        return np.where(is_off, _OFF_SCALE, np.fmax(shares.clip(max=1), _LEAST))

    def _distributions(self, columns: pd.DataFrame) -> Floats:
        """A row whose likeliest class is unknown has no answer: the next is not what was said."""
        assert self.about is not None
        assert self.scale is not None
        numbers = numbers_in_table(columns)
        is_known = self.about >= 0
        unnamed = self.n_classes - is_known.sum()
        is_empty = numbers.is_empty & self.may_have_gaps
        has_gaps = is_empty.any(axis=1)
        is_whole = ~has_gaps & (unnamed == 0)
        stated = np.where(is_empty, 0, self.scale.weights(numbers, is_whole))
        totals = stated.sum(axis=1)
        weights = np.zeros((len(stated), self.n_classes))
        if unnamed:  # they share what is left
            weights += np.where(has_gaps, 0, 1 - totals).round(6).clip(0)[:, None] / unnamed
        weights[:, self.about[is_known]] = stated[:, is_known]
        weights = np.hstack([weights, stated[:, ~is_known]])
        is_open = has_gaps & (totals > 0) & (totals < 1)  # the rest may be no class's at all
        distributions = np.where(is_open[:, None], weights, as_distributions(weights))
        answers = weights.argmax(axis=1)
        is_off = (stated < 0).any(axis=1) | (~is_whole & (totals > 1 + SUM_ROUNDING))
        distributions[is_off] = 0
        distributions[is_off, answers[is_off]] = _OFF_SCALE
        distributions[np.isnan(totals) | (answers >= self.n_classes)] = np.nan
        return distributions[:, : self.n_classes]


def is_off_scale(given: Floats) -> Bools:
    """Mark the rows of `Given.read` whose score is outside the certified scale."""
    return given.max(axis=1) == _OFF_SCALE


def as_distributions(weights: np.ndarray) -> Floats:
    """Divide each row by its sum. It is NaN where that makes no distribution."""
    total = np.where((weights >= 0).all(axis=1), weights.sum(axis=1), 0)
    return weights / np.where(total > 0, total, np.nan)[:, None]


def _schema(answers: Sequence[str], numbers: Sequence[str], classes: Sequence[str]) -> Schema:
    categories = (Column(name, "category", "given", levels=tuple(classes)) for name in answers)
    return Schema((*categories, *(Column(name, "number", "given") for name in numbers)))


def _columns(names: Sequence[str], cells: pd.DataFrame) -> pd.DataFrame:
    """Give the columns as they stand, found under any spelling of their names."""
    return Layout.named(tuple(names)).arranged(cells).set_axis(list(names), axis=1)


def _answers_and_scores(
    columns: pd.DataFrame, classes: Sequence[str]
) -> tuple[list[str], list[str]]:
    """Give the columns of each kind. Where classes are numbers, the cells alone may not tell."""
    names = list(columns)
    known = Answers(classes)
    codes = pd.DataFrame({name: known.codes(columns[name]) for name in names})
    numbers = pd.DataFrame({name: numbers_in(columns[name]).values for name in names})
    are_numbers = 2 * numbers.notna().sum() > (codes != MISSING).sum()
    are_classes = (codes >= 0).sum() > (codes == UNKNOWN).sum()
    are_measured = ((codes == UNKNOWN) & (numbers % 1 > 0)).any()
    scores = [n for n in names if are_numbers[n] and (are_measured[n] or not are_classes[n])]
    if len(names) > 1 and are_numbers.all():
        are_named = classes_named(names, classes) is not None
        if are_named and (scores or numbers.sum(axis=1).nunique() == 1):
            return [], names
        scores = scores or _scores_by_name(names)
    answers = [name for name in names if name not in scores]
    for name in answers:
        # Sampled answers stray, so several columns may each hold more that are no class.
        if len(answers) * (codes[name] >= 0).sum() <= (codes[name] == UNKNOWN).sum():
            or_score = ", or a confidence as a number" if len(names) > 1 else ""
            raise InputError(
                f"The given column {name!r} must hold answers spelled like the classes "
                f"({listed(classes)}){or_score}, but most of its values are not. {VERDICT_HINT}"
            )
    return answers, scores


def _verdict_hint(classes: Sequence[str]) -> str:
    could_be_verdicts = len(classes) == 2 or (match_verdicts(pd.Series(classes)) >= 0).any()
    return f" {VERDICT_HINT}" if could_be_verdicts else ""


def _scores_by_name(names: Sequence[str]) -> list[str]:
    """Find the scores among columns whose every number could be a class."""
    if are_named_alike(names):
        return []
    scores = [name for name in names if SCORE_NAME.search(fold(name))]
    if len(names) == 2 and len(scores) != 1:
        raise InputError(
            f"The given columns {listed(names)} may be two answers, or an answer and its "
            "confidence, since the classes are numbers too. Name them alike, as in 'answer_1' and "
            "'answer_2', or name one of them 'confidence'."
        )
    return scores
