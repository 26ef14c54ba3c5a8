"""The menu tells what a promise can expect, now and with more rows, from cross-validation."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from demur._core.threads import thread_map
from demur.evidence.claims import Claim
from demur.model.advice import Advice
from demur.model.provenance import Giveaway
from demur.race.designs import PlannedTest
from demur.race.plan import Plan, Planner
from demur.race.targets import Targets

GROWTHS = (2, 5)
_WORTH_SHOWING = 0.5  # the chance, with the most rows, of an accuracy that is beyond the menu

Prospects = list[tuple[float, float]]
"""The expected share and the chance: with the table's rows, and then with each of the `GROWTHS`."""


@dataclass(frozen=True)
class Menu:
    method: str
    advice: Advice
    asked: Prospects
    claims: dict[Claim, Prospects]
    by_accuracy: dict[float, Prospects]
    needs: dict[float, str | None]
    """For each accuracy, this holds the `evidence` to ask for where `auto` would take the other
    kind."""
    giveaways: tuple[Giveaway, ...]
    value_limits: tuple[float, ...]

    @classmethod
    def of(cls, planner: Planner, giveaways: tuple[Giveaway, ...] = ()) -> "Menu":
        plan, advice = planner.plan()
        targets = planner.targets

        def growing(plan: Plan, targets: Targets) -> list[Plan]:
            return [plan, *(planner.grown(plan, targets, growth) for growth in GROWTHS)]

        listed = [entry.accuracy for entry in advice.menu]
        levels = [level for level in planner.menu if level >= listed[0]]
        grown = thread_map(lambda a: _prospects(growing(planner.menu[a], targets.at(a))), levels)
        menu = {
            level: prospects
            for level, prospects in zip(levels, grown, strict=True)
            if level in listed or (level > listed[-1] and prospects[-1][1] >= _WORTH_SHOWING)
        }
        plans = growing(plan, targets)
        claims = {
            claim: _prospects(_part(each, _bears_on(claim)) for each in plans)
            for claim in [*targets.accuracy_claims(), *targets.missed_claims()]
            # That a class occurs in the hold-out alone is not to be known yet.
            if claim.answers is None or np.isin(claim.answers, planner.trained).any()
        }
        needs = {level: planner.evidence_to_ask_for(level) for level in menu}
        asked = _prospects(plans)
        return cls(plan.method, advice, asked, claims, menu, needs, giveaways, plan.value_limits)


def _prospects(plans: Iterable[Plan]) -> Prospects:
    """More rows never bring less. Where a simulation says so, that is its own noise."""
    best = np.maximum.accumulate([(plan.share, plan.chance) for plan in plans])
    return [(float(share), float(chance)) for share, chance in best]


def _part(plan: Plan, counts: Callable[[PlannedTest], bool]) -> Plan:
    return Plan(plan.method, plan.ranker, tuple(filter(counts, plan.trials)))


def _bears_on(claim: Claim) -> Callable[[PlannedTest], bool]:
    """A cap on missed cases is shown where a trial lets some other answer be accepted."""

    def lets_others_through(trial: PlannedTest) -> bool:
        closed = [cap.missed for cap, floor in trial.floors if floor == np.inf]
        is_beside = trial.claim.segment == claim.segment and trial.claim.answers != (claim.missed,)
        return is_beside and claim.missed not in closed

    return (
        lets_others_through
        if claim.missed is not None
        else lambda trial: trial.claim.by_count == claim
    )
