"""A screening round of all candidates on a subsample, then cross-validation of the finalists.

Nothing here depends on the promise, so a new target accuracy refits nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from demur._core.arrays import Bools, Floats, Ints
from demur._core.seeds import stream
from demur._core.serialization import stored
from demur._core.threads import thread_map
from demur.certified.choosing.candidates import Candidates, parts_of
from demur.certified.choosing.training import Training
from demur.certified.evidence.division import MOST_CROSS_VALIDATED
from demur.certified.familiarity import Familiarity
from demur.certified.scores import SCORES, assess, reliability
from demur.classifiers.fitted.blend import blended
from demur.errors import InputError
from demur.methods.catalogue import Kind, Method
from demur.progress import Progress, log
from demur.rejection.assessment import Assessment
from demur.rejection.metrics import augrc
from demur.tables.encoding.encoded import Encoded

_SCREENING_ROWS = 3_000
_SCREENING_TESTS = 1_000
_MOST_TO_PASS = 2
_CLOSE = 1.1  # times the best AUGRC among the methods that are always finalists
# Under cross-fitting a rival must win clearly, which shows in one fold.
_AHEAD = 0.85


@stored("race")
@dataclass(frozen=True)
class Race:
    """The cross-validated rows, and what each finalist said of them."""

    truth: Ints
    n_classes: int
    folds: Ints
    rows: Ints
    """Their positions among the cases."""
    familiar: Bools
    new_levels: Floats
    """Per feature, the share of rows with a category that their fold's training rows lacked."""
    finalists: dict[str, Assessment]
    outputs: dict[str, str]
    """Per finalist, its kind of `Output`."""
    left_behind: dict[str, str]
    """Why each other candidate is not a finalist."""


def run_race(training: Training, candidates: Candidates, is_strict: bool = False) -> Race:
    names = list(candidates.names)
    left_behind = dict(candidates.left_out)
    for reason in dict.fromkeys(left_behind.values()):
        log.info(
            "left out %s: %s", ", ".join(n for n in left_behind if left_behind[n] == reason), reason
        )
    full = _CrossValidation(_subsample(training, MOST_CROSS_VALIDATED), candidates)
    exempt = [name for name in names if candidates.methods[name].in_auto == "finalist"]
    if 0 < len(exempt) < len(names):
        left_behind |= _screen(training, full, exempt, is_strict)
        names = [name for name in names if name not in left_behind]
    log.info("cross-validating %d method(s) on %s rows", len(names), f"{len(full.training):,}")
    finalists = full.run(names, len(full.splits))
    left_behind |= full.failures
    if not finalists:
        name, failure = next(iter(left_behind.items()))
        raise InputError(f"No method could be fitted to this table. {name} {failure}")
    return full.race(finalists, left_behind)


def _subsample(training: Training, most: int) -> Training:
    if len(training) <= most:
        return training
    return training.take(np.sort(stream(training.seed, "race").choice(len(training), most, False)))


def _screen(
    training: Training, full: "_CrossValidation", exempt: list[str], is_strict: bool
) -> dict[str, str]:
    """Why candidates drop out. The `exempt` gain most from more rows; others must come close."""
    screening, names = full, full.candidates.names
    if len(training) > _SCREENING_ROWS:
        screening = _CrossValidation(_subsample(training, _SCREENING_ROWS), full.candidates)
    tested = np.cumsum([len(test) for _, test in screening.splits])
    tests, close = _SCREENING_TESTS, _CLOSE
    if is_strict:
        tests, close = 1, _AHEAD
    folds = min(int(np.searchsorted(tested, tests)) + 1, len(tested))
    if screening is full and folds == len(tested):
        return {}  # it would be the whole cross-validation
    log.info("screening %d methods on %s rows", len(names), f"{len(screening.training):,}")
    truth = screening.truth(folds)
    risks = {
        name: min(augrc(reliability(said, score), said.prediction == truth) for score in SCORES)
        for name, said in screening.run(names, folds).items()
    }
    best = min((risks.pop(name) for name in exempt if name in risks), default=np.inf)
    return {
        name: f"behind in the screening round: AUGRC {risks[name]:.4f}, against {best:.4f}"
        for place, name in enumerate(sorted(risks, key=risks.__getitem__))
        if place >= _MOST_TO_PASS or risks[name] >= close * best
    } | screening.failures


class _CrossValidation:
    """Cross-validation on one set of rows, which remembers the folds that it has run."""

    def __init__(self, training: Training, candidates: Candidates) -> None:
        self.training, self.candidates = training, candidates
        self.splits = training.splits()
        self.encoded: list[Encoded] = []
        self.said: dict[tuple[str, int], Assessment] = {}
        self.failures: dict[str, str] = {}

    def truth(self, folds: int) -> Ints:
        return self.training.labels.y[self._tested(folds)]

    def run(self, names: Sequence[str], folds: int) -> dict[str, Assessment]:
        """The assessments of the first `folds` folds, by each method that does not fail."""
        for train, _ in self.splits[len(self.encoded) : folds]:
            self.encoded.append(self.training.fit(train)[1])
        tasks = [
            (family, fold)
            for family in self.candidates.families(names)
            for fold in range(folds)
            if (family[0].name, fold) not in self.said
        ]
        progress = Progress("fits", len(tasks))
        failures = thread_map(lambda task: self._try(*task, progress), tasks)
        for (family, _), failure in zip(tasks, failures, strict=True):
            for method in family if failure else ():
                self.failures.setdefault(method.name, f"failed: {failure}")
        methods = {name: self.candidates.methods[name] for name in names}
        for name, method in methods.items():
            if broken := [part.name for part in parts_of(method) if part.name in self.failures]:
                self.failures[name] = self.failures[broken[0]]
        working = (name for name in names if name not in self.failures)
        return {name: self._joined(methods[name], folds) for name in working}

    def race(self, finalists: dict[str, Assessment], left_behind: dict[str, str]) -> Race:
        tested = self._tested(len(self.splits))
        labels = self.training.labels.take(tested)
        folds = np.repeat(np.arange(len(self.splits)), [len(test) for _, test in self.splits])
        familiar = np.concatenate([self._familiar(fold) for fold in range(len(self.splits))])
        outputs = {name: self.candidates.methods[name].output.value for name in finalists}
        return Race(
            labels.y,
            labels.n_classes,
            folds,
            self.training.rows[tested],
            familiar,
            self._new_levels() / len(tested),
            finalists,
            outputs,
            left_behind,
        )

    def _tested(self, folds: int) -> Ints:
        return np.concatenate([test for _, test in self.splits[:folds]])

    def _try(self, family: list[Method], fold: int, progress: Progress) -> str | None:
        (train, test), data = self.splits[fold], self.encoded[fold]
        labels, seed = self.training.labels.take(train), self.training.seed
        try:
            models = self.candidates.fit_family(family, data.take(train), labels, seed)
            for name, model in models.items():
                self.said[name, fold] = assess(model, data.take(test))
        except Exception as error:
            if len(self.candidates.names) == 1:
                raise
            return f"{type(error).__name__}: {error}"
        finally:
            progress.advance()
        return None

    def _joined(self, method: Method, folds: int) -> Assessment:
        if method.kind == Kind.BLEND:
            return Assessment.of(blended([self._joined(m, folds).p_values for m in method.members]))
        return Assessment.joined([self.said[method.name, fold] for fold in range(folds)])

    def _new_levels(self) -> Floats:
        features = len(self.training.schema.features)
        tested = (d.take(test) for d, (_, test) in zip(self.encoded, self.splits, strict=True))
        return np.sum([np.bincount(d.source, d.unseen.sum(axis=0), features) for d in tested], 0)

    def _familiar(self, fold: int) -> Bools:
        (train, test), data = self.splits[fold], self.encoded[fold]
        if len(train) < 2:
            return np.zeros(len(test), bool)
        familiarity = Familiarity.fit(data.take(train), self.training.take(train).splits())
        return ~familiarity.reasons(data.take(test), self.training.schema.features).given
