"""A comparison's further measures, its pairs and its edges, as rows and sentences."""

import pandas as pd

from demur.reports.verdict import percent

MEASURES_LEGEND = (
    "AURC is the mean share wrong among the accepted rows, over all rejection rates. Its excess is "
    "what a perfect ranking of the same answers would save. AUROC is the chance that a right "
    "answer ranks above a wrong one. The risk at 80% is the share wrong among the most reliable "
    "80% of the rows. Lower is better, except for AUROC."
)
PAIRS_LEGEND = (
    "Each method less its rival on the same rows, with a 95% interval. The intervals do not allow "
    "for making several comparisons."
)
_PAIRED = {"accuracy": "accuracy", "augrc": "AUGRC", "aurc": "AURC"}


def measure_rows(summary: pd.DataFrame) -> list[list[str]]:
    areas = {"aurc": "AURC", "excess_aurc": "excess AURC", "auroc": "AUROC"}
    risks = [name for name in summary.columns if name.startswith("risk_at_")]
    rows = [
        [
            row["method"],
            *("—" if pd.isna(row[name]) else f"{row[name]:.4f}" for name in areas),
            *(percent(row[name]) for name in risks),
        ]
        for _, row in summary.iterrows()
    ]
    return [["method", *areas.values(), *(f"{name.replace('_', ' ')}%" for name in risks)], *rows]


def pair_rows(pairs: pd.DataFrame) -> list[list[str]]:
    rows = [["pair", *_PAIRED.values()]]
    for (method, rival), part in pairs.groupby(["method", "rival"], sort=False):
        measures = part.set_index("measure").loc[list(_PAIRED), ["difference", "high"]]
        cells = (f"{value:+.4f} ± {high - value:.4f}" for value, high in measures.to_numpy())
        rows.append([f"{method} \N{MINUS SIGN} {rival}", *cells])
    return rows


def edge_notice(settings: pd.DataFrame) -> str:
    """Name the settings that most folds took from an end of their grid, if there are any."""
    found = []
    for (method, setting), chosen in settings.groupby(["method", "setting"], sort=False):
        for edge, folds in chosen["edge"].value_counts().items():
            if 2 * folds > len(chosen):
                found.append(f"the {edge} {setting} for {method} ({folds} of {len(chosen)} folds)")
    if not found:
        return ""
    ends = "; ".join(found)
    return f"Tuning chose an end of its grid, so a value beyond it might do better: {ends}."
