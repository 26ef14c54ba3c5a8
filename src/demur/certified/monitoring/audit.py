"""Is a model still honest in service? Whether the data has moved, and the promise is kept."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Ints
from demur.certified.claims import Claim
from demur.certified.evidence.evidence import Evidence
from demur.certified.evidence.sampling import Sampling
from demur.certified.model import CertifiedModel, Judgement
from demur.certified.monitoring.drift import chance_of_difference
from demur.errors import InputError, listed
from demur.settings.table import FileSettings
from demur.tables.decided import Decided
from demur.tables.parsing.classes import match_classes
from demur.tables.parsing.spelling import MISSING, UNKNOWN, fold
from demur.tables.records import Records, name_hashes

FALSE_ALARM_RATE = 0.05  # half for the data, half for the promise
_LEAST_MOVE = 0.01  # on enough rows, any difference at all would be significant
_UNBELIEVABLE = 0.001
KEPT, BROKEN, TOO_EARLY = "kept", "broken", "too early to tell"


@dataclass(frozen=True)
class Audit:
    rows: int
    accepted_share: float
    moves: list[dict[str, Any]]
    """Per column that has moved, its clearest change: `column`, `rows`, `before` and `now`."""
    new_categories: dict[str, float]
    """By column, the share of rows that have one."""
    sample: str | None
    """Which accepted rows judge the promise: "all", "spot checks", "bounds", or None for none."""
    promises: list[dict[str, Any]]
    """Overall, then for each answer: `answer`, `rows`, `right`, `wrong`, `status`, `promised`."""
    notices: list[str]

    @property
    def alarm(self) -> bool:
        return bool(self.moves) or any(
            p["promised"] and p["status"] == BROKEN for p in self.promises
        )


def audit(
    model: CertifiedModel, cells: pd.DataFrame, settings: FileSettings | None = None
) -> Audit:
    if cells.empty:
        raise InputError("The table has no rows to audit.")
    judged, notices = model.judge(cells, settings), list[str]()
    accepted, sampling = model.accepts(judged), _sampling(model, cells, settings, notices)
    evidence = judged.evidence(_outcomes(model, cells, notices), sampling)
    sample, promises = None, []
    if (evidence.truth != MISSING).any() and accepted.any():
        sample, truth, rows = _checked(model, cells, evidence, notices)
        promises = verdicts(model, judged.evidence(truth, replace(sampling, is_fair=rows)))
    moves = _moves(model, judged, evidence, accepted)
    new = _new_categories(model, judged)
    return Audit(len(cells), float(accepted.mean()), moves, new, sample, promises, notices)


def verdicts(model: CertifiedModel, evidence: Evidence) -> list[dict[str, Any]]:
    """Overall, then for each answer that was accepted."""
    certificate = model.certificate
    settings, accepted = certificate.settings, evidence.accepted(certificate.thresholds)
    reading = next(r for r in reversed(evidence.readings) if r.is_by_case)
    answers = np.unique(evidence.prediction[accepted & reading.rows]).tolist()
    evidence = replace(evidence, segments=evidence.segments * 0)
    level = FALSE_ALARM_RATE / 2 / (1 + len(answers) if settings["per_class"] else 1)
    found = []
    for claim in (Claim(certificate.accuracy, own) for own in (None, *zip(answers, strict=True))):
        status = TOO_EARLY
        if evidence.refutes(claim, accepted, level):
            status = BROKEN
        elif evidence.supports(claim, accepted, 1 - settings["confidence_level"]):
            status = KEPT
        counted, errors = evidence.counted(claim, accepted)
        rows, not_right = reading.count(counted, errors)
        found.append(
            {
                "answer": model.classes[claim.answers[0]] if claim.answers else None,
                "rows": rows,
                "right": rows - not_right,
                "wrong": reading.count(counted, errors & (evidence.truth != MISSING))[1],
                "status": status,
                "promised": settings["per_class"] or claim.answers is None,
            }
        )
    return found


def _column(cells: pd.DataFrame, name: str | None) -> pd.Series | None:
    return next((cells[own] for own in cells if name and fold(str(own)) == fold(name)), None)


def _sampling(
    model: CertifiedModel, cells: pd.DataFrame, settings: FileSettings | None, notices: list[str]
) -> Sampling:
    """Groups and identical rows count as they did for the certificate."""
    provenance = model.certificate.provenance
    named = {role: _column(cells, getattr(provenance, role)) for role in ("group", "id")}
    traits = {role: name_hashes(column) for role, column in named.items() if column is not None}
    if provenance.unit == "groups" and "group" not in traits:
        lacking = f"The table lacks the group column {provenance.group!r}"
        notices.append(f"{lacking}, so false alarms are more likely.")
    records = Records.of(cells, model.preprocessor.schema, settings, traits.values())
    return Sampling.of(records, pd.DataFrame(traits), provenance.repeats, provenance.seed)


def _outcomes(model: CertifiedModel, cells: pd.DataFrame, notices: list[str]) -> Ints:
    if (column := _column(cells, model.certificate.provenance.target)) is None:
        return np.full(len(cells), MISSING)
    truth = match_classes(column, list(map(str, model.classes)))
    if (unknown := truth == UNKNOWN).any():
        notices.append(
            f"{unknown.sum():,} outcome(s) are of no class that the model knows, and count as "
            f"errors: {listed(column[unknown].unique(), 5)}. Empty them if they are no outcomes."
        )
    return truth


def _checked(
    model: CertifiedModel, cells: pd.DataFrame, evidence: Evidence, notices: list[str]
) -> tuple[str, Ints, Bools]:
    """The kind of sample, the outcomes that a person gave, and the rows that are a fair sample.

    Outcomes that came back by themselves, as with complaints, are no fair sample. One that agrees
    with an unchecked decision may be that decision.
    """
    accepted, every = evidence.accepted(model.certificate.thresholds), np.ones(len(cells), bool)
    if (decided := Decided.of(cells)) is None:
        doubtful = accepted & evidence.correct & _is_too_good(model, evidence, accepted)
    elif not np.array_equal(decided.accepted, accepted):
        notices.append("Another model decided these rows, so its spot checks are no fair sample.")
        doubtful = decided.unchecked
    elif decided.spot_checks.any():
        return "spot checks", evidence.truth, decided.spot_checks
    else:
        doubtful = decided.unchecked & evidence.correct
    if count := (doubtful & (evidence.truth != MISSING)).sum():
        notices.append(
            f"{count:,} outcome(s) may be only the model's own decision, and count as unknown. "
            "Decide with --spot-check, and have a person settle the marked rows."
        )
    truth = np.where(doubtful, MISSING, evidence.truth)
    return "all" if (truth[accepted] != MISSING).all() else "bounds", truth, every


def _is_too_good(model: CertifiedModel, evidence: Evidence, accepted: Bools) -> bool:
    """Whether the accepted rows have far fewer errors than the hold-out's make believable."""
    tally, known = model.certificate.tally, accepted & (evidence.truth != MISSING)
    rows, errors = evidence.readings[-1].count(known, known & ~evidence.correct)
    chance = chance_of_difference(np.array(errors), rows, np.array(tally.errors), tally.accepted)
    return bool(chance < _UNBELIEVABLE and 4 * errors * tally.accepted < tally.errors * rows)


def _moves(
    model: CertifiedModel, judged: Judgement, evidence: Evidence, accepted: Bools
) -> list[dict[str, Any]]:
    """A change must show among all rows, and among the independent ones."""
    if not model.profiles or not model.profiles[-1].rows:
        return []
    first, last = (
        model.profiles[n].changes(judged.data.take(rows), accepted[rows].sum())
        for n, rows in ((n, evidence.readings[n].rows) for n in (0, -1))
    )
    questions = [*model.profiles[0].questions(judged.data, model.preprocessor), (None, "accepted")]
    table = pd.DataFrame(questions, columns=["column", "rows"]).join(last[["before", "now"]])
    chances = np.maximum(first["chance"], last["chance"])
    moved = (chances <= FALSE_ALARM_RATE / 2) & (last["change"] >= _LEAST_MOVE)
    clearest_first = table[moved].iloc[np.argsort(chances[moved], kind="stable")]
    return (
        clearest_first.drop_duplicates("column")
        .astype(object)
        .replace({np.nan: None})
        .to_dict("records")
    )


def _new_categories(model: CertifiedModel, judged: Judgement) -> dict[str, float]:
    data, names = judged.data, model.preprocessor.schema.features
    shares = data.unseen.mean(axis=0)
    most_first = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]
    return {names[data.source[column]]: float(shares[column]) for column in most_first}
