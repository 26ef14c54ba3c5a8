"""An assessment gives an answer, and the one number that is held against a threshold."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from demur._core.arrays import Bools, Floats, Ints, shares_of
from demur._core.serialization import stored
from demur.catalogue import CALIBRATED, Output
from demur.classifiers.fitted.base import ProbabilityModel
from demur.classifiers.fitted.given import GivenModel
from demur.rejection.assessment import Assessment
from demur.tables.encoding.encoded import Encoded

# The second score only breaks ties: p-values of under a billion rows lie further apart than this.
_TIE_BREAK = 1e-9

# For a probability model, credibility is the top probability, and confidence one minus the second.
SCORES = {"credibility": _TIE_BREAK, "margin": 0.5, "confidence": 1 - _TIE_BREAK}
BY_COST = "expected cost"


def assess(model: Any, data: Encoded) -> Assessment:
    if hasattr(model, "assess"):
        return model.assess(data)
    if hasattr(model, "answered"):
        return Assessment.of(*model.answered(data))
    return Assessment.of(model.probabilities(data))


def reliability(assessment: Assessment, score: str) -> Floats:
    """Mix credibility and confidence, from 0 to 1, in the proportion that `score` names."""
    return (1 - SCORES[score]) * assessment.credibility + SCORES[score] * assessment.confidence


@stored("ranker")
@dataclass(frozen=True)
class Ranker:
    output: str
    score: str
    costs: Floats | None = None
    """True class × answer."""
    floors: Floats | None = None
    """For each column, this holds the least p-value that every fold's model gave. The saved
    model has more rows and reaches lower ones, of which cross-fitted evidence knows nothing."""

    def floored(self, assessment: Assessment) -> Assessment:
        if self.floors is None:
            return assessment
        column = assessment.prediction * (self.output != Output.CORRECTNESS)
        floored = Assessment.of(np.maximum(assessment.p_values, self.floors), column)
        return replace(floored, prediction=assessment.prediction)

    def rank(self, assessment: Assessment) -> tuple[Ints, Floats]:
        """Give each row's answer and reliability: with costs, the cheapest and how cheap it is."""
        assessment = self.floored(assessment)
        if self.costs is None:
            return assessment.prediction, reliability(assessment, self.score)
        beliefs = self._beliefs(assessment, len(self.costs))
        # Class by class, as a matrix product may round differently with the number of rows.
        expected = np.zeros(beliefs.shape)
        for belief, costs in zip(beliefs.T, self.costs, strict=True):
            expected += belief[:, None] * costs
        prediction = np.where(
            self._keeps_answer(assessment), assessment.prediction, expected.argmin(axis=1)
        )
        cheapness = 1 - expected[np.arange(len(prediction)), prediction] / (self.costs.max() or 1)
        return prediction, (1 - _TIE_BREAK) * cheapness + _TIE_BREAK * assessment.credibility

    def probabilities(self, assessment: Assessment, n_classes: int) -> Floats:
        """Scaled p-values are no probabilities to keep, so the method's answer is put first."""
        beliefs = self._beliefs(assessment, n_classes)
        if self.output not in CALIBRATED:
            beliefs[np.arange(len(beliefs)), assessment.prediction] = (
                beliefs.max(axis=1) + _TIE_BREAK
            )
            beliefs = shares_of(beliefs, axis=1)
        return beliefs

    def _keeps_answer(self, assessment: Assessment) -> Bools | bool:
        """Costs overrule neither a given answer, nor an outside estimator's own threshold."""
        if self.output == Output.PROBABILITIES:
            return assessment.prediction != assessment.p_values.argmax(axis=1)
        return self.output in (Output.VERIFIER, Output.CORRECTNESS)

    def _beliefs(self, assessment: Assessment, n_classes: int) -> Floats:
        """Probabilities; or p-values scaled to sum to one, which cross-validation then judges."""
        beliefs = shares_of(assessment.p_values, axis=1)
        if self.output != Output.CORRECTNESS:
            return beliefs
        is_answer = assessment.prediction[:, None] == np.arange(n_classes)
        return np.where(is_answer, beliefs[:, :1], beliefs[:, 1:] / max(n_classes - 1, 1))


@stored("calibration")
@dataclass(frozen=True)
class Calibration:
    """A calibration gives split-conformal p-values, with strangeness 1 - probability."""

    peers: tuple[Floats, ...]
    """For each trial class, this holds in order the probability that other rows got for their
    true class."""

    @classmethod
    def of(cls, probabilities: Floats, truth: Ints, mondrian: bool) -> "Calibration":
        of_truth = probabilities[np.arange(len(truth)), truth]
        classes = probabilities.shape[1]
        if mondrian:
            return cls(tuple(np.sort(of_truth[truth == trial]) for trial in range(classes)))
        return cls((np.sort(of_truth),) * classes)

    def p_values(self, probabilities: Floats) -> Floats:
        trials = zip(self.peers, probabilities.T, strict=True)
        return np.column_stack(
            [
                (np.searchsorted(peers, own, side="right") + 1) / (len(peers) + 1)
                for peers, own in trials
            ]
        )


@stored("verifier")
@dataclass(frozen=True)
class Verifier:
    source: GivenModel
    judge: ProbabilityModel | None
    """This is None where the source's own probabilities are taken at their word."""

    @property
    def chosen(self) -> dict[str, float]:
        return {f"judge__{key}": value for key, value in getattr(self.judge, "chosen", {}).items()}

    def assess(self, data: Encoded) -> Assessment:
        given, left = self.source.stated(data)
        answers = given.argmax(axis=1)
        if self.judge is not None:
            seen = data.joined(self.source.probabilities(data))
            return Assessment.of(self.judge.probabilities(seen), answers)
        others = np.arange(given.shape[1]) != answers[:, None]
        return Assessment.of(given + others * left / max(given.shape[1] - 1, 1), answers)
