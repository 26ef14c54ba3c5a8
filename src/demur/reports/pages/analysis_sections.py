"""What a study's page says about `compare` and `select`."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from demur.reports.verdict import percent

_MOST_CLASS_COLUMNS = 8
_CAPTIONS = {
    "curves": "Accuracy, and each class's true positive rate, among the rows not rejected.",
    "validity": "How often the truth has p ≤ ε. Valid p-values stay on or below the diagonal.",
    "augrc": "Each AUGRC less that of its baseline, with a paired interval. Below 0 is better.",
    "ranks": "Mean ranks by AUGRC. A bar joins methods that the tests cannot tell apart.",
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


def compare_section(summary: pd.DataFrame, figures: Sequence[str]) -> Findings:
    ranked = summary.sort_values("augrc", kind="stable")
    best = ranked.iloc[0]
    rates = ["R", *(name for name in summary if name.startswith("R_"))][: 1 + _MOST_CLASS_COLUMNS]
    rows = [
        [
            row["method"],
            percent(row["accuracy"]),
            f"{row['augrc']:.4f}",
            *(percent(row[r], 0) for r in rates),
        ]
        for _, row in ranked.iterrows()
    ]
    return Findings(
        "Which method knows best when it is right?",
        f"Of {len(summary)} methods compared, {best['method']} knows best when it is right "
        f"(AUGRC {best['augrc']:.4f}, accuracy {percent(best['accuracy'])}).",
        [["method", "accuracy", "AUGRC", *(rate.replace("_", ", ", 1) for rate in rates)], *rows],
        best["method"],
        "Cross-validated. AUGRC is the area under the generalised risk-coverage curve: lower is "
        "better. R is the least rejection at which no error is left, overall and in a class. It "
        "describes these rows, and promises nothing about new ones.",
        pictures(figures),
    )


def select_section(summary: pd.DataFrame, figures: Sequence[str]) -> Findings:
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
            row["usual_choice"],
        ]
        for _, row in summary.iterrows()
    ]
    return Findings(
        "Which features, classifiers and combiner work best together?",
        f"On rows that the search never saw, {best['design']} errs least, at "
        f"{percent(best['outer_error'])}. The search's own best figure, "
        f"{percent(searched['search_error'])} by {searched['design']}, is optimistic.",
        [["design", "search error", "held-out error", "held-out AUGRC", "usual choice"], *rows],
        best["design"],
        "Mean and standard deviation over independent runs. The search error comes from the folds "
        "that chose the system. Judge a design by its held-out error.",
        pictures(figures),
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
