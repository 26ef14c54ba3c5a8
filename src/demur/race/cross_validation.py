"""Cross-validation fits the candidates fold by fold, and repeats no fit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from statistics import geometric_mean

import numpy as np

from demur._core.arrays import Ints
from demur._core.seeds import stream
from demur._core.threads import thread_map
from demur.catalogue import Kind, Method
from demur.classifiers.fitted.blend import blended
from demur.model.scores import assess
from demur.progress import Progress
from demur.race.candidates import Candidates, families
from demur.rejection.assessment import Assessment
from demur.tables.encoding.encoded import Encoded
from demur.tables.folds import Labels, Split


@dataclass(frozen=True)
class Outcome:
    assessment: Assessment
    """This is the model's assessment of the fold's tested rows."""
    chosen: dict[str, float]
    """The parameters that the fit chose for itself."""


Outcomes = dict[tuple[str, int], Outcome | str]
"""For each method and fold, this tells what came of the fit, or how it failed."""


@dataclass(frozen=True)
class CrossValidation:
    candidates: Candidates
    labels: Labels
    splits: list[Split]
    encoded: list[Encoded]
    """For each fold, this holds all rows as its training rows encode them."""
    seed: int
    outcomes: Outcomes = field(default_factory=dict)
    """These come from the fits so far, none of which is repeated."""

    def tested(self, folds: Iterable[int]) -> Ints:
        return np.concatenate([self.splits[fold][1] for fold in folds])

    def sampled(self, most: int) -> "CrossValidation":
        """The first fold, with at most so many rows on each side."""
        random = stream(self.seed, "screening")
        train, test = (np.sort(random.permutation(rows)[:most]) for rows in self.splits[0])
        return replace(self, splits=[(train, test)], outcomes={})

    def run(
        self, names: Sequence[str], folds: Sequence[int]
    ) -> tuple[dict[str, Assessment], dict[str, str]]:
        """Tell what each of these candidates says in these folds, and why the others failed."""
        methods = {name: self.candidates.methods[name] for name in names}
        self.fit([part for method in methods.values() for part in method.parts], folds)
        failures = {
            name: outcome
            for name, method in methods.items()
            for part in method.parts
            for fold in folds
            if isinstance(outcome := self.outcomes[part.name, fold], str)
        }
        working = (name for name in names if name not in failures)
        return {name: self._joined(methods[name], folds) for name in working}, failures

    def fit(self, parts: Sequence[Method], folds: Sequence[int]) -> None:
        tasks = [
            (family, fold)
            for family in families(parts)
            for fold in folds
            if any((method.name, fold) not in self.outcomes for method in family)
        ]
        progress = Progress("fits", len(tasks))
        for outcomes in thread_map(lambda task: self._try(*task, progress), tasks):
            self.outcomes.update(outcomes)

    def choices(self, names: Iterable[str]) -> dict[str, dict[str, float]]:
        """For each part of these candidates, give the mean of what its folds chose."""
        found = {}
        for part in self.candidates.parts(names):
            outcomes = (self.outcomes[part.name, fold] for fold in range(len(self.splits)))
            chosen = [each.chosen for each in outcomes if isinstance(each, Outcome) and each.chosen]
            if chosen:
                found[part.name] = {key: _mean([own[key] for own in chosen]) for key in chosen[0]}
        return found

    def _try(self, family: list[Method], fold: int, progress: Progress) -> Outcomes:
        train, test = self.splits[fold]
        data = self.encoded[fold]
        try:
            labels = self.labels.take(train)
            models = self.candidates.fit_family(family, data.take(train), labels, self.seed)
            return {
                (name, fold): Outcome(assess(model, data.take(test)), getattr(model, "chosen", {}))
                for name, model in models.items()
            }
        except Exception as error:
            # Another job may have more memory, and must not come to another result.
            if len(self.candidates.names) == 1 or isinstance(error, MemoryError):
                raise
            return {(m.name, fold): f"failed: {type(error).__name__}: {error}" for m in family}
        finally:
            progress.advance()

    def _joined(self, method: Method, folds: Sequence[int]) -> Assessment:
        if method.kind == Kind.BLEND:
            return Assessment.of(blended([self._joined(m, folds).p_values for m in method.members]))
        outcomes = (self.outcomes[method.name, fold] for fold in folds)
        return Assessment.joined(
            [each.assessment for each in outcomes if isinstance(each, Outcome)]
        )


def _mean(values: list[float]) -> float:
    """Counts and penalties act by their ratios, so it is the geometric one."""
    mean = geometric_mean(values)
    return round(mean) if isinstance(values[0], int) else mean
