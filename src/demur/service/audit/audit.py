"""An audit reads a ledger, and judges one model's claims and data."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from sqlalchemy import Connection

from demur.errors import counted
from demur.ledger.batches import REVIEW_SHEET, read_batches, read_counts
from demur.ledger.entries import are_since_observed, has_outcomes, read_entries
from demur.ledger.queue import count_waiting
from demur.ledger.returning import count_waiting_for_a_source
from demur.ledger.schema import IS_IN_SAMPLE, decisions, outcomes
from demur.model.certificate import Certificate, Row
from demur.model.predictor import CertifiedModel
from demur.service.audit.drift import Drift
from demur.service.audit.periods import Calendar
from demur.service.audit.samples import SPOT_CHECKS, Sample, all_cases, fair_sample
from demur.service.audit.verdicts import BROKEN, KEPT, Checks
from demur.tables.parsing.spelling import MISSING, UNKNOWN, fold

_OF_AN_IMPORT = "repeated_decisions", "late", "repeated", "corrected", "unmatched"


@dataclass(frozen=True)
class Audit:
    certificate: Certificate = field(repr=False, compare=False)
    model_id: str
    rows: int
    accepted_share: float | None
    """This is None where there are only review sheets."""
    sample: str | None
    """This tells which accepted rows judge the claims: "spot checks", "observed", "all", "bounds",
    or None for none."""
    claims: list[Row]
    """Each claim that was certified has its `status`, and the checks `right`, `wrong` and
    `open`. A claim by value has their sums in `value`. `broken_by` lists "count" and "value"."""
    answers: list[Row]
    """The same counts for each accepted `answer`. They come with no verdict, and free-form
    answers have none."""
    moves: list[Row]
    """Each column that has moved has its `column`, `rows`, `before`, `now` and `since`."""
    new_categories: dict[str, float]
    by: str
    periods: list[Row]
    """Each `period` has its `rows`, those `accepted`, and their `share`."""
    counts: dict[str, int]
    """This counts the ledger's rows, and what happened to any files that were just taken in."""
    notices: list[str]
    outdated_until: tuple[float, float] | None = field(repr=False)
    """After an alarm, the rows up to this `time` and `place` say nothing of now."""
    moved_since: float | None = field(repr=False)
    """Nor do those before this `step`, where the data has moved."""
    checked: Sample | None = field(repr=False, compare=False)

    @property
    def alarm(self) -> bool:
        """Tell whether a claim is broken."""
        return any(claim["status"] == BROKEN for claim in self.claims)

    @property
    def moved(self) -> bool:
        return bool(self.moves)


def audit(
    connection: Connection,
    model: CertifiedModel,
    by: str | None = None,
) -> Audit:
    """`by` is a period such as "month", or "file". It bears on no verdict."""
    notices = list[str]()
    batches = read_batches(connection)
    own = batches[batches["model_id"] == model.model_id].sort_values(["step", "file"])
    calendar = Calendar.of(by, own["step"], batches["source"].unique().tolist(), notices)
    volumes = own[["cases", "accepted"]].mul(own["origin"] != REVIEW_SHEET, axis=0)
    periods = (
        volumes.groupby(calendar.names(own), sort=False).sum().rename(columns={"cases": "rows"})
    )
    periods["share"] = (periods["accepted"] / periods["rows"]).astype(object)
    rows = int(periods["rows"].sum())

    if unfinished := count_waiting_for_a_source(connection, model.model_id):
        notices.append(
            f"Cases that still wait for a later source, and so count as deferred: {unfinished:,}."
        )
    drift = Drift.of(model, read_counts(connection, model.model_id), own["step"])
    times = [model.certificate.provenance.time, *own["time_column"].dropna()]
    by_nature = {fold(name) for name in times if name}
    moves = [move for move in drift.found() if fold(move["column"] or "") not in by_nature]
    since = max((move["since"] for move in moves), default=None)

    samples = _samples(connection, model, batches, own)
    tests = [
        Checks(model.certificate, sample, calendar, periods.index.tolist(), len(samples))
        for sample in samples
    ]
    checks = max(tests, key=_clearness, default=None)
    sample = checks.sample if checks else None
    counts = {
        "rows": int(batches["cases"].sum()),
        "other_models": int(batches["cases"].sum() - own["cases"].sum()),
        "missing": count_waiting(connection),
        "unknown": int((sample.entries["truth"] == UNKNOWN).sum()) if sample else 0,
        **dict.fromkeys(_OF_AN_IMPORT, 0),
    }
    return Audit(
        certificate=model.certificate,
        model_id=model.model_id,
        rows=rows,
        accepted_share=float(periods["accepted"].sum() / rows) if rows else None,
        sample=sample.kind if sample else None,
        claims=checks.verdicts if checks else [],
        answers=checks.answers() if checks and not model.certificate.settings.verdict else [],
        moves=[move | {"since": calendar.name(move["since"])} for move in moves],
        new_categories=drift.new_categories,
        by=calendar.by,
        periods=periods.replace({np.nan: None}).reset_index(names="period").to_dict("records"),
        counts=counts,
        notices=[*notices, *(_notices(model.certificate, sample, own) if sample else [])],
        outdated_until=max(filter(None, (test.alarm_at() for test in tests)), default=None),
        moved_since=since,
        checked=sample,
    )


def _samples(
    connection: Connection, model: CertifiedModel, batches: pd.DataFrame, own: pd.DataFrame
) -> list[Sample]:
    """Observed outcomes may be few, or late. So they are tested beside the spot checks, and never
    in their place.
    """
    is_own = decisions.c.model_id == model.model_id
    samples = []
    has_spot_checks = (own["sample_rate"] > 0).any()
    if has_spot_checks:
        entries = read_entries(connection, model, batches, is_own, IS_IN_SAMPLE)
        samples += [fair_sample(entries, model.certificate)] if entries["accepted"].any() else []
    counted = [outcomes.c.observed] if has_spot_checks else []
    if own["accepted"].any() and has_outcomes(connection, model.model_id, *counted):
        entries = read_entries(connection, model, batches, is_own)
        entries = entries[are_since_observed(entries)] if has_spot_checks else entries
        samples.append(all_cases(entries, model.certificate))
    return samples


def _clearness(checks: Checks) -> tuple[int, int, int]:
    statuses = [claim["status"] for claim in checks.verdicts]
    is_open = checks.sample.evidence.truth[checks.sample.accepted] == MISSING
    return statuses.count(BROKEN), statuses.count(KEPT), int((~is_open).sum() - is_open.sum())


def _notices(certificate: Certificate, sample: Sample, own: pd.DataFrame) -> list[str]:
    notices = list(sample.notices)
    unjudged = own["accepted"][own["sample_rate"] == 0].sum()
    if sample.kind == SPOT_CHECKS and unjudged:
        notices.append(
            f"{counted(unjudged, 'accepted row')} had no spot checks, and cannot be judged."
        )
    provenance = certificate.provenance
    if provenance.unit == "groups" and not sample.entries["group"].any():
        lacking = f"The cases lack the group column {provenance.group!r}"
        notices.append(f"{lacking}, so false alarms are more likely.")
    return notices
