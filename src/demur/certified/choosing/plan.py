"""Fixing the whole accept rule but its threshold, and the advice, from cross-validation alone."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from demur._core.arrays import Bools
from demur._core.threads import thread_map
from demur.certified.certificate import Advice
from demur.certified.choosing.costs import CostMatrix
from demur.certified.choosing.race import Race
from demur.certified.evidence.holdout import Division
from demur.certified.evidence.sampling import Reading
from demur.certified.scores import BY_COST, SCORES, Ranker
from demur.rejection.metrics import augrc
from demur.rejection.planning import Curve, Rehearsal, Walk
from demur.settings.certify import Promise

_MENU = [percent / 100 for percent in (*range(50, 91, 5), 93, 95, 97, 98, 99)] + [0.995, 0.999]
_LIKELY = 0.8
_UNLIKELY = 0.05
_GROWTH = (1.25, 1.5, 2, 3, 5, 8, 12, 20, 35, 60, 100)
_NEARLY_ALL = 0.97


@dataclass(frozen=True)
class Plan:
    """A method, a score and the thresholds to try, with what they can be expected to certify."""

    method: str
    ranker: Ranker
    walks: tuple[Walk, ...]
    """One; or under `per_class` one for each trained class."""
    augrc: float
    accuracy: float

    @property
    def share(self) -> float:
        return sum(walk.share for walk in self.walks)

    @property
    def gain(self) -> float:
        return sum(walk.gain for walk in self.walks)

    @property
    def chance(self) -> float:
        """Of certifying anything. Classes are tested on different rows, so independently."""
        return float(1 - np.prod([1 - walk.chance for walk in self.walks]))


@dataclass(frozen=True)
class Planner:
    race: Race
    division: Division
    promise: Promise
    costs: CostMatrix | None

    def plan(self) -> tuple[Plan, Advice]:
        target = self.promise.accuracy
        accuracies = sorted({*_MENU, target})
        table = thread_map(lambda pair: self._plans(*pair, accuracies), self._contenders())
        ranked = {
            accuracy: sorted(column, key=_merit, reverse=True)
            for accuracy, column in zip(accuracies, zip(*table, strict=True), strict=True)
        }
        best = {accuracy: plans[0] for accuracy, plans in ranked.items()}
        return best[target], Advice(
            expected_share=best[target].share,
            chance=best[target].chance,
            attainable_accuracy=max((a for a in best if best[a].chance >= _LIKELY), default=None),
            holdout_rows_needed=self._rows_needed(best[target]),
            menu=_menu(best, target),
            ranking=_ranking(ranked[target]),
            left_behind=self.race.left_behind,
        )

    @cached_property
    def readings(self) -> tuple[Reading, ...]:
        """Of the cross-validated rows, less any that the next one all but repeats."""
        readings = self.division.sampling.take(self.race.rows).readings()
        pairs = pairwise(readings)
        apart = (one for one, then in pairs if then.rows.sum() < _NEARLY_ALL * one.rows.sum())
        return (*apart, readings[-1])

    def _contenders(self) -> list[tuple[str, Ranker]]:
        costs = self.costs.answers if self.costs else None
        return [
            (method, Ranker(output, score, costs))
            for method, output in self.race.outputs.items()
            for score in ([BY_COST] if self.costs else SCORES)
        ]

    def _rows_needed(self, chosen: Plan) -> int | None:
        """The hold-out that would make the target likely, where this one does not."""
        rows = self.division.independent_rows

        def suffices(size: int) -> bool:
            (grown,) = self._plans(chosen.method, chosen.ranker, [self.promise.accuracy], size)
            return grown.chance >= _LIKELY

        sizes = [round(max(rows, 10) * growth) for growth in _GROWTH]
        if chosen.chance >= _LIKELY or not suffices(sizes[-1]):
            return None
        return sizes[bisect_left(sizes, True, hi=len(sizes) - 1, key=suffices)]

    def _plans(
        self, method: str, ranker: Ranker, accuracies: list[float], rows: int | None = None
    ) -> list[Plan]:
        """For a hold-out of so many independent `rows`, or else for the one that there is."""
        race, costs = self.race, self.costs
        prediction, scores = ranker.rank(race.finalists[method])
        correct = prediction == race.truth
        gains = costs.savings(race.truth, prediction) / costs.defer if costs else None
        rows = self.division.independent_rows if rows is None else rows
        scale = rows / max(self.readings[-1].rows.sum(), 1)

        def rehearsal(reading: Reading, scope: Bools) -> Rehearsal:
            curve = Curve.of(scores, correct, reading.rows, race.familiar & scope, gains)
            size = reading.effective(reading.rows, ~correct)[0] * scale
            return Rehearsal(curve, round(size), self.division.sampling.seed)

        answers = range(race.n_classes) if self.promise.per_class else [prediction]
        rehearsals = [[rehearsal(r, prediction == a) for r in self.readings] for a in answers]
        quality = augrc(scores, correct), float(correct.mean())
        return [Plan(method, ranker, self._walks(rehearsals, a), *quality) for a in accuracies]

    def _walks(self, rehearsals: list[list[Rehearsal]], accuracy: float) -> tuple[Walk, ...]:
        """The classes that stand a chance share the error budget equally; the others get none."""

        def hardest(by_reading: list[Rehearsal], budget: float) -> Walk:
            walks = (rehearsal.best_walk(accuracy, budget) for rehearsal in by_reading)
            return min(walks, key=lambda walk: walk.gain)

        walks = tuple(hardest(each, self.promise.budget) for each in rehearsals)
        if len(walks) == 1:
            return walks
        hopeful = np.array([walk.chance >= _UNLIKELY for walk in walks])
        hopeful |= not hopeful.any()
        budget = self.promise.budget / int(hopeful.sum())
        return tuple(
            hardest(each, budget) if is_hopeful else Walk.none()
            for each, is_hopeful in zip(rehearsals, hopeful, strict=True)
        )


def _merit(plan: Plan) -> tuple[float, float]:
    """The expected gain. Differences under half a point are noise, and AUGRC decides."""
    return round(plan.gain * 200), -plan.augrc


def _menu(best: dict[float, Plan], target: float) -> tuple[dict[str, Any], ...]:
    """From the highest accuracy at which most is accepted to the first that is out of reach."""
    most = max(plan.share for plan in best.values())
    lowest = max((a for a in best if best[a].share >= 0.99 * most > 0), default=min(best))
    highest = min(
        (a for a in best if best[a].share < 0.01 and best[a].chance < _LIKELY), default=max(best)
    )
    return tuple(
        {"accuracy": accuracy, "expected_share": p.share, "chance": p.chance, "method": p.method}
        for accuracy, p in best.items()
        if lowest <= accuracy <= highest or accuracy == target
    )


def _ranking(ranked: list[Plan]) -> tuple[dict[str, Any], ...]:
    """Each method by its best score."""
    best: dict[str, Plan] = {}
    for plan in ranked:
        best.setdefault(plan.method, plan)
    figures = ("share", "gain", "chance", "accuracy", "augrc")
    return tuple(
        {"method": method, "score": plan.ranker.score, **{f: getattr(plan, f) for f in figures}}
        for method, plan in best.items()
    )
