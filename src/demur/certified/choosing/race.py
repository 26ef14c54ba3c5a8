"""Cross-validating the candidates: a heat on a subsample for all, then a final for the best.

Nothing here depends on the promise, so a new target accuracy refits nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from demur._core.arrays import Bools, Floats, Ints
from demur._core.seeds import stream
from demur._core.serialization import stored
from demur._core.threads import thread_map
from demur.certified.choosing.candidates import FAVOURITES, Candidates, output_of
from demur.certified.choosing.training import Training
from demur.certified.familiarity import Familiarity
from demur.certified.scores import SCORES, Output, assess, reliability
from demur.classifiers.blend import blended
from demur.errors import InputError
from demur.progress import Progress, log
from demur.rejection.assessment import Assessment
from demur.rejection.metrics import augrc
from demur.settings.certify import BLENDS
from demur.tables.encoding.encoded import Encoded

_HEAT_ROWS = 3_000
_HEAT_TESTS = 1_000
_FINAL_ROWS = 100_000
_CHALLENGERS = 2
_CLOSE = 1.1  # times the best favourite's AUGRC


@stored("race")
@dataclass(frozen=True)
class Race:
    """The cross-validated rows, and what each finalist said of them."""

    truth: Ints
    n_classes: int
    folds: Ints
    weights: Floats
    """The rows of a group weigh one together, as the certificate tests one of them."""
    familiar: Bools
    finalists: dict[str, Assessment]
    outputs: dict[str, str]
    """Per finalist, its kind of `Output`."""
    left_behind: dict[str, str]
    """Why each other candidate is not a finalist."""


def run_race(training: Training, candidates: Candidates) -> Race:
    names = list(candidates.names)
    left_behind = dict(candidates.left_out)
    for reason in dict.fromkeys(left_behind.values()):
        log.info(
            "left out %s: %s", ", ".join(n for n in left_behind if left_behind[n] == reason), reason
        )
    final = _Track(_subsample(training, _FINAL_ROWS), candidates)
    if set(names) > set(FAVOURITES):
        is_small = len(training) <= _HEAT_ROWS
        heat = final if is_small else _Track(_subsample(training, _HEAT_ROWS), candidates)
        tested = np.cumsum([len(test) for _, test in heat.splits])
        folds = min(int(np.searchsorted(tested, _HEAT_TESTS)) + 1, len(tested))
        if heat is not final or folds < len(tested):
            log.info("trying %d methods on %s rows", len(names), f"{len(heat.training):,}")
            left_behind |= _outrun(heat.run(names, folds), heat.truth(folds)) | heat.failures
            names = [name for name in names if name not in left_behind]
    log.info("cross-validating %d method(s) on %s rows", len(names), f"{len(final.training):,}")
    finalists = final.run(names, len(final.splits))
    left_behind |= final.failures
    if not finalists:
        name, failure = next(iter(left_behind.items()))
        raise InputError(f"No method could be fitted to this table. {name} {failure}")
    return final.race(finalists, left_behind)


def _subsample(training: Training, most: int) -> Training:
    if len(training) <= most:
        return training
    return training.take(np.sort(stream(training.seed, "race").choice(len(training), most, False)))


def _outrun(heat: dict[str, Assessment], truth: Ints) -> dict[str, str]:
    """The favourites gain most from more rows, so they go on anyway. Others must come close."""
    risks = {
        name: min(augrc(reliability(said, score), said.prediction == truth) for score in SCORES)
        for name, said in heat.items()
    }
    best = min((risks.pop(name) for name in FAVOURITES if name in risks), default=np.inf)
    ranked = sorted(risks, key=risks.__getitem__)
    return {
        name: f"behind in the heat: AUGRC {risks[name]:.4f}, against {best:.4f}"
        for place, name in enumerate(ranked)
        if place >= _CHALLENGERS or risks[name] >= _CLOSE * best
    }


class _Track:
    """Cross-validation on one set of rows, which remembers the folds that it has run."""

    def __init__(self, training: Training, candidates: Candidates) -> None:
        self.training, self.candidates = training, candidates
        self.splits = training.splits()
        self.encoded: list[Encoded] = []
        self.said: dict[tuple[str, int], Assessment] = {}
        self.outputs = dict.fromkeys(BLENDS, Output.PROBABILITIES)
        self.failures: dict[str, str] = {}

    def truth(self, folds: int) -> Ints:
        return self.training.labels.y[self._tested(folds)]

    def run(self, names: Sequence[str], folds: int) -> dict[str, Assessment]:
        """The assessments of the first `folds` folds, by each method that does not fail."""
        for train, _ in self.splits[len(self.encoded) : folds]:
            self.encoded.append(self.training.encoded(self.training.take(train).encoder()))
        tasks = [
            (family, fold)
            for family in self.candidates.families(names)
            for fold in range(folds)
            if (family[0], fold) not in self.said
        ]
        progress = Progress("fits", len(tasks))
        failures = thread_map(lambda task: self._try(*task, progress), tasks)
        for (family, _), failure in zip(tasks, failures, strict=True):
            for name in family if failure else ():
                self.failures.setdefault(name, f"failed: {failure}")
        for name in names:
            if broken := [member for member in BLENDS.get(name, ()) if member in self.failures]:
                self.failures[name] = self.failures[broken[0]]
        return {name: self._joined(name, folds) for name in names if name not in self.failures}

    def race(self, finalists: dict[str, Assessment], left_behind: dict[str, str]) -> Race:
        labels = self.training.labels.take(self._tested(len(self.splits)))
        groups = np.arange(len(labels)) if labels.groups is None else labels.groups
        _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        folds = np.repeat(np.arange(len(self.splits)), [len(test) for _, test in self.splits])
        familiar = np.concatenate([self._familiar(fold) for fold in range(len(self.splits))])
        outputs = {name: self.outputs[name].value for name in finalists}
        return Race(
            labels.y,
            labels.n_classes,
            folds,
            1 / sizes[group],
            familiar,
            finalists,
            outputs,
            left_behind,
        )

    def _tested(self, folds: int) -> Ints:
        return np.concatenate([test for _, test in self.splits[:folds]])

    def _try(self, family: list[str], fold: int, progress: Progress) -> str | None:
        (train, test), data = self.splits[fold], self.encoded[fold]
        labels, seed = self.training.labels.take(train), self.training.seed
        try:
            models = self.candidates.fit_family(family, data.take(train), labels, seed)
            for name, model in models.items():
                self.said[name, fold] = assess(model, data.take(test))
                self.outputs[name] = output_of(model)
        except Exception as error:
            if len(self.candidates.names) == 1:
                raise
            return f"{type(error).__name__}: {error}"
        finally:
            progress.advance()
        return None

    def _joined(self, name: str, folds: int) -> Assessment:
        if name in BLENDS:
            return Assessment.of(blended([self._joined(m, folds).p_values for m in BLENDS[name]]))
        return Assessment.joined([self.said[name, fold] for fold in range(folds)])

    def _familiar(self, fold: int) -> Bools:
        (train, test), data = self.splits[fold], self.encoded[fold]
        if len(train) < 2:
            return np.zeros(len(test), bool)
        familiarity = Familiarity.fit(data.take(train), self.training.take(train).splits())
        return familiarity.reasons(data.take(test), self.training.schema.features) == ""
