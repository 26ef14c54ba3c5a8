"""The stage `plan` chooses the method and the thresholds to try for this promise."""

import numpy as np

from demur.certify.certification import Certification
from demur.certify.race import Learnt
from demur.model.segments import OTHER
from demur.race.plan import Planner
from demur.tables.later import LaterAnswers


def planner_of(work: Certification, learnt: Learnt) -> Planner:
    rows = learnt.race.rows
    segments = np.zeros(len(rows), np.int64)
    if work.targets.segments:
        segments = work.targets.segments.codes(work.cases.cells.iloc[rows])
    values = None
    if valuation := work.valuation:
        cases = work.cases
        values = valuation.read(cases.arriving, work.table, cases.conventions)[rows]
    later = None
    unanswered = np.zeros(len(rows), bool)
    if work.later:
        cells = work.cases.cells.iloc[rows]
        later = LaterAnswers.read(work.later, cells)
        if given := learnt.preprocessor.given:
            unanswered = np.isnan(given.read(cells)[:, 0])
    return Planner(
        race=learnt.race,
        scheme=work.scheme,
        situation=None if work.imposed else work.survey.situation,
        division=work.division,
        promise=work.settings,
        targets=work.targets,
        trained=learnt.trained,
        segments=segments,
        excluded=learnt.excluded[rows] | (segments == OTHER),
        values=values,
        later=later,
        unanswered=unanswered,
    )
