"""A state is the work as the ledger had it at one moment."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Ints
from demur.evidence.batch import Batch, Checked, Proof
from demur.service.label.rounds import Round

_ENOUGH_ANSWERED = 0.85  # of a round, so that the next is ready in time and no skipped row holds it


@dataclass(frozen=True)
class State:
    classes: list[str]
    batch: Batch
    checked: Checked
    people: np.ndarray
    """This tells who gave each record's latest answer."""
    waiting: pd.DataFrame
    rounds: int
    round: Round | None
    proof: Proof | None

    @cached_property
    def is_asked(self) -> Bools:
        is_asked = self.checked.is_answered.copy()
        is_asked[self.waiting["record"]] = True
        return is_asked

    @cached_property
    def due(self) -> Ints:
        """Give the records that the proof needs next: the drawn, and then those beyond the walk."""
        assert self.proof is not None
        assert self.round is not None
        is_open = ~self.checked.is_answered
        if not self.proof.is_sampled(self.checked):
            return self.proof.drawn[is_open[self.proof.drawn]]
        records = pd.unique(np.concatenate([self.round.picks, np.flatnonzero(is_open)]))
        return records[(is_open & ~self.proof.kept(self.checked))[records]]

    @property
    def is_done(self) -> bool:
        return self.proof is not None and not len(self.due)

    @property
    def needs_round(self) -> bool:
        if self.round is None or self.proof is not None:
            return self.round is None
        answered = self.checked.is_answered[self.round.picks].sum()
        return answered >= _ENOUGH_ANSWERED * min(self.round.size, len(self.round.picks))

    @property
    def is_forecast_exact(self) -> bool:
        return self.proof is not None and self.proof.is_sampled(self.checked)

    @property
    def total(self) -> int | None:
        """Tell how many records will have been read in the end, as far as that is known."""
        if self.is_forecast_exact:
            return int(self.checked.is_answered.sum()) + len(self.due)
        return (self.round.total or None) if self.round else None
