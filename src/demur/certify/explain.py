"""The stage `explain` finds all that only the report shows. `CertifiedClassifier` skips it."""

from demur.catalogue import CATALOGUE
from demur.certify.certification import Certification
from demur.certify.explaining.importance import importance
from demur.certify.explaining.slices import deferred_traits, slicings_of, weak_slices
from demur.certify.race import Learnt
from demur.certify.test import judged_rows
from demur.model.certificate import Row
from demur.model.predictor import CertifiedModel
from demur.progress import log
from demur.race.candidates import Candidates
from demur.race.plan import Plan

_FEWEST_TRAINING_ROWS = 50


def explanation(work: Certification, learnt: Learnt, model: CertifiedModel, plan: Plan) -> Row:
    """Give what `explanation.json` holds."""
    judged = judged_rows(work, learnt, model, plan)
    evidence = judged.evidence
    accepted = evidence.accepted(model.certificate.thresholds)
    slicings = list(slicings_of(judged.data, model.preprocessor)) if accepted.any() else []
    weak, tests = weak_slices(slicings, evidence, accepted, work.targets.accuracies)
    return {
        "weak_slices": weak,
        "slices_tested": tests,
        "deferred": deferred_traits(slicings, evidence, accepted, model.classes),
        "importance": _importance(work, plan),
    }


def _importance(work: Certification, plan: Plan) -> Row | None:
    """A frozen model has no row outside its hold-out."""
    if not work.scheme.learns or len(work.division.rest) < _FEWEST_TRAINING_ROWS:
        return None
    winner = Candidates({plan.method: CATALOGUE[plan.method]}, {}, work.settings.mondrian)
    try:
        return importance(work.training, winner, plan)
    except ValueError as error:  # a method may refuse so few rows, which must not cost the model
        log.info("the columns' importance is left out: %s", error)
        return None
