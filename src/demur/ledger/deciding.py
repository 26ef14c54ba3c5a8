"""Without a ledger, a decided file must tell all that an audit needs of its decisions."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil, floor, log10
from typing import Literal

import numpy as np
import pandas as pd

from demur._core.arrays import Hashes
from demur._core.serialization import digest
from demur.errors import counted
from demur.ledger.columns import case_contents, id_column
from demur.ledger.ids import case_ids, decision_ids, lasting_ids
from demur.ledger.spot_checks import case_keys, spot_draws
from demur.model.certificate import Certificate
from demur.model.predictor import CertifiedModel, decision_frame
from demur.progress import log
from demur.settings.table import FileSettings
from demur.tables.io.raw import RawTable
from demur.tables.parsing.case import Rows, as_frame
from demur.tables.parsing.conventions import Conventions

AskedRate = float | Literal["auto"] | None

_ERRORS_A_MONTH = 7.5  # that the checks of each claim could hold: 150 checks at 95%


@dataclass(frozen=True)
class Decider:
    """This gives the columns that `predict`, `score` and `serve` add without a ledger."""

    model: CertifiedModel
    rate: float | None = None
    """The share of accepted cases that are marked for a spot check."""
    id: str | None = None
    settings: FileSettings | None = None
    significance: float | None = None

    def decide(self, cells: Rows, conventions: Conventions | None = None) -> pd.DataFrame:
        return decision_frame(self.decisions(cells, conventions), cells.index)

    def decisions(
        self, cells: Rows, conventions: Conventions | None = None
    ) -> dict[str, np.ndarray]:
        decisions = self.model.decisions(cells, self.settings, self.significance, conventions)
        if self.rate is not None:
            keys = case_keys(self.model, as_frame(cells), self.settings, self.id, conventions)
            is_drawn = spot_draws(keys, self.model.certificate.provenance.seed) < self.rate
            decisions["spot_check"] = decisions["accepted"] & is_drawn
            decisions["spot_check_rate"] = np.full(len(cells), self.rate)
            if 0 < self.rate < 1 and _are_mostly_twins(keys[decisions["accepted"]]):
                self._twins_notice  # noqa: B018
        return decisions

    def ids(self, table: RawTable, salt: str) -> np.ndarray:
        """Give ids that stay the same for a named case, and for the rows of one table and salt."""
        model = self.model
        cells = table.cells
        conventions = table.conventions or {}
        contents = case_contents(model, cells, self.settings, conventions)
        token = digest([salt, contents])
        ids = decision_ids(token, np.arange(len(cells), dtype=np.uint64), model.model_id)
        if (column := id_column(model, cells, self.id)) is None:
            return ids
        names = case_ids(column)
        model_ids = np.full(len(cells), model.model_id, object)
        return np.where(pd.isna(names), ids, lasting_ids(model_ids, names, contents))

    @cached_property
    def _twins_notice(self) -> None:
        """Cached, so that it is given once."""
        log.warning(
            "warning: many rows are identical, and are marked for a spot check all or none. For a "
            "fair sample, name the column that tells cases apart (--id), or use a ledger."
        )


def _are_mostly_twins(keys: Hashes) -> bool:
    return len(keys) > 2 * len(pd.unique(keys))


def automatic_rate(certificate: Certificate, volume: int) -> float:
    """Give the rate for so many cases a month. It is rounded up to one digit, so that it seldom
    changes.
    """
    from demur.rejection.martingales import months_to_notice

    accepted = volume * certificate.tally.accepted_share
    accuracy = certificate.accuracy
    if not accepted:
        return 1.0
    claims = sum(finding.threshold is not None for finding in certificate.findings)
    needed = claims * _ERRORS_A_MONTH / (1 - accuracy) / accepted
    digits = -floor(log10(needed))
    rate = min(1.0, ceil(round(needed * 10**digits, 9)) / 10**digits)
    fallen = max(2 * accuracy - 1, accuracy / 2)
    months = months_to_notice(accuracy, fallen, rate * accepted / claims, certificate.n_tests)
    log.info(
        "Spot checks: %s of accepted cases, or about %s of %s cases a month. An audit would %s.",
        f"{100 * rate:.3g}%",
        f"{rate * accepted:,.0f}",
        f"{volume:,}",
        f"{'typically' if months else 'not'} notice a fall from {100 * accuracy:.4g}% to "
        f"{100 * fallen:.4g}% " + (f"in {counted(months, 'month')}" if months else "in ten years"),
    )
    return rate
