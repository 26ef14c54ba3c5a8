"""The best system of `select` as a model. The search saw every row, so no row can test it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from demur.catalogue import Output
from demur.certify.certification import Certification
from demur.evidence.schemes import Untested
from demur.methods.prepare import Prepared
from demur.model.certificate import Advice
from demur.model.predictor import CertifiedModel
from demur.model.scores import Ranker, assess
from demur.race.plan import Plan
from demur.race.race import Race
from demur.race.trials import Trial
from demur.settings.certify import CertifySettings
from demur.settings.table import TableSettings
from demur.tables.dataset import Dataset

_WHY = (
    "The search that chose this system saw every row, so none was left to test it. Its answers "
    "carry no promise. For one, train with --method mcss, which searches inside the training rows."
)


def untested_model(
    cases: Dataset, table: TableSettings, seed: int, name: str, learn: Callable[[Prepared], Any]
) -> CertifiedModel:
    """It answers every case, certifies nothing and forecasts nothing."""
    settings = CertifySettings(method="mcss", repeats="natural")
    work = Certification(cases, table, settings, seed, imposed=Untested(_WHY))
    training, none = work.training, np.empty(0, np.int64)
    prepared = Prepared(training.table, cases.rows, cases.classes, training.labels)
    system, output = learn(prepared), Output.PROBABILITIES.value
    said = assess(system, prepared.encoded(training.rows).take(none))
    unseen = np.zeros(len(training.schema.features))
    race = Race(
        none, len(cases.classes), none, none, none > 0, unseen, {name: said}, {name: output}, {}
    )
    plan = Plan(name, Ranker(output, "credibility"), (Trial(work.terms.accuracy_claims()[0]),))
    advice = Advice(0.0, 0.0, None, None, (), (), {})
    return work.certify(system, work.planner(race), plan, advice)
