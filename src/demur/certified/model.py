"""A model together with its accept rule: the one path from cells to decisions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from demur.arrays import Bools, Floats, Ints
from demur.certified.familiarity import Familiarity
from demur.certified.scores import assess, conformal_p_values, gives_probabilities, reliability
from demur.classifiers.pfsvc import PseudoFisher
from demur.classifiers.search import Reference
from demur.plain import parts_of, stored
from demur.rejection.assessment import Assessment
from demur.settings.table import FileSettings
from demur.tables.encoded import Encoded
from demur.tables.encoder import Encoder
from demur.tables.schema import Schema
from demur.typicalness.mct import MCTModel

ClassName = str | int | float | bool


def holds_training_rows(classifier: Any) -> bool:
    return any(isinstance(part, Reference | PseudoFisher) for part in parts_of(classifier))


@stored("intake")
@dataclass(frozen=True)
class Intake:
    """How cells become a model's input, and which rows no model should decide."""

    schema: Schema
    encoder: Encoder
    familiarity: Familiarity

    def read(
        self, cells: pd.DataFrame, settings: FileSettings | None
    ) -> tuple[Encoded, np.ndarray]:
        """The encoded rows, and per row an objection to it or an empty text."""
        parsed = self.schema.parse(cells, settings)
        data = self.encoder.transform(parsed.features)
        problems = np.asarray(parsed.problems, object)
        unfamiliar = self.familiarity.reasons(data, self.schema.features)
        return data, np.where(problems != "", "unreadable: " + problems, unfamiliar)


@dataclass(frozen=True)
class Judgement:
    """All that is known of rows before a threshold is applied."""

    data: Encoded
    objections: np.ndarray
    said: Assessment
    """By the model, in the codes of the classes that it was trained on."""
    prediction: Ints
    reliability: Floats


@stored("certified-model")
@dataclass(frozen=True)
class CertifiedModel:
    intake: Intake
    classifier: Any
    classes: tuple[ClassName, ...]
    trained: Ints
    """The classes that had training rows."""
    score: str
    thresholds: Floats
    """Per predicted class: what reliability must exceed. Infinite where nothing is certified."""
    calibration: Floats
    """For a probability model's p-values. It enters no prediction, reliability or deferral."""
    certificate: dict[str, Any]

    def judge(self, cells: pd.DataFrame, settings: FileSettings | None = None) -> Judgement:
        data, objections = self.intake.read(cells, settings)
        said = assess(self.classifier, data)
        scores = reliability(said, self.score)
        return Judgement(data, objections, said, self.trained[said.prediction], scores)

    def accepts(self, judged: Judgement) -> Bools:
        return (judged.objections == "") & (judged.reliability > self.thresholds[judged.prediction])

    def decide(self, cells: pd.DataFrame, settings: FileSettings | None = None) -> pd.DataFrame:
        """The columns that `demur predict` adds."""
        judged = self.judge(cells, settings)
        accepted, typical = self.accepts(judged), self._typicalness(judged)
        columns = {
            "prediction": np.array(self.classes)[judged.prediction],
            "accepted": accepted,
            "reason": np.where(accepted, "", self._reasons(judged)),
            "reliability": judged.reliability,
            "credibility": typical.credibility,
            "confidence": typical.confidence,
        }
        p_values = dict(zip(self.p_columns, typical.p_values.T, strict=True))
        return pd.DataFrame(columns | p_values, index=cells.index)

    @property
    def p_columns(self) -> list[str]:
        names = ("correct", "incorrect") if isinstance(self.classifier, MCTModel) else self.classes
        return [f"p_{name}" for name in names]

    def per_class(self, values: Floats, untrained: float) -> Floats:
        """From a column per trained class to one per class."""
        widened = np.full((len(values), len(self.classes)), untrained)
        widened[:, self.trained] = values
        return widened

    def _typicalness(self, judged: Judgement) -> Assessment:
        if isinstance(self.classifier, MCTModel):
            return judged.said
        if gives_probabilities(self.classifier):
            p_values = conformal_p_values(
                self.per_class(judged.said.p_values, 0.0), self.calibration
            )
        else:
            p_values = self.per_class(
                judged.said.p_values, 1 / (self.certificate["training_rows"] + 1)
            )
        return Assessment.of(p_values, judged.prediction)

    def _reasons(self, judged: Judgement) -> np.ndarray:
        uncertified = (
            "class not certified" if np.isfinite(self.thresholds).any() else "nothing certified"
        )
        by_class = np.where(np.isfinite(self.thresholds), "low reliability", uncertified)
        return np.where(judged.objections != "", judged.objections, by_class[judged.prediction])
