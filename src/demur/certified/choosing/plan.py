"""Fixing the whole accept rule but its threshold, and the advice, from cross-validation alone."""

from bisect import bisect_left
from dataclasses import dataclass
from typing import Any

import numpy as np

from demur._core.threads import thread_map
from demur.certified.choosing.costs import Tariff
from demur.certified.choosing.race import Race
from demur.certified.scores import BY_COST, SCORES, Ranker
from demur.rejection.metrics import augrc
from demur.rejection.planning import Curve, Rehearsal, Walk
from demur.settings.certify import Promise

_MENU = [percent / 100 for percent in (*range(50, 91, 5), 93, 95, 97, 98, 99)] + [0.995, 0.999]
_LIKELY = 0.8
_UNLIKELY = 0.05
_GROWTH = (1.25, 1.5, 2, 3, 5, 8, 12, 20, 35, 60, 100)


@dataclass(frozen=True)
class Outlook:
    """What one method and score can be expected to certify."""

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
class Plan:
    chosen: Outlook
    advice: dict[str, Any]
    """The certificate's entries that come from cross-validation."""


@dataclass(frozen=True)
class Planner:
    race: Race
    promise: Promise
    tariff: Tariff | None
    seed: int

    def plan(self, holdout_rows: int) -> Plan:
        target = self.promise.accuracy
        accuracies = sorted({*_MENU, target})
        table = thread_map(
            lambda pair: self._outlooks(*pair, holdout_rows, accuracies), self._contenders()
        )
        ranked = {
            accuracy: sorted(column, key=_merit, reverse=True)
            for accuracy, column in zip(accuracies, zip(*table, strict=True), strict=True)
        }
        best = {accuracy: outlooks[0] for accuracy, outlooks in ranked.items()}
        advice = {
            "expected_share": best[target].share,
            "chance": best[target].chance,
            "attainable_accuracy": max(
                (a for a in best if best[a].chance >= _LIKELY), default=None
            ),
            "holdout_rows_needed": self._rows_needed(best[target], holdout_rows),
            "menu": _menu(best, target),
            "ranking": _ranking(ranked[target]),
            "left_behind": self.race.left_behind,
        }
        return Plan(best[target], advice)

    def _contenders(self) -> list[tuple[str, Ranker]]:
        costs = self.tariff.answers if self.tariff else None
        return [
            (method, Ranker(output, score, costs))
            for method, output in self.race.outputs.items()
            for score in ([BY_COST] if self.tariff else SCORES)
        ]

    def _rows_needed(self, chosen: Outlook, holdout_rows: int) -> int | None:
        """The hold-out that would make the target likely, where this one does not."""

        def suffices(rows: int) -> bool:
            (grown,) = self._outlooks(chosen.method, chosen.ranker, rows, [self.promise.accuracy])
            return grown.chance >= _LIKELY

        sizes = [round(max(holdout_rows, 10) * growth) for growth in _GROWTH]
        if chosen.chance >= _LIKELY or not suffices(sizes[-1]):
            return None
        return sizes[bisect_left(sizes, True, hi=len(sizes) - 1, key=suffices)]

    def _outlooks(
        self, method: str, ranker: Ranker, rows: int, accuracies: list[float]
    ) -> list[Outlook]:
        race = self.race
        prediction, scores = ranker.rank(race.finalists[method])
        correct = prediction == race.truth
        tariff = self.tariff
        gains = tariff.savings(race.truth, prediction) / tariff.defer if tariff else None
        scopes = (
            [prediction == code for code in range(race.n_classes)]
            if self.promise.per_class
            else [True]
        )
        curves = (Curve.of(scores, correct, race.weights, race.familiar & s, gains) for s in scopes)
        rehearsals = [Rehearsal(curve, rows, self.seed) for curve in curves]
        quality = augrc(scores, correct), float(correct.mean())
        return [Outlook(method, ranker, self._walks(rehearsals, a), *quality) for a in accuracies]

    def _walks(self, rehearsals: list[Rehearsal], accuracy: float) -> tuple[Walk, ...]:
        """The classes that stand a chance share the error budget equally; the others get none."""
        walks = tuple(
            rehearsal.best_walk(accuracy, self.promise.budget) for rehearsal in rehearsals
        )
        if len(walks) == 1:
            return walks
        hopeful = np.array([walk.chance >= _UNLIKELY for walk in walks])
        hopeful |= not hopeful.any()
        budget = self.promise.budget / int(hopeful.sum())
        return tuple(
            rehearsal.best_walk(accuracy, budget) if is_hopeful else Walk.none()
            for rehearsal, is_hopeful in zip(rehearsals, hopeful, strict=True)
        )


def _merit(outlook: Outlook) -> tuple[float, float]:
    """The expected gain. Differences under half a point are noise, and AUGRC decides."""
    return round(outlook.gain * 200), -outlook.augrc


def _menu(best: dict[float, Outlook], target: float) -> list[dict[str, Any]]:
    """From the highest accuracy at which most is accepted to the first that is out of reach."""
    most = max(outlook.share for outlook in best.values())
    lowest = max((a for a in best if best[a].share >= 0.99 * most > 0), default=min(best))
    highest = min(
        (a for a in best if best[a].share < 0.01 and best[a].chance < _LIKELY), default=max(best)
    )
    return [
        {"accuracy": accuracy, "expected_share": o.share, "chance": o.chance, "method": o.method}
        for accuracy, o in best.items()
        if lowest <= accuracy <= highest or accuracy == target
    ]


def _ranking(ranked: list[Outlook]) -> list[dict[str, Any]]:
    """Each method by its best score."""
    best: dict[str, Outlook] = {}
    for outlook in ranked:
        best.setdefault(outlook.method, outlook)
    figures = ("share", "gain", "chance", "accuracy", "augrc")
    return [
        {
            "method": method,
            "score": outlook.ranker.score,
            **{name: getattr(outlook, name) for name in figures},
        }
        for method, outlook in best.items()
    ]
