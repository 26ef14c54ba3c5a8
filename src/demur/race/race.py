"""The race screens on a sample, runs one fold for those that pass, and the rest for finalists.

Nothing here depends on the promise, so a new target accuracy refits nothing.

Boosting, the forest, the logistic model and their blends pass the screening in any case. After one
whole fold, a method stops if it is over 3% behind the best, and by more than a 99% interval.
"""

from dataclasses import dataclass, field

import numpy as np

from demur._core.arrays import Bools, Floats, Ints
from demur._core.seeds import stream
from demur._core.serialization import stored
from demur.errors import InputError, counted
from demur.evidence.schemes import Scheme
from demur.evidence.situation import MOST_CROSS_VALIDATED
from demur.model.familiarity import Familiarity
from demur.model.scores import SCORES, reliability
from demur.progress import step
from demur.race.candidates import Candidates, families
from demur.race.cross_validation import CrossValidation
from demur.race.training import Training
from demur.rejection.assessment import Assessment
from demur.rejection.metrics import augrc, augrc_influence, margin_of_error
from demur.settings.effort import Effort
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Split

CLEARLY = 0.99
_FEWEST_TO_SCREEN = 1_000  # rows, below which one fold tells too little and all five cost little
_MOST_TO_PASS = 2
# Without a hold-out a rival must win clearly, which shows in one fold.
_AHEAD = 0.85
# Times the best AUGRC. A method within this may still be the best at the accuracy that is asked.
_NEAR = 1.03


@stored("race")
@dataclass(frozen=True)
class Race:
    """A race holds the cross-validated rows, and what each finalist said of them."""

    truth: Ints
    n_classes: int
    folds: Ints
    rows: Ints
    """These are the rows' positions among the cases."""
    familiar: Bools
    new_levels: Floats
    """For each feature, this holds the share of rows with a category that their fold's training
    rows lacked."""
    finalists: dict[str, Assessment]
    outputs: dict[str, str]
    """For each finalist, this holds its kind of `Output`."""
    left_behind: dict[str, str]
    """This tells why each other candidate is not a finalist."""
    choices: dict[str, dict[str, float]] = field(default_factory=dict)
    """Where the folds are the evidence, this holds what their fits chose, for the saved model to
    do alike."""


def run_race(training: Training, candidates: Candidates, effort: Effort, scheme: Scheme) -> Race:
    training = _subsample(training, effort.rows if scheme.has_holdout else MOST_CROSS_VALIDATED)
    splits = _splits(training, effort, scheme)
    encoded = [training.fit(train)[1] for train, _ in splits]
    validation = CrossValidation(candidates, training.labels, splits, encoded, training.seed)
    close = effort.close if scheme.has_holdout else _AHEAD
    if scheme.has_holdout and len(training) <= _FEWEST_TO_SCREEN:
        close = np.inf
    left_behind = candidates.left_out | _screened_out(validation, effort.screening_rows, close)
    runners = [name for name in candidates.names if name not in left_behind]
    step(f"cross-validating {counted(len(runners), 'method')}")
    stopped = _stopped_after_one_fold(validation, runners, close) if effort.drops else {}
    folds = range(len(splits))
    finalists, failures = validation.run([name for name in runners if name not in stopped], folds)
    if not finalists:
        finalists, failures = validation.run(runners, folds)
        stopped = {}
    if not finalists:
        name, failure = next(iter((failures | left_behind).items()))
        raise InputError(f"No method could be fitted to this table. {name} {failure}")
    tested = validation.tested(folds)
    by_fold = list(zip(encoded, splits, strict=True))
    return Race(
        truth=training.labels.y[tested],
        n_classes=training.labels.n_classes,
        folds=np.repeat(np.arange(len(splits)), [len(test) for _, test in splits]),
        rows=training.rows[tested],
        familiar=np.concatenate([_familiar(training, *fold) for fold in by_fold]),
        new_levels=np.sum([_new_levels(training, *fold) for fold in by_fold], axis=0) / len(tested),
        finalists=finalists,
        outputs={name: candidates.methods[name].output.value for name in finalists},
        left_behind=left_behind | stopped | failures,
        choices={} if scheme.is_exact else validation.choices(finalists),
    )


def _splits(training: Training, effort: Effort, scheme: Scheme) -> list[Split]:
    """All folds run where they are the evidence, and otherwise as many as the effort asks."""
    splits = training.splits()
    if training.labels.times is not None:  # the latest period has the most to learn from
        splits = splits[::-1]
    if not scheme.has_holdout:
        return splits
    tested = np.cumsum([len(test) for _, test in splits])
    enough = int(np.searchsorted(tested, effort.tested_rows)) + 1
    return splits[: max(enough, effort.least_folds)]


def _stopped_after_one_fold(
    validation: CrossValidation, runners: list[str], close: float
) -> dict[str, str]:
    """Say why each method stops that does. A screened one must be under `close` times the best
    AUGRC of the exempt.
    """
    if len(families(validation.candidates.parts(runners))) == 1:
        return {}
    assessment, stopped = validation.run(runners, [0])
    stopped |= _not_close(validation, assessment, close)
    ahead = {name: each for name, each in assessment.items() if name not in stopped}
    return stopped | _clearly_behind(validation, ahead)


def _subsample(training: Training, most: int) -> Training:
    if len(training) <= most:
        return training
    return training.take(np.sort(stream(training.seed, "race").choice(len(training), most, False)))


def _screened_out(full: CrossValidation, rows: int, close: float) -> dict[str, str]:
    methods = full.candidates.methods
    screened = [name for name, method in methods.items() if method.in_auto != "finalist"]
    if len(screened) in (0, len(methods)):
        return {}
    if not rows:
        return dict.fromkeys(screened, "not tried at this effort")
    if close == np.inf:
        return {}
    # On a sample the exempt need fits of their own, which pays only if it is much smaller.
    screening = full.sampled(rows) if len(full.splits[0][0]) > 1.5 * rows else full
    step(f"trying {len(methods)} methods on {len(screening.splits[0][0]):,} rows")
    assessment, failures = screening.run(list(methods), [0])
    return _not_close(screening, assessment, close) | failures


def _not_close(
    validation: CrossValidation, assessment: dict[str, Assessment], close: float
) -> dict[str, str]:
    """The exempt gain most from more rows, so the others must do well against them on few."""
    exempt = [
        name for name in assessment if validation.candidates.methods[name].in_auto == "finalist"
    ]
    if not exempt or close == np.inf:
        return {}
    risks = {name: augrc(*ranked) for name, ranked in _ranked(validation, assessment).items()}
    best = min(risks.pop(name) for name in exempt)
    return {
        name: f"behind in the screening round: AUGRC {risks[name]:.4f}, against {best:.4f}"
        for place, name in enumerate(sorted(risks, key=risks.__getitem__))
        if place >= _MOST_TO_PASS or risks[name] >= close * best
    }


def _clearly_behind(
    validation: CrossValidation, assessment: dict[str, Assessment]
) -> dict[str, str]:
    ranked = _ranked(validation, assessment)
    risks = {name: augrc(*each) for name, each in ranked.items()}
    if not risks:
        return {}
    best = min(risks, key=risks.__getitem__)
    groups = validation.labels.take(validation.tested([0])).groups
    influence = augrc_influence
    return {
        name: f"clearly behind after one fold: AUGRC {risk:.4f}, against {risks[best]:.4f}"
        for name, risk in risks.items()
        if risk > _NEAR * risks[best]
        and risk - risks[best]
        > margin_of_error(influence(*ranked[name]) - influence(*ranked[best]), groups, CLEARLY)
    }


def _ranked(
    validation: CrossValidation, assessment: dict[str, Assessment]
) -> dict[str, tuple[Floats, Bools]]:
    """For each method in the first fold, give the reliabilities by its best score, and its right
    answers.
    """
    truth = validation.labels.y[validation.tested([0])]
    return {
        name: min(
            ((reliability(each, score), each.prediction == truth) for score in SCORES),
            key=lambda ranked: augrc(*ranked),
        )
        for name, each in assessment.items()
    }


def _new_levels(training: Training, data: Encoded, split: Split) -> np.ndarray:
    unseen = data.take(split[1]).unseen.sum(axis=0)
    return np.bincount(data.source, unseen, len(training.schema.features))


def _familiar(training: Training, data: Encoded, split: Split) -> Bools:
    train, test = split
    if len(train) < 2:
        return np.zeros(len(test), bool)
    familiarity = Familiarity.fit(data.take(train), training.take(train).splits())
    return ~familiarity.reasons(data.take(test), training.schema.features).any
