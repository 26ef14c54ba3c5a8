"""All that only the report shows. `CertifiedClassifier.fit` computes none of it."""

from demur.certify.certification import Certification
from demur.certify.explaining.importance import importance
from demur.certify.explaining.slices import deferred_traits, slicings_of, weak_slices
from demur.model.certificate import Row
from demur.model.predictor import CertifiedModel
from demur.progress import log
from demur.race.plan import Plan, Planner

_FEWEST_TRAINING_ROWS = 50


def explanation(work: Certification, model: CertifiedModel, planner: Planner, plan: Plan) -> Row:
    """As `explanation.json` holds it."""
    data, _, evidence = work.tested(model, planner, plan)
    accepted = evidence.accepted(model.certificate.thresholds)
    slicings = list(slicings_of(data, model.preprocessor)) if accepted.any() else []
    weak, tests = weak_slices(slicings, evidence, accepted, work.terms.accuracies)
    return {
        "weak_slices": weak,
        "slices_tested": tests,
        "deferred": deferred_traits(slicings, evidence, accepted, model.classes),
        "importance": _importance(work, plan),
    }


def _importance(work: Certification, plan: Plan) -> Row | None:
    """A frozen model has no row outside its hold-out."""
    if not work.scheme.learns or len(work.training) < _FEWEST_TRAINING_ROWS:
        return None
    try:
        return importance(work.training, work.candidates, plan)
    except ValueError as error:  # a method may refuse so few rows, which must not cost the model
        log.info("the columns' importance is left out: %s", error)
        return None
