"""What has moved in service, by tests that hold however often one looks.

The model knows each share only from a finite sample. So half of a test's level buys an exact
interval for that share, and with the other half a martingale tests against the interval's far end.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Floats, Ints
from demur.model.certificate import Row
from demur.model.predictor import CertifiedModel
from demur.model.profile import Profile
from demur.rejection.certificate import interval
from demur.rejection.martingales import FALSE_ALARM_RATE, likeliest_rise, log_evidence_of_a_rise
from demur.tables.encoding.encoded import Encoded

_LEAST_MOVE = 0.01  # on enough rows, any difference at all would be significant


class DriftMonitor:
    """Counts the answers to the model's questions, batch by batch, in constant memory."""

    def __init__(self, model: CertifiedModel) -> None:
        self.model = model
        self._profiles = [model.profiles[n] for n in (0, -1)] if model.profiles else []
        self._counts: dict[float, Ints | int] = defaultdict(int)
        self._new = np.zeros(0)
        self._rows = 0

    def add(self, data: Encoded, accepted: Bools, batches: Floats, rows: Sequence[Bools]) -> None:
        """`rows` are those to count: all of them, and the independent ones."""
        self._kinds = data.take(np.arange(1))
        self._new = data.unseen[rows[0]].sum(axis=0) + (self._new if self._rows else 0)
        self._rows += rows[0].sum()
        if not self._profiles:
            return
        for batch, own in pd.Series(batches).groupby(batches).indices.items():
            counted = (own[each[own]] for each in rows)
            self._counts[batch] += np.array(
                [
                    [*profile.yeses(data.take(those)), accepted[those].sum(), len(those)]
                    for profile, those in zip(self._profiles, counted, strict=True)
                ]
            )

    @property
    def new_categories(self) -> dict[str, float]:
        """For each column, give the share of rows that have one."""
        names = self.model.preprocessor.schema.features
        most_first = np.argsort(-self._new, kind="stable")[: np.count_nonzero(self._new)]
        return {names[self._kinds.source[n]]: float(self._new[n] / self._rows) for n in most_first}

    def found(self) -> list[Row]:
        """Give each column's clearest change. It must show among all rows, and the independent
        ones.
        """
        if not self._counts or not self._profiles[-1].rows:
            return []
        batches = sorted(self._counts)
        profile = self._profiles[-1]
        counts = np.array([self._counts[batch] for batch in batches])
        questions = profile.questions(self._kinds, self.model.preprocessor)
        asked = [*questions] if profile.accepted is None else [*questions, (None, "accepted")]
        only_more = np.append(profile.asks_for_new(self._kinds), False)
        level = FALSE_ALARM_RATE / 2 / (2 * max(len(asked), 1))
        found: list[Row] = []
        for n, (column, words) in enumerate(asked):
            for is_rise in (True,) if only_more[n] else (True, False):
                first, last = (
                    _change(own, n, counts[:, reading], is_rise, level)
                    for reading, own in enumerate(self._profiles)
                )
                if first and last and abs(last["now"] - last["before"]) >= _LEAST_MOVE:
                    since = {"since": batches[last["since"]]}
                    found.append({"column": column, "rows": words} | last | since)
        clearest: dict[str | None, Row] = {}
        for move in sorted(found, key=lambda move: -move.pop("evidence")):
            clearest.setdefault(move["column"], move)
        return list(clearest.values())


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
    since = likeliest_rise(rows, events, rate)[0]
    now = float(yeses[since:].sum() / rows[since:].sum())
    shares = {"before": float(before / profile.rows), "now": now}
    return shares | {"since": since, "evidence": evidence}
