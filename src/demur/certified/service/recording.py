"""Decisions with all that an audit or a renewal must know of them later."""

from dataclasses import dataclass

import pandas as pd

from demur.certified.model import CertifiedModel
from demur.certified.monitoring.spot_checks import case_keys, spot_draws
from demur.settings.table import FileSettings


@dataclass(frozen=True)
class Recorder:
    """The one way to the columns that `predict`, `score` and `serve` add."""

    model: CertifiedModel
    rate: float | None = None
    """The share of accepted cases that are marked for a spot check."""
    id: str | None = None
    settings: FileSettings | None = None
    significance: float | None = None

    def decide(self, cells: pd.DataFrame, when: str | None = None) -> pd.DataFrame:
        decisions = self.model.decide(cells, self.settings, self.significance)
        if self.rate is not None:
            keys = case_keys(self.model, cells, self.settings, self.id)
            is_drawn = spot_draws(keys, self.model.certificate.provenance.seed) < self.rate
            decisions["spot_check"] = decisions["accepted"] & is_drawn
            decisions["spot_check_rate"] = self.rate
        if when is not None:
            decisions["decided_at"] = when
        return decisions
