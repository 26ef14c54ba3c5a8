"""The best system of `select` becomes a model. The search saw every row, so none can test it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from demur.catalogue import Output
from demur.certify.certification import Request
from demur.certify.divide import divide
from demur.certify.race import giveaways_of, learnt_beside
from demur.certify.test import certified_model
from demur.evidence.schemes import Untested
from demur.methods.prepare import Prepared
from demur.model.advice import Advice
from demur.model.predictor import CertifiedModel
from demur.model.scores import Ranker, assess
from demur.race.designs import PlannedTest
from demur.race.plan import Plan
from demur.race.race import Race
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
    work = divide(Request(cases, table, settings, seed), Untested(_WHY))
    training = work.training
    prepared = Prepared(training.table, cases.rows, cases.classes, training.labels)
    system = learn(prepared)
    none = np.empty(0, np.int64)
    output = Output.PROBABILITIES.value
    no_race = Race(
        truth=none,
        n_classes=len(cases.classes),
        folds=none,
        rows=none,
        familiar=none > 0,
        new_levels=np.zeros(len(training.schema.features)),
        finalists={name: assess(system, work.preprocessed[1].take(none))},
        outputs={name: output},
        left_behind={},
    )
    plan = Plan(
        name, Ranker(output, "credibility"), (PlannedTest(work.targets.accuracy_claims()[0]),)
    )
    learnt = learnt_beside(work, no_race, giveaways_of(work))
    return certified_model(work, learnt, system, plan, Advice(0.0, 0.0, None, None, (), (), {}))
