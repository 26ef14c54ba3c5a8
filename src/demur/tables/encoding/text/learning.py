"""A text's linear model is fitted here, and answers its training rows out of fold.

It learns from a random sample of about 15 million characters at most. A text that by itself tells
nothing of the classes gives no probabilities. `logistic` adds the other columns' effects to them,
and the other methods take them as numbers.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from demur._core.arrays import Floats, Ints
from demur._core.seeds import stream
from demur._core.threads import thread_map
from demur.tables.encoding.text.model import TextInputs, TextModel
from demur.tables.encoding.text.sentences import SentenceEncoder
from demur.tables.encoding.text.solver import fit_weights
from demur.tables.encoding.text.terms import MOST_CHARACTERS, TermCounts, tallied
from demur.tables.folds import Labels, assign_folds
from demur.tables.parsing.spelling import arrow_text
from demur.tables.privacy import FEWEST_ROWS

_FOLDS = 5
_STRENGTHS = (30.0, 4.0, 0.5)  # scikit-learn's C
_VALIDATION_ROWS = 1_000
_SHARPEST = 4.0
_LEAST_GAIN = 2.0  # in log likelihood: less is what chance gives
# These bound the memory that a fit takes, and the model file.
_MOST_ENTRIES = 30_000_000
_MOST_TERMS = 60_000
_MOST_WEIGHTS = 4_000_000


def learn_text(
    column: pd.Series,
    labels: Labels,
    records: Ints | None = None,
    sentences: SentenceEncoder | None = None,
) -> tuple[TextModel, Floats]:
    """Give the model, and each row as it is encoded without that row, its copies or its group.

    With `records`, a number that copies share, no rare term is stored.
    """
    fewest_rows = 2 if records is None else FEWEST_ROWS
    records = np.arange(len(column)) if records is None else records
    ties = records if labels.groups is None else labels.groups
    is_tied = not pd.Index(ties).is_unique
    folds = assign_folds(Labels(labels.y, labels.n_classes, ties if is_tied else None), _FOLDS, 0)
    folds = np.unique(folds, return_inverse=True)[1]
    rows = _affordable_rows(column, sentences)
    texts = column.iloc[rows]
    most_terms = min(_MOST_TERMS, _MOST_WEIGHTS // labels.n_classes)
    terms = TermCounts.of(texts)
    inputs, known = _vocabulary(terms, records[rows], ties[rows], fewest_rows, most_terms)
    if sentences:
        inputs = _with_sentences(inputs, sentences, texts)
    matrix = inputs.transform(texts, terms)
    model, by_fold = _TextRegression(matrix, labels.take(rows), folds[rows]).models(
        inputs, folds.max()
    )
    encoded = np.empty((len(column), model.width))
    encoded[rows, -1] = known
    for fold, without in enumerate(by_fold):
        others = np.setdiff1d(np.flatnonzero(folds == fold), rows, assume_unique=True)
        encoded[others] = without.encode(column.iloc[others])
        if model.width > 1:
            held = folds[rows] == fold
            encoded[rows[held], :-1] = without.answers(matrix[held])
    return model, encoded


def _affordable_rows(column: pd.Series, sentences: SentenceEncoder | None) -> Ints:
    lengths = pc.utf8_length(arrow_text(column)).to_numpy().clip(1, MOST_CHARACTERS)
    entries = 2 * lengths.astype(np.int64) + (500 if sentences else 0)
    order = stream(0, "texts").permutation(len(column))
    return np.sort(order[entries[order].cumsum() <= _MOST_ENTRIES])


def _vocabulary(
    terms: TermCounts, records: Ints, ties: Ints, fewest_rows: int, most_terms: int
) -> tuple[TextInputs, Floats]:
    """Give the commonest terms, and the share of each row's wording that the untied rows make
    known.
    """
    counts = terms.counts
    is_first = ~pd.Index(records).duplicated()
    row_of_entry = np.arange(len(records)).repeat(np.diff(counts.indptr))
    rows = np.bincount(counts.indices[is_first[row_of_entry]], minlength=len(terms.names))
    if len(rows) > most_terms:
        fewest_rows = max(fewest_rows, np.sort(rows)[-most_terms - 1] + 1)
    kept = np.flatnonzero(rows >= fewest_rows)
    kept = kept[terms.names[kept].argsort()]  # as the order of first use would spell out a text
    rarity = 1 + np.log((1 + is_first.sum()) / (1 + rows[kept]))
    tie, distinct = pd.factorize(ties)
    own = 1
    if len(distinct) < len(ties) and counts.nnz:
        within = (tallied(tie[is_first], is_first, len(distinct)).T @ (counts > 0)).tocsr()
        within.sum_duplicates()
        own = within[tie[row_of_entry], counts.indices]
    known = terms.share(rows[counts.indices] - own >= fewest_rows)
    return TextInputs(tuple(terms.names[kept]), rarity), known


def _with_sentences(inputs: TextInputs, sentences: SentenceEncoder, texts: pd.Series) -> TextInputs:
    """The vectors are centred and scaled, since some encoders put all texts close together."""
    vectors = sentences.encode(texts, 1)
    vectors = vectors[~np.isnan(vectors[:, 0])]
    if len(vectors) < FEWEST_ROWS or not np.ptp(vectors, axis=0).any():
        return inputs
    spread = float(np.sqrt(vectors.var(axis=0, dtype=np.float64).sum()))
    return replace(inputs, sentences=sentences, centre=vectors.mean(axis=0), spread=spread)


@dataclass(frozen=True)
class _TextRegression:
    matrix: Any
    labels: Labels
    folds: Ints

    def models(self, inputs: TextInputs, last_fold: int) -> tuple[TextModel, list[TextModel]]:
        """Fit the model of all rows, and for each fold that of the others."""
        folds = range(last_fold + 1)
        strength, fits = self._best_strength(folds)
        fits += thread_map(lambda fold: self._fit(fold, strength), folds[len(fits) :])
        sharpness, loss = self._calibrated(fits)
        ignorant = -self._prior[self.labels.y].sum()
        if ignorant - loss < _LEAST_GAIN:
            silent = TextModel(inputs, np.zeros((0, 0)), np.zeros(0), 0.0)
            return silent, [silent] * len(folds)
        intercepts = (1 - sharpness) * self._prior
        explained = float(1 - loss / ignorant)
        whole, *by_fold = (
            TextModel(inputs, (sharpness * weights).astype(np.float16), intercepts, explained)
            for weights in (self._fit(None, strength), *fits)
        )
        return whole, by_fold

    @property
    def _prior(self) -> Floats:
        return log_softmax(np.log(self.labels.counts.clip(0.1)))

    def _fit(self, held: int | None, strength: float) -> Floats:
        rows = self.folds != held
        return fit_weights(self.matrix[rows], self.labels.y[rows], self.labels.n_classes, strength)

    def _best_strength(self, folds: range) -> tuple[float, list[Floats]]:
        """Strengthen the penalty while the first folds' loss falls. Give their weights too."""
        tested = folds[: np.searchsorted(np.bincount(self.folds).cumsum(), _VALIDATION_ROWS) + 1]
        least_loss = np.inf
        for strength in _STRENGTHS:
            fits = [self._fit(fold, strength) for fold in tested]
            if (loss := self._calibrated(fits)[1]) >= least_loss:
                break
            best = (strength, fits)
            least_loss = loss
        return best

    def _calibrated(self, fits: list[Floats]) -> tuple[float, float]:
        """Tell how far to stretch the scores from the classes' prior, and the log loss that is
        left.
        """
        held = [self.folds == fold for fold in range(len(fits))]
        prior = self._prior
        scores = np.vstack([self.matrix[rows] @ w for rows, w in zip(held, fits, strict=True)])
        truth = np.arange(len(scores)), np.concatenate([self.labels.y[rows] for rows in held])

        def loss(sharpness: float) -> float:
            return -log_softmax(prior + sharpness * (scores - prior), axis=1)[truth].sum()

        best = minimize_scalar(loss, bounds=(0, _SHARPEST), options={"xatol": 0.02})
        return best.x, best.fun
