"""A cascade's gates are fixed before its test, and never by a tested row's own outcome."""

from dataclasses import dataclass

import numpy as np

from demur._core.arrays import Bools, Floats, Ints
from demur.evidence.evidence import Evidence
from demur.model.cascade import Routed
from demur.rejection.walks import ACCEPT_ALL
from demur.tables.later import LaterAnswers

_STEPS = 50  # of the rows, at which a gate may stand
_SHOWN = np.linspace(0.1, 1, 10)


@dataclass(frozen=True)
class Gating:
    """This holds what every stage says of the cross-validated rows."""

    first: Evidence
    """A row that the first stage did not answer has a reliability of minus infinity."""
    later: LaterAnswers
    is_barred: Bools
    """These rows go to a person, whatever any stage says."""

    def gates(self, accuracy: float, rows: Bools | bool = True) -> Floats:
        """A stage keeps the rows where it errs less than halfway from the last stage's rate to the
        rate allowed. Such rows leave room in the promise, and a later call would gain little.
        """
        scores = np.column_stack([self.first.reliability, self.later.scores])
        is_wrong = self._are_wrong()
        worth = (1 - accuracy + is_wrong[:, -1:]) / 2 - is_wrong
        is_open = rows & ~self.is_barred
        gates = []
        for own, worths in zip(scores.T[:-1], worth.T, strict=False):
            answered = is_open & np.isfinite(own)
            gates.append(_best_gate(own[answered], worths[answered]))
            is_open = is_open & (own <= gates[-1])
        return np.array(gates)

    def tested_gates(self, accuracy: float) -> Floats:
        """Under cross-fitting, each fold's rows meet the gates that the other folds chose."""
        folds = self.first.folds
        if self.first.scheme.is_exact or folds is None:
            return self.gates(accuracy)
        names, codes = np.unique(folds, return_inverse=True)
        return np.array([self.gates(accuracy, folds != fold) for fold in names])[codes]

    def alternatives(self, gates: Floats) -> list[Floats]:
        """Vary the first gate, so that its stage keeps no row, a tenth, two tenths and so on."""
        scores = self.first.reliability.clip(0)
        firsts = np.quantile(scores, _SHOWN, method="lower") if len(scores) else []
        return [np.append(first, gates[1:]) for first in {*firsts, ACCEPT_ALL}]

    def kept(self, gates: Floats) -> float:
        """Give the share of the rows that the first stage keeps."""
        return float(np.mean((self.first.reliability > gates[0]) & ~self.is_barred))

    def routed(self, gates: Floats) -> Routed:
        return Routed.of(
            self.first.prediction, self.first.reliability, self.later, gates, self.is_barred
        )

    def evidence(self, gates: Floats) -> Evidence:
        return self.routed(gates).evidence(self.first)

    def _are_wrong(self) -> Bools:
        """Where every row is tested as it is, the last source's answer stands in for the class."""
        answers = np.column_stack([self.first.prediction, self.later.prediction])
        last_has_answer = np.isfinite(self.later.scores[:, -1])
        truth: Ints = self.first.truth
        if not self.first.scheme.learns:
            truth = np.where(last_has_answer, answers[:, -1], answers[:, 0])
        is_wrong = answers != truth[:, None]
        is_wrong[:, -1] |= ~last_has_answer
        return is_wrong


def lowered(gates: Floats, first_scores: Floats, later: LaterAnswers, accuracy: float) -> Floats:
    """Let a stage also keep the rows below its gate where many lack the next answer.

    Cases that were kept in service have none, and would each count as an error in a renewal.
    """
    gates = gates.copy()
    is_open = np.ones(len(first_scores), bool)
    for stage, scores in enumerate([first_scores, *later.scores.T[:-1]]):
        below = is_open & np.isfinite(scores) & (scores <= gates[stage])
        worth = np.where(later.is_unasked[below, stage], 1, accuracy - 1)
        gates[stage] = min(gates[stage], _best_gate(scores[below], worth))
        is_open &= (scores <= gates[stage]) & ~later.is_unasked[:, stage]
    return gates


def _best_gate(scores: Floats, worth: Floats) -> float:
    """Give the gate above which the rows are worth most in all. Equal scores stay together."""
    if not len(scores):
        return np.inf
    order = np.argsort(-scores, kind="stable")
    ranked = scores[order]
    steps = np.linspace(0, len(ranked) - 1, _STEPS + 1).astype(int)[1:]
    kept = np.searchsorted(-ranked, -ranked[steps], side="right")
    totals = worth[order].cumsum()[kept - 1]
    if totals.max() <= 0:
        return np.inf
    count = kept[totals.argmax()]
    return float(ranked[count - 1 : count + 1].mean()) if count < len(ranked) else ACCEPT_ALL
