"""The stage that gathers `compare` over studies and seeds, to ask when SST works."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
from scipy.stats import binomtest

from demur.catalogue import Kind
from demur.methods.compare.ranking import RankTest
from demur.settings.lineup import SST_ALL, base_of, methods_named

_MEASURES = ["accuracy", "augrc", "R", "beats_majority"]


def long_table(
    repeats: Iterable[tuple[Mapping[str, Any], pd.DataFrame, pd.DataFrame]],
) -> pd.DataFrame:
    """Give a row for each study, seed and method, from what names a repeat, its summary and its
    calibration."""
    parts = [
        pd.DataFrame([names])
        .merge(summary[["method", *_MEASURES]], how="cross")
        .merge(calibration, how="left", on="method")
        for names, summary, calibration in repeats
    ]
    return pd.concat(parts, ignore_index=True)


def by_study(results: pd.DataFrame, measure: str, statistic: str = "mean") -> pd.DataFrame:
    """Give studies × methods over the seeds, in their own order, with NaN where a study lacks a
    method."""
    values = results.groupby(["study", "method"])[measure].agg(statistic).unstack()
    return values.reindex(index=results["study"].unique(), columns=results["method"].unique())


def ranking_of(results: pd.DataFrame) -> RankTest:
    """Rank the methods that every study has. Seeds share their rows, so a study counts once."""
    return RankTest.of(by_study(results, "augrc").dropna(axis=1))


def gain(augrc: pd.Series, rival: pd.Series) -> pd.Series:
    """Tell how far AUGRC is below a rival's, as a share of the larger: from -1 to 1, on any table.

    >>> gain(pd.Series([0.01, 0.04, 0.0]), pd.Series([0.04, 0.02, 0.0])).tolist()
    [0.75, -0.5, 0.0]
    """
    larger = augrc.where(augrc > rival, rival)
    return ((rival - augrc).round(12) / larger.where(larger > 0, 1)).round(6)


def gains(results: pd.DataFrame) -> pd.DataFrame:
    """For each study and base, give the base's accuracy and calibration error, and its SST's
    gain."""
    augrc, accuracy, calibration = (
        by_study(results, measure) for measure in ("augrc", "accuracy", "calibration_error")
    )
    synthetic = results.groupby("study", sort=False)["synthetic"].first()
    parts = [
        pd.DataFrame(
            {
                "synthetic": synthetic,
                "base": base,
                "accuracy": accuracy[base],
                "calibration_error": calibration[base],
                "gain": gain(augrc[sst], augrc[base]),
                "accuracy_gain": accuracy[sst] - accuracy[base],
            }
        ).dropna()
        for base, sst in _ssts(augrc).items()
    ]
    return pd.concat(parts).reset_index(names="study")


def duels(results: pd.DataFrame) -> pd.DataFrame:
    """Set each ensemble against its base, and `sst-all` against each base and SST, with a sign
    test."""
    augrc = by_study(results, "augrc")
    methods = methods_named(augrc.columns)
    pairs = [(name, base) for name in methods if (base := base_of(methods[name])) and base != name]
    if SST_ALL in augrc:
        pairs += [(SST_ALL, rival) for rivals in _ssts(augrc).items() for rival in rivals]
    rows = []
    for method, rival in pairs:
        both = augrc[[method, rival]].dropna()
        if len(both):
            rows.append(
                {"method": method, "rival": rival, **_duel(gain(both[method], both[rival]))}
            )
    return pd.DataFrame(rows)


def _duel(gains: pd.Series) -> dict[str, float]:
    better = int((gains > 0).sum())
    worse = int((gains < 0).sum())
    return {
        "studies": len(gains),
        "better": better,
        "worse": worse,
        "median_gain": gains.median(),
        "p_value": binomtest(better, better + worse).pvalue if better + worse else 1.0,
    }


def _ssts(augrc: pd.DataFrame) -> dict[str, str]:
    """Give each base's SST."""
    methods = methods_named(augrc.columns).values()
    return {base: m.name for m in methods if m.kind == Kind.SST and (base := base_of(m))}
