"""Each claim is judged in service by tests that hold however often one looks.

Outcomes that come late are often the bad ones. So "broken" must hold even if every open check
turns out well. "Kept" must hold even if every one turns out badly, and raise no alarm then.
A claim by value is broken if it is so by either measure, and kept if it is so by both.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import log

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Floats, Ints
from demur.evidence.claims import Claim
from demur.evidence.evidence import Evidence
from demur.evidence.sampling import Reading
from demur.model.certificate import Certificate, Finding, Row
from demur.rejection.certificate import interval
from demur.rejection.martingales import Bets, alarm_level, rows_to_show
from demur.service.audit.periods import Calendar
from demur.service.audit.samples import Sample
from demur.tables.parsing.spelling import MISSING

KEPT = "kept"
BROKEN = "broken"
TOO_EARLY = "too early to tell"
_DOUBT = log(5)  # so much evidence of a fall in the latest checks withholds "kept"
_ROWS_OF_A_GUESS = 20  # the weight of the certificate's error rate in a forecast


def claims_made(certificate: Certificate) -> dict[int, Finding]:
    """Give the findings that were certified, by their position."""
    return {n: found for n, found in enumerate(certificate.findings) if found.threshold is not None}


@dataclass(frozen=True)
class Checks:
    """This is the evidence from service, in the order of the decisions."""

    certificate: Certificate
    sample: Sample
    calendar: Calendar
    names: list[str]
    """These are the periods to show."""
    samples: int = 1
    """So many samples may each show that a claim is kept, and they share the allowed error."""

    @property
    def evidence(self) -> Evidence:
        return self.sample.evidence

    @cached_property
    def accepted(self) -> Bools:
        return self.sample.accepted

    @cached_property
    def batches(self) -> Ints:
        """Each row has a batch, counting up from 0. Nothing is assumed of the order within one."""
        return self.sample.batches

    @cached_property
    def periods(self) -> Ints:
        """For each row, give its position in `names`."""
        return pd.Index(self.names).get_indexer(self.calendar.names(self.sample.entries))

    @property
    def reading(self) -> Reading:
        """Give the one whose counts are shown."""
        return next(r for r in reversed(self.evidence.readings) if r.is_by_case)

    @cached_property
    def verdicts(self) -> list[Row]:
        described = self.certificate.as_mapping()["claims"]
        terms = ("accuracy", "class", "most_missed", "answers", "segment", "value_limit")
        return [
            {"claim": n}
            | {term: described[n][term] for term in terms if term in described[n]}
            | self._verdict(finding)
            | self._counts(finding.claim, np.ones(len(self.evidence), bool))
            | {"periods": self._by_period(finding.claim)}
            for n, finding in claims_made(self.certificate).items()
        ]

    def alarm_at(self) -> tuple[float, float] | None:
        """Give the time and place by which the latest of the broken claims was broken.

        Rows of one time stay together, sampled or not.
        """
        claims = (finding.claim for finding in claims_made(self.certificate).values())
        broken = (self._is_broken(claim.measures, at_best=True) for claim in claims)
        batch = max((int(each.argmax()) for each in broken if each.any()), default=None)
        if batch is None:
            return None
        last = self.sample.entries.iloc[np.searchsorted(self.batches, batch, "right") - 1]
        return last["time"], last.name if np.isinf(last["time"]) else np.inf

    def answers(self) -> list[Row]:
        """Give the counts for each answer, which need not be claims."""
        evidence = self.evidence
        rows = self.accepted & self.reading.rows
        is_open = evidence.truth == MISSING
        classes = self.certificate.classes
        flags = {"right": evidence.correct, "wrong": ~evidence.correct & ~is_open, "open": is_open}
        counts = pd.DataFrame(flags)[rows].groupby(evidence.prediction[rows]).sum()
        return [{"answer": classes[code]} | row for code, row in counts.to_dict("index").items()]

    def _verdict(self, finding: Finding) -> Row:
        claim = finding.claim
        measures = claim.measures
        breaks = {measure: self._is_broken([measure], at_best=True) for measure in measures}
        is_broken = np.any(list(breaks.values()), axis=0)
        is_kept = self._is_kept(measures) & ~self._is_broken(measures, at_best=False)
        rises = {m: self._bets(m, self.reading, at_best=True) for m in measures}
        doubted = max(measures, key=lambda measure: rises[measure].likeliest_rise()[1])
        start, doubt = rises[doubted].likeliest_rise()
        status = TOO_EARLY
        if is_broken[-1]:
            end = int(is_broken.argmax()) + 1
            status = BROKEN
            first = next(measure for measure in measures if breaks[measure][end - 1])
            start = rises[first].until(end).likeliest_rise()[0]
        elif is_kept[-1] and doubt < _DOUBT:
            status = KEPT
        fall = None
        if status == BROKEN or doubt >= _DOUBT:
            fall = {"since": self._name(start)} | self._counts(claim, self.batches >= start)
        is_waiting = status == TOO_EARLY and not fall and is_kept.any()
        forecast = None
        if status == TOO_EARLY:
            log_weight = self._fall(doubted, at_best=True)[-1] - doubt if fall else 0
            forecast = _together(
                [self._forecast(finding, m, start if fall else 0, log_weight) for m in measures]
            )
        broken_by = ["value" if m.value_limit else "count" for m in measures if breaks[m][-1]]
        return {
            "status": status,
            "broken_by": broken_by,
            "broken_in": self._name(is_broken.argmax()) if status == BROKEN else None,
            "kept_until": self._name(np.flatnonzero(is_kept)[-1]) if is_waiting else None,
            "fall": fall,
            "forecast": forecast,
        }

    @property
    def _to_break(self) -> float:
        return -log(alarm_level(self.certificate.n_tests))

    @property
    def _to_keep(self) -> float:
        return -log((1 - self.certificate.settings.confidence_level) / self.samples)

    def _is_broken(self, measures: Sequence[Claim], at_best: bool) -> Bools:
        """Tell, for each batch, whether any of the measures has raised an alarm by then."""
        falls = np.max([self._fall(measure, at_best) for measure in measures], axis=0)
        return np.maximum.accumulate(falls) >= self._to_break

    def _is_kept(self, measures: Sequence[Claim]) -> Bools:
        pairs = product(measures, self.evidence.readings)
        found = [self._bets(*pair, at_best=False, on_errors=False).log_evidence() for pair in pairs]
        return np.min(found, axis=0) >= self._to_keep

    def _fall(self, claim: Claim, at_best: bool) -> Floats:
        """Give the least evidence under the readings that count cases."""
        # Which rows a cap counts depends on their outcomes, so those cannot set the weights.
        bearing = (self.accepted & self.evidence.covered(claim)) | (claim.missed is not None)
        found = [
            self._bets(claim, reading, at_best).log_evidence_of_a_rise(
                np.bincount(self.batches, bearing & reading.rows)
            )
            for reading in self.evidence.readings
            if reading.is_by_case
        ]
        return np.min(found, axis=0)

    def _bets(self, claim: Claim, reading: Reading, at_best: bool, on_errors: bool = True) -> Bets:
        """Bet on more errors than the claim allows, or else on fewer."""
        rows, errors = self.evidence.bounded(claim, self.accepted, at_best)
        weights = claim.weights(self.evidence.values)
        effect = reading.effect(rows, errors, weights)
        staked = np.where(rows & reading.rows, 1.0 if weights is None else weights, 0.0)
        events, rate = (errors, 1 - claim.accuracy) if on_errors else (~errors, claim.accuracy)
        return Bets.on_weights(self.batches, staked, events, rate, effect)

    def _effective_rows(self, claim: Claim, reading: Reading, among: Bools) -> float:
        """Tell how many independent rows of equal weight would tell as much."""
        rows, errors = self.evidence.bounded(claim, self.accepted, at_best=False)
        weights = claim.weights(self.evidence.values)
        effect = reading.effect(rows, errors, weights)
        own = rows & reading.rows & among
        if weights is None or not weights[own].any():
            return own.sum() / effect
        return weights[own].sum() ** 2 / np.sum(weights[own] ** 2) / effect

    def _forecast(
        self, finding: Finding, claim: Claim, start: int, log_weight: float
    ) -> Row | None:
        """Give the verdict by one measure that more checks would bring, if they went as those since
        `start`.
        """
        since = self.batches >= start
        counts = self._counts(claim, since)
        known = counts["right"] + counts["wrong"]
        wrong = counts["wrong"]
        guess = finding.errors / max(finding.rows, 1)
        if value := counts.get("value"):
            wrong = known * value["wrong"] / (value["right"] + value["wrong"] or 1)
            guess = (finding.value_of_errors or 0) / (finding.value or 1)
        rate = (wrong + _ROWS_OF_A_GUESS * guess) / (known + _ROWS_OF_A_GUESS)
        readings = [r for r in self.evidence.readings if r.is_by_case or rate < 1 - claim.accuracy]
        rows = min(self._effective_rows(claim, reading, since) for reading in readings)
        if rate < 1 - claim.accuracy:
            status = KEPT
            shown = (rows * (1 - rate), claim.accuracy, 1 - rate, self._to_keep)
        else:
            needed = self._to_break - min(log_weight, -1)
            status = BROKEN
            shown = (rows * rate, 1 - claim.accuracy, rate, needed)
        if (more := rows_to_show(rows, *shown)) is None:
            return None
        checks_a_row = counts["rows"] / rows if rows and (claim.missed is None or value) else 1
        return {"status": status, "checks": int(float(f"{more * checks_a_row:.2g}"))}

    def _flags(self, claim: Claim) -> dict[str, Bools]:
        evidence = self.evidence
        counted = self.reading.rows
        rows, errors = evidence.counted(claim, self.accepted)
        is_open = evidence.truth == MISSING
        may_count = rows if claim.missed is None else evidence.segments == claim.segment
        flags = {"right": rows & ~errors, "wrong": errors & ~is_open, "open": may_count & is_open}
        flags["rows"] = flags["right"] | flags["wrong"] | flags["open"]
        return {name: which & counted for name, which in flags.items()}

    def _counts(self, claim: Claim, among: Bools) -> Row:
        return self._summed(claim, self._flags(claim), among)

    def _summed(self, claim: Claim, flags: dict[str, Bools], among: Bools | Ints) -> Row:
        """Count the rows of each kind. A claim by value also has their `value`, up to its limit."""
        counts: Row = {kind: int(which[among].sum()) for kind, which in flags.items()}
        if claim.value_limit and self.evidence.values is not None:
            values = np.nan_to_num(self.evidence.values[among]).clip(max=claim.value_limit)
            kinds = ("right", "wrong", "open")
            counts["value"] = {kind: float(values[flags[kind][among]].sum()) for kind in kinds}
        return counts

    def _by_period(self, claim: Claim) -> list[Row]:
        """The band runs from the worst that the open checks allow to the best."""
        level = self.certificate.settings.confidence_level
        found = []
        flags = self._flags(claim)
        worst, best = (self.evidence.bounded(claim, self.accepted, end) for end in (False, True))
        for period, name in enumerate(self.names):
            own = np.flatnonzero(self.periods == period)
            ends = (
                self.reading.take(own).effective(rows[own], (rows & ~errors)[own])
                for rows, errors in (worst, best)
            )
            band = [interval(*counts, level)[end] for end, counts in enumerate(ends)]
            found.append({"period": name, **self._summed(claim, flags, own), "band": band})
        return found

    def _name(self, batch: int | np.integer) -> str:
        return self.names[self.periods[np.searchsorted(self.batches, batch)]]


def _together(forecasts: list[Row | None]) -> Row | None:
    """The first alarm by any measure decides. Without one, the last to be kept does."""
    found = sorted(filter(None, forecasts), key=lambda forecast: forecast["checks"])
    alarms = [forecast for forecast in found if forecast["status"] == BROKEN]
    if alarms:
        return alarms[0]
    return found[-1] if len(found) == len(forecasts) else None
