"""A model and its accept rule form the one path from cells to decisions."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Floats, Ints
from demur._core.serialization import NotStorableError, digest, stored
from demur.catalogue import Output
from demur.classifiers.fitted.given import with_score
from demur.evidence.evidence import Evidence
from demur.evidence.sampling import Sampling
from demur.model.cascade import Cascade, Routed
from demur.model.certificate import Certificate, short_id
from demur.model.familiarity import Familiarity
from demur.model.profile import Profile
from demur.model.reasons import Reasons
from demur.model.scores import Calibration, Ranker, assess
from demur.model.segments import OTHER, Segments
from demur.model.tally import ClassName
from demur.model.valuation import Valuation
from demur.rejection.assessment import Assessment
from demur.settings.table import FileSettings
from demur.tables.encoding.encoded import Encoded
from demur.tables.given import as_distributions
from demur.tables.later import LaterAnswers
from demur.tables.parsing.case import Rows, as_frame
from demur.tables.parsing.conventions import Conventions
from demur.tables.parsing.free_form import as_written
from demur.tables.preprocessor import Preprocessor

if TYPE_CHECKING:
    from demur.model.propensity import Propensity

_WORDS = ("reason", "reason_code", "model_id", "decision_id", "decided_at")
_TEXT = pd.StringDtype(na_value=np.nan)


@dataclass(frozen=True)
class Judgement:
    """A judgement holds all that is known of rows before a threshold is applied."""

    data: Encoded
    objections: Reasons
    assessment: Assessment
    """This is the classifier's, in the codes of the classes that it was trained on."""
    prediction: Ints
    reliability: Floats
    segments: Ints
    values: Floats | None = field(default=None, kw_only=True)
    routed: Routed | None = None
    """A cascade's rows have this."""
    answers: np.ndarray | None = None
    """These are the rows' free-form answers, where the prediction is only a verdict on them."""

    def evidence(self, truth: Ints, sampling: Sampling) -> Evidence:
        rows = truth, self.prediction, self.reliability, self.segments
        evidence = Evidence(*rows, sampling.readings(), values=self.values)
        if self.routed:
            return self.routed.evidence(evidence)
        return evidence.deferring(self.objections.any)


@dataclass(frozen=True)
class Predictor:
    """A predictor is all of a model that is fixed before it is tested."""

    preprocessor: Preprocessor
    familiarity: Familiarity
    propensity: "Propensity | None"
    trained: Ints
    """The classes that had training rows."""
    classifier: Any
    ranker: Ranker
    classes: tuple[ClassName, ...]
    segments: Segments | None
    valuation: Valuation | None = field(default=None, kw_only=True)
    cascade: Cascade | None = field(default=None, kw_only=True)

    @property
    def columns(self) -> tuple[str, ...]:
        """Name the columns that a table to be decided must have."""
        segment = [self.segments.column] if self.segments else []
        value = [self.valuation.column] if self.valuation else []
        return tuple(dict.fromkeys([*self.preprocessor.columns, *segment, *value]))

    @property
    def later_columns(self) -> tuple[str, ...]:
        """Name the columns that a case needs only once it comes back from a later source."""
        return self.cascade.columns if self.cascade else ()

    def judge(
        self,
        cells: Rows,
        settings: FileSettings | None = None,
        conventions: Conventions | None = None,
    ) -> Judgement:
        data, problems = self.preprocessor.transform(cells, settings, conventions)
        if data.given is not None and len(self.trained) < len(self.classes):  # as in format 1
            data = replace(data, given=as_distributions(data.given[:, self.trained]))
        objections = self.familiarity.reasons(data, self.preprocessor.schema.features)
        if self.cascade:  # whose next stage may answer
            objections = objections.add("", objections.are("no_given_answer"))
        segments = np.zeros(len(data), np.int64)
        if self.segments:
            segments = self.segments.codes(cells)
            in_no_segment = (segments == OTHER) & ~objections.any
            objections = objections.add("segment_not_certified", in_no_segment)
        if self.propensity:
            excluded = self.propensity.excludes(with_score(data)) & ~objections.any
            objections = objections.add("like_unlabelled", excluded)
        values = None
        if self.valuation:
            values = self.valuation.read(cells, settings, conventions)
            objections = self.valuation.objecting(objections, values, segments)
        unread = problems != ""
        objections = objections.add("unreadable", unread, problems[unread])
        assessment = assess(self.classifier, data)
        prediction, scores = self.ranker.rank(assessment)
        judged = Judgement(
            data, objections, assessment, self.trained[prediction], scores, segments, values=values
        )
        judged = replace(judged, answers=self._free_form_answers(cells))
        return _through(self.cascade, judged, as_frame(cells)) if self.cascade else judged

    def own_answers(self, assessment: Assessment) -> Ints:
        """The p-values are about these, even where a cascade's later stage answers."""
        return self.trained[assessment.prediction]

    def _free_form_answers(self, cells: Rows) -> np.ndarray | None:
        given = self.preprocessor.given
        if given is None or not given.is_free_form:
            return None
        return as_written(given.answers_in(as_frame(cells)))

    def by_hypothesis(self, assessment: Assessment, untrained: float = 0.0) -> Floats:
        """Give the p-values with a column for every class, trained or not. MCT's two stay as they
        are.
        """
        if self.ranker.output == Output.CORRECTNESS:
            return assessment.p_values
        widened = np.full((len(assessment.p_values), len(self.classes)), untrained)
        widened[:, self.trained] = assessment.p_values
        return widened

    def hypothesis(self, prediction: Ints, classes: Ints) -> Ints:
        """The column of `by_hypothesis` that speaks of these classes."""
        is_mct = self.ranker.output == Output.CORRECTNESS
        return (classes != prediction).astype(np.int64) if is_mct else classes

    @property
    def p_columns(self) -> list[str]:
        is_mct = self.ranker.output == Output.CORRECTNESS
        return [f"p_{name}" for name in (("correct", "incorrect") if is_mct else self.classes)]


@stored("certified-model")
@dataclass(frozen=True)
class CertifiedModel(Predictor):
    thresholds: Floats
    """These are the certificate's, which a file must hold twice alike."""
    certificate: Certificate
    calibration: Calibration | None
    """This gives the p-values. It enters no prediction, reliability or deferral."""
    profiles: tuple[Profile, ...]
    """These describe the evidence under its first reading and its last, for audits."""
    learner: dict[str, Any] | None = None
    """Describes the estimator of Demur's that the caller passed in place of a method's name."""

    def __post_init__(self) -> None:
        if not np.array_equal(np.atleast_2d(self.thresholds), self.certificate.thresholds):
            raise ValueError("The thresholds are not those of the certificate.")

    @cached_property
    def model_id(self) -> str:
        """A short name, made from all that decides. A file keeps the one that it was saved with."""
        parts: list[Any] = [self.columns, self.preprocessor.encoder, self.familiarity, self.ranker]
        parts += [self.classes, self.segments, self.propensity, self.thresholds, self.calibration]
        parts += filter(None, [self.valuation, self.cascade])
        try:
            return short_id(digest([*parts, self.classifier]))
        except (NotStorableError, ValueError):  # the calibration holds an outside model's scores
            return short_id(digest(parts))

    def named(self, model_id: str) -> "CertifiedModel":
        named = replace(self)
        vars(named)["model_id"] = model_id
        return named

    def needs(self, judged: Judgement) -> Floats:
        """For each row, tell what its reliability must exceed."""
        return self.certificate.thresholds[judged.segments, judged.prediction]

    def accepts(self, judged: Judgement) -> Bools:
        return ~judged.objections.any & (judged.reliability > self.needs(judged))

    def decide(
        self,
        cells: Rows,
        settings: FileSettings | None = None,
        significance: float | None = None,
        conventions: Conventions | None = None,
    ) -> pd.DataFrame:
        """The columns that `demur predict` adds."""
        decisions = self.decisions(cells, settings, significance, conventions)
        return decision_frame(decisions, cells.index)

    def decisions(
        self,
        cells: Rows,
        settings: FileSettings | None = None,
        significance: float | None = None,
        conventions: Conventions | None = None,
    ) -> dict[str, np.ndarray]:
        """Tell what `decide` gives, as plain arrays."""
        return self.decisions_on(self.judge(cells, settings, conventions), significance)

    def decisions_on(self, judged: Judgement, significance: float | None) -> dict[str, np.ndarray]:
        reasons = self._reasons(judged)
        typical = self._typicalness(judged)
        columns = {
            "prediction": self.answers(judged),
            "accepted": ~reasons.any,
            "reason": reasons.prose,
            "reason_code": reasons.codes,
            "reliability": judged.reliability,
            "credibility": typical.credibility,
            "confidence": typical.confidence,
            **dict(zip(self.p_columns, typical.p_values.T, strict=True)),
        }
        if significance is not None:
            plausible = typical.p_values > significance
            columns["prediction_set"] = self._sets(plausible, self.own_answers(judged.assessment))
        if judged.routed:
            columns["stage"] = judged.routed.were_needed(self.thresholds, judged.segments) + 1
        columns["model_id"] = np.array([self.model_id], object).repeat(len(judged.data))
        return columns

    def answers(self, judged: Judgement) -> np.ndarray:
        """Give each row's answer as people read it."""
        return self._names[judged.prediction] if judged.answers is None else judged.answers

    @cached_property
    def _names(self) -> np.ndarray:
        return np.array(self.classes)

    @cached_property
    def _is_allowed(self) -> Bools:
        return pd.Index(self.classes).isin(self.certificate.answers)

    def _typicalness(self, judged: Judgement) -> Assessment:
        if self.calibration:
            assessment = self.ranker.floored(judged.assessment)
            p_values = self.calibration.p_values(self.by_hypothesis(assessment))
        else:
            least = 1 / (self.certificate.provenance.training_rows + 1)
            p_values = self.by_hypothesis(judged.assessment, least)
        return Assessment.of(p_values, self.hypothesis(judged.prediction, judged.prediction))

    def _reasons(self, judged: Judgement) -> Reasons:
        below = ~self.accepts(judged) & ~judged.objections.any
        if routed := judged.routed:  # no call is made for an answer that could not be accepted
            below |= routed.were_needed(self.thresholds, judged.segments) < routed.stages
        is_open = np.isfinite(self.certificate.thresholds)
        causes = {
            "low_reliability": below,
            "class_not_certified": np.isinf(self.needs(judged)),
            "segment_not_certified": (is_open.sum(axis=1) == 0)[judged.segments],
            "nothing_certified": not is_open.any(),
            "never_accepted": ~self._is_allowed[judged.prediction],
        }
        reasons = judged.objections
        for code, rows in causes.items():
            reasons = reasons.add(code, below & rows)
        return reasons

    def _sets(self, plausible: Bools, prediction: Ints) -> np.ndarray:
        """Class names between bars. MCT's "incorrect" stands for all other classes."""
        columns = self.hypothesis(prediction[:, None], np.arange(len(self.classes))[None])
        plausible = np.take_along_axis(plausible, columns, axis=1)
        sets, which = np.unique(plausible, axis=0, return_inverse=True)
        names = self._names.astype(str)
        return np.array([" | ".join(names[members]) for members in sets], str)[which]


def _through(cascade: Cascade, first: Judgement, cells: pd.DataFrame) -> Judgement:
    """A row that the first stage did not answer goes on to the next."""
    given = first.data.given
    is_unanswered = given is not None and np.isnan(given[:, 0])
    scores = np.where(is_unanswered, -np.inf, first.reliability)
    later = LaterAnswers.read(cascade.sources, cells)
    routed = Routed.of(first.prediction, scores, later, cascade.gates, first.objections.any)
    return replace(
        first,
        objections=cascade.reasons(first.objections, routed),
        prediction=routed.prediction,
        reliability=routed.reliability,
        routed=routed,
    )


def decision_frame(decisions: dict[str, Any], index: pd.Index) -> pd.DataFrame:
    """Words are text, even without rows."""
    words = [
        n for n, v in decisions.items() if n in _WORDS or (n == "prediction" and v.dtype == object)
    ]
    columns = decisions | {name: pd.array(decisions[name], dtype=_TEXT) for name in words}
    return pd.DataFrame(columns, index=index, copy=False)


def decision_records(decisions: dict[str, Any]) -> list[dict[str, Any]]:
    """A dictionary of plain values for each row."""
    rows = zip(*(values.tolist() for values in decisions.values()), strict=True)
    return [dict(zip(decisions, row, strict=True)) for row in rows]
