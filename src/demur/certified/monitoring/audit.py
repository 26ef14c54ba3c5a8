"""Is a model still honest in service? Whether the data has moved, and the promise is kept."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtr

from demur._core.arrays import Bools, Ints
from demur._core.seeds import stream
from demur.certified.holdout import one_of_each
from demur.certified.model import CertifiedModel, Judgement
from demur.certified.monitoring.drift import chance_of_difference
from demur.errors import InputError, listed
from demur.rejection.certificate import passes
from demur.settings.table import FileSettings
from demur.tables.dataset import group_codes
from demur.tables.io.writing import added_columns
from demur.tables.parsing.classes import match_classes
from demur.tables.parsing.spelling import MISSING, UNKNOWN, as_text, fold

FALSE_ALARM_RATE = 0.05  # half for the data, half for the promise
_LEAST_MOVE = 0.01  # on enough rows, any difference at all would be significant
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
    accepted = model.accepts(judged)
    tested = _independent_rows(model, cells, notices)
    truth = _outcomes(model, cells, notices)
    sample, promises = None, []
    if (truth != MISSING).any() and accepted.any():
        sample, rows = _sample(model, cells, accepted, truth, notices)
        promises = _promises(model, judged.prediction[rows & tested], truth[rows & tested])
    moves = _moves(model, judged, accepted, tested)
    return Audit(
        len(cells),
        float(accepted.mean()),
        moves,
        _new_categories(model, judged),
        sample,
        promises,
        notices,
    )


def _column(cells: pd.DataFrame, name: str | None) -> pd.Series | None:
    return next((cells[own] for own in cells if name and fold(str(own)) == fold(name)), None)


def _independent_rows(model: CertifiedModel, cells: pd.DataFrame, notices: list[str]) -> Bools:
    name = model.certificate["group"]
    if (column := _column(cells, name)) is not None:
        rows = one_of_each(group_codes(column), stream(model.certificate["seed"], "audit"))
        notices.append(f"As in the certificate, one row of each of {len(rows):,} groups is tested.")
        return np.isin(np.arange(len(cells)), rows)
    if model.certificate["unit"] == "groups":
        notices.append(
            f"The table lacks the group column {name!r}, so false alarms are more likely."
        )
    return np.ones(len(cells), bool)


def _outcomes(model: CertifiedModel, cells: pd.DataFrame, notices: list[str]) -> Ints:
    if (column := _column(cells, model.certificate["target"])) is None:
        return np.full(len(cells), MISSING)
    truth = match_classes(column, list(map(str, model.classes)))
    if (unknown := truth == UNKNOWN).any():
        notices.append(
            f"{unknown.sum():,} outcome(s) are of no class that the model knows, and count as "
            f"errors: {listed(column[unknown].unique(), 5)}. Empty them if they are no outcomes."
        )
    return truth


def _sample(
    model: CertifiedModel, cells: pd.DataFrame, accepted: Bools, truth: Ints, notices: list[str]
) -> tuple[str, Bools]:
    """Outcomes that came back by themselves, as with complaints, are no fair sample."""
    if (truth[accepted] != MISSING).all():
        return "all", accepted
    added = added_columns([str(name) for name in cells], list(map(str, model.classes)))
    marks, accepted_then = (
        next((_are_true(cells[own]) for own in added if fold(own).endswith(name)), None)
        for name in ("spot_check", "accepted")
    )
    if marks is None or not marks.any():
        return "bounds", accepted
    if not np.array_equal(np.asarray(accepted_then), accepted):
        notices.append("The spot checks are not used, as another model decided these rows.")
        return "bounds", accepted
    return "spot checks", accepted & marks


def _are_true(column: pd.Series) -> Bools:
    """`true` as a spreadsheet may have saved it again."""
    return (
        as_text(column.astype(object))
        .map(fold)
        .isin(["true", "1", "wahr", "vrai", "waar"])
        .to_numpy()
    )


def _promises(model: CertifiedModel, prediction: Ints, truth: Ints) -> list[dict[str, Any]]:
    """A row without an outcome counts as right for "broken", and as wrong for "kept"."""
    certificate = model.certificate
    accuracy, per_class = certificate["target_accuracy"], certificate["per_class"]
    scopes = [(None, np.ones(len(truth), bool))]
    scopes += [(model.classes[code], prediction == code) for code in np.unique(prediction)]
    level = FALSE_ALARM_RATE / 2 / (len(scopes) if per_class else 1)
    promises = []
    for answer, scope in scopes:
        rows, right = int(scope.sum()), int((truth == prediction)[scope].sum())
        wrong = int((truth != MISSING)[scope].sum()) - right
        if bdtr(rows - wrong, rows, accuracy) <= level:
            status = BROKEN
        elif passes(rows, rows - right, accuracy, 1 - certificate["confidence_level"]):
            status = KEPT
        else:
            status = TOO_EARLY
        tally = {"answer": answer, "rows": rows, "right": right, "wrong": wrong}
        promises.append(tally | {"status": status, "promised": per_class or answer is None})
    return promises


def _moves(
    model: CertifiedModel, judged: Judgement, accepted: Bools, tested: Bools
) -> list[dict[str, Any]]:
    profile, rows = model.profile, int(tested.sum())
    if profile is None or not profile.rows:
        return []
    questions = [*profile.questions(judged.data, model.preprocessor), (None, "accepted")]
    table = pd.DataFrame(questions, columns=["column", "rows"])
    before = np.append(profile.counts, model.certificate["accepted"])
    now = np.append(profile.count(judged.data.take(tested)), accepted[tested].sum())
    table = table.assign(before=before / profile.rows, now=now / rows)
    chances = chance_of_difference(now, rows, before, profile.rows)
    change = table["now"] - table["before"]
    # Fewer new categories than in the hold-out are no cause for alarm.
    change = change.where(np.append(profile.asks_for_new(judged.data), False), change.abs())
    moved = (chances <= FALSE_ALARM_RATE / 2 / len(table)) & (change >= _LEAST_MOVE)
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
