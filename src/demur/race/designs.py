"""A design says how each claim is to be tested, from one method's cross-validated answers."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
from scipy.special import betaincinv, ndtri

from demur._core.arrays import Bools, Floats, Ints
from demur._core.serialization import stored
from demur.evidence.claims import Claim
from demur.evidence.evidence import Evidence
from demur.evidence.sampling import Reading
from demur.race.targets import Targets
from demur.race.value_limits import LimitChoice
from demur.rejection.certificate import least_rows, table_to_pass
from demur.rejection.planning import Curve, Expectation, PowerAnalysis
from demur.rejection.walks import ACCEPT_ALL, Walk
from demur.rejection.weighted import moments, standard_score
from demur.rejection.weighted_planning import WeightedDraws, WeightedRows

Floors = tuple[tuple[Claim, float], ...]
"""For each cap on missed cases, this tells what the reliability of the other answers must exceed
in any case."""

_UNLIKELY = 0.05
_CHANCE_AT_A_FLOOR = 0.85


@stored("planned-test")
@dataclass(frozen=True)
class PlannedTest:
    """This holds a claim of accuracy, the caps that share its threshold, and the walk to try."""

    claim: Claim
    caps: tuple[Claim, ...] = ()
    floors: Floors = ()
    walk: Walk | None = None
    """This is None where it stands no chance, and so gets none of the error budget."""
    expected: Expectation = field(default_factory=Expectation)

    def threshold(self, evidence: Evidence) -> float:
        if self.walk is None:
            return np.inf
        return _floored(evidence, self.floors).threshold([self.claim, *self.caps], self.walk)


@dataclass(frozen=True)
class WalkDesign:
    evidence: Evidence
    gains: Floats
    """For each row, this tells what accepting it is worth."""

    def trials(self, targets: Targets, budget: float) -> tuple[PlannedTest, ...]:
        """The claims that stand a chance share the error budget equally, so all hold together."""
        if self._limit_choice:
            targets = replace(targets, value_limits=self._limit_choice.best(targets, budget))
        claims = targets.accuracy_claims()
        hopeful = claims
        if len(claims) > 1:
            hopeful = [c for c in claims if self.has_a_chance(c, targets.caps_on(c, []), budget)]
        return tuple(
            self.trial(claim, targets.caps_on(claim, hopeful), budget / len(hopeful))
            if claim in hopeful
            else PlannedTest(claim)
            for claim in claims
        )

    def has_a_chance(self, claim: Claim, caps: tuple[Claim, ...], budget: float) -> bool:
        raise NotImplementedError

    def trial(self, claim: Claim, caps: tuple[Claim, ...], budget: float) -> PlannedTest:
        within_limit = self.evidence.deferring(self.evidence.beyond_limits([claim]))
        return replace(self, evidence=within_limit)._trial(claim, caps, budget)

    def _trial(self, claim: Claim, caps: tuple[Claim, ...], budget: float) -> PlannedTest:
        raise NotImplementedError

    @property
    def _holdout_scale(self) -> float | None:
        return None

    @cached_property
    def _limit_choice(self) -> LimitChoice | None:
        if (values := self.evidence.values) is None:
            return None
        return LimitChoice(self.evidence, values, self.gains, self._holdout_scale)

    def _missed(self, cap: Claim, reading: Reading) -> tuple[Floats, int]:
        """The falling reliabilities of its class's rows with another answer, and all its rows."""
        rows, errors = self.evidence.counted(cap, self.evidence.reliability > -np.inf)
        missed = self.evidence.reliability[errors & reading.rows]
        return np.sort(missed)[::-1], int((rows & reading.rows).sum())

    def _rows(self, claim: Claim) -> int:
        eligible = self.evidence.covered(claim) & (self.evidence.reliability > -np.inf)
        return int((eligible & self.evidence.readings[-1].rows).sum())


@dataclass(frozen=True)
class ForHoldout(WalkDesign):
    """The test is tried on simulated hold-outs, and planned for its hardest reading."""

    scale: float
    """The hold-out's rows for each cross-validated one."""
    seed: int
    _analyses: dict[object, list[PowerAnalysis]] = field(default_factory=dict)

    @property
    def _holdout_scale(self) -> float:
        return self.scale

    def has_a_chance(self, claim: Claim, caps: tuple[Claim, ...], budget: float) -> bool:
        if 2 * self.scale * self._rows(claim) < least_rows(claim.accuracy, budget):
            return False
        return self.trial(claim, caps, budget).expected.chance >= _UNLIKELY

    def _trial(self, claim: Claim, caps: tuple[Claim, ...], budget: float) -> PlannedTest:
        """Without floors, a cap holds its own class's answers to the threshold of the others."""
        options: list[Floors] = [()]
        if caps and (claim.answers is None or len(claim.answers) > 1):
            options.append(tuple((cap, self._floor(cap, budget)) for cap in caps))
        trials = (self._hardest(claim, caps, floors, budget) for floors in options)
        return max(trials, key=lambda trial: (trial.expected.gain, trial.expected.chance))

    def _floor(self, cap: Claim, budget: float) -> float:
        """The lowest at which the cap is likely to pass."""
        missed, rows = self._missed(cap, self.evidence.readings[-1])
        held = round(rows * self.scale)
        allowed = (table_to_pass(held, cap.accuracy, budget) <= held).sum()  # counts of errors
        if not allowed:
            return np.inf
        rate = betaincinv(allowed, held - allowed + 1, 1 - _CHANCE_AT_A_FLOOR)
        above = max(int(rate * (rows + 1)) - 1, 0)
        floor = float(missed[above]) if above < len(missed) else ACCEPT_ALL
        return floor if cap.value_limit is None else max(floor, self._floor_by_value(cap, budget))

    def _floor_by_value(self, cap: Claim, budget: float) -> float:
        rows, errors = _weighted(self.evidence, cap, self.evidence.readings[-1])
        floors = np.unique([*errors.reliability, ACCEPT_ALL])
        wrong = self.scale * errors.above(floors)[1]
        right = self.scale * moments(rows.weights).sum(axis=1, keepdims=True) - wrong
        scores = standard_score(right.clip(0), wrong, cap.accuracy)
        to_pass = -ndtri(budget)
        needed = np.clip(scores[-1], to_pass, to_pass + ndtri(_CHANCE_AT_A_FLOOR))
        return float(floors[scores >= needed].min(initial=np.inf))

    def _hardest(
        self, claim: Claim, caps: tuple[Claim, ...], floors: Floors, budget: float
    ) -> PlannedTest:
        caps = tuple(cap for cap in caps if (cap, np.inf) not in floors)
        floored = WalkDesign(_floored(self.evidence, floors), self.gains)
        trials = []
        key = claim.answers, claim.segment, claim.value_limit, floors
        if key not in self._analyses:
            readings = self.evidence.readings
            self._analyses[key] = [self._analyse(floored.evidence, claim, r) for r in readings]
        for reading, analysis in zip(self.evidence.readings, self._analyses[key], strict=True):
            passes_by_value = partial(
                self._passes_by_value, floored.evidence, reading, analysis, budget
            )
            also = passes_by_value(claim, analysis.accepted, analysis.errors)
            for cap in caps:
                missed, rows = floored._missed(cap, reading)
                held = round(rows * analysis.holdout_rows / max(reading.rows.sum(), 1))
                errors = analysis.misses(missed, rows, held)
                also &= table_to_pass(held, cap.accuracy, budget).take(errors, mode="clip") <= held
                also &= passes_by_value(cap, held, errors)
            walk, expected = analysis.best_walk(claim.accuracy, budget, also)
            trials.append(PlannedTest(claim, caps, floors, walk, expected))
        return min(trials, key=lambda trial: trial.expected.gain)

    def _passes_by_value(
        self,
        evidence: Evidence,
        reading: Reading,
        analysis: PowerAnalysis,
        budget: float,
        claim: Claim,
        rows: Ints | int,
        errors: Ints,
    ) -> Bools:
        """Tell, as bands × draws, whether hold-outs with so many `rows` and `errors` pass."""
        if claim.value_limit is None or not len(errors):
            return np.ones(errors.shape, bool)
        thresholds = analysis.curve.thresholds
        counted, erring = (part.above(thresholds) for part in _weighted(evidence, claim, reading))
        draws = WeightedDraws.of(counted, erring, rows, errors, self.scale, self.seed)
        return draws.passing(claim.accuracy, budget)

    def _analyse(self, evidence: Evidence, claim: Claim, reading: Reading) -> PowerAnalysis:
        eligible = evidence.covered(claim) & (evidence.reliability > -np.inf)
        curve = Curve.of(evidence.reliability, evidence.correct, reading.rows, eligible, self.gains)
        rows = reading.effective(reading.rows, ~evidence.correct)[0] * self.scale
        return PowerAnalysis(curve, round(rows), self.seed)


@dataclass(frozen=True)
class ForTheseRows(WalkDesign):
    """The rows are the evidence too, so their classes may not shape the walk."""

    def has_a_chance(self, claim: Claim, caps: tuple[Claim, ...], budget: float) -> bool:
        return self._rows(claim) >= least_rows(claim.accuracy, budget, self.evidence.effect(claim))

    def _trial(self, claim: Claim, caps: tuple[Claim, ...], budget: float) -> PlannedTest:
        """Tell what is expected is then what will happen."""
        floors: Floors = tuple((cap, np.inf) for cap in caps if self._floor(cap, budget) == np.inf)
        if caps and not self.evidence.scheme.is_exact:  # each floor is a test of its own
            budget /= 1 + len(caps)
            floors = tuple((cap, self._floor(cap, budget)) for cap in caps)
        caps = tuple(cap for cap in caps if cap not in dict(floors))
        evidence = _floored(self.evidence, floors)
        eligible = evidence.covered(claim) & (evidence.reliability > -np.inf)
        rows = eligible & evidence.readings[-1].rows
        effect = None if evidence.scheme.is_exact else evidence.effect(claim)
        scores = evidence.reliability[rows]
        gains = self.gains[rows]
        weights = claim.weights(evidence.values)
        weight = 1.0 if weights is None or not rows.any() else weights[rows].mean()
        walk = Walk.unplanned(
            scores, gains, claim.accuracy, budget, effect, max(round(weight, 2), 0.01)
        )
        threshold = PlannedTest(claim, caps, floors, walk).threshold(self.evidence)
        accepted = eligible & (evidence.reliability > threshold)
        counted = evidence.by_case(accepted).rows
        shares = accepted * counted / max(counted.sum(), 1)
        share = shares.sum()
        gain = shares @ self.gains
        expected = Expectation(float(share), float(gain), float(threshold < np.inf))
        return PlannedTest(claim, caps, floors, walk, expected)

    def _floor(self, cap: Claim, budget: float) -> float:
        """The lowest at which the cap passes. Misses only grow as it falls, so this is one test."""
        evidence = self.evidence
        floor = np.inf
        missed, _ = self._missed(cap, evidence.readings[0])
        for candidate in np.unique([*missed, ACCEPT_ALL])[::-1]:
            if not evidence.supports(cap, evidence.reliability > candidate, budget):
                break
            floor = float(candidate)
        return floor


def _weighted(
    evidence: Evidence, claim: Claim, reading: Reading
) -> tuple[WeightedRows, WeightedRows]:
    """Give a claim's rows and its errors. A cap counts its rows under every threshold."""
    rows, errors = (
        flags & reading.rows for flags in evidence.counted(claim, evidence.reliability > -np.inf)
    )
    weights = claim.weights(evidence.values)
    assert weights is not None
    reliability = evidence.reliability
    counted_above = reliability if claim.missed is None else np.full(len(evidence), np.inf)
    return (
        WeightedRows(counted_above[rows], weights[rows]),
        WeightedRows(reliability[errors], weights[errors]),
    )


def _floored(evidence: Evidence, floors: Floors) -> Evidence:
    for cap, floor in floors:
        evidence = evidence.deferring(evidence.covered(cap) & (evidence.reliability <= floor))
    return evidence
