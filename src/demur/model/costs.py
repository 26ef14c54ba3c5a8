"""A cost matrix tells what errors and deferrals cost, by class code."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from statistics import mode
from typing import Any

import numpy as np

from demur._core.arrays import Bools, Floats, Ints
from demur.model.tally import CostPerCase
from demur.settings.certify import Costs
from demur.tables.parsing.classes import class_code


@dataclass(frozen=True)
class CostMatrix:
    answers: Floats
    """True class × answer."""
    defer: float

    @classmethod
    def of(cls, costs: Costs, classes: Sequence[object]) -> "CostMatrix":
        code_of = partial(class_code, classes=classes, setting="The costs name")
        answers = costs.error * (1 - np.eye(len(classes)))
        for truth, by_answer in costs.errors.items():
            for answer, cost in by_answer.items():
                answers[code_of(truth), code_of(answer)] = cost
        return cls(answers, costs.defer)

    def as_setting(self, classes: Sequence[object]) -> dict[str, Any]:
        """The inverse of `of`."""
        usual = 1 - np.eye(len(classes))
        error = float(mode(self.answers[usual > 0].tolist() or [0]))
        errors: dict[str, dict[str, float]] = {}
        for truth, answer in np.argwhere(self.answers != error * usual):
            by_answer = errors.setdefault(str(classes[truth]), {})
            by_answer[str(classes[answer])] = float(self.answers[truth, answer])
        return {"defer": self.defer, "error": error, "errors": errors}

    def among(self, classes: Ints) -> "CostMatrix":
        return CostMatrix(self.answers[np.ix_(classes, classes)], self.defer)

    def savings(self, truth: Ints, prediction: Ints) -> Floats:
        """For each row, tell what accepting it saves against deferring it."""
        return self.defer - self.answers[truth, prediction]

    def per_case(self, truth: Ints, prediction: Ints, accepted: Bools) -> CostPerCase:
        savings = self.savings(truth, prediction) / max(len(truth), 1)
        return CostPerCase(
            model=float(self.defer - savings[accepted].sum()),
            deferring_all=self.defer,
            accepting_all=float(self.defer - savings.sum()),
        )
