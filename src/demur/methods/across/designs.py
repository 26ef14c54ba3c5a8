"""This stage gathers `select` over studies, to ask whether the cube's gain survives."""

from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import Any

import pandas as pd

from demur.methods.across.duels import duels
from demur.methods.across.gathered import SELECT_MEASURES, Gathered
from demur.methods.across.gathering import by_study
from demur.methods.across.ranking import RankTest

_MEASURES = ["search_error", "outer_error", "outer_augrc", "beats_majority"]


def gather_designs(studies: Iterable[tuple[Mapping[str, Any], pd.DataFrame]]) -> Gathered:
    """Rank the designs and test every pair, from what names each study and its summary."""
    parts = [
        pd.DataFrame([names]).merge(summary[["design", *_MEASURES]], how="cross")
        for names, summary in studies
    ]
    results = pd.concat(parts, ignore_index=True).rename(columns={"design": "method"})
    errors = {measure: _errors(results, measure) for measure in SELECT_MEASURES}
    return Gathered(
        results,
        {measure: RankTest.of(own) for measure, own in errors.items()},
        {measure: duels(own, _later_against_earlier(own)) for measure, own in errors.items()},
    )


def _errors(results: pd.DataFrame, measure: str) -> pd.DataFrame:
    """`greedy` searches on folds of its own, so its search error is compared with none."""
    left_out = ["greedy"] if measure == "search_error" else []
    return by_study(results, measure).drop(columns=left_out, errors="ignore")


def _later_against_earlier(errors: pd.DataFrame) -> list[tuple[str, str]]:
    return [(later, earlier) for earlier, later in combinations(errors.columns, 2)]
