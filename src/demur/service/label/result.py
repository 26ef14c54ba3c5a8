"""A job's result is a label for every row, and a certificate of what those labels support."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from demur import __version__
from demur._core.arrays import Bools, Ints
from demur.evidence.claims import Claim
from demur.reports.templates import render
from demur.service.label import words
from demur.service.label.job import Job
from demur.service.label.state import State
from demur.tables.decided import BY_MODEL, BY_SOURCE
from demur.tables.given import Given
from demur.tables.parsing.classes import match_classes
from demur.tables.parsing.spelling import MISSING, UNKNOWN

_BY_TABLE = "(table)"


@dataclass(frozen=True, repr=False)
class Labelling:
    labels: pd.Series
    checked: pd.Series
    """This tells whether a person gave the label, for this row or a copy of it."""
    labelled_by: pd.Series
    fair_sample: pd.Series
    """Only these rows can test a model for future cases."""
    certificate: dict[str, Any]

    @classmethod
    def of(cls, job: Job, state: State) -> "Labelling":
        records = job.task.backlog.records
        latest = state.checked.latest
        codes = _final_codes(state)
        by_machine = np.where(codes == _given_codes(job, state), BY_SOURCE, BY_MODEL)
        people = np.where(pd.isna(state.people), _BY_TABLE, state.people)
        by = np.where(latest >= 0, people, np.where(codes >= 0, by_machine, ""))[records]
        own = match_classes(job.task.backlog.known, state.classes)
        names = np.array([*state.classes, None], object)[np.where(own >= 0, own, codes[records])]
        checked = latest[records] >= 0
        return cls(
            pd.Series(names, dtype="str", name=job.task.backlog.settings.target),
            pd.Series(checked, name="checked"),
            pd.Series(by, dtype="str", name="labelled_by"),
            pd.Series(_fair_sample(state, records) & checked, name="fair_sample"),
            _certificate(job, state),
        )

    def __repr__(self) -> str:
        return "\n".join(words.summary(self.certificate))

    def page(self, frame: str = "page.html") -> str:
        """Give the report as HTML."""
        counts = pd.crosstab(self.labels, self.checked).reindex(columns=[True, False], fill_value=0)
        rows = [[name, f"{read:,}", f"{rest:,}"] for name, read, rest in counts.itertuples()]
        return render(
            "labelling.html",
            frame=frame,
            title=f"Labels for {self.certificate['target']}",
            certificate=self.certificate,
            words=words,
            classes=[["label", "from people", "unread"], *rows],
        )


def _final_codes(state: State) -> Ints:
    latest = state.checked.latest
    guessed = state.round.prediction if state.round else np.full(len(latest), MISSING)
    if (doubtful_class := state.batch.doubtful_class) is not None:
        guessed = np.where(latest == UNKNOWN, doubtful_class, guessed)
    return np.where(latest >= 0, latest, guessed)


def _given_codes(job: Job, state: State) -> Ints:
    cells = job.task.backlog.cells
    if not (source := Given.of(cells, job.task.backlog.schema, state.classes)):
        return np.full(len(cells), UNKNOWN)
    given = source.read(cells)
    return np.where(np.isnan(given[:, 0]), UNKNOWN, given.argmax(axis=1))


def _fair_sample(state: State, records: Ints) -> Bools:
    """The proof's draws cover all rows, also those that were read for other reasons."""
    if state.round is None or state.proof is None:
        return np.zeros(len(records), bool)
    if state.checked.is_answered.all():
        return np.ones(len(records), bool)
    return state.round.is_drawn & state.checked.is_answered[records[state.round.is_drawn]].all()


def _certificate(job: Job, state: State) -> dict[str, Any]:
    weights = state.batch.weights
    latest = state.checked.latest
    claims = [_claim(claim, state) for claim in state.batch.claims]
    assumes = ["The labels that people gave are right."]
    if len(weights) < weights.sum():
        assumes.append("Identical rows have the same label.")
    proof = state.proof
    return {
        "certified": all(claim["certified"] for claim in claims),
        "finished": state.is_done,
        "evidence": "batch",
        "claims": claims,
        "confidence_level": job.task.promise.confidence_level,
        "assumes": assumes,
        "target": job.task.backlog.settings.target,
        "verdict": job.task.backlog.settings.verdict,
        "rows": int(weights.sum()),
        "records": len(weights),
        "read": int(state.checked.is_answered.sum()),
        "checked_rows": int(weights[latest >= 0].sum()),
        "doubtful_rows": int(weights[latest == UNKNOWN].sum()),
        "expected_read": state.total,
        "rounds": state.rounds,
        "rate": proof.rate if proof else None,
        "drawn": len(proof.drawn) if proof else 0,
        "table": job.task.backlog.checksum,
        "seed": job.task.promise.seed,
        "demur_version": __version__,
    }


def _claim(claim: Claim, state: State) -> dict[str, Any]:
    batch = state.batch
    checked = state.checked
    unseen = int(batch.weights[~checked.is_answered].sum())
    if state.proof:
        unseen = state.proof.most_unseen(claim, checked)
    stated: dict[str, Any] = {"accuracy": claim.accuracy}
    if claim.missed is not None:
        stated = {
            "class": state.classes[claim.missed],
            "most_missed": round(1 - claim.accuracy, 12),
        }
    return stated | {
        "certified": unseen <= batch.allowance(claim, checked.latest),
        "supported": batch.supported(claim, checked.latest, unseen),
        "most_unseen_errors": unseen,
    }
