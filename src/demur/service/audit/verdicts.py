"""Each claim is judged in service by tests that hold however often one looks.

Outcomes that come late are often the bad ones. So "broken" must hold even if every open check
turns out well. "Kept" must hold even if every one turns out badly, and raise no alarm then.
"""

from dataclasses import dataclass
from functools import cached_property
from math import log

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Floats, Ints
from demur.evidence.claims import Claim
from demur.evidence.evidence import Evidence
from demur.evidence.sampling import Reading
from demur.model.certificate import Certificate, Finding, Row
from demur.rejection.certificate import interval
from demur.rejection.martingales import (
    alarm_level,
    likeliest_rise,
    log_evidence,
    log_evidence_of_a_rise,
    rows_to_show,
)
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
        terms = ("accuracy", "class", "most_missed", "answers", "segment")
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
        falls = (self._fall(f.claim, at_best=True) for f in claims_made(self.certificate).values())
        broken = (fall >= self._to_break for fall in falls)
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
        readings = self.evidence.readings
        falls, worst = (self._fall(claim, at_best) for at_best in (True, False))
        is_broken, may_break = np.maximum.accumulate([falls, worst], axis=1) >= self._to_break
        is_kept = np.min([self._keeping(claim, r) for r in readings], axis=0) >= self._to_keep
        is_kept &= ~may_break
        best = self._batched(claim, self.reading, at_best=True)
        start, doubt = likeliest_rise(*best, 1 - claim.accuracy)
        status = TOO_EARLY
        if is_broken[-1]:
            end = int(is_broken.argmax()) + 1
            status = BROKEN
            start = likeliest_rise(best[0][:end], best[1][:end], 1 - claim.accuracy)[0]
        elif is_kept[-1] and doubt < _DOUBT:
            status = KEPT
        fall = None
        if status == BROKEN or doubt >= _DOUBT:
            fall = {"since": self._name(start)} | self._counts(claim, self.batches >= start)
        is_waiting = status == TOO_EARLY and not fall and is_kept.any()
        forecast = self._forecast(finding, start if fall else 0, falls[-1] - doubt if fall else 0)
        return {
            "status": status,
            "broken_in": self._name(is_broken.argmax()) if status == BROKEN else None,
            "kept_until": self._name(np.flatnonzero(is_kept)[-1]) if is_waiting else None,
            "fall": fall,
            "forecast": forecast if status == TOO_EARLY else None,
        }

    @property
    def _to_break(self) -> float:
        return -log(alarm_level(len(claims_made(self.certificate))))

    @property
    def _to_keep(self) -> float:
        return -log((1 - self.certificate.settings.confidence_level) / self.samples)

    def _fall(self, claim: Claim, at_best: bool) -> Floats:
        """Give the least evidence under the readings that count cases."""
        # Which rows a cap counts depends on their outcomes, so those cannot set the weights.
        bearing = (self.accepted & self.evidence.covered(claim)) | (claim.missed is not None)
        found = [
            log_evidence_of_a_rise(
                *self._batched(claim, reading, at_best),
                1 - claim.accuracy,
                np.bincount(self.batches, bearing & reading.rows),
            )
            for reading in self.evidence.readings
            if reading.is_by_case
        ]
        return np.min(found, axis=0)

    def _keeping(self, claim: Claim, reading: Reading) -> Floats:
        rows, errors = self._batched(claim, reading, at_best=False)
        return log_evidence(rows, rows - errors, claim.accuracy)

    def _batched(
        self, claim: Claim, reading: Reading, at_best: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """Give the effective rows and errors of each batch."""
        rows, errors = self.evidence.bounded(claim, self.accepted, at_best)
        worth = reading.effective(rows, errors)[0] / max(reading.count(rows, errors)[0], 1)
        weights = reading.rows * worth
        return np.bincount(self.batches, rows * weights), np.bincount(
            self.batches, errors * weights
        )

    def _forecast(self, finding: Finding, start: int, log_weight: float) -> Row | None:
        """Give the verdict that more checks would bring, if they went as those since `start`."""
        claim = finding.claim
        since = self.batches >= start
        counts = self._counts(claim, since)
        guess = _ROWS_OF_A_GUESS * finding.errors / max(finding.rows, 1)
        rate = (counts["wrong"] + guess) / (counts["right"] + counts["wrong"] + _ROWS_OF_A_GUESS)
        readings = [r for r in self.evidence.readings if r.is_by_case or rate < 1 - claim.accuracy]
        rows = min(self._batched(claim, r, at_best=False)[0][start:].sum() for r in readings)
        if rate < 1 - claim.accuracy:
            status = KEPT
            shown = (rows * (1 - rate), claim.accuracy, 1 - rate, self._to_keep)
        else:
            needed = self._to_break - min(log_weight, -1)
            status = BROKEN
            shown = (rows * rate, 1 - claim.accuracy, rate, needed)
        if (more := rows_to_show(rows, *shown)) is None:
            return None
        checks_a_row = counts["rows"] / rows if rows and claim.missed is None else 1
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
        return {name: int((which & among).sum()) for name, which in self._flags(claim).items()}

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
            counts = {kind: int(which[own].sum()) for kind, which in flags.items()}
            found.append({"period": name, **counts, "band": band})
        return found

    def _name(self, batch: int | np.integer) -> str:
        return self.names[self.periods[np.searchsorted(self.batches, batch)]]
