"""A judgement tells how one study's results bear on a paper's claim, by one measure."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from enum import StrEnum

import pandas as pd

from demur._core.files import PathLike, read_frame


class Verdict(StrEnum):
    HOLDS = "holds"
    FAILS = "fails"
    UNDECIDED = "undecided"

    @classmethod
    def of(cls, cases: int, needed: int, clearly_for: int, clearly_against: int) -> "Verdict":
        """Judge a claim that is true of at least `needed` cases. It stays undecided for as long
        as the cases that are not clear could settle it either way.

        >>> [Verdict.of(6, 6, *clear).value for clear in [(6, 0), (5, 0), (5, 1)]]
        ['holds', 'undecided', 'fails']
        """
        if clearly_for >= needed:
            return cls.HOLDS
        return cls.FAILS if cases - clearly_against < needed else cls.UNDECIDED


@dataclass(frozen=True)
class Judgement:
    claim: str
    source: str
    """This tells where the paper makes the claim."""
    study: str
    published: str
    measure: str
    ours: str
    verdict: Verdict


COLUMNS = [field.name for field in fields(Judgement)]


def claims_table(judgements: Iterable[Judgement]) -> pd.DataFrame:
    return pd.DataFrame(list(judgements), columns=COLUMNS)


def read_claims(path: PathLike) -> pd.DataFrame:
    return read_frame(path, text=COLUMNS).fillna("")
