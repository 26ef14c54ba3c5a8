"""`CertifiedClassifier.fit` runs all stages in one process."""

from demur.certify.certification import Certification
from demur.certify.plan import planner_of
from demur.certify.race import fit, race
from demur.certify.test import certified_model
from demur.model.predictor import CertifiedModel
from demur.model.provenance import Giveaway


def certify(work: Certification, giveaways: tuple[Giveaway, ...] = ()) -> CertifiedModel:
    """Only the winner is fitted on all rows, since the promise is known."""
    learnt = race(work, giveaways)
    plan, advice = planner_of(work, learnt).plan()
    classifier = fit(work, learnt.race, [plan.method])[plan.method]
    return certified_model(work, learnt, classifier, plan, advice)
