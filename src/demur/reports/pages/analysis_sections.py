"""A study's page says this about `compare` and `select`."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from demur.errors import counted
from demur.reports.ruta.differences import LEGEND, difference_rows
from demur.reports.smirnov.measures import (
    MEASURES_LEGEND,
    PAIRS_LEGEND,
    edge_notice,
    measure_rows,
    pair_rows,
)
from demur.reports.verdict import UNTESTED, percent

_MOST_CLASS_COLUMNS = 8
_MOST_NAMED = 5
_STANDING = (
    'Those that a paired test cannot tell from the best are tied. One marked "as majority rule" is '
    "not clearly more accurate than always answering the largest class."
)
_STRICTER = "The standing is stricter, as it allows for comparing several designs at once."
_CAPTIONS = {
    "scores": "The same for the base's confidence scores.",
    "curves": "Accuracy, and each class's true positive rate, among the rows not rejected.",
    "validity": "How often the truth has p ≤ ε. Valid p-values stay on or below the diagonal.",
    "augrc": "Each AUGRC less that of its baseline, with a paired interval. Below 0 is better.",
    "ranks": "Mean ranks over the tables. A hollow point is clearly behind the best.",
    "gain": "SST's gain against its base's accuracy and calibration: a point per table and base.",
    "evolution": "Search errors by generation, in the run with the median error.",
    "population": "The error of each layer of that run's final cubes.",
    "system": "What the chosen systems give to each classifier.",
}


@dataclass(frozen=True)
class Findings:
    question: str
    answer: str
    rows: list[list[str]]
    best: str
    legend: str
    pictures: list[dict[str, str]]
    further: Sequence[tuple[list[list[str]], str]] = ()
    """These are more tables, each with its legend."""
    notice: str = ""


def compare_section(
    summary: pd.DataFrame, pairs: pd.DataFrame, settings: pd.DataFrame, figures: Sequence[str]
) -> Findings:
    ranked = summary.sort_values("augrc", kind="stable")
    best = ranked.iloc[0]
    rates = ["R", *(name for name in summary if name.startswith("R_"))][: 1 + _MOST_CLASS_COLUMNS]
    rows = [
        [
            row["method"],
            percent(row["accuracy"]),
            f"{row['augrc']:.4f}",
            _standing(row, summary),
            *(percent(row[r], 0) for r in rates),
        ]
        for _, row in ranked.iterrows()
    ]
    tied = ranked["method"][ranked["tied"]].tolist()
    finding = f"{best['method']} knows best when it is right ("
    if len(tied) > 1:
        finding = f"{_together(tied)} tie in knowing when they are right ({best['method']}: "
    further = [(measure_rows(ranked), MEASURES_LEGEND)]
    if len(pairs):
        further.append((pair_rows(pairs), PAIRS_LEGEND))
    return Findings(
        "Which method knows best when it is right?",
        f"Of {len(summary)} methods compared on {best['tested_rows']:,} tested rows, {finding}"
        f"AUGRC {best['augrc']:.4f}, accuracy "
        f"{percent(best['accuracy'])}).{_as_the_majority(summary, best['method'])}",
        [
            ["method", "accuracy", "AUGRC", "standing", *(r.replace("_", ", ", 1) for r in rates)],
            *rows,
        ],
        best["method"] if len(tied) == 1 else "",
        "Cross-validated. AUGRC is the area under the generalised risk-coverage curve: lower is "
        "better. R is the least rejection at which no error is left, overall and in a class. It "
        "describes these rows, and promises nothing about new ones. " + _STANDING,
        pictures(figures),
        further,
        edge_notice(settings),
    )


def select_section(
    summary: pd.DataFrame, differences: pd.DataFrame, figures: Sequence[str], has_model: bool
) -> Findings:
    best, searched = (summary.loc[summary[e].idxmin()] for e in ("outer_error", "search_error"))

    def error(row: pd.Series, name: str) -> str:
        spread = row[f"{name}_sd"]
        return f"{row[name]:.2%}" + ("" if pd.isna(spread) else f" ± {spread:.2%}")

    rows = [
        [
            row["design"],
            error(row, "search_error"),
            error(row, "outer_error"),
            f"{row['outer_augrc']:.4f}",
            _standing(row, summary),
            row["usual_choice"],
        ]
        for _, row in summary.iterrows()
    ]
    tied = summary[summary["tied"]].sort_values("outer_error", kind="stable")
    least, most = (percent(error) for error in tied["outer_error"].iloc[[0, -1]])
    finding = f"{best['design']} errs least, at {least}"
    if len(tied) > 1:
        errors = " to ".join(dict.fromkeys([least, most]))
        finding = f"{_together(tied['design'].tolist())} tie, with {errors} of errors"
    header = ["design", "search error", "held-out error", "held-out AUGRC", "standing"]
    model = "No model is saved, as a model file cannot hold a plug-in."
    if has_model:
        model = f"select/model.demur is the first run's {best['design']} system. {UNTESTED}"
    return Findings(
        "Which features, classifiers and combiner work best together?",
        f"On rows that the search never saw, {finding}.{_as_the_majority(summary, best['design'])} "
        f"The search's own best figure, {percent(searched['search_error'])} by "
        f"{searched['design']}, is optimistic.",
        [[*header, "usual choice"], *rows],
        best["design"] if len(tied) == 1 else "",
        f"Mean and standard deviation over {counted(best['runs'], 'independent run')}, of which "
        f"{best['outer_runs']} had rows held out. The search error comes from the folds that chose "
        f"the system. Judge a design by its held-out error. {_STANDING} {model}",
        pictures(figures),
        [(difference_rows(differences), f"{LEGEND} {_STRICTER}")],
    )


def _standing(row: pd.Series, summary: pd.DataFrame) -> str:
    place = "behind" if not row["tied"] else "tied" if summary["tied"].sum() > 1 else "best"
    return place if row["beats_majority"] else f"{place}, as majority rule"


def _together(names: list[str]) -> str:
    *first, last = names if len(names) <= _MOST_NAMED else [*names[:3], f"{len(names) - 3} others"]
    return f"{', '.join(first)} and {last}"


def _as_the_majority(summary: pd.DataFrame, best: str) -> str:
    """Nothing, if the best one's answers are clearly better than the majority rule's."""
    beats = summary.set_index(summary.columns[0])["beats_majority"]
    if beats[best]:
        return ""
    who = f"But {best} is not" if beats.any() else "None is"
    return (
        f" {who} clearly more accurate than the majority rule: always answering the largest class "
        f"is right on {percent(summary['majority_accuracy'].iloc[0])}."
    )


def pictures(figures: Sequence[str]) -> list[dict[str, str]]:
    return [
        {
            "source": "data:image/png;base64," + b64encode(file.read_bytes()).decode(),
            "caption": _CAPTIONS[file.stem.partition("-")[0]],
        }
        for file in map(Path, figures)
        if file.suffix == ".png"
    ]
