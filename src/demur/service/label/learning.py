"""A blend learns from the answers so far, and says how likely each of its own is an error.

Cross-validation on rows that were picked for being hard finds several times the true errors. So
the blend is weighed and scaled by what it said of the latest rows before they were asked. Nothing
here bears on the promise: a poor guess only costs work.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit

from demur._core.arrays import Bools, Floats, Ints
from demur.catalogue import CATALOGUE
from demur.evidence.batch import Batch
from demur.model.scores import assess
from demur.race.candidates import Candidates
from demur.rejection.assessment import Assessment
from demur.service.label.backlog import Backlog
from demur.tables.folds import Labels
from demur.tables.given import Given
from demur.tables.parsing.verdicts import RIGHT

_MEMBERS = "forest", "logistic", "boosting"
_WITH_A_SOURCE = "given", "vet-given"
_FEWEST_TO_VET = 30  # answers for each class
_EVEN_SHARE = 0.25  # of the weight, since boosting alone is too sure to pick rows well
_SUREST = 1e-9
_SLOPE = 1.5  # a blend that learnt from hard rows is too unsure of the easy ones
_SHRINKING = 0.6  # its risks come out too high even at that slope
_UNSUSPECTED = 0.1  # of the allowance, for the errors that no score hints at


@dataclass(frozen=True)
class Said:
    """This is what a blend said of some records. Each array ends in the axis of those records."""

    records: Ints
    prediction: Ints
    beliefs: Floats
    """Each member gave that answer this probability."""
    log_odds: Floats
    """For each claim, these are the odds of an error, as the blend had them."""

    def take(self, places: Ints | Bools | slice) -> "Said":
        return Said(*(part[..., places] for part in vars(self).values()))

    def joined(self, later: "Said") -> "Said":
        parts = zip(vars(self).values(), vars(later).values(), strict=True)
        return Said(*(np.concatenate(pair, axis=-1) for pair in parts))


@dataclass(frozen=True)
class Guess:
    said: Said
    """This covers all records."""
    risks: Floats
    """These are claims × records: the chance that an answer is an error under that claim."""
    margins: Floats
    n_classes: int
    has_source: bool
    can_learn: bool
    """Given answers without features gain nothing from further rounds."""
    lacks_answer: Bools
    """These records have no free-form answer that could stand, so a person reads them."""


def guess(
    backlog: Backlog,
    classes: Sequence[str],
    batch: Batch,
    latest: Ints,
    past: Said | None,
    seed: int,
) -> Guess | None:
    """Give None while there is nothing to tell apart."""
    source = Given.of(backlog.cells, backlog.schema, classes)
    seen = np.unique(latest[latest >= 0])
    lacks_sought = any(claim.missed not in (None, *seen) for claim in batch.claims)
    # By the rule of three, so many rows of one class suggest that the others are rare enough.
    is_early = (latest >= 0).sum() * (1 - batch.claims[0].accuracy) < 3
    if not source and (lacks_sought or (len(seen) < 2 and is_early)):
        return None
    members = _probabilities(backlog, source, Labels(latest, len(classes)), seed)
    past = past and past.take(latest[past.records] >= 0)
    weights = np.ones(len(members)) / len(members)
    if past:
        weights = _weights(past.beliefs, past.prediction == latest[past.records])
    blend = Assessment.of(np.average(members, axis=0, weights=weights))
    records = np.arange(len(latest))
    lacks_answer = np.zeros(len(latest), bool)
    if source and source.is_free_form:
        blend = _keeping_answers(blend)
        lacks_answer = np.isnan(source.read(backlog.cells)[:, RIGHT])
    chances = [
        1 - blend.credibility if claim.missed is None else blend.p_values[:, claim.missed]
        for claim in batch.claims
    ]
    beliefs = np.array([own[records, blend.prediction] for own in members])
    said = Said(records, blend.prediction, beliefs, logit(np.clip(chances, _SUREST, 1 - _SUREST)))
    risks = _risks(said, past, batch, latest) * (1 if source else _SHRINKING)
    margins = blend.credibility + blend.confidence - 1
    can_learn = bool(backlog.schema.features)
    return Guess(said, risks, margins, len(classes), source is not None, can_learn, lacks_answer)


def _keeping_answers(blend: Assessment) -> Assessment:
    """Only a person may call a free-form answer wrong, so an unread one always stands."""
    right = blend.p_values[:, RIGHT]
    return Assessment.of(np.column_stack([right, 1 - right]), np.full(len(right), RIGHT))


def _probabilities(
    backlog: Backlog, source: Given | None, labels: Labels, seed: int
) -> list[Floats]:
    """Give each member's, for all records. The first stands in for one that is not fitted."""
    features = backlog.features
    train = np.flatnonzero(labels.y >= 0)
    if source:
        given = source.read(backlog.cells)
        features = replace(features, source=source, given=given)
        if len(train) < _FEWEST_TO_VET * labels.n_classes or not backlog.schema.features:
            return [np.nan_to_num(given)] * len(_WITH_A_SOURCE)
    elif np.ptp(labels.y[train]) == 0:
        shares = labels.take(train).counts / (len(train) + 1)
        return [np.tile(shares, (len(labels), 1))] * len(_MEMBERS)
    data = features.fit(labels, train)[1]
    known = data.take(train), labels.take(train)
    names = _WITH_A_SOURCE if source else _MEMBERS
    left_out = Candidates.of("auto", *known, mondrian=False).left_out
    methods = {name: CATALOGUE[name] for name in names if name not in left_out}
    models = Candidates(methods, {}, mondrian=False).fit(methods, *known, seed)
    found = {name: assess(model, data).p_values for name, model in models.items()}
    return [found.get(name, found[names[0]]) for name in names]


def _weights(beliefs: Floats, is_right: Bools) -> Floats:
    """Fit a mixture by expectation and maximisation, with a prior of five rows for each member."""
    likelihoods = np.where(is_right, beliefs, 1 - beliefs) + 1e-4
    weights = np.ones(len(beliefs))
    for _ in range(50):
        shares = weights[:, None] * likelihoods
        weights = (shares / shares.sum(axis=0)).sum(axis=1) + 5
    return (1 - _EVEN_SHARE) * weights / weights.sum() + _EVEN_SHARE / len(weights)


def _risks(said: Said, past: Said | None, batch: Batch, latest: Ints) -> Floats:
    """Scale the blend's own odds by how they came true, as Platt does."""
    risks = expit(said.log_odds)
    for n, claim in enumerate(batch.claims):
        if past:
            truth = latest[past.records]
            events = truth != past.prediction if claim.missed is None else truth == claim.missed
            shift, slope = _line(past.log_odds[n], events)
            risks[n] = expit(shift + slope * said.log_odds[n])
        risks[n] += _UNSUSPECTED * max(batch.allowance(claim, latest), 0) / batch.weights.sum()
    return risks


def _line(log_odds: Floats, events: Bools) -> Floats:
    def loss(line: Floats) -> float:
        scaled = line[0] + line[1] * log_odds
        prior = line[0] ** 2 / 4 + 5 * (line[1] - _SLOPE) ** 2
        return prior - log_expit(np.where(events, scaled, -scaled)).sum()

    return minimize(loss, [0.0, 1.0], bounds=[(None, None), (0.01, None)]).x
