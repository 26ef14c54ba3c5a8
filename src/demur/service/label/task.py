"""A task is a backlog and what is promised of its labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from demur._core.arrays import Ints
from demur.errors import InputError
from demur.evidence.batch import Batch
from demur.evidence.claims import Claim
from demur.service.label.backlog import Backlog
from demur.service.label.rounds import STEADY, Pace, check_saves_work
from demur.settings.label import LabelSettings
from demur.tables.given import Given
from demur.tables.parsing.classes import class_code, match_classes
from demur.tables.parsing.spelling import MISSING, UNKNOWN
from demur.tables.parsing.verdicts import VERDICT_HINT, VERDICTS, caps_on_verdicts, match_verdicts


@dataclass(frozen=True)
class Task:
    backlog: Backlog
    promise: LabelSettings
    classes: Sequence[str]
    """The user named these. They may grow from one sitting to the next."""
    pace: Pace = STEADY

    def check(self) -> None:
        """Refuse what cannot work, before there is a ledger."""
        if self.backlog.settings.verdict and UNKNOWN in match_verdicts(
            pd.Series(self.classes, dtype="str")
        ):
            raise InputError("An answer is right or wrong, so 'verdict' takes no other classes.")
        names = list(dict.fromkeys([*self.first_classes, *self.caps]))
        if self.backlog.settings.given and len(names) < 2:
            raise InputError(
                f"The given columns do not show the classes. Name them (--classes). {VERDICT_HINT}"
            )
        Given.of(self.backlog.cells, self.backlog.schema, names)
        if self.classes:
            self.batch(self.first_classes)
        is_open = self.known(names) == MISSING
        check_saves_work(self.batch(names), int(is_open.sum()), self.pace)

    @property
    def first_classes(self) -> list[str]:
        if self.backlog.settings.verdict:
            return list(VERDICTS)
        return [*(self.classes or self.backlog.given_classes), *self.backlog.known_classes]

    @property
    def caps(self) -> dict[str, float]:
        asked = self.promise.most_missed
        return caps_on_verdicts(asked) if self.backlog.settings.verdict else asked

    def known(self, classes: Sequence[str]) -> Ints:
        """Give each record the label that one of its rows came with."""
        codes = match_classes(self.backlog.known, classes)
        known = np.full(len(self.backlog.weights), MISSING)
        known[self.backlog.records[codes >= 0]] = codes[codes >= 0]
        return known

    def batch(self, classes: Sequence[str]) -> Batch:
        promise = self.promise
        claims = [Claim(promise.accuracy)] if promise.accuracy else []
        claims += [
            Claim(round(1 - share, 12), missed=class_code(name, classes, "most_missed names"))
            for name, share in self.caps.items()
        ]
        return Batch(tuple(claims), self.backlog.weights, 1 - promise.confidence_level)
