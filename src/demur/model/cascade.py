"""A cascade keeps a stage's answer where that stage is sure, and else asks the next.

Each stage has its own band of reliability, the first stage the highest. So a cascade is one accept
rule with one threshold, and is tested as any other model is.
"""

from dataclasses import dataclass, replace

import numpy as np

from demur._core.arrays import Bools, Floats, Ints
from demur._core.serialization import stored
from demur.evidence.evidence import Evidence
from demur.model.reasons import ASK_NEXT, Reasons
from demur.tables.given import Given
from demur.tables.later import LaterAnswers
from demur.tables.parsing.spelling import MISSING


@stored("stage-counts")
@dataclass(frozen=True)
class StageCounts:
    """These count the tested rows that came to one stage."""

    source: tuple[str, ...]
    """These are the columns of its answers. Demur's own model has none."""
    asked: int
    accepted: int
    right: int
    unanswered: int
    """So many were sent to it, but the table has no answer from it. They count as wrong."""


@dataclass(frozen=True)
class Routed:
    """For each row, this tells where in a cascade it stopped, and what that stage said."""

    stages: Ints
    """These count from 0."""
    n_stages: int
    prediction: Ints
    """Where the stage gave no answer, this is the first stage's."""
    reliability: Floats
    is_waiting: Bools
    is_unanswered: Bools
    is_barred: Bools
    """These go to a person, whatever any stage says."""
    is_off_scale: Bools

    @classmethod
    def of(
        cls, prediction: Ints, scores: Floats, later: LaterAnswers, gates: Floats, is_barred: Bools
    ) -> "Routed":
        """The first stage's `scores` are minus infinity where it has no answer.

        A stage keeps a row whose score exceeds its gate. Rows may have `gates` of their own.
        """
        every = np.column_stack([scores, later.scores])
        never = np.zeros(len(every), bool)
        is_unasked = np.column_stack([never, later.is_unasked])
        is_final = np.column_stack([is_barred, later.is_off_scale])
        stops = np.column_stack([every[:, :-1] > gates, ~never]) | is_unasked | is_final
        stages = stops.argmax(axis=1)
        own = np.arange(len(every)), stages
        has_answer = np.isfinite(every[own])
        answers = np.column_stack([prediction, later.prediction])[own]
        n_stages = every.shape[1]
        return cls(
            stages,
            n_stages,
            np.where(has_answer, answers, prediction),
            _in_band(every[own].clip(0), stages, n_stages),
            is_waiting=is_unasked[own],
            is_unanswered=~has_answer & ~is_unasked[own],
            is_barred=is_barred,
            is_off_scale=is_final[own] & ~is_barred,
        )

    @property
    def answered(self) -> Ints:
        """For each row, count the stages that have been asked."""
        return self.stages + ~self.is_waiting

    def were_needed(self, thresholds: Floats, segments: Ints) -> Ints:
        """Give the last stage to which each row must go: no later one could accept it."""
        stages = np.arange(self.n_stages)
        tops = _in_band(np.ones(self.n_stages), stages, self.n_stages)
        is_open = tops > thresholds.min(axis=1, keepdims=True)
        return np.minimum(self.stages, (is_open * stages).max(axis=1)[segments])

    def evidence(self, first: Evidence) -> Evidence:
        """A row that lacks its stage's answer would get one in service.

        Leaving it out would make the earlier, easier stages weigh too much. So it counts as
        accepted, with an unknown outcome.
        """
        best = _in_band(np.ones(len(first)), self.stages, self.n_stages)
        whole = replace(
            first,
            truth=np.where(self.is_waiting, MISSING, first.truth),
            prediction=self.prediction,
            reliability=np.where(self.is_waiting, best, self.reliability),
        )
        return whole.deferring(self.is_barred | self.is_unanswered | self.is_off_scale)


@stored("cascade")
@dataclass(frozen=True)
class Cascade:
    sources: tuple[Given, ...]
    """These answer the second stage and any after it."""
    gates: Floats
    """Each stage but the last has one."""

    def __post_init__(self) -> None:
        if np.shape(self.gates) != (len(self.sources),):
            raise ValueError("The gates are not those of the stages.")

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(name for source in self.sources for name in source.schema.features)

    def reasons(self, objections: Reasons, routed: Routed) -> Reasons:
        """Add to the `objections`, which come first, why a later stage accepts no answer."""
        waiting = routed.is_waiting
        names = (repr(self.sources[s - 1].schema.features[0]) for s in routed.stages[waiting])
        return (
            objections.add("no_given_answer", routed.is_unanswered & ~routed.is_barred)
            .add("off_scale", routed.is_off_scale)
            .add(ASK_NEXT, waiting, names)
        )


def _in_band(scores: Floats, stages: Ints, n_stages: int) -> Floats:
    return (n_stages - 1 - stages + scores) / n_stages
