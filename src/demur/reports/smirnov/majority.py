"""Tables and figures mark a method that is no more than the majority rule."""

from collections.abc import Iterable

import pandas as pd

from demur.catalogue import Method
from demur.reports.labels import legend_label

MARK = "†"
MEANING = f"{MARK} Not clearly more accurate than always answering the largest class"


def marked_label(method: Method, summary: pd.DataFrame) -> str:
    label = legend_label(method)
    return f"{label} {MARK}" if method.name in _marked(summary) else label


def footnote(shown: Iterable[str], summary: pd.DataFrame) -> str:
    """Nothing, unless one of these methods is marked."""
    if _marked(summary).isdisjoint(shown):
        return ""
    return f"{MEANING} ({summary['majority_accuracy'].iloc[0]:.1%} right)"


def _marked(summary: pd.DataFrame) -> set[str]:
    return set(summary["method"][~summary["beats_majority"]])
