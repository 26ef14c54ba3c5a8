"""Some of a ledger's rows are evidence, and a sample says how they count."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Ints
from demur.errors import counted
from demur.evidence.evidence import Evidence
from demur.evidence.sampling import NATURAL, Sampling
from demur.model.certificate import Certificate
from demur.model.profile import chance_of_difference
from demur.tables.parsing.spelling import MISSING
from demur.tables.records import Records, salted

ALL = "all"
SPOT_CHECKS = "spot checks"
OBSERVED = "observed"
BOUNDS = "bounds"
_UNBELIEVABLE = 0.001
_ROWS_OF_A_BATCH = 20


@dataclass(frozen=True)
class Sample:
    kind: str
    entries: pd.DataFrame
    evidence: Evidence
    notices: list[str]

    @property
    def accepted(self) -> Bools:
        return self.entries["accepted"].to_numpy()

    @property
    def batches(self) -> Ints:
        """A batch is one moment, a few rows of a file without times, or all of a sorted one."""
        entries = self.entries
        time = entries["time"].to_numpy()
        file = np.where(np.isinf(time), entries["file"], -1)
        is_sorted = entries.groupby("file")["is_sorted"].transform("any")
        few = np.where(np.isinf(time) & ~is_sorted, entries.index // _ROWS_OF_A_BATCH, -1)
        steps = np.any([key[1:] != key[:-1] for key in (time, file, few)], axis=0)
        return np.append(0, steps.cumsum())


def fair_sample(entries: pd.DataFrame, certificate: Certificate) -> Sample:
    """`entries` are the spot checks, and the same share of the deferred rows."""
    evidence = _evidence(entries, certificate, were_drawn=True)
    notices = []
    if _is_too_good(certificate, evidence, entries["accepted"].to_numpy()):
        notices.append(
            "The spot checks have far fewer errors than the certificate's test had. Make sure "
            "that a person settled each, and that none holds a copy of the decision."
        )
    return Sample(SPOT_CHECKS, entries, evidence, notices)


def all_cases(entries: pd.DataFrame, certificate: Certificate) -> Sample:
    """Outcomes that came back by themselves, as with complaints, are no fair sample. So every case
    without one is open, and so is an unchecked one whose outcome may be just the decision.
    """
    evidence = _evidence(entries, certificate, were_drawn=False)
    accepted = entries["accepted"].to_numpy()
    is_believed = entries["is_trusted"].to_numpy()
    if not _is_too_good(certificate, evidence, accepted):
        is_believed = is_believed | entries["is_plain"].to_numpy()
    doubtful = accepted & evidence.correct & ~is_believed
    notices = []
    if doubtful.any():
        notices.append(
            f"{counted(doubtful.sum(), 'outcome')} may be only the model's own decision, and "
            "cannot count. Decide with --spot-check, or add --observed if outcomes come for every "
            "case."
        )
    truth = np.where(doubtful, MISSING, evidence.truth)
    kind = ALL if (truth[accepted] != MISSING).all() else BOUNDS
    kind = OBSERVED if entries["is_observed"].any() else kind
    return Sample(kind, entries, replace(evidence, truth=truth), notices)


def _evidence(entries: pd.DataFrame, certificate: Certificate, were_drawn: bool) -> Evidence:
    """A case that has a name counts by itself. Nameless twins count as for the certificate."""
    is_named = entries["id"].to_numpy() != 0
    own = salted(entries.index.to_numpy(np.uint64), "place")
    contents = np.where(is_named, own, entries["contents"].to_numpy())
    codes = pd.factorize(contents + salted(entries["group"].to_numpy(), "group"))[0]
    traits = entries[["group"] if entries["group"].any() else []]
    provenance = certificate.provenance
    sampling = Sampling.of(
        Records(contents, codes, False), traits, provenance.repeats, provenance.seed
    )
    # Without a ledger, nameless twins are all checked or none, and so count as a group does.
    is_clustered = were_drawn and sampling.repeats == NATURAL and not sampling.is_original.all()
    readings = replace(sampling, is_clustered=is_clustered).readings()
    truth, prediction = (entries[name].to_numpy(np.int64) for name in ("truth", "prediction"))
    reliability = np.where(entries["accepted"], np.inf, -np.inf)
    segments = entries["segment"].to_numpy()
    values = entries["value"].to_numpy() if certificate.settings.value else None
    return Evidence(truth, prediction, reliability, segments, readings, values=values)


def _is_too_good(certificate: Certificate, evidence: Evidence, accepted: Bools) -> bool:
    """Tell whether the accepted rows have far fewer errors than the hold-out's make believable."""
    tally = certificate.tally
    known = accepted & (evidence.truth != MISSING)
    rows, errors = evidence.readings[-1].count(known, known & ~evidence.correct)
    if 4 * errors * tally.accepted >= tally.errors * rows:
        return False
    chance = chance_of_difference(np.array(errors), rows, np.array(tally.errors), tally.accepted)
    return bool(chance < _UNBELIEVABLE)
