"""Which of a ledger's rows are evidence, and how they count."""

from dataclasses import replace

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Ints
from demur.evidence.evidence import Evidence
from demur.evidence.sampling import NATURAL, Sampling
from demur.model.certificate import Certificate
from demur.model.profile import chance_of_difference
from demur.tables.parsing.spelling import MISSING
from demur.tables.records import Records, draws, salted

ALL = "all"
SPOT_CHECKS = "spot checks"
BOUNDS = "bounds"
_UNBELIEVABLE = 0.001
_ROWS_OF_A_BATCH = 20


def sampling_of(entries: pd.DataFrame, certificate: Certificate, twins_by_chance: bool) -> Sampling:
    """Groups and identical rows count as they did for the certificate."""
    traits = entries[[role for role in ("group", "id") if entries[role].any()]]
    if "sampled_share" in entries:
        traits = traits.assign(sampled_share=entries["sampled_share"])
    # In service each id is a case that arrived, and was drawn for a check on its own.
    codes = np.arange(len(entries)) if "id" in traits else pd.factorize(twins(entries))[0]
    records = Records(entries["contents"].to_numpy(), codes, twins_by_chance)
    provenance = certificate.provenance
    return Sampling.of(records, traits, provenance.repeats, provenance.seed)


def twins(entries: pd.DataFrame) -> np.ndarray:
    """A hash that identical rows share."""
    return entries["contents"].to_numpy() + salted(entries["group"].to_numpy(), "group")


def sample_of(
    entries: pd.DataFrame, certificate: Certificate, twins_by_chance: bool, notices: list[str]
) -> tuple[str, Evidence]:
    """The kind of sample, and its evidence.

    Outcomes that came back by themselves, as with complaints, are no fair sample. One that agrees
    with an unchecked decision may be that decision.
    """
    accepted = entries["accepted"].to_numpy()
    rates = entries["spot_check_rate"].to_numpy()
    has_checks = entries["spot_check"].to_numpy() | (rates > 0)
    if has_checks.any():
        entries = entries.assign(sampled_share=has_checks)
    sampling = sampling_of(entries, certificate, twins_by_chance)
    if has_checks.any():  # so that a row outside the sample is no other row's original
        firsts = ~pd.Index(np.where(sampling.is_fair, sampling.records, -1)).duplicated()
        sampling = replace(sampling, is_original=firsts)
    truth, prediction = (entries[name].to_numpy(np.int64) for name in ("truth", "prediction"))
    reliability = np.where(accepted, np.inf, -np.inf)
    segments = entries["segment"].to_numpy()
    evidence = Evidence(truth, prediction, reliability, segments, sampling.readings())
    is_too_good = _is_too_good(certificate, evidence, accepted)
    if has_checks.any():
        if count := (accepted & ~has_checks).sum():
            notices.append(f"{count:,} accepted row(s) had no spot checks, and are not judged.")
        if is_too_good:
            notices.append(
                "The spot checks have far fewer errors than the certificate's test had. Make sure "
                "that a person settled each, and that none holds a copy of the decision."
            )
        return SPOT_CHECKS, _with_twins_together(evidence, sampling, entries)
    doubtful = accepted & evidence.correct & (entries["is_recorded"].to_numpy() | is_too_good)
    if doubtful.any():
        notices.append(
            f"{doubtful.sum():,} outcome(s) may be only the model's own decision, and count as "
            "open. Decide with --spot-check, and have a person settle the marked rows."
        )
    truth = np.where(doubtful, MISSING, truth)
    return ALL if (truth[accepted] != MISSING).all() else BOUNDS, replace(evidence, truth=truth)


def is_sampled(entries: pd.DataFrame, seed: int) -> Bools:
    """The spot checks and the same share of the deferred rows; or all, where none were drawn."""
    cases = np.where(entries["id"], entries["id"], entries["contents"])
    rates = entries["spot_check_rate"].to_numpy()
    is_drawn = np.where(
        entries["accepted"], entries["spot_check"], draws(cases, seed, "fair") < rates
    )
    return is_drawn | (rates == 0)


def batches_of(entries: pd.DataFrame) -> Ints:
    """A day, another time, a few rows of a file without times, or all of a sorted one."""
    time = entries["day"].fillna(entries["time"]).to_numpy()
    file = np.where(np.isinf(time), entries["file"], -1)
    is_sorted = entries.groupby("file")["is_sorted"].transform("any")
    few = np.where(np.isinf(time) & ~is_sorted, entries["place"] // _ROWS_OF_A_BATCH, -1)
    steps = np.any([key[1:] != key[:-1] for key in (time, file, few)], axis=0)
    return np.append(0, steps.cumsum())


def is_sorted(values: np.ndarray) -> bool:
    """Tell whether a column's values rise, fall or stand in blocks, which no order
    of arrival does.
    """
    values = values[~np.isnan(values)]
    steps = np.diff(values)
    distinct = len(pd.unique(values))
    are_blocks = np.count_nonzero(steps) == distinct - 1 and distinct <= len(values) / 4
    return distinct > 1 and bool(are_blocks or (steps >= 0).all() or (steps <= 0).all())


def _with_twins_together(evidence: Evidence, sampling: Sampling, entries: pd.DataFrame) -> Evidence:
    """Identical cases without names are all checked or none, so they count as a group does."""
    if sampling.has_groups or sampling.repeats != NATURAL or entries["id"].any():
        return evidence
    if sampling.is_original[sampling.is_fair].all():
        return evidence
    return replace(evidence, readings=(replace(evidence.readings[0], groups=sampling.records),))


def _is_too_good(certificate: Certificate, evidence: Evidence, accepted: Bools) -> bool:
    """Tell whether the accepted rows have far fewer errors than the hold-out's make believable."""
    tally = certificate.tally
    known = accepted & (evidence.truth != MISSING)
    rows, errors = evidence.readings[-1].count(known, known & ~evidence.correct)
    if 4 * errors * tally.accepted >= tally.errors * rows:
        return False
    chance = chance_of_difference(np.array(errors), rows, np.array(tally.errors), tally.accepted)
    return bool(chance < _UNBELIEVABLE)
