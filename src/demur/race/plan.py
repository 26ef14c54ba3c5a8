"""The plan fixes the whole accept rule but its thresholds, from cross-validation alone."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from demur._core.arrays import Bools, Floats, Ints
from demur._core.serialization import stored
from demur._core.threads import thread_map
from demur.catalogue import CALIBRATED
from demur.evidence.claims import Claim, value_limits
from demur.evidence.evidence import Evidence
from demur.evidence.schemes import Division, Scheme
from demur.evidence.situation import Situation
from demur.model.advice import Advice, Finalist, MenuEntry, Trade
from demur.model.scores import BY_COST, SCORES, Ranker
from demur.race.curves import accuracy_curve
from demur.race.designs import ForHoldout, ForTheseRows, PlannedTest, WalkDesign
from demur.race.gates import Gating
from demur.race.race import CLEARLY, Race
from demur.race.targets import Targets
from demur.rejection.metrics import augrc, augrc_influence, margin_of_error
from demur.settings.certify import Promise
from demur.tables.later import LaterAnswers

_MENU = [percent / 100 for percent in (*range(50, 91, 5), 93, 95, 97, 98, 99)] + [0.995, 0.999]
_LIKELY = 0.8
_GROWTH = (1.25, 1.5, 2, 3, 5, 8, 12, 20, 35, 60, 100)


@stored("plan")
@dataclass(frozen=True)
class Plan:
    """A plan holds a method, a score and the thresholds to try, with what they can expect."""

    method: str
    ranker: Ranker
    trials: tuple[PlannedTest, ...]
    gates: Floats | None = None
    """A cascade has these."""

    @property
    def share(self) -> float:
        return sum(trial.expected.share for trial in self.trials)

    @property
    def gain(self) -> float:
        return sum(trial.expected.gain for trial in self.trials)

    @property
    def value_limits(self) -> tuple[float, ...]:
        return value_limits(trial.claim for trial in self.trials)

    @property
    def chance(self) -> float:
        """Give the chance of certifying anything. The tests are of different rows, and so
        independent.
        """
        return float(1 - np.prod([1 - trial.expected.chance for trial in self.trials]))


@dataclass(frozen=True)
class _Contender:
    method: str
    ranker: Ranker
    design: WalkDesign
    """In a cascade, this is for the first stage alone."""
    augrc: float
    influence: np.ndarray


@dataclass(frozen=True)
class Planner:
    race: Race
    scheme: Scheme
    situation: Situation | None
    """This tells the scheme of any other promise. It is None where that is always the same."""
    division: Division
    promise: Promise
    targets: Targets
    trained: Ints
    segments: Ints
    excluded: Bools
    """These cross-validated rows are deferred, however familiar they are."""
    later: LaterAnswers | None
    """In a cascade, these are the later stages' answers to them."""
    unanswered: Bools
    """The first stage of a cascade has no answer to these, and so passes them on."""
    values: Floats | None = None

    def plan(self) -> tuple[Plan, Advice]:
        """With a hold-out, each accuracy has its own best method. Otherwise the rows that would
        choose are the evidence, so the usual method stays unless another is clearly better.
        """
        contenders = self._contenders
        rivals = self._rivals
        ranked = _ranked(contenders, [self._plan(c, self.targets) for c in contenders])
        if len(rivals) == 1:
            ranked.sort(key=lambda pair: (pair[0] is not rivals[0], pair[0].augrc))
        chosen = ranked[0][1]
        growth = None
        rows = max(self.division.independent_rows, 10)
        if chosen.chance < _LIKELY:
            growth = self._growth(lambda g: self.grown(chosen, self.targets, g).chance >= _LIKELY)
        likely = (level for level, plan in self.menu.items() if plan.chance >= _LIKELY)
        return chosen, Advice(
            expected_share=chosen.share,
            chance=chosen.chance,
            attainable_accuracy=max(likely, default=None),
            holdout_rows_needed=round(growth * rows) if growth else None,
            menu=self._menu(self.menu, self.promise.accuracy),
            ranking=_ranking(ranked),
            left_behind=self.race.left_behind,
            curve=accuracy_curve(self.evidence(chosen, self.targets.strictest)),
            trade=self._trade(chosen) if self.later else (),
        )

    @cached_property
    def menu(self) -> dict[float, Plan]:
        """For each accuracy, give the plan that asking for it would give on this
        kind of evidence.
        """
        rivals = self._rivals
        menu = {
            level: self.targets.at(level) for level in sorted({*_MENU, *self.promise.accuracies})
        }
        plans = thread_map(lambda c: [self._plan(c, targets) for targets in menu.values()], rivals)
        return {
            level: _ranked(rivals, column)[0][1]
            for level, column in zip(menu, zip(*plans, strict=True), strict=True)
        }

    def evidence_to_ask_for(self, accuracy: float) -> str | None:
        """This kind, if at that accuracy `auto` would take the other."""
        promise = self.promise.model_copy(update={"accuracy": accuracy})
        if self.situation is None or self.situation.scheme_for(promise) == self.scheme:
            return None
        return self.scheme.evidence

    def evidence(self, plan: Plan, accuracy: float) -> Evidence:
        """Give the evidence of the cross-validated rows. A cascade's depends on the accuracy."""
        if gating := self.gating(plan.method, plan.ranker):
            return gating.evidence(gating.tested_gates(accuracy))
        return self._judged(plan.method, plan.ranker).deferring(self._is_barred)

    def gating(self, method: str, ranker: Ranker) -> Gating | None:
        if self.later is None:
            return None
        first = self._judged(method, ranker).deferring(self.unanswered)
        return Gating(first, self.later, self._is_barred)

    def grown(self, plan: Plan, targets: Targets, growth: float) -> Plan:
        """Tell what so many times the rows would certify, with a model that is no better."""
        design = self._larger(plan, min(targets.accuracies.values()), growth)
        return replace(plan, trials=design.trials(targets, self.promise.budget))

    def growth_for(self, plan: Plan, claim: Claim) -> float | None:
        """Tell how many times the rows would make a claim of accuracy likely to pass
        beside others.
        """
        claims = [trial.claim for trial in plan.trials]
        caps = self.targets.caps_on(claim, claims)
        budget = self.promise.budget / len(claims)

        def suffices(growth: float) -> bool:
            trial = self._larger(plan, claim.accuracy, growth).trial(claim, caps, budget)
            return trial.expected.chance >= _LIKELY

        return self._growth(suffices)

    def _larger(self, plan: Plan, accuracy: float, growth: float) -> WalkDesign:
        rows = growth * max(self.division.independent_rows, 10) / self.scheme.effect(accuracy)
        return self._designer(self.evidence(plan, accuracy), rows)

    def _judged(self, method: str, ranker: Ranker) -> Evidence:
        race = self.race
        prediction, scores = ranker.rank(race.finalists[method])
        truth = self.trained[race.truth]
        prediction = self.trained[prediction]
        rows = truth, prediction, scores, self.segments, self._readings
        return Evidence(*rows, self.scheme, race.folds, self.values)

    @cached_property
    def _is_barred(self) -> Bools:
        return ~(self.race.familiar | self.unanswered) | self.excluded

    def _plan(self, contender: _Contender, targets: Targets) -> Plan:
        design = contender.design
        gates = None
        if gating := self.gating(contender.method, contender.ranker):
            gates = gating.gates(targets.strictest)
            design = self._design(gating.evidence(gating.tested_gates(targets.strictest)))
        trials = design.trials(targets, self.promise.budget)
        return Plan(contender.method, contender.ranker, trials, gates)

    def _trade(self, chosen: Plan) -> tuple[Trade, ...]:
        gating = self.gating(chosen.method, chosen.ranker)
        assert gating is not None
        assert chosen.gates is not None
        trades = {}
        for gates in gating.alternatives(chosen.gates):
            trials = self._design(gating.evidence(gates)).trials(self.targets, self.promise.budget)
            trades[gating.kept(gates)] = replace(chosen, trials=trials).share
        own = gating.kept(chosen.gates)
        trades[own] = chosen.share
        return tuple(Trade(kept, trades[kept], kept == own) for kept in sorted(trades))

    @cached_property
    def _contenders(self) -> list[_Contender]:
        return thread_map(lambda pair: self._contender(*pair), self._pairs())

    @cached_property
    def _rivals(self) -> list[_Contender]:
        """A cascade needs a design for each accuracy, so it takes one first stage for all."""
        if self.scheme.has_holdout and self.later is None:
            return self._contenders
        return [_clear_winner(self._contenders)]

    @cached_property
    def _readings(self) -> Any:
        """Give the readings to plan for, less any that the next one all but repeats."""
        readings = self.division.sampling.take(self.race.rows).readings()
        least = 0.97 if self.scheme.has_holdout else np.inf
        pairs = pairwise(readings)
        apart = (one for one, then in pairs if then.rows.sum() < least * one.rows.sum())
        return (*apart, readings[-1])

    def _pairs(self) -> list[tuple[str, Ranker]]:
        costs = self.targets.costs.among(self.trained).answers if self.targets.costs else None
        scores = list(SCORES) if self.scheme.has_holdout else ["credibility"]
        return [
            (method, Ranker(output, score, costs, self._floors(method)))
            for method, output in self.race.outputs.items()
            for score in (scores if costs is None else [BY_COST])
        ]

    def _floors(self, method: str) -> Floats | None:
        if self.scheme.is_exact or self.race.outputs[method] in CALIBRATED:
            return None
        p_values = self.race.finalists[method].p_values
        folds = self.race.folds
        return np.max([p_values[folds == fold].min(axis=0) for fold in np.unique(folds)], axis=0)

    def _contender(self, method: str, ranker: Ranker) -> _Contender:
        evidence = self._judged(method, ranker).deferring(self._is_barred)
        ranked = ranker.rank(self.race.finalists[method])[1], evidence.correct
        design = self._design(evidence)
        return _Contender(method, ranker, design, augrc(*ranked), augrc_influence(*ranked))

    def _design(self, evidence: Evidence) -> WalkDesign:
        rows = self.division.independent_rows if self.scheme.has_holdout else None
        return self._designer(evidence, rows)

    def _designer(self, evidence: Evidence, rows: float | None) -> WalkDesign:
        """Design for a hold-out of so many independent `rows`, or else for this very evidence."""
        gains = np.ones(len(evidence))
        costs = self.targets.costs
        if costs:
            gains = costs.savings(evidence.truth, evidence.prediction) / costs.defer
        if rows is None:
            return ForTheseRows(evidence, gains)
        scale = rows / max(evidence.readings[-1].rows.sum(), 1)
        return ForHoldout(evidence, gains, scale, self.division.sampling.seed)

    @staticmethod
    def _growth(suffices: Callable[[float], bool]) -> float | None:
        if not suffices(_GROWTH[-1]):
            return None
        return _GROWTH[bisect_left(_GROWTH, True, hi=len(_GROWTH) - 1, key=suffices)]

    def _menu(self, best: dict[float, Plan], asked: Any) -> tuple[MenuEntry, ...]:
        """List from the highest accuracy at which most is accepted to the first that is out of
        reach.
        """
        most = max(plan.share for plan in best.values())
        lowest = max((a for a in best if best[a].share >= 0.99 * most > 0), default=min(best))
        out_of_reach = (a for a in best if best[a].share < 0.01 and best[a].chance < _LIKELY)
        highest = min((a for a in out_of_reach if a > lowest or not most), default=max(best))
        return tuple(
            MenuEntry(level, p.share, p.chance, p.method, self.evidence_to_ask_for(level))
            for level, p in best.items()
            if lowest <= level <= highest or level == asked
        )


def _ranked(contenders: list[_Contender], plans: Any) -> list[tuple[_Contender, Plan]]:
    """Rank by the expected gain. Differences under half a point are noise, and AUGRC decides."""
    pairs = zip(contenders, plans, strict=True)
    return sorted(pairs, key=lambda pair: (-round(pair[1].gain * 200), pair[0].augrc))


def _clear_winner(contenders: list[_Contender]) -> _Contender:
    """The first, unless others have a smaller AUGRC beyond doubt."""
    usual = contenders[0]
    clearly_better = (
        rival
        for rival in contenders
        if usual.augrc - rival.augrc
        > margin_of_error(rival.influence - usual.influence, level=CLEARLY)
    )
    return min(clearly_better, key=lambda rival: rival.augrc, default=usual)


def _ranking(ranked: list[tuple[_Contender, Plan]]) -> tuple[Finalist, ...]:
    """List each method with its best score."""
    best: dict[str, Finalist] = {}
    for contender, plan in ranked:
        finalist = Finalist(
            method=plan.method,
            score=plan.ranker.score,
            share=plan.share,
            gain=plan.gain,
            chance=plan.chance,
            accuracy=float(contender.design.evidence.correct.mean()),
            augrc=contender.augrc,
        )
        best.setdefault(plan.method, finalist)
    return tuple(best.values())
