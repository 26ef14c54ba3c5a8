"""Each round asks for rows that would have gone to a person anyway, and the last is the proof."""

import hashlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from demur._core.arrays import Bools, Ints
from demur._core.seeds import stream
from demur.errors import InputError, counted
from demur.evidence.batch import Batch, Proof
from demur.service.label.forecast import forecast
from demur.service.label.learning import Guess, Said
from demur.tables.parsing.spelling import MISSING

_VARIETY = 2  # a round is drawn from so many times its size of the least reliable records
_ANSWERS_OF_A_CLASS = 15
_LEAST_SAVING = 0.1


@dataclass(frozen=True)
class Pace:
    first: tuple[int, int]
    """The first round has a hundredth of the records, within these bounds."""
    growth: float
    least: float
    """A round pays only if it adds this share to the answers so far."""

    def first_size(self, records: int) -> int:
        return int(np.clip(records // 100, *self.first))


STEADY = Pace((30, 1000), growth=0.25, least=0.17)
BY_SHEET = Pace((100, 300), growth=1.5, least=0.3)


@dataclass(frozen=True)
class Round:
    """The ledger stores the latest, as plain arrays."""

    picks: Ints
    """These records are to be asked, in this order."""
    size: int
    """The round has so many. The others bridge the time until the next."""
    prediction: Ints
    total: int = 0
    """So many records are expected to have been read in the end, or 0 if nothing is known."""
    orders: Ints = field(default_factory=lambda: np.empty((0, 0), np.int64))
    rate: float = 0.0
    is_drawn: Bools = field(default_factory=lambda: np.empty(0, bool))
    """For the proof, this marks the rows of a fair sample of the whole table."""
    past: Said | None = None
    """This was said of the latest rounds' records, before they were asked."""

    @classmethod
    def of(cls, arrays: dict[str, Any]) -> "Round":
        past = [arrays.pop(name) for name in list(arrays) if name.startswith("past_")]
        return cls(**arrays, past=Said(*past) if past else None)

    def as_arrays(self) -> dict[str, Any]:
        own = {name: value for name, value in vars(self).items() if name != "past"}
        past = vars(self.past) if self.past else {}
        return own | {f"past_{name}": value for name, value in past.items()}

    def proof(self, batch: Batch, records: Ints) -> Proof | None:
        if not len(self.is_drawn):
            return None
        draws = np.bincount(records[self.is_drawn], minlength=len(batch.weights))
        return Proof(batch, self.prediction, self.orders, self.rate, draws)


def check_saves_work(batch: Batch, open_records: int, pace: Pace) -> None:
    """Even a flawless model needs a first round, and enough checks to find any errors."""
    if not open_records:
        raise InputError("Every row has a label already. If a model gave them, name them as given.")
    rows = int(batch.weights.sum())
    allowance = min(int((1 - claim.accuracy) * rows + 1e-9) for claim in batch.claims)
    rate = float(batch.least_rates(allowance, np.array(0)))
    first = pace.first_size(len(batch.weights)) - (len(batch.weights) - open_records)
    saved = (open_records - max(first, 0)) * (1 - rate)
    if saved < max(_LEAST_SAVING * open_records, 1):
        raise InputError(
            f"The table is too small to save any work: even a flawless model would need nearly all "
            f"of its {counted(open_records, 'open case')} read, as the claims allow only "
            f"{counted(allowance, 'wrong label')}. Label them all, or claim less."
            + ("" if rows == len(batch.weights) else " Identical rows count as one case (repeats).")
        )


def next_round(
    batch: Batch,
    latest: Ints,
    is_asked: Bools,
    guess: Guess | None,
    past: Said | None,
    pace: Pace,
    seed: int,
) -> Round:
    """`is_asked` marks the records that have an answer, or wait for one."""
    pool = np.flatnonzero(~is_asked)
    asked = int(is_asked.sum())
    # Were the draws the same after a fresh start from these labels, they would all be used up.
    random = stream(seed, "round", hashlib.sha256(pool.tobytes()).hexdigest())
    pool = random.permutation(pool)
    first = pace.first_size(len(is_asked))
    size = max(first, int(pace.growth * asked))
    if guess is None:
        nothing = np.full(len(is_asked), MISSING)
        if len(pool):
            return Round(pool, size, nothing)
        orders = np.empty((len(batch.claims), 0), np.int64)
        return Round(pool, 0, nothing, asked, orders, 0.0, np.zeros(batch.weights.sum(), bool))
    prediction = guess.said.prediction
    if len(pool) and (asked < first or (guess.has_source and past is None)):
        return Round(pool, first, prediction, past=_remembered(past, guess, pool[:first]))

    must_read, risks = _by_claim(batch, guess)
    due = pool[must_read[pool]]
    pool = pool[~must_read[pool]]
    orders = pool[np.argsort((risks * batch.weights)[:, pool], kind="stable")]
    expected = forecast(batch, latest, orders, risks)
    total = asked + len(due) + expected.checks
    picks = np.concatenate([due, least_reliable_first(orders)])
    worthwhile = len(due) + expected.beyond // 2
    # Until a few rounds have tested the risks on every class, they are no ground for a proof.
    enough = min(2 * first + _ANSWERS_OF_A_CLASS * guess.n_classes, len(is_asked) // 4)
    is_tested = asked >= enough
    if not guess.can_learn:
        size = len(due)  # the source's own finds, which raise a cap's allowance
    elif (
        past and is_tested and not _finds_pay(batch, latest, past, size, expected.rate * len(pool))
    ):
        size = min(size, worthwhile) if worthwhile >= max(pace.least * asked, first / 2) else 0
    if size and len(picks):
        if batch.doubtful_class is None:  # close calls teach the most, and the more so if varied
            close = pool[np.argsort((guess.margins[pool] - 1) * batch.weights[pool], kind="stable")]
            random.shuffle(close[: _VARIETY * size])
            picks = np.concatenate([due, close])
        return Round(picks, size, prediction, total, past=_remembered(past, guess, picks[:size]))
    is_drawn = random.random(batch.weights.sum()) < expected.rate
    return Round(picks, 0, prediction, total, orders, expected.rate, is_drawn)


def _finds_pay(batch: Batch, latest: Ints, past: Said, size: int, drawn: float) -> bool:
    """Tell whether another round would pay if it found as many as the last.

    A cap's allowance grows with the rows that are found, and the checks shrink alike. Until it
    allows a single miss, a proof would draw nearly every row anyway.
    """
    last_round = latest[past.records[-size:]]
    return any(
        batch.allowance(claim, latest) == 0
        or (last_round == claim.missed).sum() * drawn > (latest == claim.missed).sum() * size / 2
        for claim in batch.claims
        if claim.missed is not None
    )


def _remembered(past: Said | None, guess: Guess, records: Ints) -> Said:
    """Keep about two rounds, as a model soon outgrows them."""
    said = guess.said.take(records)
    if past is None:
        return said
    return past.take(slice(-len(records), None)).joined(said)


def least_reliable_first(orders: Ints) -> Ints:
    """Take from each claim's order in turn."""
    mixed = orders[:, ::-1].T.ravel()
    return mixed[np.sort(np.unique(mixed, return_index=True)[1])]


def _by_claim(batch: Batch, guess: Guess) -> tuple[Bools, np.ndarray]:
    """Mark what a person must read in any case, and give the risks of the rest.

    Under caps alone nothing vouches for the model's own finds, so each is read.
    """
    is_covered = np.array([claim.covers(guess.said.prediction, 0) for claim in batch.claims])
    has_accuracy = any(claim.missed is None for claim in batch.claims)
    must_read = np.asarray(~is_covered.all(axis=0) & (not has_accuracy))
    return must_read | guess.lacks_answer, guess.risks * is_covered
