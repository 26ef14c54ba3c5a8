"""A model together with its accept rule: the one path from cells to decisions."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Floats, Ints
from demur._core.serialization import stored
from demur.certified.familiarity import Familiarity
from demur.certified.monitoring.drift import Profile
from demur.certified.scores import Calibration, Output, Ranker, assess
from demur.rejection.assessment import Assessment
from demur.settings.table import FileSettings
from demur.tables.encoding.encoded import Encoded
from demur.tables.given import as_distributions
from demur.tables.preprocessor import Preprocessor

ClassName = str | int | float | bool


@dataclass(frozen=True)
class Judgement:
    """All that is known of rows before a threshold is applied."""

    data: Encoded
    objections: np.ndarray
    said: Assessment
    """By the classifier, in the codes of the classes that it was trained on."""
    prediction: Ints
    reliability: Floats


@stored("certified-model")
@dataclass(frozen=True)
class CertifiedModel:
    preprocessor: Preprocessor
    familiarity: Familiarity
    trained: Ints
    """The classes that had training rows."""
    classifier: Any
    ranker: Ranker
    classes: tuple[ClassName, ...]
    thresholds: Floats
    """Per predicted class: what reliability must exceed. Infinite where nothing is certified."""
    certificate: dict[str, Any]
    calibration: Calibration | None = None
    """For a probability model's p-values. It enters no prediction, reliability or deferral."""
    profile: Profile | None = None
    """Of the hold-out, for audits."""

    def judge(self, cells: pd.DataFrame, settings: FileSettings | None = None) -> Judgement:
        data, problems = self.preprocessor.transform(cells, settings)
        if data.given is not None:
            data = replace(data, given=as_distributions(data.given[:, self.trained]))
        objections = self.familiarity.reasons(data, self.preprocessor.schema.features)
        objections[problems != ""] = "unreadable: " + problems[problems != ""]
        said = assess(self.classifier, data)
        prediction, scores = self.ranker.rank(said)
        return Judgement(data, objections, said, self.trained[prediction], scores)

    def accepts(self, judged: Judgement) -> Bools:
        return (judged.objections == "") & (judged.reliability > self.thresholds[judged.prediction])

    def decide(
        self,
        cells: pd.DataFrame,
        settings: FileSettings | None = None,
        significance: float | None = None,
    ) -> pd.DataFrame:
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
            **dict(zip(self.p_columns, typical.p_values.T, strict=True)),
        }
        if significance is not None:
            columns["prediction_set"] = self._sets(
                typical.p_values > significance, judged.prediction
            )
        return pd.DataFrame(columns, index=cells.index)

    @property
    def p_columns(self) -> list[str]:
        is_mct = self.ranker.output == Output.CORRECTNESS
        return [f"p_{name}" for name in (("correct", "incorrect") if is_mct else self.classes)]

    def per_class(self, values: Floats, untrained: float) -> Floats:
        """From a column per trained class to one per class."""
        widened = np.full((len(values), len(self.classes)), untrained)
        widened[:, self.trained] = values
        return widened

    def _typicalness(self, judged: Judgement) -> Assessment:
        if self.ranker.output == Output.CORRECTNESS:
            return judged.said
        if self.calibration:
            p_values = self.calibration.p_values(self.per_class(judged.said.p_values, 0.0))
        else:
            least = 1 / (self.certificate["training_rows"] + 1)
            p_values = self.per_class(judged.said.p_values, least)
        return Assessment.of(p_values, judged.prediction)

    def _reasons(self, judged: Judgement) -> np.ndarray:
        is_certified = np.isfinite(self.thresholds)
        uncertified = "class not certified" if is_certified.any() else "nothing certified"
        by_class = np.where(is_certified, "low reliability", uncertified)
        return np.where(judged.objections != "", judged.objections, by_class[judged.prediction])

    def _sets(self, plausible: Bools, prediction: Ints) -> np.ndarray:
        """Class names between bars. MCT's "incorrect" stands for all other classes."""
        if self.ranker.output == Output.CORRECTNESS:
            is_answer = prediction[:, None] == np.arange(len(self.classes))
            plausible = np.where(is_answer, plausible[:, :1], plausible[:, 1:])
        sets, which = np.unique(plausible, axis=0, return_inverse=True)
        names = np.array(self.classes).astype(str)
        return np.array([" | ".join(names[members]) for members in sets], str)[which]
