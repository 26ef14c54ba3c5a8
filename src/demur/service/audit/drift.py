"""Moves in the data are found by tests that hold however often one looks.

The model knows each share only from a finite sample. So half of a test's level buys an exact
interval for that share, and with the other half a martingale tests against the interval's far end.

The questions are those of `model.profile`. A move ends once enough later rows look like the old
ones again. With groups, it must also show among one row of each group.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from demur._core.arrays import Ints
from demur.classifiers.fitted.given import with_score
from demur.model.certificate import Row
from demur.model.predictor import CertifiedModel
from demur.model.profile import Profile
from demur.rejection.certificate import interval
from demur.rejection.martingales import FALSE_ALARM_RATE, Bets, log_evidence_of_a_rise
from demur.tables.encoding.encoded import Encoded

_LEAST_MOVE = 0.01  # on enough rows, any difference at all would be significant


@dataclass(frozen=True)
class Drift:
    model: CertifiedModel
    steps: list[float]
    """These are the days, or the files without dates, in order."""
    counts: dict[str, Ints]
    """These are a ledger's counts, with a row for each step."""

    @classmethod
    def of(
        cls, model: CertifiedModel, counts: dict[int, dict[str, Ints]], steps: pd.Series
    ) -> "Drift":
        """Both `counts` and `steps` go by the batch."""
        distinct, positions = np.unique(steps.loc[list(counts)], return_inverse=True)
        totals: dict[str, Ints] = {}
        for position, own in zip(positions, counts.values(), strict=True):
            for name, values in own.items():
                if name not in totals:
                    totals[name] = np.zeros((len(distinct), len(values)), np.int64)
                totals[name][position] += values
        return cls(model, distinct.tolist(), totals)

    @property
    def new_categories(self) -> dict[str, float]:
        """For each column, give the share of rows that have one."""
        if not self.steps:
            return {}
        *new, rows = self.counts["new"].sum(axis=0)
        names = self.model.preprocessor.schema.features
        most_first = np.argsort(-np.array(new), kind="stable")[: np.count_nonzero(new)]
        return {names[self._kinds.source[n]]: float(new[n] / rows) for n in most_first}

    def found(self) -> list[Row]:
        """Give each column's clearest change. It must show among all rows, and the independent
        ones.
        """
        profiles = self.model.profiles
        if not self.steps or not profiles or not profiles[-1].rows:
            return []
        profile = profiles[-1]
        questions = profile.questions(self._kinds, self.model.preprocessor)
        asked = [*questions] if profile.accepted is None else [*questions, (None, "accepted")]
        only_more = np.append(profile.asks_for_new(self._kinds), False)
        level = FALSE_ALARM_RATE / 2 / (2 * max(len(asked), 1))
        found: list[Row] = []
        for n, (column, words) in enumerate(asked):
            for is_rise in (True,) if only_more[n] else (True, False):
                first = _change(profiles[0], n, self.counts["all"], is_rise, level)
                last = first and _change(profile, n, self.counts["independent"], is_rise, level)
                if last and abs(last["now"] - last["before"]) >= _LEAST_MOVE:
                    since = {"since": self.steps[last["since"]]}
                    found.append({"column": column, "rows": words} | last | since)
        clearest: dict[str | None, Row] = {}
        for move in sorted(found, key=lambda move: -move.pop("evidence")):
            clearest.setdefault(move["column"], move)
        return list(clearest.values())

    @cached_property
    def _kinds(self) -> Encoded:
        """This has no rows, but tells each column's kind and feature."""
        nothing = pd.DataFrame(columns=list(self.model.columns), dtype="str")
        return with_score(self.model.preprocessor.transform(nothing)[0])


def _change(profile: Profile, n: int, counts: Ints, is_rise: bool, level: float) -> Row | None:
    """Find a change in the answers to question `n`, in the batches from some point up to the
    latest.
    """
    before = [*profile.counts, profile.accepted or 0][n]
    rows = counts[:, -1]
    yeses = counts[:, n]
    low, high = interval(profile.rows, before, 1 - level)
    below, above = profile.leeway()[:, n]
    events, rate = (yeses, high + above) if is_rise else (rows - yeses, 1 - low + below)
    if rate >= 1:
        return None
    if (evidence := log_evidence_of_a_rise(rows, events, rate)[-1]) < -np.log(level / 2):
        return None
    since = Bets.on_counts(rows, events, rate).likeliest_rise()[0]
    now = float(yeses[since:].sum() / rows[since:].sum())
    shares = {"before": float(before / profile.rows), "now": now}
    return shares | {"since": since, "evidence": evidence}
