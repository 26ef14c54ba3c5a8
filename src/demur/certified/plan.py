"""Fixing the whole accept rule but its threshold, and the advice, from cross-validation alone."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from demur.certified.race import Race
from demur.certified.scores import SCORES, reliability
from demur.compute import thread_map
from demur.rejection.metrics import augrc
from demur.rejection.planning import Curve, Rehearsal, Walk
from demur.settings.certify import Promise

_MENU = (
    0.5,
    0.55,
    0.6,
    0.65,
    0.7,
    0.75,
    0.8,
    0.85,
    0.9,
    0.93,
    0.95,
    0.97,
    0.98,
    0.99,
    0.995,
    0.999,
)
_LIKELY = 0.8
_WORTH_BUDGET = 0.05
_GROWTH = (1.25, 1.5, 2, 3, 5, 8, 12, 20, 35, 60, 100)


@dataclass(frozen=True)
class Outlook:
    """What one method and score can be expected to certify."""

    method: str
    score: str
    walks: tuple[Walk, ...]
    """One; or under `per_class` one for each trained class."""
    augrc: float
    accuracy: float

    @property
    def share(self) -> float:
        return sum(walk.share for walk in self.walks)

    @property
    def chance(self) -> float:
        """Of certifying anything. Classes are tested on different rows, so independently."""
        return float(1 - np.prod([1 - walk.chance for walk in self.walks]))


@dataclass(frozen=True)
class Plan:
    chosen: Outlook
    advice: dict[str, Any]
    """The certificate's entries that come from cross-validation."""


def make_plan(race: Race, promise: Promise, holdout_rows: int, seed: int) -> Plan:
    def contender(pair: tuple[str, str], rows: int = holdout_rows) -> _Contender:
        return _Contender(race, *pair, promise, rows, seed)

    accuracies = sorted({*_MENU, promise.accuracy})
    pairs = [(method, score) for method in race.finalists for score in SCORES]
    table = thread_map(lambda pair: contender(pair).outlooks(accuracies), pairs)
    ranked = {
        accuracy: sorted(column, key=_merit, reverse=True)
        for accuracy, column in zip(accuracies, zip(*table, strict=True), strict=True)
    }
    chosen = ranked[promise.accuracy][0]
    likely = [accuracy for accuracy in accuracies if ranked[accuracy][0].chance >= _LIKELY]
    grown = (
        contender((chosen.method, chosen.score), round(max(holdout_rows, 10) * growth))
        for growth in (_GROWTH if chosen.chance < _LIKELY else ())
    )
    enough = (c.rows for c in grown if c.outlook(promise.accuracy).chance >= _LIKELY)
    advice = {
        "expected_share": chosen.share,
        "chance": chosen.chance,
        "attainable_accuracy": max(likely, default=None),
        "holdout_rows_needed": next(enough, None),
        "menu": _menu(
            {accuracy: best for accuracy, (best, *_) in ranked.items()}, promise.accuracy
        ),
        "ranking": _ranking(ranked[promise.accuracy]),
        "left_behind": race.left_behind,
    }
    return Plan(chosen, advice)


def _merit(outlook: Outlook) -> tuple[float, float]:
    """The expected share. Differences under half a point are noise, and AUGRC decides."""
    return round(outlook.share * 200), -outlook.augrc


class _Contender:
    def __init__(
        self, race: Race, method: str, score: str, promise: Promise, rows: int, seed: int
    ) -> None:
        self.method, self.score, self.promise, self.rows = method, score, promise, rows
        said = race.finalists[method]
        scores, correct = reliability(said, score), said.prediction == race.truth
        self.augrc, self.accuracy = augrc(scores, correct), float(correct.mean())
        classes = range(max(race.truth.max(), said.prediction.max()) + 1)
        parts = [said.prediction == label for label in classes] if promise.per_class else [True]
        curves = (Curve.of(scores, correct, race.weights, race.familiar & part) for part in parts)
        self.rehearsals = [Rehearsal(curve, rows, seed) for curve in curves]

    def outlooks(self, accuracies: list[float]) -> list[Outlook]:
        return [self.outlook(accuracy) for accuracy in accuracies]

    def outlook(self, accuracy: float) -> Outlook:
        """The classes that stand a chance share the error budget equally; the others get none."""
        walks = [
            rehearsal.best_walk(accuracy, self.promise.budget) for rehearsal in self.rehearsals
        ]
        if len(walks) > 1:
            hopeful = np.array([walk.chance >= _WORTH_BUDGET for walk in walks])
            hopeful |= not hopeful.any()
            budget = self.promise.budget / int(hopeful.sum())
            walks = [
                rehearsal.best_walk(accuracy, budget) if is_hopeful else Walk.none()
                for rehearsal, is_hopeful in zip(self.rehearsals, hopeful, strict=True)
            ]
        return Outlook(self.method, self.score, tuple(walks), self.augrc, self.accuracy)


def _menu(best: dict[float, Outlook], target: float) -> list[dict[str, Any]]:
    """From the highest accuracy at which all is accepted to the first that is out of reach."""
    lowest = max(
        (a for a in best if best[a].share >= 0.99 * max(o.share for o in best.values()) > 0),
        default=min(best),
    )
    highest = min((a for a in best if best[a].chance < _WORTH_BUDGET), default=max(best))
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
    figures = ("method", "score", "share", "chance", "accuracy", "augrc")
    return [{name: getattr(outlook, name) for name in figures} for outlook in best.values()]
